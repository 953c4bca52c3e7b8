#include "fix/plan.h"

#include <stdlib.h>
#include <string.h>

#include "audit/score.h"
#include "discover/discover.h"
#include "fix/overlay.h"

struct planner {
    struct plan *plan;
    const struct sa_fix_options *options;
    struct scene *scene;
    struct map creations; /* by their text */
};

/* One workload's part of the plan. */
struct work {
    SA_LIST(struct edit) edits;
    SA_LIST(struct sa_change) changes;
    bool runtime_changes;
};

/* Why each check may be left failing; NULL where its remedy says all there is. */
struct reasons {
    const char *of[CHECK_COUNT];
    const char *running[CHECK_COUNT]; /* for a running pod that is worse than its template */
};

const struct plan *plan_of(const struct sa_plan *summary)
{
    return (const struct plan *)summary;
}

static bool is_asked_for(const struct sa_fix_options *options, const struct sa_check *check)
{
    for (size_t i = 0; i < options->only_count; i++)
        if (options->only[i] == check)
            return true;
    return options->only_count == 0;
}

static bool has_edit(const struct work *work, const struct edit *edit)
{
    for (size_t i = 0; i < work->edits.count; i++)
        if (edit_equal(&work->edits.items[i], edit))
            return true;
    return false;
}

/* Several checks may share a fix; it counts for the first. */
static void take_change(struct planner *planner, struct work *work, const struct check *check,
                        const struct change *change)
{
    struct arena *arena = &planner->plan->arena;
    size_t before = work->edits.count;
    for (size_t i = 0; i < change->edits.count; i++)
        if (!has_edit(work, &change->edits.items[i]))
            SA_APPEND(work->edits, change->edits.items[i]);
    if (work->edits.count == before)
        return;
    struct sa_change taken = {&check->about, change->fix_class, arena_copy(arena, change->summary),
                              arena_copy(arena, change->risk ? change->risk : "nothing that it can be seen to use")};
    ARENA_APPEND(arena, work->changes, taken);
    work->runtime_changes |= check == &check_runtime_class;
}

/* Returns why the check may still fail. */
static const char *plan_check(struct planner *planner, struct work *work, const struct judgement *judgement,
                              size_t index)
{
    const struct check *check = check_at(index);
    struct arena *arena = &planner->plan->arena;
    if (!is_asked_for(planner->options, &check->about))
        return "not asked for";
    struct proposal proposal = {.arena = judgement->template->arena, .runtime_will_change = work->runtime_changes};
    judgement_propose(judgement, index, &proposal);
    const struct change *held = NULL;
    for (size_t i = 0; i < proposal.changes.count; i++) {
        const struct change *change = &proposal.changes.items[i];
        if (change->fix_class <= planner->options->up_to)
            take_change(planner, work, check, change);
        else if (!held || change->fix_class > held->fix_class)
            held = change;
    }
    if (proposal.manual)
        return arena_copy(arena, proposal.manual);
    return held ? arena_format(arena, "--up-to %s would %s", sa_fix_class_name(held->fix_class), held->summary) : NULL;
}

static void add_creation(struct planner *planner, const char *text, const struct sa_workload *workload)
{
    struct arena *arena = &planner->plan->arena;
    struct creation *creation = map_get(&planner->creations, text);
    if (!creation) {
        creation = ARENA_NEW(arena, struct creation);
        *creation = (struct creation){span_parse(span_of(text, strlen(text))), workload, 0};
        map_put(&planner->creations, arena_copy(arena, text), creation);
        ARENA_APPEND(arena, planner->plan->creations, creation);
    }
    creation->workload_count++;
}

