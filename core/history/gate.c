/* Whether an audit may pass a pipeline. docs/gate.md gives the rules. */
#include "cluster/coverage.h"
#include "history/observation.h"
#include "sandaudit/report.h"

enum {
    CAUSES_SHOWN = 20
};

struct ruling {
    const struct sa_gate *gate;
    size_t causes;
    size_t excused;  /* by the baseline */
    size_t unknowns; /* that the gate lets through */
    struct sa_buffer *out;
};

/* Starts its line, unless there are enough. */
static bool add_cause(struct ruling *ruling, const struct sa_workload *workload)
{
    if (++ruling->causes > CAUSES_SHOWN)
        return false;
    sa_buffer_add(ruling->out, "gate: ");
    sa_report_object_name(workload->object, ruling->out);
    return true;
}

static void weigh_finding(struct ruling *ruling, const struct sa_workload *workload, const struct sa_finding *finding,
                          const struct subject *before)
{
    const struct sa_gate *gate = ruling->gate;
    bool failed = finding->status == SA_STATUS_FAIL;
    if (finding->status < SA_STATUS_UNKNOWN || finding->check->severity < gate->least_severity)
        return;
    if (failed ? !gate->on_failure : !gate->on_unknown)
        ruling->unknowns += !failed;
    else if (before && before->statuses[observation_check_index(finding->check)] >= finding->status)
        ruling->excused++;
    else if (add_cause(ruling, workload))
        sa_buffer_printf(ruling->out, ": %s (%s) %s\n", finding->check->id, sa_severity_name(finding->check->severity),
                         failed ? "fails" : "is unknown");
}

static void weigh_score(struct ruling *ruling, const struct sa_workload *workload, const struct subject *before)
{
    int score = workload->score.value;
    if (score == SA_NO_SCORE || score >= ruling->gate->least_score)
        return;
    if (before && before->score != SA_NO_SCORE && score >= before->score)
        ruling->excused++;
    else if (add_cause(ruling, workload))
        sa_buffer_printf(ruling->out, ": scores %d, under %d\n", score, ruling->gate->least_score);
}

/* Where a cluster's pods or controllers cannot be listed, there may be workloads without a single finding. */
static bool may_miss(const struct sa_audit *audit, enum kind_id kind)
{
    const struct sa_audit_options *options = &audit->options;
    bool read = options->namespace_count || coverage_has(audit->cluster, kind, NULL);
    for (size_t i = 0; i < options->namespace_count; i++)
        read = read && coverage_has(audit->cluster, kind, options->namespaces[i]);
    return !read && sa_cluster_input(audit->cluster) == SA_INPUT_LIVE;
}

/* A controller that has pods is judged through them, so only an idle one goes unseen. That counts as an unknown. */
static bool add_unseen_controllers(const struct sa_gate *gate, const struct sa_audit *audit, struct sa_buffer *out)
{
    static const enum kind_id controllers[] = {
        KIND_DEPLOYMENT, KIND_STATEFUL_SET,          KIND_DAEMON_SET, KIND_REPLICA_SET, KIND_JOB,
        KIND_CRON_JOB,   KIND_REPLICATION_CONTROLLER};
    bool any = false;
    for (size_t i = 0; i < SA_COUNT(controllers); i++) {
        if (!may_miss(audit, controllers[i]))
            continue;
        sa_buffer_printf(out, "gate: %s could not be listed everywhere in scope%s\n",
                         kind_get(controllers[i])->resource,
                         gate->on_unknown ? "" : ", which only --fail-on-unknown counts");
        any = true;
    }
    return any;
}

bool sa_gate_passes(const struct sa_gate *gate, const struct sa_audit *audit, struct sa_buffer *out)
{
    struct ruling ruling = {.gate = gate, .out = out};
    for (size_t i = 0; i < audit->workload_count; i++) {
        const struct sa_workload *workload = &audit->workloads[i];
        const struct subject *before = gate->baseline ? observation_find(gate->baseline, &workload->object->id) : NULL;
        weigh_score(&ruling, workload, before);
        for (size_t f = 0; f < workload->finding_count; f++)
            weigh_finding(&ruling, workload, &workload->findings[f], before);
    }
    if (ruling.causes > CAUSES_SHOWN)
        sa_buffer_printf(out, "gate: and %zu more\n", ruling.causes - CAUSES_SHOWN);
    bool wrongly_empty = !audit->workload_count && !gate->allow_empty;
    if (wrongly_empty)
        sa_buffer_add(out, "gate: no workload was judged; give --allow-empty if that is expected\n");
    if (audit->problem_count)
        sa_buffer_add(out, "gate: a part of the input could not be read\n");
    bool blind = may_miss(audit, KIND_POD);
    if (blind)
        sa_buffer_add(out, "gate: pods could not be listed everywhere in scope; grant that, or narrow it with -n\n");
    blind |= add_unseen_controllers(gate, audit, out) && gate->on_unknown;
    bool passes = !blind && !ruling.causes && !wrongly_empty && !audit->problem_count;
    sa_buffer_printf(out, "gate: %s", passes ? "passed" : "failed");
    if (ruling.excused)
        sa_buffer_printf(out, "; %zu already in the baseline", ruling.excused);
    if (ruling.unknowns)
        sa_buffer_printf(out, "; %zu unknown, which only --fail-on-unknown counts", ruling.unknowns);
    sa_buffer_add(out, "\n");
    return passes;
}
