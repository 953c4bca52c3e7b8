#ifndef FIX_VALUES_H
#define FIX_VALUES_H

#include "config/config.h"
#include "sandaudit/fix.h"

/* A copy that borrows from both. `config` may be NULL. */
struct sa_config config_with_values(const struct sa_config *config, const struct sa_fix_values *values);

#endif
