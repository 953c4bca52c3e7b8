/* The quick reader declines a carriage return, so the same list with CRLF shows what libyaml alone makes of it. */
#include "unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "source/syntax/documents.h"
#include "source/syntax/yaml_plain.h"

static const char item[] = "- apiVersion: v1\n"
                           "  kind: Pod\n"
                           "  metadata:\n"
                           "    annotations:\n"
                           "      applied: |\n"
                           "        {\"a\": 1}\n"
                           "\n"
                           "          # kept\n"
                           "      script: |-\n"
                           "        exit 0\n"
                           "      'it''s': \"8080\"\n"
                           "    managedFields:\n"
                           "    - fieldsV1:\n"
                           "        k:{\"name\":\"a\"}:\n"
                           "          .: {}\n"
                           "  spec:\n"
                           "    args:\n"
                           "      - --url=http://a#b\n"
                           "      - - 0644\n"
                           "        - no\n"
                           "    empty:\n"
                           "    message: a text that\n"
                           "      - goes on\n"
                           "    volumes: []\n";

static void note_value(void *data, struct span value, size_t line)
{
    sa_buffer_printf(data, "value at %zu: %.*s\n", line, (int)value.length, value.start ? value.start : "");
}

static void note_open(void *data, struct span map)
{
    note_value(data, map, 0);
}

static void note_item(void *data)
{
    sa_buffer_add(data, "item\n");
}

static void note_fault(void *data, const struct syntax_fault *fault, const struct sa_buffer *source, bool whole)
{
    sa_buffer_printf(data, "fault at %zu, of %zu lines, %d: %s\n", fault->line,
                     span_count_lines(sa_buffer_text(source), sa_buffer_text(source) + source->length), whole,
                     fault->message);
}

static bool never(void *data)
{
    (void)data;
    return false;
}

static char *transcript_of(const char *text)
{
    struct sa_buffer transcript = {0};
    struct stream *stream = stream_from_text(text, strlen(text));
    documents_read(stream, &(struct sink){.value = note_value,
                                          .open_list = note_open,
                                          .close_list = note_value,
                                          .begin_item = note_item,
                                          .broken = note_fault,
                                          .has_enough = never,
                                          .data = &transcript});
    stream_destroy(stream);
    return sa_buffer_take(&transcript);
}

static void assert_read_as_libyaml_does(const char *text)
{
    struct sa_buffer with_returns = {0};
    for (const char *at = text; *at; at++)
        sa_buffer_add_bytes(&with_returns, *at == '\n' ? "\r\n" : at, *at == '\n' ? 2 : 1);
    char *quick = transcript_of(text);
    char *slow = transcript_of(sa_buffer_text(&with_returns));
    if (strcmp(quick, slow) != 0) {
        fprintf(stderr, "%s\n==== reads as\n%s\n==== and not as\n%s", text, quick, slow);
        fail();
    }
    free(quick);
    free(slow);
    sa_buffer_finish(&with_returns);
}

static bool is_plain(const char *one)
{
    char *text = sa_format("%s%s", one, item);
    struct sa_buffer out = {0};
    bool plain = yaml_plain_read(text, text + strlen(text), &out).length > 0;
    sa_buffer_finish(&out);
    free(text);
    return plain;
}

static char *altered(const char *text, uint64_t *seed)
{
    static const char *const pieces[] = {" ",
                                         "  ",
                                         "\n",
                                         "\n  ",
                                         "\n    ",
                                         "\n- ",
                                         "- ",
                                         "-",
                                         ":",
                                         ": ",
                                         ":\n",
                                         " #",
                                         "#",
                                         "'",
                                         "\"",
                                         "\\",
                                         "|",
                                         "|-",
                                         "|+",
                                         ">",
                                         "&a ",
                                         "*a",
                                         "!",
                                         "{",
                                         "[",
                                         "]",
                                         "{}",
                                         "? ",
                                         "<<: ",
                                         "~",
                                         "1",
                                         "true",
                                         ".inf",
                                         "\t",
                                         ",",
                                         "%",
                                         "\x7f",
                                         "\u2028",
                                         "\u00e9",
                                         "---",
                                         "...",
                                         "  items:\n",
                                         "  kind: A\n  metadata: {}\n",
                                         ""};
    size_t at = random_below(seed, strlen(text));
    /* Most of the grammar is at the ends of words. */
    if (random_below(seed, 2))
        at += strcspn(text + at, random_below(seed, 2) ? " \n" : "\n") + random_below(seed, 2);
    size_t removed = strnlen(text + at, random_below(seed, 3) ? 0 : 1 + random_below(seed, 3));
    return sa_format("%.*s%s%s", (int)at, text, pieces[random_below(seed, SA_COUNT(pieces))], text + at + removed);
}

TEST(what_kubectl_prints_is_plain)
{
    assert_true(is_plain(item));
}

TEST(altered_items_read_as_libyaml_reads_them)
{
    const char *rounds_wanted = getenv("YAML_PLAIN_ROUNDS");
    size_t rounds = rounds_wanted ? strtoul(rounds_wanted, NULL, 10) : 1000;
    uint64_t seed = 9;
    size_t plain = 0;
    for (size_t round = 0; round < rounds; round++) {
        char *one = altered(item, &seed);
        for (size_t more = random_below(&seed, 3); more; more--) {
            char *before = one;
            one = altered(before, &seed);
            free(before);
        }
        plain += is_plain(one);
        char *text = sa_format("apiVersion: v1\nitems:\n%s%s%s%s%s%s%s%s", item, item, one, item, item, item, item,
                               round % 2 ? "kind: List\n" : "- a: [\n");
        assert_read_as_libyaml_does(text);
        free(text);
        free(one);
    }
    assert_in_range(plain, rounds / 10, rounds - rounds / 10);
}

TEST(items_within_a_quoted_string_stay_text)
{
    static const char hidden[] = "- kind: NetworkPolicy\n  name: hidden\n";
    char *text = sa_format("items:\n%s%s- note: 'begins\n%s%s%s%s%s  ends'\n%skind: List\n", item, item, hidden, hidden,
                           hidden, hidden, hidden, item);
    char *transcript = transcript_of(text);
    assert_null(strstr(transcript, "\"NetworkPolicy\""));
    assert_read_as_libyaml_does(text);
    free(transcript);
    free(text);
}

TEST(lines_are_right_after_many_runs)
{
    struct sa_buffer text = {0};
    sa_buffer_add(&text, "items:\n");
    for (size_t i = 0; i < 1200; i++)
        sa_buffer_add(&text, i % 1000 == 7 || i == 1100 ? "- a: 'x\u2028y'\n  b: c\n" : item);
    sa_buffer_add(&text, "kind: List\n");
    assert_read_as_libyaml_does(text.data);
    sa_buffer_finish(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_kubectl_prints_is_plain),
        cmocka_unit_test(altered_items_read_as_libyaml_reads_them),
        cmocka_unit_test(items_within_a_quoted_string_stay_text),
        cmocka_unit_test(lines_are_right_after_many_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
