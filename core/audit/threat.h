/* What hostile code could do, from the verdicts that each threat rests on. */
#ifndef AUDIT_THREAT_H
#define AUDIT_THREAT_H

#include "audit/judge.h"
#include "sandaudit/audit.h"

/* Its message and checks live in the judgement's arena. */
struct sa_threat threat_of(const struct judgement *judgement, enum sa_threat_id id);
/* Whether a threat reads the check even for a role that is not scored on it. */
bool threat_always_needs(size_t check);
/* The first threat that rests on the check, or SA_THREAT_COUNT. */
enum sa_threat_id threat_resting_on(const struct sa_check *check);

#endif
