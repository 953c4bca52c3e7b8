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
    size_t grades[sizeof SA_GRADES - 1];
    const char *quota; /* "pods 20, limits.cpu 8", or NULL when no ResourceQuota was seen */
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
    const char *const *rules; /* "allows egress to 10.0.0.0/8 on TCP 443" */
    size_t rule_count;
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

/* The rest are for one thread at a time. */

struct sa_selected {
    const struct sa_object *object;
    bool surely; /* false where it depends on labels that are not known */
};

/* The workloads that the entry's policy selects. The caller frees the array. */
struct sa_selected *sa_inventory_selected_by(struct sa_inventory *inventory, const struct sa_policy_entry *entry,
                                             size_t *count);
/* The object's top owner, or NULL if it has none here. */
const struct sa_object *sa_inventory_owner(const struct sa_inventory *inventory, const struct sa_object *object);
/* This cluster's object of the same kind, namespace and name as one of another cluster; or NULL. */
const struct sa_object *sa_inventory_counterpart(const struct sa_inventory *inventory, const struct sa_object *object);

/* A label selector, as kubectl's -l takes it. NULL if the text is none. */
struct sa_selector *sa_selector_create(const char *text, struct sa_error *error);
void sa_selector_destroy(struct sa_selector *selector);
/* A workload also matches by its pods' labels. */
bool sa_inventory_matches(struct sa_inventory *inventory, const struct sa_selector *selector,
                          const struct sa_object *object);

#endif
