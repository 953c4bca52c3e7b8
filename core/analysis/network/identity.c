#include "analysis/network/identity.h"

#include <stdlib.h>

#include "analysis/account.h"

static struct label some_name = {.key = NAME_LABEL};
static const struct labels unknown = {.incomplete = true};
static const struct labels unknown_but_named = {{&some_name, 1, 1}, true};

const struct identity identity_of_stranger = {{&unknown, &unknown_but_named, &unknown_but_named}, NULL, true};
const struct identity identity_of_anybody = {{&unknown, &unknown, &unknown}, NULL, false};

static const struct labels *labels_of(struct scene *scene, enum kind_id kind, const char *ns, const char *name,
                                      bool may_be_stock)
{
    char *key = sa_format("labels %d %s/%s", (int)kind, ns, name);
    struct labels *labels = scene_recall(scene, key);
    if (!labels) {
        labels = scene_remember(scene, key, ARENA_NEW(&scene->arena, struct labels));
        const struct sa_object *object = cluster_find(scene->cluster, kind, ns, name);
        /* The server sets this label whatever a manifest says, so it goes first. */
        labels_add(labels, (struct label){.key = NAME_LABEL, .value = arena_copy(&scene->arena, name)}, &scene->arena);
        size_t misreads = scene->aside.misreads.count;
        struct labels own = object ? labels_read(field_labels(field_root(&scene->aside, object))) : (struct labels){0};
        bool readable = scene->aside.misreads.count == misreads;
        for (size_t i = 0; i < own.list.count && readable; i++)
            labels_add(labels, own.list.items[i], &scene->arena);
        labels->incomplete = object ? !readable : !may_be_stock;
    }
    free(key);
    return labels;
}

const struct labels *identity_namespace_labels(struct scene *scene, const char *ns)
{
    return labels_of(scene, KIND_NAMESPACE, "", ns, false);
}

struct identity identity_of(const struct pod *pod)
{
    struct account account = account_of(pod);
    return (struct identity){
        .labels = {&pod->labels, identity_namespace_labels(pod->scene, pod->ns),
                   labels_of(pod->scene, KIND_SERVICE_ACCOUNT, pod->ns, account.name, !account.gap)},
        .address = pod->root->object->pod_ip,
    };
}
