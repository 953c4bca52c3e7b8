#ifndef AUDIT_SCORE_H
#define AUDIT_SCORE_H

#include "audit/judge.h"
#include "sandaudit/audit.h"

struct sa_score score_of(const struct judgement *judgement);

/* What passing one more of the checks that fail would add to the score. */
struct gains {
    size_t by_severity[SA_SEVERITY_CRITICAL + 1];
};

struct gains score_gains(const struct sa_workload *workload);

#endif
