#include "source/files/intake.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cluster/coverage.h"
#include "source/files/cause.h"
#include "source/files/loss.h"
#include "source/syntax/decode.h"
#include "source/syntax/documents.h"

enum {
    LIMIT_PROBLEMS = 100, /* in one file */
    PROGRESS_STEP = 256,
};

static const char only_a_page[] = "this is only one page of a list; kubectl get fetches them all";

/* What a typed list says of its items. Both are NULL for an untyped one. */
struct item_type {
    char *api_version;
    char *kind;
};

struct held_item {
    size_t start;
    size_t length;
    size_t line;
};

struct open_list {
    bool bare;
    bool confirmed; /* its kind has been seen, and is a list's */
    struct item_type type;
    size_t item_count;
    size_t object_count;
    /* kubectl prints a list's kind after its items. Until then, items without a kind must wait, */
    struct sa_buffer held_text;
    SA_LIST(struct held_item) held;
    /* and so must the latest object, which is incomplete if the list turns out to be cut off. */
    struct sa_object *latest;
};

struct stray {
    size_t line;
    const char *cause;
};

struct reading {
    struct intake *intake;
    const char *file;
    SA_LIST(struct open_list) lists;
    SA_LIST(struct stray) strays;
    size_t problem_count;
    bool has_kubernetes;
};

/* The members that tell what a map is. */
struct envelope {
    struct span api_version;
    struct span kind;
    struct span metadata;
    struct span spec;
    struct span items;
};

static struct envelope open_envelope(struct span map)
{
    struct envelope envelope = {0};
    for (struct span_cursor member = {.container = map}; span_next(&member);) {
        if (span_is(member.key, "apiVersion"))
            envelope.api_version = member.value;
        else if (span_is(member.key, "kind"))
            envelope.kind = member.value;
        else if (span_is(member.key, "metadata"))
            envelope.metadata = member.value;
        else if (span_is(member.key, "spec"))
            envelope.spec = member.value;
        else if (span_is(member.key, "items"))
            envelope.items = member.value;
    }
    return envelope;
}

/* A new string; NULL for an empty one or another value. */
static char *string_of(struct span value)
{
    struct sa_buffer text = {0};
    if (!span_is(value, ""))
        span_add_string(value, &text);
    return text.data;
}

static bool is_list_kind(struct span kind)
{
    static const char suffix[] = "List\"";
    return span_is_string(kind) && kind.length >= sizeof suffix &&
           memcmp(kind.start + kind.length - strlen(suffix), suffix, strlen(suffix)) == 0;
}

static struct item_type item_type_of(const struct envelope *list)
{
    if (!is_list_kind(list->kind) || span_is(list->kind, "List") || !span_is_string(list->api_version))
        return (struct item_type){0};
    struct item_type type = {.api_version = string_of(list->api_version), .kind = string_of(list->kind)};
    type.kind[strlen(type.kind) - strlen("List")] = '\0';
    return type;
}

static void item_type_finish(struct item_type *type)
{
    free(type->api_version);
    free(type->kind);
}

/* Returns the place, for the record of what was lost there. */
static const char *report(struct reading *reading, size_t line, const char *message)
{
    struct sa_cluster *cluster = reading->intake->cluster;
    reading->has_kubernetes = true;
    if (++reading->problem_count <= LIMIT_PROBLEMS) {
        cluster_problem(cluster, reading->file, line, "%s", message);
        return arena_format(&cluster->arena, "%s:%zu", reading->file, line);
    }
    return reading->file;
}

static void lose_anything(struct reading *reading, size_t line, const char *message)
{
    coverage_mark_anything_lost(reading->intake->cluster, report(reading, line, message));
}

static void lose_item(struct reading *reading, const struct item *item, const char *message)
{
    struct envelope envelope = open_envelope(item->text);
    char *api_version = string_of(envelope.api_version);
    char *kind = string_of(envelope.kind);
    char *ns = string_of(span_member(envelope.metadata, "namespace"));
    if (kind || item->kind)
        loss_of_kind(reading->intake->cluster, report(reading, item->line, message),
                     api_version ? api_version : item->api_version, kind ? kind : item->kind, ns);
    else
        lose_anything(reading, item->line, message);
    free(api_version);
    free(kind);
    free(ns);
}

