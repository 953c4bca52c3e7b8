/* The documents of a file, JSON or YAML in any mix, without what kubectl prints between them. */
#ifndef SOURCE_SYNTAX_DOCUMENTS_H
#define SOURCE_SYNTAX_DOCUMENTS_H

#include "source/syntax/sink.h"
#include "source/syntax/stream.h"

/* `text` is a decoded stream. */
void documents_read(struct stream *text, const struct sink *sink);

#endif
