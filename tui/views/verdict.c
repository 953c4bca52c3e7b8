#include "views/verdict.h"

#include <stdlib.h>

#include "sandaudit/report.h"

enum {
    BAR_WIDTH = 6,
    FULL_SCORE = 100,
};

enum style verdict_grade_style(char grade)
{
    if (grade == 'A' || grade == 'B')
        return STYLE_GRADE_GOOD;
    if (grade == 'C' || grade == 'D')
        return STYLE_GRADE_FAIR;
    return grade == 'F' ? STYLE_GRADE_POOR : STYLE_UNKNOWN;
}

enum style verdict_status_style(enum sa_status status)
{
    static const enum style styles[] = {
        [SA_STATUS_ABSENT] = STYLE_MUTED,    [SA_STATUS_PASS] = STYLE_PASS, [SA_STATUS_WAIVED] = STYLE_MUTED,
        [SA_STATUS_UNKNOWN] = STYLE_UNKNOWN, [SA_STATUS_FAIL] = STYLE_FAIL,
    };
    return styles[status];
}

void verdict_add_mark(struct line *out, enum sa_status status)
{
    const char *const marks[] = {
        [SA_STATUS_ABSENT] = theme_glyph(GLYPH_ABSENT),
        [SA_STATUS_PASS] = theme_glyph(GLYPH_PASS),
        [SA_STATUS_WAIVED] = "w",
        [SA_STATUS_UNKNOWN] = "?",
        [SA_STATUS_FAIL] = theme_glyph(GLYPH_FAIL),
    };
    line_add(out, verdict_status_style(status), marks[status]);
}

void verdict_add_status(struct line *out, enum sa_status status)
{
    verdict_add_mark(out, status);
    line_printf(out, verdict_status_style(status), " %s", sa_status_name(status));
}

void verdict_add_severity(struct line *out, enum sa_severity severity)
{
    static const enum style styles[] = {
        [SA_SEVERITY_LOW] = STYLE_LOW,
        [SA_SEVERITY_MEDIUM] = STYLE_MEDIUM,
        [SA_SEVERITY_HIGH] = STYLE_HIGH,
        [SA_SEVERITY_CRITICAL] = STYLE_CRITICAL,
    };
    line_add(out, styles[severity], sa_severity_name(severity));
}

void verdict_add_score(struct line *out, struct sa_score score)
{
    struct sa_buffer text = {0};
    sa_report_score(score, &text);
    line_add(out, verdict_grade_style(score.grade), sa_buffer_text(&text));
    sa_buffer_finish(&text);
}

void verdict_add_bar(struct line *out, struct sa_score score)
{
    size_t full = score.value > 0 ? ((size_t)score.value * BAR_WIDTH + FULL_SCORE / 2) / FULL_SCORE : 0;
    /* A full bar says that nothing is wrong. */
    if (full == BAR_WIDTH && score.value < FULL_SCORE)
        full--;
    line_add_glyph(out, verdict_grade_style(score.grade), GLYPH_BAR_FULL, full);
    line_add_glyph(out, STYLE_MUTED, GLYPH_BAR_EMPTY, BAR_WIDTH - full);
}

void verdict_add_name(struct line *out, enum style style, const struct subject *subject)
{
    const struct sa_row *row = subject->row;
    line_printf(out, style, "%s/%s", subject->workload->short_kind,
                row ? row->name : sa_object_identity(subject->workload->object)->name);
    if (row)
        line_printf(out, style, " %s%zu", theme_glyph(GLYPH_TIMES), row->workload_count);
}

void verdict_add_full_name(struct line *out, const struct subject *subject)
{
    line_printf(out, STYLE_STRONG, "%s ", sa_object_identity(subject->workload->object)->ns);
    verdict_add_name(out, STYLE_STRONG, subject);
}

void verdict_add_object(struct line *out, enum style style, const struct sa_object *object)
{
    struct sa_buffer name = {0};
    sa_report_object_name(object, &name);
    line_add(out, style, sa_buffer_text(&name));
    sa_buffer_finish(&name);
}

static void add_evidence(const struct sa_evidence *evidence, struct page *page)
{
    struct line *line = page_add_indented(page, 2);
    verdict_add_object(line, STYLE_NAME, evidence->object);
    const char *file = sa_object_identity(evidence->object)->file;
    size_t number = sa_object_line(evidence->object, evidence->path);
    if (file)
        line_printf(line, STYLE_MUTED, "  %s", file);
    if (file && number)
        line_printf(line, STYLE_MUTED, ":%zu", number);
    if (!*evidence->path)
        return;
    line = page_add_indented(page, 4);
    line_printf(line, STYLE_TEXT, "%s: ", evidence->path);
    line_add(line, evidence->value ? STYLE_STRONG : STYLE_MUTED, evidence->value ? evidence->value : "not set");
}

void verdict_add_evidence(struct page *page, const struct sa_finding *finding)
{
    if (finding->evidence_count)
        page_add_heading(page, "Evidence");
    for (size_t i = 0; i < finding->evidence_count; i++)
        add_evidence(&finding->evidence[i], page);
}

void verdict_add_threat(struct line *out, const struct sa_threat *threat)
{
    static const enum sa_status statuses[] = {[SA_THREAT_BLOCKED] = SA_STATUS_PASS,
                                              [SA_THREAT_UNKNOWN] = SA_STATUS_UNKNOWN,
                                              [SA_THREAT_OPEN] = SA_STATUS_FAIL};
    verdict_add_mark(out, statuses[threat->state]);
    line_printf(out, verdict_status_style(statuses[threat->state]), " %-7s", sa_threat_state_name(threat->state));
    line_printf(out, STYLE_NAME, "  %-20s  ", sa_threat_name(threat->id));
    line_add(out, threat->state == SA_THREAT_BLOCKED ? STYLE_MUTED : STYLE_TEXT, threat->message);
}

void verdict_add_signal(struct line *out, const struct sa_signal *signal)
{
    line_printf(out, STYLE_WARNING, "! %s: ", signal->id);
    line_add(out, STYLE_TEXT, signal->message);
}

static int compare_findings(const void *left_pointer, const void *right_pointer)
{
    const struct sa_finding *left = *(const struct sa_finding *const *)left_pointer;
    const struct sa_finding *right = *(const struct sa_finding *const *)right_pointer;
    if (left->status != right->status)
        return left->status > right->status ? -1 : 1;
    if (left->check->severity != right->check->severity)
        return left->check->severity > right->check->severity ? -1 : 1;
    return (left > right) - (left < right);
}

finding_list verdict_rank(const struct sa_workload *workload)
{
    finding_list findings = {0};
    for (size_t i = 0; i < workload->finding_count; i++)
        SA_APPEND(findings, &workload->findings[i]);
    if (findings.count)
        qsort(findings.items, findings.count, sizeof *findings.items, compare_findings);
    return findings;
}

size_t verdict_count_gaps(const struct sa_audit *audit)
{
    size_t count = 0;
    size_t gaps = 0;
    const struct sa_coverage *coverage = sa_cluster_coverage(audit->cluster, &count);
    for (size_t i = 0; i < count; i++)
        gaps += coverage[i].state != SA_COVERAGE_COMPLETE;
    return gaps;
}
