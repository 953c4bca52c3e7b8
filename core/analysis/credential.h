/* Telling credentials from settings. The check and the mask share this, so what fails is never shown. */
#ifndef ANALYSIS_CREDENTIAL_H
#define ANALYSIS_CREDENTIAL_H

#include <jansson.h>
#include <stdbool.h>

#include "cluster/field.h"

/* For a variable, flag or header and its value. */
bool credential_is_pair(const char *name, const char *value);
/* For free text: a well-known kind of key, a password in a URL, or such a pair within it. */
bool credential_is_in_text(const char *text);
/* For a member of a map or, with a NULL key, an item of a list. `outer_key` is the container's own; it may be NULL. */
bool credential_is_at(const json_t *container, const char *outer_key, const char *key, size_t index);
bool credential_is_field(const struct field *field);
/* Replaces each credential in the tree with SA_MASK. */
void credential_mask(json_t *tree);

#endif
