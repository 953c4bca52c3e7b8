/* Each test changes one thing outside the namespace "home" that a verdict inside it rests on. */
#include "world.h"

#include <unistd.h>

#include "config/review.h"

#define A_POD TYPE("v1", "Pod")
#define A_JOB TYPE("batch/v1", "Job")
#define A_SET TYPE("apps/v1", "StatefulSet")
#define AN_ADMISSION(kind) TYPE("admissionregistration.k8s.io/v1", kind)
#define AN_RBAC(kind) TYPE("rbac.authorization.k8s.io/v1", kind)

#define CONTAINERS "'containers':[{'name':'main','image':'app:1'}]"
#define TEMPLATE "},'spec':{'template':{'spec':{" CONTAINERS "}}}"
#define AS(role) ",'annotations':{'sandaudit/role':'" role "'}"
#define OF(kind, name)                                                                                                 \
    ",'ownerReferences':[{'controller':true,'apiVersion':'apps/v1','kind':'" kind "','name':'" name "'}]"
#define ON(node) "},'spec':{'nodeName':'" node "'," CONTAINERS "}"
#define IS(phase, address) ",'status':{'phase':'" phase "','podIP':'" address "'}"
#define TAINTED ",'spec':{'taints':[{'key':'sandbox','effect':'NoSchedule'}]}"
#define FRONT ",'labels':{'tier':'front'}"

struct watch {
    struct world world;
    struct sa_auditor *auditor;
    const char *before;
};

static const char *findings_at_home(struct world *world)
{
    struct sa_audit_options options = options_of(world);
    struct sa_audit *audit = sa_audit_create(freeze(world), &options);
    struct sa_buffer text = {0};
    assert_int_equal(audit->problem_count, 0);
    for (size_t i = 0; i < audit->workload_count; i++) {
        const struct sa_workload *workload = &audit->workloads[i];
        for (size_t f = 0; f < workload->finding_count && strcmp(workload->object->id.ns, "home") == 0; f++)
            sa_buffer_printf(&text, "%d %d %s\n", (int)workload->findings[f].status, (int)workload->findings[f].fix,
                             workload->findings[f].message);
    }
    sa_audit_destroy(audit);
    return arena_take(&world->arena, &text);
}

static struct world *furnish(struct watch *watch)
{
    *watch = (struct watch){.world.unread.kind = KIND_OTHER, .auditor = sa_auditor_create()};
    struct world *world = &watch->world;
    put(world, TYPE("v1", "Namespace"), "", "home", "}");
    put(world, TYPE("v1", "Namespace"), "", "near", "}");
    put(world, TYPE("v1", "Node"), "", "one", ",'labels':{'name':'one'}}" TAINTED);
    put(world, TYPE("v1", "Node"), "", "two", "}" TAINTED);
    put(world, A_SET, "home", "box",
        AS("sandbox") "},'spec':{'template':{'spec':{'nodeSelector':{'name':'one'},'tolerations':[{'key':'sandbox'}]"
                      "," CONTAINERS "}}}");
    return world;
}

static void start(struct watch *watch)
{
    assert_as_afresh(watch->auditor, &watch->world);
    watch->before = findings_at_home(&watch->world);
}

/* A change that moves no finding would show nothing. */
static void assert_followed(struct watch *watch)
{
    const char *now = findings_at_home(&watch->world);
    assert_string_not_equal(now, watch->before);
    assert_as_afresh(watch->auditor, &watch->world);
    watch->before = now;
}

static void stop(struct watch *watch)
{
    sa_auditor_destroy(watch->auditor);
    world_finish(&watch->world);
}

static void allow_egress(struct world *world, const char *peer)
{
    put(world, POLICY_TYPE, "home", "egress",
        arena_format(&world->arena, "},'spec':{'podSelector':{},'policyTypes':['Egress'],'egress':[{'to':[%s]}]}",
                     peer));
}

