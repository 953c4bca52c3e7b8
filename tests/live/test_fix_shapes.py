"""Awkward pods of every kind: the server takes their patches and the patched pods, and only what was said changes."""
import json
import re

import pytest

from control_plane import eventually
from population import SANDBOX, create_namespace, definition, named

COMMAND = re.compile(r"^#   \$ (.+)$", re.M)
PROMISE = re.compile(r"^# Fix for \w+ \S+/(\S+)\n# Score: .* -> (\d+)", re.M)
TEMPLATES = definition("extensions.agents.x-k8s.io", "SandboxTemplate", "sandboxtemplates", ("v1beta1",))


def container(name="main", security=None, **fields):
    return {"name": name, "image": "python:3", "args": [name], "env": [{"name": "B", "value": "1"}, {"name": "A"}],
            **({"securityContext": security} if security else {}), **fields}


def mounts(**paths):
    return [{"name": name, "mountPath": path} for name, path in paths.items()]


# Each is a kind, a pod's spec and its annotations.
SHAPES = {
    "ordered": ("StatefulSet", {
        "initContainers": [container("z"), container("proxy", restartPolicy="Always"),
                           container("a", {"runAsUser": 0, "readOnlyRootFilesystem": True})],
        "containers": [container("y", {"runAsUser": 7, "runAsNonRoot": True}), container("x")]}, {}),
    "host": ("DaemonSet", {
        "nodeSelector": {"pool": "none"}, "hostNetwork": True, "hostPID": True,
        "containers": [container(security={"privileged": True, "capabilities": {"add": ["SYS_ADMIN", "NET_RAW"]}},
                                 ports=[{"containerPort": 80}], volumeMounts=[
                                     {"name": "root", "mountPath": "/host", "mountPropagation": "Bidirectional"},
                                     *mounts(socket="/run/docker.sock", scratch="/tmp")])],
        "volumes": [{"name": "root", "hostPath": {"path": "/"}}, {"name": "scratch"},
                    {"name": "socket", "hostPath": {"path": "/run/docker.sock", "type": "Socket"}}]}, {}),
    "windows": ("Deployment", {"os": {"name": "windows"}, "containers": [container()]}, {}),
    "old-seccomp": ("Deployment", {"containers": [container(), container("other", {
        "seccompProfile": {"type": "Unconfined"}})]}, {
        "seccomp.security.alpha.kubernetes.io/pod": "unconfined",
        "container.seccomp.security.alpha.kubernetes.io/other": "unconfined"}),
    "requests": ("Deployment", {"securityContext": {"runAsUser": 0, "runAsNonRoot": False}, "containers": [
        container(resources={"requests": {"cpu": "1500m", "memory": "1536Mi"}})]}, {}),
    "pod-level": ("Deployment", {"resources": {"requests": {"cpu": "200m", "memory": "128Mi"}},
                                 "containers": [container()]}, {}),
    "template": ("SandboxTemplate", {
        "automountServiceAccountToken": True, "hostIPC": True, "initContainers": [container("z"), container("a")],
        "containers": [container(security={"privileged": True}, volumeMounts=mounts(token="/t", node="/n"))],
        "volumes": [{"name": "token", "projected": {"sources": [{"serviceAccountToken": {"path": "t"}}]}},
                    {"name": "node", "hostPath": {"path": "/var"}}]}, {}),
}


def workload(name, ns):
    kind, spec, annotations = SHAPES[name]
    template = {"metadata": {"labels": {"app": name}, "annotations": annotations}, "spec": spec}
    if kind == "SandboxTemplate":
        return named("extensions.agents.x-k8s.io/v1beta1", kind, name, ns, spec={"podTemplate": template})
    idle = {} if kind == "DaemonSet" else {"replicas": 0}
    return named("apps/v1", kind, name, ns, SANDBOX,
                 spec={"selector": {"matchLabels": {"app": name}}, "template": template, **idle})


