/* Labels by which a new policy selects one workload's pods and none of its neighbours'. */
#ifndef CHECKS_NETWORK_SUBJECT_H
#define CHECKS_NETWORK_SUBJECT_H

#include "checks/proposal.h"

#define WORKLOAD_LABEL "sandaudit/workload"

struct subject {
    json_t *labels;   /* a new reference */
    const char *name; /* valid as the start of an object's name */
};

/* Where the template's own labels will not do, adds the edit that labels it to the current change. */
struct subject subject_of(const struct pod *pod, struct proposal *proposal);
/* Always labels the template, with WORKLOAD_LABEL and the subject's name. */
struct subject subject_by_label(const struct pod *pod, struct proposal *proposal);

#endif