TEST(which_sandbox_a_policy_reaches)
{
    struct watch watch;
    struct world *world = furnish(&watch);
    allow_egress(world, "{'namespaceSelector':{},'podSelector':{'matchLabels':{'tier':'front'}}}");
    put(world, A_SET, "near", "a", AS("sandbox") TEMPLATE);
    put(world, A_SET, "near", "b", AS("sandbox") TEMPLATE);
    put(world, A_POD, "near", "pod", FRONT OF("StatefulSet", "a") ON("two"));
    start(&watch);
    put(world, A_POD, "near", "pod", FRONT OF("StatefulSet", "b") ON("two"));
    assert_followed(&watch);
    stop(&watch);
}

TEST(the_name_and_role_of_a_sandbox_in_reach)
{
    struct watch watch;
    struct world *world = furnish(&watch);
    allow_egress(world, "{'namespaceSelector':{'matchLabels':{'kubernetes.io/metadata.name':'near'}}}");
    put(world, A_SET, "near", "a", AS("agent") TEMPLATE);
    start(&watch);
    put(world, A_SET, "near", "a", AS("sandbox") TEMPLATE);
    assert_followed(&watch);
    set(world, "StatefulSet near/a", NULL);
    put(world, A_SET, "near", "b", AS("sandbox") TEMPLATE);
    assert_followed(&watch);
    stop(&watch);
}

TEST(the_address_of_a_pod_that_has_finished)
{
    struct watch watch;
    struct world *world = furnish(&watch);
    allow_egress(world, "{'ipBlock':{'cidr':'10.0.0.1/32'}}");
    put(world, A_POD, "near", "pod", AS("sandbox") ON("two") IS("Failed", "10.0.0.1"));
    start(&watch);
    put(world, A_POD, "near", "pod", AS("sandbox") ON("two") IS("Failed", ""));
    assert_followed(&watch);
    stop(&watch);
}

TEST(who_lives_where_a_spawner_creates_pods)
{
    struct watch watch;
    struct world *world = furnish(&watch);
    put(world, A_SET, "home", "spawner", AS("spawner") TEMPLATE);
    put(world, AN_RBAC("Role"), "near", "spawn",
        "},'rules':[{'apiGroups':[''],'resources':['pods'],'verbs':['create']}]");
    put(world, AN_RBAC("RoleBinding"), "near", "spawn",
        "},'roleRef':{'kind':'Role','name':'spawn'},"
        "'subjects':[{'kind':'ServiceAccount','namespace':'home','name':'default'}]");
    put(world, A_SET, "remote", "web", TEMPLATE);
    start(&watch);
    set(world, "StatefulSet remote/web", NULL);
    put(world, A_SET, "near", "web", TEMPLATE);
    assert_followed(&watch);
    put(world, A_JOB, "near", "work", TEMPLATE);
    assert_followed(&watch);
    /* The finding names the first of them. Each newcomer takes that place, and leaves the rest of the list alike. */
    set(world, "Job near/work", NULL);
    put(world, A_JOB, "near", "web", TEMPLATE);
    assert_followed(&watch);
    set(world, "StatefulSet near/web", NULL);
    put(world, TYPE("apps/v1", "Deployment"), "near", "web", TEMPLATE);
    assert_followed(&watch);
    set(world, "Job near/web", NULL);
    put(world, A_JOB, "near", "a", AS("sandbox") TEMPLATE);
    assert_followed(&watch);
    put(world, A_JOB, "near", "a", AS("agent") TEMPLATE);
    assert_followed(&watch);
    put(world, A_JOB, "near", "c", TEMPLATE);
    put(world, A_JOB, "near", "a", AS("sandbox") TEMPLATE);
    put(world, A_JOB, "near", "d", TEMPLATE);
    assert_followed(&watch);
    set(world, "Job near/d", NULL);
    put(world, A_JOB, "near", "b", TEMPLATE);
    assert_followed(&watch);
    stop(&watch);
}

