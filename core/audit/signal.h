/* What is worth knowing about a workload beside its grade. */
#ifndef AUDIT_SIGNAL_H
#define AUDIT_SIGNAL_H

#include "audit/judge.h"

size_t signal_count(void);
/* Returns the signal's id. It says nothing in `said` unless it holds. */
const char *signal_ask(size_t index, const struct judgement *judgement, struct verdict *said) SA_NEVER_NULL;
/* Why its next pod could not start, or NULL. */
const char *signal_cannot_start(const struct judgement *judgement);

#endif
