#include "plan/schedule.h"

#include "base/memory.h"
#include "plan/heap.h"
#include "plan/waits.h"

#include <stdlib.h>

/** A lock, or the turn to be next served with devices of one type. Every test passes its gates in
 *  one order, locks first, so no two tests wait for each other. */
struct gate {
    struct wait wait; /**< What a test waits for at it. */
    bool taken;
    struct heap waiting;
};

/** The tests of one width that wait for nothing but their turn. Heaps hold ranks. */
struct lane {
    unsigned width;
    struct heap ready;
};

struct entry {
    size_t waits_for;
    bool spared; /**< It is still to run after a stop, since cleaning up takes it. */
    /** A test that did not succeed, and that this node needs: as a setup, if `fixture` is set. */
    const char *culprit;
    enum status culprit_status;
    const char *first_culprit; /**< Where that began: the culprit, or a test that it needs. */
    const char *fixture;

    /* Only for tests. */
    size_t rank;
    struct lane *lane;
    LIST(struct gate *) gates;
    size_t gates_held;
    size_t locks;
    size_t *devices;
    unsigned cores; /**< That no other test with affinity has. */
    bool started;
    bool has_slots;
    bool finished;
    bool overtook;
    struct wait wait;  /**< The last that it lacked, other than slots. */
    size_t freed_at;   /**< The `endings` when it got that. */
    size_t started_at; /**< The `rests` when it started. */
};

struct schedule {
    struct arena arena;
    const struct graph *graph;
    const size_t *order;
    struct resources *resources;
    struct entry *entries; /**< By node. */
    LIST(struct lane *) lanes;
    LIST(struct gate *) gates;
    struct heap short_of_devices;
    struct heap settled; /**< Tests that will not be started, and so need no slot. */
    unsigned jobs;
    unsigned busy;
    unsigned busy_cores;
    unsigned overtaking; /**< Busy slots whose tests went ahead of a wider one. */
    size_t unfinished;
    /* Without a clock, time is told by these. */
    size_t endings; /**< Of tests that have run. */
    size_t rests;   /**< How often nothing more could start. */
    const struct test *last_ended;
    bool keeps_order;
    bool stopped;
    bool clean_up;
};

static struct lane *lane_for(struct schedule *schedule, unsigned width) {
    for (size_t i = 0; i < schedule->lanes.count; i++) {
        if (schedule->lanes.items[i]->width == width) {
            return schedule->lanes.items[i];
        }
    }
    struct lane *lane = ARENA_NEW(&schedule->arena, struct lane, 1);
    lane->width = width;
    LIST_PUSH(&schedule->arena, &schedule->lanes, lane);
    return lane;
}

static void add_gates(struct schedule *schedule, struct entry *entry, struct table *known,
                      enum wait_kind kind, string_list names) {
    strings_sort_unique(&names);
    for (size_t i = 0; i < names.count; i++) {
        struct gate *gate = table_get(known, names.items[i]);
        if (!gate) {
            gate = ARENA_NEW(&schedule->arena, struct gate, 1);
            gate->wait = (struct wait){kind, kind == WAIT_CORES ? NULL : names.items[i], NULL};
            table_put(known, names.items[i], gate);
            LIST_PUSH(&schedule->arena, &schedule->gates, gate);
        }
        LIST_PUSH(&schedule->arena, &entry->gates, gate);
    }
}

