/* The variants of a pod that admission should refuse, and the same pod put right. */
#ifndef ANALYSIS_ADMISSION_TRIAL_H
#define ANALYSIS_ADMISSION_TRIAL_H

#include "analysis/admission/gate.h"
#include "analysis/admission/guard.h"

struct variant {
    const char *what;     /* "with no runtime class" */
    const char *harmless; /* why accepting it may do no harm, or NULL */
    struct cel_value spec;
};

/* The specs have been through the mutations. */
struct trial {
    SA_LIST(struct variant) variants;
    SA_LIST(struct cel_value) right; /* accepting any one of them will do */
    const char *gap;                 /* why there may be other variants, or NULL */
};

struct trial trial_for(enum guard guard, const struct gate *gate, struct cel_value spec, struct arena *arena);

#endif