TEST(what_is_behind_a_service_that_an_agent_calls)
{
    struct watch watch;
    struct world *world = furnish(&watch);
    put(world, A_POD, "home", "agent",
        AS("agent") "},'spec':{'containers':[{'name':'main','env':[{'name':'URL','value':'http://run.near:80'}]}]}");
    put(world, TYPE("v1", "Service"), "near", "run", "},'spec':{'selector':{'tier':'front'}}");
    put(world, A_POD, "near", "pod", AS("sandbox") FRONT ON("two"));
    start(&watch);
    put(world, A_POD, "near", "pod", AS("sandbox") ON("two"));
    assert_followed(&watch);
    const char *front = AS("sandbox") "},'spec':{'template':{'metadata':{'name':'a'" FRONT "}}}";
    put(world, TYPE("apps/v1", "ReplicaSet"), "near", "run", front);
    assert_followed(&watch);
    set(world, "ReplicaSet near/run", NULL);
    put(world, A_JOB, "near", "run", front);
    assert_followed(&watch);
    stop(&watch);
}

TEST(the_first_ordinary_pod_on_a_node)
{
    struct watch watch;
    struct world *world = furnish(&watch);
    put(world, A_SET, "near", "web", TEMPLATE);
    put(world, A_SET, "remote", "web", TEMPLATE);
    put(world, A_POD, "remote", "web-1", OF("StatefulSet", "web") ON("two"));
    start(&watch);
    put(world, A_POD, "remote", "web-1", OF("StatefulSet", "web") ON("one"));
    assert_followed(&watch);
    put(world, A_POD, "remote", "web-0", OF("StatefulSet", "web") ON("one"));
    assert_followed(&watch);
    put(world, A_POD, "near", "web-0", OF("StatefulSet", "web") ON("one"));
    assert_followed(&watch);
    /* The finding must not go on citing the object that this one replaces. */
    put(world, A_POD, "near", "web-0", OF("StatefulSet", "web") ON("one") IS("Running", ""));
    assert_int_equal(assert_as_afresh(watch.auditor, world), 1);
    stop(&watch);
}

TEST(a_pod_of_a_network_plugin)
{
    static const char *const idle[] = {
        OF("DaemonSet", "logs") "}" IS("Running", ""),
        OF("ReplicaSet", "calico-node") "}" IS("Running", ""),
        OF("DaemonSet", "calico-node") "}" IS("Failed", ""),
    };
    for (size_t i = 0; i < SA_COUNT(idle); i++) {
        struct watch watch;
        struct world *world = furnish(&watch);
        put(world, A_POD, "kube-system", "a", OF("DaemonSet", "calico-node") "}" IS("Failed", ""));
        put(world, A_POD, "kube-system", "b", idle[i]);
        start(&watch);
        put(world, A_POD, "kube-system", "b", OF("DaemonSet", "calico-node") "}" IS("Running", ""));
        assert_followed(&watch);
        stop(&watch);
    }
}

TEST(a_pod_beyond_the_addresses_that_a_policy_denies)
{
    struct watch watch;
    struct world *world = furnish(&watch);
    put(world, TYPE("projectcalico.org/v3", "NetworkPolicy"), "home", "egress",
        "},'spec':{'types':['Egress'],'egress':[{'action':'Deny','destination':"
        "{'nets':['10.0.0.0/8','172.16.0.0/12','192.168.0.0/16']}},{'action':'Allow'}]}");
    put(world, A_POD, "near", "web", ON("two") IS("Running", "10.0.0.1"));
    start(&watch);
    put(world, A_POD, "near", "web", ON("two") IS("Running", "100.64.0.1"));
    assert_followed(&watch);
    stop(&watch);
}

