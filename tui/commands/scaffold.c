#include "commands/command.h"
#include "console.h"
#include "sandaudit/proving.h"

static enum exit_status run(const struct options *options, const char *operand, const char *format)
{
    (void)format;
    if (!operand)
        return console_fail("name the namespace to scaffold, as in `sandaudit scaffold sandboxes`");
    struct sa_scaffold_options wanted = {
        .ns = operand,
        .profile = options->audit.profile,
        .kata = options->kata,
        .gateway = options->gateway,
        .config = options->audit.config,
    };
    struct sa_buffer text = {0};
    struct sa_error error;
    if (!sa_scaffold(&wanted, &text, &error))
        return console_fail("%s", error.message);
    console_print(&text);
    return STATUS_OK;
}

const struct command scaffold_command = {
    .name = "scaffold",
    .operand = "NAMESPACE",
    .summary = "print a complete sandbox namespace",
    .formats = (const char *const[]){"yaml", NULL},
    .flag_groups = FLAGS_POLICY | FLAGS_SCAFFOLD,
    .run = run,
};
