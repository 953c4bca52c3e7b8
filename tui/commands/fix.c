#include <stdlib.h>
#include <string.h>

#include "commands/command.h"
#include "console.h"
#include "sandaudit/report.h"

typedef SA_LIST(const struct sa_workload *) workload_list;

/* A name must mean one namespace's workload: nobody should be handed a patch for its namesake as well. */
static enum exit_status choose(const struct sa_audit *audit, const char *name, workload_list *chosen)
{
    for (size_t i = 0; i < audit->workload_count; i++)
        if (!name || sa_workload_is_named(&audit->workloads[i], name))
            SA_APPEND(*chosen, &audit->workloads[i]);
    if (!name)
        return STATUS_OK;
    if (!chosen->count)
        return console_fail("%s is no agent workload in scope; `sandaudit scan` lists them, and --assume ROLE adds "
                            "those without a role",
                            name);
    const char *first = sa_object_identity(chosen->items[0]->object)->ns;
    for (size_t i = 1; i < chosen->count; i++) {
        const char *other = sa_object_identity(chosen->items[i]->object)->ns;
        if (strcmp(first, other) != 0)
            return console_fail("there is a %s in both %s and %s; choose with -n", name, first, other);
    }
    return STATUS_OK;
}

static enum exit_status run(const struct options *options, const char *operand, const char *format)
{
    if (operand && !strchr(operand, '/'))
        return console_fail("name a workload as KIND/NAME, such as deploy/%s", operand);
    struct sa_audit *audit = console_audit(options);
    if (!audit)
        return STATUS_TROUBLE;
    workload_list chosen = {0};
    enum exit_status status = choose(audit, operand, &chosen);
    if (status == STATUS_OK) {
        struct sa_plan *plan = sa_plan_create(audit, chosen.items, chosen.count, &options->fix);
        struct sa_buffer text = {0};
        struct sa_error error;
        if (options->write)
            status = console_fail("--write is not built yet");
        else if (options->out_dir && sa_report_bundle(plan, options->out_dir, &error))
            fprintf(stderr, "wrote %zu changes; start with the bundle's README.md\n", plan->change_count);
        else if (options->out_dir)
            status = console_fail("%s", error.message);
        else if (sa_text_equal(format, "json"))
            sa_report_plan_json(plan, &text);
        else if (sa_text_equal(format, "diff"))
            sa_report_diff(plan, &text);
        else
            sa_report_patch(plan, &text);
        console_print(&text);
        sa_plan_destroy(plan);
    }
    free(chosen.items);
    return console_conclude(audit) == STATUS_OK ? status : STATUS_TROUBLE;
}

const struct command fix_command = {
    .name = "fix",
    .operand = "KIND/NAME",
    .summary = "print the changes that mend failures",
    .formats = (const char *const[]){"patch", "diff", "json", NULL},
    .flag_groups = FLAGS_AUDIT | FLAGS_FIX,
    .run = run,
};
