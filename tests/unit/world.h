/* A live cluster that a test changes an object at a time, while an auditor follows it. */
#ifndef TESTS_WORLD_H
#define TESTS_WORLD_H

#include "loading.h"

#include <stdio.h>

#include "sandaudit/auditor.h"
#include "sandaudit/report.h"

struct world {
    uint64_t seed;
    struct document_pool pool;
    struct map objects; /* by "KIND NAMESPACE/NAME"; NULL for one that was deleted */
    struct arena arena;
    struct sa_review *review;
    unsigned server_minor;
    /* The one kind that was not read everywhere, unless that is KIND_OTHER. */
    struct {
        enum kind_id kind;
        bool not_installed;
        const char *read_in;
        const char *reason;
        const char *remedy;
    } unread;
};

static inline void set(struct world *world, const char *key, struct sa_object *object)
{
    object_release(map_get(&world->objects, key));
    map_put(&world->objects, key, object);
}

/* `rest` continues the metadata, closes it, and is JSON but for its single quotes. */
static inline void put(struct world *world, const char *type, const char *ns, const char *name, const char *rest)
{
    char *text = arena_format(&world->arena, "{%s'metadata':{'namespace':'%s','name':'%s'%s}", type, ns, name, rest);
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    struct sa_error error;
    struct sa_object *object = object_create(&(struct item){.text = span_of(text, strlen(text))}, &world->pool, &error);
    assert_non_null(object);
    set(world, arena_format(&world->arena, "%s %s/%s", object->id.kind, ns, name), object);
}

static inline struct sa_cluster *freeze(const struct world *world)
{
    struct sa_cluster *cluster = cluster_create("world");
    cluster->server_minor = world->server_minor;
    for (size_t i = 0; i < world->objects.entries.count; i++)
        if (world->objects.entries.items[i].value)
            cluster_put(cluster, object_retain(world->objects.entries.items[i].value));
    for (enum kind_id kind = 0; kind < KIND_OTHER; kind++)
        if (kind != world->unread.kind)
            coverage_mark_read(cluster, kind, NULL);
    if (world->unread.not_installed)
        coverage_mark_not_installed(cluster, world->unread.kind);
    if (world->unread.read_in)
        coverage_mark_read(cluster, world->unread.kind, world->unread.read_in);
    if (world->unread.reason)
        coverage_explain(cluster, world->unread.kind, world->unread.reason, world->unread.remedy);
    cluster_seal(cluster, SA_INPUT_LIVE);
    return cluster;
}

static inline struct sa_audit_options options_of(const struct world *world)
{
    return (struct sa_audit_options){.profile = SA_PROFILE_STRICT, .review = world->review};
}

static inline char *report_of(struct sa_audit *audit)
{
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    sa_report_json(audit, out);
    fclose(out);
    sa_audit_destroy(audit);
    return text;
}

/* Returns how many workloads were judged. */
static inline size_t assert_as_afresh(struct sa_auditor *auditor, const struct world *world)
{
    struct sa_audit_options options = options_of(world);
    char *built_on = report_of(sa_auditor_audit(auditor, freeze(world), &options));
    char *afresh = report_of(sa_audit_create(freeze(world), &options));
    size_t same = 0;
    while (afresh[same] && afresh[same] == built_on[same])
        same++;
    if (afresh[same] != built_on[same])
        fail_msg("%.200s\ninstead of\n%.200s", built_on + same, afresh + same);
    free(built_on);
    free(afresh);
    return sa_auditor_judged(auditor);
}

static inline void world_finish(struct world *world)
{
    for (size_t i = 0; i < world->objects.entries.count; i++)
        object_release(world->objects.entries.items[i].value);
    map_finish(&world->objects);
    document_pool_finish(&world->pool);
    arena_finish(&world->arena);
    sa_review_destroy(world->review);
}

#endif
