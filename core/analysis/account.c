#include "analysis/account.h"

#include <string.h>

#include "cluster/coverage.h"

struct account account_of(const struct pod *pod)
{
    struct account account = {.named_by = field_get(pod->spec, "serviceAccountName")};
    const struct field *deprecated = field_get(pod->spec, "serviceAccount");
    if (!field_string(account.named_by) && field_string(deprecated))
        account.named_by = deprecated;
    account.name = field_string(account.named_by) ? field_text(account.named_by) : "default";
    account.root = pod_lookup(pod, KIND_SERVICE_ACCOUNT, account.name);
    if (account.root)
        return account;
    if (!coverage_has(pod->cluster, KIND_SERVICE_ACCOUNT, pod->ns))
        account.gap = coverage_gap(pod->cluster, KIND_SERVICE_ACCOUNT, pod->arena);
    else if (strcmp(account.name, "default") != 0 || pod->cluster->input == SA_INPUT_DUMP)
        account.gap = arena_format(pod->arena, "ServiceAccount %s is missing; %s", account.name,
                                   pod->cluster->input == SA_INPUT_LIVE ? "create it" : "add it to the input");
    return account;
}

/* The server's own audiences are a flag that no API shows, so these are the ones that distributions use. */
static bool is_api_audience(const char *audience)
{
    static const char *const whole[] = {"",  "api", "kubernetes", "k3s", "rke2", "unknown", "kubernetes.svc.default",
                                        NULL};
    static const char *const parts[] = {"kubernetes.default", "container.googleapis.com/", "oidc.eks.", ".azmk8s.io",
                                        ".oic.prod-aks.azure.com"};
    for (size_t i = 0; i < SA_COUNT(parts); i++)
        if (strstr(audience, parts[i]))
            return true;
    return sa_text_among(audience, whole);
}

static bool is_token_secret(const struct pod *pod, const struct field *name)
{
    const struct field *secret = field_string(name) ? pod_lookup(pod, KIND_SECRET, field_text(name)) : NULL;
    return secret && field_is(field_get(secret, "type"), "kubernetes.io/service-account-token");
}

const struct field *token_in_volume(const struct pod *pod, const struct field *volume)
{
    const struct field *mount = pod_mount_of(pod, volume_name(volume), false);
    if (!mount)
        return NULL;
    FIELD_EACH (source, field_get(volume, "projected.sources")) {
        const struct field *token = field_get(source, "serviceAccountToken");
        if ((field_is_map(token) && is_api_audience(field_text(field_get(token, "audience")))) ||
            is_token_secret(pod, field_get(source, "secret.name")))
            return source;
    }
    const struct field *secret = field_get(volume, "secret");
    bool in_token_place =
        strstr(field_text(field_get(mount, "mountPath")), "/run/secrets/kubernetes.io/serviceaccount");
    return secret->value && (in_token_place || is_token_secret(pod, field_get(secret, "secretName"))) ? secret : NULL;
}

static struct token automounted(const struct pod *pod)
{
    const struct field *own = field_get(pod->spec, "automountServiceAccountToken");
    if (field_is_true(own))
        return (struct token){MATCH_YES, own, "the pod asks for it"};
    if (field_is_false(own))
        return (struct token){MATCH_NO, own, "the pod turns it off"};
    if (pod->admitted)
        return (struct token){MATCH_NO, pod->volumes, "the running pod mounts none"};
    if (pod->workload->kind->token_off_by_default)
        return (struct token){MATCH_NO, own, "its controller turns it off"};

    struct account account = account_of(pod);
    if (account.gap)
        return (struct token){MATCH_MAYBE, account.named_by, account.gap};
    const struct field *inherited = account.root ? field_get(account.root, "automountServiceAccountToken") : own;
    if (field_is_false(inherited))
        return (struct token){MATCH_NO, inherited, "its ServiceAccount turns it off"};
    return (struct token){MATCH_YES, inherited->value ? inherited : own, "nothing turns automount off"};
}

struct token token_of(const struct pod *pod)
{
    FIELD_EACH (volume, pod->volumes) {
        const struct field *source = token_in_volume(pod, volume);
        if (source)
            return (struct token){MATCH_YES, source,
                                  sa_text_starts_with(volume_name(volume), "kube-api-access-")
                                      ? "it was mounted when the pod was created"
                                      : arena_format(pod->arena, "volume %s holds it", volume_name(volume))};
    }
    return automounted(pod);
}
