/* fixtures/demo/cluster.yaml, built in. */
#ifndef SOURCE_FILES_DEMO_H
#define SOURCE_FILES_DEMO_H

#include <stddef.h>

extern const unsigned char demo_text[];
extern const size_t demo_length;

#endif
