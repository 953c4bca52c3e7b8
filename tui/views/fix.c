/* A workload's patch and the score that it would earn. Planning audits the cluster again, so it runs as a job. */
#include <stdlib.h>
#include <string.h>

#include "sandaudit/report.h"
#include "screen/export.h"
#include "views/syntax.h"
#include "views/verdict.h"
#include "views/views.h"

struct planning {
    struct view *view; /* NULL once that is closed */
    struct snapshot *snapshot;
    struct subject subject;
    struct sa_fix_options options;
    struct sa_plan *plan;
    struct sa_buffer patch;
    struct sa_buffer diff;
};

struct fix_state {
    enum sa_fix_class up_to;
    bool as_diff;
    bool with_risks;
    bool export_wanted;
    struct planning *running;
    struct planning *shown;
};

static void planning_destroy(struct planning *planning)
{
    if (!planning)
        return;
    if (planning->plan)
        sa_plan_destroy(planning->plan);
    snapshot_release(planning->snapshot);
    sa_buffer_finish(&planning->patch);
    sa_buffer_finish(&planning->diff);
    free(planning);
}

static void make_plan(void *data)
{
    struct planning *planning = data;
    const struct sa_row *row = planning->subject.row;
    planning->plan = sa_plan_create(planning->snapshot->audit, row ? row->workloads : &planning->subject.workload,
                                    row ? row->workload_count : 1, &planning->options);
    sa_report_patch(planning->plan, &planning->patch);
    sa_report_diff(planning->plan, &planning->diff);
}

/* One that lags a live cluster by a moment will do while the next is made; one of another class will not. */
static const struct planning *plan_to_show(const struct fix_state *state)
{
    return state->shown && state->shown->options.up_to == state->up_to ? state->shown : NULL;
}

static void offer_export(struct view *view)
{
    struct fix_state *state = view->state;
    const struct planning *planning = plan_to_show(state);
    state->export_wanted = !planning;
    if (!planning || view->screen->view != view || view->screen->prompt)
        return;
    if (!planning->plan->change_count) {
        screen_say(view->screen, STYLE_WARNING, "there is no change to export");
        return;
    }
    const struct subject *subject = &planning->subject;
    const struct sa_identity *identity = sa_object_identity(subject->object);
    char *stem = sa_format("fix-%s-%s-%s", identity->ns, subject->workload->short_kind,
                           subject->row ? subject->row->name : identity->name);
    /* Not .yaml: left in an audited folder, a patch would be read as the object itself. */
    export_offer(view->screen, stem, state->as_diff ? ".diff" : ".patch",
                 sa_buffer_text(state->as_diff ? &planning->diff : &planning->patch));
    free(stem);
}

static void receive_plan(void *data)
{
    struct planning *planning = data;
    struct view *view = planning->view;
    if (!view) {
        planning_destroy(planning);
        return;
    }
    struct fix_state *state = view->state;
    planning_destroy(state->shown);
    state->shown = planning;
    state->running = NULL;
    view_rebuild(view);
    if (state->export_wanted)
        offer_export(view);
}

static void start_planning(struct view *view)
{
    struct fix_state *state = view->state;
    state->running = sa_alloc(1, sizeof *state->running);
    *state->running = (struct planning){
        .view = view,
        .snapshot = snapshot_hold(view->snapshot),
        .subject = view->subject,
        .options.up_to = state->up_to,
    };
    jobs_start(&view->screen->jobs, make_plan, receive_plan, state->running);
}

