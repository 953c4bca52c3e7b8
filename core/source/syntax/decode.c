#include "source/syntax/decode.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include "source/syntax/fault.h"
#include "source/syntax/unicode.h"

struct gunzip {
    z_stream zlib;
    uint64_t packed;
    uint64_t unpacked;
};

static size_t produce_unpacked(struct stream *stream, char *to, size_t room)
{
    struct gunzip *gunzip = stream->producer;
    struct stream *packed = stream->inner;
    size_t available = stream_need(packed, 1);
    z_stream *zlib = &gunzip->zlib;
    zlib->next_in = (const Bytef *)packed->at;
    zlib->avail_in = (uInt)(available < room ? available : room);
    zlib->next_out = (Bytef *)to;
    zlib->avail_out = (uInt)room;
    int status = inflate(zlib, Z_NO_FLUSH);
    size_t length = room - zlib->avail_out;
    gunzip->packed += (size_t)((const char *)zlib->next_in - packed->at);
    gunzip->unpacked += length;
    packed->at = (const char *)zlib->next_in;

    if (status == Z_MEM_ERROR)
        sa_out_of_memory();
    if (gunzip->unpacked > LIMIT_GZIP_ALLOWANCE + gunzip->packed * LIMIT_GZIP_RATIO)
        stream_fail(stream, "the gzip data expands past the limit of %d times its size", LIMIT_GZIP_RATIO);
    else if (status == Z_STREAM_END && stream_need(packed, 1))
        inflateReset(zlib); /* concatenated files */
    else if (status == Z_STREAM_END)
        stream->ended = true;
    else if (status != Z_OK)
        stream_fail(stream, "the gzip data is %s", status == Z_BUF_ERROR ? "cut off" : "damaged");
    return length;
}

static void release_gunzip(void *producer)
{
    struct gunzip *gunzip = producer;
    inflateEnd(&gunzip->zlib);
    free(gunzip);
}

static struct stream *unpack(struct stream *packed)
{
    enum {
        GZIP_HEADER = 16
    };
    struct gunzip *gunzip = sa_alloc(1, sizeof *gunzip);
    if (inflateInit2(&gunzip->zlib, MAX_WBITS + GZIP_HEADER) != Z_OK)
        sa_out_of_memory();
    struct stream *stream = stream_over(packed);
    stream->produce = produce_unpacked;
    stream->release = release_gunzip;
    stream->producer = gunzip;
    return stream;
}

static uint32_t unit_at(const struct encoding *encoding, const char *at)
{
    uint32_t unit = 0;
    for (size_t i = 0; i < encoding->unit_size; i++)
        unit = unit << 8 | (unsigned char)at[encoding->big_endian ? i : encoding->unit_size - 1 - i];
    return unit;
}

static size_t produce_utf8(struct stream *stream, char *to, size_t room)
{
    const struct encoding *encoding = stream->producer;
    size_t size = encoding->unit_size;
    struct stream *wide = stream->inner;
    size_t length = 0;
    while (length + UTF8_LONGEST <= room) {
        size_t available = stream_need(wide, 2 * size);
        if (available < size) {
            if (available)
                stream_fail(stream, "the UTF-%zu text is cut off", size * 8);
            stream->ended = true;
            break;
        }
        uint32_t code = unit_at(encoding, wide->at);
        wide->at += size;
        if (available >= 2 * size && utf16_join(&code, unit_at(encoding, wide->at)))
            wide->at += size;
        length += utf8_write(code, to + length);
    }
    return length;
}

/* As in YAML's specification: a text starts with a byte order mark or with ASCII. */
struct encoding decode_encoding(const char *bytes, size_t length)
{
    static const struct encoding encodings[] = {{4, false}, {4, true}, {2, false}, {2, true}};
    for (size_t i = 0; i < SA_COUNT(encodings); i++) {
        uint32_t first = length >= encodings[i].unit_size ? unit_at(&encodings[i], bytes) : 0;
        if (first == 0xfeff || (first >= '\t' && first <= '~'))
            return encodings[i];
    }
    return (struct encoding){.unit_size = 1};
}

static struct stream *narrow(struct stream *text)
{
    size_t available = stream_need(text, 4);
    struct encoding encoding = decode_encoding(text->at, available);
    if (encoding.unit_size == 1)
        return text;
    struct stream *stream = stream_over(text);
    stream->produce = produce_utf8;
    stream->release = free;
    stream->producer = memcpy(sa_alloc(1, sizeof encoding), &encoding, sizeof encoding);
    return stream;
}

bool decode_is_gzip(const char *bytes, size_t length)
{
    return length >= 2 && memcmp(bytes, "\x1f\x8b", 2) == 0;
}

struct stream *decode_stream(struct stream *bytes)
{
    size_t available = stream_need(bytes, 2);
    return narrow(decode_is_gzip(bytes->at, available) ? unpack(bytes) : bytes);
}
