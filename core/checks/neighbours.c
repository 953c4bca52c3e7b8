#include "checks/neighbours.h"

#include <string.h>

#include "analysis/rbac/creators.h"
#include "cluster/coverage.h"

struct standing {
    const struct sa_object *obstacle; /* would be refused */
    const char *unseen;               /* why others may be */
};

/* A patch for it changes nothing by itself: the next one comes from a template out of sight. */
static bool comes_from_elsewhere(const struct scene *scene, const struct workload *workload)
{
    const struct sa_object *object = workload->object;
    return scene->cluster->input != SA_INPUT_MANIFESTS && workload->kind &&
           (workload->kind->rollout == ROLLOUT_IMMUTABLE || object->owner.name);
}

static bool is_refused(struct scene *scene, struct workload *workload, const struct house_rule *rule,
                       bool only_if_altered)
{
    struct arena arena = {0};
    struct reader reader = {.arena = &arena};
    const struct pod *template = pod_view(scene, workload, workload->object, &reader);
    bool refused = !only_if_altered && workload->kind && !rule->is_met_by(template);
    /* One pod shows what admission adds to them all. */
    const struct pod *running =
        workload->pods.count ? pod_view(scene, workload, workload->pods.items[0], &reader) : NULL;
    refused |= running && running->containers.count > template->containers.count && !rule->is_met_by(running);
    arena_finish(&arena);
    return refused;
}

static const struct sa_object *find_obstacle(struct scene *scene, const char *ns, const struct house_rule *rule,
                                             struct scene *present)
{
    struct workload_list workloads = scene_workloads_in(scene, ns);
    for (size_t i = 0; i < workloads.count; i++) {
        struct workload *workload = workloads.items[i];
        /* Without a plan, those that have a role are taken to get their fixes. */
        if ((present || !workload->role) && is_refused(scene, workload, rule, false))
            return workload->object;
    }
    scene = present ? present : scene;
    workloads = scene_workloads_in(scene, ns);
    for (size_t i = 0; i < workloads.count; i++)
        if (is_refused(scene, workloads.items[i], rule, !comes_from_elsewhere(scene, workloads.items[i])))
            return workloads.items[i]->object;
    return NULL;
}

static const char *find_unseen(struct scene *scene, const char *ns)
{
    if (strcmp(ns, "default") == 0 || sa_text_starts_with(ns, "kube-"))
        return "anybody may start pods in this namespace";
    for (enum kind_id kind = 0; kind < KIND_COUNT; kind++)
        if (workload_kind_of(kind_get(kind)) && !coverage_has(scene->cluster, kind, ns))
            return arena_format(&scene->arena, "its %s objects were not read", kind_get(kind)->name);
    const struct workload *creator = creator_in(scene, ns);
    const struct sa_identity *by = creator ? &creator->object->id : NULL;
    struct workload_list workloads = scene_workloads_in(scene, ns);
    /* Of several reasons, that of the earliest workload. */
    for (size_t i = 0; i < workloads.count && !(by && strcmp(by->ns, ns) < 0); i++) {
        const struct sa_identity *id = &workloads.items[i]->object->id;
        if (!workloads.items[i]->kind || comes_from_elsewhere(scene, workloads.items[i]))
            return arena_format(&scene->arena, "whatever made %s %s may make other pods", id->kind, id->name);
        if (workloads.items[i] == creator)
            break;
    }
    return by ? arena_format(&scene->arena, "%s %s/%s may create pods there", by->kind, by->ns, by->name) : NULL;
}

static const char *unseen_pods_in(struct scene *scene, const char *ns, struct arena *scratch)
{
    const char *key = arena_format(scratch, "unseen pods %s", ns);
    struct standing *standing = scene_recall(scene, key);
    if (!standing) {
        standing = scene_remember(scene, key, ARENA_NEW(&scene->arena, struct standing));
        standing->unseen = find_unseen(scene, ns);
    }
    return standing->unseen;
}

bool propose_for_namespace(const struct pod *pod, const struct house_rule *rule, const char *summary, const char *risk,
                           struct proposal *proposal)
{
    const char *key = arena_format(pod->arena, "house rule %s in %s", rule->name, pod->ns);
    struct standing *standing = scene_recall(pod->scene, key);
    if (!standing) {
        standing = scene_remember(pod->scene, key, ARENA_NEW(&pod->scene->arena, struct standing));
        standing->obstacle = find_obstacle(pod->scene, pod->ns, rule, proposal->present);
        standing->unseen = standing->obstacle ? NULL
                                              : unseen_pods_in(proposal->present ? proposal->present : pod->scene,
                                                               pod->ns, pod->arena);
    }
    if (standing->obstacle) {
        propose_manual(proposal, "%s would refuse the pods of %s %s; mend or move that first", rule->name,
                       standing->obstacle->id.kind, standing->obstacle->id.name);
        return false;
    }
    propose(proposal, standing->unseen ? SA_FIX_AGGRESSIVE : SA_FIX_TEST_FIRST, summary,
            standing->unseen ? arena_format(pod->arena, "%s, and %s", standing->unseen, risk) : risk);
    return !proposal->sketch;
}

const char *unused_name(const struct pod *pod, enum kind_id kind, const char *name)
{
    const char *choice = name;
    for (unsigned number = 2; pod_lookup(pod, kind, choice); number++)
        choice = arena_format(pod->arena, "%s-%u", name, number);
    return choice;
}
