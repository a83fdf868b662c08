/* Placing tests on the nodes of a cluster, some of which are lost; and the lines to workers. */
#include "engine/slurm/allocation.h"
#include "plan/placement.h"
#include "plan/priority.h"
#include "unit.h"

enum {
    NODES = 4,
    TESTS = 40,
    FIXTURES = 3,
};

struct trial {
    struct arena *arena;
    uint64_t state;
    struct suite suite;
    struct graph graph;
    struct cluster_node items[NODES];
    struct nodes nodes;
    struct placement *placement;
    struct placed running[TESTS];
    size_t running_count;
    unsigned results[TESTS];
    bool was_set_up[FIXTURES];
    bool stands[FIXTURES][NODES]; /**< The fixture has been set up on that node. */
};

/* The first tests set the fixtures up, and the next clean them up. */
static struct test *random_test(struct trial *trial, test_list earlier) {
    static const char *names[FIXTURES] = {"0", "1", "2"};
    static const char *lock = "lock";
    static struct resource_request gpu = {.type = "gpus", .slots = 1};
    size_t index = earlier.count;
    struct test *test = ARENA_NEW(trial->arena, struct test, 1);
    *test = (struct test){
        .id = arena_format(trial->arena, "%zu", index), .suite = &trial->suite, .index = index};
    string_list fixture = {&names[index % FIXTURES], 1};
    if (index < 2 * (size_t)FIXTURES) {
        *(index < FIXTURES ? &test->fixtures.sets_up : &test->fixtures.cleans_up) = fixture;
        return test;
    }
    test->fixtures.required = random_below(&trial->state, 3) ? (string_list){0} : fixture;
    test->needs.slots = random_below(&trial->state, 4) ? 1 : 1 + random_below(&trial->state, 7);
    test->needs.ranks = random_below(&trial->state, 2) ? test->needs.slots : 0;
    test->needs.exclusive = !random_below(&trial->state, 20);
    test->needs.locks = (string_list){&lock, !random_below(&trial->state, 6)};
    test->needs.resources = (request_list){&gpu, !random_below(&trial->state, 4)};
    return test;
}

static const struct test *test_of(const struct trial *trial, const struct placed *placed) {
    return trial->graph.tests.items[placed->assignment.position];
}

static void check_start(const struct trial *trial, const struct placed *placed) {
    const struct test *test = test_of(trial, placed);
    const struct cluster_node *node = &trial->items[placed->node];
    unsigned busy = test_width(test, node->slots);
    assert_false(node->is_lost);
    for (size_t i = 0; i < trial->running_count; i++) {
        const struct placed *other = &trial->running[i];
        const struct needs *needs = &test_of(trial, other)->needs;
        assert_false(needs->exclusive || test->needs.exclusive);
        assert_false(needs->locks.count && test->needs.locks.count);
        for (size_t rank = 0; rank < other->ranks.count; rank++) {
            assert_int_not_equal(other->ranks.items[rank], placed->node);
        }
        if (other->node == placed->node) {
            busy += test_width(test_of(trial, other), node->slots);
            assert_false(needs->resources.count && test->needs.resources.count);
        }
    }
    assert_true(busy <= node->slots);
    if (test->fixtures.required.count ||
        (test->fixtures.cleans_up.count && trial->was_set_up[test->index % FIXTURES])) {
        assert_true(trial->stands[test->index % FIXTURES][placed->node]);
    }
}

static struct placed take_running(struct trial *trial, size_t index) {
    struct placed placed = trial->running[index];
    trial->running[index] = trial->running[--trial->running_count];
    return placed;
}

static void finish(struct trial *trial, struct placed placed, enum status status) {
    size_t position = placed.assignment.position;
    if (position < FIXTURES && placed.assignment.start) {
        trial->was_set_up[position] = trial->stands[position][placed.node] = true;
    }
    trial->results[position] += !placed.restores;
    placement_finish(trial->placement, position, status);
}

static void lose(struct trial *trial, size_t node) {
    placement_lose_node(trial->placement, node);
    for (size_t i = trial->running_count; i-- > 0;) {
        if (trial->running[i].node == node) {
            placement_retry(trial->placement, take_running(trial, i).assignment.position);
        }
    }
}

static void play(struct trial *trial, bool with_trouble) {
    while (!placement_is_done(trial->placement)) {
        for (struct placed placed; placement_next(trial->placement, &placed);) {
            if (placed.assignment.start) {
                check_start(trial, &placed);
                trial->running[trial->running_count++] = placed;
            } else {
                assert_true(with_trouble);
                finish(trial, placed, placed.assignment.status);
            }
        }
        assert_true(trial->running_count || placement_is_done(trial->placement));
        unsigned luck = with_trouble ? random_below(&trial->state, 80) : NODES + 1;
        if (luck < NODES) {
            lose(trial, luck);
        } else if (luck == NODES) {
            placement_stop(trial->placement, random_below(&trial->state, 2));
        } else if (trial->running_count) {
            size_t index = random_below(&trial->state, trial->running_count);
            finish(trial, take_running(trial, index), STATUS_PASS);
        }
    }
}

