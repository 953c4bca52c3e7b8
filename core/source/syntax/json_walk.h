/* JSON of any length from a stream, with its lists taken apart. */
#ifndef SOURCE_SYNTAX_JSON_WALK_H
#define SOURCE_SYNTAX_JSON_WALK_H

#include "source/syntax/json_scan.h"
#include "source/syntax/sink.h"
#include "source/syntax/stream.h"

/* Adds the value at the front of the stream to `out`, if it is at most a MiB long. Otherwise nothing moves. */
enum scan_outcome json_read_short(struct stream *stream, struct sa_buffer *out, struct syntax_fault *fault);
/* Hands the map or array at the front of the stream to the sink, but for a fault. */
bool json_walk(struct stream *stream, const struct sink *sink, struct syntax_fault *fault);

#endif
