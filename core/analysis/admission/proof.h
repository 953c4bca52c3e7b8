/* Whether policies are proven to refuse one variant of a pod for what is wrong with it. */
#ifndef ANALYSIS_ADMISSION_PROOF_H
#define ANALYSIS_ADMISSION_PROOF_H

#include "analysis/admission/hearing.h"
#include "analysis/admission/trial.h"

struct proof {
    struct admission_answer answer;
    const struct barrier *barrier; /* that refuses it, or might; else NULL */
};

/* `own` is the pod's identity. A proof must also hold under every other that its creator could pick. */
struct proof proof_for(const struct gate *gate, const struct trial *trial, const struct variant *variant,
                       const struct identity *own, struct cel_run *run);

#endif
