/* Errors and warnings in what compilers and linkers print, and gcov's text. */
#include "drivers/ci/diagnostic_line.h"
#include "drivers/ci/diagnostics.h"
#include "drivers/ci/gcov_text.h"
#include "unit.h"

UNIT(each_tool_has_its_own_form) {
    static const struct {
        const char *text;
        enum line_kind kind;
        const char *file;
        size_t line;
    } cases[] = {
        {"/s/a.c:3:12: error: 'x' undeclared", LINE_ERROR, "/s/a.c", 3},
        {"/my src/a (1).c:7: warning: \"X\" redefined", LINE_WARNING, "/my src/a (1).c", 7},
        {"a.c:1:10: fatal error: b.h: No such file or directory", LINE_ERROR, "a.c", 1},
        {"a.c:3:12: note: see error: here", LINE_PLAIN, NULL, 0},
        {"In file included from a.c:1:", LINE_PLAIN, NULL, 0},
        {"a.c: In function 'error':", LINE_PLAIN, NULL, 0},
        {"    7 |     puts(\"a.c:1: error: no\");", LINE_PLAIN, NULL, 0},
        {"puts(\"a.c:1: error: no\");", LINE_PLAIN, NULL, 0},
        {"[ 50%] Building C object CMakeFiles/error.dir/error.c.o", LINE_PLAIN, NULL, 0},
        {"/usr/bin/cc -Werror -o error.o -c error.c", LINE_PLAIN, NULL, 0},
        {"/s/k.cu(4): error: identifier \"y\" is undefined", LINE_ERROR, "/s/k.cu", 4},
        {"/s/k.cu(9): warning #177-D: variable \"u\" was declared", LINE_WARNING, "/s/k.cu", 9},
        {"nvcc fatal   : Unsupported gpu architecture 'compute_1'", LINE_ERROR, "", 0},
        {"ptxas /tmp/k.ptx, line 21; error   : Unknown modifier", LINE_ERROR, "", 0},
        {"ptxas info    : Used 8 registers", LINE_PLAIN, NULL, 0},
        {"nvlink warning : Stack size cannot be determined", LINE_WARNING, "", 0},
        {"/s/m.f90:2:9:", LINE_PLACE, "/s/m.f90", 2},
        {"/s/a.c:2: undefined reference to `f'", LINE_ERROR, "/s/a.c", 2},
        {"a.c:(.text+0xa): undefined reference to `f'", LINE_ERROR, "a.c", 0},
        {"/usr/bin/ld: /s/a.c:3: undefined reference to `g'", LINE_ERROR, "/s/a.c", 3},
        {"/usr/bin/ld: a.c.o: in function `main':", LINE_PLAIN, NULL, 0},
        {"/usr/bin/ld: cannot find -lm2: No such file or directory", LINE_ERROR, "", 0},
        {"/opt/x86_64-linux-gnu-ld: warning: a.o: missing section", LINE_WARNING, "", 0},
        {"ld.lld: error: undefined symbol: f", LINE_ERROR, "", 0},
        {"collect2: error: ld returned 1 exit status", LINE_SUMMARY, NULL, 0},
        {"c++: fatal error: Killed signal terminated program cc1plus", LINE_ERROR, "", 0},
        {"gmake[2]: *** [CMakeFiles/a.dir/build.make:76: a.o] Error 1", LINE_PLAIN, NULL, 0},
        {"make[2]: *** No rule to make target 'b.c'.  Stop.", LINE_ERROR, "", 0},
        {"CMake Error at sub/CMakeLists.txt:4 (message):", LINE_ERROR, "sub/CMakeLists.txt", 4},
        {"\"h.cpp\", line 12: warning: variable \"p\" is unused", LINE_WARNING, "h.cpp", 12},
        {"\"h.cpp\", line 2: catastrophic error: cannot open", LINE_ERROR, "h.cpp", 2},
        {"\"h.cpp\", line 2: remark: zero used", LINE_PLAIN, NULL, 0},
        {"\"h.c\", line 7.5: 1506-280 (W) Not allowed.", LINE_WARNING, "h.c", 7},
        {"\"h.c\", line 7.5: 1506-045 (S) Undeclared.", LINE_ERROR, "h.c", 7},
        {"NVFORTRAN-W-0093-Type (x) changes (/s/h.f90: 12)", LINE_WARNING, "/s/h.f90", 12},
        {"NVC++-S-0155-Compiler failed (h.cpp: 3)", LINE_ERROR, "h.cpp", 3},
        {"NVFORTRAN-I-0035-Predefined intrinsic (h.f90: 1)", LINE_PLAIN, NULL, 0},
        {"NVC++/x86-64 Linux 24.1-0: compilation completed with warnings", LINE_PLAIN, NULL, 0},
        {"nvc++-Warning-CUDA_HOME has been deprecated", LINE_WARNING, "", 0},
        {"ftn-7212 ftn: WARNING HALO, File = h.f90, Line = 12", LINE_WARNING, "h.f90", 12},
        {"CC-20 craycc: ERROR File = h.c, Line = 4", LINE_ERROR, "h.c", 4},
        {"ftn-6005 ftn: SCALAR HALO, File = h.f90, Line = 2", LINE_PLAIN, NULL, 0},
        {"jwd2004i-w \"h.f90\", line 3: It is not defined.", LINE_WARNING, "h.f90", 3},
        {"Warning: h.f90, line 9: Unused local variable P", LINE_WARNING, "h.f90", 9},
        {"ifx: command line warning #10006: ignoring '-x'", LINE_WARNING, "", 0},
        {"CMake Warning:", LINE_WARNING, "", 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct diagnostic_line line = diagnostic_line_read(cases[i].text);
        assert_string_equal(arena_format(arena, "%d %s", line.kind, cases[i].text),
                            arena_format(arena, "%d %s", cases[i].kind, cases[i].text));
        if (cases[i].file) {
            assert_string_equal(arena_copy(arena, line.file.data, line.file.length), cases[i].file);
            assert_int_equal(line.line, cases[i].line);
        }
    }
}

static struct stage read_log(struct arena *arena, const char *text, bool failed) {
    struct stage stage = {0};
    struct diagnostics diagnostics = {.arena = arena,
                                      .stage = &stage,
                                      .source = "/s",
                                      .folder = "/s/b",
                                      .most_errors = 2,
                                      .most_warnings = 1};
    diagnostics_feed(&diagnostics, slice_of(text));
    diagnostics_finish(&diagnostics, failed);
    return stage;
}

UNIT(gfortran_gives_the_place_first) {
    struct stage stage = read_log(arena,
                                  "[1/2] Building\r\n../m.f90:2:9:\r\n\r\n    2 |   x = y\r\n"
                                  "\033[1mError: \033[0mSymbol 'y' has no type\r\nstop",
                                  true);
    const struct diagnostic *found = stage.diagnostics.items;
    assert_int_equal(stage.diagnostics.count, 1);
    assert_string_equal(found->text, "../m.f90:2:9: Error: Symbol 'y' has no type");
    assert_string_equal(found->file, "m.f90");
    assert_string_equal(found->before, "[1/2] Building\n");
    assert_string_equal(found->after, "\n    2 |   x = y\nstop\n");
}

UNIT(a_failure_of_no_known_form_is_still_an_error) {
    struct stage stage = read_log(arena, "generating\nthe generator crashed\n", true);
    assert_int_equal(stage.errors, 1);
    assert_string_equal(stage.diagnostics.items[0].text, "the generator crashed");
    assert_string_equal(stage.diagnostics.items[0].before, "generating\n");
}

UNIT(any_text_keeps_to_the_caps) {
    static const char *const pieces[] = {
        "\n",     "\n", "a.c", ":",     ":1:",  "(2)", " error:",         " warning:",
        "Error:", " ",  "ld:", "nvcc ", "\xff", "\r",  "CMake Error at ", "-"};
    uint64_t state = 4;
    for (int round = 0; round < 3000; round++) {
        struct stage stage =
            read_log(arena, random_text(arena, &state, pieces, COUNT_OF(pieces), 40), true);
        assert_true(stage.errors > 0);
        assert_int_equal(stage.diagnostics.count,
                         (stage.errors < 2 ? stage.errors : 2) + (stage.warnings > 0));
        arena_reset(arena);
    }
}

static const char *keep_all(void *unused, const char *source) {
    (void)unused;
    return source;
}

UNIT(a_template_counts_once_and_objects_add_up) {
    struct coverage coverage = {0};
    const char *text = "        -:    0:Source:t.h\n"
                       "        -:    1:template <class T>\n"
                       "       5*:    2:T f(T x) {\n"
                       "    #####:    3:  g(\"1:2:\");\n"
                       "------------------\n"
                       "_Z1fIiET_S0_:\n"
                       "function int f<int>(int) called 3 returned 100% blocks executed 75%\n"
                       "        3:    2:T f(T x) {\n"
                       "branch  0 taken 3 (fallthrough)\n"
                       "branch  1 taken 0 (throw)\n"
                       "branch  2 never executed\n"
                       "------------------\n"
                       "    =====:    4:}\n";
    for (int objects = 0; objects < 2; objects++) {
        gcov_text_read(&(struct gcov_reader){&coverage, keep_all, NULL}, slice_of(text));
    }
    const int64_t expected[] = {COVERAGE_NO_CODE, 10, 0, 0};
    assert_int_equal(coverage.files.items[0]->counts.count, COUNT_OF(expected));
    assert_memory_equal(coverage.files.items[0]->counts.items, expected, sizeof expected);
    const int64_t branches[] = {6, COVERAGE_THROW, 0};
    assert_memory_equal(coverage.files.items[0]->branches.items[1].items, branches,
                        sizeof branches);
    const struct coverage_function *function = coverage.files.items[0]->functions.items[0];
    assert_string_equal(function->name, "int f<int>(int)");
    assert_true(function->line == 1 && function->calls == 6);
    coverage_destroy(&coverage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_tool_has_its_own_form),
        cmocka_unit_test(gfortran_gives_the_place_first),
        cmocka_unit_test(a_failure_of_no_known_form_is_still_an_error),
        cmocka_unit_test(any_text_keeps_to_the_caps),
        cmocka_unit_test(a_template_counts_once_and_objects_add_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
