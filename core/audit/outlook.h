/* What one namespace's verdicts can depend on outside it, in a form in which two states of a cluster can be compared.
 * A check that learns anything else from another namespace's workloads or pods must add it here. */
#ifndef AUDIT_OUTLOOK_H
#define AUDIT_OUTLOOK_H

#include "audit/chapter.h"

/* It borrows its cluster, and compares objects by address, so that cluster must last as long. */
struct outlook {
    const struct sa_cluster *cluster;
    struct arena arena;
    struct span common;   /* what any verdict may rest on */
    struct map sandboxes; /* by namespace: a span of what a policy can tell of its sandboxes' pods */
};

struct outlook outlook_of(const struct scene *scene, const struct sa_audit *audit);
void outlook_finish(struct outlook *outlook);

/* Whether any chapter at all can hold. */
bool outlook_is_alike(const struct outlook *before, const struct outlook *now);
/* For two that are alike. */
bool outlook_has_same_sandboxes(const struct outlook *before, const struct outlook *now);
bool outlook_keeps(const struct outlook *before, const struct outlook *now, bool same_sandboxes,
                   const struct chapter *chapter);

#endif
