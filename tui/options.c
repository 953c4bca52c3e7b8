#include "options.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum flag_id {
    FLAG_FILENAME,
    FLAG_INPUT_AS,
    FLAG_DEMO,
    FLAG_KUBECONFIG,
    FLAG_CONTEXT,
    FLAG_AS,
    FLAG_AS_GROUP,
    FLAG_REQUEST_TIMEOUT,
    FLAG_NAMESPACE,
    FLAG_ALL_NAMESPACES,
    FLAG_SELECTOR,
    FLAG_ASSUME,
    FLAG_PROFILE,
    FLAG_CONFIG,
    FLAG_REVIEW,
    FLAG_FAIL_ON,
    FLAG_FAIL_UNDER,
    FLAG_BASELINE,
    FLAG_ALLOW_EMPTY,
    FLAG_FAIL_ON_UNKNOWN,
    FLAG_RUNTIME,
    FLAG_GATEWAY,
    FLAG_UP_TO,
    FLAG_ONLY,
    FLAG_OUT_DIR,
    FLAG_WRITE,
    FLAG_THEME,
    FLAG_OUTPUT,
    FLAG_HELP,
    FLAG_VERSION,
};

struct flag {
    enum flag_group group;
    char letter;
    const char *name;
    const char *value; /* what help calls it; NULL for a switch */
    const char *help;
};

static const struct flag flags[] = {
    [FLAG_FILENAME] = {FLAGS_SOURCE, 'f', "filename", "PATH", "a file, a folder, or - for stdin; repeatable"},
    [FLAG_INPUT_AS] = {FLAGS_SOURCE, 0, "input-as", "FORM", "dump or manifests (default: dump if it has uids)"},
    [FLAG_DEMO] = {FLAGS_SOURCE, 0, "demo", NULL, "a built-in example cluster"},
    [FLAG_KUBECONFIG] = {FLAGS_LIVE, 0, "kubeconfig", "FILE", "instead of $KUBECONFIG or ~/.kube/config"},
    [FLAG_CONTEXT] = {FLAGS_LIVE, 0, "context", "NAME", "instead of the current context"},
    [FLAG_AS] = {FLAGS_LIVE, 0, "as", "USER", "impersonate this user"},
    [FLAG_AS_GROUP] = {FLAGS_LIVE, 0, "as-group", "GROUP", "impersonate this group; repeatable"},
    [FLAG_REQUEST_TIMEOUT] = {FLAGS_LIVE, 0, "request-timeout", "TIME", "for each request, such as 30s or 2m"},
    [FLAG_NAMESPACE] = {FLAGS_SCOPE, 'n', "namespace", "NAME", "judge only this namespace; repeatable"},
    [FLAG_ALL_NAMESPACES] = {FLAGS_SCOPE, 'A', "all-namespaces", NULL, "judge every namespace (the default)"},
    [FLAG_SELECTOR] = {FLAGS_SCOPE, 'l', "selector", "SELECTOR", "judge only workloads with these labels"},
    [FLAG_ASSUME] = {FLAGS_SCOPE, 0, "assume", "ROLE", "sandbox, agent, tool-server or spawner, for the rest"},
    [FLAG_PROFILE] = {FLAGS_POLICY, 0, "profile", "NAME", "standard (the default) or strict"},
    [FLAG_CONFIG] = {FLAGS_POLICY, 0, "config", "FILE", "instead of .sandaudit.yaml, here or the user's own"},
    [FLAG_REVIEW] = {FLAGS_POLICY, 0, "review", "FILE", "waivers, answers and confirmed roles"},
    [FLAG_FAIL_ON] = {FLAGS_GATE, 0, "fail-on", "SEVERITY", "exit 1 for a failure this grave or graver"},
    [FLAG_FAIL_UNDER] = {FLAGS_GATE, 0, "fail-under", "SCORE", "exit 1 if any workload scores less"},
    [FLAG_BASELINE] = {FLAGS_GATE, 0, "baseline", "REPORT", "exit 1 only for what this JSON report lacks"},
    [FLAG_ALLOW_EMPTY] = {FLAGS_GATE, 0, "allow-empty", NULL, "pass even if no workload was judged"},
    [FLAG_FAIL_ON_UNKNOWN] = {FLAGS_UNKNOWN_GATE, 0, "fail-on-unknown", NULL, "exit 1 for an unknown too"},
    [FLAG_RUNTIME] = {FLAGS_SCAFFOLD, 0, "runtime", "NAME", "gvisor (the default) or kata"},
    [FLAG_GATEWAY] = {FLAGS_SCAFFOLD, 0, "gateway", "NS/APP:PORT", "the one way out that sandboxes get"},
    [FLAG_UP_TO] = {FLAGS_FIX, 0, "up-to", "CLASS", "safe, test-first (the default) or aggressive"},
    [FLAG_ONLY] = {FLAGS_FIX, 0, "only", "CHECK,...", "fix only these checks; repeatable"},
    [FLAG_OUT_DIR] = {FLAGS_FIX, 0, "out-dir", "DIR", "write a bundle with apply.sh and rollback.sh"},
    [FLAG_WRITE] = {FLAGS_FIX, 0, "write", NULL, "edit the manifests in place"},
    [FLAG_THEME] = {FLAGS_SCREEN, 0, "theme", "NAME|FILE", "light, high-contrast, monochrome, dracula or nord"},
    [FLAG_OUTPUT] = {FLAGS_GENERAL, 'o', "output", "FORMAT", "one of the command's formats; the first by default"},
    [FLAG_HELP] = {FLAGS_GENERAL, 'h', "help", NULL, "print this help"},
    [FLAG_VERSION] = {FLAGS_GENERAL, 0, "version", NULL, "print the version"},
};

