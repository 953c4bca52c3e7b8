"""What is asked of the server, and what becomes of an audit that may see only a part."""
import base64
import json

import pytest
import yaml

from control_plane import eventually
from population import SECRET_VALUE, WORKLOADS, binding, cluster_role
from relay import status

# Their absence cannot always be told, so taking them away may change any verdict.
EXEMPT = {"pods", "nodes", "deployments", "replicasets", "statefulsets", "daemonsets", "jobs", "cronjobs",
          "replicationcontrollers", "sandboxes"}


def requests_since(plane, logged):
    return [entry for entry in plane.audit_events()[logged:] if entry["stage"] == "RequestReceived"]


def passes(report):
    return {(name, check) for name in WORKLOADS for check, verdict in report["verdicts"].get(name, {}).items()
            if verdict == "pass"}


def test_the_printed_role_sees_what_an_administrator_sees(config, scan):
    full, least = scan(config("admin")), scan(config())
    assert least["gaps"] == set() and least["problems"] == []
    assert least["workloads"] == full["workloads"]
    assert {w["name"]: w["pods"] for w in least["workloads"] if w["namespace"] == "careless"} == {"runner": 2}
    for check in ("runtime-class", "egress-default-deny", "service-account-token", "memory-limit"):
        assert [least["verdicts"][name][check] for name in ("guarded/task", "careless/runner")] == ["pass", "fail"]


def test_the_server_logs_only_reads_and_no_secrets(plane, sandaudit, config, follow):
    logged = len(plane.audit_events())
    path = config("strict-auditor")
    for command in ("scan", "fix"):
        sandaudit.run(command, "--kubeconfig", path)
    follow(path).until_current()
    eventually(lambda: any(entry["verb"] == "watch" for entry in requests_since(plane, logged)), "a watch")
    entries = requests_since(plane, logged)
    assert {entry["verb"] for entry in entries} == {"get", "list", "watch"}
    assert not [entry for entry in entries if "secrets" in entry["requestURI"]]
    assert {entry["objectRef"].get("name") for entry in entries
            if "configmaps" in entry["requestURI"]} == {"cilium-config"}


def test_strict_reads_the_names_and_types_of_secrets_and_no_value(config, scan, relay):
    report = scan(config("strict-auditor", {"server": relay.url}), "--profile", "strict")
    assert report["gaps"] == set() and "Secret" in report["kinds"]
    assert [report["verdicts"][name]["namespace-secrets"] for name in ("guarded/task", "leaky/task")] == \
        ["pass", "fail"]
    sent = b"".join(request.answer for request in relay.requests)
    assert b"api-key" in sent
    assert SECRET_VALUE.encode() not in sent and base64.b64encode(SECRET_VALUE.encode()) not in sent
    assert {(request.headers["Accept"], request.query["includeObject"]) for request in relay.requests
            if request.path.endswith("/secrets")} == {("application/json;as=Table;v=v1;g=meta.k8s.io", "None")}


def test_a_server_without_tables_leaves_secrets_unseen(config, scan, relay):
    relay.inject("/api/v1/namespaces/guarded/secrets", lambda exchange: exchange.reply(406, status(406)))
    report = scan(config("strict-auditor", {"server": relay.url}), "--profile", "strict", status=2)
    assert report["verdicts"]["guarded/task"]["namespace-secrets"] == "unknown"
    assert len(relay.lists("/api/v1/namespaces/guarded/secrets")) == 1


def test_strict_without_its_grant_names_it(config, scan):
    report = scan(config(), "--profile", "strict")
    assert report["gaps"] == {"Secret"}
    assert "grant list on secrets" in report["kinds"]["Secret"]["remedy"]
    assert report["verdicts"]["guarded/task"]["namespace-secrets"] == "unknown"


@pytest.mark.parametrize("context, arguments", [({"namespace": "guarded"}, []),
                                                ({"namespace": "careless"}, ["-n", "guarded", "-n", "leaky"])])
def test_a_user_who_may_view_one_namespace(config, scan, context, arguments):
    report = scan(config("tenant", **context), *arguments)
    assert list(report["verdicts"]) == ["guarded/task"] and report["problems"] == []
    for kind in ("Pod", "Job", "NetworkPolicy"):
        assert (report["kinds"][kind]["state"], report["kinds"][kind]["namespaces"]) == ("partial", ["guarded"])
    for kind in ("RuntimeClass", "Node", "Sandbox", "CiliumNetworkPolicy"):
        assert report["kinds"][kind]["state"] == "unseen"
    assert "grant list on runtimeclasses.node.k8s.io" in report["kinds"]["RuntimeClass"]["remedy"]
    verdicts = report["verdicts"]["guarded/task"]
    assert [verdicts[check] for check in ("privileged", "runtime-class", "egress-internet")] == \
        ["pass", "unknown", "unknown"]
    assert passes(report) < passes(scan(config()))


def test_the_namespaces_that_can_be_listed_come_before_the_contexts(plane, config, scan, add):
    add(cluster_role("namespaces", [{"apiGroups": [""], "resources": ["namespaces"], "verbs": ["list"]}]),
        binding("roamer", "namespaces"), binding("roamer", "view", "careless"), binding("roamer", "view", "leaky"))
    eventually(lambda: plane.allows("roamer", "list", "pods", "leaky"), "the grants")
    report = scan(config("impersonator", namespace="guarded"), "--as", "roamer")
    assert set(report["verdicts"]) == {"careless/runner", "leaky/task"}
    assert report["kinds"]["Pod"]["namespaces"] == ["careless", "leaky"]


def test_scope_narrows_the_workloads_and_not_what_is_read(config, scan):
    report = scan(config(), "-n", "guarded")
    assert report["gaps"] == set()
    assert report["verdicts"] == {"guarded/task": scan(config())["verdicts"]["guarded/task"]}


def test_a_user_without_rights_gets_no_clean_report(config, refusal):
    assert "pods is forbidden" in refusal(config("nobody"))


def test_each_right_taken_away_leaves_a_gap_and_earns_no_pass(plane, sandaudit, config, scan, add):
    rules = yaml.safe_load(sandaudit.run("rbac", "--profile", "strict").stdout)["rules"]
    grants = [{**rule, "resources": [resource]} for rule in rules for resource in rule["resources"]]
    served = set(plane.kubectl("api-resources", "-o", "name").split())
    names = [f"{grant['resources'][0]}.{grant['apiGroups'][0]}".rstrip(".") for grant in grants]
    lacking = {name: cluster_role(f"no-{name}", grants[:i] + grants[i + 1:]) for i, name in enumerate(names)
               if name in served}
    add(*lacking.values(), *(binding(f"no-{name}", f"no-{name}") for name in lacking))
    eventually(lambda: plane.allows(f"no-{list(lacking)[-1]}", "list", "pods"), "the grants")

    full = passes(scan(config("strict-auditor"), "--profile", "strict"))
    assert len(lacking) > len(EXEMPT) and full
    for name in lacking:
        report = scan(config("impersonator", namespace="guarded"), "--profile", "strict", "--as", f"no-{name}")
        assert f"grant list on {name} " in json.dumps(report["coverage"])
        if name.partition(".")[0] not in EXEMPT:
            assert WORKLOADS <= set(report["verdicts"])
            assert passes(report) - full == set(), f"without {name}"
