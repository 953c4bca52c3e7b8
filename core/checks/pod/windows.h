#ifndef CHECKS_POD_WINDOWS_H
#define CHECKS_POD_WINDOWS_H

#include "checks/proposal.h"

/* The API server refuses the Linux settings on a pod that says it is for Windows, and a Windows node has none. */
static inline bool declines_for_windows(const struct pod *pod, struct proposal *proposal)
{
    bool windows = field_is(field_get(pod->spec, "os.name"), "windows") ||
                   field_is(field_key(field_get(pod->spec, "nodeSelector"), "kubernetes.io/os"), "windows");
    if (windows)
        propose_manual(proposal, "the fix is for Linux, and this is a Windows pod");
    return windows;
}

#endif
