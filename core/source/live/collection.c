#include "source/live/collection.h"

#include <stdlib.h>

struct collection *collection_create(struct feed_hub *hub, const struct resource *resource)
{
    struct collection *collection = sa_alloc(1, sizeof *collection);
    struct arena *arena = &collection->arena;
    collection->hub = hub;
    collection->resource = (struct resource){
        .kind = resource->kind,
        .group = arena_copy(arena, resource->group),
        .version = arena_copy(arena, resource->version),
        .name = arena_copy(arena, resource->name),
        .plural = arena_copy(arena, resource->plural),
        .namespaced = resource->namespaced,
    };
    collection->is_split = resource->kind->fetch == FETCH_NAMES_ON_REQUEST;
    if (!collection->is_split)
        collection->whole = feed_create(hub, &collection->resource, resource->kind->only_namespace);
    return collection;
}

/* Keeps the parts that are named, and starts those that are missing. */
static void set_parts(struct collection *collection, const struct map *names)
{
    struct map parts = {0};
    for (size_t i = 0; i < names->entries.count; i++) {
        const char *ns = names->entries.items[i].key;
        struct feed *feed = map_get(&collection->parts, ns);
        feed = feed ? feed : feed_create(collection->hub, &collection->resource, ns);
        map_put(&parts, feed->ns, feed);
    }
    for (size_t i = 0; i < collection->parts.entries.count; i++)
        if (!map_get(names, collection->parts.entries.items[i].key))
            feed_destroy(collection->parts.entries.items[i].value);
    map_finish(&collection->parts);
    collection->parts = parts;
}

void collection_destroy(struct collection *collection)
{
    if (!collection)
        return;
    set_parts(collection, &(struct map){0});
    feed_destroy(collection->whole);
    arena_finish(&collection->arena);
    free(collection);
}

void collection_adjust(struct collection *collection, const struct reach *reach)
{
    const struct resource *resource = &collection->resource;
    const struct feed *whole = collection->whole;
    bool divisible = (resource->namespaced && !resource->kind->only_namespace) || resource->kind->id == KIND_NAMESPACE;
    if (whole && divisible && (whole->state == FEED_FORBIDDEN || whole->state == FEED_CURRENT))
        collection->is_split = whole->state == FEED_FORBIDDEN;
    uint64_t edition = collection->is_split ? reach->edition : 0;
    if (edition != collection->reach_edition)
        set_parts(collection, edition ? &reach->names : &(struct map){0});
    collection->reach_edition = edition;
}

const struct feed *collection_feed(const struct collection *collection, size_t index)
{
    if (collection->whole && index-- == 0)
        return collection->whole;
    return index < collection->parts.entries.count ? collection->parts.entries.items[index].value : NULL;
}

static bool is_current(const struct feed *feed)
{
    return feed && feed->state == FEED_CURRENT;
}

bool collection_covers(const struct collection *collection, const struct reach *reach, const char *ns)
{
    if (is_current(collection->whole))
        return true;
    if (ns)
        return collection->resource.namespaced && is_current(map_get(&collection->parts, ns));
    /* Whoever is refused the whole may also be shown only some of the namespaces, as tenant proxies do. */
    if (collection->whole || !reach->is_everything)
        return false;
    for (size_t i = 0; i < reach->names.entries.count; i++)
        if (!is_current(map_get(&collection->parts, reach->names.entries.items[i].key)))
            return false;
    return true;
}
