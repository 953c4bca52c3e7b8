#include "commands/command.h"
#include "console.h"
#include "sandaudit/report.h"

static enum exit_status run(const struct options *options, const char *operand, const char *format)
{
    (void)operand;
    struct sa_audit *audit = console_audit(options);
    if (!audit)
        return STATUS_TROUBLE;
    if (sa_text_equal(format, "json"))
        sa_report_json(audit, stdout);
    else
        sa_report_table(audit, stdout);
    return console_conclude(audit);
}

const struct command scan_command = {
    .name = "scan",
    .summary = "print the audit",
    .formats = (const char *const[]){"table", "json", NULL},
    .flag_groups = FLAGS_AUDIT,
    .run = run,
};
