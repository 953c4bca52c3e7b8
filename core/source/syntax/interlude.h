/* What stands between documents: separators, comments, kubectl's messages and the logs in a cluster-info dump. */
#ifndef SOURCE_SYNTAX_INTERLUDE_H
#define SOURCE_SYNTAX_INTERLUDE_H

#include "base/arena.h"
#include "base/map.h"
#include "source/syntax/fault.h"
#include "source/syntax/stream.h"

/* Zeroed at the start of a stream. */
struct interlude {
    bool had_separator; /* in the latest skip */
    struct arena arena;
    struct map logs; /* the set of containers whose log has been seen */
    size_t first_log_line;
    bool forgery_reported;
};

/* Moves to the next document, before its indentation, or to the end. After a fault it can be called again. */
bool interlude_skip(struct interlude *interlude, struct stream *stream, struct syntax_fault *fault);
void interlude_finish(struct interlude *interlude);

#endif
