/* Reading a small file whole. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include "sandaudit/text.h"

/* Adds its bytes to `out`. On failure errno says why. */
bool file_read(const char *path, struct sa_buffer *out);

#endif
