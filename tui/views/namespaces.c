/* Every namespace in scope. */
#include "views/verdict.h"
#include "views/views.h"

enum {
    COLUMN_NAME,
    COLUMN_POD_SECURITY,
    COLUMN_PODS,
    COLUMN_POLICIES,
    COLUMN_WORKLOADS,
    COLUMN_SCORE,
    COLUMN_WORST,
};

static const struct column columns[] = {
    [COLUMN_NAME] = {.heading = "NAMESPACE", .least = 16},
    [COLUMN_POD_SECURITY] = {.heading = "POD SECURITY", .least = 12, .expendable = 1},
    [COLUMN_PODS] = {.heading = "PODS", .expendable = 2, .right_aligned = true},
    [COLUMN_POLICIES] = {.heading = "POLICIES", .expendable = 3, .right_aligned = true},
    [COLUMN_WORKLOADS] = {.heading = "JUDGED", .right_aligned = true},
    [COLUMN_SCORE] = {.heading = "WORST", .right_aligned = true},
    [COLUMN_WORST] = {.heading = "", .least = 16, .expendable = 4},
};

static void cell(const struct view *view, const struct view_row *row, size_t column, struct line *out)
{
    (void)view;
    const struct sa_namespace_entry *entry = row->entry;
    switch (column) {
    case COLUMN_NAME:
        line_add(out, STYLE_NAME, entry->name);
        break;
    case COLUMN_POD_SECURITY:
        if (entry->pod_security)
            line_add(out, STYLE_TEXT, entry->pod_security);
        else
            line_add(out, entry->object ? STYLE_MUTED : STYLE_UNKNOWN, entry->object ? "not set" : "not seen");
        break;
    case COLUMN_PODS:
        line_printf(out, STYLE_TEXT, "%zu", entry->pods);
        break;
    case COLUMN_POLICIES:
        line_printf(out, STYLE_TEXT, "%zu", entry->policies);
        break;
    case COLUMN_WORKLOADS:
        line_printf(out, entry->workloads ? STYLE_TEXT : STYLE_MUTED, "%zu", entry->workloads);
        break;
    case COLUMN_SCORE:
        if (entry->worst)
            verdict_add_score(out, entry->worst->score);
        break;
    default:
        if (entry->worst)
            verdict_add_name(out, STYLE_TEXT, &(struct subject){.workload = entry->worst});
    }
}

static void build(struct view *view)
{
    const struct sa_inventory *inventory = view->snapshot->inventory;
    for (size_t i = 0; i < inventory->namespace_count; i++) {
        const struct sa_namespace_entry *entry = &inventory->namespaces[i];
        view_add_row(view, (struct subject){.ns = entry->name, .object = entry->object}, entry);
    }
    view_warn_of_gaps(view, "Namespace");
    view_warn_of_gaps(view, "Pod");
    view_warn_of_gaps(view, "NetworkPolicy");
    view_explain_if_empty(view, "No namespace was seen in scope.");
}

static const struct view_ops *open_row(struct subject *subject)
{
    subject->object = NULL;
    return &workloads_view;
}

const struct view_ops namespaces_view = {
    .name = "namespaces",
    .requests = REQUEST_BIT(REQUEST_YAML),
    .build = build,
    .columns = columns,
    .column_count = SA_COUNT(columns),
    .cell = cell,
    .open = open_row,
};
