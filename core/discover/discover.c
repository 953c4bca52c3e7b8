#include "discover/discover.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/target.h"
#include "discover/scope.h"

enum {
    /* Owner references can form a cycle. */
    MOST_OWNERS = 16
};

struct declaration {
    enum sa_role role;
    const struct sa_object *object;
    bool on_template;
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
        *strictest = place;
    }
}

static void consider_object(struct scene *scene, struct declaration *strictest, const struct sa_object *object)
{
    struct declaration place = {.object = object};
    consider(scene, strictest, place, object_label(object, ROLE_KEY));
    consider(scene, strictest, place, object_annotation(object, ROLE_KEY));
}

static void consider_template(struct scene *scene, struct declaration *strictest, const struct workload *workload)
{
    const struct sa_object *object = workload->object;
    if (!workload->kind || !object->spec || !strstr(document_text(object->spec).start, ROLE_KEY))
        return;
    /* A CronJob has a Job's metadata on the way to the pod's. */
    const struct field *template = field_get(field_root(&scene->reader, object), workload->kind->template_path);
    struct declaration place = {.object = object, .on_template = true};
    for (; template->parent; template = template->parent) {
        consider(scene, strictest, place, field_string(field_key(field_labels(template), ROLE_KEY)));
        consider(scene, strictest, place, field_string(field_key(field_annotations(template), ROLE_KEY)));
    }
}

/* The resource above a workload that shows no pod of its own. An owner that is a workload keeps its role to itself. */
static const struct sa_object *podless_owner(const struct scene *scene, const struct sa_object *object)
{
    const struct sa_object *owner = cluster_owner(scene->cluster, object);
    return owner && !workload_kind_of(owner->kind) && *owner->id.ns ? owner : NULL;
}

static struct declaration declaration_of(struct scene *scene, const struct workload *workload, struct map *owners)
{
    struct declaration strictest = {0};
    consider_object(scene, &strictest, workload->object);
    consider_template(scene, &strictest, workload);
    for (size_t i = 0; i < workload->pods.count; i++)
        consider_object(scene, &strictest, workload->pods.items[i]);
    const struct sa_object *owner = podless_owner(scene, workload->object);
    for (size_t depth = 0; owner && depth < MOST_OWNERS; depth++, owner = podless_owner(scene, owner)) {
        consider_object(scene, &strictest, owner);
        map_put_bytes(owners, arena_clone(&scene->arena, &owner, 1, sizeof owner), sizeof owner, owners);
    }
    const struct sa_object *ns = cluster_find(scene->cluster, KIND_NAMESPACE, "", workload->object->id.ns);
    if (ns)
        consider_object(scene, &strictest, ns);
    return strictest;
}

static void give_role(struct scene *scene, struct workload *workload, struct declaration declared)
{
    enum sa_role evident = workload->kind ? workload->kind->role : SA_ROLE_NONE;
    const char *place = declared.role ? arena_format(&scene->arena, "%s on %s%s %s", ROLE_KEY,
                                                     declared.on_template ? "the template of " : "",
                                                     declared.object->id.kind, declared.object->id.name)
                                      : NULL;
    workload->role = evident > declared.role ? evident : declared.role;
    workload->confidence = evident > declared.role ? SA_CONFIDENCE_HIGH : SA_CONFIDENCE_DECLARED;
    workload->role_reason = place;
    if (evident <= declared.role)
        return;
    workload->role_reason = arena_format(&scene->arena, "it is a %s", workload->object->id.kind);
    if (place)
        workload->role_reason = arena_format(&scene->arena, "%s, which outranks the laxer %s (%s)",
                                             workload->role_reason, place, sa_role_name(declared.role));
}

/* Charts put their labels on everything, so only kinds from outside Kubernetes itself can be hiding a pod. */
static bool may_run_pods(const struct sa_object *object)
{
    const char *version = object->id.api_version;
    const char *slash = strchr(version, '/');
    if (!slash || !*object->id.ns)
        return false;
    char *group = sa_copy_bytes(version, (size_t)(slash - version));
    bool custom = strchr(group, '.') && !sa_text_ends_with(group, ".k8s.io");
    free(group);
    return custom;
}

static void add_podless(struct scene *scene, const struct map *owners)
{
    struct object_list others = cluster_all(scene->cluster, KIND_OTHER);
    for (size_t i = 0; i < others.count; i++) {
        const struct sa_object *object = others.items[i];
        struct declaration declared = {0};
        if (may_run_pods(object) && !map_get_bytes(owners, (const char *)&object, sizeof object))
            consider_object(scene, &declared, object);
        if (declared.role)
            give_role(scene, scene_add_podless(scene, object), declared);
    }
}

/* The last rule that means the workload, else `earlier`. */
static const struct role_rule *ruling(struct scene *scene, struct workload *workload, const struct role_rules *rules,
                                      const struct role_rule *earlier)
{
    for (size_t i = rules->list.count; i-- > 0;)
        if (target_means(&rules->list.items[i].target, scene, workload))
            return &rules->list.items[i];
    return earlier;
}

static void apply_rules(struct scene *scene, struct workload *workload)
{
    const struct role_rule *rule =
        ruling(scene, workload, &scene->review->roles, ruling(scene, workload, &scene->config->roles, NULL));
    if (!rule)
        return;
    workload->opted_out = rule->role < workload->role || rule->role == SA_ROLE_NONE;
    workload->role = rule->role;
    workload->confidence = SA_CONFIDENCE_DECLARED;
    workload->role_reason = arena_format(&scene->arena, "%s:%zu%s%s", rule->file, rule->line, rule->reason ? ": " : "",
                                         rule->reason ? rule->reason : "");
}

struct scene *discover(const struct sa_cluster *cluster, const struct sa_audit_options *options)
{
    struct scene *scene = scene_create(cluster, options->profile);
    scene->config = options->config ? options->config : scene->config;
    scene->review = options->review ? options->review : scene->review;
    struct map owners = {0};
    for (size_t i = 0; i < scene->workloads.count; i++)
        give_role(scene, scene->workloads.items[i], declaration_of(scene, scene->workloads.items[i], &owners));
    add_podless(scene, &owners);
    map_finish(&owners);

    scope_mark(scene, options);
    for (size_t i = 0; i < scene->workloads.count; i++) {
        struct workload *workload = scene->workloads.items[i];
        if (workload->in_scope && !workload->role && options->assume) {
            workload->role = options->assume;
            workload->role_reason = "assumed by --assume";
        }
        apply_rules(scene, workload);
    }
    return scene;
}
