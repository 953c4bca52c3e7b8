/* Adding to a YAML file that somebody else wrote. */
#ifndef REPORT_SPLICE_H
#define REPORT_SPLICE_H

#include <jansson.h>
#include <stdbool.h>

#include "sandaudit/text.h"

/* Appends `items` to the list under the top-level `key`, keeping every byte but a null that stood for the list.
 * Returns false, with `text` as it was, unless the result reads back as exactly that change. */
bool splice_append(struct sa_buffer *text, const char *key, json_t *items);
/* The same, but adds a member to the map at `position` in that list. */
bool splice_mark(struct sa_buffer *text, const char *key, size_t position, const char *name, json_t *value);

#endif
