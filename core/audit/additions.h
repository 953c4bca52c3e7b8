/* What a controller adds to a pod that its resource does not show. */
#ifndef AUDIT_ADDITIONS_H
#define AUDIT_ADDITIONS_H

#include "audit/judge.h"

/* The judgement with each verdict that such an addition bears on made no better than it deserves. */
const struct judgement *additions_heed(const struct judgement *judgement) SA_NEVER_NULL;

#endif
