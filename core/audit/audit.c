#include "sandaudit/audit.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "audit/chapter.h"
#include "audit/waivers.h"
#include "base/stand_in.h"
#include "discover/discover.h"

struct draft *draft_create(struct sa_cluster *cluster, const struct sa_audit_options *options,
                           const struct scene *scene)
{
    struct draft *draft = sa_alloc(1, sizeof *draft);
    struct sa_audit *audit = &draft->audit;
    audit->cluster = draft->cluster = cluster;
    audit->options = *options;
    audit->waivers = draft->waiver_uses = waiver_uses_create(scene, options, &draft->arena);
    audit->waiver_count = scene->review->waivers.count;
    return draft;
}

bool draft_next_namespace(const struct scene *scene, struct workload_list *run)
{
    for (size_t i = run->items ? (size_t)(run->items - scene->workloads.items) + run->count : 0;
         i < scene->workloads.count; i++) {
        const struct workload *workload = scene->workloads.items[i];
        if (workload->in_scope && workload->role) {
            *run = scene_workloads_in(scene, workload->object->id.ns);
            return true;
        }
    }
    return false;
}

static void add_unjudged(struct draft *draft, const struct scene *scene)
{
    struct arena *arena = &draft->arena;
    SA_LIST(struct sa_opt_out) opt_outs = {0};
    SA_LIST(struct sa_candidate) candidates = {0};
    for (size_t i = 0; i < scene->workloads.count; i++) {
        const struct workload *workload = scene->workloads.items[i];
        const struct sa_object *object = workload->object;
        if (!workload->in_scope)
            continue;
        draft->audit.ordinary_count += !workload->role;
        if (workload->opted_out)
            ARENA_APPEND(arena, opt_outs,
                         (struct sa_opt_out){object, workload->role, arena_copy(arena, workload->role_reason)});
        else if (!workload->role && workload->likely_role)
            ARENA_APPEND(arena, candidates,
                         (struct sa_candidate){object, short_kind_of(object, arena), workload->likely_role,
                                               arena_copy(arena, workload->role_reason)});
    }
    draft->audit.opt_outs = opt_outs.items;
    draft->audit.opt_out_count = opt_outs.count;
    draft->audit.candidates = candidates.items;
    draft->audit.candidate_count = candidates.count;
}

enum {
    RANKS = 102 /* each score, and then none */
};

static size_t rank_of(const struct sa_workload *workload)
{
    return workload->score.value == SA_NO_SCORE ? RANKS - 1 : (size_t)workload->score.value;
}

/* Worst first, and the scene's order within each score, so that no two ever tie. */
static void add_workloads(struct draft *draft)
{
    size_t starts[RANKS + 1] = {0};
    for (size_t c = 0; c < draft->chapters.count; c++)
        for (size_t i = 0; i < draft->chapters.items[c]->workloads.count; i++)
            starts[rank_of(&draft->chapters.items[c]->workloads.items[i]) + 1]++;
    for (size_t rank = 1; rank <= RANKS; rank++)
        starts[rank] += starts[rank - 1];
    struct sa_workload *sorted = arena_alloc(&draft->arena, starts[RANKS], sizeof *sorted);
    draft->audit.workloads = sorted;
    draft->audit.workload_count = starts[RANKS];
    for (size_t c = 0; c < draft->chapters.count; c++) {
        const struct chapter *chapter = draft->chapters.items[c];
        for (size_t i = 0; i < chapter->workloads.count; i++)
            sorted[starts[rank_of(&chapter->workloads.items[i])]++] = chapter->workloads.items[i];
    }
}

static void note_waivers_used(struct draft *draft, const struct scene *scene)
{
    const struct sa_audit *audit = &draft->audit;
    for (size_t i = 0; i < audit->workload_count && audit->waiver_count; i++) {
        for (size_t f = 0; f < audit->workloads[i].finding_count; f++) {
            const struct waiver *waiver = (const struct waiver *)audit->workloads[i].findings[f].waiver;
            if (waiver)
                draft->waiver_uses[waiver - scene->review->waivers.items].state = SA_WAIVER_USED;
        }
    }
}

struct sa_audit *draft_conclude(struct draft *draft, struct scene *scene)
{
    add_workloads(draft);
    add_unjudged(draft, scene);
    note_waivers_used(draft, scene);
    draft_add_rows(draft);
    draft_add_remarks(draft, scene);
    scene_destroy(scene);
    map_finish(&draft->texts);
    map_finish(&draft->problems_seen);
    return &draft->audit;
}

struct sa_audit *sa_audit_create(struct sa_cluster *cluster, const struct sa_audit_options *options)
{
    struct scene *scene = discover(cluster, options);
    struct draft *draft = draft_create(cluster, options, scene);
    for (struct workload_list run = {0}; draft_next_namespace(scene, &run);)
        ARENA_APPEND(&draft->arena, draft->chapters, chapter_create(draft, scene, run));
    return draft_conclude(draft, scene);
}

void sa_audit_destroy(struct sa_audit *audit)
{
    struct draft *draft = (struct draft *)audit;
    if (!draft)
        return;
    for (size_t i = 0; i < draft->chapters.count; i++)
        chapter_release(draft->chapters.items[i]);
    sa_cluster_destroy(draft->cluster);
    arena_finish(&draft->arena);
    free(draft);
}

size_t sa_audit_count_grade(const struct sa_audit *audit, char grade)
{
    size_t count = 0;
    for (size_t i = 0; i < audit->workload_count; i++)
        count += audit->workloads[i].score.grade == grade;
    return count;
}

bool sa_workload_is_named(const struct sa_workload *workload, const char *kind_and_name)
{
    const struct sa_object *object = workload->object;
    const char *slash = strchr(kind_and_name, '/');
    if (!slash || !stand_in_names(slash + 1, object->id.name))
        return false;
    size_t length = strcspn(kind_and_name, "./");
    const char *spellings[] = {workload->short_kind, object->id.kind, object->kind->resource};
    for (size_t i = 0; i < SA_COUNT(spellings); i++)
        if (length && strlen(spellings[i]) == length && strncasecmp(kind_and_name, spellings[i], length) == 0)
            return true;
    return false;
}
