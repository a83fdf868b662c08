#include "drivers/bench/programs.h"

#include "base/shell.h"
#include "base/text.h"
#include "os/file.h"
#include "os/path_lookup.h"
#include "suites/case_programs.h"

#include <unistd.h>

enum {
    SHOWN_OF_A_RECORD = 4096
};

static const struct benchmark_framework *framework_of(struct arena *arena,
                                                      const struct step *step) {
    const struct benchmark_framework *const *framework = BENCHMARK_FRAMEWORKS;
    while (*framework &&
           !case_programs_has_sign(arena, step, strings_until_null((*framework)->signs))) {
        framework++;
    }
    return *framework;
}

struct benchmark_program program_find(struct arena *arena, const struct test *test,
                                      const struct benchmark_framework *forced, const char *record,
                                      string_list *notes) {
    struct benchmark_program program = {.record = record};
    size_t count = 0;
    for (size_t i = 0; i < test->steps.count; i++) {
        const struct step *step = &test->steps.items[i];
        const struct benchmark_framework *framework = step->file ? NULL
                                                      : forced   ? forced
                                                                 : framework_of(arena, step);
        if (framework) {
            program.framework = framework;
            program.step = i;
            count++;
        }
    }
    static const char note[] = "of its programs of benchmarks, only the last is compared";
    STRINGS_ADD(arena, notes, count > 1 && !forced && !strings_contain(*notes, note) ? note : NULL);
    return program;
}

/** Whether its verdict may rest on what a benchmark that was left out would have printed. */
static bool needs_all_output(const struct step *step) {
    for (size_t i = 0; i < step->expect.patterns.count; i++) {
        enum pattern_role role = step->expect.patterns.items[i].role;
        if (role == PATTERN_REQUIRED || role == PATTERN_PASS) {
            return true;
        }
    }
    return step->budgets.count;
}

void program_prepare(const struct benchmark_program *program, struct arena *arena,
                     string_list selectors, struct test *test) {
    unlink(program->record);
    step_list steps = {ARENA_NEW(arena, struct step, test->steps.count), test->steps.count};
    memcpy(steps.items, test->steps.items, steps.count * sizeof *steps.items);
    struct step *step = &steps.items[program->step];
    step->command = program->framework->record(arena, step->command, program->record);
    if (selectors.count && !needs_all_output(step)) {
        program->framework->narrow(arena, &step->command, selectors);
    }
    test->steps = steps;
}

static void show_record(struct arena *arena, struct slice record, struct result *result) {
    size_t cut = record.length > SHOWN_OF_A_RECORD ? record.length - SHOWN_OF_A_RECORD : 0;
    struct slice end = text_repair(arena, text_skip_fragment(slice_from(record, cut)));
    result->output = (struct slice){arena_copy(arena, end.data, end.length), end.length};
    result->output_bytes = end.length;
}

/* Whoever repeats a failure wants to see it, and not to have it written into the run's folder. */
static void drop_record_options(const struct benchmark_program *program, struct arena *arena,
                                struct result *result) {
    const char *options =
        shell_line(arena, program->framework->record(arena, (string_list){0}, program->record));
    const char *found = result->rerun ? strstr(result->rerun, options) : NULL;
    if (found && found > result->rerun) {
        result->rerun = arena_format(arena, "%.*s%s", (int)(found - result->rerun - 1),
                                     result->rerun, found + strlen(options));
    }
}

bool program_read(const struct benchmark_program *program, struct arena *arena,
                  struct result *result, benchmark_list *benchmarks, struct error *err) {
    const char *title = program->framework->title;
    drop_record_options(program, arena, result);
    if (!path_is_file(program->record)) {
        return FAIL(err, "it wrote no record of its benchmarks, as a program of %s would", title);
    }
    struct buffer text = {0};
    bool ok = file_read(program->record, BENCHMARKS_LONGEST_RECORD, &text, err) &&
              benchmarks_read(arena, program->framework, buffer_slice(&text), benchmarks, err);
    unlink(program->record);
    if (!result->output.length && text.length) {
        show_record(arena, buffer_slice(&text), result);
    }
    buffer_destroy(&text);
    return ok || FAIL_AT(err, "its record from %s cannot be read", title);
}
