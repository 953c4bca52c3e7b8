#!/bin/sh
# Applies the plan in README.md. It stops at the first error, and can be run again.
set -eu

context=''
kubeconfig=''
dry_run=none
nodes_ready=false
given=
fail() {
  printf '%s: %s\n' "${0##*/}" "$1" >&2
  exit 2
}
while [ $# -gt 0 ]; do
  case $1 in
    --dry-run) dry_run=server ;;
    --nodes-ready) nodes_ready=true ;;
    --context=?*) given=${1#*=} ;;
    --kubeconfig=?*) kubeconfig=${1#*=} ;;
    --context | --kubeconfig)
      [ -n "${2:-}" ] || fail "$1 needs a value"
      if [ "$1" = --context ]; then given=$2; else kubeconfig=$2; fi
      shift
      ;;
    *) fail 'it takes --context NAME, --kubeconfig FILE, --dry-run and --nodes-ready' ;;
  esac
  shift
done
[ -n "$context$given" ] || fail 'this bundle was not made from a context, so name one with --context'
[ "${given:-$context}" = "${context:-$given}" ] || fail "this bundle is for context $context, not $given"
context=${context:-$given}
here=$(dirname -- "$0")
printf 'context: %s\n' "$context"

kube() {
  kubectl ${kubeconfig:+"--kubeconfig=$kubeconfig"} --context="$context" "$@" </dev/null
}
# DRY-RUN TARGET NAMESPACE TYPE FILE
send() {
  kube patch --dry-run="$1" "$2" ${3:+"--namespace=$3"} --type="$4" --patch-file="$here/$5"
}
# TARGET NAMESPACE: prints nothing if there is no such object, else = and the bundle that made it.
maker() {
  kube get "$1" ${2:+"--namespace=$2"} --ignore-not-found \
    -o 'go-template=={{with .metadata.labels}}{{or (index . "sandaudit/bundle") ""}}{{end}}'
}
# TARGET NAMESPACE TYPE FILE REVERSE. A JSON Patch tests what it finds, so it applies only once.
is_applied() {
  ! send server "$1" "$2" "$3" "$4" >/dev/null 2>&1 && send server "$1" "$2" "$3" "$5" >/dev/null 2>&1
}
patch() {
  if [ "$3" = json ] && is_applied "$@"; then
    printf '%s is patched already\n' "$1"
  else
    send "$dry_run" "$1" "$2" "$3" "$4"
  fi
}
create() {
  found=$(maker "$1" "$2")
  case $found in
    '') kube create --dry-run="$dry_run" -f "$here/$3" ;;
    =) fail "$1 exists, and no bundle made it; audit again" ;;
    *) printf '%s is there already\n' "$1" ;;
  esac
}
held=false
when_nodes_ready() {
  if "$nodes_ready"; then "$@"; else held=true; fi
}
managed_by() {
  printf 'warning: %s will undo the next step; make the change there too\n' "$1" >&2
}

