#include "analysis/mask.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/credential.h"
#include "base/stand_in.h"

#define BLANKS " \t\r\n"

/* Where a value is: a member of a map or, with a NULL key, an item of a list. */
struct place {
    json_t *container;
    const char *outer_key;
    const char *key;
    size_t index;
    const json_t *word_before; /* in a command line */
};

/* Each member is put back in turn, which keeps their order. */
static void rename_members(json_t *map)
{
    struct arena arena = {0};
    json_t *old = json_copy(map);
    json_object_clear(map);
    for (void *member = json_object_iter(old); member; member = json_object_iter_next(old, member))
        json_object_set_nocheck(map, stand_in_text(json_object_iter_key(member), &arena),
                                json_object_iter_value(member));
    json_decref(old);
    arena_finish(&arena);
}

void mask_keys(json_t *tree)
{
    if (json_is_string(tree) && stand_in_find_key(json_string_value(tree), &(size_t){0})) {
        struct sa_buffer shown = {0};
        stand_in_add(&shown, json_string_value(tree));
        json_string_set_nocheck(tree, shown.data);
        sa_buffer_finish(&shown);
    }
    for (size_t i = 0; i < json_array_size(tree); i++)
        mask_keys(json_array_get(tree, i));
    bool renames = false;
    for (void *member = json_object_iter(tree); member; member = json_object_iter_next(tree, member)) {
        renames = renames || stand_in_find_key(json_object_iter_key(member), &(size_t){0});
        mask_keys(json_object_iter_value(member));
    }
    if (renames)
        rename_members(tree);
}

static bool is_in_command(const struct place *place)
{
    return !place->key && sa_text_among(place->outer_key, (const char *const[]){"command", "args", NULL});
}

/* After sh -c, bash -ec or node -e. */
static bool is_script(const struct place *place)
{
    const char *flag = json_string_value(place->word_before);
    return is_in_command(place) && flag && flag[0] == '-' && flag[1] != '-' && strpbrk(flag, "ce");
}

/* Such a value is never compared with another, so it needs no stand-in. */
static bool is_content(const struct place *place, const char *text)
{
    return is_in_command(place) || sa_text_among(place->outer_key, (const char *const[]){"env", "data", NULL}) ||
           (sa_text_equal(place->key, "value") && json_object_get(place->container, "name")) ||
           (sa_text_equal(place->outer_key, "annotations") && strpbrk(text, BLANKS));
}

/* NULL if the value stays, or if a stand-in will do. */
static json_t *replacement(const struct place *place, const json_t *value, bool keeps_rest)
{
    enum credential_share share = credential_share_at(place->container, place->outer_key, place->key, place->index);
    if (share != CREDENTIAL_PART)
        return share == CREDENTIAL_WHOLE ? json_string(SA_MASK) : NULL;
    const char *text = json_string_value(value);
    if (!is_content(place, text) && !credential_needs_context(text))
        return NULL;
    /* Only in one word or a script is it clear where a credential ends. */
    if (!keeps_rest || (strpbrk(text, BLANKS) && !is_script(place)))
        return json_string(SA_MASK);
    struct sa_buffer rest = {0};
    credential_add_rest(&rest, text);
    json_t *masked = json_string_nocheck(strcmp(rest.data, STAND_IN_STEM) == 0 ? SA_MASK : rest.data);
    sa_buffer_finish(&rest);
    return masked;
}

static void mask_values(json_t *container, const char *outer_key, const json_t *word_before, bool keeps_rest)
{
    /* Backwards, since an argument is judged by the one before it. */
    for (size_t i = json_array_size(container); i-- > 0;) {
        struct place place = {container, outer_key, NULL, i, i ? json_array_get(container, i - 1) : word_before};
        json_t *masked = replacement(&place, json_array_get(container, i), keeps_rest);
        if (masked)
            json_array_set_new(container, i, masked);
        else
            mask_values(json_array_get(container, i), NULL, NULL, keeps_rest);
    }
    if (credential_is_first_argument(container))
        json_array_set_new(json_object_get(container, "args"), 0, json_string(SA_MASK));
    const json_t *command = json_object_get(container, "command");
    for (void *member = json_object_iter(container); member; member = json_object_iter_next(container, member)) {
        struct place place = {container, outer_key, json_object_iter_key(member), 0, NULL};
        json_t *masked = replacement(&place, json_object_iter_value(member), keeps_rest);
        if (masked)
            json_object_iter_set_new(container, member, masked);
        else
            mask_values(json_object_iter_value(member), place.key,
                        strcmp(place.key, "args") == 0 ? json_array_get(command, json_array_size(command) - 1) : NULL,
                        keeps_rest);
    }
}

void mask_for_reading(json_t *tree)
{
    mask_values(tree, NULL, NULL, false);
    mask_keys(tree);
}

void mask_for_audit(json_t *tree)
{
    mask_values(tree, NULL, NULL, true);
    mask_keys(tree);
}

bool mask_concerns(const json_t *tree)
{
    json_t *masked = json_deep_copy(tree);
    mask_for_reading(masked);
    char *text = json_dumps(masked, JSON_COMPACT | JSON_ENCODE_ANY);
    bool found = text && (strstr(text, SA_MASK) || strstr(text, STAND_IN_STEM));
    free(text);
    json_decref(masked);
    return found;
}
