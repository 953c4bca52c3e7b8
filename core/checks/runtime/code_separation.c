#include "analysis/account.h"
#include "analysis/local_execution.h"
#include "checks/checklist.h"

static enum sa_status confinement_of(const struct pod *pod)
{
    static const struct check *const needed[] = {&check_runtime_class, &check_privileged, &check_run_as_non_root,
                                                 &check_privilege_escalation, &check_capabilities};
    /* What a token may do is not known without RBAC. */
    enum sa_status worst = token_of(pod).reaches == MATCH_NO ? SA_STATUS_PASS : SA_STATUS_UNKNOWN;
    for (size_t i = 0; i < SA_COUNT(needed); i++) {
        enum sa_status status = check_status(needed[i], pod);
        worst = status > worst ? status : worst;
    }
    return worst;
}

static void judge_code_separation(const struct pod *pod, struct verdict *verdict)
{
    enum sa_status confinement = confinement_of(pod);
    const struct field *class_name = field_get(pod->spec, "runtimeClassName");
    struct local_execution local = local_execution_of(pod);
    if (confinement == SA_STATUS_PASS)
        verdict_pass(verdict, class_name, "it is confined as a sandbox would be, and holds no API token");
    else if (confinement == SA_STATUS_UNKNOWN)
        verdict_unknown(verdict, class_name,
                        "it may be confined well enough, but its runtime or what its API token may do is not known");
    else if (local.evidence)
        verdict_fail(verdict, local.evidence, "it runs code beside its keys: %s", local.reason);
    else
        verdict_unknown(verdict, pod->root,
                        "nothing shows where it runs the model's code; ask its owners, or confine it as a sandbox");
}

const struct check check_code_separation = {
    .about.id = "code-separation",
    .about.layer = SA_LAYER_RUNTIME,
    .about.severity = SA_SEVERITY_HIGH,
    .about.roles = FOR_AGENTS,
    .about.failure = "runs code beside its keys",
    .about.passes_when = "The agent is confined as a sandbox: it passes runtime-class, privileged, run-as-non-root, "
                         "privilege-escalation and capabilities, and holds no API token. It fails where it evidently "
                         "runs code itself, and is otherwise unknown.",
    .about.why = "An agent holds the model's key and its tools' credentials. Code that runs in the same pod can read "
                 "them all.",
    .about.remedy = "Hand the code to a separate sandbox pod that holds no keys.",
    .judge = judge_code_separation,
};
