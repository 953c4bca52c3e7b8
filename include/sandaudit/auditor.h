/* Audits one state of a live cluster after another, and judges again only the namespaces that a change can affect.
 * Each audit is what sa_audit_create would give. An auditor belongs to one thread; its audits to none. */
#ifndef SANDAUDIT_AUDITOR_H
#define SANDAUDIT_AUDITOR_H

#include "sandaudit/audit.h"

struct sa_auditor;

struct sa_auditor *sa_auditor_create(void) SA_NEVER_NULL;
/* Its audits may outlive it. */
void sa_auditor_destroy(struct sa_auditor *auditor);

/* As sa_audit_create. Only the review may differ from the options of the call before. */
struct sa_audit *sa_auditor_audit(struct sa_auditor *auditor, struct sa_cluster *cluster,
                                  const struct sa_audit_options *options) SA_NEVER_NULL;
/* How many workloads the last audit had to judge. */
size_t sa_auditor_judged(const struct sa_auditor *auditor);

#endif
