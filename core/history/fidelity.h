/* What masking costs a snapshot. In each function, `copy` is the snapshot of `source`, read back. */
#ifndef HISTORY_FIDELITY_H
#define HISTORY_FIDELITY_H

#include "base/arena.h"
#include "base/map.h"
#include "sandaudit/audit.h"

struct lost_roles {
    struct arena arena;
    struct map roles; /* by the address of the source's object */
};

/* Finds the workloads whose role is laxer in the copy, and notes each in `source`. Returns whether there is any. */
bool fidelity_find_lost_roles(struct sa_cluster *source, const struct sa_cluster *copy, struct lost_roles *lost);
/* SA_ROLE_NONE if it lost none. */
enum sa_role fidelity_lost_role(const struct lost_roles *lost, const struct sa_object *object);
void fidelity_finish(struct lost_roles *lost);

/* Adds a problem to `source` for each workload that fares better or worse in the copy. Returns whether there is any. */
bool fidelity_report_differences(struct sa_cluster *source, const struct sa_cluster *copy);

#endif
