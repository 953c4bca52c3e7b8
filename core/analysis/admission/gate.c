#include "analysis/admission/gate.h"

#include <stdlib.h>

#include "analysis/admission/parameter.h"
#include "cluster/coverage.h"

#define NAME_LABEL "kubernetes.io/metadata.name"

struct survey {
    struct scene *scene;
    struct gate *gate;
    const char *ns;
    struct labels labels; /* of the namespace */
    const char *unseen;   /* why they may be incomplete */
};

static void read_namespace(struct survey *survey)
{
    struct scene *scene = survey->scene;
    struct arena *arena = &scene->arena;
    const struct sa_object *object = cluster_find(scene->cluster, KIND_NAMESPACE, "", survey->ns);
    size_t misreads = scene->reader.misreads.count;
    labels_add(&survey->labels, (struct label){.key = NAME_LABEL, .value = survey->ns}, arena);
    struct cel_value labels;
    struct cel_value annotations;
    if (object) {
        const struct field *root = survey->gate->namespace = field_root(&scene->reader, object);
        FIELD_EACH_MEMBER (label, field_labels(root))
            labels_add(&survey->labels, (struct label){.key = label->key, .value = field_text(label)}, arena);
        labels = cel_with(cel_from_json(object_labels(object), arena), NAME_LABEL, cel_string(survey->ns), arena);
        annotations = cel_from_json(field_annotations(root)->value, arena);
    }
    survey->unseen = object ? admission_misread(scene, misreads)
                            : arena_format(arena, "it depends on Namespace %s, which was not seen", survey->ns);
    if (!object || survey->unseen) {
        labels = annotations = cel_unknown(survey->unseen);
        survey->labels.list.count = 1;
        survey->labels.incomplete = true;
    }
    struct cel_value other = cel_unknown("it reads a field of the Namespace that sandaudit does not keep");
    const struct cel_entry metadata[] = {{"name", cel_string(survey->ns)},
                                         {"labels", labels},
                                         {"uid", other},
                                         {"resourceVersion", other},
                                         {"creationTimestamp", other}};
    const struct cel_entry top[] = {{"spec", other}, {"status", other}};
    survey->gate->namespace_value =
        cel_with(cel_map(top, SA_COUNT(top)), "metadata",
                 cel_with(cel_map(arena_clone(arena, metadata, SA_COUNT(metadata), sizeof *metadata),
                                  SA_COUNT(metadata)),
                          "annotations", annotations, arena),
                 arena);
}

static struct cel_value request_in(struct scene *scene, const char *ns)
{
    static const char fixed[] = "{\"operation\":\"CREATE\",\"dryRun\":false,"
                                "\"kind\":{\"group\":\"\",\"version\":\"v1\",\"kind\":\"Pod\"},"
                                "\"requestKind\":{\"group\":\"\",\"version\":\"v1\",\"kind\":\"Pod\"},"
                                "\"resource\":{\"group\":\"\",\"version\":\"v1\",\"resource\":\"pods\"},"
                                "\"requestResource\":{\"group\":\"\",\"version\":\"v1\",\"resource\":\"pods\"}}";
    static const char *const open[] = {"userInfo", "name", "options", "uid"};
    struct cel_value request = cel_with(applicant_constant(scene, fixed), "namespace", cel_string(ns), &scene->arena);
    for (size_t i = 0; i < SA_COUNT(open); i++)
        request = cel_with(request, open[i], cel_unknown("it depends on who creates the pod, or how"), &scene->arena);
    return request;
}

static void note_gap(struct survey *survey, enum kind_id kind)
{
    const struct sa_cluster *cluster = survey->scene->cluster;
    if (!survey->gate->gap && !coverage_has(cluster, kind, NULL))
        survey->gate->gap = coverage_gap(cluster, kind, &survey->scene->arena);
}

static void narrow_by_resources(struct survey *survey, struct admission_scope *scope, const struct field *resources,
                                bool needs_rules)
{
    field_expect_keys(resources, (const char *const[]){"resourceRules", "excludeResourceRules", "namespaceSelector",
                                                       "objectSelector", "matchPolicy", NULL});
    const struct field *rules = field_get(resources, "resourceRules");
    admission_scope_narrow(scope, resources, needs_rules || field_first_item(rules) ? rules : NULL, &survey->labels);
}

/* A scope that could not be read may be any scope. Returns whether the barrier may concern the namespace. */
static bool settle_scope(struct survey *survey, struct barrier *barrier, size_t misreads)
{
    barrier->doubt = admission_misread(survey->scene, misreads);
    if (barrier->doubt)
        barrier->scope = (struct admission_scope){.covers = MATCH_MAYBE};
    else if (barrier->scope.covers == MATCH_MAYBE)
        barrier->doubt = survey->unseen;
    return barrier->scope.covers != MATCH_NO;
}

