/* The fix that the network checks share: a first policy for a pod that none isolates. */
#ifndef CHECKS_NETWORK_DEFAULT_DENY_H
#define CHECKS_NETWORK_DEFAULT_DENY_H

#include "checks/proposal.h"

void fix_egress(const struct pod *pod, struct proposal *proposal);
void fix_ingress(const struct pod *pod, struct proposal *proposal);

#endif
