/* What the user can ask for. These tables drive dispatch, the footer and help alike. */
#ifndef TUI_BINDINGS_H
#define TUI_BINDINGS_H

#include <stddef.h>

struct view_ops;

enum request {
    REQUEST_OPEN,
    REQUEST_FILTER,
    REQUEST_FIX,
    REQUEST_EXPORT,
    REQUEST_SWITCH_RISKS,
    REQUEST_SWITCH_FORM,
    REQUEST_SWITCH_CLASS,
    REQUEST_THREATS,
    REQUEST_YAML,
    REQUEST_BACK,
    REQUEST_COMMAND,
    REQUEST_COVERAGE,
    REQUEST_DOWN,
    REQUEST_UP,
    REQUEST_PAGE_DOWN,
    REQUEST_PAGE_UP,
    REQUEST_TOP,
    REQUEST_BOTTOM,
    REQUEST_REFRESH,
    REQUEST_HELP,
    REQUEST_LEAVE,
    REQUEST_QUIT,
};

#define REQUEST_BIT(request) (1U << (unsigned)(request))

enum {
    MOST_KEYS = 3,
    MOST_NAMES = 3,
};

struct binding {
    enum request request;
    int keys[MOST_KEYS];
    const char *key_names;
    const char *hint; /* for the footer; NULL keeps it out */
    const char *help;
};

/* What can follow a colon. */
struct destination {
    const char *names[MOST_NAMES + 1];
    const struct view_ops *view; /* NULL quits */
    const char *help;
};

/* In the order of the footer and of help. Both return NULL past the end. */
const struct binding *binding_at(size_t index);
const struct destination *destination_at(size_t index);

/* The binding of `key` to one of `requests`, or NULL. */
const struct binding *binding_find(int key, unsigned requests);
/* The keys that ask for it, as help spells them. */
const char *binding_keys(enum request request);
const struct destination *destination_find(const char *name);

#endif
