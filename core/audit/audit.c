#include "sandaudit/audit.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "analysis/target.h"
#include "audit/draft.h"
#include "audit/evidence.h"
#include "audit/score.h"
#include "audit/signal.h"
#include "audit/threat.h"
#include "audit/waivers.h"
#include "base/stand_in.h"
#include "discover/discover.h"
#include "discover/manager.h"

static const char *keep_text(struct draft *draft, const char *text)
{
    char *kept = text ? map_get(&draft->texts, text) : NULL;
    if (text && !kept) {
        kept = arena_copy(&draft->arena, text);
        map_put(&draft->texts, kept, kept);
    }
    return kept;
}

static const struct sa_evidence *keep_evidence(struct draft *draft, const struct verdict *verdict)
{
    struct sa_evidence *evidence = arena_alloc(&draft->arena, verdict->evidence_count, sizeof *evidence);
    struct sa_buffer text = {0};
    for (size_t i = 0; i < verdict->evidence_count; i++) {
        const struct field *field = verdict->evidence[i];
        evidence[i].object = field->object;
        sa_buffer_truncate(&text, 0);
        field_add_path(field, &text);
        evidence[i].path = keep_text(draft, sa_buffer_text(&text));
        if (!field->value)
            continue;
        sa_buffer_truncate(&text, 0);
        evidence_add_value(field, &text);
        evidence[i].value = keep_text(draft, sa_buffer_text(&text));
    }
    sa_buffer_finish(&text);
    return evidence;
}

static struct sa_finding keep_finding(struct draft *draft, const struct judgement *judgement, size_t check)
{
    const struct verdict *verdict = &judgement->verdicts[check];
    struct proposal sketch = {.arena = verdict->arena, .sketch = true};
    const struct waiver *waiver = judgement->waivers[check];
    if (waiver)
        draft->waiver_uses[waiver - judgement->template->scene->review->waivers.items].state = SA_WAIVER_USED;
    else if (verdict->status == SA_STATUS_FAIL)
        judgement_propose(judgement, check, &sketch);
    return (struct sa_finding){
        .check = &check_at(check)->about,
        .status = judgement_status(judgement, check),
        .fix = proposal_class(&sketch),
        .message = keep_text(draft, judgement_message(judgement, check)),
        .evidence = keep_evidence(draft, verdict),
        .evidence_count = verdict->evidence_count,
        .waiver = waiver ? &waiver->about : NULL,
    };
}

static bool is_graver(const struct sa_finding *finding, const struct sa_finding *than)
{
    if (!than)
        return finding->status > SA_STATUS_WAIVED;
    return finding->status != than->status ? finding->status > than->status
                                           : finding->check->severity > than->check->severity;
}

static void keep_findings(struct draft *draft, const struct judgement *judgement, struct sa_workload *kept)
{
    size_t count = 0;
    for (size_t i = 0; i < CHECK_COUNT; i++)
        count += judgement_status(judgement, i) != SA_STATUS_ABSENT;
    struct sa_finding *findings = arena_alloc(&draft->arena, count, sizeof *findings);
    kept->findings = findings;
    for (size_t i = 0; i < CHECK_COUNT; i++) {
        if (judgement_status(judgement, i) == SA_STATUS_ABSENT)
            continue;
        struct sa_finding *finding = &findings[kept->finding_count++];
        *finding = keep_finding(draft, judgement, i);
        if (finding->status > kept->layers[finding->check->layer])
            kept->layers[finding->check->layer] = finding->status;
        if (is_graver(finding, kept->worst))
            kept->worst = finding;
    }
}

static void keep_threats(struct draft *draft, const struct judgement *judgement, struct sa_workload *kept)
{
    for (enum sa_threat_id id = 0; id < SA_THREAT_COUNT; id++) {
        struct sa_threat *threat = &kept->threats[id];
        *threat = threat_of(judgement, id);
        threat->message = keep_text(draft, threat->message);
        threat->checks = arena_clone(&draft->arena, threat->checks, threat->check_count, sizeof *threat->checks);
    }
}

static void keep_signals(struct draft *draft, const struct judgement *judgement, struct sa_workload *kept)
{
    SA_LIST(struct sa_signal) signals = {0};
    for (size_t i = 0; i < signal_count(); i++) {
        struct verdict said = {.arena = judgement->template->arena};
        const char *id = signal_ask(i, judgement, &said);
        if (said.status != SA_STATUS_ABSENT)
            ARENA_APPEND(&draft->arena, signals,
                         (struct sa_signal){id, keep_text(draft, verdict_message(&said)), keep_evidence(draft, &said),
                                            said.evidence_count});
    }
    kept->signals = signals.items;
    kept->signal_count = signals.count;
}