static void add_for_each_parameter(struct survey *survey, struct barrier barrier)
{
    struct scene *scene = survey->scene;
    const struct field *reference = field_get(barrier.source, "paramRef");
    size_t misreads = scene->reader.misreads.count;
    struct parameters found =
        parameters_find(scene, field_get(barrier.policy->spec, "paramKind"), reference, survey->ns);
    barrier.lacks_params = !found.list.count && !field_is(field_get(reference, "parameterNotFoundAction"), "Allow");
    barrier.doubt = barrier.doubt ? barrier.doubt : barrier.policy->fault;
    barrier.doubt = barrier.doubt ? barrier.doubt : admission_misread(scene, misreads);
    if (barrier.lacks_params)
        ARENA_APPEND(&scene->arena, survey->gate->policies.list, barrier);
    for (size_t i = 0; i < found.list.count; i++) {
        struct barrier one = barrier;
        one.params = found.list.items[i];
        if (one.params.type == CEL_UNKNOWN && !one.doubt)
            one.doubt = one.params.text;
        ARENA_APPEND(&scene->arena, survey->gate->policies.list, one);
    }
}

static bool denies(const struct field *actions)
{
    FIELD_EACH (action, actions)
        if (!sa_text_among(field_text(action), (const char *const[]){"Deny", "Warn", "Audit", NULL}))
            field_misread(action, "Deny, Warn or Audit");
    if (field_lists(actions, "Deny") && field_lists(actions, "Warn"))
        field_misread(actions, "without Warn beside Deny");
    return field_lists(actions, "Deny");
}

static void read_binding(struct survey *survey, const struct sa_object *binding)
{
    struct scene *scene = survey->scene;
    struct gate *gate = survey->gate;
    size_t misreads = scene->reader.misreads.count;
    const struct field *spec = field_get(field_root(&scene->reader, binding), "spec");
    field_expect_keys(spec,
                      (const char *const[]){"policyName", "paramRef", "matchResources", "validationActions", NULL});
    const char *name = field_text(field_get(spec, "policyName"));
    const struct sa_object *object = cluster_find(scene->cluster, KIND_ADMISSION_POLICY, "", name);
    const struct field *policy = object ? field_get(field_root(&scene->reader, object), "spec") : NULL;
    const struct field *actions = field_get(spec, "validationActions");
    bool denying = denies(actions);
    struct barrier barrier = {.source = spec, .scope.covers = MATCH_YES};
    narrow_by_resources(survey, &barrier.scope, field_get(spec, "matchResources"), false);
    if (policy && barrier.scope.covers != MATCH_NO)
        narrow_by_resources(survey, &barrier.scope, field_get(policy, "matchConstraints"), true);
    if (!settle_scope(survey, &barrier, misreads))
        return;
    if (!denying) {
        gate->lenient = gate->lenient ? gate->lenient : actions;
    } else if (policy) {
        barrier.name = arena_format(&scene->arena, "policy %s", name);
        barrier.policy = admission_policy_of(scene, policy);
        add_for_each_parameter(survey, barrier);
    } else {
        note_gap(survey, KIND_ADMISSION_POLICY);
        if (!gate->gap && scene->cluster->input != SA_INPUT_LIVE)
            gate->gap = arena_format(&scene->arena, "binding %s names policy %s, which is missing; add it to the input",
                                     binding->id.name, name);
    }
}

static void read_webhooks(struct survey *survey, const struct sa_object *configuration)
{
    struct scene *scene = survey->scene;
    size_t misreads = scene->reader.misreads.count;
    const struct field *first = field_first_item(field_get(field_root(&scene->reader, configuration), "webhooks"));
    if (!survey->gate->gap)
        survey->gate->gap = admission_misread(scene, misreads);
    for (const struct field *webhook = first; webhook; webhook = field_next(webhook)) {
        misreads = scene->reader.misreads.count;
        struct barrier barrier = {.source = webhook, .scope.covers = MATCH_YES};
        admission_scope_narrow(&barrier.scope, webhook, field_get(webhook, "rules"), &survey->labels);
        if (!settle_scope(survey, &barrier, misreads))
            continue;
        barrier.name = arena_format(&scene->arena, "webhook %s", field_text(field_get(webhook, "name")));
        barrier.policy = admission_policy_of(scene, webhook);
        ARENA_APPEND(&scene->arena, survey->gate->webhooks.list, barrier);
    }
}

static struct gate *build_gate(struct scene *scene, const char *ns)
{
    const struct sa_cluster *cluster = scene->cluster;
    struct gate *gate = ARENA_NEW(&scene->arena, struct gate);
    struct survey survey = {.scene = scene, .gate = gate, .ns = arena_copy(&scene->arena, ns)};
    read_namespace(&survey);
    gate->request = request_in(scene, survey.ns);
    gate->mutations = mutations_in(scene, survey.ns);
    if (cluster_all(cluster, KIND_ADMISSION_POLICY).count || !coverage_has(cluster, KIND_ADMISSION_POLICY, NULL))
        note_gap(&survey, KIND_ADMISSION_BINDING);
    struct object_list bindings = cluster_all(cluster, KIND_ADMISSION_BINDING);
    for (size_t i = 0; i < bindings.count; i++)
        read_binding(&survey, bindings.items[i]);
    note_gap(&survey, KIND_VALIDATING_WEBHOOK);
    struct object_list configurations = cluster_all(cluster, KIND_VALIDATING_WEBHOOK);
    for (size_t i = 0; i < configurations.count; i++)
        read_webhooks(&survey, configurations.items[i]);
    return gate;
}

const struct gate *gate_of(struct scene *scene, const char *ns)
{
    char *key = sa_format("admission-gate %s", ns);
    struct gate *gate = scene_recall(scene, key);
    if (!gate)
        gate = scene_remember(scene, key, build_gate(scene, ns));
    free(key);
    return gate;
}
