#include "report/splice.h"

#include <string.h>
#include <yaml.h>

#include "base/span.h"
#include "base/tree.h"
#include "source/syntax/compact.h"

/* The bytes from `start` up to `end` give way to `text`. */
struct insertion {
    size_t start;
    size_t end;
    bool whole_lines;
    struct sa_buffer text;
};

static json_t *parse(const struct sa_buffer *text)
{
    struct sa_buffer compact = {0};
    struct syntax_fault fault;
    json_t *tree = compact_from_yaml(sa_buffer_text(text), text->length, &compact, &fault)
                       ? span_parse(span_of(compact.data, compact.length))
                       : NULL;
    sa_buffer_finish(&compact);
    return tree;
}

/* A mark counts characters, and not a byte order mark. */
static size_t offset_of(const char *text, yaml_mark_t mark)
{
    const char *at = text + (sa_text_starts_with(text, "\xef\xbb\xbf") ? 3 : 0);
    for (size_t line = 0; line < mark.line && *at; at++)
        line += *at == '\n';
    for (size_t column = 0; column < mark.column && *at; column++)
        while (((unsigned char)*++at & 0xc0) == 0x80)
            continue;
    return (size_t)(at - text);
}

static size_t line_start(const char *text, size_t offset)
{
    while (offset && text[offset - 1] != '\n')
        offset--;
    return offset;
}

/* Makes it whole lines, which go before the line at `offset`, or at the end. */
static void place_lines(struct insertion *insertion, const char *text, size_t offset)
{
    insertion->start = insertion->end = text[offset] ? line_start(text, offset) : offset;
    insertion->whole_lines = true;
}

static void add_block_item(json_t *item, size_t indent, struct sa_buffer *out)
{
    struct sa_buffer yaml = {0};
    tree_add_yaml(item, "", &yaml);
    for (const char *line = yaml.data; *line;) {
        size_t length = strcspn(line, "\n");
        sa_buffer_printf(out, "%*s%s%.*s\n", (int)indent, "", line == yaml.data ? "- " : "  ", (int)length, line);
        line += length + (line[length] == '\n');
    }
    sa_buffer_finish(&yaml);
}

static void add_block_items(json_t *items, size_t indent, struct sa_buffer *out)
{
    for (size_t i = 0; i < json_array_size(items); i++)
        add_block_item(json_array_get(items, i), indent, out);
}

static void add_flow_items(json_t *items, struct sa_buffer *out)
{
    for (size_t i = 0; i < json_array_size(items); i++) {
        sa_buffer_add(out, i ? ", " : "");
        tree_add_json(json_array_get(items, i), out);
    }
}

static void plan_new_key(yaml_document_t *document, const char *text, const char *key, json_t *items,
                         struct insertion *insertion)
{
    const yaml_node_t *root = yaml_document_get_root_node(document);
    if (root->data.mapping.style == YAML_FLOW_MAPPING_STYLE) {
        insertion->start = insertion->end =
            offset_of(text, yaml_document_get_node(document, root->data.mapping.pairs.top[-1].value)->end_mark);
        sa_buffer_printf(&insertion->text, ", \"%s\": [", key);
        add_flow_items(items, &insertion->text);
        sa_buffer_add(&insertion->text, "]");
        return;
    }
    place_lines(insertion, text, offset_of(text, root->end_mark));
    sa_buffer_printf(&insertion->text, "%*s%s:\n", (int)root->start_mark.column, "", key);
    add_block_items(items, root->start_mark.column, &insertion->text);
}

static void plan_new_item(yaml_document_t *document, const yaml_node_t *list, const char *text, json_t *items,
                          struct insertion *insertion)
{
    const yaml_node_t *root = yaml_document_get_root_node(document);
    size_t start = offset_of(text, list->start_mark);
    size_t end = offset_of(text, list->end_mark);
    bool is_list = list->type == YAML_SEQUENCE_NODE;
    const yaml_node_t *last = is_list && list->data.sequence.items.top > list->data.sequence.items.start
                                  ? yaml_document_get_node(document, list->data.sequence.items.top[-1])
                                  : NULL;
    if (last && list->data.sequence.style != YAML_FLOW_SEQUENCE_STYLE) {
        place_lines(insertion, text, end);
        add_block_items(items, strspn(text + line_start(text, offset_of(text, last->start_mark)), " "),
                        &insertion->text);
    } else if (is_list) {
        insertion->start = insertion->end = last ? offset_of(text, last->end_mark) : end - 1;
        sa_buffer_add(&insertion->text, last ? ", " : "");
        add_flow_items(items, &insertion->text);
    } else if (start == end && root->data.mapping.style != YAML_FLOW_MAPPING_STYLE) {
        end += strcspn(text + end, "\n");
        place_lines(insertion, text, end + (text[end] == '\n'));
        add_block_items(items, root->start_mark.column, &insertion->text);
    } else {
        insertion->start = start;
        insertion->end = end;
        sa_buffer_add(&insertion->text, start == end ? " [" : "[");
        add_flow_items(items, &insertion->text);
        sa_buffer_add(&insertion->text, "]");
    }
}

