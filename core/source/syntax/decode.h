/* Layers that undo gzip, UTF-16 and UTF-32. They are told by content, never by a file's name. */
#ifndef SOURCE_SYNTAX_DECODE_H
#define SOURCE_SYNTAX_DECODE_H

#include "source/syntax/stream.h"

struct encoding {
    size_t unit_size; /* 1, 2 or 4 */
    bool big_endian;
};

bool decode_is_gzip(const char *bytes, size_t length);
/* The first four bytes are enough. */
struct encoding decode_encoding(const char *bytes, size_t length);
/* Takes over `bytes`. What comes out is meant as UTF-8, but may be invalid and hold byte order marks. */
struct stream *decode_stream(struct stream *bytes) SA_NEVER_NULL;

#endif
