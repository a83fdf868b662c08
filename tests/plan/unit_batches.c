/* Forming and sizing batches, and the batcher against a made-up program. */
#include "plan/batch_size.h"
#include "plan/batcher.h"
#include "suites.h"

enum {
    MOST_SLOTS = 8
};

enum manner {
    PASSES,
    SKIPS,
    FAILS,
    CRASHES,
    EXITS_BADLY,
    NEEDS_SOLITUDE,
    NEEDS_NEIGHBOUR,
    MANNERS,
};

struct world {
    struct arena *arena;
    struct graph graph;
    struct batch_program program;
    struct batch_plan plan;
    enum manner *manners;
    double *seconds;
    double *unknown;
    double startup;
    unsigned slots;

    struct batcher *batcher;
    struct running {
        struct batch batch;
        struct result result;
        double end;
    } running[MOST_SLOTS];
    size_t running_count;
    bool *is_running;
    struct result *results;
    size_t finished;
    size_t starts;
    double now;
};

/* With `variants` above 1, the cases differ in their environments, and make a family of groups. */
static struct world *make_world(struct arena *arena, size_t count, size_t variants, double check) {
    struct world *world = ARENA_NEW(arena, struct world, 1);
    test_list tests = plain_tests(arena, count);
    *world = (struct world){.arena = arena, .program.path = "/unit", .startup = 0.1, .slots = 2};
    world->plan = (struct batch_plan){ARENA_NEW(arena, struct batch_case, count), .check = check};
    world->manners = ARENA_NEW(arena, enum manner, count);
    world->seconds = ARENA_NEW(arena, double, count);
    world->unknown = ARENA_NEW(arena, double, count);
    for (size_t i = 0; i < count; i++) {
        struct step step = {.folder = "/"};
        STRINGS_ADD(arena, &step.command, "/unit", arena_format(arena, "--gtest_filter=A.b%zu", i));
        strings_format(arena, &step.environment, "VARIANT=%zu", i % variants);
        LIST_PUSH(arena, &tests.items[i]->steps, step);
        world->plan.cases[i] = (struct batch_case){framework_recognise(arena, step.command, ""),
                                                   &world->program, .seconds = -1};
        world->seconds[i] = 0.001;
        world->unknown[i] = -1;
    }
    world->graph.tests = tests;
    return world;
}

static void form_groups(struct world *world) {
    assert_true(graph_init(&world->graph, world->graph.tests, ERROR_IGNORED));
    batch_groups_form(world->arena, &world->graph, NULL, &world->plan);
    for (size_t i = 0; i < world->plan.groups.count; i++) {
        world->plan.groups.items[i]->slots = world->slots;
    }
    test_list tests = world->graph.tests;
    graph_destroy(&world->graph);
    world->graph.tests = tests;
}

static enum status status_alone(enum manner manner) {
    return manner == SKIPS                                ? STATUS_SKIP
           : manner == PASSES || manner == NEEDS_SOLITUDE ? STATUS_PASS
                                                          : STATUS_FAIL;
}

/** What a keeper would say. */
static struct result play_batch(struct world *world, const struct batch *batch) {
    struct result whole = {.exited = true, .usage = {.measured = true, .seconds = world->startup}};
    bool has_ended = false;
    size_t first = SIZE_MAX;
    for (size_t i = 0; i < batch->cases.count; i++) {
        first = batch->cases.items[i] < first ? batch->cases.items[i] : first;
    }
    for (size_t i = 0; i < batch->cases.count; i++) {
        enum manner manner = world->manners[batch->cases.items[i]];
        bool is_first = batch->cases.items[i] == first;
        bool fails = manner == FAILS || manner == CRASHES ||
                     manner == (is_first ? NEEDS_NEIGHBOUR : NEEDS_SOLITUDE);
        struct result own = {.status = has_ended ? STATUS_NOT_RUN : STATUS_FAIL};
        if (!has_ended && !fails) {
            own = (struct result){
                .status = manner == SKIPS ? STATUS_SKIP : STATUS_PASS,
                .is_batched = true,
                .start = whole.usage.seconds,
                .usage = {.measured = true, .seconds = world->seconds[batch->cases.items[i]]}};
        }
        LIST_PUSH(world->arena, &whole.cases, own);
        whole.usage.seconds += own.usage.seconds;
        whole.status = !has_ended && (fails || manner == EXITS_BADLY) ? STATUS_FAIL : whole.status;
        has_ended |= manner == CRASHES || (fails && batch->stops_early);
    }
    return whole;
}