TEST(the_parameter_of_an_admission_policy)
{
    struct watch watch;
    struct world *world = furnish(&watch);
    put(world, AN_ADMISSION("ValidatingAdmissionPolicy"), "", "runtime",
        "},'spec':{'paramKind':{'apiVersion':'v1','kind':'ResourceQuota'},'matchConstraints':{'resourceRules':"
        "[{'apiGroups':[''],'apiVersions':['v1'],'operations':['CREATE'],'resources':['pods']}]},"
        "'validations':[{'expression':'has(params.spec.hard.pods) || has(object.spec.automountServiceAccountToken) && "
        "!object.spec.automountServiceAccountToken'}]}");
    put(world, AN_ADMISSION("ValidatingAdmissionPolicyBinding"), "", "runtime",
        "},'spec':{'policyName':'runtime','validationActions':['Deny'],"
        "'paramRef':{'namespace':'near','name':'room','parameterNotFoundAction':'Deny'}}");
    put(world, TYPE("v1", "ResourceQuota"), "near", "room", "},'spec':{'hard':{'cpu':'1'}}");
    start(&watch);
    put(world, TYPE("v1", "ResourceQuota"), "near", "room", "},'spec':{'hard':{'pods':'1'}}");
    assert_followed(&watch);
    stop(&watch);
}

TEST(what_was_read_and_why_not)
{
    struct watch watch;
    struct world *world = furnish(&watch);
    world->unread.kind = KIND_NETWORK_POLICY;
    start(&watch);
    world->unread.not_installed = true;
    assert_followed(&watch);
    world->unread.not_installed = false;
    world->unread.reason = "forbidden";
    world->unread.remedy = "ask";
    assert_followed(&watch);
    world->unread.reason = "timed out";
    assert_followed(&watch);
    world->unread.remedy = "wait";
    assert_followed(&watch);
    world->unread.read_in = "home";
    assert_followed(&watch);
    world->unread.read_in = "near";
    assert_followed(&watch);
    stop(&watch);
}

TEST(the_version_of_the_server)
{
    struct watch watch;
    struct world *world = furnish(&watch);
    world->server_minor = 34;
    start(&watch);
    world->server_minor = 28;
    assert_followed(&watch);
    stop(&watch);
}

static void waive(struct world *world, const char *check)
{
    char path[] = "/tmp/sandaudit-review-XXXXXX";
    int file = mkstemp(path);
    assert_true(file >= 0);
    dprintf(file, "version: 1\nwaivers:\n- {check: %s, scope: {namespace: home}, reason: a, author: b, expires: %s}\n",
            check, "2999-01-31");
    close(file);
    struct sa_error error;
    sa_review_destroy(world->review);
    world->review = sa_review_load(path, &error);
    unlink(path);
    assert_non_null(world->review);
}

TEST(a_new_review_and_a_waiver_that_expires)
{
    struct watch watch;
    struct world *world = furnish(&watch);
    waive(world, "image-digest");
    start(&watch);
    waive(world, "runtime-class");
    assert_followed(&watch);
    /* As if the day had come. */
    world->review->waivers.items[0].about.expires = "2000-01-31";
    assert_followed(&watch);
    stop(&watch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(which_sandbox_a_policy_reaches),
        cmocka_unit_test(the_name_and_role_of_a_sandbox_in_reach),
        cmocka_unit_test(the_address_of_a_pod_that_has_finished),
        cmocka_unit_test(who_lives_where_a_spawner_creates_pods),
        cmocka_unit_test(what_is_behind_a_service_that_an_agent_calls),
        cmocka_unit_test(the_first_ordinary_pod_on_a_node),
        cmocka_unit_test(a_pod_of_a_network_plugin),
        cmocka_unit_test(a_pod_beyond_the_addresses_that_a_policy_denies),
        cmocka_unit_test(the_parameter_of_an_admission_policy),
        cmocka_unit_test(what_was_read_and_why_not),
        cmocka_unit_test(the_version_of_the_server),
        cmocka_unit_test(a_new_review_and_a_waiver_that_expires),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
