#include "views/syntax.h"

#include <string.h>

void syntax_add_yaml(struct line *line, const char *text)
{
    size_t start = strspn(text, " -");
    size_t end = start + strcspn(text + start, " \"'");
    if (text[strspn(text, " ")] == '#' || strcmp(text, "---") == 0) {
        line_add(line, STYLE_COMMENT, text);
    } else if (end > start && text[end - 1] == ':') {
        line_printf(line, STYLE_TEXT, "%.*s", (int)start, text);
        line_printf(line, STYLE_NAME, "%.*s", (int)(end - start), text + start);
        line_add(line, STYLE_TEXT, text + end);
    } else {
        line_add(line, STYLE_TEXT, text);
    }
}

void syntax_add_diff(struct line *line, const char *text)
{
    static const struct {
        const char *prefix;
        enum style style;
    } kinds[] = {
        {"+++ ", STYLE_STRONG}, {"--- ", STYLE_STRONG}, {"+", STYLE_ADDED}, {"-", STYLE_REMOVED},
        {"@@", STYLE_NAME},     {"#", STYLE_COMMENT},   {"", STYLE_TEXT},
    };
    size_t kind = 0;
    while (!sa_text_starts_with(text, kinds[kind].prefix))
        kind++;
    line_add(line, kinds[kind].style, text);
}