static bool is_alone(const struct batch *batch) {
    return batch->cases.count == 1 && !batch->is_trial;
}

static bool start_job(struct world *world, size_t member) {
    struct running *job = &world->running[world->running_count];
    if (!batcher_next(world->batcher, member, world->now, &job->batch)) {
        return false;
    }
    size_t first = job->batch.cases.items[0];
    for (size_t i = 0; i < job->batch.cases.count; i++) {
        size_t position = job->batch.cases.items[i];
        assert_false(world->is_running[position]);
        assert_ptr_equal(world->plan.cases[position].group, world->plan.cases[member].group);
        world->is_running[position] = true;
    }
    job->result =
        !is_alone(&job->batch)
            ? play_batch(world, &job->batch)
            : (struct result){
                  .status = status_alone(world->manners[first]),
                  .exited = true,
                  .usage = {.measured = true, .seconds = world->startup + world->seconds[first]}};
    job->end = world->now + job->result.usage.seconds;
    world->running_count++;
    world->starts++;
    return true;
}

static void keep(struct world *world, size_t position, struct result result) {
    assert_null(world->results[position].id);
    world->results[position] = result;
    world->results[position].id = "kept";
    world->finished++;
}

static void take_results(struct world *world) {
    struct result result;
    for (size_t position = 0; batcher_take(world->batcher, &position, &result);) {
        keep(world, position, result);
    }
}

static void end_job(struct world *world) {
    size_t first = 0;
    for (size_t i = 1; i < world->running_count; i++) {
        first = world->running[i].end < world->running[first].end ? i : first;
    }
    struct running job = world->running[first];
    world->running[first] = world->running[--world->running_count];
    world->now = job.end;
    for (size_t i = 0; i < job.batch.cases.count; i++) {
        world->is_running[job.batch.cases.items[i]] = false;
    }
    if (is_alone(&job.batch)) {
        batcher_end_alone(world->batcher, &job.batch, &job.result);
        keep(world, job.batch.cases.items[0], job.result);
    } else {
        batcher_end_batch(world->batcher, &job.batch, &job.result);
    }
    take_results(world);
}

/** Returns how many results are batched. The run is stopped after `most_starts`. */
static size_t play(struct world *world, size_t most_starts) {
    size_t count = world->graph.tests.count;
    world->batcher = batcher_create(&world->plan, count, world->unknown);
    world->results = ARENA_NEW(world->arena, struct result, count);
    world->is_running = ARENA_NEW(world->arena, bool, count);
    world->now = 0;
    world->starts = world->finished = 0;
    do {
        for (size_t i = 0; i < world->plan.groups.count; i++) {
            size_t member = world->plan.groups.items[i]->members.items[0];
            if (world->starts >= most_starts) {
                batcher_stop(world->batcher, member, STATUS_NOT_RUN, (struct cause){0});
                take_results(world);
            }
            while (world->running_count < world->slots && start_job(world, member)) {
            }
        }
    } while (world->running_count && (end_job(world), true));
    assert_int_equal(world->finished, count);
    size_t batched = 0;
    for (size_t i = 0; i < count; i++) {
        assert_true(batcher_is_done(world->batcher, i));
        batched += world->results[i].is_batched;
    }
    batcher_destroy(world->batcher);
    return batched;
}

static struct world *random_world(struct arena *arena, uint64_t seed, enum manner manners,
                                  double check) {
    size_t variants = 1 + random_below(&seed, 3);
    size_t count = 2 * variants + random_below(&seed, 120);
    size_t rarity = 1 + random_below(&seed, 40);
    struct world *world = make_world(arena, count, variants, check);
    world->slots = 1 + random_below(&seed, MOST_SLOTS);
    for (size_t i = 0; i < count; i++) {
        world->manners[i] = random_below(&seed, rarity) ? PASSES : random_below(&seed, manners);
        world->seconds[i] = random_below(&seed, rarity) ? 0.001 : 0.01 * random_below(&seed, 300);
    }
    form_groups(world);
    return world;
}