/* As kubectl reads it: whole seconds, or a Go duration such as 1m30s. */
static bool parse_duration(const char *text, long *milliseconds)
{
    static const struct {
        const char *suffix;
        double milliseconds;
    } units[] = {{"ms", 1}, {"s", 1e3}, {"m", 60e3}, {"h", 3600e3}};
    static const double longest = 2e9;
    double total = 0;
    if (!text[strspn(text, "0123456789")]) {
        total = strtod(text, NULL) * 1e3;
        text = "";
    }
    while (*text) {
        char *end = NULL;
        double amount = strtod(text, &end);
        size_t unit = 0;
        while (unit < SA_COUNT(units) && !sa_text_starts_with(end, units[unit].suffix))
            unit++;
        if (end == text || end != text + strspn(text, "0123456789.") || unit == SA_COUNT(units))
            return false;
        total += amount * units[unit].milliseconds;
        text = end + strlen(units[unit].suffix);
    }
    if (total > longest)
        return false;
    *milliseconds = total > 0 && total < 1 ? 1 : (long)total;
    return true;
}

static bool parse_checks(struct options *options, const char *list, struct sa_error *error)
{
    for (;;) {
        size_t length = strcspn(list, ",");
        char *id = sa_copy_bytes(list, length);
        const struct sa_check *check = sa_check_find(id);
        if (!check)
            sa_error_set(error, "--only: there is no check \"%s\"; `sandaudit explain` lists them", id);
        free(id);
        if (!check)
            return false;
        SA_APPEND(options->only, check);
        if (!list[length])
            return true;
        list += length + 1;
    }
}

static bool parse_severity(const char *name, enum sa_severity *severity)
{
    for (*severity = SA_SEVERITY_LOW; *severity <= SA_SEVERITY_CRITICAL; (*severity)++)
        if (strcmp(name, sa_severity_name(*severity)) == 0)
            return true;
    return false;
}

static bool parse_score(const char *text, int *score)
{
    long value = text[strspn(text, "0123456789")] ? -1 : strtol(text, NULL, 10);
    *score = (int)value;
    return value >= 0 && value <= 100;
}