static void describe_tests(struct schedule *schedule) {
    struct table locks = {0};
    struct table turns = {0};
    for (size_t rank = 0; rank < schedule->graph->tests.count; rank++) {
        struct entry *entry = &schedule->entries[schedule->order[rank]];
        const struct test *test = schedule->graph->tests.items[schedule->order[rank]];
        const struct needs *needs = &test->needs;
        entry->rank = rank;
        bool is_counted = schedule->jobs != SCHEDULE_UNBOUNDED || needs->exclusive;
        entry->lane = lane_for(schedule, is_counted ? test_width(test, schedule->jobs) : 1);
        string_list names = {0};
        strings_extend(&schedule->arena, &names, needs->locks);
        add_gates(schedule, entry, &locks, WAIT_LOCK, names);
        entry->locks = entry->gates.count;
        if (schedule->resources && needs->wants_affinity && needs->cores) {
            entry->cores = needs->cores;
            add_gates(schedule, entry, &turns, WAIT_CORES, STRINGS("cores of the CPU"));
        }
        if (schedule->resources && needs->resources.count) {
            string_list types = {0};
            for (size_t i = 0; i < needs->resources.count; i++) {
                LIST_PUSH(&schedule->arena, &types, needs->resources.items[i].type);
            }
            add_gates(schedule, entry, &turns, WAIT_DEVICE, types);
            entry->devices = ARENA_NEW(&schedule->arena, size_t, needs->resources.count);
        }
    }
    table_destroy(&locks);
    table_destroy(&turns);
}

static struct cause blame(const struct entry *entry) {
    return (struct cause){.kind = entry->fixture ? CAUSE_FIXTURE : CAUSE_DEPENDENCY,
                          .subject = entry->fixture,
                          .test = entry->first_culprit,
                          .needed = entry->culprit,
                          .actual = status_name(entry->culprit_status)};
}

/** Fills `assignment` for a test that waits for no other, and returns whether it can be started. */
static bool can_start(struct schedule *schedule, size_t position, struct assignment *assignment) {
    const struct test *test = schedule->graph->tests.items[position];
    const struct entry *entry = &schedule->entries[position];
    *assignment = (struct assignment){.position = position, .status = STATUS_ERROR};
    if (test->skip_reason) {
        assignment->status = STATUS_SKIP;
        assignment->cause = (struct cause){.kind = CAUSE_SKIPPED, .subject = test->skip_reason};
    } else if (entry->culprit && entry->culprit_status != STATUS_NOT_RUN) {
        assignment->cause = blame(entry);
    } else if (test->error_reason) {
        assignment->cause = (struct cause){.kind = CAUSE_INVALID, .subject = test->error_reason};
    } else if (entry->culprit || (schedule->stopped && !(schedule->clean_up && entry->spared))) {
        assignment->status = STATUS_NOT_RUN;
    } else if (entry->devices && !resources_choose(schedule->resources, test->needs.resources, true,
                                                   entry->devices)) {
        assignment->status = schedule->resources->skips_unavailable ? STATUS_SKIP : STATUS_ERROR;
        assignment->cause =
            (struct cause){.kind = CAUSE_UNAVAILABLE,
                           .subject = resources_explain(schedule->resources, &schedule->arena,
                                                        test->needs.resources)};
    } else {
        assignment->start = true;
    }
    return assignment->start;
}

static void enqueue(struct schedule *schedule, size_t rank) {
    struct assignment assignment;
    size_t position = schedule->order[rank];
    bool startable = can_start(schedule, position, &assignment);
    heap_push(startable ? &schedule->entries[position].lane->ready : &schedule->settled, rank);
}

/** The test has just got what it lacked. */
static void set_free(struct schedule *schedule, size_t rank) {
    schedule->entries[schedule->order[rank]].freed_at = schedule->endings;
    enqueue(schedule, rank);
}

static void requeue_all(struct schedule *schedule, struct heap *heap) {
    struct heap ranks = *heap;
    *heap = (struct heap){0};
    for (size_t i = 0; i < ranks.count; i++) {
        (heap == &schedule->short_of_devices ? set_free : enqueue)(schedule, ranks.items[i]);
    }
    heap_destroy(&ranks);
}

/** Finds the culprit among what a test depends on. A failure counts before a test that never ran.
 */
static void weigh_dependencies(struct schedule *schedule, size_t position) {
    struct entry *entry = &schedule->entries[position];
    index_list depends = schedule->graph->nodes[position].depends;
    for (size_t i = 0; i < depends.count; i++) {
        const struct entry *needed = &schedule->entries[depends.items[i]];
        if (needed->culprit && (!entry->culprit || entry->culprit_status == STATUS_NOT_RUN)) {
            entry->culprit = needed->culprit;
            entry->first_culprit = needed->first_culprit;
            entry->culprit_status = needed->culprit_status;
            entry->fixture = NULL;
        }
    }
}

