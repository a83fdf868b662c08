/* The pure parts of measuring: tags, checkers' reports, footprints, timelines and budgets. */
#include "measure/checkers/findings.h"
#include "measure/usage/printed.h"
#include "measure/usage/timeline.h"
#include "model/budget_judge.h"
#include "os/footprint.h"
#include "unit.h"

static const uint64_t MB = 1000000;

UNIT(a_tag_is_found_among_any_broken_ones) {
    static const char *const pieces[] = {
        "<",
        ">",
        "\"",
        "\n",
        "&#",
        "<CTestMeasurement name=\"",
        "<CTestLabel>",
        "</DartMeasurement>",
        "<CTestMeasurementFile ",
        "</CTestMeasurements>",
        "text",
    };
    const char *whole = "<CTestMeasurement type = 'a>b' name=\"n\">1 < 2</CTestMeasurement>";
    uint64_t state = 1;
    for (int i = 0; i < 2000; i++) {
        const char *before = random_text(arena, &state, pieces, COUNT_OF(pieces), 8);
        const char *after = random_text(arena, &state, pieces, COUNT_OF(pieces), 8);
        struct slice rest = slice_of(arena_format(arena, "%s%s%s", before, whole, after));
        struct printed_tag tag;
        assert_true(printed_next(&rest, &tag));
        assert_string_equal(arena_copy(arena, tag.whole.data, tag.whole.length), whole);
        assert_string_equal(printed_text(arena, tag.type), "a>b");
        assert_string_equal(printed_text(arena, tag.content), "1 < 2");
        assert_false(printed_next(&rest, &tag));
        assert_string_equal(rest.data, after);
    }
}

UNIT(references_are_resolved_and_the_rest_stays) {
    const char *text = "&amp;lt; &#65;&#xe9; &#0; & <![CDATA[&lt;]]> &#";
    assert_string_equal(printed_text(arena, slice_of(text)), "&lt; A\xc3\xa9 &#0; & &lt; &#");
}

static const char *found_in(struct arena *arena, enum findings_source source, const char *text) {
    struct findings findings = {.arena = arena};
    findings_begin(&findings, source);
    for (; *text; text++) {
        findings_feed(&findings, (struct slice){text, 1});
    }
    findings_end(&findings);
    findings_destroy(&findings);
    return findings.failure ? "failure" : findings_describe(&findings);
}

