#include "discover/scope.h"

#include "analysis/pod.h"

bool scope_has_namespace(const struct sa_audit_options *options, const char *ns)
{
    for (size_t i = 0; i < options->namespace_count; i++)
        if (sa_text_equal(options->namespaces[i], ns))
            return true;
    return options->namespace_count == 0;
}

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

static bool selects(struct scene *scene, const struct selector *selector, struct workload *workload)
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

void scope_mark(struct scene *scene, const struct sa_audit_options *options)
{
    struct selector selector = {0};
    struct sa_error error;
    if (options->selector)
        selector_parse(options->selector, &selector, &scene->arena, &error);
    for (size_t i = 0; i < scene->workloads.count; i++) {
        struct workload *workload = scene->workloads.items[i];
        workload->in_scope = scope_has_namespace(options, workload->object->id.ns) &&
                             (!selector.requirements.count || selects(scene, &selector, workload));
    }
}

bool sa_audit_options_check(const struct sa_audit_options *options, struct sa_error *error)
{
    struct arena arena = {0};
    struct selector selector = {0};
    bool valid = !options->selector || selector_parse(options->selector, &selector, &arena, error);
    arena_finish(&arena);
    return valid;
}
