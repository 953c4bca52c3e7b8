#include "analysis/network/policy.h"

#include <stdlib.h>

const char *direction_name(enum direction direction)
{
    return direction == INGRESS ? "ingress" : "egress";
}

static bool translate(struct scene *scene, const struct sa_object *object, struct policy *policy)
{
    const struct field *root = field_root(&scene->reader, object);
    size_t misreads = scene->reader.misreads.count;
    policy->origin = root;
    policy->name = arena_format(&scene->arena, "%s %s", object->id.kind, object->id.name);
    if (object->kind->id == KIND_NETWORK_POLICY) {
        policy_from_plain(root, policy);
    } else if (object->kind->id == KIND_SANDBOX_TEMPLATE) {
        if (!policy_from_sandbox_template(scene, root, policy))
            return false;
    } else {
        policy->doubt = arena_format(&scene->arena, "%s (%s) may cover it, and sandaudit cannot evaluate that kind",
                                     policy->name, object->id.api_version);
    }
    if (scene->reader.misreads.count > misreads) {
        /* Its selector may be what is wrong. */
        policy->subject = (struct selector){0};
        policy->origin = scene->reader.misreads.items[misreads].field;
        policy->doubt =
            arena_format(&scene->arena, "%s cannot be read: %s must be %s", policy->name,
                         field_path(policy->origin, &scene->arena), scene->reader.misreads.items[misreads].expected);
    }
    return true;
}

const struct policy_list *policies_in(struct scene *scene, const char *ns)
{
    char *key = sa_format("policies %s", ns);
    struct policy_list *list = scene_recall(scene, key);
    if (list) {
        free(key);
        return list;
    }
    list = scene_remember(scene, key, ARENA_NEW(&scene->arena, struct policy_list));
    free(key);
    for (enum kind_id kind = 0; kind < KIND_COUNT; kind++) {
        if (!kind_get(kind)->network_policy && kind != KIND_SANDBOX_TEMPLATE)
            continue;
        struct object_list objects = cluster_in(scene->cluster, kind, ns);
        for (size_t i = 0; i < objects.count; i++) {
            struct policy *policy = ARENA_NEW(&scene->arena, struct policy);
            if (translate(scene, objects.items[i], policy))
                ARENA_APPEND(&scene->arena, list->policies, policy);
        }
    }
    const struct policy_list *shared = *ns ? policies_in(scene, "") : NULL;
    for (size_t i = 0; shared && i < shared->policies.count; i++)
        ARENA_APPEND(&scene->arena, list->policies, shared->policies.items[i]);
    return list;
}
