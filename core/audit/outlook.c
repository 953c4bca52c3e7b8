#include "audit/outlook.h"

#include <string.h>

#include "analysis/placement.h"

static void add_address(struct sa_buffer *out, const void *address)
{
    sa_buffer_add_bytes(out, (const char *)&address, sizeof address);
}

static void add_text(struct sa_buffer *out, const char *text)
{
    sa_buffer_add_bytes(out, text ? text : "\1", text ? strlen(text) + 1 : 1);
}

static void add_flags(struct sa_buffer *out, const int *flags, size_t count)
{
    sa_buffer_add_bytes(out, (const char *)flags, count * sizeof *flags);
}

#define ADD_FLAGS(out, ...) add_flags((out), (const int[]){__VA_ARGS__}, SA_COUNT(((const int[]){__VA_ARGS__})))

static struct span take_span(struct sa_buffer *buffer, struct arena *arena)
{
    size_t length = buffer->length;
    return (struct span){arena_take(arena, buffer), length};
}

static bool same_span(const struct span *left, const struct span *right)
{
    return left == right ||
           (left && right && left->length == right->length && memcmp(left->start, right->start, left->length) == 0);
}

/* Like specs and labels are one document, so a new status or resourceVersion changes nothing here. */
static void add_workload(struct sa_buffer *out, const struct workload *workload)
{
    const struct sa_object *object = workload->object;
    const char *texts[] = {object->id.ns, object->id.name, object->owner.kind, object->owner.name,
                           workload->role_reason};
    for (size_t i = 0; i < SA_COUNT(texts); i++)
        add_text(out, texts[i]);
    add_address(out, object->spec);
    add_address(out, object->labels);
    bool daemon_runs = object->kind->id == KIND_DAEMON_SET && workload->pods.count;
    ADD_FLAGS(out, (int)object->kind->id, (int)workload->role, (int)workload->confidence, workload->contested,
              workload->in_scope, daemon_runs, object->kind->id == KIND_POD && object_has_finished(object));
}

static void add_coverage(struct sa_buffer *out, const struct sa_cluster *cluster)
{
    ADD_FLAGS(out, (int)cluster->server_minor);
    for (const struct kind_record *record = cluster->records; record < cluster->records + KIND_COUNT; record++) {
        ADD_FLAGS(out, record->read_everywhere, record->not_installed, (int)record->read_in.entries.count);
        add_text(out, record->reason);
        add_text(out, record->remedy);
        for (size_t i = 0; i < record->read_in.entries.count; i++)
            add_text(out, record->read_in.entries.items[i].key);
    }
}

/* A finding names the first ordinary pod of a node. */
static void add_node_neighbours(struct sa_buffer *out, const struct scene *scene)
{
    struct map nodes = {0};
    struct object_list pods = cluster_all(scene->cluster, KIND_POD);
    for (size_t i = 0; i < pods.count && cluster_all(scene->cluster, KIND_NODE).count; i++) {
        const struct sa_object *pod = pods.items[i];
        if (!pod->node_name || map_get(&nodes, pod->node_name) || !placement_is_ordinary(scene, pod))
            continue;
        map_put(&nodes, pod->node_name, &nodes);
        add_text(out, pod->node_name);
        add_text(out, pod->id.ns);
        add_text(out, pod->id.name);
    }
    map_finish(&nodes);
}

static void add_sandboxes(struct outlook *outlook, struct workload_list workloads)
{
    struct sa_buffer seen = {0};
    for (size_t i = 0; i < workloads.count; i++) {
        const struct workload *workload = workloads.items[i];
        if (workload->role != SA_ROLE_SANDBOX)
            continue;
        /* A bare pod counts by its address even when it has finished. */
        add_text(&seen, workload->object->pod_ip);
        ADD_FLAGS(&seen, (int)workload->pods.count);
        for (size_t p = 0; p < workload->pods.count; p++) {
            add_address(&seen, workload->pods.items[p]->labels);
            add_text(&seen, workload->pods.items[p]->pod_ip);
        }
    }
    struct span span = take_span(&seen, &outlook->arena);
    map_put(&outlook->sandboxes, workloads.items[0]->object->id.ns,
            arena_clone(&outlook->arena, &span, 1, sizeof span));
}

struct outlook outlook_of(const struct scene *scene, const struct sa_audit *audit)
{
    struct outlook outlook = {.cluster = scene->cluster};
    struct sa_buffer common = {0};
    add_address(&common, audit->options.review);
    for (size_t i = 0; i < audit->waiver_count; i++)
        ADD_FLAGS(&common, audit->waivers[i].state == SA_WAIVER_EXPIRED);
    add_coverage(&common, scene->cluster);
    ADD_FLAGS(&common, (int)scene->workloads.count);
    for (size_t i = 0; i < scene->workloads.count; i++)
        add_workload(&common, scene->workloads.items[i]);
    add_node_neighbours(&common, scene);
    outlook.common = take_span(&common, &outlook.arena);
    for (size_t i = 0; i < scene->workloads.count;) {
        struct workload_list workloads = scene_workloads_in(scene, scene->workloads.items[i]->object->id.ns);
        add_sandboxes(&outlook, workloads);
        i += workloads.count;
    }
    return outlook;
}

void outlook_finish(struct outlook *outlook)
{
    map_finish(&outlook->sandboxes);
    arena_finish(&outlook->arena);
}

static bool same_objects(struct object_list left, struct object_list right)
{
    return left.count == right.count &&
           (!left.count || memcmp(left.items, right.items, left.count * sizeof(struct sa_object *)) == 0);
}

bool outlook_is_alike(const struct outlook *before, const struct outlook *now)
{
    for (enum kind_id kind = 0; kind < KIND_COUNT; kind++)
        if (!kind_is_local(kind_get(kind)) &&
            !same_objects(cluster_all(before->cluster, kind), cluster_all(now->cluster, kind)))
            return false;
    return same_span(&before->common, &now->common);
}

static bool same_sandboxes_in(const struct outlook *before, const struct outlook *now, const char *ns)
{
    return same_span(map_get(&before->sandboxes, ns), map_get(&now->sandboxes, ns));
}

bool outlook_has_same_sandboxes(const struct outlook *before, const struct outlook *now)
{
    for (size_t i = 0; i < now->sandboxes.entries.count; i++)
        if (!same_sandboxes_in(before, now, now->sandboxes.entries.items[i].key))
            return false;
    return true;
}

bool outlook_keeps(const struct outlook *before, const struct outlook *now, bool same_sandboxes,
                   const struct chapter *chapter)
{
    for (enum kind_id kind = 0; kind < KIND_COUNT; kind++)
        if (kind_is_local(kind_get(kind)) &&
            !same_objects(cluster_in(before->cluster, kind, chapter->ns), cluster_in(now->cluster, kind, chapter->ns)))
            return false;
    for (size_t i = 0; i < chapter->cited_elsewhere.count; i++) {
        const struct sa_object *cited = chapter->cited_elsewhere.items[i];
        if (cluster_find(now->cluster, cited->kind->id, cited->id.ns, cited->id.name) != cited)
            return false;
    }
    for (size_t i = 0; i < chapter->peers.namespaces.entries.count; i++)
        if (!same_sandboxes_in(before, now, chapter->peers.namespaces.entries.items[i].key))
            return false;
    return same_sandboxes || !chapter->peers.anywhere;
}
