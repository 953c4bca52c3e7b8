/* The Pod Security level that a namespace enforces. */
#ifndef ANALYSIS_ADMISSION_STANDARD_H
#define ANALYSIS_ADMISSION_STANDARD_H

#include "analysis/admission/admission.h"

/* Whether that level would refuse the pod as it stands. */
struct admission_answer standard_refuses(const struct pod *pod);

#endif
