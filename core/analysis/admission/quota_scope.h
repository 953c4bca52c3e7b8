/* Whether a ResourceQuota's scopes take in a pod. */
#ifndef ANALYSIS_ADMISSION_QUOTA_SCOPE_H
#define ANALYSIS_ADMISSION_QUOTA_SCOPE_H

#include "analysis/pod.h"

/* `spec` is the quota's. Sets `scoped` if it has any scope. */
enum match quota_covers(const struct pod *pod, const struct field *spec, bool *scoped);

#endif
