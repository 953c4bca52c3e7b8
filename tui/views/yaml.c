/* An object as YAML, with the line of a field marked. */
#include "sandaudit/report.h"
#include "views/syntax.h"
#include "views/verdict.h"
#include "views/views.h"

static void add_beside_gutter(struct line *line, const char *text)
{
    line_add(line, STYLE_TEXT, "  ");
    line->hang += 4;
    syntax_add_yaml(line, text);
}

static void mark(struct line *line)
{
    struct line marked = {.hang = line->hang};
    line_printf(&marked, STYLE_HIGHLIGHT, "%s%s", theme_glyph(GLYPH_CURSOR), sa_buffer_text(&line->text) + 1);
    line_finish(line);
    *line = marked;
}

static void build(struct view *view)
{
    struct page *page = &view->page;
    const char *path = view->subject.path ? view->subject.path : "";
    struct sa_buffer text = {0};
    size_t line = sa_report_object(view->subject.object, path, &text);
    page_add_text(page, sa_buffer_text(&text), add_beside_gutter);
    sa_buffer_finish(&text);
    if (!*path || line >= page->lines.count)
        return;
    mark(&page->lines.items[line]);
    /* Once it has been drawn, where it is scrolled to is the reader's business. */
    if (!page->height)
        page->focus = line + 1;
}

static void title(const struct view *view, struct line *out)
{
    verdict_add_object(out, STYLE_STRONG, view->subject.object);
}

const struct view_ops yaml_view = {
    .name = "yaml",
    .build = build,
    .title = title,
};
