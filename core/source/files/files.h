/* Objects from files, folders, standard input and the built-in demo. */
#ifndef SOURCE_FILES_FILES_H
#define SOURCE_FILES_FILES_H

#include "sandaudit/source.h"

/* As sa_source_load, but `monitor` is never NULL. */
struct sa_cluster *files_load(const struct sa_source *source, const struct sa_monitor *monitor, struct sa_error *error);
/* The same for text in memory, as if it were a file called `name`. */
struct sa_cluster *files_load_text(const char *name, const char *text, size_t length, const struct sa_source *source,
                                   struct sa_error *error);

#endif
