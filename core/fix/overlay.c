#include "fix/overlay.h"

#include <stdlib.h>
#include <string.h>

#include "cluster/coverage.h"

/* Takes over the reference. */
static const struct sa_object *put_tree(struct sa_cluster *cluster, json_t *tree, struct document_pool *pool)
{
    char *text = json_dumps(tree, JSON_COMPACT);
    struct sa_error error;
    struct sa_object *object =
        text ? object_create(&(struct item){.text = span_of(text, strlen(text))}, pool, &error) : NULL;
    /* An object that was read once, or that a fix made, can fail only so. */
    if (!object)
        sa_out_of_memory();
    cluster_put(cluster, object);
    free(text);
    json_decref(tree);
    return object;
}

/* A pod cannot be changed, so it stands for the one that would be created in its place. */
static json_t *recreated(const struct sa_object *object, const json_t *after)
{
    json_t *tree = json_deep_copy(after);
    if (object->kind->id == KIND_POD) {
        json_object_del(json_object_get(tree, "metadata"), "uid");
        json_object_del(json_object_get(tree, "spec"), "ephemeralContainers");
    }
    return tree;
}

struct sa_cluster *overlay_create(const struct plan *plan, const struct scene *scene, const struct sa_object **objects)
{
    const struct sa_cluster *base = scene->cluster;
    struct sa_cluster *cluster = cluster_create(base->label);
    cluster->server_minor = base->server_minor;
    coverage_copy(cluster, base);

    struct document_pool pool = {0};
    struct map replaced = {0};
    for (size_t i = 0; i < plan->summary.fix_count; i++) {
        objects[i] = plan->summary.fixes[i].workload->object;
        const struct workload *workload = scene_workload_of(scene, objects[i]);
        if (!plan->revisions[i].after)
            continue;
        for (size_t p = 0; p < workload->parts.count; p++)
            map_put_bytes(&replaced, (const char *)&workload->parts.items[p], sizeof(void *), &replaced);
        objects[i] = put_tree(cluster, recreated(objects[i], plan->revisions[i].after), &pool);
    }
    for (size_t i = 0; i < plan->creations.count; i++)
        put_tree(cluster, json_deep_copy(plan->creations.items[i]->tree), &pool);
    for (enum kind_id kind = 0; kind < KIND_COUNT; kind++) {
        struct object_list all = cluster_all(base, kind);
        for (size_t i = 0; i < all.count; i++)
            if (!map_get_bytes(&replaced, (const char *)&all.items[i], sizeof(void *)))
                cluster_put(cluster, object_retain(all.items[i]));
    }
    map_finish(&replaced);
    document_pool_finish(&pool);
    cluster_seal(cluster, base->input);
    return cluster;
}
