/* Whether a pod runs behind a kernel of its own. */
#ifndef ANALYSIS_RUNTIME_H
#define ANALYSIS_RUNTIME_H

#include "analysis/pod.h"

struct runtime {
    enum match own_kernel;
    const char *reason;
    const struct field *class_name;
    const struct field *class; /* the RuntimeClass's root; NULL when it is not here */
    bool class_unseen;         /* it names a class that may exist without being here */
};

struct runtime runtime_of(const struct pod *pod);
/* For a handler or, failing that, a class's name. MATCH_MAYBE for one that is not known. */
enum match runtime_has_own_kernel(const char *name);

#endif
