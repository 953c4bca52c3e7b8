/* A review's decisions. */
#ifndef CONFIG_REVIEW_H
#define CONFIG_REVIEW_H

#include "config/settings.h"
#include "config/target.h"
#include "sandaudit/config.h"

struct waiver {
    struct sa_waiver about;
    struct target target;
};

/* To a question that no API can answer. */
struct answer {
    const char *question;
    const char *author;
    bool yes;
};

struct review_note {
    struct target target;
    const char *text;
    const char *author;
};

struct sa_review {
    struct settings settings;
    SA_LIST(struct waiver) waivers;
    SA_LIST(struct answer) answers;
    SA_LIST(struct review_note) notes;
    struct role_rules roles;
};

extern const struct sa_review review_empty;

/* The last answer to the question, or NULL. */
const struct answer *review_answer(const struct sa_review *review, const char *question);

#endif
