#include "source/syntax/shortcut.h"

#include <stdlib.h>

#include "source/syntax/yaml_plain.h"

enum {
    RUN_BYTES = 256 * 1024
};

/* The item that starts `offset` bytes into the stream. */
static struct plain_item read_ahead(struct shortcut *shortcut, struct stream *stream, size_t offset)
{
    stream_need(stream, offset + PLAIN_ITEM_BYTES);
    return yaml_plain_read(stream->at + offset, stream->end, &shortcut->text);
}

void shortcut_take(struct shortcut *shortcut, struct feed *feed)
{
    struct stream *stream = feed->stream;
    if (shortcut->items.count || !feed_at_item(feed))
        return;
    bool is_sure = shortcut->begun_line == shortcut->plain_line && shortcut->next_line == stream->line;
    sa_buffer_truncate(&shortcut->text, 0);
    struct plain_item item = read_ahead(shortcut, stream, 0);
    while (is_sure && item.length && shortcut->text.length < RUN_BYTES) {
        struct taken_item taken = {shortcut->text.length, stream->line};
        struct plain_item next = read_ahead(shortcut, stream, item.length);
        if (!next.length)
            break;
        SA_APPEND(shortcut->items, taken);
        feed_skip(feed, item.length, item.lines);
        item = next;
    }
    shortcut->plain_line = stream->line;
    shortcut->next_line = item.length ? stream->line + item.lines : 0;
}

void shortcut_hand_over(struct shortcut *shortcut, const struct sink *sink)
{
    size_t start = 0;
    for (size_t i = 0; i < shortcut->items.count; start = shortcut->items.items[i++].end) {
        const struct taken_item *item = &shortcut->items.items[i];
        sink->begin_item(sink->data);
        sink->value(sink->data, span_of(shortcut->text.data + start, item->end - start), item->line);
    }
    shortcut->items.count = 0;
}

void shortcut_finish(struct shortcut *shortcut)
{
    sa_buffer_finish(&shortcut->text);
    free(shortcut->items.items);
}
