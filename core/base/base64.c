#include "base/base64.h"

#include <string.h>

bool base64_decode(const char *text, struct sa_buffer *out)
{
    static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    unsigned bits = 0;
    unsigned bit_count = 0;
    for (; *text && *text != '='; text++) {
        if (strchr(" \t\r\n", *text))
            continue;
        const char *digit = strchr(alphabet, *text);
        if (!digit)
            return false;
        bits = (bits & 0xff) << 6 | (unsigned)(digit - alphabet);
        bit_count += 6;
        if (bit_count >= 8) {
            bit_count -= 8;
            sa_buffer_repeat(out, (char)(bits >> bit_count & 0xff), 1);
        }
    }
    return bit_count != 6 && !text[strspn(text, "= \t\r\n")];
}
