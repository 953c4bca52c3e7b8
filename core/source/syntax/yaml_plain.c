#include "source/syntax/yaml_plain.h"

#include <string.h>

#include "base/word.h"
#include "source/syntax/token.h"
#include "source/syntax/yaml_scalar.h"

enum {
    DEEPEST = 64,
    LONGEST_KEY = 512,
};

/* Every line ends in a line break, and holds only printable ASCII. */
struct reader {
    const char *line;
    const char *at;  /* within the line: what is to be read next */
    const char *eol; /* the line's break */
    const char *end;
    size_t owed_lines; /* passed, but not yet written */
    size_t depth;
    struct sa_buffer *out;
    struct sa_buffer scalar;
};

static struct plain_item measure(const char *text, const char *end)
{
    struct plain_item item = {0};
    for (const char *at = text; end - at > WORD_SIZE + 1;) {
        uint64_t word = word_at(at);
        uint64_t marks = (word | (word - EACH_BYTE(' ')) | word_mark(word, 0x7f)) & ALL_MARKS;
        if (!marks) {
            at += WORD_SIZE;
            continue;
        }
        at += word_first_mark(marks);
        if (*at++ != '\n')
            break;
        item.lines++;
        if (*at == ' ' || *at == '\n')
            continue;
        if (memcmp(at, PLAIN_ITEM_MARK, strlen(PLAIN_ITEM_MARK)) == 0)
            item.length = (size_t)(at - text);
        break;
    }
    return item;
}

static void enter_line(struct reader *reader, const char *line)
{
    reader->line = reader->at = reader->eol = line;
    if (line == reader->end)
        return;
    while (*reader->at == ' ')
        reader->at++;
    reader->eol = memchr(reader->at, '\n', (size_t)(reader->end - reader->at));
}

static void next_line(struct reader *reader)
{
    reader->owed_lines++;
    enter_line(reader, reader->eol + 1);
}

/* 0 at the end, and on an empty line. */
static size_t column(const struct reader *reader)
{
    return (size_t)(reader->at - reader->line);
}

static void put(struct reader *reader, char byte)
{
    char *to = sa_buffer_reserve(reader->out, 1);
    to[0] = byte;
    to[1] = '\0';
    reader->out->length++;
}

static void catch_up_lines(struct reader *reader)
{
    for (; reader->owed_lines; reader->owed_lines--)
        put(reader, '\n');
}

static bool at_dash(const struct reader *reader)
{
    return reader->at < reader->eol && reader->at[0] == '-' && reader->at[1] == ' ';
}

static bool at_quote(const struct reader *reader)
{
    return *reader->at == '"' || *reader->at == '\'';
}

static bool starts_bare(const char *at)
{
    if ((*at | ' ') >= 'a' && (*at | ' ') <= 'z')
        return true;
    return *at == '-' ? at[1] > ' ' : *at > ' ' && !strchr("?:,[]{}#&*!|>'\"%@`<", *at);
}

/* Where the bare text on this line ends: at a colon that makes it a key, or at the break. NULL for a comment, or a
 * space before either. */
static const char *end_of_bare(const struct reader *reader)
{
    const char *at = reader->at;
    for (; at < reader->eol && !(*at == ':' && at[1] <= ' '); at++)
        if (*at == '#' && at[-1] == ' ')
            return NULL;
    return at[-1] == ' ' ? NULL : at;
}

/* Leaves its text in `scalar`, and returns its end; or NULL. */
static const char *read_quoted(struct reader *reader)
{
    char quote = *reader->at;
    sa_buffer_truncate(&reader->scalar, 0);
    for (const char *at = reader->at + 1;;) {
        const char *close = memchr(at, quote, (size_t)(reader->eol - at));
        if (!close || (quote == '"' && memchr(at, '\\', (size_t)(close - at))))
            return NULL;
        bool doubled = quote == '\'' && close[1] == quote;
        sa_buffer_add_bytes(&reader->scalar, at, (size_t)(close - at) + doubled);
        at = close + 1 + doubled;
        if (!doubled)
            return at;
    }
}

/* Leaves the first scalar of the line in `scalar`, as far as it is on this line, and returns its end; or NULL. */
static const char *read_first(struct reader *reader)
{
    if (at_quote(reader))
        return read_quoted(reader);
    const char *end = starts_bare(reader->at) ? end_of_bare(reader) : NULL;
    sa_buffer_truncate(&reader->scalar, 0);
    if (end)
        sa_buffer_add_bytes(&reader->scalar, reader->at, (size_t)(end - reader->at));
    return end;
}

static bool write_scalar(struct reader *reader, bool is_text)
{
    if (!is_text)
        return !yaml_scalar_add_bare(reader->out, sa_buffer_text(&reader->scalar), reader->scalar.length);
    token_add_string(reader->out, sa_buffer_text(&reader->scalar), reader->scalar.length);
    return true;
}

