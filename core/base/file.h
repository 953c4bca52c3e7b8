/* Reading a small file whole, and replacing one in two steps. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include "sandaudit/error.h"
#include "sandaudit/text.h"

/* Adds its bytes to `out`. On failure errno says why. */
bool file_read(const char *path, struct sa_buffer *out);

/* New content that is on disk beside the file that it is to replace. */
struct staged_file {
    char *path; /* with links resolved */
    char *temporary;
};

/* Finish `staged` whatever these return. */
bool staged_file_init(struct staged_file *staged, const char *path, const char *bytes, size_t length,
                      struct sa_error *error);
bool staged_file_commit(struct staged_file *staged, struct sa_error *error);
/* Removes content that was not committed. */
void staged_file_finish(struct staged_file *staged);

#endif
