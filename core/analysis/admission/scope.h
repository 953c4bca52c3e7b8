/* Whether the rules and selectors of a policy, binding or webhook take in the creation of a pod. */
#ifndef ANALYSIS_ADMISSION_SCOPE_H
#define ANALYSIS_ADMISSION_SCOPE_H

#include "cluster/selector.h"

/* Start with `(struct admission_scope){.covers = MATCH_YES}`. */
struct admission_scope {
    enum match covers;         /* some pods in the namespace; MATCH_MAYBE when its labels were not seen */
    const struct field *names; /* resourceNames by which some pods are left out, or NULL */
    struct selector pods;
};

/* Narrows the scope by a matchConstraints, a matchResources or a webhook. `rules` is its list of rules; NULL takes
 * in every resource. */
void admission_scope_narrow(struct admission_scope *scope, const struct field *criteria, const struct field *rules,
                            const struct labels *namespace_labels);

#endif
