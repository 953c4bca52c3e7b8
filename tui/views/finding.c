/* One finding: its evidence, why it matters, and the remedy. */
#include "views/verdict.h"
#include "views/views.h"

static void add_verdict(const struct sa_finding *finding, struct page *page)
{
    struct line *line = page_add_line(page);
    verdict_add_status(line, finding->status);
    line_add(line, STYLE_TEXT, "   ");
    verdict_add_severity(line, finding->check->severity);
    line_printf(line, STYLE_TEXT, "   %s", sa_layer_name(finding->check->layer));
    if (finding->status == SA_STATUS_FAIL)
        line_printf(line, STYLE_TEXT, "   fix: %s", sa_fix_class_name(finding->fix));
    line_add(page_add_line(page), STYLE_TEXT, finding->message);
    if (finding->waiver) {
        page_add_heading(page, "Waiver");
        line_printf(page_add_indented(page, 2), STYLE_TEXT, "%s (%s, until %s)", finding->waiver->reason,
                    finding->waiver->author, finding->waiver->expires);
    }
    verdict_add_evidence(page, finding);
}

static void build(struct view *view)
{
    struct page *page = &view->page;
    const struct sa_check *check = view->subject.check;
    const struct sa_finding *finding = subject_finding(&view->subject);
    if (finding)
        add_verdict(finding, page);
    else
        line_add(page_add_line(page), STYLE_WARNING, "This check no longer applies to the workload.");
    page_add_section(page, "Why it matters", check->why);
    if (finding && finding->status != SA_STATUS_PASS)
        page_add_section(page, "Remedy", check->remedy);
    page_add_section(page, "Passes when", check->passes_when);
    page_add_section(page, "Evidence for the controls", sa_layer_controls(check->layer));
}

static void title(const struct view *view, struct line *out)
{
    line_add(out, STYLE_STRONG, view->subject.check->id);
}

const struct view_ops finding_view = {
    .name = "finding",
    .requests = WORKLOAD_REQUESTS,
    .build = build,
    .title = title,
};
