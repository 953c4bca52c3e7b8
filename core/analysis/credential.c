#include "analysis/credential.h"

#include <stdlib.h>
#include <string.h>

#include "base/base64.h"
#include "base/span.h"
#include "base/stand_in.h"

#define DIGITS "0123456789"
#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define BLANKS " \t\r\n"
#define QUOTES "\"'"

enum {
    WORD_SIZE = 24,
    MOST_WORDS = 16,
};

enum name_kind {
    NAME_SETTING,
    NAME_DOUBTFUL, /* a credential if the value looks random */
    NAME_CREDENTIAL,
    NAME_PASSWORD, /* which a person may have chosen */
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
    const char *end = list + strlen(list);
    for (const char *at = list; length && (at = span_find((struct span){at, (size_t)(end - at)}, word)); at++)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

static bool is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

/* Every word of every value comes here, and strspn would fill a table for each. */
static size_t name_length(const char *text)
{
    size_t length = 0;
    while (stand_in_is_key_character(text[length]))
        length++;
    return length;
}

static const char *next_name(const char *text)
{
    while (*text && !stand_in_is_key_character(*text))
        text++;
    return text;
}

/* Splits API_KEY, --api-key and apiKey alike, into capitals. Of very many words the last ones count. */
static struct words split_name(const char *name)
{
    struct words words = {0};
    size_t length = 0;
    for (const char *at = name; *at; at++) {
        bool lower = is_lower(*at);
        bool upper = is_upper(*at);
        if ((!lower && !upper) || (upper && at > name && is_lower(at[-1])))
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
        return NAME_PASSWORD;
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

/* A password may start with a slash, and one base64 key in 64 does. */
static bool is_absolute_path(const char *value, enum name_kind kind)
{
    bool base64 = strlen(value) >= 32 && strpbrk(value, UPPER) && strpbrk(value, DIGITS) && !strpbrk(value, "._-");
    if (*value != '/' || base64 || strpbrk(value, "!#%^&+?"))
        return false;
    const char *top = value + 1;
    if (!*top || *top == '$' || is_one_of(top[strspn(top, LOWER DIGITS "_-")], "/."))
        return true;
    /* Such as /Users/me/key, or /token. */
    return is_upper(*top) ? strspn(top + 1, LOWER) > 1 && top[1 + strspn(top + 1, LOWER)] == '/'
                          : kind != NAME_PASSWORD && !top[strspn(top, LOWER "_-")];
}

static bool is_path(const char *value, enum name_kind kind)
{
    return is_absolute_path(value, kind) || sa_text_starts_with(value, "./") || sa_text_starts_with(value, "../") ||
           sa_text_starts_with(value, "~/");
}

/* $(NAME), ${NAME} or $NAME; but not a bcrypt hash or a password such as $3cret. */
static bool is_variable(const char *value)
{
    return *value == '$' && (is_one_of(value[1], "({") || (is_one_of(value[1], UPPER LOWER "_") &&
                                                           !value[1 + strspn(value + 1, UPPER LOWER DIGITS "_")]));
}

static bool is_literal(const char *value, enum name_kind kind)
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
    return *value && !is_switch && !is_variable(value) && !is_path(value, kind);
}

static bool named_as_credential(const char *name, const char *value)
{
    enum name_kind kind = classify_name(name);
    return kind != NAME_SETTING && is_literal(value, kind) && (kind != NAME_DOUBTFUL || looks_random(value));
}

/* A search through a text. */
struct search {
    const char *text;
    bool *hidden; /* for each byte, whether it is a credential's; NULL if one find is enough */
    bool found;
    const char *read; /* how far quotes have been followed */
    char quote;       /* the one that is open there */
};

/* Returns `end`. */
static const char *hide(struct search *search, const char *start, const char *end)
{
    search->found = true;
    for (const char *at = start; search->hidden && at < end; at++)
        search->hidden[at - search->text] = true;
    return end;
}

static bool is_over(const struct search *search)
{
    return search->found && !search->hidden;
}

static void read_character(struct search *search)
{
    char c = *search->read++;
    if (c == '\\' && *search->read)
        search->read++;
    else if (is_one_of(c, QUOTES) && (!search->quote || search->quote == c))
        search->quote = (char)(search->quote ? 0 : c);
}

/* Hides a value up to where a shell would end its word. */
static const char *hide_word(struct search *search, const char *value)
{
    /* An apostrophe in a comment opens nothing, so each line starts afresh. */
    for (; search->read < value; read_character(search))
        if (*search->read == '\n')
            search->quote = 0;
    while (*search->read && (search->quote || !is_one_of(*search->read, BLANKS)))
        read_character(search);
    const char *end = search->read;
    while (end > value + 1 && is_one_of(end[-1], ";&|"))
        end--;
    return hide(search, value, end);
}

static bool starts_bearer(const char *text)
{
    enum {
        SHORTEST_TOKEN = 12
    };
    if (!sa_text_starts_with(text, "Bearer "))
        return false;
    const char *token = text + strlen("Bearer ");
    size_t length = name_length(token);
    return length >= SHORTEST_TOKEN && strcspn(token, DIGITS UPPER) < length;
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

static bool starts_basic(const char *text)
{
    return sa_text_starts_with(text, "Basic ") && encodes(text + strlen("Basic "), ":");
}

/* Any PEM starts so in base64. */
static bool starts_encoded_private_key(const char *text)
{
    return sa_text_starts_with(text, "LS0tLS1CRUdJTi") && encodes(text, "PRIVATE KEY");
}

/* Whether the first `length` bytes are user:password, with a password that is no variable. */
static bool is_login(const char *text, size_t length)
{
    const char *colon = memchr(text, ':', length);
    return colon && colon + 1 < text + length && !is_one_of(colon[1], "${");
}

/* Go's MySQL driver takes user:password@tcp(host). */
static void find_dsn_passwords(struct search *search)
{
    const char *earliest = search->text;
    for (const char *end; (end = strstr(earliest, "@tcp(")); earliest = end + 1) {
        const char *start = end;
        while (start > earliest && !is_one_of(start[-1], BLANKS QUOTES))
            start--;
        if (is_login(start, (size_t)(end - start)))
            hide(search, strchr(start, ':') + 1, end);
    }
}

/* Whoever knows such a URL can post to it. */
static bool is_webhook(const char *location)
{
    static const char *const starts[] = {"hooks.slack.com/services/T", "discord.com/api/webhooks/"};
    for (size_t i = 0; i < SA_COUNT(starts); i++)
        if (sa_text_starts_with(location, starts[i]))
            return !is_one_of(location[strspn(location, DIGITS LOWER UPPER "_-./")], "${");
    return false;
}

/* The password may hold a slash, but in host:8080/mail/a@b there is none. */
static bool starts_url_login(const char *authority)
{
    size_t host_length = strcspn(authority, "@/" BLANKS QUOTES);
    if (authority[host_length] == '@')
        return is_login(authority, host_length);
    const char *colon = memchr(authority, ':', host_length);
    if (!colon || *authority == '[')
        return false;
    size_t digits = strspn(colon + 1, DIGITS);
    size_t length = strcspn(authority, "@" BLANKS QUOTES);
    bool has_port = digits && !is_one_of(colon[1 + digits], UPPER LOWER "+=_-!");
    return !has_port && authority[length] == '@' && is_login(authority, length);
}

static void find_url_credentials(struct search *search)
{
    enum {
        SHORTEST_TOKEN = 40
    }; /* longer than the public key in a Sentry URL */
    for (const char *at = search->text; !is_over(search) && (at = strstr(at, "://"));) {
        at += strlen("://");
        size_t user_length = strspn(at, DIGITS LOWER UPPER);
        if (starts_url_login(at)) {
            /* The password may hold an @, and the user may be the secret. */
            const char *end = at + strcspn(at, BLANKS QUOTES);
            while (*end != '@')
                end--;
            at = hide(search, at, end);
        } else if (user_length >= SHORTEST_TOKEN && at[user_length] == '@') {
            at = hide(search, at, at + user_length);
        } else if (is_webhook(at)) {
            at = hide(search, strchr(at, '/') + 1, at + strcspn(at, BLANKS QUOTES));
        }
    }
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
        return past_quote(at + 1);
    if (*at != ':' || is_one_of(at[1], "/?+"))
        return NULL;
    return past_quote(at + 1 + is_one_of(at[1], "-=") + strspn(at + 1, " "));
}

static bool is_curl_user(const char *flag, size_t length)
{
    return (length == strlen("-u") && sa_text_starts_with(flag, "-u")) ||
           (length == strlen("--user") && sa_text_starts_with(flag, "--user"));
}

/* Where the credential starts if `name` is followed by one, or NULL. */
static const char *credential_after(const char *name, size_t length, bool after_curl)
{
    if (starts_bearer(name) || starts_basic(name))
        return name + length + 1;
    const char *at = value_after(name, length);
    if (!at)
        return NULL;
    if (after_curl && is_curl_user(name, length))
        return is_login(at, strcspn(at, BLANKS QUOTES)) ? at : NULL;
    if (sa_text_starts_with(at, "Bearer ") || sa_text_starts_with(at, "Basic "))
        at = strchr(at, ' ') + 1;
    char *key = sa_copy_bytes(name, length);
    char *value = sa_copy_bytes(at, strcspn(at, BLANKS QUOTES "&;,}\\"));
    bool found = named_as_credential(key, value);
    free(key);
    free(value);
    return found ? at : NULL;
}

static void find_pairs(struct search *search)
{
    bool after_curl = false;
    for (const char *at = search->text; !is_over(search) && *(at = next_name(at));) {
        size_t length = name_length(at);
        const char *value = credential_after(at, length, after_curl);
        const char *end = value ? hide_word(search, value) : at + length;
        /* Such a key goes on for lines, and so may a value in YAML. */
        bool in_yaml = value && sa_text_starts_with(at + length, ": ") && !is_one_of(end[-1], QUOTES);
        if (in_yaml || starts_encoded_private_key(at))
            end = hide(search, in_yaml ? value : at, at + strlen(at));
        after_curl |= length == strlen("curl") && sa_text_starts_with(at, "curl");
        at = end;
    }
}

static bool find_by_context(const char *text, bool *hidden)
{
    struct search search = {.text = text, .read = text};
    search.hidden = hidden;
    if (strstr(text, SA_MASK) || strstr(text, "PRIVATE KEY-----"))
        hide(&search, text, text + strlen(text));
    find_url_credentials(&search);
    find_dsn_passwords(&search);
    find_pairs(&search);
    return search.found;
}

bool credential_needs_context(const char *text)
{
    return find_by_context(text, NULL);
}

bool credential_is_in_text(const char *text)
{
    return stand_in_concerns(text) || credential_needs_context(text);
}

void credential_add_rest(struct sa_buffer *out, const char *text)
{
    bool *hidden = sa_alloc(strlen(text) + 1, sizeof *hidden);
    find_by_context(text, hidden);
    size_t length = 0;
    for (const char *key = text; (key = stand_in_find_key(key, &length));)
        key = hide(&(struct search){.text = text, .hidden = hidden}, key, key + name_length(key));
    sa_buffer_reserve(out, 0);
    for (size_t i = 0; text[i]; i++) {
        /* Quotes stay, so that the rest of a script splits into the same words. */
        hidden[i] = hidden[i] && !(is_one_of(text[i], QUOTES) && i && text[i - 1] != '\\');
        if (!hidden[i])
            sa_buffer_add_bytes(out, &text[i], 1);
        else if (!i || !hidden[i - 1])
            sa_buffer_add(out, STAND_IN_STEM);
    }
    free(hidden);
}

enum credential_share credential_share_of_pair(const char *name, const char *value)
{
    if (named_as_credential(name, value))
        return CREDENTIAL_WHOLE;
    return credential_is_in_text(value) ? CREDENTIAL_PART : CREDENTIAL_NONE;
}

/* An unquoted PIN is a number, and no less a secret. */
static const char *text_of(const json_t *item)
{
    return json_is_number(item) ? "number" : json_string_value(item);
}

/* `words` ends at `end` with what comes before the value. */
static enum credential_share share_of_argument(const json_t *words, size_t end, const char *value)
{
    const char *before = end ? json_string_value(json_array_get(words, end - 1)) : NULL;
    const char *program = json_string_value(json_array_get(words, 0));
    bool follows_flag = before && *before == '-' && !before[name_length(before)] && *value != '-';
    if (follows_flag && program && sa_text_ends_with(program, "curl") && is_curl_user(before, strlen(before)))
        return is_login(value, strlen(value)) ? CREDENTIAL_WHOLE : CREDENTIAL_NONE;
    return credential_share_of_pair(follows_flag ? before : "", value);
}

bool credential_is_first_argument(const json_t *container)
{
    const json_t *command = json_object_get(container, "command");
    const char *value = text_of(json_array_get(json_object_get(container, "args"), 0));
    return value && share_of_argument(command, json_array_size(command), value) == CREDENTIAL_WHOLE;
}

enum credential_share credential_share_at(const json_t *container, const char *outer_key, const char *key, size_t index)
{
    const json_t *item = key ? json_object_get(container, key) : json_array_get(container, index);
    const char *value = text_of(item);
    if (!value)
        return CREDENTIAL_NONE;
    if (!key)
        return share_of_argument(container, index, value);
    const char *name = strcmp(key, "value") == 0 ? json_string_value(json_object_get(container, "name")) : NULL;
    if (name)
        return credential_share_of_pair(name, value);
    /* Deploy tools keep a copy of the whole object here. */
    if (sa_text_equal(outer_key, "annotations") && strstr(value, "containers") && strpbrk(value, "{\n"))
        return CREDENTIAL_WHOLE;
    if (sa_text_among(outer_key, (const char *const[]){"annotations", "env", "data", NULL}))
        return credential_share_of_pair(key, value);
    /* The colons in an image or in a name such as system:bootstrap-token:reader make no pair. */
    bool identifies = strcmp(key, "image") == 0 || (strcmp(key, "name") == 0 && !strpbrk(value, "=@ "));
    return (identifies ? stand_in_concerns(value) : credential_is_in_text(value)) ? CREDENTIAL_PART : CREDENTIAL_NONE;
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
    bool found = credential_share_at(field->parent->value, outer_key, key, field->position) != CREDENTIAL_NONE ||
                 (!key && !field->position && sa_text_equal(outer_key, "args") &&
                  credential_is_first_argument(field->parent->parent->value));
    free(key);
    free(outer_key);
    return found;
}
