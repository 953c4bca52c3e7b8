#include "analysis/network/sandbox_pods.h"

#include <string.h>

static void add_pod(struct sandbox_pods *pods, struct sandbox_pod pod, struct arena *arena)
{
    for (enum label_source source = 0; source < LABEL_SOURCE_COUNT; source++)
        label_index_add_labels(pods->indexes[source], pods->list.count, pod.identity.labels[source]);
    ARENA_APPEND(arena, pods->list, pod);
}

static void add_workload(struct scene *scene, struct workload *workload, struct sandbox_pods *pods)
{
    struct arena scratch = {0};
    struct reader reader = {.arena = &scratch, .skips_lists = true};
    struct sandbox_pod pod = {workload, identity_of(pod_view(scene, workload, workload->object, &reader))};
    arena_finish(&scratch);
    pod.identity.labels[LABELS_OF_POD] = workload_labels(scene, workload);
    add_pod(pods, pod, &scene->arena);
    for (size_t p = 0; p < workload->pods.count; p++) {
        struct labels labels = labels_read(field_labels(field_root(&scene->reader, workload->pods.items[p])));
        pod.identity.labels[LABELS_OF_POD] = arena_clone(&scene->arena, &labels, 1, sizeof labels);
        pod.identity.address = workload->pods.items[p]->pod_ip;
        add_pod(pods, pod, &scene->arena);
    }
}

static struct range_set addresses_of(const struct sandbox_pods *pods, struct arena *arena)
{
    struct range *ranges = arena_alloc(arena, pods->list.count, sizeof *ranges);
    size_t count = 0;
    for (size_t i = 0; i < pods->list.count; i++) {
        const char *address = pods->list.items[i].identity.address;
        count += address && address_parse(address, &ranges[count]);
    }
    return range_set_of(ranges, count, arena);
}

static const struct sandbox_pods *read_once(struct scene *scene, const char *key, struct workload_list workloads)
{
    struct sandbox_pods *pods = scene_recall(scene, key);
    if (pods)
        return pods;
    pods = ARENA_NEW(&scene->arena, struct sandbox_pods);
    for (enum label_source source = 0; source < LABEL_SOURCE_COUNT; source++)
        pods->indexes[source] = label_index_create(source == LABELS_OF_POD ? NULL : NAME_LABEL, &scene->arena);
    for (size_t i = 0; i < workloads.count; i++)
        if (workloads.items[i]->role == SA_ROLE_SANDBOX)
            add_workload(scene, workloads.items[i], pods);
    pods->addresses = addresses_of(pods, &scene->arena);
    return scene_remember(scene, key, pods);
}

static bool holds_a_sandbox(struct scene *scene, const char *ns, struct arena *arena)
{
    const char *key = arena_format(arena, "a sandbox in %s", ns);
    bool *holds = scene_recall(scene, key);
    if (holds)
        return *holds;
    holds = scene_remember(scene, key, ARENA_NEW(&scene->arena, bool));
    struct workload_list workloads = scene_workloads_in(scene, ns);
    for (size_t i = 0; i < workloads.count && !*holds; i++)
        *holds = workloads.items[i]->role == SA_ROLE_SANDBOX;
    return *holds;
}

const struct sandbox_pods *sandbox_pods_among(struct scene *scene, const struct peers *peers, struct arena *arena)
{
    const char *home = NULL;
    bool several = peers->anywhere;
    for (size_t i = 0; i < peers->namespaces.entries.count && !several; i++) {
        const char *ns = peers->namespaces.entries.items[i].key;
        if (holds_a_sandbox(scene, ns, arena)) {
            several = home != NULL;
            home = ns;
        }
    }
    if (several)
        return read_once(scene, "all sandbox pods",
                         (struct workload_list){scene->workloads.items, scene->workloads.count});
    if (home)
        return read_once(scene, arena_format(arena, "sandbox pods in %s", home), scene_workloads_in(scene, home));
    return read_once(scene, "no sandbox pods", (struct workload_list){0});
}

/* By whichever labels narrow it most. */
static struct places try_filter(const struct sandbox_pods *pods, const struct filter *filter, struct arena *arena)
{
    struct selector demands[LABEL_SOURCE_COUNT];
    enum label_source best = 0;
    for (enum label_source source = 0; source < LABEL_SOURCE_COUNT; source++) {
        demands[source] = filter_demands(filter, source, arena);
        if (label_index_estimate(pods->indexes[source], &demands[source]) <
            label_index_estimate(pods->indexes[best], &demands[best]))
            best = source;
    }
    return label_index_find_labels(pods->indexes[best], &demands[best], arena);
}

static bool holds_an_address(const struct sandbox_pods *pods, const struct rule *rule)
{
    for (size_t i = 0; rule->addresses_hold_pods && i < rule->addresses.count; i++)
        if (range_set_touches(pods->addresses, rule->addresses.items[i]))
            return true;
    return false;
}

struct places sandbox_pods_to_try(const struct sandbox_pods *pods, const struct rule *rule, struct arena *arena)
{
    if (holds_an_address(pods, rule))
        return label_index_find_labels(pods->indexes[LABELS_OF_POD], &(struct selector){0}, arena);
    struct places found = {0};
    for (size_t i = 0; i < rule->pods.count && found.count < pods->list.count; i++)
        found = places_union(found, try_filter(pods, rule->pods.items[i], arena), arena);
    return found;
}

static const struct requirement *namespaces_named_by(const struct filter *filter, struct arena *arena)
{
    struct selector demands = filter_demands(filter, LABELS_OF_NAMESPACE, arena);
    for (size_t i = 0; i < demands.requirements.count; i++)
        if (demands.requirements.items[i].kind == REQUIRE_IN &&
            strcmp(demands.requirements.items[i].key, NAME_LABEL) == 0)
            return &demands.requirements.items[i];
    return NULL;
}

void sandbox_pods_note_peers(struct peers *peers, const struct rule *rule, struct arena *arena)
{
    if (!peers)
        return;
    peers->anywhere |= rule->addresses_hold_pods;
    for (size_t i = 0; i < rule->pods.count && !peers->anywhere; i++) {
        const struct requirement *named = namespaces_named_by(rule->pods.items[i], arena);
        peers->anywhere = !named;
        for (size_t n = 0; named && n < named->values.count; n++)
            if (!map_get(&peers->namespaces, named->values.items[n]))
                map_put(&peers->namespaces, arena_copy(peers->arena, named->values.items[n]), peers);
    }
}