static bool has_members(const yaml_node_t *node)
{
    return node && node->type == YAML_MAPPING_NODE && node->data.mapping.pairs.top > node->data.mapping.pairs.start;
}

/* Returns whether there is a document to delete, whose root is then a map with members. */
static bool load(const char *text, yaml_document_t *document)
{
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        sa_out_of_memory();
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
    bool loaded = yaml_parser_load(&parser, document);
    yaml_parser_delete(&parser);
    if (loaded && has_members(yaml_document_get_root_node(document)))
        return true;
    if (loaded)
        yaml_document_delete(document);
    return false;
}

static const yaml_node_t *top_member(yaml_document_t *document, const char *key)
{
    const yaml_node_t *root = yaml_document_get_root_node(document);
    const yaml_node_t *value = NULL;
    for (const yaml_node_pair_t *pair = root->data.mapping.pairs.start; pair < root->data.mapping.pairs.top; pair++) {
        const yaml_node_t *name = yaml_document_get_node(document, pair->key);
        if (name->type == YAML_SCALAR_NODE && strcmp((const char *)name->data.scalar.value, key) == 0)
            value = yaml_document_get_node(document, pair->value);
    }
    return value;
}

static bool plan(const char *text, const char *key, json_t *items, struct insertion *insertion)
{
    yaml_document_t document;
    if (!load(text, &document))
        return false;
    const yaml_node_t *list = top_member(&document, key);
    if (list)
        plan_new_item(&document, list, text, items, insertion);
    else
        plan_new_key(&document, text, key, items, insertion);
    yaml_document_delete(&document);
    return true;
}

static bool apply_if_right(struct sa_buffer *text, const struct insertion *insertion, const json_t *expected)
{
    struct sa_buffer result = {0};
    const char *line_end = strstr(text->data, "\r\n") ? "\r\n" : "\n";
    sa_buffer_add_bytes(&result, text->data, insertion->start);
    if (insertion->whole_lines && insertion->start && text->data[insertion->start - 1] != '\n')
        sa_buffer_add(&result, line_end);
    for (const char *at = insertion->text.data; *at; at++)
        sa_buffer_add_bytes(&result, *at == '\n' ? line_end : at, *at == '\n' ? strlen(line_end) : 1);
    sa_buffer_add_bytes(&result, text->data + insertion->end, text->length - insertion->end);
    json_t *tree = parse(&result);
    bool right = json_equal(tree, expected);
    json_decref(tree);
    sa_buffer_finish(right ? text : &result);
    if (right)
        *text = result;
    return right;
}

/* Comments and empty lines before a key belong to that key. */
static struct insertion above_comments(struct insertion insertion, const char *text)
{
    while (insertion.whole_lines && insertion.start && text[insertion.start] &&
           strchr("#\r\n", text[line_start(text, insertion.start - 1)]))
        insertion.start = insertion.end = line_start(text, insertion.start - 1);
    return insertion;
}

bool splice_append(struct sa_buffer *text, const char *key, json_t *items)
{
    json_t *expected = parse(text);
    struct insertion insertion = {0};
    bool spliced = json_is_object(expected) && plan(text->data, key, items, &insertion);
    if (spliced) {
        if (!json_is_array(json_object_get(expected, key)))
            json_object_set_new(expected, key, json_array());
        json_array_extend(json_object_get(expected, key), items);
        struct insertion tidier = above_comments(insertion, text->data);
        spliced = apply_if_right(text, &tidier, expected) || apply_if_right(text, &insertion, expected);
    }
    sa_buffer_finish(&insertion.text);
    json_decref(expected);
    return spliced;
}

bool splice_mark(struct sa_buffer *text, const char *key, size_t position, const char *name, json_t *value)
{
    yaml_document_t document;
    if (!load(text->data, &document))
        return false;
    const yaml_node_t *list = top_member(&document, key);
    const yaml_node_t *item = NULL;
    if (list && list->type == YAML_SEQUENCE_NODE &&
        position < (size_t)(list->data.sequence.items.top - list->data.sequence.items.start))
        item = yaml_document_get_node(&document, list->data.sequence.items.start[position]);
    bool spliced = has_members(item);
    if (spliced) {
        /* As the first member, where it is seen, and where no block scalar can swallow it. */
        yaml_mark_t first = yaml_document_get_node(&document, item->data.mapping.pairs.start->key)->start_mark;
        bool is_flow = item->data.mapping.style == YAML_FLOW_MAPPING_STYLE;
        struct insertion insertion = {.start = offset_of(text->data, first), .end = offset_of(text->data, first)};
        sa_buffer_printf(&insertion.text, is_flow ? "\"%s\": " : "%s: ", name);
        tree_add_json(value, &insertion.text);
        sa_buffer_add(&insertion.text, is_flow ? ", " : "\n");
        sa_buffer_repeat(&insertion.text, ' ', is_flow ? 0 : first.column);
        json_t *expected = parse(text);
        spliced = json_object_set(json_array_get(json_object_get(expected, key), position), name, value) == 0 &&
                  apply_if_right(text, &insertion, expected);
        json_decref(expected);
        sa_buffer_finish(&insertion.text);
    }
    yaml_document_delete(&document);
    return spliced;
}
