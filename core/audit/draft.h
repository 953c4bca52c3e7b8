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
    SA_LIST(struct sa_opt_out) opt_outs;
    SA_LIST(struct sa_candidate) candidates;
    struct sa_waiver_use *waiver_uses;
};

/* Makes a problem of each field that the reader could not read, once. */
void draft_add_misreads(struct draft *draft, const struct reader *reader);
/* Adds the cluster's and the scene's problems and notes, and those on what the audit could not see. */
void draft_add_remarks(struct draft *draft, const struct scene *scene);
/* Folds the workloads, which are in their final order, into rows. */
void draft_add_rows(struct draft *draft);

#endif
