#include "analysis/neighbourhood.h"

#include "analysis/account.h"

static struct label_index *index_workloads(struct scene *scene, const char *ns)
{
    struct label_index *index = label_index_create(NULL, &scene->arena);
    struct workload_list workloads = scene_workloads_in(scene, ns);
    for (size_t i = 0; i < workloads.count; i++) {
        struct workload *workload = workloads.items[i];
        label_index_add_labels(index, i, workload_labels(scene, workload));
        struct arena scratch = {0};
        struct reader reader = {.arena = &scratch};
        for (size_t p = 0; p < workload->pods.count; p++) {
            const struct sa_object *pod = workload->pods.items[p];
            if (p && pod->labels == workload->pods.items[p - 1]->labels)
                continue;
            struct labels labels = labels_read(field_labels(field_root(&reader, pod)));
            label_index_add_labels(index, i, &labels);
        }
        arena_finish(&scratch);
    }
    return index;
}

struct places neighbours_to_try(struct scene *scene, const char *ns, const struct selector *selector,
                                struct arena *arena)
{
    /* Discovery asks before it has added the last workloads, which moves the places. */
    const char *key = arena_format(arena, "workloads by label, of %zu, in %s", scene->workloads.count, ns);
    const struct label_index *index = scene_recall(scene, key);
    index = index ? index : scene_remember(scene, key, index_workloads(scene, ns));
    return label_index_find_labels(index, selector, arena);
}

static struct label_index *index_services(struct scene *scene, const char *ns)
{
    struct label_index *index = label_index_create(NULL, &scene->arena);
    struct object_list services = cluster_in(scene->cluster, KIND_SERVICE, ns);
    for (size_t i = 0; i < services.count; i++) {
        struct arena scratch = {0};
        struct reader reader = {.arena = &scratch};
        struct selector selector = {0};
        selector_add_map(&selector, field_get(field_root(&reader, services.items[i]), "spec.selector"));
        /* One that cannot be read is for the caller to stumble on. */
        if (selector.requirements.count || reader.misreads.count)
            label_index_add_selector(index, i, reader.misreads.count ? &(struct selector){0} : &selector);
        arena_finish(&scratch);
    }
    return index;
}

struct places services_to_try(const struct pod *pod)
{
    const char *key = arena_format(pod->arena, "services by label in %s", pod->ns);
    const struct label_index *index = scene_recall(pod->scene, key);
    index = index ? index : scene_remember(pod->scene, key, index_services(pod->scene, pod->ns));
    return label_index_find_selectors(index, &pod->labels, pod->arena);
}

/* Two, so that one is not the asker. */
struct users {
    const struct workload *first;
    const struct workload *second;
};

static const char *users_key(const char *ns, const char *account, struct arena *arena)
{
    return arena_format(arena, "users in %s of %s", ns, account);
}

static void index_accounts(struct scene *scene, const char *ns)
{
    struct workload_list workloads = scene_workloads_in(scene, ns);
    for (size_t i = 0; i < workloads.count; i++) {
        struct workload *workload = workloads.items[i];
        struct arena scratch = {0};
        struct reader reader = {.arena = &scratch, .skips_lists = true};
        const char *key =
            users_key(ns, account_of(pod_view(scene, workload, workload->object, &reader)).name, &scratch);
        struct users *users = scene_recall(scene, key);
        if (!users)
            scene_remember(scene, key,
                           arena_clone(&scene->arena, &(struct users){.first = workload}, 1, sizeof *users));
        else if (!users->second)
            users->second = workload;
        arena_finish(&scratch);
    }
}

const struct workload *neighbour_using(const struct pod *pod, const char *account)
{
    const char *indexed = arena_format(pod->arena, "accounts in %s", pod->ns);
    if (!scene_recall(pod->scene, indexed))
        index_accounts(scene_remember(pod->scene, indexed, pod->scene), pod->ns);
    const struct users *users = scene_recall(pod->scene, users_key(pod->ns, account, pod->arena));
    return !users ? NULL : users->first == pod->workload ? users->second : users->first;
}
