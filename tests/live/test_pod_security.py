"""`pod-security-restricted` against the real Pod Security admission, on generated pods."""
import copy
from random import Random

from dry_run import Server, sandbox, stream
from population import named

VERSIONS = {"restricted-latest": "latest", "restricted-25": "v1.25", "restricted-30": "v1.30"}
CONFINED = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
BASE = {"securityContext": {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}},
        "initContainers": [{"name": "setup", "image": "app:1", "securityContext": copy.deepcopy(CONFINED)}],
        "containers": [{"name": "main", "image": "app:1", "securityContext": copy.deepcopy(CONFINED)}]}
PROFILES = [None, {"type": "RuntimeDefault"}, {"type": "Unconfined"}, {"type": "Localhost", "localhostProfile": "own"}]
SHARED_SETTINGS = {
    "runAsNonRoot": [None, True, False], "runAsUser": [0, 1000], "runAsGroup": [0], "seccompProfile": PROFILES,
    "appArmorProfile": PROFILES,
    "seLinuxOptions": [{"type": "container_t"}, {"type": "container_engine_t"}, {"type": "spc_t"}, {"user": "root"},
                       {"level": "s0"}]}
CONTAINER_SETTINGS = {
    **SHARED_SETTINGS, "allowPrivilegeEscalation": [None, True], "privileged": [False], "procMount": ["Default"],
    "capabilities": [None, {"drop": ["all"]}, {"drop": ["NET_RAW", "ALL"]}, {"drop": ["ALL"], "add": ["CHOWN"]},
                     {"drop": ["ALL"], "add": ["NET_BIND_SERVICE"]}]}
POD_SETTINGS = {**SHARED_SETTINGS, "sysctls": [[{"name": name, "value": "1"}] for name in (
    "kernel.shm_rmid_forced", "kernel.msgmax", "net.ipv4.ip_local_reserved_ports", "net.ipv4.tcp_keepalive_time",
    "net.ipv4.tcp_rmem")]}
POD_FIELDS = {
    "hostNetwork": [True, False], "hostPID": [True], "hostIPC": [True], "hostUsers": [False],
    "volumes": [[{"name": "v", **source}] for source in (
        {}, {"hostPath": {"path": "/data"}}, {"secret": {"secretName": "key"}}, {"csi": {"driver": "example.com"}},
        {"nfs": {"server": "127.0.0.1", "path": "/"}}, {"persistentVolumeClaim": {"claimName": "data"}})]}
CONTAINER_FIELDS = {
    "ports": [[{"containerPort": 80}], [{"containerPort": 80, "hostPort": 80}]],
    "livenessProbe": [{"tcpSocket": {"port": 80}}, {"httpGet": {"port": 80, "host": "127.0.0.1"}}],
    "securityContext": [{"privileged": True}, {**CONFINED, "procMount": "Unmasked"}]}


def generate(random):
    spec = copy.deepcopy(BASE)
    for _ in range(random.randint(1, 3)):
        target, choices = random.choice([
            (spec, POD_FIELDS), (spec["securityContext"], POD_SETTINGS), (spec["containers"][0], CONTAINER_FIELDS),
            (spec[random.choice(["containers", "initContainers"])][0]["securityContext"], CONTAINER_SETTINGS)])
        key = random.choice(list(choices))
        target[key] = copy.deepcopy(random.choice(choices[key]))
    return spec


def test_generated_pods_agree_with_a_dry_run(sandaudit, plane, add):
    namespaces = [named("v1", "Namespace", ns, labels={"pod-security.kubernetes.io/enforce": "restricted",
                                                       "pod-security.kubernetes.io/enforce-version": version})
                  for ns, version in VERSIONS.items()]
    server = Server(plane, add, namespaces)
    random = Random(7)
    pods = [sandbox(f"p{number}", random.choice(list(VERSIONS)), generate(random)) for number in range(450)]
    verdicts = sandaudit.verdicts(sandaudit.scan("-f", "-", stdin=stream(namespaces + pods)))
    theirs = []
    for pod in pods:
        answer = server.dry_run(pod)
        # An invalid pod never gets as far as Pod Security.
        if answer.get("reason") == "Invalid":
            continue
        assert answer["kind"] == "Pod" or "violates PodSecurity" in answer["message"]
        theirs.append("pass" if answer["kind"] == "Pod" else "fail")
        found = verdicts["{namespace}/{name}".format(**pod["metadata"])]
        assert found["pod-security-restricted"] == theirs[-1], (pod, answer.get("message"))
    assert min(theirs.count("pass"), theirs.count("fail")) >= 100
