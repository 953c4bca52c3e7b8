/* Kubernetes' own NetworkPolicy. */
#include "analysis/network/policy.h"

#include <string.h>

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

struct ranges {
    SA_LIST(struct range) list;
};

static struct range_set read_block(const struct field *field)
{
    struct range range;
    if (strchr(field_text(field), '/') && address_parse(field_text(field), &range))
        return address_block(range, field->reader->arena);
    field_misread(field, "an address block such as 10.0.0.0/8");
    return (struct range_set){0};
}

static void add_ip_block(struct ranges *addresses, const struct field *block)
{
    struct arena *arena = block->reader->arena;
    field_expect_keys(block, KEYS("cidr", "except"));
    struct range_set whole = read_block(field_get(block, "cidr"));
    struct range_set left = whole;
    FIELD_EACH (except, field_get(block, "except")) {
        struct range_set hole = read_block(except);
        if (range_set_subtract(hole, whole, arena).count || !range_set_subtract(whole, hole, arena).count)
            field_misread(except, "a block strictly inside cidr");
        left = range_set_subtract(left, hole, arena);
    }
    for (size_t i = 0; i < left.count; i++)
        ARENA_APPEND(arena, addresses->list, left.items[i]);
}

static void read_peers(struct rule *rule, const struct field *peers)
{
    struct arena *arena = peers->reader->arena;
    struct ranges addresses = {0};
    FIELD_EACH (peer, peers) {
        field_expect_keys(peer, KEYS("ipBlock", "podSelector", "namespaceSelector"));
        const struct field *block = field_get(peer, "ipBlock");
        const struct field *namespaces = field_get(peer, "namespaceSelector");
        const struct field *pods = field_get(peer, "podSelector");
        if (!block->value == !(namespaces->value || pods->value)) {
            field_misread(peer, "either an ipBlock or selectors");
        } else if (block->value) {
            add_ip_block(&addresses, block);
        } else {
            struct pod_peer pod_peer = {namespaces->value ? NULL : peers->object->id.ns, selector_read(namespaces),
                                        selector_read(pods)};
            ARENA_APPEND(arena, rule->pod_peers, pod_peer);
        }
    }
    rule->any_peer = !field_first_item(peers);
    rule->addresses = rule->any_peer ? (struct range_set){&every_address, 1}
                                     : range_set_of(addresses.list.items, addresses.list.count, arena);
}

static void add_port(struct rule *rule, struct ranges *ports, const struct field *entry)
{
    field_expect_keys(entry, KEYS("protocol", "port", "endPort"));
    const struct field *port = field_get(entry, "port");
    enum protocol protocol = PROTOCOL_TCP;
    int64_t first = 1;
    int64_t last = LAST_PORT;
    if (!protocol_parse(field_text(field_get(entry, "protocol")), &protocol)) {
        field_misread(field_get(entry, "protocol"), "TCP, UDP or SCTP");
        return;
    }
    if (json_is_string(port->value)) {
        if (!strpbrk(field_text(port), "abcdefghijklmnopqrstuvwxyz"))
            field_misread(port, "a port's name, or a number without quotes");
        rule->named_ports = true;
        return;
    }
    if (field_integer(port, &first) && !field_integer(field_get(entry, "endPort"), &last))
        last = first;
    if (first < 1 || last < first || last > LAST_PORT)
        field_misread(entry, "ports from 1 to 65535, in order");
    else
        ARENA_APPEND(entry->reader->arena, ports->list, port_range(protocol, (unsigned)first, (unsigned)last));
}

void policy_add_plain_rules(struct policy *policy, enum direction direction, const struct field *list)
{
    struct arena *arena = list->reader->arena;
    const char *peers_key = direction == INGRESS ? "from" : "to";
    policy->directions[direction].isolates = true;
    FIELD_EACH (origin, list) {
        struct rule rule = {.action = ACTION_ALLOW, .origin = origin};
        rule.name = arena_format(arena, "%s, %s[%zu]", policy->name, direction_name(direction), origin->position);
        field_expect_keys(origin, KEYS(peers_key, "ports"));
        read_peers(&rule, field_get(origin, peers_key));
        struct ranges ports = {0};
        FIELD_EACH (entry, field_get(origin, "ports"))
            add_port(&rule, &ports, entry);
        rule.ports = ports.list.count || rule.named_ports ? range_set_of(ports.list.items, ports.list.count, arena)
                                                          : every_port(arena);
        ARENA_APPEND(arena, policy->directions[direction].rules, rule);
    }
}

void policy_from_plain(const struct field *root, struct policy *policy)
{
    const struct field *spec = field_get(root, "spec");
    const struct field *types = field_get(spec, "policyTypes");
    const struct field *egress = field_get(spec, "egress");
    field_expect_keys(spec, KEYS("podSelector", "policyTypes", "ingress", "egress"));
    policy->origin = spec;
    policy->subject = selector_read(field_get(spec, "podSelector"));
    FIELD_EACH (type, types)
        if (!field_is(type, "Ingress") && !field_is(type, "Egress"))
            field_misread(type, "Ingress or Egress");
    bool typed = field_first_item(types);
    if (!typed || field_lists(types, "Ingress"))
        policy_add_plain_rules(policy, INGRESS, field_get(spec, "ingress"));
    if (typed ? field_lists(types, "Egress") : field_first_item(egress) != NULL)
        policy_add_plain_rules(policy, EGRESS, egress);
}