static struct wait wait_for_node(const struct node *node) {
    if (node->kind == NODE_TEST) {
        return (struct wait){.kind = WAIT_DEPENDENCY};
    }
    return (struct wait){.kind =
                             node->kind == NODE_FIXTURE_READY ? WAIT_FIXTURE : WAIT_FIXTURE_USERS,
                         .subject = node->name};
}

/** Tells the nodes that wait for `from` that it has finished. */
static void pass_on(struct schedule *schedule, size_t from) {
    const struct node *node = &schedule->graph->nodes[from];
    const struct entry *source = &schedule->entries[from];
    for (size_t i = 0; i < node->next.count; i++) {
        size_t to = node->next.items[i];
        enum node_kind kind = schedule->graph->nodes[to].kind;
        struct entry *target = &schedule->entries[to];
        bool failure_spreads =
            kind == NODE_FIXTURE_READY || (node->kind == NODE_FIXTURE_READY && kind == NODE_TEST);
        if (failure_spreads && source->culprit && !target->culprit) {
            target->culprit = source->culprit;
            target->first_culprit = source->first_culprit;
            target->culprit_status = source->culprit_status;
            target->fixture = node->name;
        }
        if (--target->waits_for > 0) {
            continue;
        }
        if (kind == NODE_TEST) {
            weigh_dependencies(schedule, to);
            target->wait = wait_for_node(node);
            set_free(schedule, target->rank);
        } else {
            pass_on(schedule, to);
        }
    }
}

struct schedule *schedule_create(const struct graph *graph, const size_t *order, unsigned jobs,
                                 struct resources *resources) {
    struct schedule *schedule = memory_alloc(1, sizeof *schedule);
    *schedule = (struct schedule){.graph = graph, .order = order, .resources = resources};
    schedule->jobs = jobs;
    schedule->unfinished = graph->tests.count;
    schedule->entries = ARENA_NEW(&schedule->arena, struct entry, graph->count);
    describe_tests(schedule);
    for (size_t i = 0; i < graph->count; i++) {
        schedule->entries[i].waits_for = graph->nodes[i].previous.count;
    }
    for (size_t i = 0; i < graph->count; i++) {
        if (graph->nodes[i].previous.count == 0 && graph->nodes[i].kind == NODE_TEST) {
            enqueue(schedule, schedule->entries[i].rank);
        } else if (graph->nodes[i].previous.count == 0) {
            pass_on(schedule, i);
        }
    }
    return schedule;
}

/** Hands each gate of `entry` after the first `keep` to the test that is next in line for it. */
static void leave_gates(struct schedule *schedule, struct entry *entry, size_t keep) {
    while (entry->gates_held > keep) {
        struct gate *gate = entry->gates.items[--entry->gates_held];
        gate->taken = gate->waiting.count > 0;
        if (gate->taken) {
            size_t rank = heap_pop(&gate->waiting);
            schedule->entries[schedule->order[rank]].gates_held++;
            set_free(schedule, rank);
        }
    }
}

/** Takes the gates and chooses the devices of a test. Returns where it must wait, or NULL. */
static struct heap *claim(struct schedule *schedule, size_t position) {
    struct entry *entry = &schedule->entries[position];
    for (; entry->gates_held < entry->gates.count; entry->gates_held++) {
        struct gate *gate = entry->gates.items[entry->gates_held];
        if (gate->taken) {
            entry->wait = gate->wait;
            return &gate->waiting;
        }
        gate->taken = true;
    }
    if (entry->cores && schedule->busy_cores + entry->cores > schedule->resources->cores) {
        entry->wait = (struct wait){.kind = WAIT_CORES};
        return &schedule->short_of_devices;
    }
    request_list requests = schedule->graph->tests.items[position]->needs.resources;
    if (entry->devices && !resources_choose(schedule->resources, requests, false, entry->devices)) {
        entry->wait = (struct wait){
            .kind = WAIT_DEVICE, .subject = resources_scarce_type(schedule->resources, requests)};
        return &schedule->short_of_devices;
    }
    return NULL;
}

