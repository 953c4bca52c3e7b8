#include "sandaudit/auditor.h"

#include <stdlib.h>

#include "audit/outlook.h"
#include "discover/discover.h"
#include "sandaudit/review.h"

/* All that is left of the last audit. */
struct sa_auditor {
    struct sa_cluster *cluster;
    struct sa_review *review;
    struct outlook outlook;
    struct map chapters; /* by namespace */
    size_t judged;
};

struct sa_auditor *sa_auditor_create(void)
{
    return sa_alloc(1, sizeof(struct sa_auditor));
}

static void forget(struct sa_auditor *auditor)
{
    for (size_t i = 0; i < auditor->chapters.entries.count; i++)
        chapter_release(auditor->chapters.entries.items[i].value);
    map_finish(&auditor->chapters);
    outlook_finish(&auditor->outlook);
    sa_review_destroy(auditor->review);
    sa_cluster_destroy(auditor->cluster);
}

void sa_auditor_destroy(struct sa_auditor *auditor)
{
    if (auditor)
        forget(auditor);
    free(auditor);
}

size_t sa_auditor_judged(const struct sa_auditor *auditor)
{
    return auditor->judged;
}

/* Problems and notes that come up in judging belong to no chapter, so they would be lost. */
static bool can_be_built_on(const struct draft *draft, const struct scene *scene, size_t notes_before)
{
    return scene->cluster->input == SA_INPUT_LIVE && !scene->is_entangled && !draft->problems.count &&
           !scene->reader.misreads.count && !scene->aside.misreads.count && scene->notes.count == notes_before;
}

struct sa_audit *sa_auditor_audit(struct sa_auditor *auditor, struct sa_cluster *cluster,
                                  const struct sa_audit_options *options)
{
    struct scene *scene = discover(cluster, options);
    struct draft *draft = draft_create(cluster, options, scene);
    size_t notes = scene->notes.count;
    struct sa_auditor next = {sa_cluster_share(cluster), sa_review_share(options->review),
                              .outlook = outlook_of(scene, &draft->audit)};
    bool alike = auditor->chapters.entries.count && outlook_is_alike(&auditor->outlook, &next.outlook);
    bool same_sandboxes = alike && outlook_has_same_sandboxes(&auditor->outlook, &next.outlook);
    for (struct workload_list run = {0}; draft_next_namespace(scene, &run);) {
        struct chapter *chapter = alike ? map_get(&auditor->chapters, run.items[0]->object->id.ns) : NULL;
        if (chapter && outlook_keeps(&auditor->outlook, &next.outlook, same_sandboxes, chapter)) {
            chapter_share(chapter);
        } else {
            /* It may outlive the others, so it shares no text with them. */
            map_finish(&draft->texts);
            chapter = chapter_create(draft, scene, run);
            next.judged += chapter->workloads.count;
        }
        ARENA_APPEND(&draft->arena, draft->chapters, chapter);
    }
    for (size_t i = 0; i < draft->chapters.count && can_be_built_on(draft, scene, notes); i++)
        map_put(&next.chapters, draft->chapters.items[i]->ns, chapter_share(draft->chapters.items[i]));
    forget(auditor);
    *auditor = next;
    return draft_conclude(draft, scene);
}
