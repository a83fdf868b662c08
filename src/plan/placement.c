#include "plan/placement.h"

#include "base/memory.h"
#include "plan/fixture_groups.h"
#include "plan/heap.h"
#include "plan/waits.h"

#include <stdio.h>
#include <stdlib.h>

/** Tests that ask the same of the same nodes: if the first cannot start, none can. */
struct lane {
    size_t node;
    struct heap ranks;
    uint64_t blocked_in; /**< The round. */
};

struct entry {
    size_t rank;
    struct share share;
    bool has_share;
    bool is_suspect;
    bool restores;
    bool is_spared;   /**< The scheduler let it go after a stop. */
    struct wait wait; /**< In the scheduler. */
    size_t freed_at;  /**< The `endings` when that let it go. */
};

struct placement {
    struct arena arena;
    struct schedule *schedule;
    const struct graph *graph;
    const size_t *order;
    struct nodes *nodes;
    struct entry *entries; /**< By position, like the next two; NULL on one machine. */
    bool *finished;
    struct fixture_group **fixture_groups;
    LIST(struct lane *) lanes;
    struct table lanes_by_key;
    LIST(struct assignment) settled;
    size_t settled_taken;
    size_t endings;    /**< Of tests that had a share. */
    size_t last_ended; /**< The position of the last. */
    bool has_lost_node;
    bool stopped;
    bool clean_up;
};

static struct demand demand_of(const struct placement *placement, size_t position) {
    const struct fixture_group *group = placement->fixture_groups[position];
    bool is_pinned = group && group->has_node;
    return (struct demand){
        .test = placement->graph->tests.items[position],
        .companion = group && !is_pinned ? group->most_demanding : NULL,
        .node = is_pinned ? group->node : NODES_ANY,
        .is_suspect = placement->entries[position].is_suspect,
    };
}

static struct lane *lane_for(struct placement *placement, size_t position) {
    struct demand demand = demand_of(placement, position);
    const struct needs *needs = &demand.test->needs;
    char key[128];
    snprintf(key, sizeof key, "%zu %d %u %u %zu %zu", demand.node, demand.is_suspect,
             test_width(demand.test, UINT32_MAX), needs->ranks, needs->resources.count,
             demand.companion ? demand.companion->needs.resources.count : 0);
    struct lane *lane = table_get(&placement->lanes_by_key, key);
    if (!lane) {
        lane = ARENA_NEW(&placement->arena, struct lane, 1);
        lane->node = demand.node;
        table_put(&placement->lanes_by_key, arena_string(&placement->arena, key), lane);
        LIST_PUSH(&placement->arena, &placement->lanes, lane);
    }
    return lane;
}

static void enqueue(struct placement *placement, size_t position);

/** The waiting tests look again at what they lack. `why_not_restored` is set if the setup cannot be
 * had. */
static void end_restoring(struct placement *placement, size_t position,
                          const char *why_not_restored) {
    struct fixture_group *group = placement->fixture_groups[position];
    index_list waiting = group->waiting;
    placement->entries[position].restores = false;
    group->is_restoring = false;
    group->waiting = (index_list){0};
    group->why_not_restored = why_not_restored;
    for (size_t i = 0; i < waiting.count; i++) {
        enqueue(placement, waiting.items[i]);
    }
}

static void settle(struct placement *placement, size_t position, enum status status,
                   enum cause_kind kind, const char *message) {
    if (placement->entries[position].restores) {
        end_restoring(placement, position, message ? message : "the run ended");
    } else {
        LIST_PUSH(&placement->arena, &placement->settled,
                  (struct assignment){.position = position,
                                      .status = status,
                                      .cause = {.kind = kind, .subject = message}});
    }
}

static bool may_run(const struct placement *placement, size_t position) {
    const struct entry *entry = &placement->entries[position];
    const struct fixture_group *group = placement->fixture_groups[position];
    bool cleans_up = placement->graph->tests.items[position]->fixtures.cleans_up.count > 0;
    return !placement->stopped ||
           (placement->clean_up && (entry->is_spared || entry->restores || cleans_up) &&
            (group ? group->has_begun : entry->is_spared));
}

/** Whether the test must wait for setups to run again, on the node that takes a lost one's place.
 */
static bool lacks_setups(const struct placement *placement, size_t position) {
    struct fixture_group *group = placement->fixture_groups[position];
    if (!group || placement->entries[position].restores) {
        return false;
    }
    while (group->setups_on_node < group->setups.count && !group->is_restoring &&
           !fixture_groups_need_setup(placement->graph, placement->finished,
                                      group->setups.items[group->setups_on_node])) {
        group->setups_on_node++;
    }
    return group->why_not_restored || group->setups_on_node < group->setups.count;
}

