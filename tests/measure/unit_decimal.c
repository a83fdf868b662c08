/* Numbers in profilers' files: however they are spelled, they read as the same nanoseconds. */
#include "measure/gpu/decimal.h"

#include "base/list.h"
#include "unit.h"

#include <inttypes.h>

static const char *spell(struct arena *arena, uint64_t whole, const char *separator) {
    if (whole < 1000) {
        return arena_format(arena, "%" PRIu64, whole);
    }
    return arena_format(arena, "%s%s%03" PRIu64, spell(arena, whole / 1000, separator), separator,
                        whole % 1000);
}

static uint64_t read_scaled(const char *text, enum decimal_mark mark, int power) {
    struct decimal number;
    uint64_t whole = 0;
    assert_true(decimal_parse(text, mark, &number));
    assert_true(decimal_scale(number, power, &whole));
    return whole;
}

UNIT(every_spelling_is_exact) {
    uint64_t state = 5;
    for (int i = 0; i < 5000; i++) {
        uint64_t nanoseconds = random_next(&state) >> (2 + random_below(&state, 60));
        enum decimal_mark mark = i % 2 ? MARK_POINT : MARK_COMMA;
        const char *separators[] = {"", " ", "\xe2\x80\xaf", mark == MARK_POINT ? "," : "."};
        const char *milliseconds = arena_format(
            arena, "%s%c%06" PRIu64, spell(arena, nanoseconds / 1000000, separators[i / 2 % 4]),
            mark == MARK_POINT ? '.' : ',', nanoseconds % 1000000);
        assert_int_equal(read_scaled(milliseconds, mark, decimal_time_unit("ms")), nanoseconds);
        const char *seconds = arena_format(arena, "%" PRIu64 "E-09", nanoseconds);
        assert_int_equal(read_scaled(seconds, mark, decimal_time_unit("second")), nanoseconds);
    }
}

UNIT(only_some_numbers_tell_their_mark) {
    assert_int_equal(decimal_marks("1,604"), MARK_EITHER);
    assert_int_equal(decimal_marks("0,604"), MARK_COMMA);
    assert_int_equal(decimal_marks("1604,604"), MARK_COMMA);
    assert_int_equal(decimal_marks("1,604,130"), MARK_POINT);
    assert_int_equal(decimal_marks("1.604,13"), MARK_COMMA);
    assert_int_equal(decimal_marks("2.290e-03"), MARK_POINT);
    const char *none[] = {"",     ".",   "-1",    "127.0.0.1", "1e",
                          "0x10", "nan", "1,2,3", "1,60,413",  "1'604"};
    for (size_t i = 0; i < COUNT_OF(none); i++) {
        assert_int_equal(decimal_marks(none[i]), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_is_exact),
        cmocka_unit_test(only_some_numbers_tell_their_mark),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
