/* Writing what is on screen to a file: it asks where, and asks again before it replaces one. */
#ifndef TUI_EXPORT_H
#define TUI_EXPORT_H

#include "screen/screen.h"

/* Copies `text`. The file name that it suggests is made of `stem`, which may hold anything, and `suffix`. */
void export_offer(struct screen *screen, const char *stem, const char *suffix, const char *text);
void export_discard(struct saving *saving);

#endif
