/* The NetworkPolicy that agent-sandbox's controller generates for a SandboxTemplate. */
#include "analysis/network/policy.h"

#include <string.h>

#define DEFAULT_INGRESS                                                                                                \
    "[{\"from\":[{\"namespaceSelector\":{\"matchLabels\":{\"kubernetes.io/metadata.name\":\"agent-sandbox-system\"}}," \
    "\"podSelector\":{\"matchLabels\":{\"app\":\"sandbox-router\"}}}]}]"

const char sandbox_template_default_ingress[] = DEFAULT_INGRESS;

static const char default_rules[] =
    "{\"ingress\":" DEFAULT_INGRESS ",\"egress\":[{\"to\":["
    "{\"ipBlock\":{\"cidr\":\"0.0.0.0/0\","
    "\"except\":[\"10.0.0.0/8\",\"172.16.0.0/12\",\"192.168.0.0/16\",\"169.254.0.0/16\"]}},"
    "{\"ipBlock\":{\"cidr\":\"::/0\",\"except\":[\"fc00::/7\",\"fe80::/10\"]}}]}]}";

bool policy_from_sandbox_template(struct scene *scene, const struct field *root, struct policy *policy)
{
    if (field_is(field_get(root, "spec.networkPolicyManagement"), "Unmanaged"))
        return false;
    const struct field *rules = field_get(root, "spec.networkPolicy");
    policy->origin = rules;
    policy->generated = true;
    selector_add_equal(&policy->subject, SANDBOX_TEMPLATE_LABEL, name_hash(root->object->id.name, &scene->arena),
                       &scene->arena);
    if (!rules->value) {
        policy->name = arena_format(&scene->arena, "the default policy of %s", policy->name);
        rules = field_assume(rules, scene_keep(scene, span_parse(span_of(default_rules, strlen(default_rules)))));
    }
    policy_add_plain_rules(policy, INGRESS, field_get(rules, "ingress"));
    policy_add_plain_rules(policy, EGRESS, field_get(rules, "egress"));
    return true;
}
