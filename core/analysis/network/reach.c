#include "analysis/network/reach.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static void add_catch_all(struct reach *reach, enum action action, int tier, struct arena *arena)
{
    struct rule *rule = ARENA_NEW(arena, struct rule);
    *rule = (struct rule){
        .action = action,
        .name = "no policy isolates it",
        .any_peer = true,
        .addresses = {&every_address, 1},
        .ports = every_port(arena),
        .named_ports = true,
    };
    ARENA_APPEND(arena, reach->steps, (struct step){rule, tier});
}

/* Adds the tier's rules, and returns the next tier. */
static int add_tier(struct reach *reach, const struct selection *selections, size_t count, enum direction direction,
                    int tier, struct arena *arena)
{
    int next = INT_MAX;
    const struct policy *isolator = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct policy *policy = selections[i].policy;
        const struct rule_list *list = &policy->directions[direction];
        if (policy->tier > tier && policy->tier < next)
            next = policy->tier;
        if (policy->tier != tier)
            continue;
        if (!isolator && list->isolates && selections[i].certain)
            isolator = policy;
        for (size_t r = 0; r < list->rules.count; r++)
            if (selections[i].certain || list->rules.items[r].action == ACTION_ALLOW)
                ARENA_APPEND(arena, reach->steps, (struct step){&list->rules.items[r], tier});
    }
    if (isolator)
        add_catch_all(reach, ACTION_DENY, tier, arena);
    reach->isolator = reach->isolator ? reach->isolator : isolator;
    return next;
}

static void add_band(struct reach *reach, struct range ports, struct arena *arena)
{
    struct band band = {.ports = ports};
    struct range_set undecided = {&every_address, 1};
    struct range_set passed = {0};
    int tier = INT_MIN;
    for (size_t i = 0; i < reach->steps.count; i++) {
        const struct rule *rule = reach->steps.items[i].rule;
        if (reach->steps.items[i].tier != tier) {
            tier = reach->steps.items[i].tier;
            undecided = range_set_union(undecided, passed, arena);
            passed = (struct range_set){0};
        }
        if (!range_set_contains(rule->ports, ports))
            continue;
        struct range_set matched = range_set_intersect(undecided, rule->addresses, arena);
        if (!matched.count)
            continue;
        undecided = range_set_subtract(undecided, matched, arena);
        if (rule->action == ACTION_PASS)
            passed = range_set_union(passed, matched, arena);
        if (rule->action == ACTION_ALLOW) {
            band.open = range_set_union(band.open, matched, arena);
            ARENA_APPEND(arena, band.openings, (struct opening){rule, matched});
        }
    }
    ARENA_APPEND(arena, reach->bands, band);
}

static int compare_points(const void *left, const void *right)
{
    return point_compare(*(const struct point *)left, *(const struct point *)right);
}

static void add_bands(struct reach *reach, struct arena *arena)
{
    SA_LIST(struct point) edges = {0};
    for (size_t i = 0; i < reach->steps.count; i++) {
        struct range_set ports = reach->steps.items[i].rule->ports;
        for (size_t p = 0; p < ports.count; p++) {
            ARENA_APPEND(arena, edges, ports.items[p].first);
            ARENA_APPEND(arena, edges, point_next(ports.items[p].last));
        }
    }
    if (edges.items)
        qsort(edges.items, edges.count, sizeof *edges.items, compare_points);
    for (size_t i = 1; i < edges.count; i++)
        if (edges.items[i - 1].high == edges.items[i].high && edges.items[i - 1].low < edges.items[i].low)
            add_band(reach, (struct range){edges.items[i - 1], point_previous(edges.items[i])}, arena);
}

struct reach reach_evaluate(const struct selection *selections, size_t count, enum direction direction,
                            struct arena *arena)
{
    struct reach reach = {0};
    for (int tier = INT_MIN; tier != INT_MAX;)
        tier = add_tier(&reach, selections, count, direction, tier, arena);
    add_catch_all(&reach, ACTION_ALLOW, INT_MAX, arena);
    add_bands(&reach, arena);
    return reach;
}

