"""Effective RBAC gives the answers that the real API server gives."""
import json
import os
import random
import subprocess
from contextlib import closing
from itertools import product

import pytest

from control_plane import eventually
from population import named

RBAC = "rbac.authorization.k8s.io"
# These exist on every cluster, and a review needs no ServiceAccount object.
NAMESPACES = ["default", "kube-public", "kube-node-lease"]
ACCOUNTS = ["ada", "bo", "cy", "di"]
VERBS = ["get", "list", "watch", "create", "patch", "delete", "impersonate"]
GROUPS = ["", "apps", "batch"]
RESOURCES = ["pods", "pods/exec", "pods/log", "secrets", "deployments", "deployments/scale", "jobs", "nodes/proxy"]
NAMES = ["one", "two"]
URLS = ["/metrics", "/metrics/slis", "/logs", "/logs/a", "/logsx", "/api/v1", "/version"]
STOCK_ROLES = ["cluster-admin", "admin", "edit", "view", "system:aggregate-to-admin", "system:aggregate-to-edit",
               "system:aggregate-to-view", "system:auth-delegator", "system:basic-user", "system:discovery",
               "system:public-info-viewer", "system:service-account-issuer-discovery"]


def role(name, ns, rules, labels=None, **body):
    return named(f"{RBAC}/v1", "Role" if ns else "ClusterRole", name, ns, labels, rules=rules, **body)


def bind(name, ns, kind, role_name, subjects):
    return named(f"{RBAC}/v1", "RoleBinding" if ns else "ClusterRoleBinding", name, ns, subjects=subjects,
                 roleRef={"apiGroup": RBAC, "kind": kind, "name": role_name})


def account(ns, name):
    return {"kind": "ServiceAccount", "namespace": ns, "name": name}


def some(rng, plain, odd):
    return rng.sample(plain, rng.randint(1, 2)) + [rng.choice(odd)] * (rng.random() < 0.25)


def random_rule(rng, may_have_urls):
    verbs = some(rng, VERBS, ["*", "GET"])
    if may_have_urls and rng.random() < 0.2:
        return {"verbs": verbs, "nonResourceURLs": some(rng, URLS, ["/logs/*", "/logs*", "/metrics/*", "*"])}
    rule = {"verbs": verbs, "apiGroups": some(rng, GROUPS, ["*", "core"]),
            "resources": some(rng, RESOURCES, ["*", "pods/*", "*/scale", "*/exec", "*/*"])}
    return {**rule, "resourceNames": some(rng, NAMES, ["*", ""])} if rng.random() < 0.3 else rule


def random_subject(rng, binding_ns):
    ns, name = rng.choice(NAMESPACES), rng.choice(ACCOUNTS)
    return rng.choice([
        *[account(ns, name)] * 6, {"kind": "ServiceAccount", "name": name} if binding_ns else account(ns, name),
        *({"kind": "User", "name": user} for user in (
            f"system:serviceaccount:{ns}:{name}", f"system:serviceaccount:{ns}:{name}:x",
            f"system:serviceaccounts:{ns}", name)),
        {"kind": "Group", "name": rng.choice([f"system:serviceaccounts:{ns}", f"system:serviceaccount:{ns}:{name}"])},
        {"kind": "Group", "name": rng.choice(["system:serviceaccounts", "system:authenticated", "system:nobody"])}])


