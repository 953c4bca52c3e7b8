/* Finding one's way in text by offsets. The text ends in NUL, and its lines in LF, CRLF or CR. */
#ifndef REWRITE_LINES_H
#define REWRITE_LINES_H

#include <stdbool.h>
#include <stddef.h>

size_t line_start(const char *text, size_t at);
/* Where the line's break, or the text's end, is. */
size_t line_end(const char *text, size_t at);
size_t line_next(const char *text, size_t at);
size_t line_column(const char *text, size_t at);
size_t line_skip_blanks(const char *text, size_t at);
size_t line_skip_blanks_back(const char *text, size_t at);
/* Whether only blanks stand before `at` in its line. */
bool line_begins_at(const char *text, size_t at);
/* Whether only blanks and a comment follow. */
bool line_ends_at(const char *text, size_t at);
/* The line break that ends at `at`, or else the next one. */
const char *line_break_near(const char *text, size_t at);

#endif