static bool apply(struct options *options, const struct flag *flag, const char *value, struct sa_error *error)
{
    const char *expected = NULL;
    switch ((enum flag_id)(flag - flags)) {
    case FLAG_FILENAME:
        SA_APPEND(options->paths, value);
        break;
    case FLAG_INPUT_AS:
        options->source.input_as = strcmp(value, "dump") == 0 ? SA_INPUT_DUMP : SA_INPUT_MANIFESTS;
        if (strcmp(value, sa_input_name(options->source.input_as)) != 0)
            expected = "dump or manifests";
        break;
    case FLAG_DEMO:
        options->source.demo = true;
        break;
    case FLAG_KUBECONFIG:
        options->source.kubeconfig = value;
        break;
    case FLAG_CONTEXT:
        options->source.context = value;
        break;
    case FLAG_AS:
        options->source.as_user = value;
        break;
    case FLAG_AS_GROUP:
        SA_APPEND(options->as_groups, value);
        break;
    case FLAG_REQUEST_TIMEOUT:
        if (!parse_duration(value, &options->source.request_timeout_ms))
            expected = "a time such as 500ms, 30s or 2m";
        break;
    case FLAG_NAMESPACE:
        for (size_t i = 0; i < options->namespaces.count; i++)
            if (strcmp(options->namespaces.items[i], value) == 0)
                return true;
        SA_APPEND(options->namespaces, value);
        break;
    case FLAG_ALL_NAMESPACES:
        options->all_namespaces = true;
        break;
    case FLAG_SELECTOR:
        /* Were the last to win, the workloads that the first one names would go unjudged without a word. */
        if (options->audit.selector) {
            sa_error_set(error, "--selector can be given only once; join its terms with commas");
            return false;
        }
        options->audit.selector = value;
        break;
    case FLAG_ASSUME:
        if (!sa_role_parse(value, &options->audit.assume))
            expected = "sandbox, agent, tool-server or spawner";
        break;
    case FLAG_CONFIG:
        options->config_path = value;
        break;
    case FLAG_REVIEW:
        options->review_path = value;
        break;
    case FLAG_PROFILE:
        options->profile_given = true;
        if (!sa_profile_parse(value, &options->audit.profile))
            expected = "standard or strict";
        break;
    case FLAG_FAIL_ON:
        options->gate.on_failure = true;
        if (!parse_severity(value, &options->gate.least_severity))
            expected = "low, medium, high or critical";
        break;
    case FLAG_FAIL_UNDER:
        options->fail_under_given = true;
        if (!parse_score(value, &options->gate.least_score))
            expected = "a whole score from 0 to 100";
        break;
    case FLAG_BASELINE:
        options->baseline = value;
        break;
    case FLAG_ALLOW_EMPTY:
        options->gate.allow_empty = true;
        break;
    case FLAG_FAIL_ON_UNKNOWN:
        options->fail_on_unknown = true;
        break;
    case FLAG_RUNTIME:
        options->kata = strcmp(value, "kata") == 0;
        if (!options->kata && strcmp(value, "gvisor") != 0)
            expected = "gvisor or kata";
        break;
    case FLAG_GATEWAY:
        options->gateway = value;
        break;
    case FLAG_UP_TO:
        if (!sa_fix_class_parse(value, &options->fix.up_to) || options->fix.up_to == SA_FIX_MANUAL)
            expected = "safe, test-first or aggressive";
        break;
    case FLAG_ONLY:
        return parse_checks(options, value, error);
    case FLAG_OUT_DIR:
        options->out_dir = value;
        break;
    case FLAG_WRITE:
        options->write = true;
        break;
    case FLAG_THEME:
        options->theme = value;
        break;
    case FLAG_OUTPUT:
        options->output = value;
        break;
    case FLAG_HELP:
        options->help = true;
        break;
    case FLAG_VERSION:
        options->version = true;
        break;
    }
    if (expected)
        sa_error_set(error, "--%s takes %s, not \"%s\"", flag->name, expected, value);
    return !expected;
}

/* Takes --name, --name=value, -n, -n=value and -nvalue. `value` is left NULL when none is attached. */
static const struct flag *find_flag(const char *argument, const char **value)
{
    bool is_long = argument[1] == '-';
    const char *rest = argument + (is_long ? strcspn(argument, "=") : 2);
    *value = *rest ? rest + (*rest == '=') : NULL;
    for (const struct flag *flag = flags; flag < flags + SA_COUNT(flags); flag++) {
        if (is_long ? sa_text_starts_with(argument + 2, flag->name) && argument + 2 + strlen(flag->name) == rest
                    : argument[1] == flag->letter)
            return flag;
    }
    return NULL;
}

static bool parse_flag(struct options *options, int argc, char *const *argv, int *index, struct sa_error *error)
{
    const char *argument = argv[*index];
    const char *value = NULL;
    const struct flag *flag = find_flag(argument, &value);
    if (!flag) {
        /* Without its value, which may be a credential meant for kubectl's --token. */
        sa_error_set(error, "unknown flag %.*s", (int)strcspn(argument, "="), argument);
        return false;
    }
    if (!flag->value && value) {
        sa_error_set(error, "--%s takes no value", flag->name);
        return false;
    }
    if (flag->value && !value && *index + 1 < argc)
        value = argv[++*index];
    /* An empty value is most often an unset shell variable, and must not quietly mean the default. */
    if (flag->value && (!value || !*value)) {
        sa_error_set(error, "--%s needs a value", flag->name);
        return false;
    }
    SA_APPEND(options->given, flag);
    return apply(options, flag, value ? value : "", error);
}

