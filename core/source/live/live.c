#include "source/live/live.h"

#include <stdlib.h>

#include "sandaudit/watch.h"

struct sa_watch {
    const struct sa_source *source;
    const struct sa_monitor *monitor;
};

struct sa_cluster *live_load(const struct sa_source *source, const struct sa_monitor *monitor, struct sa_error *error)
{
    (void)source;
    (void)monitor;
    sa_error_set(error, "this build cannot read a live cluster yet; use -f or --demo");
    return NULL;
}

struct sa_watch *sa_watch_create(const struct sa_source *source, const struct sa_monitor *monitor)
{
    struct sa_watch *watch = sa_alloc(1, sizeof *watch);
    *watch = (struct sa_watch){source, monitor};
    return watch;
}

void sa_watch_destroy(struct sa_watch *watch)
{
    free(watch);
}

struct sa_cluster *sa_watch_next(struct sa_watch *watch, struct sa_error *error)
{
    return live_load(watch->source, watch->monitor, error);
}
