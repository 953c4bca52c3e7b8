"""Finding roles in ordinary workloads that carry no label."""
import json

import pytest
from manifests import NS, audit, container, deployment, job, owned_by, pod, pod_spec, resource, text_of

RBAC = "rbac.authorization.k8s.io/v1"
PORT = [{"containerPort": 8000}]
MODEL = {"OPENAI_API_KEY": None, "OPENAI_MODEL": "large"}
SURE = {**MODEL, "MCP_SERVER_URL": "https://tools.example.com"}


def variables(env):
    hidden = {"valueFrom": {"secretKeyRef": {"name": "settings", "key": "value"}}}
    return [{"name": name, **(hidden if value is None else {"value": value})} for name, value in env.items()]


def app(name, env=None, image="example.com/app:1", spec=None, make=deployment, ns="shop", role=None, **fields):
    main = container(image=image, env=variables(env or {}), **fields)
    return make(pod_spec(main, **(spec or {})), name, role, ns=ns)


def daemon_set(*args, **options):
    return {**deployment(*args, **options), "kind": "DaemonSet"}


def service(name):
    return resource("v1", "Service", name, "shop", spec={"selector": {"app": name}})


def grant(account, group, plural, ns, home="shop"):
    rules = [{"apiGroups": [group], "resources": [plural], "verbs": ["create"]}]
    return [resource(RBAC, "Role" if ns else "ClusterRole", account, ns, rules=rules),
            resource(RBAC, "RoleBinding" if ns else "ClusterRoleBinding", account, ns,
                     subjects=[{"kind": "ServiceAccount", "name": account, "namespace": home}],
                     roleRef={"kind": "Role" if ns else "ClusterRole", "name": account})]


def outcomes(report):
    """{name: role}, with a question mark for a candidate."""
    return {**{each["name"]: each["role"] + "?" for each in report["candidates"]},
            **{each["name"]: each["role"] for each in report["workloads"]}}


def with_config(tmp_path, **settings):
    path = tmp_path / "config.yaml"
    path.write_text(json.dumps({"version": 1, **settings}))
    return "--config", path