static bool check_conflicts(const struct options *options, struct sa_error *error)
{
    const struct sa_source *source = &options->source;
    const char *live_flag = options_given(options, FLAGS_LIVE);
    if (source->demo && source->path_count)
        sa_error_set(error, "--demo and -f name two sources; choose one");
    else if (live_flag && (source->demo || source->path_count))
        sa_error_set(error, "--%s is for a live cluster, not for %s", live_flag, source->demo ? "--demo" : "-f");
    else if (source->input_as != SA_INPUT_GUESS && !source->path_count)
        sa_error_set(error, "--input-as is for files given with -f");
    else if ((options->output != NULL) + (options->out_dir != NULL) + options->write > 1)
        sa_error_set(error, "-o, --out-dir and --write each say where the result goes; choose one");
    else if (options->all_namespaces && source->namespace_count)
        sa_error_set(error, "-A and -n contradict each other; choose one");
    else
        return sa_audit_options_check(&options->audit, error);
    return false;
}

bool options_parse(struct options *options, int argc, char *const *argv, struct sa_error *error)
{
    *options = (struct options){.fix.up_to = SA_FIX_TEST_FIRST};
    bool flags_ended = false;
    for (int i = 1; i < argc; i++) {
        if (flags_ended || argv[i][0] != '-' || !argv[i][1])
            SA_APPEND(options->words, argv[i]);
        else if (strcmp(argv[i], "--") == 0)
            flags_ended = true;
        else if (!parse_flag(options, argc, argv, &i, error))
            return false;
    }
    options->source.paths = options->paths.items;
    options->source.path_count = options->paths.count;
    options->source.as_groups = options->as_groups.items;
    options->source.as_group_count = options->as_groups.count;
    options->source.namespaces = options->audit.namespaces = options->namespaces.items;
    options->source.namespace_count = options->audit.namespace_count = options->namespaces.count;
    options->fix.only = options->only.items;
    options->fix.only_count = options->only.count;
    return check_conflicts(options, error);
}

bool options_load_files(struct options *options, struct sa_error *error)
{
    /* A config that lies beside the manifests could excuse the very change that is gated. */
    char *path = options->config_path         ? sa_copy(options->config_path)
                 : options_have_gate(options) ? NULL
                                              : sa_config_find();
    options->audit.config = options->config = path ? sa_config_load(path, error) : NULL;
    bool loaded = !path || options->config;
    free(path);
    if (options->config && !options->profile_given)
        options->audit.profile = sa_config_profile(options->config);
    options->source.list_secret_names = options->audit.profile == SA_PROFILE_STRICT;
    if (!loaded || !options->review_path)
        return loaded;
    if (options->may_create_review && access(options->review_path, F_OK) != 0 && errno == ENOENT)
        return true;
    options->audit.review = options->review = sa_review_load(options->review_path, error);
    return options->review;
}

void options_finish(struct options *options)
{
    sa_config_destroy(options->config);
    sa_review_destroy(options->review);
    free(options->words.items);
    free(options->paths.items);
    free(options->namespaces.items);
    free(options->as_groups.items);
    free(options->only.items);
    free(options->given.items);
}

const char *options_given(const struct options *options, unsigned groups)
{
    for (size_t i = 0; i < options->given.count; i++)
        if (options->given.items[i]->group & groups)
            return options->given.items[i]->name;
    return NULL;
}

bool options_have_gate(const struct options *options)
{
    return options_given(options, FLAGS_GATE | FLAGS_UNKNOWN_GATE);
}

void options_describe(unsigned groups, struct sa_buffer *out)
{
    static const struct {
        enum flag_group group;
        const char *title;
    } sections[] = {
        {FLAGS_SOURCE, "Source (a live cluster unless one of these says otherwise)"},
        {FLAGS_LIVE, "Live cluster"},
        {FLAGS_SCOPE, "Scope"},
        {FLAGS_POLICY, "Policy"},
        {FLAGS_GATE, "Gate"},
        {FLAGS_UNKNOWN_GATE, "Unknowns"},
        {FLAGS_SCAFFOLD, "Scaffold"},
        {FLAGS_FIX, "Fixes"},
        {FLAGS_SCREEN, "Screen"},
        {FLAGS_GENERAL, "General"},
    };
    static const size_t help_column = 28;
    for (size_t s = 0; s < SA_COUNT(sections); s++) {
        if (!(sections[s].group & groups))
            continue;
        sa_buffer_printf(out, "\n%s:\n", sections[s].title);
        for (const struct flag *flag = flags; flag < flags + SA_COUNT(flags); flag++) {
            if (flag->group != sections[s].group)
                continue;
            size_t start = out->length;
            if (flag->letter)
                sa_buffer_printf(out, " -%c,", flag->letter);
            sa_buffer_printf(out, "%s --%s %s", flag->letter ? "" : "    ", flag->name, flag->value ? flag->value : "");
            size_t used = out->length - start;
            sa_buffer_repeat(out, ' ', used < help_column ? help_column - used : 1);
            sa_buffer_printf(out, "%s\n", flag->help);
        }
    }
}
