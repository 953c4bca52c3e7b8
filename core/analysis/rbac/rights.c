#include "analysis/rbac/rights.h"

#include <stdlib.h>
#include <string.h>

#include "cluster/coverage.h"

static struct rights_gap find_split_apply(struct scene *scene, const struct rights *rights, enum extent extent)
{
    /* Within a namespace, either half may come from a ClusterRoleBinding. */
    for (enum extent patching = 0; patching <= extent; patching++) {
        const struct grant *patch = rights_find(rights, POWER_PATCH, patching);
        for (enum extent creating = 0; patch && creating <= extent; creating++) {
            const struct grant *create = rights_find(rights, POWER_CREATE_BY_NAME, creating);
            if (create && !create->role->conferred[POWER_CREATE_WORKLOADS])
                return (struct rights_gap){
                    arena_format(&scene->arena,
                                 "%s may add up with %s to creating a workload by a server-side apply; "
                                 "drop the create that is limited by resourceNames",
                                 grant_binding(create, &scene->arena), grant_binding(patch, &scene->arena)),
                    create->subject};
        }
    }
    return (struct rights_gap){0};
}

static struct rights_gap find_gap(struct scene *scene, const struct rights *rights, enum extent extent)
{
    /* A RoleBinding in any namespace can name an account of any other. */
    enum kind_id kind = extent == EXTENT_CLUSTER ? KIND_CLUSTER_ROLE_BINDING : KIND_ROLE_BINDING;
    if (!coverage_has(scene->cluster, kind, NULL))
        return (struct rights_gap){.reason = coverage_gap(scene->cluster, kind, &scene->arena)};
    for (size_t i = 0; i < RIGHTS_HOLDINGS; i++) {
        const struct grant *grant = rights->holdings[i]->unclear[extent];
        if (grant)
            return (struct rights_gap){arena_format(&scene->arena, "%s%s%s: %s", grant_binding(grant, &scene->arena),
                                                    *grant->ns ? " in " : "", grant->ns, grant->role->gap),
                                       grant->subject};
    }
    return (struct rights_gap){0};
}

/* Kubernetes makes accounts for its controllers, and binds them, without any manifest. */
static bool may_be_a_controller(const struct sa_cluster *cluster, const char *ns, const char *name)
{
    return cluster->input == SA_INPUT_MANIFESTS && strcmp(ns, "kube-system") == 0 && strcmp(name, "default") != 0 &&
           !cluster_find(cluster, KIND_SERVICE_ACCOUNT, ns, name);
}

static struct rights *gather(struct scene *scene, enum audience audience, const char *ns, const char *name)
{
    struct rights *rights = ARENA_NEW(&scene->arena, struct rights);
    rights->holdings[0] = holding_of(scene, audience, ns, name);
    rights->holdings[1] = holding_of(scene, AUDIENCE_NAMESPACE, ns, "");
    rights->holdings[2] = holding_of(scene, AUDIENCE_EVERYONE, "", "");
    rights->holdings[3] = holding_of(scene, AUDIENCE_UNPLACED, "", name);
    for (enum extent extent = 0; extent < EXTENT_COUNT; extent++) {
        rights->gaps[extent] = find_gap(scene, rights, extent);
        rights->joint_powers[extent] = find_split_apply(scene, rights, extent);
    }
    if (may_be_a_controller(scene->cluster, ns, name))
        rights->gaps[EXTENT_CLUSTER] = (struct rights_gap){
            .reason = "Kubernetes binds accounts in kube-system that manifests do not show; audit the live cluster"};
    return rights;
}

static const struct rights *recall_rights(struct scene *scene, enum audience audience, const char *ns, const char *name)
{
    char *key = sa_format("rbac rights %d %s:%s", (int)audience, ns, name);
    struct rights *rights = scene_recall(scene, key);
    if (!rights)
        rights = scene_remember(scene, key, gather(scene, audience, ns, name));
    free(key);
    return rights;
}

const struct rights *rights_of_account(struct scene *scene, const char *ns, const char *name)
{
    return recall_rights(scene, AUDIENCE_ACCOUNT, ns, name);
}

const struct rights *rights_of_residents(struct scene *scene, const char *ns)
{
    return recall_rights(scene, AUDIENCE_RESIDENTS, ns, "");
}

const struct grant *rights_find(const struct rights *rights, enum power power, enum extent extent)
{
    for (size_t i = 0; i < RIGHTS_HOLDINGS; i++) {
        const struct grants *grants = &rights->holdings[i]->conferring[extent][power];
        if (grants->list.count)
            return grants->list.items[0];
    }
    return NULL;
}

enum match rights_exceed_stock(const struct rights *rights)
{
    if (rights_find(rights, POWER_BEYOND_STOCK, EXTENT_CLUSTER) ||
        rights_find(rights, POWER_BEYOND_STOCK, EXTENT_NAMESPACE))
        return MATCH_YES;
    return rights->gaps[EXTENT_CLUSTER].reason || rights->gaps[EXTENT_NAMESPACE].reason ? MATCH_MAYBE : MATCH_NO;
}

enum match rights_allow(const struct rights *rights, const struct request *request)
{
    const char *ns = request->url ? NULL : request->ns;
    for (size_t h = 0; h < RIGHTS_HOLDINGS; h++) {
        const struct grants *grants = &rights->holdings[h]->all;
        for (size_t i = 0; i < grants->list.count; i++) {
            const struct grant *grant = grants->list.items[i];
            if ((grant->extent == EXTENT_CLUSTER || sa_text_equal(grant->ns, ns)) &&
                rules_allow(&grant->role->rules, request))
                return MATCH_YES;
        }
    }
    return rights->gaps[EXTENT_CLUSTER].reason || (ns && rights->gaps[EXTENT_NAMESPACE].reason) ? MATCH_MAYBE
                                                                                                : MATCH_NO;
}
