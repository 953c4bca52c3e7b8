/* What a plan holds beyond its public part: the objects as its edits would leave them. */
#ifndef FIX_PLAN_H
#define FIX_PLAN_H

#include "analysis/workload_kind.h"
#include "sandaudit/fix.h"

/* The trees are NULL when the workload's own object stays as it is. They are not masked. */
struct revision {
    json_t *before;
    json_t *after;
};

struct creation {
    json_t *tree;
    const struct sa_workload *first_for;
    size_t workload_count;
};

struct plan {
    struct sa_plan summary; /* first, so that it leads back here */
    struct arena arena;
    struct revision *revisions; /* one for each fix */
    SA_LIST(struct creation *) creations;
};

const struct plan *plan_of(const struct sa_plan *summary) SA_NEVER_NULL;

#endif
