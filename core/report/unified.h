/* Unified diffs. */
#ifndef REPORT_UNIFIED_H
#define REPORT_UNIFIED_H

#include "sandaudit/text.h"

/* Adds the hunks, without file names. Each text is empty or ends in a line break. */
void unified_add(const char *before, const char *after, struct sa_buffer *out);

#endif
