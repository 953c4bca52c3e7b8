"""The objects that the shared cluster holds, and builders for those that tests add."""
from control_plane import eventually

SANDBOX = {"sandaudit/role": "sandbox"}
SECRET_VALUE = "value-that-must-stay-put"
WORKLOADS = {"careless/runner", "guarded/task", "leaky/task"}


def named(api_version, kind, name, ns=None, labels=None, **body):
    metadata = {"name": name, "namespace": ns, "labels": labels}
    return {"apiVersion": api_version, "kind": kind, "metadata": {k: v for k, v in metadata.items() if v}, **body}


def namespace(name):
    return named("v1", "Namespace", name)


def definition(group, kind, plural, versions=("v1",), scope="Namespaced"):
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    crd = named("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"{plural}.{group}", spec={
        "group": group, "scope": scope, "names": {"kind": kind, "plural": plural},
        "versions": [{"name": name, "served": True, "storage": name == versions[0], "schema": schema}
                     for name in versions]})
    crd["metadata"]["annotations"] = {"api-approved.kubernetes.io": "unapproved, for tests"}
    return crd


def binding(user, role, ns=None, subject="User"):
    return named("rbac.authorization.k8s.io/v1", "RoleBinding" if ns else "ClusterRoleBinding", f"{user}-{role}", ns,
                 subjects=[{"kind": subject, "name": user}],
                 roleRef={"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": role})


def cluster_role(name, rules):
    return named("rbac.authorization.k8s.io/v1", "ClusterRole", name, rules=rules)


def careless_template(app, **spec):
    return {"metadata": {"labels": {"app": app}},
            "spec": {"containers": [{"name": "main", "image": "python:3", "command": ["python3", "serve.py"]}], **spec}}


def replicated(kind, name, ns, labels=None, **spec):
    return named("apps/v1", kind, name, ns, labels,
                 spec={"selector": {"matchLabels": {"app": name}}, "template": careless_template(name), **spec})


def hardened_job(ns, **spec):
    container = {"name": "main", "image": "python@sha256:" + "ab" * 32, "securityContext": {
        "allowPrivilegeEscalation": False, "readOnlyRootFilesystem": True, "capabilities": {"drop": ["ALL"]}}}
    pod = {"containers": [container], "restartPolicy": "Never", "enableServiceLinks": False,
           "securityContext": {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}}, **spec}
    return named("batch/v1", "Job", "task", ns, SANDBOX,
                 spec={"backoffLimit": 0, "activeDeadlineSeconds": 86400, "template": {"spec": pod}})


def deny_all(ns, name="deny-all"):
    return named("networking.k8s.io/v1", "NetworkPolicy", name, ns,
                 spec={"podSelector": {}, "policyTypes": ["Ingress", "Egress"]})


def await_pods(plane, ns, count):
    eventually(lambda: len(plane.items(f"/api/v1/namespaces/{ns}/pods")) == count, f"{count} pods in {ns}")


def create_namespace(plane, ns):
    """Returns once it admits pods."""
    plane.apply(namespace(ns))
    eventually(lambda: plane.serves(f"/api/v1/namespaces/{ns}/serviceaccounts/default"), f"the account in {ns}")


def populate(plane):
    """`guarded` passes thanks to objects beside its Job, and `leaky` fails because of them."""
    plane.apply(definition("agents.x-k8s.io", "Sandbox", "sandboxes", ("v1beta1", "v1alpha1")),
                definition("cilium.io", "CiliumNetworkPolicy", "ciliumnetworkpolicies", ("v2",)))
    limits = {"cpu": "1", "memory": "512Mi", "ephemeral-storage": "1Gi"}
    cloud_account = named("v1", "ServiceAccount", "uploader", "leaky")
    cloud_account["metadata"]["annotations"] = {"eks.amazonaws.com/role-arn": "arn:aws:iam::000000000000:role/test"}
    plane.apply(
        namespace("careless"), namespace("guarded"), namespace("leaky"),
        named("v1", "Node", "worker", status={"addresses": [{"type": "InternalIP", "address": "127.0.0.1"}]}),
        named("node.k8s.io/v1", "RuntimeClass", "gvisor", handler="runsc"),
        named("node.k8s.io/v1", "RuntimeClass", "kata", handler="runc"),
        replicated("DaemonSet", "azure-npm", "kube-system",
                   template=careless_template("azure-npm", tolerations=[{"operator": "Exists"}])),
        replicated("Deployment", "runner", "careless", SANDBOX, replicas=2),
        deny_all("guarded"),
        named("v1", "ServiceAccount", "mute", "guarded", automountServiceAccountToken=False),
        named("v1", "LimitRange", "defaults", "guarded", spec={"limits": [{"type": "Container", "default": limits}]}),
        named("v1", "Secret", "pull", "guarded", type="kubernetes.io/dockerconfigjson",
              stringData={".dockerconfigjson": "{}"}),
        hardened_job("guarded", runtimeClassName="gvisor", serviceAccountName="mute"),
        deny_all("leaky"), cloud_account,
        named("cilium.io/v2", "CiliumNetworkPolicy", "open", "leaky",
              spec={"endpointSelector": {}, "egress": [{"toEntities": ["world"]}]}),
        named("v1", "Secret", "api-key", "leaky", stringData={"key": SECRET_VALUE}),
        hardened_job("leaky", runtimeClassName="kata", serviceAccountName="uploader"))
    for ns, count in {"careless": 2, "guarded": 1, "leaky": 1, "kube-system": 1}.items():
        await_pods(plane, ns, count)
