/* Changes that mend failures, proven by auditing the changed cluster. */
#ifndef SANDAUDIT_FIX_H
#define SANDAUDIT_FIX_H

#include <stddef.h>

#include "sandaudit/audit.h"

struct sa_fix_options {
    enum sa_fix_class up_to;
    const struct sa_check *const *only; /* none means all */
    size_t only_count;
};

struct sa_change {
    const struct sa_check *check;
    enum sa_fix_class fix_class;
    const char *summary;
    const char *risk; /* what may break, and how that would show */
};

/* A failure that the plan leaves. */
struct sa_leftover {
    const struct sa_check *check;
    const char *reason;
};

struct sa_workload_fix {
    const struct sa_workload *workload;
    struct sa_score after; /* once every pod is replaced from the fixed template */
    const struct sa_change *changes;
    size_t change_count;
    const struct sa_leftover *left;
    size_t left_count;
};

struct sa_plan {
    const struct sa_audit *audit;
    const struct sa_workload_fix *fixes; /* one for each workload asked for, in that order */
    size_t fix_count;
    size_t change_count; /* over all of them */
};

/* Borrows `audit`, which other threads may read meanwhile. */
struct sa_plan *sa_plan_create(const struct sa_audit *audit, const struct sa_workload *const *workloads, size_t count,
                               const struct sa_fix_options *options);
void sa_plan_destroy(struct sa_plan *plan);

#endif
