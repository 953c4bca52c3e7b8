/* Errors travel in a struct that the caller owns. */
#ifndef SANDAUDIT_ERROR_H
#define SANDAUDIT_ERROR_H

#include "sandaudit/memory.h"

/* The message may quote a cluster or a file: show it through sa_buffer_add_visible. */
struct sa_error {
    char message[1024];
};

void sa_error_set(struct sa_error *error, const char *format, ...) SA_PRINTF(2, 3);

#endif
