/* Which agent workloads may start pods where. */
#ifndef ANALYSIS_RBAC_CREATORS_H
#define ANALYSIS_RBAC_CREATORS_H

#include "analysis/scene.h"

/* The first in the scene's order that has a role other than sandbox and may create pods there, or NULL. */
const struct workload *creator_in(struct scene *scene, const char *ns);

#endif
