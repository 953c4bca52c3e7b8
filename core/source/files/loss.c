#include "source/files/loss.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cluster/coverage.h"

#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-"

/* `api_version` is only searched for groups, so a whole text will do. */
void loss_of_kind(struct sa_cluster *cluster, const char *place, const char *api_version, const char *kind,
                  const char *ns)
{
    for (enum kind_id id = 0; id < KIND_OTHER_POLICY; id++) {
        const struct kind *row = kind_get(id);
        bool named = strcasecmp(row->name, kind) == 0;
        /* Several plugins have a NetworkPolicy of their own. */
        bool namesake = row->custom && strcmp(row->name, "NetworkPolicy") == 0;
        if (named && (!namesake || (api_version && strstr(api_version, row->group))))
            coverage_mark_lost(cluster, id, ns, place);
    }
    /* A plugin's policy counts beside the plain ones, and may reach beyond its namespace. */
    if (strcmp(kind, "NetworkPolicy") != 0 && kind_find("", kind)->id == KIND_OTHER_POLICY)
        coverage_mark_lost(cluster, KIND_NETWORK_POLICY, NULL, place);
}

/* Finds `key:` or `"key":` from `*at` on, and moves to its value. Returns where the key starts. */
static const char *next_key(const char *text, const char **at, const char *key)
{
    for (const char *found = NULL; (found = strstr(*at, key));) {
        *at = found + strlen(key);
        const char *colon = *at + strspn(*at, "\"' \t");
        if (*colon != ':' || (found > text && strchr(NAME_BYTES, found[-1])))
            continue;
        *at = colon + 1 + strspn(colon + 1, " \t");
        return found;
    }
    return NULL;
}

static bool has_key(const char *text, const char *key)
{
    const char *at = text;
    return next_key(text, &at, key) != NULL;
}

static bool starts_line(const char *text, const char *at)
{
    return at == text || at[-1] == '\n' || at[-1] == '\r';
}

static size_t count_unindented(const char *text, const char *key)
{
    size_t count = 0;
    for (const char *at = text, *found = NULL; (found = next_key(text, &at, key));)
        count += starts_line(text, found);
    return count;
}

/* A new string, or NULL for a value that is a template, an alias or cut off. */
static char *plain_name(const char *value)
{
    value += *value == '"' || *value == '\'';
    size_t length = strspn(value, NAME_BYTES);
    return length && value[length] && strchr("\"' \t\r\n,}", value[length]) ? sa_copy_bytes(value, length) : NULL;
}

/* Only from the block under an unindented "metadata:", since references name namespaces too. */
static char *plain_namespace(const char *text)
{
    const char *line = strstr(text, "\nmetadata:");
    if (!line || count_unindented(text, "kind") != 1 || count_unindented(text, "metadata") != 1)
        return NULL;
    size_t block_indent = 0;
    for (line++; (line = strchr(line, '\n')) && *++line == ' ';) {
        size_t indent = strspn(line, " ");
        block_indent = block_indent ? block_indent : indent;
        const char *value = line + indent;
        if (indent == block_indent && sa_text_starts_with(value, "namespace:") && next_key(text, &value, "namespace"))
            return plain_name(value);
    }
    return NULL;
}

void loss_of_text(struct sa_cluster *cluster, const char *place, const char *text, bool trust_namespace)
{
    /* Beside an unindented kind, the others are references: an owner, a subject, a target. */
    bool unindented_only = count_unindented(text, "kind") > 0;
    bool told = has_key(text, "kind") ? unindented_only || !has_key(text, "items")
                                      : !strstr(text, "apiVersion") && !has_key(text, "metadata") &&
                                            !has_key(text, "items") && !strstr(text, "{{");
    char *ns = trust_namespace ? plain_namespace(text) : NULL;
    for (const char *at = text, *found = NULL; told && (found = next_key(text, &at, "kind"));) {
        if (unindented_only && !starts_line(text, found))
            continue;
        char *kind = plain_name(at);
        told = kind && !sa_text_ends_with(kind, "List");
        if (told)
            loss_of_kind(cluster, place, text, kind, ns);
        free(kind);
    }
    if (!told)
        coverage_mark_anything_lost(cluster, place);
    free(ns);
}
