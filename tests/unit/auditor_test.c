/* An audit that builds on the last one must be the audit that starts afresh. */
#include "loading.h"

#include <stdio.h>

#include "sandaudit/auditor.h"
#include "sandaudit/report.h"

enum {
    NAMESPACES = 6,
    DEPLOYMENTS_EACH = 2,
    PODS_EACH = 2,
    NODES = 3,
};

struct world {
    uint64_t seed;
    struct document_pool pool;
    struct map objects; /* by a name of the test's own; NULL for one that was deleted */
    struct arena arena;
};

static size_t roll(struct world *world, size_t limit)
{
    return random_below(&world->seed, limit);
}

static void set(struct world *world, const char *key, struct sa_object *object)
{
    object_release(map_get(&world->objects, key));
    map_put(&world->objects, key, object);
}

/* `rest` continues the metadata, closes it, and is JSON but for its single quotes. */
static void put(struct world *world, const char *type, const char *ns, const char *name, const char *rest)
{
    char *text = arena_format(&world->arena, "{%s'metadata':{'namespace':'%s','name':'%s'%s}", type, ns, name, rest);
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    struct sa_error error;
    struct sa_object *object = object_create(&(struct item){.text = span_of(text, strlen(text))}, &world->pool, &error);
    assert_non_null(object);
    set(world, arena_format(&world->arena, "%s %s/%s", object->id.kind, ns, name), object);
}

#define TEXT(...) arena_format(&world->arena, __VA_ARGS__)

static const char *role_in(size_t ns)
{
    return ns < 4 ? "'sandaudit/role':'sandbox'," : ns == 4 ? "'sandaudit/role':'agent'," : "";
}

static void put_deployment(struct world *world, size_t ns, size_t number)
{
    put(world, TYPE("apps/v1", "Deployment"), TEXT("ns-%zu", ns), TEXT("app-%zu", number),
        TEXT("},'spec':{'template':{'metadata':{'labels':{%s'tier':'%s'}},"
             "'spec':{'containers':[{'name':'main','image':'app:1'}]}}}",
             roll(world, 8) ? role_in(ns) : "", roll(world, 8) ? "back" : "front"));
}

static void put_pod(struct world *world, size_t ns, size_t deployment, size_t number)
{
    put(world, TYPE("v1", "Pod"), TEXT("ns-%zu", ns), TEXT("app-%zu-h-%zu", deployment, number),
        TEXT(",'uid':'1','labels':{%s'pod-template-hash':'h','tier':'%s'},'ownerReferences':[{'controller':true,"
             "'apiVersion':'apps/v1','kind':'ReplicaSet','name':'app-%zu-h'}]},"
             "'spec':{'nodeName':'node-%zu','hostPID':%s,'containers':[{'name':'main','image':'app:1'}]},"
             "'status':{'phase':'%s','podIP':'10.0.%d.1'}",
             roll(world, 30) ? "" : role_in(0), roll(world, 6) ? "back" : "front", deployment,
             roll(world, 6) ? deployment : roll(world, NODES), roll(world, 4) ? "false" : "true",
             roll(world, 8) ? "Running" : "Failed", !roll(world, 10)));
}

/* Each way in which a policy can let one namespace's verdicts rest on another's pods. */
static void put_policy(struct world *world, size_t ns)
{
    static const char *const peers[] = {
        "{'namespaceSelector':{'matchLabels':{'kubernetes.io/"
        "metadata.name':'ns-1'}},'podSelector':{'matchLabels':{'tier':'front'}}}",
        "{'namespaceSelector':{},'podSelector':{'matchLabels':{'tier':'front'}}}",
        "{'ipBlock':{'cidr':'10.0.1.1/32'}}",
        "{'podSelector':{'matchLabels':{'tier':'none'}}}",
    };
    put(world, POLICY_TYPE, TEXT("ns-%zu", ns), "egress",
        TEXT("},'spec':{'podSelector':{},'policyTypes':['Egress'],'egress':[{'to':[%s]}]}",
             peers[roll(world, SA_COUNT(peers))]));
}

static void populate(struct world *world)
{
    for (size_t node = 0; node < NODES; node++)
        put(world, TYPE("v1", "Node"), "", TEXT("node-%zu", node),
            "},'spec':{'taints':[{'key':'sandbox','effect':'NoSchedule'}]}");
    put(world, TYPE("apps/v1", "DaemonSet"), "kube-system", "calico-node", "},'spec':{'template':{}}");
    for (size_t ns = 0; ns < NAMESPACES; ns++) {
        put(world, TYPE("v1", "Namespace"), "", TEXT("ns-%zu", ns), "}");
        put(world, TYPE("v1", "ServiceAccount"), TEXT("ns-%zu", ns), "default", "}");
        put_policy(world, ns);
        for (size_t deployment = 0; deployment < DEPLOYMENTS_EACH; deployment++) {
            put_deployment(world, ns, deployment);
            for (size_t number = 0; number < PODS_EACH; number++)
                put_pod(world, ns, deployment, number);
        }
    }
}

