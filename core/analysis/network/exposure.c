#include "analysis/network/exposure.h"

#include <stdlib.h>

#include "analysis/network/plugin.h"
#include "cluster/coverage.h"

static void find_doubt(struct scene *scene, const char *ns, const struct selection *selections, size_t count,
                       struct exposure *exposure)
{
    for (size_t i = 0; i < count && !exposure->doubt; i++) {
        exposure->doubt = selections[i].policy->doubt;
        exposure->doubt_evidence = exposure->doubt ? selections[i].policy->origin : NULL;
    }
    for (enum kind_id kind = 0; kind < KIND_COUNT && !exposure->doubt; kind++)
        if (kind_get(kind)->network_policy && !coverage_has(scene->cluster, kind, ns))
            exposure->doubt = coverage_gap(scene->cluster, kind, &scene->arena);
}

/* What a plugin that isolates every pod amounts to. */
static const struct policy *implicit_isolation(struct scene *scene)
{
    struct policy *policy = ARENA_NEW(&scene->arena, struct policy);
    policy->origin = enforcement_of(scene)->evidence;
    policy->name = "the network plugin";
    policy->directions[INGRESS].isolates = policy->directions[EGRESS].isolates = true;
    return policy;
}

struct exposure *exposure_of(const struct pod *pod, enum direction direction)
{
    struct scene *scene = pod->scene;
    const struct policy_list *list = policies_in(scene, pod->ns);
    SA_LIST(struct selection) selections = {0};
    struct sa_buffer key = {0};
    sa_buffer_add(&key, direction_name(direction));
    for (size_t i = 0; i < list->policies.count; i++) {
        const struct policy *policy = list->policies.items[i];
        /* A running pod is under the policies that exist, not those that a controller should have made. */
        enum match match =
            policy->generated && pod->admitted ? MATCH_NO : selector_match(&policy->subject, &pod->labels);
        if (match == MATCH_NO)
            continue;
        ARENA_APPEND(pod->arena, selections, (struct selection){policy, match == MATCH_YES});
        sa_buffer_printf(&key, " %zu:%d", i, (int)match);
    }
    sa_buffer_printf(&key, " in %s", pod->ns);

    struct exposure *exposure = scene_recall(scene, key.data);
    if (!exposure) {
        exposure = scene_remember(scene, key.data, ARENA_NEW(&scene->arena, struct exposure));
        if (enforcement_of(scene)->isolates_all)
            ARENA_APPEND(pod->arena, selections, (struct selection){implicit_isolation(scene), true});
        find_doubt(scene, pod->ns, selections.items, selections.count, exposure);
        exposure->reach = reach_evaluate(selections.items, selections.count, direction, &scene->arena);
    }
    sa_buffer_finish(&key);
    return exposure;
}

static const struct labels *namespace_labels(struct scene *scene, const char *ns)
{
    char *key = sa_format("namespace labels %s", ns);
    struct labels *labels = scene_recall(scene, key);
    if (!labels) {
        labels = scene_remember(scene, key, ARENA_NEW(&scene->arena, struct labels));
        const struct sa_object *object = cluster_find(scene->cluster, KIND_NAMESPACE, "", ns);
        /* The server sets this label whatever a manifest says, so it goes first. */
        labels_add(labels, (struct label){.key = "kubernetes.io/metadata.name", .value = ns}, &scene->arena);
        struct labels own = object ? labels_read(field_labels(field_root(&scene->reader, object))) : (struct labels){0};
        for (size_t i = 0; i < own.list.count; i++)
            labels_add(labels, own.list.items[i], &scene->arena);
        labels->incomplete = !object;
    }
    free(key);
    return labels;
}

struct sandbox_pod {
    const struct workload *workload;
    struct identity identity;
};

struct sandbox_pods {
    SA_LIST(struct sandbox_pod) list;
};

static const struct sandbox_pods *all_sandbox_pods(struct scene *scene)
{
    struct sandbox_pods *pods = scene_recall(scene, "sandbox pods");
    if (pods)
        return pods;
    pods = ARENA_NEW(&scene->arena, struct sandbox_pods);
    for (size_t i = 0; i < scene->workloads.count; i++) {
        struct workload *workload = scene->workloads.items[i];
        if (workload->role != SA_ROLE_SANDBOX)
            continue;
        const char *ns = workload->object->id.ns;
        struct sandbox_pod pod = {workload, {ns, namespace_labels(scene, ns), workload_labels(scene, workload), NULL}};
        ARENA_APPEND(&scene->arena, pods->list, pod);
        for (size_t p = 0; p < workload->pods.count; p++) {
            struct labels labels = labels_read(field_labels(field_root(&scene->reader, workload->pods.items[p])));
            pod.identity.labels = arena_clone(&scene->arena, &labels, 1, sizeof labels);
            pod.identity.address = workload->pods.items[p]->pod_ip;
            ARENA_APPEND(&scene->arena, pods->list, pod);
        }
    }
    return scene_remember(scene, "sandbox pods", pods);
}

static void add_contact(struct sandbox_contact contacts[2], struct sandbox_contact contact)
{
    if (contact.workload == contacts[0].workload) {
        contacts[0] = contact.reachable > contacts[0].reachable ? contact : contacts[0];
    } else if (contact.reachable > contacts[0].reachable) {
        contacts[1] = contacts[0];
        contacts[0] = contact;
    } else if (contact.reachable > contacts[1].reachable) {
        contacts[1] = contact;
    }
}

static bool allows_anything(const struct reach *reach)
{
    for (size_t i = 0; i + 1 < reach->steps.count; i++)
        if (reach->steps.items[i].rule->action == ACTION_ALLOW)
            return true;
    return !reach->isolator;
}

struct sandbox_contact exposure_to_sandboxes(const struct pod *pod)
{
    struct exposure *exposure = exposure_of(pod, EGRESS);
    struct sandbox_contact *contacts = exposure->contacts;
    if (!exposure->contacts_known && allows_anything(&exposure->reach)) {
        const struct sandbox_pods *pods = all_sandbox_pods(pod->scene);
        for (size_t i = 0; i < pods->list.count && contacts[1].reachable != MATCH_YES; i++) {
            struct sandbox_contact contact = {.workload = pods->list.items[i].workload};
            contact.reachable = reach_pod(&exposure->reach, &pods->list.items[i].identity, &contact.rule);
            add_contact(contacts, contact);
        }
    }
    exposure->contacts_known = true;
    bool only_itself = contacts[0].workload == pod->workload && pod_controller_kind(pod)->single_pod;
    return contacts[only_itself];
}
