/* The cluster as it would be after a plan, with every changed workload's pods replaced. */
#ifndef FIX_OVERLAY_H
#define FIX_OVERLAY_H

#include "analysis/scene.h"
#include "fix/plan.h"

/* `objects` gets, for each fix, the workload's object in the new cluster. */
struct sa_cluster *overlay_create(const struct plan *plan, const struct scene *scene,
                                  const struct sa_object **objects) SA_NEVER_NULL;

#endif
