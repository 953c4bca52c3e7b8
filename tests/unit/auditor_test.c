/* An audit that builds on the last one must be the audit that starts afresh. */
#include "world.h"

enum {
    NAMESPACES = 6,
    DEPLOYMENTS_EACH = 2,
    PODS_EACH = 2,
    NODES = 3,
};

static size_t roll(struct world *world, size_t limit)
{
    return random_below(&world->seed, limit);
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

TEST(random_changes_give_the_fresh_audit_for_less_work)
{
    const char *rounds_wanted = getenv("AUDITOR_ROUNDS");
    size_t rounds = rounds_wanted ? strtoul(rounds_wanted, NULL, 10) : 120;
    struct world world = {.seed = 5, .unread.kind = KIND_OTHER};
    populate(&world);
    struct sa_auditor *auditor = sa_auditor_create();
    size_t all = assert_as_afresh(auditor, &world);
    size_t judged = 0;
    for (size_t round = 0; round < rounds; round++) {
        change(&world);
        judged += assert_as_afresh(auditor, &world);
    }
    assert_in_range(judged, 1, all * rounds * 2 / 3);
    sa_auditor_destroy(auditor);
    world_finish(&world);
}

TEST(nothing_is_judged_again_until_a_kind_goes_unseen)
{
    struct world world = {.seed = 6, .unread.kind = KIND_OTHER};
    populate(&world);
    struct sa_auditor *auditor = sa_auditor_create();
    size_t all = assert_as_afresh(auditor, &world);
    assert_int_equal(assert_as_afresh(auditor, &world), 0);
    world.unread.kind = KIND_NETWORK_POLICY;
    assert_int_equal(assert_as_afresh(auditor, &world), all);
    sa_auditor_destroy(auditor);
    world_finish(&world);
}

TEST(a_problem_is_not_lost_with_the_judging_that_met_it)
{
    static const char *const faults[][2] = {
        {POLICY_TYPE, "},'spec':{'podSelector':7}"},
        {TYPE("v1", "Pod"), ",'labels':{'sandaudit/role':'sandbox'}},'spec':{'hostPID':7,'containers':[{'name':'a'}]}"},
    };
    for (size_t i = 0; i < SA_COUNT(faults); i++) {
        struct world world = {.seed = 7, .unread.kind = KIND_OTHER};
        populate(&world);
        put(&world, faults[i][0], "ns-0", "odd", faults[i][1]);
        struct sa_auditor *auditor = sa_auditor_create();
        size_t all = assert_as_afresh(auditor, &world);
        assert_int_equal(assert_as_afresh(auditor, &world), all);
        sa_auditor_destroy(auditor);
        world_finish(&world);
    }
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
