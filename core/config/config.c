#include "config/config.h"

#include <stdlib.h>
#include <unistd.h>

#define GIB 0x1p30

const struct sa_config config_defaults = {
    .provider = PROVIDER_UNNAMED,
    .ceilings = {{"2", 2}, {"2Gi", 2 * GIB}, {"2Gi", 2 * GIB}},
    .fixes = {.user = "1000", .limits = {{"1", 1}, {"1Gi", GIB}, {"1Gi", GIB}}},
};

char *sa_config_find(void)
{
    if (access(".sandaudit.yaml", F_OK) == 0)
        return sa_copy(".sandaudit.yaml");
    const char *folder = getenv("XDG_CONFIG_HOME");
    const char *home = getenv("HOME");
    char *path = folder && *folder == '/' ? sa_format("%s/sandaudit/config.yaml", folder)
                 : home && *home          ? sa_format("%s/.config/sandaudit/config.yaml", home)
                                          : NULL;
    if (path && access(path, F_OK) == 0)
        return path;
    free(path);
    return NULL;
}

static void read_amounts(const struct field *map, struct amount amounts[RESOURCE_COUNT])
{
    static const char *const keys[] = {"cpu", "memory", "storage", NULL};
    settings_expect_keys(map, keys);
    for (size_t i = 0; i < RESOURCE_COUNT; i++) {
        const struct field *field = field_key(map, keys[i]);
        double value = 0;
        if (!field_quantity(field, &value))
            continue;
        if (value <= 0)
            field_misread(field, "above zero");
        amounts[i].value = value;
        amounts[i].text =
            json_is_string(field->value) ? field_text(field) : arena_format(map->reader->arena, "%.15g", value);
    }
}

static void read_runtimes(struct sa_config *config, const struct field *list)
{
    FIELD_EACH (entry, list) {
        settings_expect_keys(entry, KNOWN("handler", "class", "isolation"));
        struct vouched_runtime runtime = {.handler = field_string(field_get(entry, "handler")),
                                          .class_name = field_string(field_get(entry, "class"))};
        if (!runtime.handler == !runtime.class_name)
            field_misread(entry, "about either a handler or a class");
        runtime.isolation =
            (enum isolation)settings_choice(field_get(entry, "isolation"), KNOWN("none", "kernel", "vm"));
        ARENA_APPEND(list->reader->arena, config->runtimes, runtime);
    }
}

static void read_fixes(struct sa_config *config, const struct field *fixes)
{
    settings_expect_keys(fixes, KNOWN("runtimeClass", "user", "limits", "egress"));
    config->fixes.runtime_class = field_string(field_get(fixes, "runtimeClass"));
    int64_t user = 0;
    if (field_integer(field_get(fixes, "user"), &user)) {
        if (user < 1 || user > INT32_MAX)
            field_misread(field_get(fixes, "user"), "a user id above 0");
        config->fixes.user = arena_format(fixes->reader->arena, "%lld", (long long)user);
    }
    read_amounts(field_get(fixes, "limits"), config->fixes.limits);
    const struct field *egress = field_get(fixes, "egress");
    FIELD_EACH (rule, egress) {
        settings_expect_keys(rule, KNOWN("to", "ports"));
        if (!field_first_item(field_get(rule, "to")))
            field_misread(field_get(rule, "to"), "a list of peers, since a rule without any opens every destination");
        FIELD_EACH (peer, field_get(rule, "to"))
            settings_expect_keys(peer, KNOWN("ipBlock", "namespaceSelector", "podSelector"));
        FIELD_EACH (port, field_get(rule, "ports"))
            settings_expect_keys(port, KNOWN("protocol", "port", "endPort"));
    }
    config->fixes.egress = egress->value;
}

static void read_config(struct sa_config *config, const struct field *top)
{
    const struct field *profile = field_get(top, "profile");
    const struct field *provider = field_get(top, "provider");
    if (profile->value)
        config->profile = (enum sa_profile)settings_choice(profile, KNOWN("standard", "strict"));
    if (provider->value)
        config->provider =
            (enum provider)settings_choice(provider, KNOWN("aws", "gcp", "azure", "alibaba", "oracle", "openstack",
                                                           "hetzner", "akamai", "scaleway", "other"));
    config->roles = role_rules_read(field_get(top, "roles"));
    read_runtimes(config, field_get(top, "runtimes"));
    FIELD_EACH (pattern, field_get(top, "vmNamespaces"))
        ARENA_APPEND(top->reader->arena, config->vm_namespaces, field_text(pattern));
    read_amounts(field_get(top, "ceilings"), config->ceilings);
    read_fixes(config, field_get(top, "fixes"));
}

struct sa_config *sa_config_load(const char *path, struct sa_error *error)
{
    struct sa_config *config = sa_alloc(1, sizeof *config);
    *config = config_defaults;
    const struct field *top =
        settings_open(&config->settings, path,
                      KNOWN("profile", "provider", "roles", "runtimes", "vmNamespaces", "ceilings", "fixes"), error);
    if (top)
        read_config(config, top);
    if (top && settings_conclude(&config->settings, error))
        return config;
    sa_config_destroy(config);
    return NULL;
}

void sa_config_destroy(struct sa_config *config)
{
    if (config)
        settings_finish(&config->settings);
    free(config);
}

const char *sa_config_path(const struct sa_config *config)
{
    return config ? config->settings.path : NULL;
}

enum sa_profile sa_config_profile(const struct sa_config *config)
{
    return config->profile;
}
