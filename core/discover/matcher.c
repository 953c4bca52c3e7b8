#include "discover/matcher.h"

#include <string.h>

#include "base/stand_in.h"
#include "discover/signatures.h"

enum {
    LONGEST_QUOTE = 80
};

/* Texts and phrases are compared in one form: lower-case words, each with a space on both sides. */
struct phrase {
    const char *words;
    bool at_start;
    bool at_end;
};

struct phrases {
    SA_LIST(struct phrase) list;
};

struct rule_of_thumb {
    const struct signature *signature;
    struct phrases with;
    struct phrases unless;
};

struct opening {
    struct phrase phrase;
    const struct rule_of_thumb *rule;
    struct opening *next;
};

static bool is_hump(const char *text, size_t at)
{
    return at && text[at] >= 'A' && text[at] <= 'Z' && text[at - 1] >= 'a' && text[at - 1] <= 'z';
}

static bool has_humps(const char *text)
{
    for (size_t i = 0; text[i]; i++)
        if (is_hump(text, i))
            return true;
    return false;
}

static void spell(const char *text, size_t length, bool at_humps, struct sa_buffer *words)
{
    sa_buffer_truncate(words, 0);
    char *out = sa_buffer_reserve(words, (at_humps ? 2 * length : length) + 2);
    size_t used = 0;
    out[used++] = ' ';
    for (size_t i = 0; i <= length; i++) {
        if (at_humps && i < length && is_hump(text, i))
            out[used++] = ' ';
        int letter = i < length ? (unsigned char)text[i] : ' ';
        letter += letter >= 'A' && letter <= 'Z' ? 'a' - 'A' : 0;
        if ((letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9'))
            out[used++] = (char)letter;
        else if (out[used - 1] != ' ')
            out[used++] = ' ';
    }
    out[used] = '\0';
    words->length = used;
}

static struct phrases parse_phrases(const char *text, struct arena *arena)
{
    struct phrases phrases = {0};
    struct sa_buffer words = {0};
    while (text && *text) {
        size_t length = strcspn(text, "|");
        spell(text, length, false, &words);
        if (words.length > 1)
            ARENA_APPEND(arena, phrases.list,
                         (struct phrase){arena_copy(arena, words.data), *text == '^', text[length - 1] == '$'});
        text += length + (text[length] == '|');
    }
    sa_buffer_finish(&words);
    return phrases;
}

static bool stands_at(const struct phrase *phrase, const char *words, const char *at)
{
    size_t length = strlen(phrase->words);
    return strncmp(at, phrase->words, length) == 0 && (!phrase->at_start || at == words) &&
           (!phrase->at_end || !at[length]);
}

static bool holds_any(const char *words, const struct phrases *phrases)
{
    for (size_t i = 0; i < phrases->list.count; i++) {
        const struct phrase *phrase = &phrases->list.items[i];
        for (const char *at = strstr(words, phrase->words); at; at = strstr(at + 1, phrase->words))
            if (stands_at(phrase, words, at))
                return true;
    }
    return false;
}

bool text_has_phrase(const char *text, const char *phrases)
{
    struct arena arena = {0};
    struct sa_buffer words = {0};
    struct phrases parsed = parse_phrases(phrases, &arena);
    spell(text, strlen(text), false, &words);
    bool found = holds_any(words.data, &parsed);
    sa_buffer_finish(&words);
    arena_finish(&arena);
    return found;
}

static void add_to_index(struct matcher *matcher, const struct signature *signature)
{
    struct arena *arena = matcher->arena;
    struct rule_of_thumb *rule = ARENA_NEW(arena, struct rule_of_thumb);
    *rule = (struct rule_of_thumb){signature, parse_phrases(signature->with, arena),
                                   parse_phrases(signature->unless, arena)};
    struct phrases phrases = parse_phrases(signature->words, arena);
    for (size_t i = 0; i < phrases.list.count; i++) {
        const char *first = phrases.list.items[i].words + 1;
        size_t length = strcspn(first, " ");
        struct opening *opening = ARENA_NEW(arena, struct opening);
        *opening = (struct opening){phrases.list.items[i], rule, map_get_bytes(&matcher->by_first_word, first, length)};
        map_put_bytes(&matcher->by_first_word, first, length, opening);
    }
}

void matcher_start(struct matcher *matcher, const struct sa_config *config, struct arena *arena)
{
    *matcher = (struct matcher){.arena = arena};
    for (size_t i = 0; i < signature_count; i++)
        if (!config->ignores_products || !(signatures[i].traits & TRAIT_PRODUCT))
            add_to_index(matcher, &signatures[i]);
    for (size_t i = 0; i < config->signatures.count; i++)
        add_to_index(matcher, &config->signatures.items[i]);
}

void matcher_finish(struct matcher *matcher)
{
    map_finish(&matcher->by_first_word);
    sa_buffer_finish(&matcher->words);
}

static bool has_clue(const struct clues *clues, const struct signature *signature)
{
    for (size_t i = 0; i < clues->list.count; i++)
        if (clues->list.items[i].signature == signature)
            return true;
    return false;
}

void clues_add(struct clues *clues, struct clue clue, struct arena *arena)
{
    if (!has_clue(clues, clue.signature))
        ARENA_APPEND(arena, clues->list, clue);
}

void clues_add_all(struct clues *clues, const struct clues *more, struct arena *arena)
{
    for (size_t i = 0; i < more->list.count; i++)
        clues_add(clues, more->list.items[i], arena);
}

/* A text that may hold a credential is never quoted: only the signature's own phrase is. */
static const char *describe(enum text_source place, const char *text, const struct phrase *phrase, struct arena *arena)
{
    static const struct {
        const char *name;
        unsigned places;
        bool is_quoted;
    } forms[] = {
        {"name", IN_NAME | IN_ALIAS, true},
        {"namespace", IN_NAMESPACE, true},
        {"image", IN_IMAGE | IN_IMAGE_NAME, true},
        {"label", IN_LABEL, true},
        {"variable", IN_ENV, true},
        {"port", IN_PORT, true},
        {"reference to", IN_REFERENCE, true},
        {"kind", IN_KIND, true},
        {"rights on", IN_RIGHT, true},
        {"a variable", IN_SETTING, false},
        {"its command", IN_COMMAND, false},
        {"a mounted ConfigMap", IN_FILE, false},
    };
    size_t form = 0;
    while (form + 1 < SA_COUNT(forms) && !(forms[form].places & place))
        form++;
    /* A key that was cut short would no longer be known for one. */
    text = forms[form].is_quoted ? stand_in_text(text, arena) : text;
    /* What follows an equals sign is a value, even where it was mistyped into a name. */
    size_t name_length = strcspn(text, "=");
    size_t length = sa_text_fit(text, LONGEST_QUOTE);
    if (forms[form].is_quoted)
        return arena_format(arena, "%s %.*s", forms[form].name, (int)(name_length < length ? name_length : length),
                            text);
    return arena_format(arena, "'%.*s' in %s", (int)strlen(phrase->words) - 2, phrase->words + 1, forms[form].name);
}

/* `text` is already spelled in the matcher. */
static void scan(struct matcher *matcher, enum text_source place, const char *text, const char *detail,
                 struct clues *clues)
{
    const char *words = matcher->words.data;
    for (const char *at = words; at[1];) {
        size_t length = strcspn(at + 1, " ");
        const struct opening *opening = map_get_bytes(&matcher->by_first_word, at + 1, length);
        for (; opening; opening = opening->next) {
            const struct rule_of_thumb *rule = opening->rule;
            if (!(rule->signature->places & place) || !stands_at(&opening->phrase, words, at) ||
                has_clue(clues, rule->signature) || holds_any(words, &rule->unless) ||
                (rule->with.list.count && !holds_any(words, &rule->with)))
                continue;
            const char *seen = detail ? detail : describe(place, text, &opening->phrase, matcher->arena);
            ARENA_APPEND(matcher->arena, clues->list, (struct clue){rule->signature, seen});
        }
        at += length + 1;
    }
}

void matcher_read(struct matcher *matcher, enum text_source place, const char *text, struct clues *clues)
{
    spell(text, strlen(text), false, &matcher->words);
    scan(matcher, place, text, NULL, clues);
    /* .NET and Java name their settings like McpServerUrl. */
    if (place == IN_ENV && has_humps(text)) {
        spell(text, strlen(text), true, &matcher->words);
        scan(matcher, place, text, NULL, clues);
    }
}

void matcher_note(struct matcher *matcher, const char *fact, const char *detail, struct clues *clues)
{
    spell(fact, strlen(fact), false, &matcher->words);
    scan(matcher, IN_FACT, fact, detail, clues);
}
