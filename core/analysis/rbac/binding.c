#include "analysis/rbac/binding.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/rbac/stock.h"

#define ACCOUNT_USER_PREFIX "system:serviceaccount:"
#define NAMESPACE_GROUP_PREFIX GROUP_ACCOUNTS ":"

static char *holding_key(enum audience audience, const char *ns, const char *name)
{
    return sa_format("rbac holding %d %s:%s", (int)audience, ns, name);
}

static void file_under(struct scene *scene, enum audience audience, const char *ns, const char *name,
                       const struct grant *grant)
{
    char *key = holding_key(audience, ns, name);
    struct holding *holding = scene_recall(scene, key);
    if (!holding)
        holding = scene_remember(scene, key, ARENA_NEW(&scene->arena, struct holding));
    ARENA_APPEND(&scene->arena, holding->all.list, arena_clone(&scene->arena, grant, 1, sizeof *grant));
    free(key);
}

const char *grant_binding(const struct grant *grant, struct arena *arena)
{
    return arena_format(arena, "%sRoleBinding %s", grant->extent == EXTENT_CLUSTER ? "Cluster" : "",
                        grant->binding_name);
}

/* What stands for the role where the binding itself is at fault. */
static const struct role *in_doubt(struct scene *scene, const struct field *field, const char *fault)
{
    struct role *role = ARENA_NEW(&scene->arena, struct role);
    role->gap = arena_format(&scene->arena, "%s %s; mend it", field_path(field, &scene->arena), fault);
    return role;
}

static void file_account(struct scene *scene, struct grant grant, const char *ns, const char *name)
{
    grant.account = name;
    if (*ns) {
        file_under(scene, AUDIENCE_ACCOUNT, ns, name, &grant);
        file_under(scene, AUDIENCE_RESIDENTS, ns, "", &grant);
        return;
    }
    /* The server refuses this, so whatever applies it must fill some namespace in. */
    grant.role = in_doubt(scene, grant.subject, "has no namespace");
    file_under(scene, AUDIENCE_UNPLACED, "", name, &grant);
    file_under(scene, AUDIENCE_UNPLACED, "", "", &grant);
}

static void file_user(struct scene *scene, struct grant grant, const char *user)
{
    if (!sa_text_starts_with(user, ACCOUNT_USER_PREFIX))
        return;
    const char *ns = user + strlen(ACCOUNT_USER_PREFIX);
    const char *colon = strchr(ns, ':');
    if (colon && colon > ns && colon[1])
        file_account(scene, grant, arena_copy_bytes(&scene->arena, ns, (size_t)(colon - ns)), colon + 1);
}

static void file_group(struct scene *scene, struct grant grant, const char *group)
{
    grant.group = group;
    if (strcmp(group, GROUP_ACCOUNTS) == 0 || strcmp(group, GROUP_AUTHENTICATED) == 0)
        file_under(scene, AUDIENCE_EVERYONE, "", "", &grant);
    else if (sa_text_starts_with(group, NAMESPACE_GROUP_PREFIX))
        file_under(scene, AUDIENCE_NAMESPACE, group + strlen(NAMESPACE_GROUP_PREFIX), "", &grant);
}

/* A subject that cannot be read may be anyone. */
static void file_unreadable(struct scene *scene, struct grant grant, const struct field *field)
{
    grant.subject = field;
    grant.role = in_doubt(scene, field, "is not valid");
    file_under(scene, AUDIENCE_EVERYONE, "", "", &grant);
}

static void file_subject(struct scene *scene, struct grant grant, const struct field *subject)
{
    size_t misreads = scene->reader.misreads.count;
    const char *kind = field_text(field_key(subject, "kind"));
    const char *name = field_text(field_key(subject, "name"));
    const char *ns = field_text(field_key(subject, "namespace"));
    grant.subject = subject;
    if (scene->reader.misreads.count > misreads || !*name ||
        !sa_text_among(kind, WORDS("ServiceAccount", "User", "Group")))
        file_unreadable(scene, grant, subject);
    else if (strcmp(kind, "User") == 0)
        file_user(scene, grant, name);
    else if (strcmp(kind, "Group") == 0)
        file_group(scene, grant, name);
    else
        file_account(scene, grant, *ns ? ns : grant.ns, name);
}

