#ifndef AUDIT_SCORE_H
#define AUDIT_SCORE_H

#include "audit/judge.h"
#include "sandaudit/audit.h"

struct sa_score score_of(const struct judgement *judgement);

#endif
