#include "widgets/page.h"

#include <stdlib.h>
#include <string.h>

struct line *page_add_line(struct page *page)
{
    SA_APPEND(page->lines, (struct line){0});
    page->wrapped_to = 0;
    return &page->lines.items[page->lines.count - 1];
}

struct line *page_add_indented(struct page *page, size_t indent)
{
    struct line *line = page_add_line(page);
    line_pad(line, indent);
    line->hang = indent;
    return line;
}

void page_add_heading(struct page *page, const char *heading)
{
    if (page->lines.count)
        page_add_line(page);
    line_add(page_add_line(page), STYLE_HEADING, heading);
}

void page_add_section(struct page *page, const char *heading, const char *text)
{
    page_add_heading(page, heading);
    line_add(page_add_indented(page, 2), STYLE_TEXT, text);
}

void page_add_text(struct page *page, const char *text, void (*add)(struct line *line, const char *text))
{
    while (*text) {
        size_t length = strcspn(text, "\n");
        char *one = sa_copy_bytes(text, length);
        struct line *line = page_add_line(page);
        line->hang = strspn(one, " #");
        add(line, one);
        free(one);
        text += length + (text[length] == '\n');
    }
}

void page_clear(struct page *page)
{
    for (size_t i = 0; i < page->lines.count; i++)
        line_finish(&page->lines.items[i]);
    page->lines.count = 0;
    page->wrapped_to = 0;
}

void page_finish(struct page *page)
{
    page_clear(page);
    free(page->lines.items);
    free(page->rows.items);
    *page = (struct page){0};
}

static size_t hang_within(const struct line *line, size_t width)
{
    return line->hang < width / 2 ? line->hang : width / 2;
}

static void wrap_line(struct page *page, size_t index, size_t width)
{
    const struct line *line = &page->lines.items[index];
    const char *text = sa_buffer_text(&line->text);
    size_t start = 0;
    do {
        size_t end = start + sa_text_fit(text + start, start ? width - hang_within(line, width) : width);
        if (text[end]) {
            /* Break at a space, unless that would leave most of the row empty. */
            size_t earliest = start + (end - start) / 2;
            size_t space = end;
            while (space > earliest && text[space] != ' ')
                space--;
            end = space > earliest ? space : end;
        }
        SA_APPEND(page->rows, (struct page_row){.line = index, .start = start, .end = end});
        start = end + (text[end] == ' ');
    } while (text[start]);
}

size_t page_wrap(struct page *page, size_t width)
{
    if (page->wrapped_to != width) {
        page->rows.count = 0;
        for (size_t i = 0; i < page->lines.count; i++)
            wrap_line(page, i, width);
        page->wrapped_to = width;
    }
    return page->rows.count;
}

size_t step_within(size_t position, long distance, size_t last)
{
    size_t steps = (size_t)labs(distance);
    if (distance < 0)
        position = steps < position ? position - steps : 0;
    else
        position += steps;
    return position < last ? position : last;
}

void page_scroll(struct page *page, long rows)
{
    page->top = step_within(page->top, rows, page->rows.count > page->height ? page->rows.count - page->height : 0);
}

static void show_focus(struct page *page)
{
    size_t row = 0;
    while (row < page->rows.count && page->rows.items[row].line + 1 < page->focus)
        row++;
    page->top = row > page->height / 2 ? row - page->height / 2 : 0;
    page->focus = 0;
}

void page_draw(struct page *page, struct area area)
{
    page_wrap(page, area.width);
    page->height = area.height;
    if (page->focus)
        show_focus(page);
    page_scroll(page, 0);
    for (size_t y = 0; y < area.height && page->top + y < page->rows.count; y++) {
        const struct page_row *row = &page->rows.items[page->top + y];
        const struct line *line = &page->lines.items[row->line];
        line_draw_part(line, row->start, row->end, area.x + (row->start ? hang_within(line, area.width) : 0),
                       area.y + y);
    }
}
