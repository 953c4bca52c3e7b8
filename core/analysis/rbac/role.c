#include "analysis/rbac/role.h"

#include <stdlib.h>

#include "analysis/rbac/definition.h"

static void add_members(struct scene *scene, struct definition *definition, struct definitions *found, struct map *seen)
{
    const struct definitions *members = definition_members(scene, definition);
    for (size_t i = 0; i < members->list.count; i++) {
        const char *key = (const char *)&members->list.items[i];
        if (map_get_bytes(seen, key, sizeof(struct definition *)))
            continue;
        map_put_bytes(seen, key, sizeof(struct definition *), seen);
        SA_APPEND(found->list, members->list.items[i]);
    }
}

/* Its members, theirs and so on; itself only if they lead back to it. The caller frees the items. */
static struct definitions gathered_by(struct scene *scene, struct definition *definition)
{
    struct definitions found = {0};
    struct map seen = {0};
    add_members(scene, definition, &found, &seen);
    for (size_t i = 0; i < found.list.count; i++)
        add_members(scene, found.list.items[i], &found, &seen);
    map_finish(&seen);
    return found;
}

/* The controller replaces the rules of an aggregated role, unless it finds none to put there or a cycle hands them
 * back. Outside manifests, the rules that stand are what it wrote, and are the ones that the server enforces. */
static bool loses_own_rules(struct scene *scene, struct definition *definition)
{
    if (!definition->aggregates || !definition->rules.list.count || scene->cluster->input != SA_INPUT_MANIFESTS)
        return false;
    struct definitions gathered = gathered_by(scene, definition);
    bool replaced = false;
    bool in_cycle = false;
    for (size_t i = 0; i < gathered.list.count; i++) {
        replaced |= gathered.list.items[i]->rules.list.count > 0;
        in_cycle |= gathered.list.items[i] == definition;
    }
    free(gathered.list.items);
    return replaced && !in_cycle;
}

static void absorb(struct scene *scene, struct role *role, struct definition *definition)
{
    size_t count = loses_own_rules(scene, definition) ? 0 : definition->rules.list.count;
    for (size_t i = 0; i < count; i++)
        ARENA_APPEND(&scene->arena, role->rules.list, definition->rules.list.items[i]);
    if (!role->gap)
        role->gap = definition->gap;
}

static struct role *resolve(struct scene *scene, struct definition *definition, enum extent extent)
{
    struct role *role = ARENA_NEW(&scene->arena, struct role);
    struct definitions gathered = gathered_by(scene, definition);
    role->gap = definition->gap;
    /* Rules that were written come before the controller's copies, so that evidence points where an edit would last. */
    for (size_t i = 0; i < gathered.list.count; i++)
        if (!gathered.list.items[i]->aggregates)
            absorb(scene, role, gathered.list.items[i]);
    for (size_t i = 0; i < gathered.list.count; i++)
        if (gathered.list.items[i]->aggregates && gathered.list.items[i] != definition)
            absorb(scene, role, gathered.list.items[i]);
    absorb(scene, role, definition);
    free(gathered.list.items);
    for (enum power power = 0; power < POWER_COUNT; power++)
        role->conferred[power] = power_find(&role->rules, power, extent);
    return role;
}

const struct role *role_of(struct scene *scene, const char *ns, const char *name, enum extent extent)
{
    struct definition *definition = definition_find(scene, ns, name);
    char *key = sa_format("rbac role %d %p", (int)extent, (void *)definition);
    struct role *role = scene_recall(scene, key);
    if (!role)
        role = scene_remember(scene, key, resolve(scene, definition, extent));
    free(key);
    return role;
}
