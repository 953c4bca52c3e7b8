#include "rewrite/encoding.h"

#include <stdint.h>

#include "source/syntax/decode.h"
#include "source/syntax/unicode.h"

bool encoding_decode(const struct original *original, struct sa_buffer *out)
{
    struct stream *text = decode_stream(stream_from_text(original->bytes, original->length));
    size_t limit = (size_t)LIMIT_ORIGINAL_MIB << 20;
    size_t length = stream_need(text, limit + 1);
    sa_buffer_add_bytes(out, text->at, length);
    bool whole = length <= limit && !*text->failure;
    stream_destroy(text);
    return whole;
}

static void add_unit(struct encoding encoding, uint32_t unit, struct sa_buffer *out)
{
    for (size_t i = 0; i < encoding.unit_size; i++)
        sa_buffer_repeat(out, (char)(unit >> 8 * (encoding.big_endian ? encoding.unit_size - 1 - i : i)), 1);
}

void encoding_encode(const struct original *original, const char *text, size_t length, struct sa_buffer *out)
{
    struct encoding encoding = decode_encoding(original->bytes, original->length);
    if (encoding.unit_size == 1) {
        sa_buffer_add_bytes(out, text, length);
        return;
    }
    for (const char *at = text; at < text + length;) {
        uint32_t code = 0;
        at += utf8_read(at, text + length, &code);
        if (encoding.unit_size == 2 && code > 0xffff) {
            add_unit(encoding, 0xd800 + ((code - 0x10000) >> 10), out);
            code = 0xdc00 + (code & 0x3ff);
        }
        add_unit(encoding, code, out);
    }
}