HOME_BUILT = [
    ("agent", app("backend", MODEL)),
    ("agent", app("triage-agent", {"ANTHROPIC_API_KEY": None})),
    ("agent", app("worker", {"LLM_BASE_URL": "http://models/v1", "SYSTEM_PROMPT": "be brief"})),
    ("agent", app("concierge", {"GEMINI_API_KEY": None, "ORDERS_MCP_URL": "https://orders.example.com"})),
    ("agent", app("analyst", {"AZURE_OPENAI_ENDPOINT": "https://a.example.com", "SANDBOX_URL": "http://box"})),
    ("agent", app("writer", {"BASE": "https://api.anthropic.com", "ENGINE": "claude-sonnet-4"})),
    ("agent", app("travel", command=["python", "agent.py"], envFrom=[{"secretRef": {"name": "openai"}}])),
    ("agent", app("support-ai-agent", ports=PORT)),
    ("agent", app("maths-agent", ports=PORT, ns="ai-agents")),
    ("tool-server", app("weather", {"MCP_TRANSPORT": "http"}, ports=PORT)),
    ("tool-server", app("tickets", args=["--transport", "streamable-http"])),
    ("tool-server", app("files", ports=[{"name": "mcp", "containerPort": 80}])),
    ("tool-server", app("lookup", command=["python", "mcp_server.py"])),
    ("tool-server", app("crm", image="example.com/crm-mcp:2", ports=PORT)),
    ("tool-server", app("tables", image="mcp/postgres", ports=PORT)),
    ("sandbox", app("run-1", make=job, spec={"runtimeClassName": "gvisor"})),
    ("sandbox", app("run-2", make=pod, spec={"runtimeClassName": "kata-qemu", "restartPolicy": "Never"})),
    ("sandbox", app("exec-3", make=job, command=["python3", "-c", "print(1)"])),
    ("sandbox", app("session", spec={"runtimeClassName": "gvisor"}, command=["sleep", "infinity"])),
    ("sandbox", app("code-runner", ports=PORT)),
    ("spawner", app("sandbox-manager", {"SANDBOX_IMAGE": "example.com/box:1"})),
]
WEAK = [
    ("agent?", app("chat", {"OPENAI_API_KEY": None}, ports=PORT)),
    ("agent?", app("billing-agent")),
    ("tool-server?", app("mcp-server", image="example.com/mcp-server:1")),
    ("sandbox?", app("agent-sandbox", image="example.com/code-interpreter:1", ns="sandboxes")),
    ("sandbox?", app("blog", spec={"runtimeClassName": "gvisor"}, ports=PORT)),
    ("agent?", app("helper-frontend", MODEL)),
    ("agent?", app("embedding-worker", MODEL)),
]
LOOKALIKES = [
    (None, app("cart", ns="sandbox", ports=PORT)),
    (None, app("payments-sandbox", {"ENVIRONMENT": "sandbox", "PAYPAL_SANDBOX_URL": "https://a.example.com"})),
    (None, app("management", image="example.com/reagents:1", ns=NS)),
    (None, app("edge-agent", make=daemon_set, ports=PORT)),
    (None, app("metrics-agent", ports=PORT)),
    (None, app("agent", image="docker.io/jenkins/inbound-agent:4")),
    (None, app("models", {"MODEL_NAME": "small"}, args=["--tensor-parallel-size=2"])),
    (None, app("agent-memory", image="qdrant/qdrant", ports=PORT)),
    (None, app("sandbox", image="quay.io/jupyter/scipy-notebook:1", ports=PORT)),
    (None, app("migrate", make=job, command=["python", "-c", "import app"])),
    (None, app("render", make=job, spec={"runtimeClassName": "nvidia"})),
    (None, app("site", spec={"initContainers": [container("wait-for-mcp", command=["nc", "mcp-server", "80"])]})),
]


@pytest.mark.parametrize("cases, products", [(HOME_BUILT, False), (HOME_BUILT + WEAK + LOOKALIKES, True)])
def test_signs_are_weighed(sandaudit, tmp_path, cases, products):
    report = audit(sandaudit, [each for _, each in cases], *with_config(tmp_path, discovery={"products": products}))
    assert outcomes(report) == {each["metadata"]["name"]: outcome for outcome, each in cases if outcome}
    assert any("turns off the signatures" in note for note in report["notes"]) != products


def test_settings_are_followed_into_config_maps_and_secrets(sandaudit):
    by_key = container(env=[{"name": "BASE", "valueFrom": {"configMapKeyRef": {"name": "plain", "key": "base"}}}])
    file = "mcpServers: {}\nmodel: gpt-4o"
    objects = [
        resource("v1", "ConfigMap", "plain", "shop", data={"MODEL_NAME": "a", "base": "https://api.openai.com"}),
        resource("v1", "ConfigMap", "file", "shop", data={"settings.yaml": file}),
        resource("v1", "Secret", "keys", "shop", stringData={"GROQ_API_KEY": "kept-out", "OPENAI_KEY_kept-out": ""}),
        app("a", envFrom=[{"secretRef": {"name": "keys"}}, {"configMapRef": {"name": "plain"}}]),
        app("b", envFrom=[{"secretRef": {"name": "keys"}}]),
        app("elsewhere", envFrom=[{"secretRef": {"name": "keys"}}], ns="test"),
        app("c", spec={"volumes": [{"name": "settings", "configMap": {"name": "file"}}]}),
        deployment(pod_spec(by_key), "d", None, ns="shop")]
    report = audit(sandaudit, objects)
    assert outcomes(report) == {"a": "agent", "b": "agent?", "c": "agent", "d": "agent?"}
    assert "variable GROQ_API_KEY" in report["candidates"][0]["reason"]
    assert "kept-out" not in json.dumps(report)