static void add_summary(const struct planning *planning, struct page *page)
{
    const struct sa_workload_fix *worst = planning->plan->fixes;
    for (size_t i = 1; i < planning->plan->fix_count; i++)
        if (planning->plan->fixes[i].after.value < worst->after.value)
            worst = &planning->plan->fixes[i];
    struct line *line = page_add_line(page);
    verdict_add_score(line, worst->workload->score);
    line_printf(line, STYLE_TEXT, " %s ", theme_glyph(GLYPH_ARROW));
    verdict_add_score(line, worst->after);
    line_add(line, STYLE_TEXT, " ");
    verdict_add_bar(line, worst->after);
    line_add(line, STYLE_TEXT, "   ");
    line_add_count(line, STYLE_TEXT, worst->change_count, "change");
    line_printf(line, STYLE_TEXT, " up to %s, ", sa_fix_class_name(planning->options.up_to));
    line_add_count(line, worst->left_count ? STYLE_WARNING : STYLE_TEXT, worst->left_count, "failure");
    line_add(line, worst->left_count ? STYLE_WARNING : STYLE_TEXT, " left");
}

/* The comments fill several screens, and would hide the change itself. */
static char *without_comments(const char *text)
{
    struct sa_buffer kept = {0};
    while (*text) {
        size_t length = strcspn(text, "\n");
        length += text[length] == '\n';
        if (*text != '#' && *text != '\n')
            sa_buffer_add_bytes(&kept, text, length);
        text += length;
    }
    return sa_buffer_take(&kept);
}

static void add_change(const struct fix_state *state, const struct planning *planning, struct page *page)
{
    const char *whole = sa_buffer_text(state->as_diff ? &planning->diff : &planning->patch);
    char *bare = state->with_risks || !planning->plan->change_count ? NULL : without_comments(whole);
    if (bare)
        line_printf(page_add_line(page), STYLE_MUTED, "Press %s for what may break, what is left, and how to apply it.",
                    binding_keys(REQUEST_SWITCH_RISKS));
    page_add_line(page);
    page_add_text(page, bare ? bare : whole, state->as_diff ? syntax_add_diff : syntax_add_yaml);
    free(bare);
}

static void build(struct view *view)
{
    if (!view->state) {
        view->state = sa_alloc(1, sizeof(struct fix_state));
        *(struct fix_state *)view->state = (struct fix_state){.up_to = SA_FIX_TEST_FIRST};
    }
    struct fix_state *state = view->state;
    const struct planning *planning = plan_to_show(state);
    if (!state->running && (!planning || planning->snapshot != view->snapshot))
        start_planning(view);
    if (!planning) {
        line_printf(page_add_line(&view->page), STYLE_TEXT, "Planning up to %s, and auditing the result%s",
                    sa_fix_class_name(state->up_to), theme_glyph(GLYPH_ELLIPSIS));
        return;
    }
    add_summary(planning, &view->page);
    add_change(state, planning, &view->page);
}

static void title(const struct view *view, struct line *out)
{
    const struct fix_state *state = view->state;
    line_add(out, STYLE_STRONG, state->as_diff ? "diff" : "patch");
    if (view->parent->ops != &findings_view && view->parent->ops != &finding_view) {
        line_add(out, STYLE_STRONG, " for ");
        verdict_add_full_name(out, &view->subject);
    }
}

static void perform(struct view *view, enum request request)
{
    struct fix_state *state = view->state;
    if (request == REQUEST_EXPORT) {
        offer_export(view);
        return;
    }
    if (request == REQUEST_SWITCH_RISKS)
        state->with_risks = !state->with_risks;
    else if (request == REQUEST_SWITCH_FORM)
        state->as_diff = !state->as_diff;
    else
        state->up_to = state->up_to == SA_FIX_AGGRESSIVE ? SA_FIX_SAFE : state->up_to + 1;
    state->export_wanted = false;
    view->page.top = 0;
    view_rebuild(view);
}

static void finish(struct view *view)
{
    struct fix_state *state = view->state;
    if (state->running)
        state->running->view = NULL;
    planning_destroy(state->shown);
    free(state);
}

const struct view_ops fix_view = {
    .name = "fix",
    .requests = REQUEST_BIT(REQUEST_EXPORT) | SWITCH_REQUESTS,
    .build = build,
    .title = title,
    .perform = perform,
    .finish = finish,
};
