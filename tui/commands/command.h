/* The commands. main.c lists them. */
#ifndef TUI_COMMAND_H
#define TUI_COMMAND_H

#include "options.h"

struct command {
    const char *name;
    const char *operand; /* as help shows it, in brackets if it is optional; NULL if it takes none */
    const char *summary;
    const char *const *formats; /* what -o may say, the default first; ends with NULL */
    unsigned flag_groups;
    /* `operand` may be NULL, and `format` is one of `formats`. */
    enum exit_status (*run)(const struct options *options, const char *operand, const char *format);
};

extern const struct command scan_command;
extern const struct command fix_command;
extern const struct command verify_command;
extern const struct command probe_command;
extern const struct command scaffold_command;
extern const struct command snapshot_command;
extern const struct command diff_command;
extern const struct command explain_command;
extern const struct command rbac_command;

#endif
