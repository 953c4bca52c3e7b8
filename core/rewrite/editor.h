/* The splices that turn a written object into another, unless anchors would carry the change elsewhere. */
#ifndef REWRITE_EDITOR_H
#define REWRITE_EDITOR_H

#include "rewrite/manifest.h"
#include "rewrite/reshape.h"

/* Each returns NULL, or the reason for refusing. */

/* `old` is what the place holds. */
const char *editor_change(const struct sheet *sheet, const struct place *place, json_t *old, json_t *new);
/* Adds items to the list that the place is in, before and after it. */
const char *editor_insert_around(const struct sheet *sheet, const struct place *place, const json_t *before,
                                 const json_t *after);

#endif
