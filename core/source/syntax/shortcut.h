/* Takes runs of plain items out of a YAML list before libyaml sees them.
 *
 * A line that starts like an item may lie within a quoted string, so a run is taken only after an item which libyaml
 * has been seen to begin and which is plain, and therefore ends where it seems to. The run's last item is left to
 * libyaml, so that it never stumbles while a run waits to be handed over. */
#ifndef SOURCE_SYNTAX_SHORTCUT_H
#define SOURCE_SYNTAX_SHORTCUT_H

#include "source/syntax/feed.h"
#include "source/syntax/sink.h"

struct taken_item {
    size_t end; /* in the text */
    size_t line;
};

/* A zeroed one is ready. */
struct shortcut {
    size_t begun_line; /* of the last item that libyaml began as a block map after its mark; the bridge sets it */
    size_t plain_line; /* of the last plain item that was fed */
    size_t next_line;  /* of the item after that one */
    struct sa_buffer text;
    SA_LIST(struct taken_item) items;
};

/* Call before each feed_read. */
void shortcut_take(struct shortcut *shortcut, struct feed *feed);
/* Call after the item that libyaml was reading has been handed over. */
void shortcut_hand_over(struct shortcut *shortcut, const struct sink *sink);
void shortcut_finish(struct shortcut *shortcut);

#endif
