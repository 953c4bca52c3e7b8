/* An audit in the formats that other tools and people read. docs/reports.md describes each.
 * These stream; the caller checks `out` for errors. */
#ifndef SANDAUDIT_FORMATS_H
#define SANDAUDIT_FORMATS_H

#include <stdio.h>

#include "sandaudit/audit.h"

void sa_report_sarif(const struct sa_audit *audit, FILE *out);
void sa_report_junit(const struct sa_audit *audit, FILE *out);
/* Never longer than a pull request comment may be. */
void sa_report_markdown(const struct sa_audit *audit, FILE *out);
void sa_report_html(const struct sa_audit *audit, FILE *out);

#endif
