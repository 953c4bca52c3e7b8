/* The smallest patch that turns one tree into another. Each returns a new reference. */
#ifndef FIX_PATCH_H
#define FIX_PATCH_H

#include <jansson.h>

/* For built-in kinds. */
json_t *patch_strategic(json_t *before, json_t *after);
/* JSON Patch, for custom resources. Its tests make it fail if what it changes is no longer as it was read. */
json_t *patch_operations(json_t *before, json_t *after);

#endif
