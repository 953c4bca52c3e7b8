#include "widgets/theme.h"

#include <curses.h>
#include <langinfo.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#include "sandaudit/text.h"

static const char *const role_names[STYLE_COUNT] = {
    [STYLE_TEXT] = "text",
    [STYLE_MUTED] = "muted",
    [STYLE_STRONG] = "strong",
    [STYLE_BRAND] = "brand",
    [STYLE_HEADING] = "heading",
    [STYLE_RULE] = "rule",
    [STYLE_KEY] = "key",
    [STYLE_SELECTED] = "selected",
    [STYLE_NAME] = "name",
    [STYLE_PASS] = "pass",
    [STYLE_UNKNOWN] = "unknown",
    [STYLE_FAIL] = "fail",
    [STYLE_WARNING] = "warning",
    [STYLE_CRITICAL] = "critical",
    [STYLE_HIGH] = "high",
    [STYLE_MEDIUM] = "medium",
    [STYLE_LOW] = "low",
    [STYLE_GRADE_GOOD] = "grade-good",
    [STYLE_GRADE_FAIR] = "grade-fair",
    [STYLE_GRADE_POOR] = "grade-poor",
    [STYLE_ADDED] = "added",
    [STYLE_REMOVED] = "removed",
    [STYLE_COMMENT] = "comment",
    [STYLE_HIGHLIGHT] = "highlight",
};

/* Curses has one terminal, and so there is one theme. */
static struct look {
    attr_t attributes;
    short pair;
} looks[STYLE_COUNT];
static bool unicode;
static bool coloured;

static bool apply_word(enum style style, const char *word)
{
    static const struct {
        const char *name;
        attr_t attribute;
    } attributes[] = {
        {"plain", A_NORMAL}, {"bold", A_BOLD}, {"dim", A_DIM}, {"reverse", A_REVERSE}, {"underline", A_UNDERLINE},
    };
    static const char *const colours[] = {
        [COLOR_BLACK] = "black", [COLOR_RED] = "red",         [COLOR_GREEN] = "green", [COLOR_YELLOW] = "yellow",
        [COLOR_BLUE] = "blue",   [COLOR_MAGENTA] = "magenta", [COLOR_CYAN] = "cyan",   [COLOR_WHITE] = "white",
    };
    for (size_t i = 0; i < SA_COUNT(attributes); i++) {
        if (strcmp(word, attributes[i].name) == 0) {
            looks[style].attributes |= attributes[i].attribute;
            return true;
        }
    }
    for (size_t colour = 0; colour < SA_COUNT(colours); colour++) {
        if (strcmp(word, colours[colour]) == 0) {
            short pair = (short)(colour + 1);
            if (coloured && init_pair(pair, (short)colour, -1) == OK)
                looks[style].pair = pair;
            return true;
        }
    }
    return false;
}

static bool apply_role(const yaml_node_t *role, const yaml_node_t *words, struct sa_error *error)
{
    size_t line = role->start_mark.line + 1;
    if (role->type != YAML_SCALAR_NODE || words->type != YAML_SCALAR_NODE) {
        sa_error_set(error, "theme, line %zu: expected a role and its words", line);
        return false;
    }
    const char *name = (const char *)role->data.scalar.value;
    enum style style = 0;
    while (style < STYLE_COUNT && strcmp(role_names[style], name) != 0)
        style++;
    if (style == STYLE_COUNT) {
        sa_error_set(error, "theme, line %zu: there is no role \"%s\"", line, name);
        return false;
    }
    looks[style] = (struct look){0};
    char *rest = NULL;
    for (char *word = strtok_r((char *)words->data.scalar.value, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        if (!apply_word(style, word)) {
            sa_error_set(error, "theme, line %zu: \"%s\" is no colour or attribute", line, word);
            return false;
        }
    }
    return true;
}

static bool apply_document(yaml_document_t *document, struct sa_error *error)
{
    const yaml_node_t *root = yaml_document_get_root_node(document);
    if (!root || root->type != YAML_MAPPING_NODE) {
        sa_error_set(error, "theme: expected a map from roles to their words");
        return false;
    }
    for (const yaml_node_pair_t *pair = root->data.mapping.pairs.start; pair < root->data.mapping.pairs.top; pair++)
        if (!apply_role(yaml_document_get_node(document, pair->key), yaml_document_get_node(document, pair->value),
                        error))
            return false;
    return true;
}

bool theme_load(const char *yaml, struct sa_error *error)
{
    const char *no_colour = getenv("NO_COLOR");
    coloured = !(no_colour && *no_colour) && has_colors() && start_color() == OK && use_default_colors() == OK;
    unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;

    yaml_parser_t parser;
    yaml_document_t document;
    if (!yaml_parser_initialize(&parser))
        sa_out_of_memory();
    yaml_parser_set_input_string(&parser, (const unsigned char *)yaml, strlen(yaml));
    bool loaded = yaml_parser_load(&parser, &document);
    if (loaded) {
        loaded = apply_document(&document, error);
        yaml_document_delete(&document);
    } else {
        sa_error_set(error, "theme, line %zu: not valid YAML", parser.problem_mark.line + 1);
    }
    yaml_parser_delete(&parser);
    return loaded;
}

void theme_use(enum style style)
{
    attr_set(looks[style].attributes, looks[style].pair, NULL);
}

bool theme_is_unicode(void)
{
    return unicode;
}

const char *theme_glyph(enum glyph glyph)
{
    static const struct {
        const char *unicode;
        const char *ascii;
    } glyphs[] = {
        [GLYPH_PASS] = {"✓", "+"},      [GLYPH_FAIL] = {"✗", "x"},     [GLYPH_ABSENT] = {"·", "."},
        [GLYPH_CURSOR] = {"▶", ">"},    [GLYPH_RULE] = {"─", "-"},     [GLYPH_BAR_FULL] = {"█", "#"},
        [GLYPH_BAR_EMPTY] = {"░", "."}, [GLYPH_ELLIPSIS] = {"…", "~"}, [GLYPH_TIMES] = {"×", "x"},
        [GLYPH_CRUMB] = {"›", ">"},     [GLYPH_ARROW] = {"→", "->"},
    };
    return unicode ? glyphs[glyph].unicode : glyphs[glyph].ascii;
}
