#include "audit/chapter.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/target.h"
#include "audit/evidence.h"
#include "audit/score.h"
#include "audit/signal.h"
#include "audit/threat.h"
#include "discover/manager.h"

struct writer {
    struct draft *draft;
    struct chapter *chapter;
    struct map cited;
};

static const char *keep_text(struct writer *writer, const char *text)
{
    char *kept = text ? map_get(&writer->draft->texts, text) : NULL;
    if (text && !kept) {
        kept = arena_copy(&writer->chapter->arena, text);
        map_put(&writer->draft->texts, kept, kept);
    }
    return kept;
}

static void note_citation(struct writer *writer, const struct sa_object *object)
{
    struct chapter *chapter = writer->chapter;
    const char *key = (const char *)&object->id;
    if (!*object->id.ns || strcmp(object->id.ns, chapter->ns) == 0 ||
        map_get_bytes(&writer->cited, key, sizeof object->id))
        return;
    map_put_bytes(&writer->cited, key, sizeof object->id, writer);
    ARENA_APPEND(&chapter->arena, chapter->cited_elsewhere, object);
}

static const struct sa_evidence *keep_evidence(struct writer *writer, const struct verdict *verdict)
{
    struct sa_evidence *evidence = arena_alloc(&writer->chapter->arena, verdict->evidence_count, sizeof *evidence);
    struct sa_buffer text = {0};
    for (size_t i = 0; i < verdict->evidence_count; i++) {
        const struct field *field = verdict->evidence[i];
        evidence[i].object = field->object;
        note_citation(writer, field->object);
        sa_buffer_truncate(&text, 0);
        field_add_path(field, &text);
        evidence[i].path = keep_text(writer, sa_buffer_text(&text));
        if (!field->value)
            continue;
        sa_buffer_truncate(&text, 0);
        evidence_add_value(field, &text);
        evidence[i].value = keep_text(writer, sa_buffer_text(&text));
    }
    sa_buffer_finish(&text);
    return evidence;
}

