#include "screen/export.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "sandaudit/file.h"

enum {
    LONGEST_STEM = 120
};

struct saving {
    struct screen *screen;
    char *text;
    char *path;
    bool may_replace;
    enum {
        EXPORT_WRITTEN,
        EXPORT_EXISTS,
        EXPORT_FAILED,
    } outcome;
    struct sa_error error;
};

void export_discard(struct saving *saving)
{
    if (!saving)
        return;
    free(saving->text);
    free(saving->path);
    free(saving);
}

static void write_file(void *data)
{
    struct saving *saving = data;
    struct stat status;
    if (!saving->may_replace && lstat(saving->path, &status) == 0)
        saving->outcome = EXPORT_EXISTS;
    else if (sa_file_write(saving->path, saving->text, strlen(saving->text), &saving->error))
        saving->outcome = EXPORT_WRITTEN;
    else
        saving->outcome = EXPORT_FAILED;
}

static void answer_path(struct screen *screen, const char *path);
static void answer_replace(struct screen *screen, const char *yes);
static const struct prompt path_prompt = {.label = "export to: ", .answer = answer_path};
static const struct prompt replace_prompt = {
    .label = "replace it? (y/n) ", .yes_or_no = true, .answer = answer_replace};

static void report_outcome(void *data)
{
    struct saving *saving = data;
    struct screen *screen = saving->screen;
    if (saving->outcome == EXPORT_WRITTEN) {
        screen_say(screen, STYLE_PASS, "wrote %s", saving->path);
    } else if (saving->outcome == EXPORT_FAILED) {
        screen_say(screen, STYLE_FAIL, "not written: %s", saving->error.message);
    } else if (screen->prompt) {
        screen_say(screen, STYLE_FAIL, "not written: %s exists", saving->path);
    } else {
        screen_say(screen, STYLE_WARNING, "%s exists", saving->path);
        screen->saving = saving;
        screen_ask(screen, &replace_prompt, "");
        return;
    }
    export_discard(saving);
}

static void proceed(struct screen *screen, bool wanted)
{
    if (wanted) {
        jobs_start(&screen->jobs, write_file, report_outcome, screen->saving);
    } else {
        screen_say(screen, STYLE_TEXT, "nothing was written");
        export_discard(screen->saving);
    }
    screen->saving = NULL;
}

static void answer_path(struct screen *screen, const char *path)
{
    const char *home = getenv("HOME");
    if (path)
        screen->saving->path =
            home && sa_text_starts_with(path, "~/") ? sa_format("%s%s", home, path + 1) : sa_copy(path);
    proceed(screen, path && *path);
}

static void answer_replace(struct screen *screen, const char *yes)
{
    screen->saving->may_replace = true;
    proceed(screen, yes != NULL);
}

void export_offer(struct screen *screen, const char *stem, const char *suffix, const char *text)
{
    static const char harmless[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-";
    struct sa_buffer name = {0};
    for (size_t i = 0; stem[i] && i < LONGEST_STEM; i++)
        sa_buffer_add_bytes(&name, strchr(harmless, stem[i]) ? stem + i : "_", 1);
    sa_buffer_add(&name, suffix);
    screen->saving = sa_alloc(1, sizeof *screen->saving);
    *screen->saving = (struct saving){.screen = screen, .text = sa_copy(text)};
    screen_ask(screen, &path_prompt, name.data);
    sa_buffer_finish(&name);
}
