#include "base/span.h"

#include <string.h>

struct span span_of(const char *text, size_t length)
{
    while (length && text[length - 1] == '\n')
        length--;
    for (; length && *text == '\n'; length--)
        text++;
    return (struct span){length ? text : NULL, length};
}

bool span_is_map(struct span span)
{
    return span.start && *span.start == '{';
}

bool span_is_list(struct span span)
{
    return span.start && *span.start == '[';
}

bool span_is_string(struct span span)
{
    return span.start && *span.start == '"';
}

bool span_is_unset(struct span span)
{
    return !span.start || *span.start == 'n';
}

bool span_is(struct span span, const char *text)
{
    size_t length = strlen(text);
    return span_is_string(span) && span.length == length + 2 && memcmp(span.start + 1, text, length) == 0;
}

static const char *skip_string(const char *at, const char *end)
{
    for (;;) {
        at = memchr(at + 1, '"', (size_t)(end - at - 1));
        if (!at)
            return end;
        const char *escapes = at;
        while (escapes[-1] == '\\')
            escapes--;
        if ((at - escapes) % 2 == 0)
            return at + 1;
    }
}

static const char *skip_value(const char *at, const char *end)
{
    if (*at == '"')
        return skip_string(at, end);
    if (*at != '{' && *at != '[') {
        while (at < end && *at != ',' && *at != '\n' && *at != '}' && *at != ']')
            at++;
        return at;
    }
    size_t depth = 0;
    while (at < end) {
        if (*at == '"') {
            at = skip_string(at, end);
            continue;
        }
        char byte = *at++;
        if (byte == '{' || byte == '[')
            depth++;
        else if ((byte == '}' || byte == ']') && --depth == 0)
            break;
    }
    return at;
}

static struct span take_value(const char *at, const char *end)
{
    while (at < end && (*at == '\n' || *at == ',' || *at == ':'))
        at++;
    return at < end ? (struct span){at, (size_t)(skip_value(at, end) - at)} : (struct span){0};
}

bool span_next(struct span_cursor *cursor)
{
    struct span container = cursor->container;
    if (!span_is_map(container) && !span_is_list(container))
        return false;
    const char *end = container.start + container.length - 1;
    const char *at = cursor->value.start ? cursor->value.start + cursor->value.length : container.start + 1;
    struct span next = take_value(at, end);
    if (!next.start)
        return false;
    if (span_is_map(container)) {
        cursor->key = next;
        next = take_value(next.start + next.length, end);
    }
    cursor->value = next;
    return next.start != NULL;
}

struct span span_member(struct span map, const char *key)
{
    struct span found = {0};
    for (struct span_cursor cursor = {.container = map}; span_next(&cursor);)
        if (span_is(cursor.key, key))
            found = cursor.value;
    return found;
}

void span_add_string(struct span span, struct sa_buffer *out)
{
    if (!span_is_string(span))
        return;
    if (!memchr(span.start, '\\', span.length)) {
        sa_buffer_add_bytes(out, span.start + 1, span.length - 2);
        return;
    }
    json_t *string = span_parse(span);
    sa_buffer_add_bytes(out, json_string_value(string), json_string_length(string));
    json_decref(string);
}

size_t span_count_lines(const char *start, const char *end)
{
    size_t lines = 0;
    for (; start < end; start++)
        lines += *start == '\n';
    return lines;
}

json_t *span_parse(struct span span)
{
    if (!span.start)
        return NULL;
    json_error_t error;
    json_t *tree = json_loadb(span.start, span.length, JSON_DECODE_ANY, &error);
    /* Compact text always parses. Going on without the tree would read a field as unset, and could pass it. */
    if (!tree)
        sa_out_of_memory();
    return tree;
}
