/* libyaml's events into compact text, with no tree between. */
#ifndef SOURCE_SYNTAX_YAML_BRIDGE_H
#define SOURCE_SYNTAX_YAML_BRIDGE_H

#include "source/syntax/feed.h"
#include "source/syntax/sink.h"

/* Hands the feed's document to the sink, but for a fault. Lists are taken apart if the sink can open them. */
bool yaml_bridge(struct feed *feed, const struct sink *sink, struct syntax_fault *fault);

#endif
