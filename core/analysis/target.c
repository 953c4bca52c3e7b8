#include "analysis/target.h"

#include <strings.h>

static bool selects_object(const struct selector *selector, const struct sa_object *object)
{
    struct arena arena = {0};
    struct reader reader = {.arena = &arena};
    struct labels labels = labels_read(field_labels(field_root(&reader, object)));
    bool selected = selector_match(selector, &labels) == MATCH_YES;
    arena_finish(&arena);
    return selected;
}

static bool asks_for_a_label(const struct selector *selector)
{
    for (size_t i = 0; i < selector->requirements.count; i++) {
        enum requirement_kind kind = selector->requirements.items[i].kind;
        if (kind != REQUIRE_NOT_IN && kind != REQUIRE_ABSENT)
            return true;
    }
    return false;
}

bool workload_is_selected(const struct selector *selector, struct scene *scene, struct workload *workload)
{
    bool own = selects_object(selector, workload->object);
    if (!workload->kind)
        return own;
    bool template = selector_match(selector, workload_labels(scene, workload)) == MATCH_YES;
    /* Otherwise app!=web would keep a Deployment that has no labels of its own and whose pods are app=web. */
    if (!asks_for_a_label(selector))
        return own && template;
    for (size_t i = 0; i < workload->pods.count && !own && !template; i++)
        if (selects_object(selector, workload->pods.items[i]))
            return true;
    return own || template;
}

static bool has_image(const char *pattern, struct scene *scene, struct workload *workload)
{
    struct arena arena = {0};
    bool found = false;
    struct reader reader = {.arena = &arena};
    const struct pod *pod = pod_view(scene, workload, workload->object, &reader);
    EACH_CONTAINER (container, pod)
        found |= pattern_matches(pattern, field_text(field_get(container->field, "image")));
    arena_finish(&arena);
    return found;
}

bool target_means(const struct target *target, struct scene *scene, struct workload *workload)
{
    const struct sa_identity *id = &workload->object->id;
    return pattern_matches(target->ns, id->ns) && pattern_matches(target->name, id->name) &&
           (pattern_matches(target->kind, id->kind) || strcasecmp(target->kind, id->kind) == 0) &&
           (!target->selector.requirements.count || workload_is_selected(&target->selector, scene, workload)) &&
           (!target->image || has_image(target->image, scene, workload));
}
