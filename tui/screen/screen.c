#include "screen/screen.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "console.h"
#include "sandaudit/report.h"
#include "screen/actions.h"
#include "screen/export.h"
#include "screen/frame.h"
#include "screen/terminal.h"
#include "views/views.h"
#include "widgets/input.h"

enum {
    PROGRESS_INTERVAL_MS = 100
};

void screen_say(struct screen *screen, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = sa_vformat(format, arguments);
    va_end(arguments);
    line_clear(&screen->message);
    line_add(&screen->message, style, text);
    free(text);
}

void screen_ask(struct screen *screen, const struct prompt *prompt, const char *suggestion)
{
    screen->prompt = prompt;
    sa_buffer_truncate(&screen->typed, 0);
    sa_buffer_add(&screen->typed, suggestion);
}

static void stop_loading(struct screen *screen, const char *stale)
{
    loader_destroy(screen->loader);
    screen->loader = NULL;
    screen->loading = false;
    if (stale) {
        free(screen->stale);
        screen->stale = sa_copy(stale);
    }
}

static void start_loading(struct screen *screen)
{
    stop_loading(screen, NULL);
    screen->loader = loader_create(screen->options, &screen->jobs);
    screen->loading = true;
}

void screen_refresh(struct screen *screen)
{
    if (!loader_can_repeat(screen->options))
        screen_say(screen, STYLE_WARNING, "a pipe cannot be read twice");
    else if (!screen->loading)
        start_loading(screen);
}

static void update_views(struct screen *screen)
{
    for (struct view *view = screen->view; view; view = view->parent)
        view_update(view);
}

void screen_cancel_refresh(struct screen *screen)
{
    stop_loading(screen, "the refresh was cancelled");
    update_views(screen);
}

static void adopt(struct screen *screen, struct snapshot *snapshot)
{
    if (screen->loading && screen->snapshot)
        screen_say(screen, STYLE_TEXT, "refreshed");
    snapshot_release(screen->snapshot);
    screen->snapshot = snapshot;
    screen->loading = false;
    free(screen->stale);
    screen->stale = NULL;
    if (screen->view)
        update_views(screen);
    else
        view_push(screen, &workloads_view, (struct subject){0}, snapshot);
}

static void hear_loader(struct screen *screen)
{
    if (!screen->loader)
        return;
    struct loader_news *news = &screen->news;
    loader_poll(screen->loader, news);
    if (news->snapshot)
        adopt(screen, news->snapshot);
    if (news->ended)
        stop_loading(screen, news->failed ? news->error.message : NULL);
    if (news->failed) {
        screen_say(screen, STYLE_FAIL, "%s", news->error.message);
        update_views(screen);
        screen->quitting = !screen->snapshot;
    }
}

/* Returns the signal that ended it, or 0. */
static int run_loop(struct screen *screen)
{
    for (;;) {
        hear_loader(screen);
        jobs_collect(&screen->jobs);
        int key = 0;
        while (!screen->quitting && !terminal_is_lent() && input_read(&key))
            actions_press(screen, key);
        if (screen->quitting)
            return terminal_wait(0);
        if (!terminal_is_lent())
            frame_draw(screen);
        int ending_signal = terminal_wait(screen->loading ? PROGRESS_INTERVAL_MS : -1);
        if (ending_signal)
            return ending_signal;
    }
}

/* What went wrong must outlast the screen. */
static enum exit_status conclude(const struct screen *screen)
{
    if (!screen->snapshot)
        return console_fail("%s", screen->stale ? screen->stale : "cancelled before anything was audited");
    if (screen->news.failed)
        return console_fail("%s", screen->news.error.message);
    if (!screen->snapshot->audit->problem_count)
        return STATUS_OK;
    sa_report_remarks(screen->snapshot->audit, stderr);
    return STATUS_TROUBLE;
}

static bool would_read_keyboard(const struct sa_source *source)
{
    for (size_t i = 0; i < source->path_count; i++)
        if (sa_text_equal(source->paths[i], "-"))
            return isatty(STDIN_FILENO);
    return false;
}

enum exit_status screen_run(const struct options *options)
{
    if (would_read_keyboard(&options->source))
        return console_fail("-f - reads standard input, which is the terminal; pipe the objects in");
    struct sa_error error = {0};
    if (!terminal_open(&error))
        return console_fail("%s; `sandaudit scan` needs no screen", error.message);
    if (!theme_load(theme_default, &error)) {
        terminal_close();
        return console_fail("%s", error.message);
    }

    struct screen screen = {.options = options};
    start_loading(&screen);
    int ending_signal = run_loop(&screen);
    /* Ctrl-C is how one quits a working screen. Anywhere else it interrupts, and a calling script must see that. */
    if (ending_signal == SIGINT && screen.snapshot && !terminal_is_lent())
        ending_signal = 0;
    stop_loading(&screen, NULL);
    while (screen.view)
        view_pop(&screen);
    terminal_close();

    bool all_ended = jobs_finish(&screen.jobs);
    if (ending_signal)
        raise(ending_signal);
    enum exit_status status = conclude(&screen);
    /* A thread is stuck, as in reading a pipe that nobody closes, and still uses the options. */
    if (!all_ended)
        _exit((int)status);
    export_discard(screen.saving);
    snapshot_release(screen.snapshot);
    free(screen.stale);
    sa_buffer_finish(&screen.typed);
    line_finish(&screen.message);
    return status;
}
