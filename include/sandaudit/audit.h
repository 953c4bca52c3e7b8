/* The verdicts on a cluster's agent workloads. An audit never changes, and any thread may read it.
 * Its strings quote the cluster: show them through sa_buffer_add_visible. */
#ifndef SANDAUDIT_AUDIT_H
#define SANDAUDIT_AUDIT_H

#include <stdbool.h>
#include <stddef.h>

#include "sandaudit/check.h"
#include "sandaudit/cluster.h"
#include "sandaudit/options.h"
#include "sandaudit/role.h"

struct sa_evidence {
    const struct sa_object *object;
    const char *path;  /* empty for the object as a whole */
    const char *value; /* as JSON, shortened and masked; NULL when the field is not set */
};

struct sa_finding {
    const struct sa_check *check;
    enum sa_status status;
    enum sa_fix_class fix; /* meaningful on a failure */
    const char *message;
    const struct sa_evidence *evidence;
    size_t evidence_count;
};

enum {
    SA_NO_SCORE = -1
};

struct sa_score {
    int value;   /* 0 to 100, or SA_NO_SCORE when no check applies */
    int maximum; /* if every unknown passed */
    char grade;  /* 'A' to 'F', or '?' when it is withheld */
};

struct sa_workload {
    const struct sa_object *object;
    const char *short_kind; /* as kubectl abbreviates it: "deploy" */
    enum sa_role role;
    enum sa_confidence confidence;
    const char *role_reason;
    const char *manager; /* "Helm release shop", or NULL */
    size_t pods;         /* those that have not finished */
    struct sa_score score;
    enum sa_status layers[SA_LAYER_COUNT]; /* the worst status in each */
    const struct sa_finding *findings;     /* in checklist order */
    size_t finding_count;
    const struct sa_finding *worst; /* the gravest failure, else the gravest unknown, else NULL */
};

/* A line of a list: one workload, or like Jobs from one spawner with the same verdicts. */
struct sa_row {
    const char *name; /* for several, their common prefix */
    const struct sa_workload *const *workloads;
    size_t workload_count;
    size_t pods;
};

struct sa_audit {
    const struct sa_cluster *cluster;
    struct sa_audit_options options;
    const struct sa_workload *workloads; /* worst first */
    size_t workload_count;
    const struct sa_row *rows; /* worst first */
    size_t row_count;
    size_t ordinary_count;             /* workloads in scope that have no role */
    const struct sa_problem *problems; /* any makes the exit code 2 */
    size_t problem_count;
    const char *const *notes; /* what was skipped, replaced, assumed or not seen */
    size_t note_count;
};

/* Takes over `cluster`. The options must have passed sa_audit_options_check. */
struct sa_audit *sa_audit_create(struct sa_cluster *cluster, const struct sa_audit_options *options);
void sa_audit_destroy(struct sa_audit *audit);

/* The grades in order, the withheld one last. */
#define SA_GRADES "ABCDF?"
size_t sa_audit_count_grade(const struct sa_audit *audit, char grade);
/* Whether "KIND/NAME" names the workload. KIND is as kubectl takes it: deploy, Deployment, deployments.apps. */
bool sa_workload_is_named(const struct sa_workload *workload, const char *kind_and_name);

#endif