static void file_binding(struct scene *scene, const struct sa_object *object, enum extent extent)
{
    const struct field *root = field_root(&scene->reader, object);
    const struct field *reference = field_key(root, "roleRef");
    const char *role_kind = field_text(field_key(reference, "kind"));
    struct grant grant = {
        .extent = extent,
        .ns = object->id.ns,
        .binding_name = object->id.name,
        .role_name = field_text(field_key(reference, "name")),
        .to_cluster_role = strcmp(role_kind, "ClusterRole") == 0,
    };
    if (!*grant.role_name || !(grant.to_cluster_role || (extent == EXTENT_NAMESPACE && strcmp(role_kind, "Role") == 0)))
        grant.role = in_doubt(scene, reference, "is not valid");
    const struct field *subjects = field_key(root, "subjects");
    if (subjects->value && !json_is_array(subjects->value))
        file_unreadable(scene, grant, subjects);
    FIELD_EACH (subject, subjects)
        file_subject(scene, grant, subject);
}

/* They matter where manifests redefine one of their roles. */
static void file_stock_bindings(struct scene *scene)
{
    for (size_t i = 0; stock_role_at(i); i++) {
        const struct stock_role *stock = stock_role_at(i);
        struct grant grant = {.ns = "", .binding_name = stock->name, .role_name = stock->name, .to_cluster_role = true};
        if (stock->bound_to && !cluster_find(scene->cluster, KIND_CLUSTER_ROLE_BINDING, "", stock->name))
            file_group(scene, grant, stock->bound_to);
    }
}

static void index_bindings(struct scene *scene)
{
    if (scene_recall(scene, "rbac index"))
        return;
    scene_remember(scene, "rbac index", scene);
    if (scene->cluster->input == SA_INPUT_MANIFESTS)
        file_stock_bindings(scene);
    for (enum extent extent = 0; extent < EXTENT_COUNT; extent++) {
        struct object_list bindings =
            cluster_all(scene->cluster, extent == EXTENT_CLUSTER ? KIND_CLUSTER_ROLE_BINDING : KIND_ROLE_BINDING);
        for (size_t i = 0; i < bindings.count; i++)
            file_binding(scene, bindings.items[i], extent);
    }
}

/* Roles are read only for the audiences that somebody asks about. */
static void sort_out(struct scene *scene, struct holding *holding)
{
    for (size_t i = 0; i < holding->all.list.count; i++) {
        struct grant *grant = holding->all.list.items[i];
        if (!grant->role)
            grant->role = role_of(scene, grant->to_cluster_role ? "" : grant->ns, grant->role_name, grant->extent);
        if (grant->role->gap && !holding->unclear[grant->extent])
            holding->unclear[grant->extent] = grant;
        for (enum power power = 0; power < POWER_COUNT; power++)
            if (grant->role->conferred[power])
                ARENA_APPEND(&scene->arena, holding->conferring[grant->extent][power].list, grant);
    }
    holding->is_sorted_out = true;
}

const struct holding *holding_of(struct scene *scene, enum audience audience, const char *ns, const char *name)
{
    static const struct holding nothing;
    index_bindings(scene);
    char *key = holding_key(audience, ns, name);
    struct holding *holding = scene_recall(scene, key);
    free(key);
    if (holding && !holding->is_sorted_out)
        sort_out(scene, holding);
    return holding ? holding : &nothing;
}

static int compare_namespace(const void *ns, const void *place)
{
    return strcmp(ns, (*(struct grant *const *)place)->ns);
}

bool holding_confers_in(const struct holding *holding, enum power power, const char *ns)
{
    const struct grants *grants = &holding->conferring[EXTENT_NAMESPACE][power];
    return grants->list.count &&
           bsearch(ns, grants->list.items, grants->list.count, sizeof(struct grant *), compare_namespace);
}