static void plan_workload(struct planner *planner, struct sa_workload_fix *fix, struct revision *revision,
                          struct reasons *reasons)
{
    const struct sa_object *object = fix->workload->object;
    struct arena scratch = {0};
    struct reader reader = {.arena = &scratch};
    const struct judgement *judgement =
        judge_workload(planner->scene, scene_workload_of(planner->scene, object), &reader);
    struct work work = {0};
    for (size_t i = 0; i < CHECK_COUNT; i++) {
        if (judgement_status(judgement, i) != SA_STATUS_FAIL)
            continue;
        reasons->of[i] = plan_check(planner, &work, judgement, i);
        if (judgement->template_statuses[i] == SA_STATUS_PASS)
            reasons->running[i] =
                arena_format(&planner->plan->arena,
                             "running pod %s fails where the template passes; if admission alters its pods, "
                             "new ones will fail too, and the score will be lower",
                             judgement->worse_pods[i]->id.name);
    }
    for (size_t i = 0; i < work.edits.count; i++) {
        if (work.edits.items[i].operation == EDIT_CREATE)
            add_creation(planner, work.edits.items[i].value, fix->workload);
        else if (!revision->after)
            *revision = (struct revision){object_tree(object), edit_apply(object, work.edits.items, work.edits.count)};
    }
    fix->changes = work.changes.items;
    fix->change_count = work.changes.count;
    planner->plan->summary.change_count += work.changes.count;
    free(work.edits.items);
    arena_finish(&scratch);
}

static void judge_after(struct plan *plan, struct scene *after, struct workload *workload, struct sa_workload_fix *fix,
                        const struct reasons *reasons)
{
    struct arena scratch = {0};
    struct reader reader = {.arena = &scratch};
    const struct judgement *judgement = judge_workload(after, workload, &reader);
    SA_LIST(struct sa_leftover) left = {0};
    for (size_t i = 0; i < CHECK_COUNT; i++) {
        const struct sa_check *check = &check_at(i)->about;
        if (judgement_status(judgement, i) == SA_STATUS_FAIL)
            ARENA_APPEND(&plan->arena, left,
                         (struct sa_leftover){check, reasons->of[i] ? reasons->of[i] : check->remedy});
        else if (reasons->running[i])
            ARENA_APPEND(&plan->arena, left, (struct sa_leftover){check, reasons->running[i]});
    }
    fix->after = score_of(judgement);
    fix->left = left.items;
    fix->left_count = left.count;
    arena_finish(&scratch);
}

static void audit_again(struct plan *plan, const struct scene *before, struct sa_workload_fix *fixes,
                        const struct reasons *reasons)
{
    size_t count = plan->summary.fix_count;
    const struct sa_object **objects = sa_alloc(count, sizeof *objects);
    struct sa_cluster *cluster = overlay_create(plan, before, objects);
    struct scene *after = discover(cluster, &plan->summary.audit->options);
    /* A role may have been declared only on pods that are now replaced. */
    for (size_t i = 0; i < count; i++)
        scene_workload_of(after, objects[i])->role = fixes[i].workload->role;
    for (size_t i = 0; i < count; i++)
        judge_after(plan, after, scene_workload_of(after, objects[i]), &fixes[i], &reasons[i]);
    scene_destroy(after);
    sa_cluster_destroy(cluster);
    free(objects);
}

struct sa_plan *sa_plan_create(const struct sa_audit *audit, const struct sa_workload *const *workloads, size_t count,
                               const struct sa_fix_options *options)
{
    struct plan *plan = sa_alloc(1, sizeof *plan);
    struct sa_workload_fix *fixes = arena_alloc(&plan->arena, count, sizeof *fixes);
    struct reasons *reasons = sa_alloc(count, sizeof *reasons);
    plan->summary = (struct sa_plan){.audit = audit, .fixes = fixes, .fix_count = count};
    plan->revisions = arena_alloc(&plan->arena, count, sizeof *plan->revisions);

    struct planner planner = {.plan = plan, .options = options, .scene = discover(audit->cluster, &audit->options)};
    for (size_t i = 0; i < count; i++) {
        fixes[i].workload = workloads[i];
        plan_workload(&planner, &fixes[i], &plan->revisions[i], &reasons[i]);
    }
    audit_again(plan, planner.scene, fixes, reasons);
    map_finish(&planner.creations);
    scene_destroy(planner.scene);
    free(reasons);
    return &plan->summary;
}

void sa_plan_destroy(struct sa_plan *plan)
{
    struct plan *whole = (struct plan *)plan;
    if (!plan)
        return;
    for (size_t i = 0; i < plan->fix_count; i++) {
        json_decref(whole->revisions[i].before);
        json_decref(whole->revisions[i].after);
    }
    for (size_t i = 0; i < whole->creations.count; i++)
        json_decref(whole->creations.items[i]->tree);
    arena_finish(&whole->arena);
    free(whole);
}
