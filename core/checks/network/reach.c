/* What a pod can reach, and what can reach it. */
#include "analysis/network/exposure.h"
#include "analysis/network/landmark.h"
#include "analysis/network/plugin.h"
#include "checks/checklist.h"
#include "checks/network/default_deny.h"

/* A run of up to 2^bits addresses is an allowlist. */
enum {
    PUBLIC_IPV4_BITS = 32 - 20,
    PUBLIC_IPV6_BITS = 128 - 32,
    PRIVATE_IPV4_BITS = 32 - 24,
    PRIVATE_IPV6_BITS = 128 - 64,
};

/* The pod's reach, or NULL once the verdict is settled without it. */
static const struct reach *policed(const struct pod *pod, enum direction direction, struct verdict *verdict)
{
    const struct field *host_network = field_get(pod->spec, "hostNetwork");
    const struct enforcement *enforcement = enforcement_of(pod->scene);
    if (field_is_true(host_network)) {
        verdict_fail(verdict, host_network, "it is on the node's network, where no policy applies");
        return NULL;
    }
    if (enforcement->enforced == MATCH_NO) {
        verdict_fail(verdict, enforcement->evidence, "no policy takes effect: %s", enforcement->reason);
        return NULL;
    }
    const struct exposure *exposure = exposure_of(pod, direction);
    if (exposure->doubt) {
        verdict_unknown(verdict, exposure->doubt_evidence ? exposure->doubt_evidence : pod->root, "%s",
                        exposure->doubt);
        return NULL;
    }
    return &exposure->reach;
}

static void closed(const struct pod *pod, const struct reach *reach, struct verdict *verdict, const char *statement)
{
    bool seen = enforcement_of(pod->scene)->enforced == MATCH_YES;
    verdict_pass(verdict, reach->isolator ? reach->isolator->origin : NULL, "%s%s", statement,
                 seen ? "" : "; this assumes that the network plugin enforces these policies and has none of its own");
}

static const struct field *origin_of(const struct pod *pod, const struct rule *rule)
{
    return rule->origin ? rule->origin : field_labels(pod->template);
}

static void open_to(const struct pod *pod, struct passage passage, const char *what, struct verdict *verdict)
{
    if (passage.rule && !passage.rule->origin)
        verdict_fail(verdict, origin_of(pod, passage.rule), "it reaches %s: %s", what, passage.rule->name);
    else if (passage.rule)
        verdict_fail(verdict, passage.rule->origin, "it reaches %s (%s on %s): %s", what,
                     address_describe(passage.addresses, pod->arena), port_describe(passage.ports, pod->arena),
                     passage.rule->name);
}

static void judge_default_deny(const struct pod *pod, enum direction direction, struct verdict *verdict)
{
    const struct reach *reach = policed(pod, direction, verdict);
    if (!reach)
        return;
    const struct rule *rule = reach_opens_all(reach, (struct range_set){&every_ipv4, 1}, pod->arena);
    rule = rule ? rule : reach_opens_all(reach, landmarks_of(pod->scene)->ipv6, pod->arena);
    if (!reach->isolator)
        verdict_fail(verdict, field_labels(pod->template), "no policy selects it for %s, so all of it is allowed",
                     direction_name(direction));
    else if (rule)
        verdict_fail(verdict, origin_of(pod, rule), "%s allows every %s on every port", rule->name,
                     direction == EGRESS ? "destination" : "source");
    else
        closed(pod, reach, verdict,
               arena_format(pod->arena, "%s drops the %s that no rule names", reach->isolator->name,
                            direction_name(direction)));
}

static void judge_egress_default_deny(const struct pod *pod, struct verdict *verdict)
{
    judge_default_deny(pod, EGRESS, verdict);
}

const struct check check_egress_default_deny = {
    .about.id = "egress-default-deny",
    .about.layer = SA_LAYER_NETWORK,
    .about.severity = SA_SEVERITY_HIGH,
    .about.roles = FOR_ALL_BUT_SPAWNERS,
    .about.failure = "may connect anywhere",
    .about.passes_when = "Egress that no rule names is dropped, and no rule allows every destination on every port.",
    .about.why = "Kubernetes allows all traffic until a policy selects the pod.",
    .about.remedy = "Add a NetworkPolicy that selects it with policyTypes: [Egress], and allow only what it needs. "
                    "Policies add up, so narrow any rule that allows everything.",
    .judge = judge_egress_default_deny,
    .fix = fix_egress,
};

static void judge_ingress_default_deny(const struct pod *pod, struct verdict *verdict)
{
    judge_default_deny(pod, INGRESS, verdict);
}

const struct check check_ingress_default_deny = {
    .about.id = "ingress-default-deny",
    .about.layer = SA_LAYER_NETWORK,
    .about.severity = SA_SEVERITY_MEDIUM,
    .about.roles = FOR_ALL_BUT_SPAWNERS,
    .about.failure = "accepts any connection",
    .about.passes_when = "Ingress that no rule names is dropped, and no rule allows every source on every port.",
    .about.why = "Hostile code can listen as well as connect. An open port lets another pod send it orders and "
                 "collect its loot.",
    .about.remedy = "Add a NetworkPolicy that selects it with policyTypes: [Ingress], and allow only its callers.",
    .judge = judge_ingress_default_deny,
    .fix = fix_ingress,
};