UNIT(reports_count_once_whole_or_cut_short) {
    static const char *const cases[][2] = {
        {"==1==WARNING: MemorySanitizer: use-of-uninitialized-value\n"
         "SUMMARY: MemorySanitizer: use-of-uninitialized-value /a/b.c:14:31 in main\n",
         "use-of-uninitialized-value"},
        {"==1==ERROR: AddressSanitizer: SEGV on unknown address 0x0", "SEGV"},
        {"SUMMARY: AddressSanitizer: \nSUMMARY: AddressSanitizer: \xff\n", "Other (2 times)"},
        {"b.c:1:2: runtime error: one\nb.c:3:4: runtime error: two\n",
         "undefined-behavior (2 times)"},
        {"panic: runtime error: index out of range\nSUMMARY: all Sanitizer: tests passed\n", ""},
        {"==1==WARNING: ASan is ignoring requested __asan_handle_no_return\n", ""},
        {"==1==LeakSanitizer has encountered a fatal error.\n", "failure"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(found_in(arena, FINDINGS_OUTPUT, cases[i][0]), cases[i][1]);
    }
    assert_string_equal(found_in(arena, FINDINGS_VALGRIND,
                                 "==1== " FINDINGS_OPENING "\n==1== Thread 2:\n==1== Invalid read"),
                        "Invalid Pointer Read");
}

/* Each fork keeps some of what its parent had, which may have been given up since. */
UNIT(the_truth_lies_between_a_footprints_bounds) {
    uint64_t state = 2;
    for (int round = 0; round < 2000; round++) {
        cost_list processes = {0};
        uint64_t truth = MB * random_below(&state, 100);
        LIST_PUSH(arena, &processes,
                  (struct process_cost){
                      .pid = 1, .anonymous = truth, .mapped = 2 * MB, .peak = truth + 2 * MB});
        for (unsigned left = random_below(&state, 5); left > 0; left--) {
            bool is_fork = random_below(&state, 2);
            uint64_t kept =
                is_fork ? processes.items[0].anonymous * random_below(&state, 3) / 2 : 0;
            uint64_t own = MB * random_below(&state, 100);
            truth += own;
            LIST_PUSH(arena, &processes,
                      (struct process_cost){.pid = 1 + (pid_t)left,
                                            .parent = 1,
                                            .is_fork = is_fork,
                                            .anonymous = kept + own,
                                            .mapped = MB});
        }
        struct footprint footprint = footprint_of(processes);
        assert_in_range(truth + 2 * MB, footprint.least, footprint.most);
        assert_int_equal(footprint_estimate(&footprint, &footprint, truth + 2 * MB),
                         truth + 2 * MB);
    }
}

UNIT(a_child_of_vfork_holds_nothing) {
    struct process_cost processes[] = {
        {.pid = 1, .anonymous = 100 * MB, .mapped = MB},
        {.pid = 2, .parent = 1, .is_fork = true, .anonymous = 100 * MB, .mapped = MB},
    };
    assert_int_equal(footprint_of((cost_list){processes, 2}).most, 101 * MB);
}

UNIT(a_timeline_stays_short_and_even_and_keeps_its_peak) {
    struct timeline timeline = {0};
    for (int i = 1; i <= 100000; i++) {
        timeline_add(&timeline, arena, (struct sample){i / 100.0, i / 50.0, i == 777 ? 9 : 1});
    }
    sample_list samples = timeline.samples;
    assert_in_range(samples.count, TIMELINE_MOST_SAMPLES / 2, TIMELINE_MOST_SAMPLES);
    assert_true(samples.items[samples.count - 1].cpu_seconds == 2000);
    for (size_t i = 0; i < samples.count; i++) {
        double start = i ? samples.items[i - 1].seconds : 0;
        double end = samples.items[i].seconds;
        assert_true(end > start && end - start < 12);
        assert_int_equal(samples.items[i].memory, start < 7.77 && 7.77 <= end ? 9 : 1);
    }
}

static const char *reason_of(struct arena *arena, struct verdict verdict) {
    return verdict.cause.kind ? cause_sentence(arena, &verdict.cause) : "";
}

static const char *judged(struct arena *arena, struct budget budget, struct step_cost cost) {
    struct reading reading = budget_read(arena, &budget, &cost);
    struct verdict verdict = budget_judge(arena, &budget, &reading, 1);
    assert_int_equal(verdict.status, verdict.cause.kind ? STATUS_FAIL : STATUS_PASS);
    return reason_of(arena, verdict);
}

UNIT(a_reason_has_the_value_beside_the_budget) {
    static const struct {
        struct budget budget;
        const char *reason;
    } cases[] = {
        {{.metric = METRIC_SECONDS, .limit = 2, .origin = "f:1"}, "f:1: took 2.31 s, budget 2 s"},
        {{.metric = METRIC_SECONDS, .limit = 2.31}, "took 2.3104 s, budget 2.31 s"},
        {{.metric = METRIC_SECONDS, .limit = 2.32}, ""},
        {{.metric = METRIC_CPU_SECONDS, .limit = 0.02}, "took 20.0 ms of CPU time, budget 20 ms"},
        {{.metric = METRIC_PEAK_MEMORY, .limit = 2e8}, "used 315 MB of memory, budget 200 MB"},
        {{.metric = METRIC_PEAK_MEMORY, .limit = 200 << 20},
         "used 300 MiB of memory, budget 200 MiB"},
        {{METRIC_PRINTED, "rate", true, 900, NULL}, "\"rate\" is 850, budget more than 900"},
        {{METRIC_PRINTED, "rate", false, 900, NULL}, "\"rate\" is 950, budget less than 900"},
        {{METRIC_PRINTED, "rate", true, 800, NULL}, ""},
        {{METRIC_PRINTED, "odd", false, 1, NULL},
         "\"odd\" is \"nan\", not a number, budget less than 1"},
        {{METRIC_PRINTED, "none", false, 1, NULL},
         "it printed no measurement \"none\", budget less than 1"},
    };
    struct measurement printed[] = {{.name = "rate", .value = "850"},
                                    {.name = "rate", .value = "9.5e2"},
                                    {.name = "odd", .value = "nan"}};
    struct step_cost cost = {
        .usage = {.measured = true,
                  .seconds = 2.3104,
                  .cpu_seconds = 0.02,
                  .peak_memory = 300 << 20},
        .printed = {printed, COUNT_OF(printed)},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(judged(arena, cases[i].budget, cost), cases[i].reason);
    }
}

UNIT(nothing_that_is_missing_keeps_a_budget) {
    for (enum metric metric = METRIC_SECONDS; metric <= METRIC_PRINTED; metric++) {
        struct budget budget = {.metric = metric, .subject = "a", .limit = 1e9};
        assert_string_not_equal(judged(arena, budget, (struct step_cost){0}), "");
    }
}

UNIT(the_median_is_judged) {
    struct budget budget = {.metric = METRIC_SECONDS, .limit = 2};
    struct reading readings[] = {{9, NULL}, {1, NULL}, {1.5, NULL}, {3, NULL}, {1, "none"}};
    assert_int_equal(budget_judge(arena, &budget, readings, 3).status, STATUS_PASS);
    assert_string_equal(reason_of(arena, budget_judge(arena, &budget, readings, 4)),
                        "took 2.25 s (the median of 4 runs), budget 2 s");
    assert_string_equal(reason_of(arena, budget_judge(arena, &budget, readings, 5)),
                        "none, budget 2 s");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tag_is_found_among_any_broken_ones),
        cmocka_unit_test(references_are_resolved_and_the_rest_stays),
        cmocka_unit_test(reports_count_once_whole_or_cut_short),
        cmocka_unit_test(the_truth_lies_between_a_footprints_bounds),
        cmocka_unit_test(a_child_of_vfork_holds_nothing),
        cmocka_unit_test(a_timeline_stays_short_and_even_and_keeps_its_peak),
        cmocka_unit_test(a_reason_has_the_value_beside_the_budget),
        cmocka_unit_test(nothing_that_is_missing_keeps_a_budget),
        cmocka_unit_test(the_median_is_judged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