static void enqueue(struct placement *placement, size_t position) {
    struct fixture_group *group = placement->fixture_groups[position];
    if (!may_run(placement, position)) {
        settle(placement, position, STATUS_NOT_RUN, CAUSE_NONE, NULL);
    } else if (!group || !lacks_setups(placement, position)) {
        heap_push(&lane_for(placement, position)->ranks, placement->entries[position].rank);
    } else if (group->why_not_restored) {
        settle(placement, position, STATUS_ERROR, CAUSE_SYSTEM,
               arena_format(&placement->arena,
                            "its fixture's node was lost, and it could not be set up again: %s",
                            group->why_not_restored));
    } else {
        LIST_PUSH(&placement->arena, &group->waiting, position);
        if (!group->is_restoring) {
            size_t setup = group->setups.items[group->setups_on_node];
            group->is_restoring = placement->entries[setup].restores = true;
            enqueue(placement, setup);
        }
    }
}

struct placement *placement_create(const struct graph *graph, const size_t *order,
                                   struct nodes *nodes) {
    struct placement *placement = memory_alloc(1, sizeof *placement);
    struct arena *arena = &placement->arena;
    *placement = (struct placement){.graph = graph, .order = order, .nodes = nodes};
    if (nodes->is_one_machine) {
        placement->schedule =
            schedule_create(graph, order, nodes->items[0].slots, &nodes->items[0].resources);
        return placement;
    }
    placement->schedule = schedule_create(graph, order, SCHEDULE_UNBOUNDED, NULL);
    placement->entries = ARENA_NEW(arena, struct entry, graph->tests.count);
    placement->finished = ARENA_NEW(arena, bool, graph->tests.count);
    placement->fixture_groups = fixture_groups_find(arena, graph);
    for (size_t rank = 0; rank < graph->tests.count; rank++) {
        placement->entries[order[rank]].rank = rank;
    }
    return placement;
}

static struct lane *best_lane(const struct placement *placement) {
    struct lane *best = NULL;
    for (size_t i = 0; i < placement->lanes.count; i++) {
        struct lane *lane = placement->lanes.items[i];
        if (lane->ranks.count && lane->blocked_in != placement->nodes->round &&
            (!best || lane->ranks.items[0] < best->ranks.items[0])) {
            best = lane;
        }
    }
    return best;
}

/** For a test that has just got its share. */
static struct wait last_wait(const struct placement *placement, size_t position) {
    const struct entry *entry = &placement->entries[position];
    if (entry->freed_at == placement->endings) {
        return entry->wait;
    }
    const struct test *test = placement->graph->tests.items[position];
    const struct test *ended = placement->graph->tests.items[placement->last_ended];
    const struct share *freed = &placement->entries[placement->last_ended].share;
    const struct cluster_node *node = &placement->nodes->items[entry->share.node];
    bool had_slots = node->busy + freed->slots <= node->slots;
    if (entry->share.ranks.count) {
        return (struct wait){.kind = WAIT_NODES, .test = ended->id};
    }
    if (entry->share.devices && freed->devices && had_slots) {
        return (struct wait){WAIT_DEVICE, test->needs.resources.items[0].type, ended->id};
    }
    return waits_behind(test, ended, node->slots);
}

static void give_share(struct placement *placement, size_t position, struct placed *placed) {
    struct entry *entry = &placement->entries[position];
    struct fixture_group *group = placement->fixture_groups[position];
    entry->has_share = true;
    if (group && !group->has_node) {
        group->has_begun = group->has_node = true;
        group->node = entry->share.node;
    }
    *placed = (struct placed){
        .assignment = {.position = position,
                       .start = true,
                       .devices = entry->share.devices,
                       .wait = last_wait(placement, position)},
        .node = entry->share.node,
        .ranks = entry->share.ranks,
        .restores = entry->restores,
        .is_suspect = entry->is_suspect,
    };
}

/** Returns whether the lane's first test starts. Else it has left the lane, or blocks it. */
static bool try_lane(struct placement *placement, struct lane *lane, struct placed *placed) {
    size_t position = placement->order[lane->ranks.items[0]];
    struct demand demand = demand_of(placement, position);
    const struct fixture_group *group = placement->fixture_groups[position];
    if (group && placement->entries[position].restores &&
        group->setups.items[group->setups_on_node] != position) {
        /* While it waited, the setups before it were lost again. */
        heap_pop(&lane->ranks);
        end_restoring(placement, position, NULL);
        return false;
    }
    if (demand.node != lane->node || lacks_setups(placement, position)) {
        heap_pop(&lane->ranks);
        enqueue(placement, position);
        return false;
    }
    enum fit fit = nodes_take(placement->nodes, &placement->arena, &demand,
                              &placement->entries[position].share);
    if (fit == FIT_LATER) {
        lane->blocked_in = placement->nodes->round;
        return false;
    }
    heap_pop(&lane->ranks);
    if (fit == FIT_NOW) {
        give_share(placement, position, placed);
    } else if (placement->has_lost_node && nodes_fitted_once(placement->nodes, demand.test)) {
        settle(placement, position, STATUS_NOT_RUN, CAUSE_UNAVAILABLE,
               "no node that it fits is left");
    } else {
        bool skips = placement->nodes->items[0].resources.skips_unavailable;
        settle(placement, position, skips ? STATUS_SKIP : STATUS_ERROR, CAUSE_UNAVAILABLE,
               nodes_explain(placement->nodes, &placement->arena, &demand));
    }
    return fit == FIT_NOW;
}

