/* Whether a scope in the config or a review means a workload. */
#ifndef ANALYSIS_TARGET_H
#define ANALYSIS_TARGET_H

#include "analysis/pod.h"

bool target_means(const struct target *target, struct scene *scene, struct workload *workload);
/* By its own labels, its template's or its pods'. */
bool workload_is_selected(const struct selector *selector, struct scene *scene, struct workload *workload);

#endif