static void assert_as_alone(const struct world *world) {
    for (size_t i = 0; i < world->graph.tests.count; i++) {
        assert_int_equal(world->results[i].status, status_alone(world->manners[i]));
    }
}

UNIT(any_mix_ends_as_it_does_alone) {
    for (uint64_t seed = 0; seed < 600; seed++, arena_reset(arena)) {
        struct world *world = random_world(arena, seed, NEEDS_NEIGHBOUR, seed % 3 ? 0.01 : 0);
        for (int run = 0; run < 2; run++) {
            play(world, SIZE_MAX);
            assert_as_alone(world);
            assert_false(world->program.is_distrusted);
            assert_true(world->starts < 2 * world->graph.tests.count + 16);
        }
    }
}

UNIT(once_a_sample_disagrees_no_batched_result_stands) {
    size_t caught = 0;
    for (uint64_t seed = 0; seed < 600; seed++, arena_reset(arena)) {
        struct world *world = random_world(arena, seed, MANNERS, 0.2);
        size_t batched = play(world, SIZE_MAX);
        if (world->program.is_distrusted) {
            assert_int_equal(batched, 0);
            assert_as_alone(world);
            caught++;
        }
    }
    assert_true(caught > 20);
}

UNIT(a_stop_lets_no_unchecked_pass_stand) {
    for (uint64_t seed = 0; seed < 300; seed++, arena_reset(arena)) {
        struct world *world = random_world(arena, seed, PASSES + 1, 0.01);
        for (size_t i = 1; i < world->graph.tests.count; i++) {
            world->manners[i] = NEEDS_NEIGHBOUR;
        }
        assert_int_equal(play(world, seed % 12), 0);
    }
}

UNIT(the_sample_comes_round_to_a_hidden_failure) {
    struct world *world = make_world(arena, 200, 1, 0.05);
    world->manners[123] = NEEDS_NEIGHBOUR;
    form_groups(world);
    for (int run = 0; run < 20 && !world->program.is_distrusted; run++) {
        play(world, SIZE_MAX);
    }
    assert_true(world->program.is_distrusted);
}

UNIT(few_processes_and_slots_that_end_together) {
    for (unsigned slots = 1; slots <= MOST_SLOTS; slots++) {
        struct world *world = make_world(arena, 1000, 1, 0.01);
        world->slots = slots;
        double work = 0;
        for (size_t i = 0; i < 1000; i++) {
            work += world->seconds[i] = i < 100 ? 0.2 : 0.01;
        }
        form_groups(world);
        play(world, SIZE_MAX);
        assert_true(play(world, SIZE_MAX) >= 980);
        assert_true(world->now < 1.25 * work / slots);
    }
}

UNIT(slow_cases_that_nothing_has_told_of_are_spread) {
    struct world *world = make_world(arena, 400, 1, 0.01);
    world->slots = MOST_SLOTS;
    for (size_t i = 368; i < 400; i++) {
        world->seconds[i] = 10;
    }
    form_groups(world);
    play(world, SIZE_MAX);
    assert_true(world->now < 2.0 * 32 * 10 / MOST_SLOTS);
}

UNIT(batching_that_keeps_failing_costs_little) {
    for (enum manner manner = FAILS; manner < NEEDS_NEIGHBOUR; manner++) {
        struct world *world = make_world(arena, 200, 1, 0.01);
        for (size_t i = 0; i < 200; i++) {
            world->manners[i] = manner;
        }
        form_groups(world);
        play(world, SIZE_MAX);
        assert_as_alone(world);
        assert_true(world->starts <= 216);
    }
}

UNIT(only_like_goes_with_like) {
    struct world *world = make_world(arena, 14, 1, 0.01);
    struct test **tests = world->graph.tests.items;
    tests[2]->steps.items[0].folder = "/elsewhere";
    tests[3]->steps.items[0].expect.inverted = true;
    tests[4]->limit = (struct time_limit){.is_set = true, .seconds = 3};
    tests[5]->needs.exclusive = true;
    tests[6]->needs.slots = 2;
    needs_add_gpus(arena, &tests[7]->needs, 1);
    LIST_PUSH(arena, &tests[8]->fixtures.required, "mesh");
    LIST_PUSH(arena, &tests[9]->after, tests[10]);
    tests[11]->steps.items[0].times_gpu = true;
    LIST_PUSH(arena, &world->plan.cases[12].command.words, "--device=1");
    world->plan.cases[13].command = world->plan.cases[0].command;
    form_groups(world);
    assert_int_equal(world->plan.groups.count, 1);
    assert_int_equal(world->plan.groups.items[0]->members.count, 2);
    assert_int_equal(world->plan.groups.items[0]->members.items[1], 1);
}

