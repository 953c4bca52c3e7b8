#include "config/review.h"

#include <stdlib.h>
#include <string.h>

const struct sa_review review_empty = {0};

static bool is_day(const char *text)
{
    static const char shape[] = "0000-00-00";
    static const long days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    for (size_t i = 0; i < sizeof shape; i++)
        if (shape[i] == '0' ? text[i] < '0' || text[i] > '9' : text[i] != shape[i])
            return false;
    long year = strtol(text, NULL, 10);
    long month = strtol(text + strlen("0000-"), NULL, 10);
    long day = strtol(text + strlen("0000-00-"), NULL, 10);
    bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return month >= 1 && month <= 12 && day >= 1 && day <= days[month - 1] + (month == 2 && leap);
}

static struct waiver read_waiver(const struct field *entry)
{
    settings_expect_keys(entry, KNOWN("check", "scope", "reason", "author", "expires"));
    struct waiver waiver = {.about.check = sa_check_find(settings_required(entry, "check")),
                            .about.line = settings_line(entry)};
    if (!waiver.about.check)
        field_misread(field_get(entry, "check"), "a check that `sandaudit explain` lists");
    waiver.target = target_read(entry);
    waiver.about.scope = waiver.target.description;
    waiver.about.reason = settings_required(entry, "reason");
    waiver.about.author = settings_required(entry, "author");
    waiver.about.expires = settings_required(entry, "expires");
    if (!is_day(waiver.about.expires))
        field_misread(field_get(entry, "expires"), "a day such as 2030-01-31");
    return waiver;
}

static struct answer read_answer(const struct field *entry)
{
    static const char *const questions[] = {"policy-enforcement",
                                            "wiped-between-tasks",
                                            "output-untrusted",
                                            "pid-limit",
                                            "imds-hop-limit",
                                            "spec-fixed",
                                            "image-vetted",
                                            "tenants-apart",
                                            "alerts",
                                            "limits-measured",
                                            "approved",
                                            NULL};
    settings_expect_keys(entry, KNOWN("question", "answer", "author", "note"));
    struct answer answer = {.question = questions[settings_choice(field_get(entry, "question"), questions)]};
    const struct field *given = field_get(entry, "answer");
    /* YAML reads an unquoted yes as true. */
    answer.yes = json_is_boolean(given->value) ? field_is_true(given) : settings_choice(given, KNOWN("yes", "no")) == 0;
    answer.author = settings_required(entry, "author");
    return answer;
}

static struct review_note read_note(const struct field *entry)
{
    settings_expect_keys(entry, KNOWN("scope", "text", "author"));
    struct review_note note = {.target = target_read(entry)};
    note.text = settings_required(entry, "text");
    note.author = settings_required(entry, "author");
    return note;
}

struct sa_review *sa_review_load(const char *path, struct sa_error *error)
{
    struct sa_review *review = sa_alloc(1, sizeof *review);
    struct arena *arena = &review->settings.arena;
    const struct field *top =
        settings_open(&review->settings, path, KNOWN("waivers", "answers", "roles", "notes"), error);
    if (top) {
        FIELD_EACH (entry, field_get(top, "waivers"))
            ARENA_APPEND(arena, review->waivers, read_waiver(entry));
        FIELD_EACH (entry, field_get(top, "answers"))
            ARENA_APPEND(arena, review->answers, read_answer(entry));
        FIELD_EACH (entry, field_get(top, "notes"))
            ARENA_APPEND(arena, review->notes, read_note(entry));
        review->roles = role_rules_read(field_get(top, "roles"));
    }
    if (top && settings_conclude(&review->settings, error))
        return review;
    sa_review_destroy(review);
    return NULL;
}

void sa_review_destroy(struct sa_review *review)
{
    if (review)
        settings_finish(&review->settings);
    free(review);
}

const char *sa_review_path(const struct sa_review *review)
{
    return review ? review->settings.path : NULL;
}

const struct answer *review_answer(const struct sa_review *review, const char *question)
{
    for (size_t i = review->answers.count; i-- > 0;)
        if (strcmp(review->answers.items[i].question, question) == 0)
            return &review->answers.items[i];
    return NULL;
}
