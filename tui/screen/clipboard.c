#include "screen/clipboard.h"

#include <stdint.h>
#include <stdio.h>

void clipboard_copy(const struct sa_buffer *text)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    fputs("\033]52;c;", stdout);
    for (size_t start = 0; start < text->length; start += 3) {
        uint32_t group = 0;
        for (size_t i = start; i < start + 3; i++)
            group = group << 8 | (i < text->length ? (unsigned char)text->data[i] : 0U);
        for (size_t i = 0; i < 4; i++)
            putchar(start + i <= text->length ? digits[group >> (18 - 6 * i) & 63] : '=');
    }
    putchar('\a');
    fflush(stdout);
}