static bool is_understood(struct arena *arena, const char *name, string_list words) {
    struct case_command command = framework_recognise(arena, words, name);
    return command.framework && command.is_understood;
}

UNIT(what_is_not_understood_runs_alone) {
    assert_true(is_understood(arena, "", STRINGS("qemu", "-L", "/", "u", "--gtest_filter=A.b/1")));
    assert_false(is_understood(arena, "", STRINGS("u", "--gtest_filter=*/A.b/*")));
    assert_false(is_understood(arena, "", STRINGS("u", "--gtest_filter=A.b-c")));
    assert_false(is_understood(arena, "", STRINGS("u", "--gtest_filter=A.b", "--gtest_repeat=2")));
    assert_false(is_understood(arena, "", STRINGS("u", "--gtest_filter=A.b", "-gtest_output=xml")));
    assert_true(is_understood(arena, "x.a, b", STRINGS("/u", "a\\, b", "--rng-seed", "1")));
    assert_false(is_understood(arena, "a, b", STRINGS("/u", "a, b")));
    assert_false(is_understood(arena, "a*", STRINGS("/u", "a*")));
    assert_false(is_understood(arena, "a", STRINGS("/u", "a", "[fast]")));
    assert_false(is_understood(arena, "a", STRINGS("/u", "a", "--reporter junit")));
    assert_true(is_understood(arena, "", STRINGS("/u", "--test-case=a\\,b")));
    assert_false(is_understood(arena, "", STRINGS("/u", "--test-case=a", "--no-exitcode")));
}

UNIT(a_case_that_a_cmake_script_starts_is_seen) {
    struct case_command command = framework_recognise(
        arena,
        STRINGS("cmake", "-D", "TEST_EXECUTABLE=/u", "-D", "TEST_EXECUTOR=mpiexec;-n;2", "-D",
                "TEST_FILTER=A.b", "-D", "TEST_XML_OUTPUT=", "-D", "TEST_EXTRA_ARGS=-v", "-P",
                "/Modules/GoogleTest/LaunchTest.cmake"),
        "");
    assert_true(command.is_understood);
    assert_string_equal(strings_join(arena, command.words, " "),
                        "mpiexec -n 2 /u --gtest_filter=A.b --gtest_also_run_disabled_tests -v");
}

UNIT(sizes) {
    assert_true(batch_size((struct batch_load){1, 1.5, 0, 8}) == 1.5);
    assert_true(batch_size((struct batch_load){1, 10, 0, 2}) == 5);
    assert_true(batch_size((struct batch_load){1, 10, 4, 2}) == 7);
    assert_true(batch_size((struct batch_load){1, 40, 0, 2}) == 10);
    assert_true(batch_size((struct batch_load){1, 1e6, 0, 2}) == batch_size_limit(1));
    assert_true(batch_size_limit(100) > 100);
    assert_int_equal(batch_sample_size(2, 0.01), 2);
    assert_int_equal(batch_sample_size(300, 0.01), 3);
    assert_int_equal(batch_sample_size(301, 0.01), 4);
    assert_int_equal(batch_sample_size(301, 0), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_mix_ends_as_it_does_alone),
        cmocka_unit_test(once_a_sample_disagrees_no_batched_result_stands),
        cmocka_unit_test(a_stop_lets_no_unchecked_pass_stand),
        cmocka_unit_test(the_sample_comes_round_to_a_hidden_failure),
        cmocka_unit_test(few_processes_and_slots_that_end_together),
        cmocka_unit_test(slow_cases_that_nothing_has_told_of_are_spread),
        cmocka_unit_test(batching_that_keeps_failing_costs_little),
        cmocka_unit_test(only_like_goes_with_like),
        cmocka_unit_test(what_is_not_understood_runs_alone),
        cmocka_unit_test(a_case_that_a_cmake_script_starts_is_seen),
        cmocka_unit_test(sizes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