UNIT(every_rule_holds_and_each_test_has_one_result_whatever_is_lost) {
    static struct device gpu = {.type = "gpus", .id = "0", .slots = 1};
    for (uint64_t seed = 0; seed < 1500; seed++) {
        struct trial trial = {.arena = arena, .state = seed};
        test_list tests = {0};
        while (tests.count < TESTS) {
            struct test *test = random_test(&trial, tests);
            LIST_PUSH(arena, &tests, test);
        }
        for (size_t i = 0; i < NODES; i++) {
            trial.items[i] = (struct cluster_node){.name = "n", .slots = 2 + (unsigned)i};
            resources_init(&trial.items[i].resources, (device_list){&gpu, i > 0});
        }
        trial.nodes = (struct nodes){.items = trial.items, .count = NODES};
        struct error err;
        assert_true(graph_init(&trial.graph, tests, &err));
        const size_t *order = priority_shuffled(arena, &trial.graph, seed);
        trial.placement = placement_create(&trial.graph, order, &trial.nodes);
        play(&trial, seed % 3);
        for (size_t i = 0; i < TESTS; i++) {
            assert_int_equal(trial.results[i], 1);
        }
        placement_destroy(trial.placement);
        graph_destroy(&trial.graph);
        for (size_t i = 0; i < NODES; i++) {
            resources_destroy(&trial.items[i].resources);
        }
        arena_reset(arena);
    }
}

UNIT(a_wide_test_is_not_overtaken_on_the_node_that_it_waits_for) {
    struct cluster_node items[] = {{.slots = 4, .busy = 1}, {.slots = 4, .busy = 3}};
    struct nodes nodes = {.items = items, .count = 2, .round = 1};
    struct demand wide = {.test = &(struct test){.needs = {.slots = 4}}, .node = NODES_ANY};
    struct demand narrow = {.test = &(struct test){0}, .node = NODES_ANY};
    struct share share;
    assert_int_equal(nodes_take(&nodes, arena, &wide, &share), FIT_LATER);
    assert_int_equal(nodes_take(&nodes, arena, &narrow, &share), FIT_NOW);
    assert_int_equal(share.node, 1);
    assert_int_equal(nodes_take(&nodes, arena, &narrow, &share), FIT_LATER);
}

UNIT(any_bytes_travel_as_one_line_and_damage_is_seen) {
    uint64_t state = 7;
    for (size_t round = 0; round < 2000; round++) {
        char payload[64];
        size_t length = random_below(&state, sizeof payload);
        for (size_t i = 0; i < length; i++) {
            payload[i] = (char)random_next(&state);
        }
        struct line_reader reader = {0};
        buffer_add(&reader.bytes, "a banner\nand half of one");
        line_write(&reader.bytes, (struct line){TOPIC_JOB, round, {payload, length}});
        assert_int_equal(strlen(buffer_string(&reader.bytes)), reader.bytes.length);
        bool damages = round % 2 && length;
        char *last = &reader.bytes.data[reader.bytes.length - 2];
        *last = (char)(!damages ? *last : *last == 'a' ? 'b' : 'a');
        struct line line;
        assert_true(line_take(&reader, &line) && line.topic == TOPIC_FOREIGN);
        assert_true(line_take(&reader, &line));
        assert_int_equal(line.topic, damages ? TOPIC_DAMAGED : TOPIC_JOB);
        assert_true(damages || (line.tag == round && line.payload.length == length &&
                                memcmp(line.payload.data, payload, length) == 0));
        assert_false(line_take(&reader, &line));
        buffer_destroy(&reader.bytes);
    }
}

UNIT(slurm_lists_cpus_with_repeats) {
    index_list cpus = {0};
    assert_true(allocation_parse_cpus(arena, "72(x2),36", &cpus));
    assert_true(cpus.count == 3 && cpus.items[1] == 72 && cpus.items[2] == 36);
    const char *bad[] = {"", "4,", "4(x", "4(x0)", "0", "4x", "4(x99999999999)"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_false(allocation_parse_cpus(arena, bad[i], &(index_list){0}));
    }
}

UNIT(a_step_asks_for_the_gpus_that_the_job_holds_on_its_nodes) {
    const char *shown = "JobId=71 ArrayJobId=7\n Nodes=x CPU_IDs=0 Mem=0 GRES=gpu:1(IDX:0)\n\n"
                        "JobId=7 ArrayJobId=7\n"
                        " Nodes=a[1-2]b[3,5],c CPU_IDs=0-3,8 Mem=0 GRES=gpu:v:3(IDX:0,2-3)\n"
                        " Nodes=d CPU_IDs=0 Mem=0 GRES=disk(CNT:9),gpu:v:1(IDX:1),gpu:w:1(IDX:4)\n"
                        " Nodes=e CPU_IDs=0 Mem=0 GRES=\n";
    struct {
        const char *request;
        index_list nodes;
        const char *words;
    } cases[] = {
        {"", {(size_t[]){0, 0, 4}, 3}, "--gres=gpu:3"},
        {"", {(size_t[]){4, 5}, 2}, "--gpus=5"},
        {"", {(size_t[]){6}, 1}, "--gres=none"},
        {"TresPerJob=gres:gpu:17", {(size_t[]){5}, 1}, "--gpus=2"},
        {"TresPerNode=gres/gpu:2", {(size_t[]){0}, 1}, ""},
        {"Nodes=f CPU_IDs=0 Mem=0 GRES=", {(size_t[]){0}, 1}, ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *text = arena_format(arena, "%s%s\n", shown, cases[i].request);
        struct grants grants = grants_parse(arena, slice_of(text), "7", 7);
        string_list words = {0};
        grants_ask(&grants, arena, cases[i].nodes, &words);
        assert_string_equal(strings_join(arena, words, " "), cases[i].words);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_rule_holds_and_each_test_has_one_result_whatever_is_lost),
        cmocka_unit_test(a_wide_test_is_not_overtaken_on_the_node_that_it_waits_for),
        cmocka_unit_test(any_bytes_travel_as_one_line_and_damage_is_seen),
        cmocka_unit_test(slurm_lists_cpus_with_repeats),
        cmocka_unit_test(a_step_asks_for_the_gpus_that_the_job_holds_on_its_nodes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
