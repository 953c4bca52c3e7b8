/* Names what was given by mistake, and what to give instead. Each returns NULL if it cannot tell. */
#ifndef SOURCE_FILES_CAUSE_H
#define SOURCE_FILES_CAUSE_H

#include "base/span.h"

/* For the text of a document that does not parse. */
const char *cause_of_broken(const char *text);
/* For a document that parses, but is no Kubernetes object. */
const char *cause_of_stray(struct span document);

#endif
