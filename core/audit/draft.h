/* An audit while it is being made, and what holds its memory afterwards. */
#ifndef AUDIT_DRAFT_H
#define AUDIT_DRAFT_H

#include "analysis/scene.h"
#include "sandaudit/audit.h"

struct draft {
    struct sa_audit audit; /* first, so that an audit leads back to its draft */
    struct sa_cluster *cluster;
    struct arena arena;
    struct map texts; /* like strings are kept once */
    struct map problems_seen;
    SA_LIST(struct sa_problem) problems;
    SA_LIST(const char *) notes;
    SA_LIST(struct chapter *) chapters;
    struct sa_waiver_use *waiver_uses;
};

/* Takes over the cluster. Add a chapter for each namespace, and conclude. */
struct draft *draft_create(struct sa_cluster *cluster, const struct sa_audit_options *options,
                           const struct scene *scene) SA_NEVER_NULL;
/* Moves `run`, which starts zeroed, to the workloads of the next namespace that has any to judge. */
bool draft_next_namespace(const struct scene *scene, struct workload_list *run);
/* Destroys the scene. */
struct sa_audit *draft_conclude(struct draft *draft, struct scene *scene) SA_NEVER_NULL;

/* Makes a problem of each field that the reader could not read, once. */
void draft_add_misreads(struct draft *draft, const struct reader *reader);
/* Adds the cluster's and the scene's problems and notes, and those on what the audit could not see. */
void draft_add_remarks(struct draft *draft, const struct scene *scene);
/* Folds the workloads, which are in their final order, into rows. */
void draft_add_rows(struct draft *draft);

#endif
