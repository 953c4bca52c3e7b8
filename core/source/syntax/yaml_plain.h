/* A quick reader for list items in the plain block style that kubectl prints. It gives the bridge's text to the byte,
 * in a fraction of libyaml's time, and declines anything else: comments, anchors, brackets, escapes, non-ASCII. */
#ifndef SOURCE_SYNTAX_YAML_PLAIN_H
#define SOURCE_SYNTAX_YAML_PLAIN_H

#include "base/span.h"

enum {
    PLAIN_ITEM_BYTES = 64 * 1024
};

/* How an item starts its line. */
#define PLAIN_ITEM_MARK "- "

struct plain_item {
    size_t length; /* 0 if it was declined */
    size_t lines;
};

/* Adds the map that starts at `text` with the mark, if the next item's mark follows it before `end`. */
struct plain_item yaml_plain_read(const char *text, const char *end, struct sa_buffer *out);

#endif