/* Of the rules that open part of the range, one that opens all of it, else the first. */
static const struct rule *opener(const struct band *band, struct range addresses)
{
    const struct rule *first = NULL;
    for (size_t i = 0; i < band->openings.count; i++) {
        const struct opening *opening = &band->openings.items[i];
        if (!range_set_touches(opening->addresses, addresses))
            continue;
        if (range_set_contains(opening->rule->addresses, addresses))
            return opening->rule;
        first = first ? first : opening->rule;
    }
    return first;
}

struct passage reach_find(const struct reach *reach, struct range_set addresses, const struct range *ports,
                          unsigned bits, struct arena *arena)
{
    for (size_t i = 0; i < reach->bands.count; i++) {
        const struct band *band = &reach->bands.items[i];
        if (ports && !range_set_touches((struct range_set){ports, 1}, band->ports))
            continue;
        struct range_set open = range_set_intersect(band->open, addresses, arena);
        for (size_t r = 0; r < open.count; r++)
            if (!bits || range_is_wider(open.items[r], bits))
                return (struct passage){opener(band, open.items[r]), open.items[r], ports ? *ports : band->ports};
    }
    return (struct passage){0};
}

const struct rule *reach_opens_all(const struct reach *reach, struct range_set addresses, struct arena *arena)
{
    for (size_t i = 0; i < reach->bands.count && reach->bands.items[i].ports.first.high == PROTOCOL_TCP; i++)
        if (range_set_subtract(addresses, reach->bands.items[i].open, arena).count)
            return NULL;
    return opener(&reach->bands.items[0], addresses.items[0]);
}

static enum match peer_selects(const struct pod_peer *peer, const struct identity *pod)
{
    if (!pod->ns)
        return peer->ns || selector_names_a_value(&peer->namespaces) || selector_names_a_value(&peer->pods) ? MATCH_NO
                                                                                                            : MATCH_YES;
    if (peer->ns && strcmp(peer->ns, pod->ns) != 0)
        return MATCH_NO;
    enum match by_namespace = selector_match(&peer->namespaces, pod->namespace_labels);
    enum match by_labels = selector_match(&peer->pods, pod->labels);
    return by_namespace < by_labels ? by_namespace : by_labels;
}

static enum match rule_selects(const struct rule *rule, const struct identity *pod)
{
    struct range address;
    if (rule->any_peer || (rule->addresses.count && pod->address && address_parse(pod->address, &address) &&
                           range_set_contains(rule->addresses, address)))
        return MATCH_YES;
    enum match any = MATCH_NO;
    for (size_t i = 0; i < rule->pod_peers.count; i++) {
        enum match one = peer_selects(&rule->pod_peers.items[i], pod);
        any = one > any ? one : any;
    }
    return any;
}

/* `ports` is NULL for a named port. A doubtful allow counts if `least` is MATCH_MAYBE, and a doubtful deny if not. */
static const struct rule *allowing_rule(const struct reach *reach, const struct identity *pod,
                                        const struct range *ports, enum match least)
{
    int passed_tier = INT_MIN;
    for (size_t i = 0; i < reach->steps.count; i++) {
        const struct rule *rule = reach->steps.items[i].rule;
        enum match needed = rule->action == ACTION_ALLOW ? least : least == MATCH_YES ? MATCH_MAYBE : MATCH_YES;
        if (reach->steps.items[i].tier == passed_tier ||
            !(ports ? range_set_contains(rule->ports, *ports) : rule->named_ports) || rule_selects(rule, pod) < needed)
            continue;
        if (rule->action != ACTION_PASS)
            return rule->action == ACTION_ALLOW ? rule : NULL;
        passed_tier = reach->steps.items[i].tier;
    }
    return NULL;
}

enum match reach_pod(const struct reach *reach, const struct identity *pod, const struct rule **rule)
{
    for (enum match least = MATCH_YES; least > MATCH_NO; least--) {
        for (size_t i = 0; i <= reach->bands.count; i++) {
            *rule = allowing_rule(reach, pod, i < reach->bands.count ? &reach->bands.items[i].ports : NULL, least);
            if (*rule)
                return least;
        }
    }
    return MATCH_NO;
}
