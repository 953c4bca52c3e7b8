#include "fix/example.h"

#include "analysis/mask.h"
#include "base/tree.h"

static bool is_masked(const json_t *value)
{
    return sa_text_equal(json_string_value(value), SA_MASK) ||
           sa_text_equal(json_string_value(json_object_get(value, "value")), SA_MASK);
}

/* Somebody will paste this, so the mask must not stand in it. */
static void drop_masked(json_t *tree)
{
    for (size_t i = json_array_size(tree); i-- > 0;) {
        if (is_masked(json_array_get(tree, i)))
            json_array_remove(tree, i);
        else
            drop_masked(json_array_get(tree, i));
    }
    const char *key = NULL;
    json_t *value = NULL;
    void *next = NULL;
    json_object_foreach_safe (tree, next, key, value) {
        if (is_masked(value))
            json_object_del(tree, key);
        else
            drop_masked(value);
    }
}

const char *example_job(const struct pod *pod, struct arena *arena)
{
    if (!pod->workload->kind || pod->workload->kind->lifetime != LIFETIME_SERVICE)
        return NULL;
    json_t *spec = json_deep_copy(pod->spec->value);
    mask_for_reading(spec);
    drop_masked(spec);
    json_object_set_new(spec, "restartPolicy", json_string("Never"));
    json_t *job =
        json_pack("{ss ss s{so ss} s{si si si s{s{so*} so}}}", "apiVersion", "batch/v1", "kind", "Job", "metadata",
                  "generateName", json_sprintf("%s-", pod->workload->object->id.name), "namespace", pod->ns, "spec",
                  "activeDeadlineSeconds", 3600, "ttlSecondsAfterFinished", 3600, "backoffLimit", 0, "template",
                  "metadata", "labels", json_deep_copy(pod_labels_field(pod)->value), "spec", spec);
    struct sa_buffer yaml = {0};
    if (job && !mask_concerns(job))
        tree_add_yaml(job, "", &yaml);
    json_decref(job);
    return yaml.data ? arena_take(arena, &yaml) : NULL;
}
