/* Signs that an agent hands its code to a separate sandbox. */
#ifndef CHECKS_RBAC_DELEGATION_H
#define CHECKS_RBAC_DELEGATION_H

#include "analysis/pod.h"
#include "checks/verdict.h"

/* A pass for each sign that it creates a sandbox or calls one, and nothing else. */
void delegation_say(const struct pod *pod, struct verdict *verdict);

#endif