def template_of(plane, manifest):
    metadata = manifest["metadata"]
    path = f"/apis/{manifest['apiVersion']}/namespaces/{metadata['namespace']}/{manifest['kind'].lower()}s"
    spec = json.loads(plane.request("GET", f"{path}/{metadata['name']}")[1])["spec"]
    return spec.get("template") or spec["podTemplate"]


def programs(template):
    """Its containers in order, without the fields that fixes are about."""
    return [{key: value for key, value in each.items() if key not in ("securityContext", "resources", "volumeMounts")}
            for key in ("initContainers", "containers") for each in template["spec"].get(key, [])]


@pytest.fixture(scope="module")
def sandbox_templates(plane):
    plane.apply(TEMPLATES)
    yield
    plane.delete(TEMPLATES)


@pytest.mark.parametrize("up_to", ["safe", "test-first", "aggressive"])
def test_patches_are_admitted_and_earn_their_scores(plane, sandaudit, config, scan, add, sandbox_templates, up_to):
    ns = f"shapes-{up_to}"
    create_namespace(plane, ns)
    manifests = [workload(name, ns) for name in SHAPES]
    add(*manifests)
    before = [programs(template_of(plane, each)) for each in manifests]
    patch = sandaudit.run("fix", "-n", ns, "--up-to", up_to, "--kubeconfig", config("admin")).stdout
    for command in COMMAND.findall(patch):
        plane.run(["sh", "-c", command])

    templates = [template_of(plane, each) for each in manifests]
    assert list(map(programs, templates)) == before
    for name, template in zip(SHAPES, templates):
        pod = {"metadata": {**template["metadata"], "name": name}, "spec": template["spec"]}
        status, answer = plane.request("POST", f"/api/v1/namespaces/{ns}/pods?dryRun=All", pod)
        assert status == 201, answer
    scores = {each["name"]: str(each["score"]) for each in scan(config(), "-n", ns)["workloads"]}
    assert scores == dict(PROMISE.findall(patch)) and set(scores) == set(SHAPES)


@pytest.mark.parametrize("number, bound, mended", [
    (0, ("LimitRange", {"limits": [{"type": "Pod", "max": {"cpu": "1"}}]}), {"memory", "ephemeral-storage"}),
    (1, ("ResourceQuota", {"hard": {"requests.ephemeral-storage": "500Mi"}}), {"cpu", "memory", "ephemeral-storage"}),
    (2, ("ResourceQuota", {"hard": {"limits.ephemeral-storage": "500Mi"}}), {"cpu", "memory"}),
    (3, ("LimitRange", {"limits": [{"type": "Container", "min": {"memory": "64Mi"}}]}), {"cpu", "memory", "ephemeral-storage"}),
])
def test_a_guessed_limit_fits_the_namespace_or_is_left(plane, sandaudit, config, add, number, bound, mended):
    ns = f"bounded-{number}"
    create_namespace(plane, ns)
    spec = {"containers": [container(), container("small", resources={"limits": {"cpu": "200m"}})]}
    manifest = named("apps/v1", "Deployment", "task", ns, SANDBOX, spec={
        "replicas": 0, "selector": {"matchLabels": {"app": "task"}},
        "template": {"metadata": {"labels": {"app": "task"}}, "spec": spec}})
    add(manifest, named("v1", bound[0], "bound", ns, spec=bound[1]))
    if bound[0] == "ResourceQuota":
        eventually(lambda: plane.items(f"/api/v1/namespaces/{ns}/resourcequotas")[0]["status"].get("used"), "the quota")
    for command in COMMAND.findall(sandaudit.run("fix", "-n", ns, "--kubeconfig", config("admin")).stdout):
        plane.run(["sh", "-c", command])
    patched = template_of(plane, manifest)["spec"]
    status, answer = plane.request("POST", f"/api/v1/namespaces/{ns}/pods?dryRun=All",
                                   {"metadata": {"name": "task"}, "spec": patched})
    assert status == 201, answer
    assert set(patched["containers"][0]["resources"]["limits"]) == mended
