/* Skimming and parsing compact text, against jansson. */
#include "unit.h"

#include <stdlib.h>
#include <string.h>

#include "base/span.h"
#include "source/syntax/compact.h"

static json_t *random_string(uint64_t *seed)
{
    static const char *const pieces[] = {"a", "name", "\"", "\\", "{",      "}",      "[",
                                         "]", ",",    ":",  "\n", "\u00e9", "0123456"};
    struct sa_buffer text = {0};
    for (size_t count = random_below(seed, 6); count; count--)
        sa_buffer_add(&text, pieces[random_below(seed, SA_COUNT(pieces))]);
    json_t *string = json_string(sa_buffer_text(&text));
    sa_buffer_finish(&text);
    return string;
}

static json_t *random_value(uint64_t *seed, size_t depth)
{
    static const char *const words[] = {
        "true", "false", "null", "0", "-7", "1.5", "999999999999999999", "9223372036854775807"};
    size_t sort = depth ? random_below(seed, depth < 4 ? 5 : 3) : 3 + random_below(seed, 2);
    if (sort < 3)
        return sort ? random_string(seed)
                    : json_loads(words[random_below(seed, SA_COUNT(words))], JSON_DECODE_ANY, NULL);
    json_t *container = sort == 3 ? json_array() : json_object();
    for (size_t count = random_below(seed, 5); count; count--) {
        json_t *key = random_string(seed);
        json_t *value = random_value(seed, depth + 1);
        if (sort == 3)
            json_array_append_new(container, value);
        else
            json_object_set_new(container, json_string_value(key), value);
        json_decref(key);
    }
    return container;
}

static void assert_walks_as(struct span span, json_t *expected)
{
    json_t *parsed = span_parse(span);
    assert_true(json_equal(parsed, expected));
    json_decref(parsed);
    size_t count = 0;
    for (struct span_cursor cursor = {.container = span}; span_next(&cursor); count++) {
        struct sa_buffer key = {0};
        span_add_string(cursor.key, &key);
        assert_walks_as(cursor.value, cursor.key.start ? json_object_get(expected, sa_buffer_text(&key))
                                                       : json_array_get(expected, count));
        sa_buffer_finish(&key);
    }
    assert_int_equal(count, json_array_size(expected) + json_object_size(expected));
}

TEST(random_values_are_walked_and_parsed_as_jansson_has_them)
{
    uint64_t seed = 4;
    for (size_t round = 0; round < 2000; round++) {
        json_t *value = random_value(&seed, 0);
        char *text = json_dumps(value, round % 2 ? JSON_INDENT(2) : JSON_COMPACT);
        struct sa_buffer compact = {0};
        assert_true(compact_from_json(text, strlen(text), &compact, &(struct syntax_fault){0}));
        /* Without the NUL, so that the sanitizer sees a read past the end. */
        char *exact = memcpy(sa_alloc(compact.length, 1), compact.data, compact.length);
        assert_walks_as(span_of(exact, compact.length), value);
        size_t lines = 0;
        for (const char *at = text; *at; at++)
            lines += *at == '\n';
        assert_int_equal(span_count_lines(exact, exact + compact.length), lines);
        free(exact);
        sa_buffer_finish(&compact);
        free(text);
        json_decref(value);
    }
}

TEST(lists_can_be_left_empty)
{
    static const char text[] = "{\"a\":[{\"b\":\"]\"}],\"c\":{\"d\":[1],\"e\":2}}";
    json_t *found = span_parse_without_items(span_of(text, strlen(text)));
    json_t *expected = json_pack("{s[] s{s[] si}}", "a", "c", "d", "e", 2);
    assert_true(json_equal(found, expected));
    json_decref(found);
    json_decref(expected);
}

TEST(a_mention_must_lie_within_the_span)
{
    static const char text[] = "\"OOOM\"";
    assert_true(span_mentions(span_of(text, 5), "OOM"));
    assert_false(span_mentions(span_of(text, 4), "OOM"));
    assert_false(span_mentions((struct span){0}, "OOM"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_values_are_walked_and_parsed_as_jansson_has_them),
        cmocka_unit_test(lists_can_be_left_empty),
        cmocka_unit_test(a_mention_must_lie_within_the_span),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
