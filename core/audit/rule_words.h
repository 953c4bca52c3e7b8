/* What a network policy does, in words. */
#ifndef AUDIT_RULE_WORDS_H
#define AUDIT_RULE_WORDS_H

#include "analysis/network/policy.h"

/* A sentence for each rule, and one for what becomes of the rest in each direction. */
const char *const *rule_words(const struct policy *policy, size_t *count, struct arena *arena);

#endif