static void add_stray(struct reading *reading, struct span value, size_t line)
{
    if (reading->strays.count <= LIMIT_PROBLEMS)
        SA_APPEND(reading->strays, (struct stray){line, cause_of_stray(value)});
}

/* A custom resource's group has a dot, so without one the kind is built in or does not exist. */
static const struct kind *misspelled_kind(const struct sa_object *object)
{
    if (*object->kind->name)
        return NULL;
    const char *api_version = object->id.api_version;
    size_t group_length = strcspn(api_version, "/");
    bool custom = api_version[group_length] && memchr(api_version, '.', group_length);
    for (enum kind_id id = 0; id < KIND_OTHER_POLICY; id++) {
        const struct kind *kind = kind_get(id);
        bool in_group =
            *kind->group && strlen(kind->group) == group_length && strncmp(kind->group, api_version, group_length) == 0;
        if (strcasecmp(kind->name, object->id.kind) == 0 && (in_group || !custom))
            return kind;
    }
    return NULL;
}

static void put_object(struct intake *intake, struct sa_object *object)
{
    if (!object)
        return;
    const struct sa_monitor *monitor = intake->monitor;
    if (monitor->progress && intake->cluster->object_count % PROGRESS_STEP == 0)
        monitor->progress(monitor->data, object->id.file, intake->cluster->object_count);
    cluster_put(intake->cluster, object);
}

static struct open_list *innermost(const struct reading *reading)
{
    return reading->lists.count ? &reading->lists.items[reading->lists.count - 1] : NULL;
}

static void release_latest(struct reading *reading)
{
    struct open_list *list = innermost(reading);
    if (list) {
        put_object(reading->intake, list->latest);
        list->latest = NULL;
    }
}

static void take_object(struct reading *reading, struct span text, size_t line)
{
    struct open_list *list = innermost(reading);
    struct item item = {.text = text,
                        .file = reading->file,
                        .line = line,
                        .api_version = list ? list->type.api_version : NULL,
                        .kind = list ? list->type.kind : NULL,
                        .default_namespace = reading->intake->default_namespace};
    struct sa_error error;
    struct sa_object *object = object_create(&item, &reading->intake->pool, &error);
    const struct kind *meant = object ? misspelled_kind(object) : NULL;
    if (meant)
        sa_error_set(&error, "this apiVersion has no such kind; Kubernetes has %s in %s%s%s", meant->name, meant->group,
                     *meant->group && meant->version ? "/" : "", meant->version ? meant->version : "");
    if (!object || meant) {
        lose_item(reading, &item, error.message);
        object_release(object);
    } else if (object->kind->id == KIND_OTHER && !*object->id.name) {
        /* Tools borrow the form for their settings: a kubeconfig, a kind cluster, a kustomization. */
        add_stray(reading, text, line);
        object_release(object);
    } else if (list) {
        reading->has_kubernetes = true;
        list->object_count++;
        list->latest = object;
    } else {
        reading->has_kubernetes = true;
        put_object(reading->intake, object);
    }
}

static bool is_meant_as_object(const struct envelope *envelope)
{
    int type_marks = (envelope->api_version.start != NULL) + (envelope->kind.start != NULL);
    bool has_body = span_is_map(envelope->metadata) || span_is_map(envelope->spec);
    return type_marks == 2 || (type_marks == 1 && has_body) ||
           (span_is_map(envelope->spec) && span_member(envelope->metadata, "name").start);
}

static void take_single(struct reading *reading, struct span value, size_t line, const struct envelope *envelope)
{
    struct open_list *list = innermost(reading);
    bool typed = envelope->kind.start && envelope->api_version.start;
    if (list && !list->bare && !list->confirmed && !typed) {
        SA_APPEND(list->held, (struct held_item){list->held_text.length, value.length, line});
        sa_buffer_add_bytes(&list->held_text, value.start, value.length);
    } else if ((list && list->confirmed) || is_meant_as_object(envelope)) {
        take_object(reading, value, line);
    } else {
        add_stray(reading, value, line);
    }
}

