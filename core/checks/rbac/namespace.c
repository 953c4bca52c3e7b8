#include "checks/rbac/namespace.h"

#include <stdlib.h>

#include "checks/checklist.h"
#include "checks/rbac/chain.h"
#include "cluster/coverage.h"

/* Why there may be workloads that do not show, or NULL. */
static const char *workload_gap(struct scene *scene, const char *ns)
{
    for (enum kind_id kind = 0; kind < KIND_COUNT; kind++)
        if (workload_kind_of(kind_get(kind)) && !coverage_has(scene->cluster, kind, ns))
            return coverage_gap(scene->cluster, kind, &scene->arena);
    return NULL;
}

static struct tenancy *survey(struct scene *scene, const char *ns)
{
    struct arena *arena = &scene->arena;
    struct tenancy *tenancy = ARENA_NEW(arena, struct tenancy);
    struct workload_list workloads = scene_workloads_in(scene, ns);
    const struct sa_object *stranger = NULL;
    size_t strangers = 0;
    for (size_t i = 0; i < workloads.count; i++) {
        if (workloads.items[i]->role == SA_ROLE_SANDBOX)
            tenancy->sandbox = workloads.items[i];
        else if (strangers++ == 0)
            stranger = workloads.items[i]->object;
    }
    if (stranger) {
        tenancy->evidence = field_root(&scene->reader, stranger);
        tenancy->reason =
            arena_format(arena, "namespace %s holds %s %s%s", ns, stranger->id.kind, stranger->id.name,
                         strangers > 1 ? arena_format(arena, " and %zu more that are not sandboxes", strangers - 1)
                                       : ", which is not a sandbox");
        return tenancy;
    }
    const char *gap = workload_gap(scene, ns);
    tenancy->only_sandboxes = gap ? MATCH_MAYBE : MATCH_YES;
    tenancy->reason = gap ? arena_format(arena, "namespace %s may hold other workloads: %s", ns, gap)
                          : arena_format(arena, "namespace %s holds only sandboxes", ns);
    return tenancy;
}

const struct tenancy *tenancy_of(struct scene *scene, const char *ns)
{
    char *key = sa_format("tenancy %s", ns);
    struct tenancy *tenancy = scene_recall(scene, key);
    if (!tenancy)
        tenancy = scene_remember(scene, key, survey(scene, ns));
    free(key);
    return tenancy;
}

static void judge_dedicated(const struct pod *pod, struct verdict *verdict)
{
    const struct field *namespace = pod_lookup(pod, KIND_NAMESPACE, pod->ns);
    const struct field *place = namespace ? namespace : pod->root;
    const struct tenancy *tenancy = tenancy_of(pod->scene, pod->ns);
    verdict_say(verdict, status_of_match(tenancy->only_sandboxes), place, "%s", tenancy->reason);
    verdict_cite(verdict, tenancy->evidence);
    struct bearer residents = {
        .who = "an account in its namespace", .rights = rights_of_residents(pod->scene, pod->ns), .origin = place};
    for (enum extent extent = 0; extent < EXTENT_COUNT; extent++) {
        chain_forbid(verdict, &residents, extent, POWERS_ALL);
        chain_doubt(verdict, &residents, extent);
    }
    verdict_pass(verdict, NULL, "no ServiceAccount there has grants");
}

const struct check check_namespace_dedicated = {
    .about.id = "namespace-dedicated",
    .about.layer = SA_LAYER_CREDENTIALS,
    .about.severity = SA_SEVERITY_MEDIUM,
    .about.roles = FOR_SANDBOXES,
    .about.failure = "shares its namespace",
    .about.passes_when = "Its namespace holds only sandboxes, and no ServiceAccount there has a grant, in any "
                         "namespace, beyond what every account gets.",
    .about.why = "Whoever can create a pod in a namespace can use every account and Secret in it, and policies for "
                 "the whole namespace can be only as strict as its laxest tenant allows.",
    .about.remedy = "Give the sandboxes a namespace of their own, and keep the spawner and its account outside it.",
    .judge = judge_dedicated,
};