def test_evidence_quotes_no_value(sandaudit):
    key = "sk-" + "a1" * 20
    objects = [app("a", {"BASE": f"https://me:{key}@api.openai.com"}, args=["--model=gpt-4o", f"--api-key={key}"])]
    table = sandaudit.run("scan", "-f", "-", stdin=text_of(objects)).stdout
    assert ("Deployment shop/a: agent, medium confidence: it has a model endpoint ('api openai com' in a variable), "
            "chooses a model ('gpt 4o' in its command)") in table
    assert key not in table


def test_a_sidecar_or_a_label_argues_nothing_away(sandaudit):
    spec = pod_spec(container("redis", image="redis:7"), container(env=variables(MODEL)))
    objects = [deployment(spec, "a", None, labels={"app": "frontend", "component": "database"})]
    assert outcomes(audit(sandaudit, objects)) == {"a": "agent"}


def test_spawners_are_known_by_their_rights(sandaudit):
    def holder(name, env=None, **options):
        return app(name, env, spec={"serviceAccountName": name}, **options)

    objects = [
        app("task", make=job, image="example.com/task:1", spec={"runtimeClassName": "gvisor"}, ns="tasks"),
        holder("near"), *grant("near", "batch", "jobs", "tasks"),
        holder("far"), *grant("far", "batch", "jobs", "builds"),
        holder("operator"), *grant("operator", "", "pods", None),
        holder("all"), *grant("all", "*", "*", None),
        holder("names", {"IMAGE": "example.com/task:1"}), *grant("names", "", "pods", None),
        app("known", image="example.com/known:1", ns="tasks", role="sandbox"),
        holder("knows", {"IMAGE": "example.com/known:1"}), *grant("knows", "", "pods", None),
        holder("claims"), *grant("claims", "extensions.agents.x-k8s.io", "sandboxclaims", "builds"),
        holder("both", MODEL), *grant("both", "agents.x-k8s.io", "sandboxes", "builds"),
        holder("chart", ns=None), *grant("chart", "agents.x-k8s.io", "sandboxes", "shop"),
        resource("v1", "ServiceAccount", "chart", "shop")]
    assert outcomes(audit(sandaudit, objects)) == {
        "task": "sandbox", "near": "spawner", "names": "spawner", "claims": "spawner", "both": "agent",
        "chart": "spawner?", "known": "sandbox", "knows": "spawner"}


def test_callers_and_callees_explain_each_other(sandaudit):
    objects = [app("orders"), service("orders"), app("box", role="sandbox"), service("box"), app("db"), service("db"),
               app("hr-agent", ports=PORT), service("hr-agent"), app("portal", {"HR_AGENT_URL": "http://hr-agent"}),
               app("desk", {"TOOLS": "http://orders:8000/mcp"}),
               app("remote", {"OPENAI_API_KEY": None, "RUN": "http://box.shop.svc.cluster.local"}, ns="other"),
               app("plain", {"OPENAI_API_KEY": None, "RUN": "http://db:5432", "SITE": "http://box.shop.example.com"})]
    report = audit(sandaudit, objects)
    assert outcomes(report) == {"orders": "tool-server", "box": "sandbox", "desk": "agent", "remote": "agent",
                                "plain": "agent?", "hr-agent": "agent"}
    assert "(by Deployment shop/desk)" in next(w["roleReason"] for w in report["workloads"] if w["name"] == "orders")


def test_only_high_confidence_outranks_a_laxer_declaration(sandaudit):
    objects = [app("a", SURE, role="spawner"), app("b", MODEL, role="spawner"), app("c", SURE, role="sandbox")]
    found = {each["name"]: each for each in audit(sandaudit, objects)["workloads"]}
    assert {name: (each["role"], each["confidence"], each["contested"]) for name, each in found.items()} == {
        "a": ("agent", "high", True), "b": ("spawner", "declared", False), "c": ("sandbox", "declared", False)}
    assert "outranks the laxer sandaudit/role on Deployment a (spawner)" in found["a"]["roleReason"]


