"""Asking the real admission chain, and the objects that the questions need."""
import json
from contextlib import contextmanager

from control_plane import eventually
from population import SANDBOX, named

ADMISSION = "admissionregistration.k8s.io/v1"
POD_RULES = [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}]
TEMPORARY = {"temporary": "true"}
COLLECTIONS = {"ValidatingAdmissionPolicyBinding": f"/apis/{ADMISSION}/validatingadmissionpolicybindings",
               "ValidatingAdmissionPolicy": f"/apis/{ADMISSION}/validatingadmissionpolicies"}


def sandbox(name, ns, spec, **labels):
    return named("v1", "Pod", name, ns, {**SANDBOX, **labels}, spec=spec)


def bound_policy(name, ns, expressions, match=None, actions=("Deny",), **spec):
    """A policy on the creation of pods, and its binding to one namespace."""
    spec = {"matchConstraints": {"resourceRules": POD_RULES},
            "validations": [{"expression": each} for each in expressions], **spec}
    resources = {"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": ns}}, **(match or {})}
    return [named(ADMISSION, "ValidatingAdmissionPolicy", name, labels=TEMPORARY, spec=spec),
            named(ADMISSION, "ValidatingAdmissionPolicyBinding", name, labels=TEMPORARY,
                  spec={"policyName": name, "validationActions": list(actions), "matchResources": resources})]


class Server:
    """One connection for many questions."""

    def __init__(self, plane, add, objects):
        """Returns once the namespaces among the objects admit pods."""
        add(*objects)
        for ns in (each["metadata"]["name"] for each in objects if each["kind"] == "Namespace"):
            eventually(lambda: plane.serves(f"/api/v1/namespaces/{ns}/serviceaccounts/default"), f"{ns}'s account")
        self.plane = plane
        self.connection = plane.connect()

    def ask(self, method, path, body=None):
        self.connection.request(method, path, body and json.dumps(body), {
            "Authorization": f"Bearer {self.plane.tokens['admin']}", "Content-Type": "application/json"})
        return json.loads(self.connection.getresponse().read())

    def dry_run(self, pod):
        """The pod as it would be stored, or the Status that refuses it."""
        return self.ask("POST", f"/api/v1/namespaces/{pod['metadata']['namespace']}/pods?dryRun=All", pod)

    def refuses(self, pod):
        return self.dry_run(pod)["kind"] == "Status"

    def settled(self, pod, is_ready):
        """The pod as it would be stored, once admission has caught up with the objects that were just made."""
        def attempt():
            answer = self.dry_run(pod)
            return answer["kind"] == "Pod" and is_ready(answer) and answer

        return eventually(attempt, "admission to catch up")

    @contextmanager
    def enforcing(self, objects, ns):
        """Policies take effect in the order of their creation, so a last one in `ns` tells when all have."""
        last = bound_policy("last", ns, ["false"], {"objectSelector": {"matchLabels": {"last": "true"}}})
        probe = sandbox("probe", ns, {"containers": [{"name": "main", "image": "app:1"}]}, last="true")
        try:
            answers = [self.ask("POST", COLLECTIONS[each["kind"]], each) for each in [*objects, *last]]
            faults = [answer["message"] for answer in answers if answer["kind"] == "Status"]
            assert not faults, "\n".join(faults)
            eventually(lambda: "'last'" in self.dry_run(probe).get("message", ""), "the policies")
            yield
        finally:
            for path in COLLECTIONS.values():
                self.ask("DELETE", f"{path}?labelSelector=temporary")


def stream(objects):
    return "\n".join(map(json.dumps, objects))