static void judge_egress_internet(const struct pod *pod, struct verdict *verdict)
{
    const struct reach *reach = policed(pod, EGRESS, verdict);
    if (!reach)
        return;
    const struct landmarks *landmarks = landmarks_of(pod->scene);
    open_to(pod, reach_find(reach, landmarks->public_ipv4, NULL, PUBLIC_IPV4_BITS, pod->arena), "the internet",
            verdict);
    open_to(pod, reach_find(reach, landmarks->public_ipv6, NULL, PUBLIC_IPV6_BITS, pod->arena), "the internet",
            verdict);
    closed(pod, reach, verdict, "no port is open to the internet at large");
}

const struct check check_egress_internet = {
    .about.id = "egress-internet",
    .about.layer = SA_LAYER_NETWORK,
    .about.severity = SA_SEVERITY_HIGH,
    .about.roles = FOR_ALL_BUT_SPAWNERS,
    .about.failure = "open to the internet",
    .about.passes_when = "No port, 53 included, is open to a public range wider than /20, or /32 in IPv6.",
    .about.why = "One open port is enough to send data out and fetch tools in.",
    .about.remedy =
        "Send what it needs through a gateway with an allowlist, and allow only that gateway and cluster DNS.",
    .judge = judge_egress_internet,
    .fix = fix_egress,
};

static void judge_egress_metadata(const struct pod *pod, struct verdict *verdict)
{
    const struct reach *reach = policed(pod, EGRESS, verdict);
    if (!reach)
        return;
    const struct landmarks *landmarks = landmarks_of(pod->scene);
    for (size_t i = 0; i < landmarks->credential_endpoints.count && verdict->status != SA_STATUS_FAIL; i++) {
        const struct endpoint *endpoint = &landmarks->credential_endpoints.items[i];
        struct passage passage = reach_find(reach, endpoint->address, &endpoint->port, 0, pod->arena);
        if (!passage.rule)
            continue;
        const char *address = address_describe(passage.addresses, pod->arena);
        const char *port = port_describe(passage.ports, pod->arena);
        if (endpoint->counts == MATCH_YES)
            verdict_fail(verdict, origin_of(pod, passage.rule), "it reaches %s at %s on %s: %s", endpoint->name,
                         address, port, passage.rule->name);
        else if (verdict->status != SA_STATUS_UNKNOWN)
            verdict_unknown(
                verdict, origin_of(pod, passage.rule),
                "%s opens %s on %s, which is %s, and no Node names the cloud provider; add the Nodes to the input",
                passage.rule->name, address, port, endpoint->name);
    }
    closed(pod, reach, verdict, "no cloud credential endpoint is reachable");
}

const struct check check_egress_metadata = {
    .about.id = "egress-metadata",
    .about.layer = SA_LAYER_NETWORK,
    .about.severity = SA_SEVERITY_CRITICAL,
    .about.roles = FOR_ALL_BUT_SPAWNERS,
    .about.failure = "reaches cloud metadata",
    .about.passes_when =
        "No cloud credential endpoint is reachable. 169.254.169.254 always counts. The others count on "
        "the provider that the Nodes name, and make the check unknown while none is named.",
    .about.why = "The metadata service gives the node's cloud credentials to whoever asks.",
    .about.remedy = "Deny egress by default. In a wide rule, list the endpoints under except, for IPv6 as well.",
    .judge = judge_egress_metadata,
    .fix = fix_egress,
};

static void judge_api_server(const struct pod *pod, const struct reach *reach, struct verdict *verdict)
{
    static const unsigned usual_ports[] = {443, 6443, 8443};
    const struct landmarks *landmarks = landmarks_of(pod->scene);
    for (size_t i = 0; i < landmarks->api_server.count; i++) {
        const struct endpoint *endpoint = &landmarks->api_server.items[i];
        open_to(pod, reach_find(reach, endpoint->address, &endpoint->port, 0, pod->arena), endpoint->name, verdict);
    }
    for (size_t i = 0; landmarks->api_server_gap && i < SA_COUNT(usual_ports); i++) {
        struct range port = port_range(PROTOCOL_TCP, usual_ports[i], usual_ports[i]);
        struct passage passage = reach_find(reach, (struct range_set){&every_address, 1}, &port, 0, pod->arena);
        if (passage.rule)
            verdict_unknown(verdict, origin_of(pod, passage.rule),
                            "%s may open the API server, whose address is not known: %s", passage.rule->name,
                            landmarks->api_server_gap);
    }
}