void placement_keep_order(struct placement *placement) {
    schedule_keep_order(placement->schedule);
}

bool placement_next(struct placement *placement, struct placed *placed) {
    *placed = (struct placed){0};
    while (schedule_next(placement->schedule, &placed->assignment)) {
        if (!placed->assignment.start || placement->nodes->is_one_machine) {
            return true;
        }
        struct entry *entry = &placement->entries[placed->assignment.position];
        entry->is_spared = placement->stopped;
        entry->wait = placed->assignment.wait;
        entry->freed_at = placement->endings;
        enqueue(placement, placed->assignment.position);
    }
    placement->nodes->round++;
    for (struct lane *lane;
         placement->settled_taken == placement->settled.count && (lane = best_lane(placement));) {
        if (try_lane(placement, lane, placed)) {
            return true;
        }
    }
    if (placement->settled_taken == placement->settled.count) {
        return false;
    }
    placed->assignment = placement->settled.items[placement->settled_taken++];
    placed->is_suspect = placement->entries[placed->assignment.position].is_suspect;
    return true;
}

static void release(struct placement *placement, size_t position) {
    struct entry *entry = &placement->entries[position];
    if (entry->has_share) {
        nodes_release(placement->nodes, placement->graph->tests.items[position], &entry->share);
        placement->endings++;
        placement->last_ended = position;
    }
    entry->has_share = false;
}

void placement_finish(struct placement *placement, size_t position, enum status status) {
    if (placement->nodes->is_one_machine) {
        schedule_finish(placement->schedule, position, status);
        return;
    }
    const struct test *test = placement->graph->tests.items[position];
    struct fixture_group *group = placement->fixture_groups[position];
    bool has_run = placement->entries[position].has_share;
    release(placement, position);
    if (group && placement->entries[position].restores) {
        group->setups_on_node += group->has_node;
        end_restoring(placement, position,
                      status_fails(status) ? arena_format(&placement->arena, "%s ended as %s",
                                                          test->id, status_name(status))
                                           : NULL);
        return;
    }
    if (group && has_run && test->fixtures.sets_up.count && !status_fails(status)) {
        group->setups_on_node += group->has_node;
        LIST_PUSH(&placement->arena, &group->setups, position);
    }
    placement->finished[position] = true;
    schedule_finish(placement->schedule, position, status);
}

void placement_set_aside(struct placement *placement, size_t position) {
    if (!placement->nodes->is_one_machine) {
        release(placement, position);
    }
    schedule_set_aside(placement->schedule, position);
}

void placement_offer_again(struct placement *placement, size_t position) {
    schedule_offer_again(placement->schedule, position);
}

void placement_stop(struct placement *placement, bool clean_up) {
    schedule_stop(placement->schedule, clean_up);
    placement->clean_up = clean_up && (placement->clean_up || !placement->stopped);
    placement->stopped = true;
    for (size_t i = 0, count = placement->lanes.count; i < count; i++) {
        struct heap ranks = placement->lanes.items[i]->ranks;
        placement->lanes.items[i]->ranks = (struct heap){0};
        for (size_t j = 0; j < ranks.count; j++) {
            enqueue(placement, placement->order[ranks.items[j]]);
        }
        heap_destroy(&ranks);
    }
}

bool placement_is_done(const struct placement *placement) {
    return schedule_is_done(placement->schedule);
}

void placement_lose_node(struct placement *placement, size_t node) {
    placement->nodes->items[node].is_lost = true;
    placement->has_lost_node = true;
    for (size_t i = 0; i < placement->graph->tests.count; i++) {
        struct fixture_group *group = placement->fixture_groups[i];
        if (group && group->has_node && group->node == node) {
            group->has_node = false;
            group->setups_on_node = 0;
        }
    }
}

void placement_retry(struct placement *placement, size_t position) {
    struct entry *entry = &placement->entries[position];
    release(placement, position);
    entry->is_suspect = true;
    if (entry->restores) {
        end_restoring(placement, position, NULL);
    } else {
        enqueue(placement, position);
    }
}

void placement_destroy(struct placement *placement) {
    for (size_t i = 0; i < placement->lanes.count; i++) {
        heap_destroy(&placement->lanes.items[i]->ranks);
    }
    schedule_destroy(placement->schedule);
    table_destroy(&placement->lanes_by_key);
    arena_destroy(&placement->arena);
    free(placement);
}