def test_the_auditor_settles_candidates(sandaudit, tmp_path):
    objects = [app(f"{name}-agent") for name in "abc"] + [app("d", MODEL), app("e-agent", ns="other")]
    roles = [{"scope": {"name": "a-*"}, "role": "agent"}, {"scope": {"name": "[bd]*"}, "role": "none"}]
    report = audit(sandaudit, objects, "-n", "shop", *with_config(tmp_path, roles=roles))
    assert outcomes(report) == {"a-agent": "agent", "c-agent": "agent?"}
    assert [each["name"] for each in report["optOuts"]] == ["b-agent", "d"]
    assumed = audit(sandaudit, objects[:1], "--assume", "sandbox")
    assert (outcomes(assumed), assumed["workloads"][0]["confidence"]) == ({"a-agent": "sandbox"}, "declared")


SIGNATURE = {"role": "agent", "weight": 5, "in": ["image"], "words": ["^acme/brain"], "means": "is ours"}


def test_the_config_adds_signatures(sandaudit, tmp_path):
    objects = [app("a", image="example.com/acme/brain:1"), app("b", image="example.com/acme/brainless:1"),
               app("c", image="example.com/not/acme/brain:1")]
    report = audit(sandaudit, objects, *with_config(tmp_path, discovery={"signatures": [SIGNATURE]}))
    assert [(each["name"], each["roleReason"]) for each in report["workloads"]] == [("a", "it is ours (image acme/brain)")]


@pytest.mark.parametrize("key, value", [("weight", -5), ("role", "none"), ("in", ["tag"]), ("in", []), ("words", ["-"])])
def test_a_bad_signature_stops_the_run(sandaudit, tmp_path, key, value):
    config = with_config(tmp_path, discovery={"signatures": [{**SIGNATURE, key: value}]})
    assert f"config.yaml:1: discovery.signatures[0].{key}" in sandaudit.run("scan", "--demo", *config, status=2).stderr


def test_an_empty_result_is_no_clean_bill(sandaudit):
    done = sandaudit.run("scan", "-f", "-", stdin=text_of([app("cart"), app("billing-agent"), service("cart")]))
    assert "Deployment shop/billing-agent: perhaps agent: it is called an agent" in done.stdout
    assert "Nothing was judged" in done.stdout
    for part in ("2 workloads in scope, among 3 objects", "1 as a candidate", "sandaudit/role", "--assume"):
        assert part in done.stderr


def test_fields_of_the_wrong_type_are_skimmed_past(sandaudit):
    keys = ("name", "image", "command", "args", "env", "envFrom", "ports")
    objects = []
    for n, junk in enumerate((None, 1, "", "a", [], [1, None, [], {"name": 1, "valueFrom": []}], {"a": 1})):
        objects.append(deployment({"containers": [dict.fromkeys(keys, junk)]}, f"a{n}", None))
        outer = ("containers", "initContainers", "volumes", "runtimeClassName", "serviceAccountName")
        objects += [deployment(dict.fromkeys(outer, junk), f"b{n}", None), resource("v1", "Pod", f"c{n}", spec=junk)]
    report = audit(sandaudit, objects)
    assert (outcomes(report), report["summary"]["ordinary"]) == ({}, len(objects))


def test_a_label_or_an_owner_buys_no_laxer_role(sandaudit):
    lax = {"toolhive": "true", "app": "mcp"}
    owner = owned_by(resource("kagent.dev/v1alpha1", "MCPServer", "absent"))
    box = pod_spec(container(image="e2bdev/code-interpreter"))
    objects = [deployment(pod_spec(container(env=variables(SURE))), "a", None, labels=lax),
               job(pod_spec(runtimeClassName="gvisor"), "b", None, labels=lax), deployment(None, "c", None, labels=lax),
               deployment(box, "d", None, metadata=owner)]
    assert outcomes(audit(sandaudit, objects)) == {"a": "agent", "b": "sandbox", "c": "tool-server", "d": "sandbox"}


