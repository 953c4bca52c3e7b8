apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
- helm-release-code-runner-in-research/001-networkpolicy-deploy-code-runner-ingress.yaml
- namespace-ci/002-networkpolicy-sts-coding-agent-ingress.yaml
- namespace-default/003-networkpolicy-po-notebook-egress.yaml
- namespace-default/004-networkpolicy-po-notebook-ingress.yaml
- namespace-analytics/005-networkpolicy-deploy-sql-runner-ingress.yaml
- helm-release-code-runner-in-research/018-resourcequota-sandboxes.yaml
- cluster/019-validatingadmissionpolicy-sandaudit-runtime-13bfa9bf.yaml
- cluster/020-validatingadmissionpolicybinding-sandaudit-runtime-research.yaml
- cluster/021-validatingadmissionpolicybinding-sandaudit-runtime-support.yaml
- namespace-analytics/022-resourcequota-sandboxes.yaml
- cluster/023-validatingadmissionpolicybinding-sandaudit-runtime-analytics.yaml
- namespace-support/024-resourcequota-sandboxes.yaml
- cluster/025-validatingadmissionpolicy-sandaudit-token-d9562afe.yaml
- cluster/026-validatingadmissionpolicybinding-sandaudit-token-support.yaml
- namespace-evals/027-resourcequota-sandboxes.yaml
patches:
- path: namespace-research/006-networkpolicy-allow-web.patch.yaml
  target:
    kind: NetworkPolicy
    name: allow-web
    namespace: research
- path: helm-release-code-runner-in-research/007-deployment-code-runner.patch.yaml
  target:
    kind: Deployment
    name: code-runner
    namespace: research
- path: namespace-ci/008-statefulset-coding-agent.patch.yaml
  target:
    kind: StatefulSet
    name: coding-agent
    namespace: ci
- path: namespace-default/009-pod-notebook.patch.yaml
  target:
    kind: Pod
    name: notebook
    namespace: default
- path: namespace-support/010-deployment-planner.patch.yaml
  target:
    kind: Deployment
    name: planner
    namespace: support
- path: namespace-analytics/011-deployment-sql-runner.patch.yaml
  target:
    kind: Deployment
    name: sql-runner
    namespace: analytics
- path: namespace-tools/012-deployment-browser-mcp.patch.yaml
  target:
    kind: Deployment
    name: browser-mcp
    namespace: tools
- path: namespace-support/013-sandbox-triage.patch.yaml
  target:
    kind: Sandbox
    name: triage
    namespace: support
- path: namespace-workbench/014-sandboxtemplate-python.patch.yaml
  target:
    kind: SandboxTemplate
    name: python
    namespace: workbench
- path: namespace-evals/015-cronjob-nightly-eval.patch.yaml
  target:
    kind: CronJob
    name: nightly-eval
    namespace: evals
- path: argo-cd-application-task-api-in-platform/016-deployment-task-api.patch.yaml
  target:
    kind: Deployment
    name: task-api
    namespace: platform
- path: namespace-tools/017-deployment-docs-mcp.patch.yaml
  target:
    kind: Deployment
    name: docs-mcp
    namespace: tools
- path: cluster/028-namespace-research.patch.yaml
  target:
    kind: Namespace
    name: research
- path: cluster/029-namespace-support.patch.yaml
  target:
    kind: Namespace
    name: support
- path: cluster/030-namespace-analytics.patch.yaml
  target:
    kind: Namespace
    name: analytics
- path: cluster/031-namespace-evals.patch.yaml
  target:
    kind: Namespace
    name: evals