static void open_list(void *data, struct span map)
{
    struct reading *reading = data;
    struct envelope envelope = open_envelope(map);
    release_latest(reading);
    SA_APPEND(reading->lists, (struct open_list){.bare = !map.start,
                                                 .confirmed = is_list_kind(envelope.kind) && envelope.api_version.start,
                                                 .type = item_type_of(&envelope)});
}

static void pop_list(struct reading *reading)
{
    release_latest(reading);
    struct open_list *list = innermost(reading);
    item_type_finish(&list->type);
    sa_buffer_finish(&list->held_text);
    free(list->held.items);
    reading->lists.count--;
}

static void take_held(struct reading *reading, bool all)
{
    const struct open_list *list = innermost(reading);
    for (size_t i = 0; i < list->held.count; i++) {
        const struct held_item *held = &list->held.items[i];
        struct span value = {list->held_text.data + held->start, held->length};
        struct envelope envelope = open_envelope(value);
        release_latest(reading);
        if (all || is_meant_as_object(&envelope))
            take_object(reading, value, held->line);
    }
}

static void note_list_end(struct reading *reading, const struct envelope *envelope, size_t line)
{
    const struct open_list *list = innermost(reading);
    struct intake *intake = reading->intake;
    struct span token = span_member(envelope->metadata, "continue");
    bool goes_on = span_is_string(token) && !span_is(token, "");
    bool typed = list->type.api_version && list->type.kind;
    enum kind_id kind = typed ? kind_find(list->type.api_version, list->type.kind)->id : KIND_COUNT;
    if (!typed && goes_on)
        lose_anything(reading, line, only_a_page);
    if (!typed)
        return;
    intake->unfinished_lists[kind] = (struct sa_problem){0};
    if (goes_on)
        intake->unfinished_lists[kind] =
            (struct sa_problem){.file = arena_copy(&intake->cluster->arena, reading->file), .line = line};
    else if (!list->item_count)
        coverage_mark_read(intake->cluster, kind, NULL);
}

static void close_real_list(struct reading *reading, const struct envelope *envelope, size_t line)
{
    struct open_list *list = innermost(reading);
    struct item_type type = item_type_of(envelope);
    if (list->confirmed &&
        !(sa_text_equal(type.kind, list->type.kind) && sa_text_equal(type.api_version, list->type.api_version)))
        lose_anything(reading, line, "the list has two different kinds");
    item_type_finish(&list->type);
    list->type = type;
    reading->has_kubernetes = true;
    take_held(reading, true);
    note_list_end(reading, envelope, line);
}

static bool is_audited_kind(const struct envelope *envelope)
{
    char *api_version = string_of(envelope->api_version);
    char *kind = string_of(envelope->kind);
    bool audited = api_version && kind && kind_find(api_version, kind)->id != KIND_OTHER;
    free(api_version);
    free(kind);
    return audited;
}

static void close_list(void *data, struct span map, size_t line)
{
    struct reading *reading = data;
    struct open_list *list = innermost(reading);
    struct envelope envelope = open_envelope(map);
    bool is_single = false;
    if (is_list_kind(envelope.kind)) {
        close_real_list(reading, &envelope, line);
    } else if (is_audited_kind(&envelope)) {
        lose_item(reading, &(struct item){.text = map, .line = line},
                  "it has \"items\", so kubectl takes it for a list");
    } else if (!list->bare && !envelope.kind.start && (list->object_count || envelope.api_version.start)) {
        object_release(list->latest);
        list->latest = NULL;
        lose_anything(reading, line, "the list has no kind, so it seems to be cut off");
    } else if (!list->bare) {
        take_held(reading, false);
        is_single = true;
    }
    reading->has_kubernetes |= list->bare && list->object_count;
    pop_list(reading);
    if (is_single)
        take_single(reading, map, line, &envelope);
}

static void take_value(void *data, struct span value, size_t line);

static void take_whole_list(struct reading *reading, struct span whole, struct span items, size_t line)
{
    struct span map = span_is_map(whole) ? whole : (struct span){0};
    open_list(reading, map);
    const char *counted = whole.start;
    size_t item_line = line;
    for (struct span_cursor item = {.container = items}; span_next(&item); counted = item.value.start) {
        item_line += span_count_lines(counted, item.value.start);
        take_value(reading, item.value, item_line);
    }
    close_list(reading, map, line);
}

