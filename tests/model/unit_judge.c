/* The judge, with a search whose answer is the pattern's own text. */
#include "model/judge.h"
#include "model/repeat.h"
#include "unit.h"

#include <signal.h>

static enum regex_answer search(void *unused, const struct pattern *pattern) {
    (void)unused;
    return strcmp(pattern->source, "found") == 0    ? REGEX_FOUND
           : strcmp(pattern->source, "absent") == 0 ? REGEX_ABSENT
                                                    : REGEX_GAVE_UP;
}

static struct verdict judge(struct arena *arena, struct expectation expect, enum ending ending,
                            int code) {
    return judge_step(arena, &expect, &(struct observation){ending, code, 2, search, NULL});
}

static const char *reason(struct arena *arena, struct expectation expect, enum ending ending,
                          int code) {
    struct cause cause = judge(arena, expect, ending, code).cause;
    return cause_sentence(arena, &cause);
}

struct ctest_case {
    const char *answers[3]; /**< Of the pass, fail and skip patterns; NULL for none. */
    bool inverted;
    enum ending ending;
    int code;
};

static bool is(const char *answer, const char *wanted) {
    return answer && strcmp(answer, wanted) == 0;
}

/* ctest's table of verdicts, with 77 as the skip code. */
static enum status ctest_verdict(const struct ctest_case *test) {
    if (test->ending != ENDING_EXITED) {
        return test->ending == ENDING_TIMED_OUT ? STATUS_TIMEOUT : STATUS_FAIL;
    }
    if (test->code == 77 || is(test->answers[2], "found")) {
        return STATUS_SKIP;
    }
    bool passed = !is(test->answers[1], "found") &&
                  (test->answers[0] ? is(test->answers[0], "found") : test->code == 0);
    if (test->inverted) {
        return passed ? STATUS_FAIL : STATUS_XFAIL;
    }
    return passed ? STATUS_PASS : STATUS_FAIL;
}

UNIT(every_combination_gets_ctests_verdict) {
    static const char *const answers[] = {NULL, "found", "absent"};
    static const enum pattern_role roles[] = {PATTERN_PASS, PATTERN_FAIL, PATTERN_SKIP};
    static const enum ending endings[] = {ENDING_EXITED, ENDING_SIGNALLED, ENDING_TIMED_OUT};
    static const int codes[] = {0, 9, 77};
    for (int i = 0; i < 3 * 3 * 3 * 3 * 3 * 2; i++) {
        struct ctest_case test = {{answers[i % 3], answers[i / 3 % 3], answers[i / 9 % 3]},
                                  i / 243,
                                  endings[i / 27 % 3],
                                  codes[i / 81 % 3]};
        struct expectation expect = {
            .has_skip_code = true, .skip_code = 77, .inverted = test.inverted};
        for (size_t j = 0; j < COUNT_OF(roles); j++) {
            if (test.answers[j]) {
                LIST_PUSH(arena, &expect.patterns,
                          (struct pattern){test.answers[j], REGEX_CMAKE, roles[j], NULL});
            }
        }
        struct verdict verdict = judge(arena, expect, test.ending, test.code);
        assert_int_equal(verdict.status, ctest_verdict(&test));
        assert_true(verdict.status == STATUS_PASS || verdict.cause.kind);
    }
}

UNIT(a_search_that_gives_up_is_an_error_even_if_failure_is_expected) {
    for (enum pattern_role role = PATTERN_REQUIRED; role <= PATTERN_SKIP; role++) {
        struct pattern pattern = {"endless", REGEX_CMAKE, role, NULL};
        struct expectation expect = {.inverted = true, .patterns = {&pattern, 1}};
        assert_int_equal(judge(arena, expect, ENDING_EXITED, 0).status, STATUS_ERROR);
    }
}

UNIT(a_reason_says_what_came_instead_of_what) {
    const char *names[] = {"OK", "USAGE", "SYNTAX"};
    struct expectation code = {.exit_code = 2, .code_names = {names, 3}};
    struct expectation signal = {.signal = SIGABRT};
    assert_string_equal(reason(arena, code, ENDING_EXITED, 1),
                        "exit code 1 (USAGE), expected 2 (SYNTAX)");
    assert_string_equal(reason(arena, code, ENDING_SIGNALLED, SIGINT),
                        "killed by SIGINT, expected exit code 2 (SYNTAX)");
    assert_string_equal(reason(arena, signal, ENDING_EXITED, SIGABRT),
                        "exit code 6, expected SIGABRT");
    assert_int_equal(judge(arena, signal, ENDING_SIGNALLED, SIGSEGV).status, STATUS_FAIL);
    assert_int_equal(judge(arena, signal, ENDING_SIGNALLED, SIGABRT).status, STATUS_XFAIL);
}

UNIT(only_the_right_statuses_are_tried_again) {
    for (enum status status = 0; status < STATUS_COUNT; status++) {
        bool timeout = status == STATUS_TIMEOUT;
        bool good = status == STATUS_PASS || status == STATUS_XFAIL;
        assert_int_equal(repeat_again(&(struct repeat){REPEAT_UNTIL_PASS, 2}, 1, status),
                         timeout || status == STATUS_FAIL);
        assert_int_equal(repeat_again(&(struct repeat){REPEAT_AFTER_TIMEOUT, 2}, 1, status),
                         timeout);
        assert_int_equal(repeat_again(&(struct repeat){REPEAT_UNTIL_FAIL, 2}, 1, status), good);
        assert_false(repeat_again(&(struct repeat){REPEAT_UNTIL_PASS, 2}, 2, status));
        assert_int_equal(repeat_status(&(struct repeat){REPEAT_UNTIL_PASS, 2}, 2, status),
                         good ? STATUS_FLAKY : status);
        assert_int_equal(repeat_status(&(struct repeat){REPEAT_UNTIL_FAIL, 2}, 2, status), status);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_combination_gets_ctests_verdict),
        cmocka_unit_test(a_search_that_gives_up_is_an_error_even_if_failure_is_expected),
        cmocka_unit_test(a_reason_says_what_came_instead_of_what),
        cmocka_unit_test(only_the_right_statuses_are_tried_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
