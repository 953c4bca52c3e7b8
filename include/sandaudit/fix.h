/* Changes that mend failures, proven by auditing the changed cluster. */
#ifndef SANDAUDIT_FIX_H
#define SANDAUDIT_FIX_H

#include <stddef.h>

#include "sandaudit/audit.h"

/* Takes or leaves the changes of one class for one check, whatever `up_to` and `only` say. */
struct sa_fix_choice {
    const struct sa_object *workload;
    const struct sa_check *check;
    enum sa_fix_class fix_class;
    bool taken;
};

/* Each replaces the config's value, unless it is NULL. */
struct sa_fix_values {
    const char *runtime_class;
    const char *user;
    const char *cpu;
    const char *memory;
    const char *storage;
};

struct sa_fix_options {
    enum sa_fix_class up_to;
    const struct sa_check *const *only; /* none means all */
    size_t only_count;
    const struct sa_fix_choice *choices;
    size_t choice_count;
    struct sa_fix_values values;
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
    const char *example; /* YAML that shows what to write instead, or NULL */
};

struct sa_workload_fix {
    const struct sa_workload *workload;
    struct sa_score after; /* once every pod is replaced from the fixed template */
    enum sa_threat_state threats_after[SA_THREAT_COUNT];
    const struct sa_change *changes; /* those taken; this and the next are in checklist order */
    size_t change_count;
    const struct sa_change *offers; /* those that a choice could add */
    size_t offer_count;
    const struct sa_leftover *left;
    size_t left_count;
};

struct sa_plan {
    const struct sa_audit *audit;
    const struct sa_workload_fix *fixes; /* one for each workload asked for, in that order */
    size_t fix_count;
    size_t change_count; /* over all of them */
};

bool sa_fix_values_check(const struct sa_fix_values *values, struct sa_error *error);
/* Borrows `audit`, which other threads may read meanwhile. The values must have passed sa_fix_values_check. */
struct sa_plan *sa_plan_create(const struct sa_audit *audit, const struct sa_workload *const *workloads, size_t count,
                               const struct sa_fix_options *options);
void sa_plan_destroy(struct sa_plan *plan);

#endif
