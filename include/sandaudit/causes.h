/* An audit's failures grouped by cause, and ranked by what mending each would gain. */
#ifndef SANDAUDIT_CAUSES_H
#define SANDAUDIT_CAUSES_H

#include "sandaudit/audit.h"

struct sa_cause {
    const struct sa_check *check;
    /* The policy, binding, class or namespace at fault; NULL where each workload needs the change for itself. */
    const struct sa_object *object;
    const struct sa_workload *const *workloads; /* worst first */
    size_t workload_count;
    size_t gain;           /* points over all of them, if this check passed and nothing else changed */
    enum sa_fix_class fix; /* the most disruptive among them */
};

struct sa_causes {
    const struct sa_cause *items; /* the greatest gain first */
    size_t count;
};

/* Borrows `audit`. */
struct sa_causes *sa_causes_create(const struct sa_audit *audit);
void sa_causes_destroy(struct sa_causes *causes);

#endif
