/* All that stands between a new pod and one namespace. */
#ifndef ANALYSIS_ADMISSION_GATE_H
#define ANALYSIS_ADMISSION_GATE_H

#include "analysis/admission/mutation.h"
#include "analysis/admission/policy.h"
#include "analysis/admission/scope.h"

/* A policy with one Deny binding and one parameter, or a webhook. */
struct barrier {
    const char *name;           /* "policy NAME" or "webhook NAME" */
    const struct field *source; /* the binding's spec, or the webhook */
    const struct admission_policy *policy;
    struct admission_scope scope;
    struct cel_value params;
    bool lacks_params; /* so it fails for every pod */
    const char *doubt; /* why it may not be in force, or NULL */
};

struct barriers {
    SA_LIST(struct barrier) list;
};

struct gate {
    const struct field *namespace; /* its root; NULL when it is not here */
    struct cel_value namespace_value;
    struct cel_value request;
    struct mutations mutations;
    struct barriers policies;
    struct barriers webhooks;
    const struct field *lenient; /* the actions of a binding that would be among them if it denied, or NULL */
    const char *gap;             /* why there may be other barriers, or NULL */
};

/* It lives in the scene. */
const struct gate *gate_of(struct scene *scene, const char *ns) SA_NEVER_NULL;

#endif
