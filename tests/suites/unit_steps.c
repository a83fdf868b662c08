/* Jobs of several steps, in a real keeper. */
#include "base/shell.h"
#include "os/file.h"
#include "os/path_lookup.h"
#include "process/pool/pool.h"
#include "unit.h"

static struct pool *pool;

static string_list words(struct arena *arena, const char *line) {
    string_list split = {0};
    struct error err;
    assert_true(shell_split(arena, line, &split, &err));
    return split;
}

static struct step program(struct arena *arena, const char *line) {
    return (struct step){.command = words(arena, line), .folder = STEP_SCRATCH, .origin = "step"};
}

/** Also checks that the job leaves no file behind. */
static struct result run(struct arena *arena, struct job job) {
    struct error err;
    job.output_folder = file_make_scratch(arena, &err);
    job.has_scratch = true;
    job.max_output = 1 << 20;
    struct result result = pool_run_job(pool, arena, &job, (struct ticker){0});
    assert_int_equal(path_glob(arena, job.output_folder, "*").count, 0);
    assert_true(file_remove_tree(job.output_folder, &err));
    return result;
}

UNIT(steps_share_a_scratch_folder) {
    struct step steps[] = {
        {.file = STEP_SCRATCH "/a/b", .content = slice_of(STEP_SCRATCH "/a")},
        program(arena, "sh -c 'test \"$(cat a/b)\" = \"$A\" && chmod 500 \"$A\" && ls && exit 3'"),
    };
    steps[1].environment = words(arena, "A=" STEP_SCRATCH "/a");
    steps[1].expect = (struct expectation){.exit_code = 3, .code_is_success = true};
    struct result result = run(arena, (struct job){.steps = {steps, COUNT_OF(steps)}});
    assert_int_equal(result.status, STATUS_PASS);
    assert_string_equal(result.output.data, "a\n");
}

UNIT(a_wrapper_goes_inside_the_launcher) {
    struct step step = program(arena, "/bin/sh word");
    step.launcher = words(arena, "echo -n");
    struct job job = {.steps = {&step, 1}, .wrapper = words(arena, "wrapper")};
    assert_string_equal(run(arena, job).output.data, "wrapper /bin/sh word");
    step.launcher = words(arena, "no-such-launcher");
    assert_int_equal(run(arena, job).status, STATUS_ERROR);
}

UNIT(a_reason_starts_with_the_origin_of_what_failed) {
    struct step step = program(arena, "false");
    struct job job = {.steps = {&step, 1}};
    assert_string_equal(run(arena, job).reason, "step: exit code 1, expected 0");
    step.expect = (struct expectation){.exit_code = 2, .origin = "code"};
    assert_string_equal(run(arena, job).reason, "code: exit code 1, expected 2");
    struct pattern pattern = {.source = "a", .origin = "pattern"};
    step.expect = (struct expectation){.exit_code = 1, .patterns = {&pattern, 1}, .origin = "code"};
    assert_string_equal(run(arena, job).reason,
                        "pattern: the output does not match the pattern \"a\"");
}

UNIT(a_budget_judges_the_median_of_runs_that_all_succeed) {
    struct step step =
        program(arena, "sh -c 'echo >>runs; n=$(wc -l <runs); "
                       "echo \"<DartMeasurement name=\\\"n\\\">$n</DartMeasurement>\"; "
                       "test $n -le 5'");
    struct budget budget = {METRIC_PRINTED, "n", true, 3, "budget"};
    step.budgets = (budget_list){&budget, 1};
    step.times = 5;
    struct job job = {.steps = {&step, 1}};
    struct result result = run(arena, job);
    assert_string_equal(result.reason,
                        "budget: \"n\" is 3 (the median of 5 runs), budget more than 3");
    assert_true(result.is_final);
    budget.limit = 2;
    assert_int_equal(run(arena, job).status, STATUS_PASS);
    step.times = 9;
    result = run(arena, job);
    assert_string_equal(result.reason, "step: exit code 1, expected 0, in run 6 of 9");
    assert_false(result.is_final);
}

UNIT(a_budget_holds_for_an_expected_failure_and_a_time_out) {
    struct step step = program(arena, "false");
    struct budget budget = {.metric = METRIC_PEAK_MEMORY, .limit = 1000};
    step.budgets = (budget_list){&budget, 1};
    step.expect.inverted = true;
    struct job job = {.steps = {&step, 1}};
    assert_int_equal(run(arena, job).status, STATUS_FAIL);
    budget.limit = 1e9;
    assert_int_equal(run(arena, job).status, STATUS_XFAIL);
    step.command = words(arena, "sleep 100");
    budget = (struct budget){.metric = METRIC_SECONDS, .limit = 0.01};
    job.limit.seconds = 0.05;
    struct result result = run(arena, job);
    assert_int_equal(result.status, STATUS_TIMEOUT);
    assert_true(result.is_final);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steps_share_a_scratch_folder),
        cmocka_unit_test(a_wrapper_goes_inside_the_launcher),
        cmocka_unit_test(a_reason_starts_with_the_origin_of_what_failed),
        cmocka_unit_test(a_budget_judges_the_median_of_runs_that_all_succeed),
        cmocka_unit_test(a_budget_holds_for_an_expected_failure_and_a_time_out),
    };
    struct error err;
    pool = pool_open(&err);
    if (!pool) {
        return 1;
    }
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    pool_close(pool);
    return failures;
}
