/* The interactive auditor. Everything here belongs to the interface thread. */
#ifndef TUI_SCREEN_H
#define TUI_SCREEN_H

#include "options.h"
#include "screen/jobs.h"
#include "screen/loader.h"
#include "widgets/line.h"

struct screen;

/* A question in the footer. `answer` gets the text, or NULL if the user declines. */
struct prompt {
    const char *label;
    bool yes_or_no;
    void (*typed)(struct screen *screen, const char *text); /* may be NULL */
    void (*answer)(struct screen *screen, const char *text);
};

struct screen {
    const struct options *options;
    struct jobs jobs;

    struct loader *loader; /* NULL once it has ended */
    struct loader_news news;
    bool loading;              /* the loader has yet to deliver its first snapshot */
    struct snapshot *snapshot; /* the newest; NULL until the first */
    char *stale;               /* why that may be out of date, or NULL */

    struct view *view; /* the top of a stack linked by `parent`; NULL until the first snapshot */
    const struct prompt *prompt;
    struct sa_buffer typed;
    struct line message;   /* shown until the next key */
    struct saving *saving; /* an export that waits for an answer */
    bool quitting;
};

enum exit_status screen_run(const struct options *options);

/* Starts reading the source again, or stops doing so. */
void screen_refresh(struct screen *screen);
void screen_cancel_refresh(struct screen *screen);
void screen_say(struct screen *screen, enum style style, const char *format, ...) SA_PRINTF(3, 4);
void screen_ask(struct screen *screen, const struct prompt *prompt, const char *suggestion);

#endif