static void take_value(void *data, struct span value, size_t line)
{
    struct reading *reading = data;
    if (span_is_unset(value))
        return;
    release_latest(reading);
    if (reading->lists.count)
        innermost(reading)->item_count++;
    struct envelope envelope = open_envelope(span_is_map(value) ? value : (struct span){0});
    bool listing = is_list_kind(envelope.kind) && !span_member(envelope.metadata, "name").start;
    if (span_is_list(value))
        take_whole_list(reading, value, value, line);
    else if (listing && !span_is_list(envelope.items) && !span_is_unset(envelope.items))
        lose_anything(reading, line, "the list's items are not a list");
    else if (span_is_list(envelope.items) || (envelope.items.start && (listing || is_audited_kind(&envelope))))
        take_whole_list(reading, value, envelope.items, line);
    else if (listing)
        lose_anything(reading, line, "the list has no items, so it seems to be cut off");
    else
        take_single(reading, value, line, &envelope);
}

static void take_broken(void *data, const struct syntax_fault *fault, const struct sa_buffer *source, bool whole)
{
    struct reading *reading = data;
    while (reading->lists.count)
        pop_list(reading);
    const char *text = sa_buffer_text(source);
    const char *cause = cause_of_broken(text);
    const char *place = report(reading, fault->line, cause ? cause : fault->message);
    loss_of_text(reading->intake->cluster, place, text, whole);
    if (!whole)
        coverage_mark_anything_lost(reading->intake->cluster, place);
}

static bool has_enough(void *data)
{
    const struct reading *reading = data;
    return reading->problem_count > LIMIT_PROBLEMS || reading->intake->cancelled;
}

static enum file_content judge_strays(struct reading *reading, bool found)
{
    bool excused = found && !reading->has_kubernetes;
    for (size_t i = 0; i < reading->strays.count; i++) {
        const struct stray *stray = &reading->strays.items[i];
        if (stray->cause || !excused)
            report(reading, stray->line,
                   stray->cause ? stray->cause
                                : "not a Kubernetes object: it needs apiVersion, kind and metadata.name");
    }
    if (reading->has_kubernetes)
        return CONTENT_KUBERNETES;
    return reading->strays.count ? CONTENT_OTHER : CONTENT_NONE;
}

enum file_content intake_file(struct intake *intake, const char *name, struct stream *bytes, bool found)
{
    struct reading reading = {.intake = intake, .file = name};
    struct stream *text = decode_stream(bytes);
    documents_read(text, &(struct sink){.value = take_value,
                                        .open_list = open_list,
                                        .close_list = close_list,
                                        .broken = take_broken,
                                        .has_enough = has_enough,
                                        .data = &reading});
    stream_destroy(text);
    enum file_content content = judge_strays(&reading, found);
    if (reading.problem_count > LIMIT_PROBLEMS) {
        char *message = sa_format("it has more than the limit of %d problems, so the rest is not read", LIMIT_PROBLEMS);
        intake_unreadable(intake, name, message);
        free(message);
    }
    free(reading.lists.items);
    free(reading.strays.items);
    return content;
}

void intake_unreadable(struct intake *intake, const char *name, const char *message)
{
    cluster_problem(intake->cluster, name, 0, "%s", message);
    coverage_mark_anything_lost(intake->cluster, name);
}

bool intake_cancelled(void *data)
{
    struct intake *intake = data;
    const struct sa_monitor *monitor = intake->monitor;
    intake->cancelled = intake->cancelled || (monitor->cancelled && monitor->cancelled(monitor->data));
    return intake->cancelled;
}

void intake_finish(struct intake *intake)
{
    for (enum kind_id kind = 0; kind < KIND_COUNT; kind++) {
        const struct sa_problem *page = &intake->unfinished_lists[kind];
        if (!page->file)
            continue;
        cluster_problem(intake->cluster, page->file, page->line, "%s", only_a_page);
        coverage_mark_lost(intake->cluster, kind, NULL, page->file);
    }
    document_pool_finish(&intake->pool);
}
