/* Looking at eight bytes of text at once. A mark is the top bit of a byte. */
#ifndef BASE_WORD_H
#define BASE_WORD_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))
#define ALL_MARKS EACH_BYTE(0x80)

enum {
    WORD_SIZE = sizeof(uint64_t)
};

/* The first byte is the lowest. */
static inline uint64_t word_at(const char *at)
{
    uint64_t word = 0;
    memcpy(&word, at, sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    return word;
}

/* With NULs for what lies past `end`. */
static inline uint64_t word_before(const char *at, const char *end)
{
    if (end - at >= WORD_SIZE)
        return word_at(at);
    uint64_t word = 0;
    while (end > at)
        word = word << 8 | (unsigned char)*--end;
    return word;
}

static inline uint64_t word_mark(uint64_t word, unsigned char byte)
{
    uint64_t differences = word ^ EACH_BYTE(byte);
    return ~(((differences & ~ALL_MARKS) + ~ALL_MARKS) | differences) & ALL_MARKS;
}

/* Marks what a JSON string cannot simply hold: a control, a quote, a backslash, or a byte beyond ASCII.
 * Only the first mark is sure to be right. */
static inline uint64_t word_mark_special(uint64_t word)
{
    return (word | (word - EACH_BYTE(' ')) | ((word ^ EACH_BYTE('"')) - EACH_BYTE(1)) |
            ((word ^ EACH_BYTE('\\')) - EACH_BYTE(1))) &
           ALL_MARKS;
}

/* There must be one. */
static inline size_t word_first_mark(uint64_t marks)
{
    return (size_t)__builtin_ctzll(marks) / 8;
}

/* In each byte, how many marks there are up to and including it. */
static inline uint64_t word_running_count(uint64_t marks)
{
    return (marks >> 7) * EACH_BYTE(1);
}

#endif
