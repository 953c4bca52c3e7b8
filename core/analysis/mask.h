/* Taking the credentials out of a tree. */
#ifndef ANALYSIS_MASK_H
#define ANALYSIS_MASK_H

#include <jansson.h>
#include <stdbool.h>

/* Gives each key that is known by its form a stand-in, in the names of members too. */
void mask_keys(json_t *tree);
/* For reading: a value that holds a credential becomes SA_MASK, but a label, a name or the like gets a stand-in. */
void mask_for_reading(json_t *tree);
/* For another audit: the same, but a script or a URL loses only the credential. */
void mask_for_audit(json_t *tree);
/* Whether the tree holds a credential or a mask, and so must not go into what can be applied. */
bool mask_concerns(const json_t *tree);

#endif
