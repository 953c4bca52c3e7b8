/* The agent workloads, worst first, with the selected one's threats below. */
#include <string.h>

#include "views/verdict.h"
#include "views/views.h"

enum {
    COLUMN_NAMESPACE,
    COLUMN_WORKLOAD,
    COLUMN_ROLE,
    COLUMN_PODS,
    COLUMN_SCORE,
    COLUMN_BAR,
    COLUMN_LAYERS,
    COLUMN_WORST = COLUMN_LAYERS + SA_LAYER_COUNT,
};

#define LAYER(layer, name) [COLUMN_LAYERS + layer] = {.heading = name, .expendable = 3, .tight = true}

static const struct column columns[] = {
    [COLUMN_NAMESPACE] = {.heading = "NAMESPACE", .least = 12},
    [COLUMN_WORKLOAD] = {.heading = "WORKLOAD", .least = 22},
    [COLUMN_ROLE] = {.heading = "ROLE", .expendable = 2},
    [COLUMN_PODS] = {.heading = "PODS", .expendable = 4, .right_aligned = true},
    [COLUMN_SCORE] = {.heading = "SCORE", .right_aligned = true},
    [COLUMN_BAR] = {.heading = "", .expendable = 5},
    LAYER(SA_LAYER_RUNTIME, "RUN"),
    LAYER(SA_LAYER_POD, "POD"),
    LAYER(SA_LAYER_CREDENTIALS, "CRD"),
    LAYER(SA_LAYER_NETWORK, "NET"),
    LAYER(SA_LAYER_RESOURCES, "RES"),
    LAYER(SA_LAYER_LIFECYCLE, "LIF"),
    LAYER(SA_LAYER_ADMISSION, "ADM"),
    [COLUMN_WORST] = {.heading = "WORST", .least = 26, .expendable = 1},
};

static void add_worst(const struct sa_finding *worst, struct line *out)
{
    if (worst && worst->status == SA_STATUS_FAIL)
        line_add(out, STYLE_TEXT, worst->check->failure);
    else if (worst)
        line_printf(out, STYLE_UNKNOWN, "unknown: %s", worst->check->id);
}

static void cell(const struct view *view, const struct view_row *row, size_t column, struct line *out)
{
    (void)view;
    const struct sa_workload *workload = row->subject.workload;
    switch (column) {
    case COLUMN_NAMESPACE:
        line_add(out, STYLE_TEXT, sa_object_identity(workload->object)->ns);
        break;
    case COLUMN_WORKLOAD:
        verdict_add_name(out, STYLE_NAME, &row->subject);
        break;
    case COLUMN_ROLE:
        line_add(out, STYLE_TEXT, sa_role_name(workload->role));
        break;
    case COLUMN_PODS:
        line_printf(out, STYLE_TEXT, "%zu", row->subject.row ? row->subject.row->pods : workload->pods);
        break;
    case COLUMN_SCORE:
        verdict_add_score(out, workload->score);
        break;
    case COLUMN_BAR:
        verdict_add_bar(out, workload->score);
        break;
    case COLUMN_WORST:
        add_worst(workload->worst, out);
        break;
    default:
        line_add(out, STYLE_TEXT, " ");
        verdict_add_mark(out, workload->layers[column - COLUMN_LAYERS]);
    }
}

static void explain_none(struct view *view)
{
    struct page *page = &view->page;
    const struct sa_audit *audit = view->snapshot->audit;
    line_add(page_add_line(page), STYLE_WARNING, "No agent workload was found here, so nothing was judged.");
    if (!view->subject.ns) {
        struct line *line = page_add_line(page);
        line_add(line, STYLE_TEXT, "In scope: ");
        line_add_count(line, STYLE_TEXT, audit->ordinary_count, "workload");
        line_add(line, STYLE_TEXT, " without a role.");
    }
    page_add_line(page);
    line_add(page_add_line(page), STYLE_TEXT,
             "To have one judged, label it or its namespace sandaudit/role=sandbox (or agent, tool-server, spawner).");
    line_add(page_add_line(page), STYLE_TEXT, "To judge them all, start again with --assume sandbox.");
}

static void build(struct view *view)
{
    const struct sa_audit *audit = view->snapshot->audit;
    const struct sa_row *opened = view->subject.row;
    if (opened) {
        for (size_t i = 0; i < opened->workload_count; i++)
            view_add_row(view, subject_of_workload(opened->workloads[i]), NULL);
    } else if (view->subject.workload) {
        view_add_row(view, view->subject, NULL);
    } else {
        for (const struct sa_row *row = audit->rows; row && row < audit->rows + audit->row_count; row++)
            if (!view->subject.ns || strcmp(view->subject.ns, sa_object_identity(row->workloads[0]->object)->ns) == 0)
                view_add_row(view, subject_of_row(row), NULL);
    }
    if (!view->rows.count)
        explain_none(view);
}

static void title(const struct view *view, struct line *out)
{
    const struct sa_audit_options *scope = &view->snapshot->audit->options;
    if (view->subject.workload) {
        verdict_add_full_name(out, &view->subject);
    } else if (view->subject.ns) {
        line_add(out, STYLE_STRONG, view->subject.ns);
    } else {
        line_add(out, STYLE_STRONG, view->ops->name);
        for (size_t i = 0; i < scope->namespace_count; i++)
            line_printf(out, STYLE_TEXT, "%s%s", i ? ", " : " in ", scope->namespaces[i]);
        if (scope->selector)
            line_printf(out, STYLE_TEXT, " with %s", scope->selector);
    }
}

static void preview(const struct view_row *row, struct area area, struct line *heading, struct page *out)
{
    verdict_add_full_name(heading, &row->subject);
    line_printf(heading, STYLE_MUTED, " (%s)", sa_role_name(row->subject.workload->role));
    const struct sa_workload *workload = row->subject.workload;
    if (workload->signal_count) {
        struct line *line = page_add_line(out);
        verdict_add_signal(line, workload->signals);
        line_cut(line, area.width);
    }
    const struct sa_threat *ranked[SA_THREAT_COUNT];
    verdict_rank_threats(workload, ranked);
    size_t room = area.height - out->lines.count;
    size_t shown = room < SA_THREAT_COUNT ? room - (room > 0) : SA_THREAT_COUNT;
    for (size_t i = 0; i < shown; i++) {
        struct line *line = page_add_line(out);
        verdict_add_threat(line, ranked[i]);
        line_add(line, ranked[i]->state == SA_THREAT_BLOCKED ? STYLE_MUTED : STYLE_TEXT, ranked[i]->message);
        line_cut(line, area.width);
    }
    size_t more = 0;
    for (size_t i = shown; i < SA_THREAT_COUNT; i++)
        more += ranked[i]->state != SA_THREAT_BLOCKED;
    if (more)
        line_printf(page_add_line(out), STYLE_MUTED, "  and %zu more that %s not blocked", more,
                    more == 1 ? "is" : "are");
    else if (shown < SA_THREAT_COUNT)
        line_add(page_add_line(out), STYLE_MUTED, "  the other threats are blocked");
}

static const struct view_ops *open_row(struct subject *subject)
{
    return subject->row ? &workloads_view : &findings_view;
}

const struct view_ops workloads_view = {
    .name = "workloads",
    .requests = WORKLOAD_REQUESTS,
    .build = build,
    .title = title,
    .columns = columns,
    .column_count = SA_COUNT(columns),
    .cell = cell,
    .preview = preview,
    .open = open_row,
};