/** Among the lanes no wider than `widest`, the one with the most urgent test; or NULL. */
static struct lane *best_lane(const struct schedule *schedule, unsigned widest) {
    struct lane *best = NULL;
    for (size_t i = 0; i < schedule->lanes.count; i++) {
        struct lane *lane = schedule->lanes.items[i];
        if (lane->ready.count && lane->width <= widest &&
            (!best || lane->ready.items[0] < best->ready.items[0])) {
            best = lane;
        }
    }
    return best;
}

/** The best lane no wider than `widest` whose first test has all it needs but job slots. */
static struct lane *next_lane(struct schedule *schedule, unsigned widest) {
    for (struct lane *lane; (lane = best_lane(schedule, widest));) {
        struct heap *queue = claim(schedule, schedule->order[lane->ready.items[0]]);
        if (!queue) {
            return lane;
        }
        heap_push(queue, heap_pop(&lane->ready));
    }
    return NULL;
}

/* A test starts as soon as it can, so it is the last ending that has let it. */
static struct wait last_wait(const struct schedule *schedule, size_t position) {
    const struct entry *entry = &schedule->entries[position];
    if (!schedule->last_ended) {
        return (struct wait){0};
    }
    if (entry->wait.kind && entry->freed_at == schedule->endings) {
        return (struct wait){entry->wait.kind, entry->wait.subject, schedule->last_ended->id};
    }
    return waits_behind(schedule->graph->tests.items[position], schedule->last_ended,
                        schedule->jobs);
}

static void start(struct schedule *schedule, struct lane *lane, bool overtakes,
                  struct assignment *assignment) {
    size_t position = schedule->order[heap_pop(&lane->ready)];
    struct entry *entry = &schedule->entries[position];
    entry->started = entry->has_slots = true;
    entry->overtook = overtakes;
    entry->started_at = schedule->rests;
    schedule->busy += lane->width;
    schedule->busy_cores += entry->cores;
    schedule->overtaking += overtakes ? lane->width : 0;
    if (entry->devices) {
        resources_take(schedule->resources, schedule->graph->tests.items[position]->needs.resources,
                       entry->devices);
    }
    leave_gates(schedule, entry, entry->locks);
    *assignment = (struct assignment){.position = position,
                                      .start = true,
                                      .devices = entry->devices,
                                      .wait = last_wait(schedule, position)};
}

void schedule_keep_order(struct schedule *schedule) {
    schedule->keeps_order = true;
}

/** Whether the first of the tests that will not be started is to be settled now. */
static bool is_settled_next(struct schedule *schedule) {
    if (!schedule->settled.count || !schedule->keeps_order || schedule->stopped) {
        return schedule->settled.count > 0;
    }
    if (schedule->busy == schedule->jobs) {
        return false;
    }
    const struct lane *lane = next_lane(schedule, schedule->jobs);
    return !lane || schedule->settled.items[0] < lane->ready.items[0];
}

bool schedule_next(struct schedule *schedule, struct assignment *assignment) {
    if (is_settled_next(schedule)) {
        can_start(schedule, schedule->order[heap_pop(&schedule->settled)], assignment);
        return true;
    }
    unsigned idle = schedule->jobs - schedule->busy;
    struct lane *lane = idle ? next_lane(schedule, schedule->jobs) : NULL;
    bool overtakes = lane && lane->width > idle;
    if (overtakes) {
        unsigned spare = schedule->jobs - lane->width;
        spare = spare > schedule->overtaking ? spare - schedule->overtaking : 0;
        lane = next_lane(schedule, spare < idle ? spare : idle);
    }
    if (lane) {
        start(schedule, lane, overtakes, assignment);
    }
    schedule->rests += !lane;
    return lane != NULL;
}

