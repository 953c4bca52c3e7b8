/* Telling credentials from settings. The check and the mask share this, so what fails is never shown. */
#ifndef ANALYSIS_CREDENTIAL_H
#define ANALYSIS_CREDENTIAL_H

#include <jansson.h>
#include <stdbool.h>

#include "cluster/field.h"
#include "sandaudit/text.h"

enum credential_share {
    CREDENTIAL_NONE,
    CREDENTIAL_PART,  /* the value holds one */
    CREDENTIAL_WHOLE, /* its name says that it is one */
};

/* For a variable, flag or header and its value. */
enum credential_share credential_share_of_pair(const char *name, const char *value);
/* For free text: a well-known kind of key, a password in a URL, or such a pair within it. */
bool credential_is_in_text(const char *text);
/* Whether it holds one that only the text around it gives away, which is any but a well-known kind of key. */
bool credential_needs_context(const char *text);
/* Adds a word or a script with STAND_IN_STEM for each credential in it. */
void credential_add_rest(struct sa_buffer *out, const char *text);

/* For a member of a map or, with a NULL key, an item of a list. `outer_key` is the container's own; it may be NULL. */
enum credential_share credential_share_at(const json_t *container, const char *outer_key, const char *key,
                                          size_t index);
/* A container's args go on where its command ends, so a flag may be in one and its value in the other. */
bool credential_is_first_argument(const json_t *container);
bool credential_is_field(const struct field *field);

#endif
