/* Labels by which a new policy selects one workload's pods and none of its neighbours'. */
#ifndef CHECKS_NETWORK_SUBJECT_H
#define CHECKS_NETWORK_SUBJECT_H

#include "checks/proposal.h"

struct subject {
    json_t *labels;   /* a new reference */
    const char *name; /* valid as the start of an object's name */
};

/* Where the template's own labels will not do, adds the edit that labels it to the current change. */
struct subject subject_of(const struct pod *pod, struct proposal *proposal);

#endif