static void judge_other_sandboxes(const struct pod *pod, struct verdict *verdict)
{
    struct sandbox_contact contact = exposure_to_sandboxes(pod);
    if (contact.reachable == MATCH_NO)
        return;
    const struct sa_identity *id = &contact.workload->object->id;
    const char *whom = contact.workload == pod->workload
                           ? "its own replicas"
                           : arena_format(pod->arena, "the sandbox %s/%s", id->ns, id->name);
    if (contact.reachable == MATCH_YES)
        verdict_fail(verdict, origin_of(pod, contact.rule), "it reaches %s: %s", whom, contact.rule->name);
    else
        verdict_unknown(verdict, origin_of(pod, contact.rule),
                        "%s may open %s, by labels that were not seen; add the Namespaces and pods to the input",
                        contact.rule->name, whom);
}

static void judge_egress_cluster(const struct pod *pod, struct verdict *verdict)
{
    const struct reach *reach = policed(pod, EGRESS, verdict);
    if (!reach)
        return;
    const struct landmarks *landmarks = landmarks_of(pod->scene);
    const struct rule *rule = NULL;
    if (reach_pod(reach, &(struct identity){0}, &rule) != MATCH_NO) {
        verdict_fail(verdict, origin_of(pod, rule), "it reaches every pod in the cluster: %s", rule->name);
        return;
    }
    open_to(pod, reach_find(reach, landmarks->private_ipv4, NULL, PRIVATE_IPV4_BITS, pod->arena),
            "a wide private range", verdict);
    open_to(pod, reach_find(reach, landmarks->private_ipv6, NULL, PRIVATE_IPV6_BITS, pod->arena),
            "a wide private range", verdict);
    if (pod->workload->role != SA_ROLE_SANDBOX) {
        closed(pod, reach, verdict, "within the cluster it reaches only what rules name");
        return;
    }
    judge_api_server(pod, reach, verdict);
    judge_other_sandboxes(pod, verdict);
    closed(pod, reach, verdict,
           "it reaches neither the API server nor another sandbox, assuming that all sandboxes are in sight");
}

const struct check check_egress_cluster = {
    .about.id = "egress-cluster",
    .about.layer = SA_LAYER_NETWORK,
    .about.severity = SA_SEVERITY_HIGH,
    .about.roles = FOR_ALL_BUT_SPAWNERS,
    .about.failure = "reaches the rest of the cluster",
    .about.passes_when =
        "No rule opens every pod of every namespace, or a private range wider than /24, or /64 in IPv6. "
        "A sandbox also reaches neither the API server nor another sandbox, its own replicas included.",
    .about.why = "Databases and internal services often trust whatever is inside the network.",
    .about.remedy = "Name each peer by namespace and pod labels, and remove wide private ranges.",
    .judge = judge_egress_cluster,
    .fix = fix_egress,
};

static void judge_egress_none(const struct pod *pod, struct verdict *verdict)
{
    const struct reach *reach = policed(pod, EGRESS, verdict);
    if (!reach)
        return;
    struct passage passage = reach_find(reach, (struct range_set){&every_address, 1}, NULL, 0, pod->arena);
    if (passage.rule)
        verdict_fail(verdict, origin_of(pod, passage.rule), "it is not sealed: %s", passage.rule->name);
    for (size_t i = 0; i < reach->steps.count; i++) {
        const struct rule *rule = reach->steps.items[i].rule;
        if (rule->origin && rule->action == ACTION_ALLOW && (rule->pod_peers.count || rule->named_ports))
            verdict_fail(verdict, rule->origin, "it is not sealed: %s", rule->name);
    }
    closed(pod, reach, verdict, "nothing is reachable");
}

const struct check check_egress_none = {
    .about.id = "egress-none",
    .about.layer = SA_LAYER_NETWORK,
    .about.severity = SA_SEVERITY_MEDIUM,
    .about.roles = FOR_SANDBOXES,
    .about.strict_only = true,
    .about.failure = "is not sealed",
    .about.passes_when = "Nothing is reachable, DNS included.",
    .about.why = "A resolver forwards the names that it is asked for, so lookups alone can carry data out.",
    .about.remedy = "Remove every egress rule that selects it. Pass input in the pod's spec, and read output from "
                    "its logs.",
    .judge = judge_egress_none,
    .fix = fix_egress,
};

static void judge_policy_enforcement(const struct pod *pod, struct verdict *verdict)
{
    const struct field *host_network = field_get(pod->spec, "hostNetwork");
    const struct enforcement *enforcement = enforcement_of(pod->scene);
    if (field_is_true(host_network))
        verdict_fail(verdict, host_network, "it is on the node's network, where no policy applies");
    verdict_say(verdict, status_of_match(enforcement->enforced),
                enforcement->evidence ? enforcement->evidence : pod->root, "%s", enforcement->reason);
}

const struct check check_policy_enforcement = {
    .about.id = "policy-enforcement",
    .about.layer = SA_LAYER_NETWORK,
    .about.severity = SA_SEVERITY_HIGH,
    .about.roles = FOR_ALL_BUT_SPAWNERS,
    .about.failure = "network policy is not enforced",
    .about.passes_when = "The network plugin is seen to enforce policy, and the pod is not on the node's network.",
    .about.why = "The API server accepts a NetworkPolicy whether or not anything acts on it.",
    .about.remedy = "Run a plugin that enforces policy, or turn enforcement on, and test it from inside a pod.",
    .judge = judge_policy_enforcement,
};