def test_rights_do_not_take_a_sandbox_out(sandaudit):
    task = app("task", make=job, spec={"runtimeClassName": "gvisor", "serviceAccountName": "task"})
    assert outcomes(audit(sandaudit, [task, *grant("task", "batch", "jobs", "builds")])) == {"task": "sandbox"}


def test_a_label_value_is_never_quoted(sandaudit):
    spec = pod_spec(container(env=variables({"OPENAI_API_KEY=kept-out": "", "OPENAI_MODEL": "large"})))
    (found,) = audit(sandaudit, [deployment(spec, "a", None, labels={"a2a-token": "kept-out"})])["workloads"]
    assert "(label a2a-token)" in found["roleReason"] and "(variable OPENAI_API_KEY)" in found["roleReason"]


def test_a_running_pod_adds_to_its_template(sandaudit):
    plain, meshed = app("plain"), app("meshed")
    sidecars = [(plain, container("helper", image="example.com/helper:1", env=variables(MODEL))),
                (meshed, container("vault-agent", image="hashicorp/vault:1", args=["agent"]))]
    pods = [pod(pod_spec(container(), sidecar), f"pod-{n}", None, ns="shop", metadata=owned_by(owner))
            for n, (owner, sidecar) in enumerate(sidecars)]
    assert outcomes(audit(sandaudit, [plain, meshed, *pods])) == {"plain": "agent"}


def test_settings_are_read_in_every_form(sandaudit):
    objects = [
        resource("v1", "ConfigMap", "bare", "shop", data={"API_KEY": "a", "MODEL": "b"}),
        resource("v1", "ConfigMap", "file", "shop", data={"settings.yaml": "mcpServers: {}\nmodel: gpt-4o"}),
        app("prefixed", envFrom=[{"prefix": "OPENAI_", "configMapRef": {"name": "bare"}}]),
        app("projected", spec={"volumes": [{"name": "a", "projected": {"sources": [{"configMap": {"name": "file"}}]}}]}),
        app("humped", {"AzureOpenAI__ApiKey": None, "McpServerUrl": "https://tools.example.com"}),
        app("early", spec={"initContainers": [container("first", envFrom=[{"secretRef": {"name": "openai"}}])]})]
    assert outcomes(audit(sandaudit, objects)) == {"prefixed": "agent", "projected": "agent", "humped": "agent",
                                                   "early": "agent?"}


def test_shared_settings_score_the_workload_that_they_are_meant_for(sandaudit):
    def product(ns, *names):
        shared = [{"configMapRef": {"name": "all"}}]
        return [resource("v1", "ConfigMap", "all", ns, data={"LLM_URL": "http://models", "LLM_MODEL": "large"}),
                *(app(name, ns=ns, envFrom=shared, ports=PORT) for name in names)]

    report = audit(sandaudit, product("a", "triage-agent", "accounts") + product("b", "backend", "worker", "crm-mcp"))
    found = outcomes(report)
    assert found.pop("crm-mcp") in ("agent", "tool-server")
    assert found == {"triage-agent": "agent", "accounts": "agent?", "backend": "agent", "worker": "agent"}
    assert "shares those settings with Deployment triage-agent" in report["candidates"][0]["reason"]


def test_a_word_in_an_image_is_not_taken_for_its_maker(sandaudit):
    objects = [app("a", {"OPENAI_API_KEY": None}, image="acme/jenkins-triage-agent"),
               app("b", MODEL, image="acme/gitlab-assistant"), app("c", image="mcp-demo/orders", ports=PORT)]
    assert outcomes(audit(sandaudit, objects)) == {"a": "agent?", "b": "agent", "c": "tool-server?"}