static bool fold_lines(struct reader *reader, size_t parent)
{
    for (next_line(reader); column(reader) > parent; next_line(reader)) {
        if (end_of_bare(reader) != reader->eol)
            return false;
        sa_buffer_add_bytes(&reader->scalar, reader->at - 1, (size_t)(reader->eol - reader->at) + 1);
    }
    return true;
}

static bool write_literal(struct reader *reader, size_t parent)
{
    bool strips = reader->at[1] == '-';
    if (reader->at + 1 + strips != reader->eol)
        return false;
    next_line(reader);
    size_t indent = column(reader);
    size_t content = 0;
    sa_buffer_truncate(&reader->scalar, 0);
    for (; reader->line < reader->end && (column(reader) >= indent || reader->line == reader->eol); next_line(reader)) {
        if (indent <= parent || (reader->at == reader->eol && column(reader)))
            return false;
        const char *start = column(reader) ? reader->line + indent : reader->eol;
        sa_buffer_add_bytes(&reader->scalar, start, (size_t)(reader->eol + 1 - start));
        content = column(reader) ? reader->scalar.length - strips : content;
    }
    sa_buffer_truncate(&reader->scalar, content);
    return content && write_scalar(reader, true);
}

static bool write_map(struct reader *reader);
static bool write_list(struct reader *reader);

/* What starts here, within a map or list at the column `parent`. Stops at the first line that is no part of it. */
static bool write_node(struct reader *reader, size_t parent, bool may_be_block)
{
    catch_up_lines(reader);
    if (at_dash(reader))
        return may_be_block && write_list(reader);
    if (*reader->at == '|')
        return write_literal(reader, parent);
    if (reader->eol - reader->at == 2 && (memcmp(reader->at, "{}", 2) == 0 || memcmp(reader->at, "[]", 2) == 0)) {
        sa_buffer_add_bytes(reader->out, reader->at, 2);
        next_line(reader);
        return true;
    }
    bool quoted = at_quote(reader);
    const char *end = read_first(reader);
    if (end != reader->eol)
        return end && may_be_block && write_map(reader);
    if (quoted)
        next_line(reader);
    return (quoted || fold_lines(reader, parent)) && write_scalar(reader, quoted);
}

static bool write_list(struct reader *reader)
{
    size_t indent = column(reader);
    if (++reader->depth > DEEPEST)
        return false;
    for (char lead = '['; column(reader) == indent && at_dash(reader); lead = ',') {
        put(reader, lead);
        reader->at += strlen("- ");
        if (!write_node(reader, indent, true))
            return false;
    }
    put(reader, ']');
    reader->depth--;
    return true;
}

static bool write_key(struct reader *reader)
{
    catch_up_lines(reader);
    size_t start = reader->out->length;
    bool quoted = at_quote(reader);
    const char *colon = read_first(reader);
    if (!colon || *colon != ':' || colon[1] > ' ' || colon - reader->at > LONGEST_KEY || !write_scalar(reader, quoted))
        return false;
    put(reader, ':');
    reader->at = colon + 1;
    return reader->out->data[start] == '"';
}

static bool write_value(struct reader *reader, size_t indent)
{
    if (reader->at < reader->eol) {
        reader->at++;
        return write_node(reader, indent, false);
    }
    next_line(reader);
    if (column(reader) > indent || (column(reader) == indent && at_dash(reader)))
        return *reader->at != '|' && write_node(reader, indent, true);
    sa_buffer_add(reader->out, "null");
    return true;
}

static bool write_map(struct reader *reader)
{
    size_t indent = column(reader);
    size_t kinds = 0;
    if (++reader->depth > DEEPEST)
        return false;
    for (char lead = '{'; column(reader) == indent; lead = ',') {
        put(reader, lead);
        if (!write_key(reader))
            return false;
        /* The bridge takes a list apart, and objects to two objects in one. */
        if (reader->depth == 1 &&
            (strcmp(reader->scalar.data, "items") == 0 || (strcmp(reader->scalar.data, "kind") == 0 && kinds++)))
            return false;
        if (!write_value(reader, indent))
            return false;
    }
    put(reader, '}');
    reader->depth--;
    return column(reader) < indent;
}

struct plain_item yaml_plain_read(const char *text, const char *end, struct sa_buffer *out)
{
    size_t start = out->length;
    struct plain_item item = measure(text, end - text < PLAIN_ITEM_BYTES ? end : text + PLAIN_ITEM_BYTES);
    if (!item.length || memcmp(text, PLAIN_ITEM_MARK, strlen(PLAIN_ITEM_MARK)) != 0)
        return (struct plain_item){0};
    struct reader reader = {.end = text + item.length, .out = out};
    enter_line(&reader, text);
    reader.at += strlen(PLAIN_ITEM_MARK);
    bool done = write_map(&reader) && reader.line == reader.end;
    sa_buffer_finish(&reader.scalar);
    if (!done)
        sa_buffer_truncate(out, start);
    return done ? item : (struct plain_item){0};
}
