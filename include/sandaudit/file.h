/* Writing files. */
#ifndef SANDAUDIT_FILE_H
#define SANDAUDIT_FILE_H

#include <stdbool.h>
#include <stddef.h>

#include "sandaudit/error.h"

/* Creates or replaces `path` atomically. A file that is replaced keeps its mode. */
bool sa_file_write(const char *path, const char *bytes, size_t length, struct sa_error *error);

#endif
