/* The one form of a network policy. Each dialect is translated into it, and reach.h evaluates it. */
#ifndef ANALYSIS_NETWORK_POLICY_H
#define ANALYSIS_NETWORK_POLICY_H

#include "analysis/network/address.h"
#include "analysis/scene.h"

enum direction {
    INGRESS,
    EGRESS,
    DIRECTION_COUNT,
};

enum action {
    ACTION_ALLOW,
    ACTION_DENY,
    ACTION_PASS, /* on to the next tier */
};

struct pod_peer {
    const char *ns; /* the only namespace, or NULL to go by `namespaces` */
    struct selector namespaces;
    struct selector pods;
};

struct rule {
    enum action action;
    const struct field *origin;
    const char *name; /* "NetworkPolicy web, egress[0]" */
    bool any_peer;    /* then `addresses` holds them all */
    struct range_set addresses;
    SA_LIST(struct pod_peer) pod_peers;
    struct range_set ports;
    bool named_ports; /* which only a pod can have */
};

struct rule_list {
    bool isolates; /* what no rule in its tier matches is dropped */
    SA_LIST(struct rule) rules;
};

struct policy {
    const struct field *origin;
    const char *name;
    int tier; /* lower ones come first */
    struct selector subject;
    struct rule_list directions[DIRECTION_COUNT];
    bool generated;    /* a controller will make it, so it is not among the objects */
    const char *doubt; /* why it cannot be evaluated, or NULL */
};

struct policy_list {
    SA_LIST(const struct policy *) policies;
};

/* Those that may select pods of the namespace. With "", those that are cluster-wide. */
const struct policy_list *policies_in(struct scene *scene, const char *ns) SA_NEVER_NULL;

/* The dialects. They read through the scene's reader. */
void policy_from_plain(const struct field *root, struct policy *policy);
/* Returns false if the template's controller generates none. */
bool policy_from_sandbox_template(struct scene *scene, const struct field *root, struct policy *policy);
/* Reads a list of plain NetworkPolicy rules. */
void policy_add_plain_rules(struct policy *policy, enum direction direction, const struct field *list);

const char *direction_name(enum direction direction);
/* As JSON: the ingress rules that a SandboxTemplate gets unless it has its own. */
extern const char sandbox_template_default_ingress[];

#endif
