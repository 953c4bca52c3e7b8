#include "analysis/credential.h"

#include <stdlib.h>
#include <string.h>

#include "base/base64.h"

#define DIGITS "0123456789"
#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define NAME_CHARACTERS DIGITS LOWER UPPER "_-."

enum {
    WORD_SIZE = 24,
    MOST_WORDS = 16,
};

enum name_kind {
    NAME_SETTING,
    NAME_DOUBTFUL, /* a credential if the value looks random */
    NAME_CREDENTIAL,
};

struct words {
    char items[MOST_WORDS][WORD_SIZE];
    size_t count;
};

static bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

/* Whether `word` is in a list that is spelled " A B C ". */
static bool listed(const char *word, const char *list)
{
    size_t length = strlen(word);
    for (const char *at = length ? strstr(list, word) : NULL; at; at = strstr(at + 1, word))
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

/* Splits API_KEY, --api-key and apiKey alike, into capitals. Of very many words the last ones count. */
static struct words split_name(const char *name)
{
    struct words words = {0};
    size_t length = 0;
    for (const char *at = name; *at; at++) {
        bool lower = is_one_of(*at, LOWER);
        bool upper = is_one_of(*at, UPPER);
        if ((!lower && !upper) || (upper && at > name && is_one_of(at[-1], LOWER)))
            length = 0;
        if ((!lower && !upper) || length == WORD_SIZE - 1)
            continue;
        if (!length && words.count == MOST_WORDS)
            memmove(words.items[0], words.items[1], --words.count * sizeof words.items[0]);
        words.count += !length;
        words.items[words.count - 1][length++] = (char)(lower ? *at - 'a' + 'A' : *at);
        words.items[words.count - 1][length] = '\0';
    }
    return words;
}

static enum name_kind classify_word(const char *word, const char *before)
{
    /* What comes before KEY, TOKEN or SECRET when they are no credential: SORT_KEY, EOS_TOKEN, PULL_SECRET. */
    static const char harmless[] = " PUBLIC PUB SORT PARTITION CACHE LABEL ANNOTATION TOPOLOGY ROUTING FOREIGN"
                                   " RANGE IDEMPOTENCY TAINT SELECTOR OBJECT CONFIG MAP HOT GPG EOS BOS PAD STOP"
                                   " UNK SEP MAX MIN PER PULL TLS CERT EXISTING FIRST ";
    /* A table's PRIMARY_KEY is a column, and a storage account's is its password. */
    static const char either[] = " PRIMARY HASH ";
    if (listed(word, " PASSWORD PASSWD PASSPHRASE ") || sa_text_ends_with(word, "PASSWORD"))
        return NAME_CREDENTIAL;
    if (listed(before, harmless))
        return NAME_SETTING;
    if (listed(word, " KEY PASS PWD "))
        return *before && !listed(before, either) ? NAME_CREDENTIAL : NAME_DOUBTFUL;
    if (listed(word, " APIKEY ACCESSKEY SECRETKEY PRIVATEKEY REQUIREPASS CREDENTIAL CREDENTIALS AUTHORIZATION ") ||
        sa_text_ends_with(word, "TOKEN") || sa_text_ends_with(word, "SECRET"))
        return NAME_CREDENTIAL;
    return listed(word, " KEYS TOKENS SECRETS AUTH PAT SALT COOKIE BEARER SIG ") ? NAME_DOUBTFUL : NAME_SETTING;
}

static enum name_kind classify_name(const char *name)
{
    /* What comes after them when the variable is about a credential: TOKEN_FILE, KEY_NAME. */
    static const char about[] =
        " FILE FILENAME PATH DIR NAME NAMES NAMESPACE REF ID URL URI ENDPOINT HOST PORT TYPE MODE"
        " METHOD HEADER PREFIX TTL LIMIT LENGTH SIZE COUNT BUDGET EXPIRY EXPIRATION TIMEOUT"
        " SECONDS ENABLED REQUIRED ENV VAR SOURCE PROVIDER STORE BACKEND ISSUER AUDIENCE"
        " ALGORITHM VERSION ARN USER USERNAME STDIN DOMAIN ";
    /* What only tells one credential from another: DB_PASSWORD_PROD. */
    static const char which[] = " PROD PRODUCTION STAGING DEV TEST OLD NEW ADMIN ROOT VALUE PLAIN ";
    struct words words = split_name(name);
    while (words.count && listed(words.items[words.count - 1], which))
        words.count--;
    for (size_t i = words.count; i-- > 0;) {
        if (listed(words.items[i], about))
            return NAME_SETTING;
        enum name_kind kind = classify_word(words.items[i], i ? words.items[i - 1] : "");
        if (kind != NAME_SETTING)
            return i + 1 == words.count ? kind : NAME_DOUBTFUL;
    }
    return NAME_SETTING;
}

static bool looks_random(const char *value)
{
    return strlen(value) >= 12 && strpbrk(value, DIGITS) && strpbrk(value, LOWER UPPER) && !strpbrk(value, " \n") &&
           !strstr(value, "://");
}

static bool is_path(const char *value)
{
    /* One base64 key in 64 starts with a slash. */
    bool base64 = strlen(value) >= 32 && strpbrk(value, UPPER) && strpbrk(value, DIGITS) && !strpbrk(value, "._-");
    return (*value == '/' && !base64) || sa_text_starts_with(value, "./") || sa_text_starts_with(value, "../") ||
           sa_text_starts_with(value, "~/");
}

/* $(NAME), ${NAME} or $NAME; but not a bcrypt hash or a password such as $3cret. */
static bool is_variable(const char *value)
{
    return *value == '$' && (is_one_of(value[1], "({") || (is_one_of(value[1], UPPER LOWER "_") &&
                                                           !value[1 + strspn(value + 1, UPPER LOWER DIGITS "_")]));
}

static bool is_literal(const char *value)
{
    static const char *const references[] = {
        "vault:", "op://", "os.environ/", "arn:", "file:", "env:", "secretref:", "{{", "`"};
    if (sa_text_starts_with(value, "Bearer ") || sa_text_starts_with(value, "Basic "))
        value = strchr(value, ' ') + 1;
    for (size_t i = 0; i < SA_COUNT(references); i++)
        if (sa_text_starts_with(value, references[i]))
            return false;
    bool is_switch = listed(value, " true false True False TRUE FALSE yes no on off 0 1 none None null EMPTY auto"
                                   " enabled disabled required optional Bearer Basic ");
    return *value && !is_switch && !is_variable(value) && !is_path(value);
}

static bool named_as_credential(const char *name, const char *value)
{
    enum name_kind kind = classify_name(name);
    return kind != NAME_SETTING && is_literal(value) && (kind == NAME_CREDENTIAL || looks_random(value));
}

static bool starts_known_key(const char *text)
{
    static const struct {
        const char *prefix;
        size_t least_after;
    } kinds[] = {
        {"sk-", 20},   {"sk_live_", 16},    {"ghp_", 30},   {"gho_", 30},     {"ghs_", 30},
        {"ghu_", 30},  {"github_pat_", 30}, {"glpat-", 20}, {"xoxb-", 20},    {"xoxp-", 20},
        {"xapp-", 20}, {"AKIA", 16},        {"AIza", 35},   {"hf_", 30},      {"gsk_", 30},
        {"lsv2_", 30}, {"nvapi-", 30},      {"tvly-", 20},  {"eyJhbGci", 40}, {"Bearer ", 12},
    };
    for (size_t i = 0; i < SA_COUNT(kinds); i++) {
        if (*text != *kinds[i].prefix || !sa_text_starts_with(text, kinds[i].prefix))
            continue;
        const char *rest = text + strlen(kinds[i].prefix);
        size_t length = strspn(rest, NAME_CHARACTERS);
        /* A name such as sk-learn-training-pipeline has no digit or capital. */
        if (length >= kinds[i].least_after && strcspn(rest, DIGITS UPPER) < length)
            return true;
    }
    return false;
}

/* Whether the base64 at the start of `text` spells `part` early on. */
static bool encodes(const char *text, const char *part)
{
    enum {
        MOST_DIGITS = 128
    };
    size_t length = strspn(text, DIGITS LOWER UPPER "+/");
    char *digits = sa_copy_bytes(text, length < MOST_DIGITS ? length : MOST_DIGITS);
    struct sa_buffer plain = {0};
    bool found = base64_decode(digits, &plain) && strstr(sa_buffer_text(&plain), part);
    for (size_t i = 0; found && i < plain.length; i++)
        found = (plain.data[i] >= ' ' && plain.data[i] <= '~') || is_one_of(plain.data[i], "\r\n");
    sa_buffer_finish(&plain);
    free(digits);
    return found;
}

static bool starts_encoded(const char *text)
{
    /* The second is the start of any PEM. */
    return (sa_text_starts_with(text, "Basic ") && encodes(text + strlen("Basic "), ":")) ||
           (sa_text_starts_with(text, "LS0tLS1CRUdJTi") && encodes(text, "PRIVATE KEY"));
}

/* Whether the first `length` bytes are user:password, with a password that is no variable. */
static bool is_login(const char *text, size_t length)
{
    const char *colon = memchr(text, ':', length);
    return colon && colon + 1 < text + length && !is_one_of(colon[1], "${");
}

/* Go's MySQL driver takes user:password@tcp(host). */
static bool has_dsn_password(const char *text)
{
    const char *end = strstr(text, "@tcp(");
    const char *start = end;
    while (start && start > text && !is_one_of(start[-1], " \n\"'"))
        start--;
    return end && is_login(start, (size_t)(end - start));
}

/* Whoever knows such a URL can post to it. */
static bool is_webhook(const char *location)
{
    static const char *const starts[] = {"hooks.slack.com/services/T", "discord.com/api/webhooks/"};
    for (size_t i = 0; i < SA_COUNT(starts); i++)
        if (sa_text_starts_with(location, starts[i]))
            return !is_one_of(location[strspn(location, NAME_CHARACTERS "/")], "${");
    return false;
}

static bool has_url_credential(const char *text)
{
    enum {
        SHORTEST_TOKEN = 40
    }; /* longer than the public key in a Sentry URL */
    for (const char *at = strstr(text, "://"); at; at = strstr(at + 1, "://")) {
        const char *authority = at + strlen("://");
        size_t length = strcspn(authority, "@/ \n\"'");
        bool token_as_user = length >= SHORTEST_TOKEN && strspn(authority, DIGITS LOWER UPPER) == length;
        if (authority[length] == '@' ? token_as_user || is_login(authority, length) : is_webhook(authority))
            return true;
    }
    return false;
}

/* A quote is escaped in JSON that is itself in a string. */
static const char *past_quote(const char *at)
{
    const char *quote = at + strspn(at, "\\");
    return is_one_of(*quote, "\"'") ? quote + 1 : at;
}

/* Where the value starts in NAME=value, "name": "value", name = "value", --name value or ${NAME:-value}; or NULL. */
static const char *value_after(const char *name, size_t length)
{
    const char *at = past_quote(name + length);
    const char *sign = at + strspn(at, " \t");
    if (*name == '-' && sign > at) {
        while (sa_text_starts_with(sign, "\\\n"))
            sign += 2 + strspn(sign + 2, " \t");
        return *sign == '-' ? NULL : past_quote(sign);
    }
    if (sign > at) {
        /* Without quotes it is a variable or a call. */
        const char *value = *sign == '=' ? sign + 1 + strspn(sign + 1, " \t") : NULL;
        return value && past_quote(value) > value ? past_quote(value) : NULL;
    }
    if (*at == '=')
        return at[1] == '/' ? NULL : past_quote(at + 1);
    if (*at != ':' || is_one_of(at[1], "/?+"))
        return NULL;
    return past_quote(at + 1 + is_one_of(at[1], "-=") + strspn(at + 1, " "));
}

static bool is_curl_user(const char *flag, size_t length)
{
    return (length == strlen("-u") && sa_text_starts_with(flag, "-u")) ||
           (length == strlen("--user") && sa_text_starts_with(flag, "--user"));
}

static bool starts_pair(const char *name, size_t length, bool after_curl)
{
    const char *at = value_after(name, length);
    if (!at)
        return false;
    if (after_curl && is_curl_user(name, length))
        return is_login(at, strcspn(at, " \t\r\n\"'"));
    if (sa_text_starts_with(at, "Bearer ") || sa_text_starts_with(at, "Basic "))
        at = strchr(at, ' ') + 1;
    char *key = sa_copy_bytes(name, length);
    char *value = sa_copy_bytes(at, strcspn(at, " \t\r\n\"'&;,}\\"));
    bool found = named_as_credential(key, value);
    free(key);
    free(value);
    return found;
}

bool credential_is_in_text(const char *text)
{
    if (strstr(text, SA_MASK) || strstr(text, "PRIVATE KEY-----") || has_url_credential(text) || has_dsn_password(text))
        return true;
    bool after_curl = false;
    for (const char *at = text + strcspn(text, NAME_CHARACTERS); *at; at += strcspn(at, NAME_CHARACTERS)) {
        size_t length = strspn(at, NAME_CHARACTERS);
        if (starts_known_key(at) || starts_encoded(at) || starts_pair(at, length, after_curl))
            return true;
        after_curl |= length == strlen("curl") && sa_text_starts_with(at, "curl");
        at += length;
    }
    return false;
}

bool credential_is_pair(const char *name, const char *value)
{
    return named_as_credential(name, value) || credential_is_in_text(value);
}

/* An unquoted PIN is a number, and no less a secret. */
static const char *text_of(const json_t *item)
{
    return json_is_number(item) ? "number" : json_string_value(item);
}

/* `words` ends at `end` with what comes before the value. */
static bool is_argument(const json_t *words, size_t end, const char *value)
{
    const char *before = end ? json_string_value(json_array_get(words, end - 1)) : NULL;
    const char *program = json_string_value(json_array_get(words, 0));
    bool follows_flag = before && *before == '-' && !before[strspn(before, NAME_CHARACTERS)] && *value != '-';
    if (follows_flag && program && sa_text_ends_with(program, "curl") && is_curl_user(before, strlen(before)))
        return is_login(value, strlen(value));
    return credential_is_pair(follows_flag ? before : "", value);
}

/* A container's args go on where its command ends, so a flag may be in one and its value in the other. */
static bool is_first_argument(const json_t *container)
{
    const json_t *command = json_object_get(container, "command");
    const char *value = text_of(json_array_get(json_object_get(container, "args"), 0));
    return value && is_argument(command, json_array_size(command), value);
}

bool credential_is_at(const json_t *container, const char *outer_key, const char *key, size_t index)
{
    const json_t *item = key ? json_object_get(container, key) : json_array_get(container, index);
    const char *value = text_of(item);
    if (!value)
        return false;
    if (!key)
        return is_argument(container, index, value);
    const char *name = strcmp(key, "value") == 0 ? json_string_value(json_object_get(container, "name")) : NULL;
    if (name)
        return credential_is_pair(name, value);
    if (sa_text_equal(outer_key, "annotations")) {
        /* Deploy tools keep a copy of the whole object here. */
        bool holds_object = strstr(value, "containers") && strpbrk(value, "{\n");
        return holds_object || credential_is_pair(key, value);
    }
    if (sa_text_equal(outer_key, "env") || sa_text_equal(outer_key, "data"))
        return credential_is_pair(key, value);
    return strcmp(key, "image") != 0 && credential_is_in_text(value);
}

static char *copy_key(const struct field *field)
{
    return field->key ? sa_copy_bytes(field->key, field->position) : NULL;
}

bool credential_is_field(const struct field *field)
{
    if (!field->value || !field->parent)
        return false;
    char *key = copy_key(field);
    char *outer_key = copy_key(field->parent);
    bool found = credential_is_at(field->parent->value, outer_key, key, field->position) ||
                 (!key && !field->position && sa_text_equal(outer_key, "args") &&
                  is_first_argument(field->parent->parent->value));
    free(key);
    free(outer_key);
    return found;
}

static void mask_within(json_t *container, const char *outer_key)
{
    if (is_first_argument(container))
        json_array_set_new(json_object_get(container, "args"), 0, json_string(SA_MASK));
    /* Backwards, since an argument is judged by the one before it. */
    for (size_t i = json_array_size(container); i-- > 0;) {
        if (credential_is_at(container, outer_key, NULL, i))
            json_array_set_new(container, i, json_string(SA_MASK));
        else
            mask_within(json_array_get(container, i), NULL);
    }
    for (void *member = json_object_iter(container); member; member = json_object_iter_next(container, member)) {
        const char *key = json_object_iter_key(member);
        if (credential_is_at(container, outer_key, key, 0))
            json_object_iter_set_new(container, member, json_string(SA_MASK));
        else
            mask_within(json_object_iter_value(member), key);
    }
}

void credential_mask(json_t *tree)
{
    mask_within(tree, NULL);
}
