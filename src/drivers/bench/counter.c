#include "drivers/bench/counter.h"

#include "drivers/bench/metric.h"
#include "os/instruction_counter.h"
#include "os/path_lookup.h"

#define NO_VALGRIND "there is no program valgrind in PATH; install the package valgrind"

bool counter_choose(const struct bench_options *options, const char **counter, struct error *err) {
    struct arena arena = {0};
    struct instruction_counter *probe = NULL;
    struct error refusal;
    bool counts = metrics_find_count(options->metrics);
    bool wants_valgrind = string_equal(options->counter, COUNTER_VALGRIND);
    bool has_valgrind = path_find_program(&arena, "valgrind");
    bool has_hardware =
        counts && !wants_valgrind && instruction_counter_open(&probe, &arena, &refusal);
    arena_destroy(&arena);
    *counter = !counts ? NULL : has_hardware ? COUNTER_HARDWARE : COUNTER_VALGRIND;
    if (!counts && (options->counter || options->count_jobs)) {
        return FAIL(err, "%s is for --metric instructions",
                    options->counter ? "--counter" : "--count-jobs");
    }
    if (wants_valgrind && !has_valgrind) {
        return FAIL(err, "--counter: " NO_VALGRIND);
    }
    if (counts && !wants_valgrind && !has_hardware && (options->counter || !has_valgrind)) {
        return options->counter
                   ? FAIL(err, "--counter: %s", refusal.message)
                   : FAIL(err, "--metric instructions: %s, and " NO_VALGRIND, refusal.message);
    }
    return !options->explains || has_valgrind || FAIL(err, "--explain: " NO_VALGRIND);
}
