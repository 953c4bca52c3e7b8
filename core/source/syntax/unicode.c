#include "source/syntax/unicode.h"

#include <utf8proc.h>

size_t utf8_read(const char *at, const char *end, uint32_t *code)
{
    utf8proc_int32_t found = -1;
    utf8proc_ssize_t length = utf8proc_iterate((const utf8proc_uint8_t *)at, end - at, &found);
    *code = length > 0 ? (uint32_t)found : UNICODE_REPLACEMENT;
    return length > 0 ? (size_t)length : 1;
}

size_t utf8_write(uint32_t code, char out[UTF8_LONGEST])
{
    if (code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        code = UNICODE_REPLACEMENT;
    return (size_t)utf8proc_encode_char((utf8proc_int32_t)code, (utf8proc_uint8_t *)out);
}

bool utf16_join(uint32_t *code, uint32_t next)
{
    if (*code >> 10 != 0xd800 >> 10 || next >> 10 != 0xdc00 >> 10)
        return false;
    *code = 0x10000 + ((*code & 0x3ff) << 10 | (next & 0x3ff));
    return true;
}
