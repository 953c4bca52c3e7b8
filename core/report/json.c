/* The JSON report, written as it goes: a tree of it would outweigh the audit. docs/reports.md gives its fields. */
#include "base/quote.h"
#include "cluster/object.h"
#include "sandaudit/report.h"

/* `lead` is what comes before the value, such as `, "name": `. */
static void add_text(struct sa_buffer *out, const char *lead, const char *text)
{
    sa_buffer_add(out, lead);
    if (text)
        quote_add(out, text);
    else
        sa_buffer_add(out, "null");
}

static void add_texts(struct sa_buffer *out, const char *lead, const char *const *texts, size_t count)
{
    sa_buffer_printf(out, "%s[", lead);
    for (size_t i = 0; i < count; i++)
        add_text(out, i ? ", " : "", texts[i]);
    sa_buffer_add(out, "]");
}

static void add_number(struct sa_buffer *out, const char *lead, bool is_set, size_t number)
{
    sa_buffer_add(out, lead);
    if (is_set)
        sa_buffer_printf(out, "%zu", number);
    else
        sa_buffer_add(out, "null");
}

static void add_summary(const struct sa_audit *audit, struct sa_buffer *out)
{
    add_text(out, "{\n  \"schemaVersion\": 1,\n  \"profile\": ", sa_profile_name(audit->options.profile));
    add_text(out, ",\n  \"source\": {\"name\": ", sa_cluster_label(audit->cluster));
    add_text(out, ", \"input\": ", sa_input_name(sa_cluster_input(audit->cluster)));
    sa_buffer_printf(out, "},\n  \"summary\": {\"workloads\": %zu, \"ordinary\": %zu, \"ungraded\": %zu, \"grades\": {",
                     audit->workload_count, audit->ordinary_count, sa_audit_count_grade(audit, '?'));
    const char *separator = "";
    for (const char *grade = SA_GRADES; *grade != '?'; grade++) {
        if (sa_audit_count_grade(audit, *grade)) {
            sa_buffer_printf(out, "%s\"%c\": %zu", separator, *grade, sa_audit_count_grade(audit, *grade));
            separator = ", ";
        }
    }
    sa_buffer_add(out, "}}");
}

static void add_coverage(const struct sa_cluster *cluster, struct sa_buffer *out)
{
    size_t count = 0;
    const struct sa_coverage *coverage = sa_cluster_coverage(cluster, &count);
    sa_buffer_add(out, ",\n  \"coverage\": [");
    for (size_t i = 0; i < count; i++) {
        sa_buffer_add(out, i ? "," : "");
        add_text(out, "\n    {\"group\": ", coverage[i].group);
        add_text(out, ", \"kind\": ", coverage[i].kind);
        add_text(out, ", \"state\": ", sa_coverage_state_name(coverage[i].state));
        if (coverage[i].state == SA_COVERAGE_PARTIAL)
            add_texts(out, ", \"namespaces\": ", coverage[i].namespaces, coverage[i].namespace_count);
        if (coverage[i].state != SA_COVERAGE_COMPLETE) {
            add_text(out, ", \"reason\": ", coverage[i].reason);
            add_text(out, ", \"remedy\": ", coverage[i].remedy);
        }
        sa_buffer_add(out, "}");
    }
    sa_buffer_add(out, "]");
}

static void add_remarks(const struct sa_audit *audit, struct sa_buffer *out)
{
    sa_buffer_add(out, ",\n  \"problems\": [");
    for (size_t i = 0; i < audit->problem_count; i++) {
        const struct sa_problem *problem = &audit->problems[i];
        sa_buffer_add(out, i ? "," : "");
        add_text(out, "\n    {\"file\": ", problem->file);
        add_number(out, ", \"line\": ", problem->line > 0, problem->line);
        add_text(out, ", \"message\": ", problem->message);
        sa_buffer_add(out, "}");
    }
    add_texts(out, "],\n  \"notes\": ", audit->notes, audit->note_count);
}

static void add_evidence(const struct sa_evidence *evidence, struct sa_buffer *name, struct sa_buffer *out)
{
    const struct sa_object *object = evidence->object;
    sa_buffer_truncate(name, 0);
    sa_report_object_name(object, name);
    add_text(out, "{\"object\": ", name->data);
    add_text(out, ", \"path\": ", evidence->path);
    add_text(out, ", \"value\": ", evidence->value);
    add_text(out, ", \"file\": ", object->id.file);
    add_number(out, ", \"line\": ", object->id.file != NULL, sa_object_line(object, evidence->path));
    sa_buffer_add(out, "}");
}

static void add_finding(const struct sa_finding *finding, struct sa_buffer *name, struct sa_buffer *out)
{
    add_text(out, "\n       {\"check\": ", finding->check->id);
    add_text(out, ", \"status\": ", sa_status_name(finding->status));
    add_text(out, ", \"severity\": ", sa_severity_name(finding->check->severity));
    add_text(out, ", \"message\": ", finding->message);
    add_text(out, ", \"fix\": ", finding->status == SA_STATUS_FAIL ? sa_fix_class_name(finding->fix) : NULL);
    sa_buffer_add(out, ", \"evidence\": [");
    for (size_t i = 0; i < finding->evidence_count; i++) {
        sa_buffer_add(out, i ? ", " : "");
        add_evidence(&finding->evidence[i], name, out);
    }
    sa_buffer_add(out, "]}");
}

static void add_workload(const struct sa_workload *workload, struct sa_buffer *out)
{
    const struct sa_identity *id = &workload->object->id;
    struct sa_score score = workload->score;
    add_text(out, "\n    {\"namespace\": ", id->ns);
    add_text(out, ", \"apiVersion\": ", id->api_version);
    add_text(out, ", \"kind\": ", id->kind);
    add_text(out, ", \"name\": ", id->name);
    add_text(out, ", \"manager\": ", workload->manager);
    add_text(out, ",\n     \"role\": ", sa_role_name(workload->role));
    add_text(out, ", \"confidence\": ", sa_confidence_name(workload->confidence));
    add_text(out, ", \"roleReason\": ", workload->role_reason);
    add_number(out, ",\n     \"pods\": ", true, workload->pods);
    add_number(out, ", \"score\": ", score.value != SA_NO_SCORE, (size_t)score.value);
    add_number(out, ", \"maxScore\": ", score.value != SA_NO_SCORE, (size_t)score.maximum);
    add_text(out, ", \"grade\": ", score.grade == '?' ? NULL : (const char[]){score.grade, '\0'});
    sa_buffer_add(out, ",\n     \"findings\": [");
    struct sa_buffer name = {0};
    for (size_t i = 0; i < workload->finding_count; i++) {
        sa_buffer_add(out, i ? "," : "");
        add_finding(&workload->findings[i], &name, out);
    }
    sa_buffer_finish(&name);
    sa_buffer_add(out, "]}");
}

void sa_report_json(const struct sa_audit *audit, FILE *out)
{
    struct sa_buffer text = {0};
    add_summary(audit, &text);
    add_coverage(audit->cluster, &text);
    add_remarks(audit, &text);
    sa_buffer_add(&text, ",\n  \"candidates\": [],\n  \"optOuts\": [],\n  \"workloads\": [");
    for (size_t i = 0; i < audit->workload_count; i++) {
        sa_buffer_add(&text, i ? "," : "");
        add_workload(&audit->workloads[i], &text);
        fwrite(text.data, 1, text.length, out);
        sa_buffer_truncate(&text, 0);
    }
    sa_buffer_add(&text, "]\n}\n");
    fwrite(text.data, 1, text.length, out);
    sa_buffer_finish(&text);
}
