/* A plan carried out in the manifests themselves. Every byte outside the edits stays. */
#ifndef SANDAUDIT_REWRITE_H
#define SANDAUDIT_REWRITE_H

#include <stdbool.h>
#include <stddef.h>

#include "sandaudit/fix.h"
#include "sandaudit/source.h"
#include "sandaudit/text.h"

enum sa_rewrite_target {
    SA_REWRITE_FILES,  /* for sa_rewrite_commit: new objects go beside their workloads */
    SA_REWRITE_STREAM, /* for sa_rewrite_print: new objects go last */
};

struct sa_refusal {
    const struct sa_object *object;
    const char *reason; /* may quote a file: show it through sa_buffer_add_visible */
};

struct sa_rewrite {
    const char *const *files; /* those that change */
    size_t file_count;
    const struct sa_refusal *refusals;
    size_t refusal_count;
    /* What is carried out. A workload that a refusal touches is left out, and the others are planned again. */
    const struct sa_plan *plan;
};

/* Writes nothing. Borrows `plan`, which was made with `options` from the load that gave `originals` (see sa_source).
 * Returns NULL and the reason for input that cannot be edited at all: a cluster, a dump, or standard input as files. */
struct sa_rewrite *sa_rewrite_create(const struct sa_plan *plan, const struct sa_fix_options *options,
                                     const struct sa_originals *originals, enum sa_rewrite_target target,
                                     struct sa_error *error);
void sa_rewrite_destroy(struct sa_rewrite *rewrite);

/* Adds all of the input as edited. These are the user's own bytes: neither masked nor safe for a terminal. */
void sa_rewrite_print(const struct sa_rewrite *rewrite, struct sa_buffer *out);
/* Adds the patches for what was refused, as sa_report_patch does. */
void sa_rewrite_print_refused(const struct sa_rewrite *rewrite, struct sa_buffer *out);
/* Replaces the files. None is touched until all are safely on disk, and none if one has changed meanwhile. */
bool sa_rewrite_commit(const struct sa_rewrite *rewrite, struct sa_error *error);

#endif
