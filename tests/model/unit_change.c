/* When two failures are the same one, with causes and without. */
#include "model/change.h"
#include "unit.h"

static enum change between(struct arena *arena, struct cause old, struct cause new) {
    struct result before = result_of_cause(arena, STATUS_FAIL, old);
    struct result now = result_of_cause(arena, STATUS_FAIL, new);
    return change_between(&before, &now);
}

UNIT(every_kind_has_its_own_name_and_is_another_failure) {
    for (enum cause_kind one = CAUSE_NONE + 1; one < CAUSE_KINDS; one++) {
        for (enum cause_kind other = CAUSE_NONE + 1; other < CAUSE_KINDS; other++) {
            assert_int_equal(strcmp(cause_kind_name(one), cause_kind_name(other)) == 0,
                             one == other);
            assert_int_equal(between(arena,
                                     (struct cause){.kind = one, .actual = "1", .origin = "a:1"},
                                     (struct cause){.kind = other, .actual = "2", .origin = "b:2"}),
                             one == other ? CHANGE_KNOWN : CHANGE_CHANGED);
        }
    }
}

UNIT(a_subject_counts_but_for_where_things_lie) {
    static const struct {
        const char *old;
        const char *new;
        enum cause_kind kind;
        enum change change;
    } cases[] = {
        {"step 1", "step 2", CAUSE_FAIL_PATTERN, CHANGE_CHANGED},
        {"1/2 done", "3/2 done", CAUSE_FAIL_PATTERN, CHANGE_CHANGED},
        {"in/a/b", "in/c/b", CAUSE_FAIL_PATTERN, CHANGE_CHANGED},
        {"^/a/mesh$", "^/b/my work/mesh$", CAUSE_FAIL_PATTERN, CHANGE_KNOWN},
        {"/a/mesh", "/a/grid", CAUSE_FAIL_PATTERN, CHANGE_CHANGED},
        {"/a/x is in /a/y", "/b/x is not in /b/y", CAUSE_FAIL_PATTERN, CHANGE_CHANGED},
        {"Memory Leak", "Invalid Read, Memory Leak", CAUSE_FINDING, CHANGE_CHANGED},
        {"a/k.cl:1: no header", "/my b/k.cl:22: no header", CAUSE_INVALID, CHANGE_KNOWN},
        {"k.cl:1: no header", "k.cl:1: unknown code", CAUSE_INVALID, CHANGE_CHANGED},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(between(arena,
                                 (struct cause){.kind = cases[i].kind, .subject = cases[i].old},
                                 (struct cause){.kind = cases[i].kind, .subject = cases[i].new}),
                         cases[i].change);
    }
}

UNIT(a_sentence_takes_its_values_as_they_are) {
    struct cause cause = {
        .kind = CAUSE_FAIL_PATTERN, .subject = "a|$t%s", .origin = "f:1", .remark = ", twice"};
    assert_string_equal(cause_sentence(arena, &cause),
                        "f:1: the output matches the fail pattern \"a|$t%s\", twice");
}

UNIT(without_a_cause_only_reasons_about_the_output_are_told_apart) {
    struct result now = result_of_cause(arena, STATUS_FAIL,
                                        (struct cause){.kind = CAUSE_FAIL_PATTERN, .subject = "a"});
    struct result old = {.status = STATUS_FAIL, .reason = now.reason};
    assert_int_equal(change_between(&old, &now), CHANGE_KNOWN);
    old.reason = "the output matches the fail pattern \"b\"";
    assert_int_equal(change_between(&old, &now), CHANGE_CHANGED);
    old.reason = "took 2 s, budget 1 s";
    assert_int_equal(change_between(&old, &now), CHANGE_KNOWN);
}

UNIT(the_cause_and_not_its_words_makes_a_failure_secondary) {
    struct result result = result_of_cause(
        arena, STATUS_ERROR, cause_of_message(arena, CAUSE_INVALID, "it depends on nothing"));
    assert_false(result_is_secondary(&result));
    result.cause.kind = CAUSE_NONE;
    assert_true(result_is_secondary(&result));
    result = (struct result){.status = STATUS_ERROR, .cause.kind = CAUSE_FIXTURE};
    assert_true(result_is_secondary(&result));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_has_its_own_name_and_is_another_failure),
        cmocka_unit_test(a_subject_counts_but_for_where_things_lie),
        cmocka_unit_test(a_sentence_takes_its_values_as_they_are),
        cmocka_unit_test(without_a_cause_only_reasons_about_the_output_are_told_apart),
        cmocka_unit_test(the_cause_and_not_its_words_makes_a_failure_secondary),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