def random_rbac(rng):
    def rules(may_have_urls):
        return [random_rule(rng, may_have_urls) for _ in range(rng.randint(1, 3))]

    def selector(tier):
        key, value = f"tier-{tier}", rng.choice("abcd")
        return rng.choice([{"matchLabels": {key: value}},
                           {"matchExpressions": [{"key": key, "operator": "In", "values": [value, "a"]}]}])

    wide = [role(f"random-{i}", None, rules(True), {"tier-0": rng.choice("abc")}) for i in range(9)]
    wide.append(role("random-for-view", None, rules(True), {f"{RBAC}/aggregate-to-view": "true"}))
    wide += [role(f"random-{tier}-{i}", None, rules(True) * (i % 2), {f"tier-{tier + 1}": rng.choice("abc")},
                  aggregationRule={"clusterRoleSelectors": [selector(tier) for _ in range(rng.randint(1, 2))]})
             for tier, i in product(range(2), range(2))]
    wide.append(role("random-alone", None, rules(True),
                     aggregationRule={"clusterRoleSelectors": [{"matchLabels": {"tier-0": "none"}}]}))
    # They share names with ClusterRoles, which must not be taken for them.
    local = [role(f"random-{i}", ns, rules(False)) for ns, i in product(NAMESPACES, range(2))]
    bindings = []
    for i, name in enumerate([each["metadata"]["name"] for each in wide] + ["view", "edit", "admin", "cluster-admin"]):
        ns = rng.choice(NAMESPACES + [None, None] * name.startswith("random"))
        bindings.append(bind(f"random-{i}", ns, "ClusterRole", name, [
            random_subject(rng, ns), account(rng.choice(NAMESPACES), rng.choice(ACCOUNTS))]))
    for each in local:
        name, ns = each["metadata"]["name"], each["metadata"]["namespace"]
        bindings.append(bind(f"local-{name}", ns, "Role", name, [random_subject(rng, ns) for _ in range(3)]))
    return wide + local + bindings


def random_question(rng, objects):
    """Mostly near some binding and a rule of its role, where the answer turns on a detail."""
    binding = rng.choice([each for each in objects if "roleRef" in each])
    subject = rng.choice(binding["subjects"])
    roles = [each for each in objects if each.get("rules")]
    bound = [each for each in roles if each["metadata"]["name"] == binding["roleRef"]["name"]]
    rule = rng.choice(rng.choice(bound or roles)["rules"])

    def near(key, plain):
        usable = [word for word in rule.get(key, []) if word and "*" not in word or word in plain]
        return rng.choice(usable if usable and rng.random() < 0.85 else plain)

    def mostly(value, choices):
        return value if value in choices and rng.random() < 0.85 else rng.choice(choices)

    asked = {"home": mostly(subject.get("namespace"), NAMESPACES), "account": mostly(subject["name"], ACCOUNTS),
             "verb": near("verbs", VERBS)}
    if "nonResourceURLs" in rule:
        return {**asked, "url": near("nonResourceURLs", URLS)}
    return {**asked, "group": near("apiGroups", GROUPS), "resource": near("resources", RESOURCES),
            "name": near("resourceNames", NAMES + [None]),
            "namespace": mostly(binding["metadata"].get("namespace", "anywhere"), NAMESPACES + [None])}


def review_of(question):
    home = question["home"]
    spec = {"user": f"system:serviceaccount:{home}:{question['account']}",
            "groups": ["system:serviceaccounts", f"system:serviceaccounts:{home}", "system:authenticated"]}
    if "url" in question:
        return {**spec, "nonResourceAttributes": {"verb": question["verb"], "path": question["url"]}}
    resource, _, subresource = question["resource"].partition("/")
    return {**spec, "resourceAttributes": {"resource": resource, "subresource": subresource, **{
        key: question.get(key) for key in ("verb", "group", "name", "namespace")}}}


def ask_server(plane, questions):
    headers = {"Authorization": f"Bearer {plane.tokens['admin']}", "Content-Type": "application/json"}
    answers = []
    with closing(plane.connect()) as connection:
        for question in questions:
            connection.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews",
                               json.dumps({"spec": review_of(question)}).encode(), headers)
            answers.append("yes" if json.load(connection.getresponse())["status"]["allowed"] else "no")
    return answers


def is_aggregated(roles):
    """Whether the controller has nothing left to write."""
    def picks(selector, labels):
        return (selector.get("matchLabels", {}).items() <= labels.items() and
                all(labels.get(each["key"]) in each["values"] for each in selector.get("matchExpressions", [])))

    def rules_of(*some_roles):
        return {json.dumps(rule, sort_keys=True) for each in some_roles for rule in each.get("rules") or []}

    def gathered(selectors):
        return rules_of(*(each for each in roles
                          if any(picks(selector, each["metadata"].get("labels", {})) for selector in selectors)))

    return all(gathered(each["aggregationRule"]["clusterRoleSelectors"]) in (set(), rules_of(each))
               for each in roles if "aggregationRule" in each)


