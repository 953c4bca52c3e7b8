"""The printed sandbox namespace. tests/live/test_verifying.py gives it to a real server."""
import re

import pytest
import yaml

from manifests import deployment, pod_spec, resource, text_of

SHAPES = [(), ("--profile", "strict"), ("--runtime", "kata"), ("--gateway", "egress/proxy:3128")]


def objects(sandaudit, *flags, ns="lab"):
    return list(yaml.safe_load_all(sandaudit.run("scaffold", ns, *flags).stdout))


@pytest.mark.parametrize("flags", SHAPES, ids=" ".join)
def test_it_lacks_only_what_a_template_cannot_know(sandaudit, flags):
    text = sandaudit.run("scaffold", "lab", *flags).stdout
    profile = flags if "strict" in flags else ()
    [workload] = sandaudit.scan("-f", "-", *profile, stdin=text)["workloads"]
    left = {each["check"]: each["status"] for each in workload["findings"] if each["status"] != "pass"}
    assert (workload["grade"], left) == ("A", {"image-digest": "fail", "policy-enforcement": "unknown"})
    assert "@" not in text
    assert all(part.startswith("# ") for part in text.split("---\n"))


def test_the_ways_out_follow_the_flags(sandaudit):
    def ways(*flags):
        return [(rule["to"][0]["namespaceSelector"]["matchLabels"]["kubernetes.io/metadata.name"],
                 rule["to"][0]["podSelector"]["matchLabels"], {port["port"] for port in rule["ports"]})
                for each in objects(sandaudit, *flags) if each["kind"] == "NetworkPolicy"
                for rule in each["spec"].get("egress", [])]

    dns = ("kube-system", {"k8s-app": "kube-dns"}, {53})
    assert ways("--profile", "strict") == []
    assert ways() == [dns]
    assert ways("--gateway", "egress/proxy:3128") == [dns, ("egress", {"app": "proxy"}, {3128})]


def test_a_config_that_asks_for_a_vm_needs_kata(sandaudit, tmp_path):
    config = tmp_path / "config.yaml"
    config.write_text("version: 1\nvmNamespaces: [lab]\n")
    assert "--runtime kata" in sandaudit.run("scaffold", "lab", "--config", config, status=2).stderr
    made = objects(sandaudit, "--config", config, "--runtime", "kata")
    assert [each["handler"] for each in made if each["kind"] == "RuntimeClass"] == ["kata"]


def test_a_spawner_that_holds_the_role_passes(sandaudit):
    rbac = "rbac.authorization.k8s.io"
    spawner = [deployment(pod_spec(serviceAccountName="spawner"), "spawner", "spawner"),
               resource("v1", "ServiceAccount", "spawner"),
               resource(f"{rbac}/v1", "RoleBinding", "spawner", "lab",
                        roleRef={"apiGroup": rbac, "kind": "Role", "name": "spawner"},
                        subjects=[{"kind": "ServiceAccount", "name": "spawner", "namespace": "agents"}])]
    report = sandaudit.scan("-f", "-", stdin=text_of(objects(sandaudit) + spawner))
    assert sandaudit.verdicts(report)["agents/spawner"]["spawner-rbac"] == "pass"


@pytest.mark.parametrize("ns", ["no", "123", "a" * 63])
def test_a_name_stays_a_string(sandaudit, ns):
    made = objects(sandaudit, ns=ns)
    assert {each["metadata"].get("namespace") for each in made} == {None, ns}
    assert made[0]["metadata"]["name"] == ns


@pytest.mark.parametrize("arguments, complaint", [
    ([], "name the namespace"),
    *(([name], "no namespace name") for name in ("Lab", "a.b", "lab-", "a" * 64, "x'\n---", "")),
    (["kube-system"], "belongs to Kubernetes"),
    (["lab", "--profile", "strict", "--gateway", "a/b:1"], "no gateway"),
    (["lab", "--gateway", "lab/proxy:80"], "outside lab"),
    *((["lab", "--gateway", text], "NS/APP:PORT") for text in ("proxy:80", "a/b", "a/b:080", "a/b:65536", 'a/b":80')),
])
def test_wrong_usage_is_refused(sandaudit, arguments, complaint):
    done = sandaudit.run("scaffold", *arguments, status=2)
    assert re.search(complaint, done.stderr) and done.stdout == ""
