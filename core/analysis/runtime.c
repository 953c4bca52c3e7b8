#include "analysis/runtime.h"

#include <string.h>

#include "cluster/coverage.h"

enum match runtime_has_own_kernel(const char *name)
{
    /* A family matches its own name and those that go on with a dash, as kata-qemu-nvidia-gpu does. */
    static const struct {
        const char *family;
        bool own_kernel;
    } known[] = {
        {"runsc", true},
        {"gvisor", true},
        {"kata", true},
        {"firecracker", true},
        {"microvm", true},
        {"edera", true},
        {"isolated-sandbox", true},
        {"confidential-sandbox", true},
        {"runc", false},
        {"crun", false},
        {"youki", false},
        {"nvidia", false},
        {"sysbox", false},
        {"spin", false},
        {"slight", false},
        {"wws", false},
        {"lunatic", false},
        {"wasmedge", false},
        {"wasmer", false},
        {"wasmtime", false},
    };
    for (size_t i = 0; i < SA_COUNT(known); i++) {
        size_t length = strlen(known[i].family);
        if (strncmp(name, known[i].family, length) == 0 && (!name[length] || name[length] == '-'))
            return known[i].own_kernel ? MATCH_YES : MATCH_NO;
    }
    return MATCH_MAYBE;
}

static const char *outcome(enum match own_kernel)
{
    static const char *const outcomes[] = {
        [MATCH_NO] = "which shares the node's kernel",
        [MATCH_MAYBE] = "which is no runtime that sandaudit knows",
        [MATCH_YES] = "which has a kernel of its own",
    };
    return outcomes[own_kernel];
}

struct runtime runtime_of(const struct pod *pod)
{
    struct runtime runtime = {.class_name = field_get(pod->spec, "runtimeClassName"), .own_kernel = MATCH_NO};
    const char *name = field_string(runtime.class_name);
    if (!name) {
        runtime.reason = "no runtimeClassName, so it shares the node's kernel";
        return runtime;
    }
    runtime.class = pod_lookup(pod, KIND_RUNTIME_CLASS, name);
    if (runtime.class) {
        const char *handler = field_text(field_get(runtime.class, "handler"));
        runtime.own_kernel = runtime_has_own_kernel(handler);
        runtime.reason =
            arena_format(pod->arena, "RuntimeClass %s has handler %s, %s", name, handler, outcome(runtime.own_kernel));
        return runtime;
    }
    bool manifests = pod->cluster->input == SA_INPUT_MANIFESTS;
    bool all_read = coverage_has(pod->cluster, KIND_RUNTIME_CLASS, NULL);
    if (all_read && !manifests) {
        runtime.reason = arena_format(pod->arena, "RuntimeClass %s does not exist", name);
        return runtime;
    }
    runtime.class_unseen = true;
    runtime.own_kernel = runtime_has_own_kernel(name);
    runtime.reason =
        arena_format(pod->arena, "going by its name alone, the class is %s, %s", name, outcome(runtime.own_kernel));
    if (!all_read && runtime.own_kernel != MATCH_NO) {
        runtime.own_kernel = MATCH_MAYBE;
        runtime.reason = arena_format(pod->arena, "the handler of class %s is not known: %s", name,
                                      coverage_gap(pod->cluster, KIND_RUNTIME_CLASS, pod->arena));
    }
    return runtime;
}