def settle(plane, add):
    """The authoriser follows each kind in order, so once it knows the newest of each it knows them all."""
    eventually(lambda: is_aggregated(plane.items(f"/apis/{RBAC}/v1/clusterroles")), "aggregation")
    marks = {None: "wide-marks", "default": "local-marks"}
    add(*(each for ns, name in marks.items() for each in (
        role(name, ns, [{"verbs": ["get"], "apiGroups": [""], "resources": [name]}]),
        bind(name, ns, "Role" if ns else "ClusterRole", name, [{"kind": "User", "name": "marker"}]))))
    eventually(lambda: all(plane.allows("marker", "get", name, "default") for name in marks.values()), "the authoriser")


@pytest.fixture
def ask(sandaudit, plane, tmp_path):
    """Our own answers, from the objects as manifests or, without any, from the live cluster."""
    def run(questions, objects=()):
        path = tmp_path / "objects.json"
        path.write_text("\n".join(map(json.dumps, objects)))
        done = subprocess.run([sandaudit.path.parent / "tests" / "live" / "ask-rbac", *[path] * bool(objects)],
                              input=json.dumps(questions), env={**os.environ, "KUBECONFIG": str(plane.admin_config)},
                              capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.split()

    return run


def disagreements(questions, ours, theirs):
    return [(asked, one, other) for asked, one, other in zip(questions, ours, theirs, strict=True) if one != other]


@pytest.mark.parametrize("seed", [1, 2])
def test_generated_rbac_agrees_with_the_server(plane, add, ask, seed):
    rng = random.Random(seed)
    objects = random_rbac(rng)
    questions = [random_question(rng, objects) for _ in range(1000)]
    add(*objects)
    settle(plane, add)
    theirs = ask_server(plane, questions)
    assert 300 < theirs.count("yes") < 700
    assert disagreements(questions, ask(questions, objects), theirs) == []
    assert disagreements(questions, ask(questions), theirs) == []


def test_the_built_in_roles_are_the_servers(plane, add, ask):
    """Every verb on every resource that any of them names, against the same table read from the server."""
    bindings = [bind(f"stock-{i}", None, "ClusterRole", name, [account("default", f"stock-{i}")])
                for i, name in enumerate(STOCK_ROLES)]
    reader = "extension-apiserver-authentication-reader"
    bindings.append(bind("stock-reader", "kube-system", "Role", reader, [account("default", "stock-reader")]))
    add(*bindings)
    settle(plane, add)
    rules = [rule for each in plane.items(f"/apis/{RBAC}/v1/clusterroles") for rule in each.get("rules") or []]
    verbs = sorted({verb for rule in rules for verb in rule["verbs"]})
    targets = [{"url": url} for url in sorted({url for rule in rules for url in rule.get("nonResourceURLs", [])})]
    targets += [{"group": group, "resource": resource} for group, resource in sorted(
        {pair for rule in rules for pair in product(rule.get("apiGroups", []), rule.get("resources", []))})]
    targets += [{"group": "", "resource": "configmaps", "namespace": "kube-system", "name": name}
                for name in ("extension-apiserver-authentication", "other")]
    questions = [{"home": "default", "account": name, "verb": verb, **target} for name, verb, target in product(
        ["unbound", *(each["metadata"]["name"] for each in bindings)], verbs, targets)]
    from_table = ask(questions, bindings)
    assert set(from_table) == {"yes", "no"}
    assert disagreements(questions, from_table, ask(questions)) == []
    sample = random.Random(1).sample(list(zip(questions, from_table)), 200)
    assert ask_server(plane, [question for question, _ in sample]) == [answer for _, answer in sample]
