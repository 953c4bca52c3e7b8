/* The verdicts on the workloads of one namespace. Successive audits share a chapter for as long as it holds. */
#ifndef AUDIT_CHAPTER_H
#define AUDIT_CHAPTER_H

#include "audit/draft.h"

struct chapter {
    atomic_size_t references;
    struct arena arena;
    const char *ns;
    SA_LIST(struct sa_workload) workloads; /* in the scene's order */
    struct peers peers;
    SA_LIST(const struct sa_object *) cited_elsewhere; /* evidence in other namespaces */
};

/* Judges those of one namespace's workloads that are in scope and have a role. */
struct chapter *chapter_create(struct draft *draft, struct scene *scene, struct workload_list workloads) SA_NEVER_NULL;
struct chapter *chapter_share(struct chapter *chapter) SA_NEVER_NULL;
void chapter_release(struct chapter *chapter);

/* As kubectl abbreviates it. */
const char *short_kind_of(const struct sa_object *object, struct arena *arena) SA_NEVER_NULL;

#endif