static void change(struct world *world)
{
    size_t ns = roll(world, NAMESPACES);
    size_t deployment = roll(world, DEPLOYMENTS_EACH);
    size_t number = roll(world, PODS_EACH);
    size_t sort = roll(world, 20);
    if (sort == 0)
        put_policy(world, ns);
    else if (sort == 1)
        put_deployment(world, ns, deployment);
    else if (sort == 2)
        put(world, TYPE("v1", "Pod"), "kube-system", "calico-node-1",
            TEXT(",'ownerReferences':[{'controller':true,'apiVersion':'apps/"
                 "v1','kind':'DaemonSet','name':'calico-node'}]},"
                 "'status':{'phase':'%s'}",
                 roll(world, 2) ? "Running" : "Failed"));
    else if (sort == 3)
        put(world, TYPE("v1", "ResourceQuota"), TEXT("ns-%zu", ns), "room",
            TEXT("},'spec':{'hard':{'pods':10}},'status':{'used':{'pods':%zu}}", 8 + roll(world, 3)));
    else if (sort < 7)
        set(world, TEXT("Pod ns-%zu/app-%zu-h-%zu", ns, deployment, number), NULL);
    else
        put_pod(world, ns, deployment, number);
}

static struct sa_cluster *freeze(const struct world *world, enum kind_id unread)
{
    struct sa_cluster *cluster = cluster_create("world");
    for (size_t i = 0; i < world->objects.entries.count; i++)
        if (world->objects.entries.items[i].value)
            cluster_put(cluster, object_retain(world->objects.entries.items[i].value));
    for (enum kind_id kind = 0; kind < KIND_OTHER; kind++)
        if (kind != unread)
            coverage_mark_read(cluster, kind, NULL);
    cluster_seal(cluster, SA_INPUT_LIVE);
    return cluster;
}

static char *report_of(struct sa_audit *audit)
{
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    sa_report_json(audit, out);
    fclose(out);
    sa_audit_destroy(audit);
    return text;
}

/* Returns how many workloads were judged. */
static size_t assert_as_afresh(struct sa_auditor *auditor, const struct world *world, enum kind_id unread)
{
    static const struct sa_audit_options options = {.profile = SA_PROFILE_STRICT};
    char *built_on = report_of(sa_auditor_audit(auditor, freeze(world, unread), &options));
    char *afresh = report_of(sa_audit_create(freeze(world, unread), &options));
    size_t same = 0;
    while (afresh[same] && afresh[same] == built_on[same])
        same++;
    if (afresh[same] != built_on[same])
        fail_msg("%.200s\ninstead of\n%.200s", built_on + same, afresh + same);
    free(built_on);
    free(afresh);
    return sa_auditor_judged(auditor);
}

static void world_finish(struct world *world)
{
    for (size_t i = 0; i < world->objects.entries.count; i++)
        object_release(world->objects.entries.items[i].value);
    map_finish(&world->objects);
    document_pool_finish(&world->pool);
    arena_finish(&world->arena);
}

TEST(random_changes_give_the_fresh_audit_for_less_work)
{
    const char *rounds_wanted = getenv("AUDITOR_ROUNDS");
    size_t rounds = rounds_wanted ? strtoul(rounds_wanted, NULL, 10) : 120;
    struct world world = {.seed = 5};
    populate(&world);
    struct sa_auditor *auditor = sa_auditor_create();
    size_t all = assert_as_afresh(auditor, &world, KIND_OTHER);
    size_t judged = 0;
    for (size_t round = 0; round < rounds; round++) {
        change(&world);
        judged += assert_as_afresh(auditor, &world, KIND_OTHER);
    }
    assert_in_range(judged, 1, all * rounds * 2 / 3);
    sa_auditor_destroy(auditor);
    world_finish(&world);
}

TEST(nothing_is_judged_again_until_a_kind_goes_unseen)
{
    struct world world = {.seed = 6};
    populate(&world);
    struct sa_auditor *auditor = sa_auditor_create();
    size_t all = assert_as_afresh(auditor, &world, KIND_OTHER);
    assert_int_equal(assert_as_afresh(auditor, &world, KIND_OTHER), 0);
    assert_int_equal(assert_as_afresh(auditor, &world, KIND_NETWORK_POLICY), all);
    sa_auditor_destroy(auditor);
    world_finish(&world);
}

TEST(a_problem_is_not_lost_with_the_judging_that_met_it)
{
    struct world world = {.seed = 7};
    populate(&world);
    put(&world, POLICY_TYPE, "ns-0", "odd", "},'spec':{'podSelector':7}");
    struct sa_auditor *auditor = sa_auditor_create();
    size_t all = assert_as_afresh(auditor, &world, KIND_OTHER);
    assert_int_equal(assert_as_afresh(auditor, &world, KIND_OTHER), all);
    sa_auditor_destroy(auditor);
    world_finish(&world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_changes_give_the_fresh_audit_for_less_work),
        cmocka_unit_test(nothing_is_judged_again_until_a_kind_goes_unseen),
        cmocka_unit_test(a_problem_is_not_lost_with_the_judging_that_met_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
