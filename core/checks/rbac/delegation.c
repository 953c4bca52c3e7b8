#include "checks/rbac/delegation.h"

#include <string.h>

#include "analysis/neighbourhood.h"
#include "checks/rbac/chain.h"
#include "checks/rbac/namespace.h"
#include "discover/discover.h"

#define HOST_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_"

/* Sandboxes come and go, so a namespace that is declared for them counts while it is empty. */
static bool is_home_to_sandboxes(struct scene *scene, const char *ns)
{
    const struct sa_object *namespace = cluster_find(scene->cluster, KIND_NAMESPACE, "", ns);
    const char *sandbox = sa_role_name(SA_ROLE_SANDBOX);
    return tenancy_of(scene, ns)->sandbox ||
           (namespace && (sa_text_equal(object_label(namespace, ROLE_KEY), sandbox) ||
                          sa_text_equal(object_annotation(namespace, ROLE_KEY), sandbox)));
}

/* As opposed to coming with a wildcard, or with a broad role that aggregates it. */
static bool is_meant_for_sandboxes(const struct grant *grant)
{
    const struct rule *rule = grant->role->conferred[POWER_START_SANDBOXES];
    return rule && rule->field && strcmp(rule->field->object->id.name, grant->role_name) == 0 &&
           !(sa_text_among("*", rule->groups) && sa_text_among("*", rule->resources));
}

/* A grant to a whole group, or to create pods anywhere, says nothing of what this agent does. */
static void say_creation(const struct pod *pod, const struct token *token, struct verdict *verdict)
{
    struct bearer bearer = bearer_of(pod, token);
    const struct grants *own = &bearer.rights->holdings[0]->all;
    for (size_t i = 0; i < own->list.count && verdict->status == SA_STATUS_ABSENT; i++) {
        const struct grant *grant = own->list.items[i];
        if (is_meant_for_sandboxes(grant))
            chain_say(verdict, SA_STATUS_PASS, &bearer, grant, POWER_START_SANDBOXES, "");
        else if (*grant->ns && grant->role->conferred[POWER_CREATE_WORKLOADS] &&
                 is_home_to_sandboxes(pod->scene, grant->ns))
            chain_say(verdict, SA_STATUS_PASS, &bearer, grant, POWER_CREATE_WORKLOADS, ", where sandboxes live");
    }
}

struct backend {
    const struct workload *sandbox; /* NULL unless the Service sends to sandboxes and to nothing else */
    const struct field *selector;
};

static struct backend *find_backend(struct scene *scene, const struct sa_object *service)
{
    struct backend *backend = ARENA_NEW(&scene->arena, struct backend);
    const struct field *spec = field_get(field_root(&scene->reader, service), "spec");
    size_t misreads = scene->reader.misreads.count;
    struct selector selector = {0};
    backend->selector = field_get(spec, "selector");
    selector_add_map(&selector, backend->selector);
    if (!selector.requirements.count || field_is(field_get(spec, "type"), "ExternalName") ||
        scene->reader.misreads.count > misreads)
        return backend;
    struct workload_list workloads = scene_workloads_in(scene, service->id.ns);
    struct places places = neighbours_to_try(scene, service->id.ns, &selector, &scene->arena);
    for (size_t i = 0; i < places.count; i++) {
        struct workload *workload = workloads.items[places.items[i]];
        if (selector_match(&selector, workload_labels(scene, workload)) != MATCH_YES)
            continue;
        backend->sandbox = workload->role == SA_ROLE_SANDBOX ? workload : NULL;
        if (!backend->sandbox)
            break;
    }
    return backend;
}

static const struct backend *backend_of(const struct pod *pod, const struct sa_object *service)
{
    const char *key = arena_format(pod->arena, "backend %p", (const void *)service);
    const struct backend *backend = scene_recall(pod->scene, key);
    return backend ? backend : scene_remember(pod->scene, key, find_backend(pod->scene, service));
}

/* NAME, NAME.NAMESPACE, NAME.NAMESPACE.svc, or that and the cluster's domain. Cuts `host` up. */
static const struct sa_object *service_at(const struct pod *pod, char *host)
{
    char *ns = strchr(host, '.');
    if (!ns)
        return cluster_find(pod->cluster, KIND_SERVICE, pod->ns, host);
    *ns++ = '\0';
    char *rest = ns + strcspn(ns, ".");
    if (*rest && strcmp(rest, ".svc") != 0 && !sa_text_starts_with(rest, ".svc."))
        return NULL;
    *rest = '\0';
    return cluster_find(pod->cluster, KIND_SERVICE, ns, host);
}

/* A Service may be called "sandbox", and so may a mode, a folder or an image. */
static bool stands_as_host(const char *text, const char *word, size_t length)
{
    size_t before = (size_t)(word - text);
    const char *end = word + length;
    if (before >= strlen("://") && sa_text_starts_with(word - strlen("://"), "://"))
        return !memchr(word, '@', strcspn(word, "/ "));
    if (before && strchr("/@", word[-1]))
        return word[-1] == '@' && strstr(text, "://");
    size_t digits = *end == ':' ? strspn(end + 1, "0123456789") : 0;
    const char *domain = strstr(word, ".svc");
    return (digits > 1 && strspn(end + 1, HOST_LETTERS) == digits) || (domain && domain < end);
}

static bool is_called_an_address(const char *variable)
{
    for (EACH_WORD(ending, WORDS("HOST", "HOSTNAME", "ADDR", "ADDRESS", "ENDPOINT", "URL", "SERVICE")))
        if (sa_text_ends_with(variable, *ending))
            return true;
    return false;
}

/* `variable` is the name that the text goes by, or empty. */
static void say_calls(const struct pod *pod, const struct field *field, const char *variable, struct verdict *verdict)
{
    const char *text = field_text(field);
    for (const char *word = text + strcspn(text, HOST_LETTERS); *word; word += strcspn(word, HOST_LETTERS)) {
        size_t length = strspn(word, HOST_LETTERS);
        bool is_host =
            stands_as_host(text, word, length) || (word == text && !word[length] && is_called_an_address(variable));
        const struct sa_object *service = is_host ? service_at(pod, arena_copy_bytes(pod->arena, word, length)) : NULL;
        const struct backend *backend = service ? backend_of(pod, service) : NULL;
        if (backend && backend->sandbox) {
            const struct sa_identity *id = &backend->sandbox->object->id;
            verdict_pass(verdict, field, "it calls Service %s/%s, which selects the sandbox %s %s", id->ns,
                         service->id.name, id->kind, id->name);
            verdict_cite(verdict, backend->selector);
        }
        word += length;
    }
}

void delegation_say(const struct pod *pod, struct verdict *verdict)
{
    struct tokens tokens = tokens_of(pod);
    for (size_t i = 0; i < tokens.list.count; i++)
        if (tokens.list.items[i].reaches == MATCH_YES && tokens.list.items[i].account)
            say_creation(pod, &tokens.list.items[i], verdict);
    EACH_CONTAINER (container, pod) {
        /* An init container that waits for a Service does not show that the agent uses it. */
        if (container->type != CONTAINER_REGULAR)
            continue;
        FIELD_EACH (variable, field_get(container->field, "env")) {
            const char *name = field_text(field_get(variable, "name"));
            if (!sa_text_ends_with(name, "NO_PROXY") && !sa_text_ends_with(name, "no_proxy"))
                say_calls(pod, field_get(variable, "value"), name, verdict);
        }
        for (EACH_WORD(key, WORDS("command", "args")))
            FIELD_EACH (argument, field_get(container->field, *key))
                say_calls(pod, argument, "", verdict);
    }
}
