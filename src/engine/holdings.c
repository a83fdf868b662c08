/* What the nodes offer, and what a slot's attempt has of that, as results and runs tell it. */
#include "engine/state.h"
#include "plan/waits.h"

static void add_device(struct arena *arena, string_list *names, const struct device *device) {
    const char *name = arena_format(arena, "%s %s", device->type, device->id);
    if (!strings_contain(*names, name)) {
        LIST_PUSH(arena, names, name);
    }
}

struct holding engine_holding(struct engine *engine, const struct slot *slot) {
    const struct placed *placed = &slot->task.placed;
    const struct cluster_node *nodes = engine->executor->nodes.items;
    const struct test *test = engine_test_at(engine, placed->assignment.position);
    struct holding holding = {.alone = waits_why_alone(test), .locks = test->needs.locks};
    unsigned slots = placed->ranks.count ? 0 : test_width(test, nodes[placed->node].slots);
    for (size_t i = 0; i < placed->ranks.count; i++) {
        const struct cluster_node *node = &nodes[placed->ranks.items[i]];
        if (!strings_contain(holding.nodes, node->name)) {
            LIST_PUSH(&engine->scratch, &holding.nodes, node->name);
            slots += node->slots;
        }
    }
    holding.slots = slots > 1 ? slots : 0;
    for (size_t i = 0; placed->assignment.devices && i < test->needs.resources.count; i++) {
        add_device(&engine->scratch, &holding.devices,
                   &nodes[placed->node].resources.devices.items[placed->assignment.devices[i]]);
    }
    return holding;
}

capacity_list engine_capacities(const struct engine *engine) {
    struct arena *arena = &engine->stream->arena;
    const struct nodes *nodes = &engine->executor->nodes;
    capacity_list capacities = {0};
    for (size_t i = 0; i < nodes->count; i++) {
        const struct cluster_node *node = &nodes->items[i];
        struct capacity capacity = {.host = arena_string(arena, node->name), .slots = node->slots};
        for (size_t j = 0; j < node->resources.devices.count; j++) {
            add_device(arena, &capacity.devices, &node->resources.devices.items[j]);
        }
        LIST_PUSH(arena, &capacities, capacity);
    }
    return capacities;
}
