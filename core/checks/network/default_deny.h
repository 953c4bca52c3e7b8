/* The fix that the network checks share: a first policy for a pod that none isolates, else narrower rules. */
#ifndef CHECKS_NETWORK_DEFAULT_DENY_H
#define CHECKS_NETWORK_DEFAULT_DENY_H

#include "checks/proposal.h"

void fix_egress(const struct pod *pod, struct proposal *proposal);
void fix_metadata(const struct pod *pod, struct proposal *proposal);
void fix_ingress(const struct pod *pod, struct proposal *proposal);

/* Whether the profile lets it reach nothing at all. */
bool is_sealed(const struct pod *pod);
/* These give new references: the NetworkPolicy rules that a fix leaves it, or NULL for none; and its ports. */
json_t *kept_egress(const struct pod *pod);
json_t *served_ports(const struct pod *pod);

#endif
