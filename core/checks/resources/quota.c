#include "analysis/admission/quota_scope.h"
#include "checks/checklist.h"
#include "cluster/coverage.h"

struct cap {
    const char *what;
    const char *keys[4];
    bool counts_jobs; /* which no scope ever covers */
};

static void judge_cap(const struct pod *pod, const struct cap *cap, struct verdict *verdict)
{
    enum match capped = MATCH_NO;
    const struct field *evidence = pod->root;
    struct object_list quotas = cluster_in(pod->cluster, KIND_RESOURCE_QUOTA, pod->ns);
    for (size_t i = 0; i < quotas.count; i++) {
        const struct field *spec = field_get(field_root(pod->reader, quotas.items[i]), "spec");
        bool scoped = false;
        enum match covers = quota_covers(pod, spec, &scoped);
        evidence = capped == MATCH_NO ? spec : evidence;
        for (const char *const *key = cap->keys; *key && !(scoped && cap->counts_jobs); key++) {
            const struct field *hard = field_key(field_get(spec, "hard"), *key);
            double amount = 0;
            if (field_quantity(hard, &amount) && covers > capped) {
                capped = covers;
                evidence = hard;
            }
        }
    }
    if (capped == MATCH_YES)
        verdict_pass(verdict, evidence, "quotas cap its namespace");
    else if (!coverage_has(pod->cluster, KIND_RESOURCE_QUOTA, pod->ns))
        verdict_unknown(verdict, evidence, "%s", coverage_gap(pod->cluster, KIND_RESOURCE_QUOTA, pod->arena));
    else if (capped == MATCH_MAYBE)
        verdict_unknown(verdict, evidence, "whether a quota's scope covers it depends on defaults that were not seen");
    else if (!quotas.count)
        verdict_fail(verdict, evidence, "its namespace has no ResourceQuota");
    else
        verdict_fail(verdict, evidence, "no quota that covers it caps %s", cap->what);
}

static void judge_quota(const struct pod *pod, struct verdict *verdict)
{
    static const struct cap caps[] = {
        {"pods", {"pods", "count/pods"}, false},
        {"CPU", {"cpu", "requests.cpu", "limits.cpu"}, false},
        {"memory", {"memory", "requests.memory", "limits.memory"}, false},
        {"Jobs", {"count/jobs.batch"}, true},
    };
    bool strict_job = pod->scene->profile == SA_PROFILE_STRICT && pod_controller_kind(pod)->lifetime == LIFETIME_JOB;
    for (size_t i = 0; i < SA_COUNT(caps); i++)
        if (!caps[i].counts_jobs || strict_job)
            judge_cap(pod, &caps[i], verdict);
}

const struct check check_namespace_quota = {
    .about.id = "namespace-quota",
    .about.layer = SA_LAYER_RESOURCES,
    .about.severity = SA_SEVERITY_MEDIUM,
    .about.roles = FOR_SANDBOXES,
    .about.failure = "can be multiplied without bound",
    .about.passes_when =
        "ResourceQuotas whose scopes cover the pod cap pods, CPU and memory between them. Under strict "
        "they also cap count/jobs.batch for a Job.",
    .about.why = "Limits bound one sandbox. An agent in a loop can ask for thousands.",
    .about.remedy = "Create a ResourceQuota with pods, limits.cpu and limits.memory in the sandboxes' namespace.",
    .judge = judge_quota,
};
