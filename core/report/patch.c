/* A plan as patches and new objects, with the commands that apply them. */
#include "fix/patch.h"

#include "base/quote.h"
#include "cluster/cluster.h"
#include "fix/plan.h"
#include "report/heading.h"
#include "report/prose.h"
#include "report/tree.h"
#include "sandaudit/report.h"

/* No other comment starts so, whatever the cluster's text: scripts may rely on that. */
#define COMMAND "#   $ "

#define say(out, ...) prose_add(out, "# ", "# ", __VA_ARGS__)

static void add_option(const char *option, const char *value, struct sa_buffer *out)
{
    sa_buffer_add(out, option);
    sa_buffer_add_shell_word(out, value);
}

static void add_kubectl(const struct sa_cluster *cluster, struct sa_buffer *out)
{
    sa_buffer_add(out, "kubectl");
    if (cluster->kubeconfig && quote_is_visible(cluster->kubeconfig))
        add_option(" --kubeconfig=", cluster->kubeconfig, out);
    if (cluster->context && quote_is_visible(cluster->context))
        add_option(" --context=", cluster->context, out);
}

static void add_json_word(json_t *tree, struct sa_buffer *out)
{
    struct sa_buffer json = {0};
    tree_add_json(tree, &json);
    sa_buffer_add_shell_word(out, json.data);
    sa_buffer_finish(&json);
}

static void add_patch_command(const struct sa_cluster *cluster, const struct sa_object *object, json_t *patch,
                              struct sa_buffer *out)
{
    sa_buffer_add(out, COMMAND);
    add_kubectl(cluster, out);
    sa_buffer_add(out, " patch ");
    kind_add_resource(object->kind, out);
    add_option("/", object->id.name, out);
    add_option(" --namespace=", object->id.ns, out);
    sa_buffer_add(out, object->kind->custom ? " --type=json -p " : " --type=strategic -p ");
    add_json_word(patch, out);
    sa_buffer_add(out, "\n");
}

static bool restarts_pods(const struct sa_object *object, const json_t *tree)
{
    const json_t *spec = json_object_get(tree, "spec");
    const char *strategy = json_string_value(json_object_get(json_object_get(spec, "updateStrategy"), "type"));
    return workload_kind_of(object->kind)->rollout == ROLLOUT_RESTARTS && !sa_text_equal(strategy, "OnDelete") &&
           !json_is_true(json_object_get(spec, "paused"));
}

static void add_instructions(const struct sa_cluster *cluster, const struct sa_workload *workload,
                             const struct revision *revision, json_t *patch, struct sa_buffer *out)
{
    const struct sa_object *object = workload->object;
    enum rollout rollout = workload_kind_of(object->kind)->rollout;
    sa_buffer_add(out, "#\n");
    if (workload->manager)
        say(out, "It is managed by %s. Make the change there, or it will be undone.", workload->manager);
    if (cluster->input == SA_INPUT_MANIFESTS && object->id.file)
        say(out, "It is declared at %s:%zu.", object->id.file, object->line);
    if (rollout == ROLLOUT_IMMUTABLE) {
        say(out,
            "A %s cannot be changed, and creating it again would run its code again. Make this change in whatever "
            "creates it.",
            object->id.kind);
        return;
    }
    if (object->unnamed || !quote_is_visible(object->id.name) || !quote_is_visible(object->id.ns)) {
        say(out, "No command can name it. Make this change in whatever creates it.");
        return;
    }
    say(out, "%s",
        restarts_pods(object, revision->before)
            ? "This restarts its pods:"
            : "Pods that are running keep the old settings until they are replaced:");
    add_patch_command(cluster, object, patch, out);
}

/* With the object's identity, so that kustomize can take it too. */
static void add_strategic(const struct sa_object *object, json_t *patch, struct sa_buffer *out)
{
    json_t *named =
        json_pack("{ss ss s{ss ss}}", "apiVersion", object->id.api_version, "kind", object->id.kind, "metadata",
                  object->unnamed ? "generateName" : "name", object->id.name, "namespace", object->id.ns);
    json_object_update_recursive(named, patch);
    tree_add_yaml(named, "", out);
    json_decref(named);
}

static void add_revision(const struct sa_cluster *cluster, const struct sa_workload *workload,
                         const struct revision *revision, struct sa_buffer *out)
{
    const struct sa_object *object = workload->object;
    json_t *patch = (object->kind->custom ? patch_operations : patch_strategic)(revision->before, revision->after);
    add_instructions(cluster, workload, revision, patch, out);
    if (object->kind->custom)
        tree_add_yaml(patch, "", out);
    else
        add_strategic(object, patch, out);
    json_decref(patch);
}

static void add_creation(const struct sa_cluster *cluster, const struct creation *creation, struct sa_buffer *out)
{
    sa_buffer_add(out, "# New, for ");
    sa_report_object_name(creation->first_for->object, out);
    if (creation->workload_count > 1)
        sa_buffer_printf(out, " and %zu more", creation->workload_count - 1);
    sa_buffer_add(out, "\n");
    if (sa_text_equal(json_string_value(json_object_get(creation->tree, "kind")), "RuntimeClass"))
        say(out, "Install runsc on the nodes and create this before applying the patches above, or their pods will not "
                 "start.");
    sa_buffer_add(out, COMMAND "printf %s ");
    add_json_word(creation->tree, out);
    sa_buffer_add(out, " | ");
    add_kubectl(cluster, out);
    sa_buffer_add(out, " create -f -\n");
    tree_add_yaml(creation->tree, "", out);
}

void sa_report_patch(const struct sa_plan *plan, struct sa_buffer *out)
{
    const struct plan *whole = plan_of(plan);
    bool in_document = false;
    for (size_t i = 0; i < plan->fix_count; i++) {
        sa_buffer_add(out, in_document ? "---\n" : i ? "\n" : "");
        heading_add(&plan->fixes[i], out);
        in_document = whole->revisions[i].after;
        if (in_document)
            add_revision(plan->audit->cluster, plan->fixes[i].workload, &whole->revisions[i], out);
    }
    for (size_t i = 0; i < whole->creations.count; i++, in_document = true) {
        sa_buffer_add(out, in_document ? "---\n" : "\n");
        add_creation(plan->audit->cluster, whole->creations.items[i], out);
    }
}