create networkpolicies.networking.k8s.io/deploy-code-runner-ingress research helm-release-code-runner-in-research/001-networkpolicy-deploy-code-runner-ingress.yaml
create networkpolicies.networking.k8s.io/sts-coding-agent-ingress ci namespace-ci/002-networkpolicy-sts-coding-agent-ingress.yaml
create networkpolicies.networking.k8s.io/po-notebook-egress default namespace-default/003-networkpolicy-po-notebook-egress.yaml
create networkpolicies.networking.k8s.io/po-notebook-ingress default namespace-default/004-networkpolicy-po-notebook-ingress.yaml
create networkpolicies.networking.k8s.io/deploy-sql-runner-ingress analytics namespace-analytics/005-networkpolicy-deploy-sql-runner-ingress.yaml
patch networkpolicies.networking.k8s.io/allow-web research strategic namespace-research/006-networkpolicy-allow-web.patch.yaml namespace-research/006-networkpolicy-allow-web.rollback.yaml
managed_by 'Helm release code-runner'
patch deployments.apps/code-runner research strategic helm-release-code-runner-in-research/007-deployment-code-runner.patch.yaml helm-release-code-runner-in-research/007-deployment-code-runner.rollback.yaml
patch statefulsets.apps/coding-agent ci strategic namespace-ci/008-statefulset-coding-agent.patch.yaml namespace-ci/008-statefulset-coding-agent.rollback.yaml
patch deployments.apps/planner support strategic namespace-support/010-deployment-planner.patch.yaml namespace-support/010-deployment-planner.rollback.yaml
patch deployments.apps/sql-runner analytics strategic namespace-analytics/011-deployment-sql-runner.patch.yaml namespace-analytics/011-deployment-sql-runner.rollback.yaml
patch deployments.apps/browser-mcp tools strategic namespace-tools/012-deployment-browser-mcp.patch.yaml namespace-tools/012-deployment-browser-mcp.rollback.yaml
patch sandboxes.agents.x-k8s.io/triage support json namespace-support/013-sandbox-triage.patch.yaml namespace-support/013-sandbox-triage.rollback.yaml
patch sandboxtemplates.extensions.agents.x-k8s.io/python workbench json namespace-workbench/014-sandboxtemplate-python.patch.yaml namespace-workbench/014-sandboxtemplate-python.rollback.yaml
patch cronjobs.batch/nightly-eval evals strategic namespace-evals/015-cronjob-nightly-eval.patch.yaml namespace-evals/015-cronjob-nightly-eval.rollback.yaml
managed_by 'Argo CD application task-api'
patch deployments.apps/task-api platform strategic argo-cd-application-task-api-in-platform/016-deployment-task-api.patch.yaml argo-cd-application-task-api-in-platform/016-deployment-task-api.rollback.yaml
patch deployments.apps/docs-mcp tools strategic namespace-tools/017-deployment-docs-mcp.patch.yaml namespace-tools/017-deployment-docs-mcp.rollback.yaml
create resourcequotas/sandboxes research helm-release-code-runner-in-research/018-resourcequota-sandboxes.yaml
create validatingadmissionpolicies.admissionregistration.k8s.io/sandaudit-runtime-13bfa9bf '' cluster/019-validatingadmissionpolicy-sandaudit-runtime-13bfa9bf.yaml
create validatingadmissionpolicybindings.admissionregistration.k8s.io/sandaudit-runtime.research '' cluster/020-validatingadmissionpolicybinding-sandaudit-runtime-research.yaml
create validatingadmissionpolicybindings.admissionregistration.k8s.io/sandaudit-runtime.support '' cluster/021-validatingadmissionpolicybinding-sandaudit-runtime-support.yaml
create resourcequotas/sandboxes analytics namespace-analytics/022-resourcequota-sandboxes.yaml
create validatingadmissionpolicybindings.admissionregistration.k8s.io/sandaudit-runtime.analytics '' cluster/023-validatingadmissionpolicybinding-sandaudit-runtime-analytics.yaml
create resourcequotas/sandboxes support namespace-support/024-resourcequota-sandboxes.yaml
create validatingadmissionpolicies.admissionregistration.k8s.io/sandaudit-token-d9562afe '' cluster/025-validatingadmissionpolicy-sandaudit-token-d9562afe.yaml
create validatingadmissionpolicybindings.admissionregistration.k8s.io/sandaudit-token.support '' cluster/026-validatingadmissionpolicybinding-sandaudit-token-support.yaml
create resourcequotas/sandboxes evals namespace-evals/027-resourcequota-sandboxes.yaml
patch namespaces/research '' strategic cluster/028-namespace-research.patch.yaml cluster/028-namespace-research.rollback.yaml
patch namespaces/support '' strategic cluster/029-namespace-support.patch.yaml cluster/029-namespace-support.rollback.yaml
patch namespaces/analytics '' strategic cluster/030-namespace-analytics.patch.yaml cluster/030-namespace-analytics.rollback.yaml
patch namespaces/evals '' strategic cluster/031-namespace-evals.patch.yaml cluster/031-namespace-evals.rollback.yaml

if "$held"; then
  echo 'The sandbox runtime was held back. Install runsc on the nodes, then run this with --nodes-ready.'
fi
