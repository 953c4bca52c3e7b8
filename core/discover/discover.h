/* Finding the agent workloads among the ordinary ones. */
#ifndef DISCOVER_DISCOVER_H
#define DISCOVER_DISCOVER_H

#include "analysis/scene.h"
#include "sandaudit/options.h"

#define ROLE_KEY "sandaudit/role"

/* A scene whose workloads have their roles and scope. It borrows the cluster. */
struct scene *discover(const struct sa_cluster *cluster, const struct sa_audit_options *options) SA_NEVER_NULL;

#endif
