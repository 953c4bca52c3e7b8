/* The cluster's sandboxes, as a policy's peers: each template and each running pod. */
#ifndef ANALYSIS_NETWORK_SANDBOX_PODS_H
#define ANALYSIS_NETWORK_SANDBOX_PODS_H

#include "analysis/network/rule.h"
#include "cluster/label_index.h"

struct sandbox_pod {
    const struct workload *workload;
    struct identity identity;
};

struct sandbox_pods {
    SA_LIST(struct sandbox_pod) list;
    struct label_index *indexes[LABEL_SOURCE_COUNT];
    struct range_set addresses;
};

/* The namespaces with sandboxes that some rules may select. Mostly there is one or none, and no other need be read. */
struct sandbox_homes {
    const char *only;
    bool several;
};

void sandbox_homes_add(struct sandbox_homes *homes, struct scene *scene, const struct rule *rule, struct arena *arena);
/* At least those in `homes`, in the scene's order. */
const struct sandbox_pods *sandbox_pods_in(struct scene *scene, struct sandbox_homes homes) SA_NEVER_NULL;
/* Places in the list: at least those that the rule may select. */
struct places sandbox_pods_to_try(const struct sandbox_pods *pods, const struct rule *rule, struct arena *arena);
/* Records in the scene's peers where the rule could select any, now or later. */
void sandbox_pods_note_peers(struct scene *scene, const struct rule *rule, struct arena *arena);

#endif
