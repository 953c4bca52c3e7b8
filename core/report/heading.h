/* The comment that heads a workload's part of a plan. */
#ifndef REPORT_HEADING_H
#define REPORT_HEADING_H

#include "sandaudit/fix.h"
#include "sandaudit/text.h"

/* Its name, its scores, the changes with their risks, and what is left. */
void heading_add(const struct sa_workload_fix *fix, struct sa_buffer *out);

#endif
