/* The namespaces, pods and network policies in an audit's scope, each sorted by namespace and name. */
#ifndef SANDAUDIT_INVENTORY_H
#define SANDAUDIT_INVENTORY_H

#include <stddef.h>

#include "sandaudit/audit.h"

struct sa_namespace_entry {
    const char *name;
    const struct sa_object *object; /* NULL when only its contents were seen */
    const char *pod_security;       /* the level enforced, or NULL */
    size_t pods;
    size_t policies;
    size_t workloads;                /* those judged */
    const struct sa_workload *worst; /* NULL when none is */
};

struct sa_pod_entry {
    const struct sa_object *object;
    const struct sa_object *owner;      /* its top owner, or the pod itself */
    const struct sa_workload *workload; /* NULL when it is ordinary */
    const char *phase;                  /* this and the next two may be NULL */
    const char *node;
    const char *runtime_class;
};

struct sa_policy_entry {
    const struct sa_object *object; /* a policy, or the resource whose controller generates one */
    const char *selects;
    const char *ingress; /* "not isolated", "deny all", "2 rules" or "not evaluated" */
    const char *egress;
};

struct sa_inventory {
    const struct sa_namespace_entry *namespaces;
    size_t namespace_count;
    const struct sa_pod_entry *pods;
    size_t pod_count;
    const struct sa_policy_entry *policies;
    size_t policy_count;
};

/* Borrows `audit`. */
struct sa_inventory *sa_inventory_create(const struct sa_audit *audit);
void sa_inventory_destroy(struct sa_inventory *inventory);

#endif
