/* The roles that a workload has without any weighing: by a label, and by a kind. */
#ifndef DISCOVER_DECLARATION_H
#define DISCOVER_DECLARATION_H

#include "analysis/scene.h"

struct declaration {
    enum sa_role role; /* the strictest that is declared */
    const struct sa_object *object;
    bool on_template;

    enum sa_role proven; /* by its own kind or an owner's */
    const char *proving_kind;
    const char *proving_owner; /* NULL for its own kind */
};

/* Adds the custom resources above the workload to `owners`, by their addresses. */
struct declaration declaration_of(struct scene *scene, const struct workload *workload, struct map *owners);
/* By the object alone. */
struct declaration declaration_on(struct scene *scene, const struct sa_object *object);

#endif
