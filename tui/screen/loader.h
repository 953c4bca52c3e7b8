/* Loads and audits on a thread of its own: files once, a live cluster for as long as it changes. */
#ifndef TUI_LOADER_H
#define TUI_LOADER_H

#include "options.h"
#include "screen/jobs.h"
#include "screen/snapshot.h"

struct loader;

struct loader_news {
    struct snapshot *snapshot; /* a new one, which the caller now holds; or NULL */
    bool ended;                /* no more will come */
    bool failed;               /* it ended with `error` */
    struct sa_error error;
    char activity[128];
    size_t objects;
};

bool loader_is_live(const struct options *options);
/* Whether the source can be read more than once, which a pipe cannot. */
bool loader_can_repeat(const struct options *options);

struct loader *loader_create(const struct options *options, struct jobs *jobs);
/* Cancels it, and does not wait for its thread. */
void loader_destroy(struct loader *loader);
/* Call after every wait. It also lends the terminal to a login plugin, and takes it back. */
void loader_poll(struct loader *loader, struct loader_news *news);

#endif