void schedule_set_aside(struct schedule *schedule, size_t position) {
    const struct test *test = schedule->graph->tests.items[position];
    struct entry *entry = &schedule->entries[position];
    if (entry->has_slots) {
        entry->has_slots = false;
        /* A turn that was given back at once has held nothing up. */
        if (entry->started_at != schedule->rests) {
            schedule->endings++;
            schedule->last_ended = test;
        }
        schedule->busy -= entry->lane->width;
        schedule->overtaking -= entry->overtook ? entry->lane->width : 0;
        if (entry->devices) {
            resources_release(schedule->resources, test->needs.resources, entry->devices);
        }
        schedule->busy_cores -= entry->cores;
        if (entry->devices || entry->cores) {
            requeue_all(schedule, &schedule->short_of_devices);
        }
    }
    leave_gates(schedule, entry, 0);
}

void schedule_offer_again(struct schedule *schedule, size_t position) {
    schedule->entries[position].wait = (struct wait){.kind = WAIT_BATCH};
    set_free(schedule, schedule->entries[position].rank);
}

void schedule_finish(struct schedule *schedule, size_t position, enum status status) {
    const struct test *test = schedule->graph->tests.items[position];
    struct entry *entry = &schedule->entries[position];
    entry->finished = true;
    schedule_set_aside(schedule, position);
    entry->first_culprit = entry->culprit ? entry->first_culprit : test->id;
    entry->culprit = status_fails(status) ? test->id : NULL;
    entry->culprit_status = status;
    schedule->unfinished--;
    pass_on(schedule, position);
}

static void spare(struct schedule *schedule, size_t node, index_list *queue) {
    struct entry *entry = &schedule->entries[node];
    if (!entry->spared && (entry->started || !entry->finished)) {
        entry->spared = true;
        LIST_PUSH(&schedule->arena, queue, node);
    }
}

/** Spares the clean-ups of what was started, the setups that those need, their clean-ups, and so
 * on. */
static void spare_clean_ups(struct schedule *schedule) {
    const struct node *nodes = schedule->graph->nodes;
    index_list queue = {0};
    for (size_t i = 0; i < schedule->graph->tests.count; i++) {
        if (schedule->entries[i].started) {
            spare(schedule, i, &queue);
        }
    }
    for (size_t i = 0; i < queue.count; i++) {
        const struct node *node = &nodes[queue.items[i]];
        for (size_t j = 0; node->kind != NODE_FIXTURE_READY && j < node->next.count; j++) {
            size_t next = node->next.items[j];
            if (node->kind == NODE_FIXTURE_DONE || nodes[next].kind != NODE_TEST) {
                spare(schedule, nodes[next].kind == NODE_FIXTURE_READY ? next + 1 : next, &queue);
            }
        }
        for (size_t j = 0; node->kind != NODE_FIXTURE_DONE && j < node->previous.count; j++) {
            size_t previous = node->previous.items[j];
            if (node->kind == NODE_FIXTURE_READY || nodes[previous].kind == NODE_FIXTURE_READY) {
                spare(schedule, previous, &queue);
            }
        }
        for (size_t j = 0; j < node->depends.count; j++) {
            spare(schedule, node->depends.items[j], &queue);
        }
    }
}

void schedule_stop(struct schedule *schedule, bool clean_up) {
    if (!schedule->stopped) {
        spare_clean_ups(schedule);
    }
    schedule->clean_up = clean_up && (schedule->clean_up || !schedule->stopped);
    schedule->stopped = true;
    for (size_t i = 0; i < schedule->lanes.count; i++) {
        requeue_all(schedule, &schedule->lanes.items[i]->ready);
    }
    requeue_all(schedule, &schedule->short_of_devices);
}

bool schedule_is_done(const struct schedule *schedule) {
    return schedule->unfinished == 0;
}

void schedule_destroy(struct schedule *schedule) {
    for (size_t i = 0; i < schedule->lanes.count; i++) {
        heap_destroy(&schedule->lanes.items[i]->ready);
    }
    for (size_t i = 0; i < schedule->gates.count; i++) {
        heap_destroy(&schedule->gates.items[i]->waiting);
    }
    heap_destroy(&schedule->short_of_devices);
    heap_destroy(&schedule->settled);
    arena_destroy(&schedule->arena);
    free(schedule);
}