def test_a_front_end_that_does_the_work_is_scored(sandaudit):
    objects = [app("frontend", SURE), app("chat-ui", MODEL, ports=PORT), app("notes-db", SURE),
               app("tools-ui", {"MCP_SERVER_URL": "https://tools.example.com"}, ports=PORT)]
    assert outcomes(audit(sandaudit, objects)) == {"frontend": "agent", "chat-ui": "agent?", "notes-db": "agent?"}


def test_a_spawner_may_make_agents(sandaudit):
    def holder(name, image):
        return [app(name, {"AGENT_IMAGE": image}, spec={"serviceAccountName": name}), *grant(name, "", "pods", "shop")]

    objects = [app("session", MODEL, image="example.com/brain:1"), *holder("web", "example.com/brain:2"),
               *holder("fleet", "example.com/probe:1")]
    assert outcomes(audit(sandaudit, objects)) == {"session": "agent", "web": "spawner", "fleet": "spawner?"}


def test_a_program_and_its_option_are_no_setting(sandaudit):
    objects = [app("a", command=["agent", "--role=worker"], ports=PORT),
               app("b", {"AGENT_ROLE": "critic"}, command=["agent"], ports=PORT)]
    assert outcomes(audit(sandaudit, objects)) == {"a": "agent?", "b": "agent"}


def test_an_image_to_try_things_in_is_no_sandbox(sandaudit):
    objects = [app("a", image="acme/helm-sandbox", ports=PORT), app("b", image="acme/shell-sandbox", ports=PORT),
               app("c", image="acme/sandbox", ports=PORT),
               app("d", image="acme/quiz-sandbox", ports=PORT, spec={"automountServiceAccountToken": False})]
    assert outcomes(audit(sandaudit, objects)) == {"a": "sandbox?", "b": "sandbox", "c": "sandbox", "d": "sandbox"}


def test_its_family_tells_what_sort_of_agent_a_name_means(sandaudit):
    objects = [app("lead", MODEL, image="acme/lead"), app("tax-agent", image="acme/tax", ports=PORT),
               app("ping-agent", image="other/ping", ports=PORT), app("log-agent", image="acme/log", ports=PORT),
               app("far-agent", image="acme/far", ports=PORT, ns="far"), app("cart", image="acme/cart", ports=PORT)]
    assert outcomes(audit(sandaudit, objects)) == {"lead": "agent", "tax-agent": "agent", "ping-agent": "agent?",
                                                   "far-agent": "agent?"}


def test_prompts_tuning_and_callers_are_signs(sandaudit):
    objects = [app("a", {"ENGINE": "mistral-large", "PROMPT_FILE": "/prompt"}, ports=PORT),
               app("b-agent", {"LLM_TEMPERATURE": "0"}, ns="other"), app("agents", image="acme/all", ports=PORT),
               service("agents"), app("portal", {"AGENT_SERVICE_URL": "http://agents"})]
    assert outcomes(audit(sandaudit, objects)) == {"a": "agent", "b-agent": "agent", "agents": "agent"}


def test_hardening_does_not_turn_an_agent_into_a_sandbox(sandaudit):
    hardened = {"runtimeClassName": "gvisor", "automountServiceAccountToken": False}
    model = {"LLM_BASE_URL": "http://models", "MODEL_NAME": "small"}
    objects = [app("before", model, ports=PORT), app("after", model, ports=PORT, spec=hardened),
               app("once", model, make=job, ns="a"), app("once-after", model, make=job, spec=hardened, ns="b"),
               app("inline", model, make=job, spec=hardened, ns="c", command=["python", "-c", "print()"]),
               app("bare", ports=PORT, spec=hardened, ns="d"), app("bare-once", make=job, spec=hardened, ns="e")]
    assert outcomes(audit(sandaudit, objects)) == {
        **dict.fromkeys(["before", "after", "once", "once-after", "inline"], "agent"),
        "bare": "sandbox", "bare-once": "sandbox"}
