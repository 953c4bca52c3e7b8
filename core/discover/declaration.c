#include "discover/declaration.h"

#include <stdlib.h>

#include "analysis/agent_resource.h"
#include "discover/discover.h"

enum {
    /* Owner references can form a cycle. */
    MOST_OWNERS = 16
};

static void note_bad_role(struct scene *scene, const struct sa_object *object, const char *value)
{
    char *note = sa_format("%s %s%s%s has %s: %s, which is ignored; a role is sandbox, agent, tool-server or spawner",
                           object->id.kind, object->id.ns, *object->id.ns ? "/" : "", object->id.name, ROLE_KEY, value);
    if (!scene_recall(scene, note))
        ARENA_APPEND(&scene->arena, scene->notes, scene_remember(scene, note, arena_copy(&scene->arena, note)));
    free(note);
}

static void consider(struct scene *scene, struct declaration *strictest, struct declaration place, const char *value)
{
    if (value && !sa_role_parse(value, &place.role)) {
        /* A pod only repeats its template. */
        if (!place.object->owner.name)
            note_bad_role(scene, place.object, value);
    } else if (place.role > strictest->role) {
        strictest->role = place.role;
        strictest->object = place.object;
        strictest->on_template = place.on_template;
    }
}

static void consider_object(struct scene *scene, struct declaration *strictest, const struct sa_object *object)
{
    struct declaration place = {.object = object};
    consider(scene, strictest, place, object_label(object, ROLE_KEY));
    consider(scene, strictest, place, object_annotation(object, ROLE_KEY));
}

static void read_template(struct scene *scene, struct declaration *strictest, const struct workload *workload,
                          struct reader *reader)
{
    /* A CronJob has a Job's metadata on the way to the pod's. */
    const struct field *template = field_get(field_root(reader, workload->object), workload->kind->template_path);
    struct declaration place = {.object = workload->object, .on_template = true};
    for (; template->parent; template = template->parent) {
        consider(scene, strictest, place, field_string(field_key(field_labels(template), ROLE_KEY)));
        consider(scene, strictest, place, field_string(field_key(field_annotations(template), ROLE_KEY)));
    }
}

static void consider_template(struct scene *scene, struct declaration *strictest, const struct workload *workload)
{
    const struct sa_object *object = workload->object;
    if (!workload->kind || !document_mentions(object->spec, ROLE_KEY))
        return;
    struct arena scratch = {0};
    struct reader reader = {.arena = &scratch, .skips_lists = true};
    read_template(scene, strictest, workload, &reader);
    /* Again, for the record. */
    if (reader.misreads.count)
        read_template(scene, strictest, workload, &scene->reader);
    arena_finish(&scratch);
}

/* A built-in owner keeps its role to itself: a spawner often owns what it creates. */
static const struct sa_object *custom_owner(const struct scene *scene, const struct sa_object *object)
{
    const struct sa_object *owner = cluster_owner(scene->cluster, object);
    return owner && owner->kind->custom && *owner->id.ns ? owner : NULL;
}

/* The reference is enough, so the owner need not be here. */
static void consider_owning_kind(struct declaration *found, const struct sa_object *object)
{
    const struct owner *owner = &object->owner;
    enum sa_role role = owner->name ? resource_role(kind_find(owner->api_version, owner->kind)) : SA_ROLE_NONE;
    if (role > found->proven) {
        found->proven = role;
        found->proving_kind = owner->kind;
        found->proving_owner = owner->name;
    }
}

/* The platforms known here run no agent as a Job, so one that they own is a chore, such as a backup. */
static bool stands_in_for(const struct workload *workload, const struct sa_object *owner)
{
    bool is_added = owner->kind->id >= KIND_FIRST_ADDED && owner->kind->id <= KIND_LAST_ADDED;
    return workload->kind && (workload->kind->lifetime != LIFETIME_JOB || is_added || !resource_role(owner->kind));
}

struct declaration declaration_on(struct scene *scene, const struct sa_object *object)
{
    struct declaration found = {.proven = resource_role(object->kind), .proving_kind = object->id.kind};
    consider_object(scene, &found, object);
    return found;
}

struct declaration declaration_of(struct scene *scene, const struct workload *workload, struct map *owners)
{
    struct declaration found = declaration_on(scene, workload->object);
    consider_owning_kind(&found, workload->object);
    consider_template(scene, &found, workload);
    for (size_t i = 0; i < workload->pods.count; i++)
        consider_object(scene, &found, workload->pods.items[i]);
    const struct sa_object *owner = custom_owner(scene, workload->object);
    for (size_t depth = 0; owner && depth < MOST_OWNERS; depth++, owner = custom_owner(scene, owner)) {
        consider_object(scene, &found, owner);
        consider_owning_kind(&found, owner);
        if (stands_in_for(workload, owner))
            map_put_bytes(owners, arena_clone(&scene->arena, &owner, 1, sizeof owner), sizeof owner, owners);
    }
    const struct sa_object *ns = cluster_find(scene->cluster, KIND_NAMESPACE, "", workload->object->id.ns);
    if (ns)
        consider_object(scene, &found, ns);
    return found;
}
