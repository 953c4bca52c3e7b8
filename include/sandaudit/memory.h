/* Allocation that cannot fail, and growable lists. */
#ifndef SANDAUDIT_MEMORY_H
#define SANDAUDIT_MEMORY_H

#include <stdarg.h>
#include <stddef.h>

#define SA_PRINTF(format_index, first_argument) __attribute__((format(printf, format_index, first_argument)))
#define SA_NEVER_NULL __attribute__((returns_nonnull))
#define SA_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* `restore` runs before the program exits for lack of memory, so that a terminal can be put back. */
void sa_on_out_of_memory(void (*restore)(void));
_Noreturn void sa_out_of_memory(void);

/* Release what these return with free(). sa_alloc zeroes. */
void *sa_alloc(size_t count, size_t size) SA_NEVER_NULL;
void *sa_resize(void *memory, size_t count, size_t size) SA_NEVER_NULL;
char *sa_copy(const char *text) SA_NEVER_NULL;
char *sa_copy_bytes(const char *bytes, size_t length) SA_NEVER_NULL;
char *sa_format(const char *format, ...) SA_PRINTF(1, 2) SA_NEVER_NULL;
char *sa_vformat(const char *format, va_list arguments) SA_PRINTF(1, 0) SA_NEVER_NULL;

/* Makes room for one more item. */
void *sa_grow(void *items, size_t count, size_t *capacity, size_t size) SA_NEVER_NULL;

/* A zeroed list is empty. */
#define SA_LIST(type)                                                                                                  \
    struct {                                                                                                           \
        type *items;                                                                                                   \
        size_t count;                                                                                                  \
        size_t capacity;                                                                                               \
    }

#define SA_APPEND(list, ...)                                                                                           \
    do {                                                                                                               \
        (list).items = sa_grow((list).items, (list).count, &(list).capacity, sizeof *(list).items);                    \
        (list).items[(list).count] = (__VA_ARGS__);                                                                    \
        (list).count++;                                                                                                \
    } while (0)

#endif
