/* The contexts of a kubeconfig. */
#ifndef SANDAUDIT_CONTEXTS_H
#define SANDAUDIT_CONTEXTS_H

#include <stddef.h>

#include "sandaudit/error.h"

/* What is not set is empty. */
struct sa_context {
    const char *name;
    const char *cluster;
    const char *user;
};

struct sa_contexts {
    const struct sa_context *items; /* by name */
    size_t count;
};

/* With NULL, from where kubectl looks. Returns NULL if a file cannot be read. */
struct sa_contexts *sa_contexts_load(const char *kubeconfig, struct sa_error *error);
void sa_contexts_destroy(struct sa_contexts *contexts);

#endif
