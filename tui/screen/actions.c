#include "screen/actions.h"

#include <stdlib.h>
#include <string.h>

#include "views/views.h"
#include "widgets/input.h"

static void set_filter(struct screen *screen, const char *text)
{
    table_filter(&screen->view->table, text ? text : "");
}

static void answer_filter(struct screen *screen, const char *text)
{
    if (!text)
        set_filter(screen, NULL);
}

/* Looks aside, for a view that is about the whole audit. */
static void toggle(struct screen *screen, const struct view_ops *ops)
{
    if (screen->view->ops == ops)
        view_pop(screen);
    else
        view_push(screen, ops, (struct subject){0}, screen->snapshot);
}

static void go_to(struct screen *screen, const struct view_ops *ops)
{
    while (ops->columns && screen->view->parent)
        view_pop(screen);
    if (screen->view->ops != ops)
        toggle(screen, ops);
}

static void answer_command(struct screen *screen, const char *text)
{
    text = text ? text + strspn(text, " ") : "";
    size_t length = strlen(text);
    while (length && text[length - 1] == ' ')
        length--;
    char *name = sa_copy_bytes(text, length);
    const struct destination *destination = destination_find(name);
    if (destination && destination->view)
        go_to(screen, destination->view);
    else if (destination)
        screen->quitting = true;
    else if (length)
        screen_say(screen, STYLE_WARNING, "there is no view \"%s\"; %s lists them", name, binding_keys(REQUEST_HELP));
    free(name);
}

static const struct prompt filter_prompt = {.label = "/", .typed = set_filter, .answer = answer_filter};
static const struct prompt command_prompt = {.label = ":", .answer = answer_command};

static void go_back(struct screen *screen, bool may_quit)
{
    if (screen->view->table.filter.length)
        set_filter(screen, NULL);
    else if (screen->view->parent)
        view_pop(screen);
    else
        screen->quitting = may_quit;
}

static void open_row(struct screen *screen)
{
    struct view *view = screen->view;
    struct subject subject = view_selection(view);
    const struct view_ops *ops = view_selected_row(view) ? view->ops->open(&subject) : NULL;
    if (ops)
        view_push(screen, ops, subject, view->snapshot);
}

static void open_threats(struct screen *screen)
{
    struct subject selection = view_selection(screen->view);
    if (selection.workload)
        view_push(screen, &threats_view, subject_of_workload(selection.workload), screen->view->snapshot);
    else
        screen_say(screen, STYLE_WARNING, "there is no agent workload here");
}

static void open_yaml(struct screen *screen)
{
    struct subject selection = view_selection(screen->view);
    struct subject subject = {.object = selection.object};
    const struct sa_finding *finding = subject_finding(&selection);
    if (finding && finding->evidence_count)
        subject = (struct subject){.object = finding->evidence->object, .path = finding->evidence->path};
    if (subject.object)
        view_push(screen, &yaml_view, subject, screen->view->snapshot);
    else
        screen_say(screen, STYLE_WARNING, "there is no object here to show");
}

static bool open_fix(struct screen *screen)
{
    struct subject selection = view_selection(screen->view);
    if (!selection.workload) {
        screen_say(screen, STYLE_WARNING, "there is no agent workload here to fix");
        return false;
    }
    struct subject subject = selection.row ? subject_of_row(selection.row) : subject_of_workload(selection.workload);
    view_push(screen, &fix_view, subject, screen->view->snapshot);
    return true;
}

static void perform(struct screen *screen, enum request request)
{
    struct view *view = screen->view;
    switch (request) {
    case REQUEST_OPEN:
        open_row(screen);
        break;
    case REQUEST_FILTER:
        screen_ask(screen, &filter_prompt, sa_buffer_text(&view->table.filter));
        break;
    case REQUEST_FIX:
        open_fix(screen);
        break;
    case REQUEST_EXPORT:
        /* Nothing is exported unseen. */
        if (view->ops == &fix_view || open_fix(screen))
            screen->view->ops->perform(screen->view, request);
        break;
    case REQUEST_SWITCH_RISKS:
    case REQUEST_SWITCH_FORM:
    case REQUEST_SWITCH_CLASS:
        view->ops->perform(view, request);
        break;
    case REQUEST_THREATS:
        open_threats(screen);
        break;
    case REQUEST_YAML:
        open_yaml(screen);
        break;
    case REQUEST_BACK:
        if (screen->loading)
            screen_cancel_refresh(screen);
        else
            go_back(screen, false);
        break;
    case REQUEST_LEAVE:
        go_back(screen, true);
        break;
    case REQUEST_COMMAND:
        screen_ask(screen, &command_prompt, "");
        break;
    case REQUEST_COVERAGE:
        toggle(screen, &coverage_view);
        break;
    case REQUEST_HELP:
        toggle(screen, &help_view);
        break;
    case REQUEST_DOWN:
    case REQUEST_UP:
    case REQUEST_PAGE_DOWN:
    case REQUEST_PAGE_UP:
    case REQUEST_TOP:
    case REQUEST_BOTTOM:
        view_move(view, request);
        break;
    case REQUEST_REFRESH:
        screen_refresh(screen);
        break;
    case REQUEST_QUIT:
        screen->quitting = true;
        break;
    }
}

static void close_prompt(struct screen *screen, bool accepted)
{
    /* The answer may ask the next question. */
    const struct prompt *prompt = screen->prompt;
    char *text = sa_buffer_take(&screen->typed);
    screen->prompt = NULL;
    prompt->answer(screen, accepted ? text : NULL);
    free(text);
}

static void press_in_prompt(struct screen *screen, int key)
{
    const struct prompt *prompt = screen->prompt;
    if (prompt->yes_or_no)
        close_prompt(screen, key == 'y' || key == 'Y');
    else if (key == PRESS_ENTER || key == PRESS_ESCAPE)
        close_prompt(screen, key == PRESS_ENTER);
    else if (prompt == &filter_prompt && (key == PRESS_UP || key == PRESS_DOWN))
        view_move(screen->view, key == PRESS_UP ? REQUEST_UP : REQUEST_DOWN);
    else if (input_edit(&screen->typed, key) && prompt->typed)
        prompt->typed(screen, sa_buffer_text(&screen->typed));
}

void actions_press(struct screen *screen, int key)
{
    static const unsigned ways_out = REQUEST_BIT(REQUEST_BACK) | REQUEST_BIT(REQUEST_LEAVE) | REQUEST_BIT(REQUEST_QUIT);
    line_clear(&screen->message);
    if (!screen->view) {
        screen->quitting = binding_find(key, ways_out) != NULL;
    } else if (screen->prompt) {
        press_in_prompt(screen, key);
    } else {
        const struct binding *binding = binding_find(key, view_requests(screen->view));
        if (binding)
            perform(screen, binding->request);
    }
}