static struct sa_finding keep_finding(struct writer *writer, const struct judgement *judgement, size_t check)
{
    const struct verdict *verdict = &judgement->verdicts[check];
    struct proposal sketch = {.arena = verdict->arena, .sketch = true};
    const struct waiver *waiver = judgement->waivers[check];
    if (!waiver && verdict->status == SA_STATUS_FAIL)
        judgement_propose(judgement, check, &sketch);
    return (struct sa_finding){
        .check = &check_at(check)->about,
        .status = judgement_status(judgement, check),
        .fix = proposal_class(&sketch),
        .message = keep_text(writer, judgement_message(judgement, check)),
        .evidence = keep_evidence(writer, verdict),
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

static void keep_findings(struct writer *writer, const struct judgement *judgement, struct sa_workload *kept)
{
    size_t count = 0;
    for (size_t i = 0; i < CHECK_COUNT; i++)
        count += judgement_status(judgement, i) != SA_STATUS_ABSENT;
    struct sa_finding *findings = arena_alloc(&writer->chapter->arena, count, sizeof *findings);
    kept->findings = findings;
    for (size_t i = 0; i < CHECK_COUNT; i++) {
        if (judgement_status(judgement, i) == SA_STATUS_ABSENT)
            continue;
        struct sa_finding *finding = &findings[kept->finding_count++];
        *finding = keep_finding(writer, judgement, i);
        if (finding->status > kept->layers[finding->check->layer])
            kept->layers[finding->check->layer] = finding->status;
        if (is_graver(finding, kept->worst))
            kept->worst = finding;
    }
}

static void keep_threats(struct writer *writer, const struct judgement *judgement, struct sa_workload *kept)
{
    for (enum sa_threat_id id = 0; id < SA_THREAT_COUNT; id++) {
        struct sa_threat *threat = &kept->threats[id];
        *threat = threat_of(judgement, id);
        threat->message = keep_text(writer, threat->message);
        threat->checks =
            arena_clone(&writer->chapter->arena, threat->checks, threat->check_count, sizeof *threat->checks);
    }
}

static void keep_signals(struct writer *writer, const struct judgement *judgement, struct sa_workload *kept)
{
    SA_LIST(struct sa_signal) signals = {0};
    for (size_t i = 0; i < signal_count(); i++) {
        struct verdict said = {.arena = judgement->template->arena};
        const char *id = signal_ask(i, judgement, &said);
        if (said.status != SA_STATUS_ABSENT)
            ARENA_APPEND(&writer->chapter->arena, signals,
                         (struct sa_signal){id, keep_text(writer, verdict_message(&said)), keep_evidence(writer, &said),
                                            said.evidence_count});
    }
    kept->signals = signals.items;
    kept->signal_count = signals.count;
}

static void keep_review_notes(struct writer *writer, struct scene *scene, struct workload *workload,
                              struct arena *scratch, struct sa_workload *kept)
{
    SA_LIST(const char *) notes = {0};
    struct places places = TARGETS_TO_TRY(scene->review->notes, scene, workload, scratch);
    for (size_t i = 0; i < places.count; i++) {
        const struct review_note *note = &scene->review->notes.items[places.items[i]];
        if (target_means(&note->target, scene, workload))
            ARENA_APPEND(&writer->chapter->arena, notes,
                         arena_format(&writer->chapter->arena, "%s (%s)", note->text, note->author));
    }
    kept->review_notes = notes.items;
    kept->review_note_count = notes.count;
}

const char *short_kind_of(const struct sa_object *object, struct arena *arena)
{
    if (object->kind->short_name)
        return object->kind->short_name;
    char *name = arena_copy(arena, object->id.kind);
    for (char *at = name; *at; at++)
        *at = (char)(*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
    return name;
}

static struct sa_workload audit_workload(struct writer *writer, struct scene *scene, struct workload *workload)
{
    struct arena scratch = {0};
    struct reader reader = {.arena = &scratch};
    const struct judgement *judgement = judge_workload(scene, workload, &reader);
    struct sa_workload kept = {
        .object = workload->object,
        .short_kind = short_kind_of(workload->object, &writer->chapter->arena),
        .role = workload->role,
        .confidence = workload->confidence,
        .role_reason = keep_text(writer, workload->role_reason),
        .contested = workload->contested,
        .manager = keep_text(writer, manager_of(workload->object, &scratch)),
        .pods = workload->pods.count,
        .score = score_of(judgement),
    };
    keep_findings(writer, judgement, &kept);
    keep_threats(writer, judgement, &kept);
    keep_review_notes(writer, scene, workload, &scratch, &kept);
    /* A signal is only a hint, so what it cannot read is no problem. */
    draft_add_misreads(writer->draft, &reader);
    keep_signals(writer, judgement, &kept);
    arena_finish(&scratch);
    return kept;
}

struct chapter *chapter_create(struct draft *draft, struct scene *scene, struct workload_list workloads)
{
    struct chapter *chapter = sa_alloc(1, sizeof *chapter);
    struct writer writer = {.draft = draft, .chapter = chapter};
    atomic_init(&chapter->references, 1);
    chapter->ns = arena_copy(&chapter->arena, workloads.items[0]->object->id.ns);
    chapter->peers.arena = &chapter->arena;
    scene->peers = &chapter->peers;
    for (size_t i = 0; i < workloads.count; i++)
        if (workloads.items[i]->in_scope && workloads.items[i]->role)
            SA_APPEND(chapter->workloads, audit_workload(&writer, scene, workloads.items[i]));
    scene->peers = NULL;
    map_finish(&writer.cited);
    return chapter;
}

struct chapter *chapter_share(struct chapter *chapter)
{
    atomic_fetch_add(&chapter->references, 1);
    return chapter;
}

void chapter_release(struct chapter *chapter)
{
    if (atomic_fetch_sub(&chapter->references, 1) > 1)
        return;
    free(chapter->workloads.items);
    map_finish(&chapter->peers.namespaces);
    arena_finish(&chapter->arena);
    free(chapter);
}
