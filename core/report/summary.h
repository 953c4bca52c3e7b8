/* Sentences that several formats share. They quote the cluster, so each format escapes them. */
#ifndef REPORT_SUMMARY_H
#define REPORT_SUMMARY_H

#include <stdio.h>

#include "base/arena.h"
#include "sandaudit/audit.h"

#define NOTHING_JUDGED "No agent workload was judged, so this is no pass."
#define EVERYTHING_SEEN "Every kind that the checks need was read."

struct sentences {
    SA_LIST(const char *) list;
};

/* "Kind namespace/name" */
const char *summary_object(const struct sa_object *object, struct arena *arena);
/* "namespace/deploy/name", with the count of those folded into it. */
const char *summary_row(const struct sa_row *row, struct arena *arena);
const char *summary_score(struct sa_score score, struct arena *arena);
/* The source, the profile and what narrowed the audit. */
const char *summary_scope(const struct sa_audit *audit, struct arena *arena);
const char *summary_evidence(const struct sa_evidence *evidence, size_t line, struct arena *arena);
const char *summary_waiver(const struct sa_waiver *waiver, struct arena *arena);
const char *summary_problem(const struct sa_problem *problem, struct arena *arena);
/* The kinds that were not read, and the workloads that were left unjudged for too few signs. */
struct sentences summary_unseen(const struct sa_audit *audit, struct arena *arena);
/* The files in force, and each opt-out, waiver and answer. */
struct sentences summary_decisions(const struct sa_audit *audit, struct arena *arena);

/* Writes the text and empties the buffer. */
void summary_flush(struct sa_buffer *text, FILE *out);

#endif
