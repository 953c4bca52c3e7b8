/* The common part of RE2's syntax, over ASCII. The C library's matcher has another syntax and no bound on its time. */
#ifndef ANALYSIS_CEL_REGEX_H
#define ANALYSIS_CEL_REGEX_H

#include "analysis/cel/cel.h"

struct regex_span {
    size_t start;
    size_t end;
};

/* NULL for a pattern that is invalid, too large or beyond that part. */
const struct regex *regex_compile(const char *pattern, struct cel_run *run);
/* The first match from `from` on, as Go would choose it. False too when the steps run out. */
bool regex_find(const struct regex *regex, const char *text, size_t from, struct regex_span *found,
                struct cel_run *run);

#endif
