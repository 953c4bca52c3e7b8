#include "source/syntax/fault.h"

#include <stdio.h>

bool fault_set(struct syntax_fault *fault, size_t line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fault->line = line;
    vsnprintf(fault->message, sizeof fault->message, format, arguments);
    va_end(arguments);
    return false;
}

bool fault_too_large(struct syntax_fault *fault, size_t line)
{
    return fault_set(fault, line, "an object is larger than the limit of %d MiB", LIMIT_OBJECT_BYTES / MIB);
}

bool fault_too_deep(struct syntax_fault *fault, size_t line)
{
    return fault_set(fault, line, "nesting is deeper than the limit of %d levels", LIMIT_NESTING);
}