static void keep_review_notes(struct draft *draft, struct scene *scene, struct workload *workload,
                              struct sa_workload *kept)
{
    SA_LIST(const char *) notes = {0};
    for (size_t i = 0; i < scene->review->notes.count; i++) {
        const struct review_note *note = &scene->review->notes.items[i];
        if (target_means(&note->target, scene, workload))
            ARENA_APPEND(&draft->arena, notes, arena_format(&draft->arena, "%s (%s)", note->text, note->author));
    }
    kept->review_notes = notes.items;
    kept->review_note_count = notes.count;
}

static const char *short_kind_of(struct draft *draft, const struct sa_object *object, struct arena *scratch)
{
    if (object->kind->short_name)
        return object->kind->short_name;
    char *name = arena_copy(scratch, object->id.kind);
    for (char *at = name; *at; at++)
        *at = (char)(*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
    return keep_text(draft, name);
}

static struct sa_workload audit_workload(struct draft *draft, struct scene *scene, struct workload *workload)
{
    struct arena scratch = {0};
    struct reader reader = {.arena = &scratch};
    const struct judgement *judgement = judge_workload(scene, workload, &reader);
    struct sa_workload kept = {
        .object = workload->object,
        .short_kind = short_kind_of(draft, workload->object, &scratch),
        .role = workload->role,
        .confidence = workload->confidence,
        .role_reason = keep_text(draft, workload->role_reason),
        .contested = workload->contested,
        .manager = keep_text(draft, manager_of(workload->object, &scratch)),
        .pods = workload->pods.count,
        .score = score_of(judgement),
    };
    keep_findings(draft, judgement, &kept);
    keep_threats(draft, judgement, &kept);
    keep_review_notes(draft, scene, workload, &kept);
    /* A signal is only a hint, so what it cannot read is no problem. */
    draft_add_misreads(draft, &reader);
    keep_signals(draft, judgement, &kept);
    arena_finish(&scratch);
    return kept;
}

static void keep_candidate(struct draft *draft, struct scene *scene, const struct workload *workload)
{
    ARENA_APPEND(&draft->arena, draft->candidates,
                 (struct sa_candidate){workload->object, short_kind_of(draft, workload->object, &scene->arena),
                                       workload->likely_role, keep_text(draft, workload->role_reason)});
}

/* The scene's order within each score, so that no two ever tie. */
static const struct sa_workload *worst_first(struct draft *draft, const struct sa_workload *workloads, size_t count)
{
    struct sa_workload *sorted = arena_alloc(&draft->arena, count, sizeof *sorted);
    size_t placed = 0;
    for (int value = 0; value <= 101; value++)
        for (size_t i = 0; i < count; i++)
            if (workloads[i].score.value == (value > 100 ? SA_NO_SCORE : value))
                sorted[placed++] = workloads[i];
    return sorted;
}

struct sa_audit *sa_audit_create(struct sa_cluster *cluster, const struct sa_audit_options *options)
{
    struct draft *draft = sa_alloc(1, sizeof *draft);
    struct sa_audit *audit = &draft->audit;
    audit->cluster = draft->cluster = cluster;
    audit->options = *options;
    struct scene *scene = discover(cluster, options);
    audit->waivers = draft->waiver_uses = waiver_uses_create(scene, options, &draft->arena);
    audit->waiver_count = scene->review->waivers.count;
    SA_LIST(struct sa_workload) workloads = {0};
    for (size_t i = 0; i < scene->workloads.count; i++) {
        struct workload *workload = scene->workloads.items[i];
        if (workload->in_scope && workload->role)
            SA_APPEND(workloads, audit_workload(draft, scene, workload));
        else if (workload->in_scope)
            audit->ordinary_count++;
        if (workload->in_scope && !workload->role && workload->likely_role && !workload->opted_out)
            keep_candidate(draft, scene, workload);
        if (workload->in_scope && workload->opted_out)
            ARENA_APPEND(
                &draft->arena, draft->opt_outs,
                (struct sa_opt_out){workload->object, workload->role, keep_text(draft, workload->role_reason)});
    }
    audit->workloads = worst_first(draft, workloads.items, workloads.count);
    audit->workload_count = workloads.count;
    audit->opt_outs = draft->opt_outs.items;
    audit->opt_out_count = draft->opt_outs.count;
    audit->candidates = draft->candidates.items;
    audit->candidate_count = draft->candidates.count;
    free(workloads.items);
    draft_add_rows(draft);
    draft_add_remarks(draft, scene);
    scene_destroy(scene);
    map_finish(&draft->texts);
    map_finish(&draft->problems_seen);
    return audit;
}

void sa_audit_destroy(struct sa_audit *audit)
{
    struct draft *draft = (struct draft *)audit;
    if (!draft)
        return;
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
