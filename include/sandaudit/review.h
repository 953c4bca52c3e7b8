/* What a review asks, and what a reviewer can decide. */
#ifndef SANDAUDIT_REVIEW_H
#define SANDAUDIT_REVIEW_H

#include "sandaudit/config.h"

/* One that no API can answer. */
struct sa_question {
    const char *id;
    const char *text;
    const char *why;
};

enum sa_outcome {
    SA_OUTCOME_OPEN, /* nothing is decided yet */
    SA_OUTCOME_FIX,
    SA_OUTCOME_WAIVE,
    SA_OUTCOME_NOTE,
    SA_OUTCOME_SKIP,
    SA_OUTCOME_ROLE,
    SA_OUTCOME_YES,
    SA_OUTCOME_NO,
    SA_OUTCOME_COUNT,
};

/* NULL past the end. */
const struct sa_question *sa_question_at(size_t index);
const char *sa_outcome_name(enum sa_outcome outcome);
/* Whether it is a day of the calendar, written as 2030-01-31. */
bool sa_text_is_day(const char *text);
/* Each holder destroys it. NULL for NULL. */
struct sa_review *sa_review_share(const struct sa_review *review);

#endif
