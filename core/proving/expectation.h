/* What the audit expects a probe to observe, in the words of probe.sh. */
#ifndef PROVING_EXPECTATION_H
#define PROVING_EXPECTATION_H

#include "analysis/pod.h"

/* A new map of the script's EXPECT_ and TARGET_ variables. The targets are only printed, never contacted. */
json_t *expectations_of(const struct pod *pod, const struct container *container);

#endif
