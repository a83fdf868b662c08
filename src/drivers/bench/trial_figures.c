#include "drivers/bench/trial_figures.h"

#include "base/text.h"
#include "os/path_lookup.h"

void trial_find_programs(struct trial *trial, struct trial_context *trials) {
    const struct pairing_entry *entry = trial->entry;
    struct arena *arena = trials->standard.arena;
    const struct metric_choice *choice =
        metrics_find_group(trials->standard.metrics, GROUP_BENCHMARKS);
    if (!choice || !entry->tests[SIDE_NEW] || test_is_fixture(&entry->planned)) {
        return;
    }
    const char *record = arena_format(arena, "%s/benchmarks-%zu",
                                      path_absolute(arena, trials->folder), entry->planned.index);
    for (enum side side = 0; side < SIDES; side++) {
        if (entry->tests[side]) {
            trial->programs[side] =
                program_find(arena, entry->tests[side],
                             benchmarks_framework_named(choice->framework), record, &trial->notes);
        }
    }
}

static const char *describe_first_error(struct arena *arena, benchmark_list benchmarks) {
    for (size_t i = 0; i < benchmarks.count; i++) {
        if (benchmarks.items[i].error) {
            return arena_format(arena, "the benchmark %s fails: %s", benchmarks.items[i].name,
                                benchmarks.items[i].error);
        }
    }
    return NULL;
}

static void add_benchmarks(struct trial *trial, const struct standard *standard,
                           benchmark_list benchmarks) {
    string_list undirected = {0};
    figures_of_benchmarks(&trial->scratch, standard->metrics, benchmarks,
                          &trial->readings[trial->side].figures, &undirected);
    if (undirected.count && !trial->is_warm && trial->side == SIDE_NEW) {
        strings_format(standard->arena, &trial->notes,
                       "counters with no direction are not compared: %s; add one to --metric as "
                       "NAME:higher or NAME:lower",
                       strings_join(&trial->scratch, undirected, ", "));
    }
}

/** What was measured before, or in OLD, must not go missing. Says what has, or returns NULL. */
static const char *describe_loss(const struct trial *trial, struct arena *arena) {
    figure_list own = trial->readings[trial->side].figures;
    const struct figure *missing = trial->is_warm
                                       ? figures_find_missing(trial->evidence.figures, own)
                                       : figures_find_lost(trial->readings[SIDE_OLD].figures, own);
    return missing ? arena_format(arena, "it has no \"%s\", and %s", missing->title,
                                  trial->is_warm ? "had before" : "OLD has")
                   : NULL;
}

static void fail(struct trial *trial, struct arena *arena, const char *fault,
                 struct result *result) {
    fault = text_repair(arena, slice_of(fault)).data;
    if (trial->side == SIDE_OLD) {
        trial->problem = arena_format(arena, "in OLD: %s", fault);
    }
    result_settle(arena, result, STATUS_FAIL,
                  (struct cause){.kind = CAUSE_UNMEASURED, .subject = "figures", .actual = fault});
}

void trial_take_figures(struct trial *trial, const struct standard *standard, bool compares,
                        struct result *result) {
    struct arena *arena = standard->arena;
    const struct benchmark_program *program = &trial->programs[trial->side];
    benchmark_list benchmarks = {0};
    struct error err;
    bool is_read =
        !program->framework || program_read(program, &trial->scratch, result, &benchmarks, &err);
    const char *error = is_read ? describe_first_error(&trial->scratch, benchmarks) : NULL;
    if (status_fails(result->status) && error) {
        result->reason = arena_format(arena, "%s; %s", result->reason, error);
    }
    if (status_fails(result->status) || (result->status != STATUS_PASS && !compares)) {
        return;
    }
    /* One that fails only in OLD has been mended, which is no reason to stop. */
    if (error && trial->side == SIDE_OLD && !trial->is_warm) {
        strings_format(arena, &trial->notes, "in OLD: %s", error);
    }
    const char *fault = !is_read ? err.message : trial->side == SIDE_NEW ? error : NULL;
    if (!fault && compares) {
        if (benchmarks.count) {
            add_benchmarks(trial, standard, benchmarks);
        }
        fault = describe_loss(trial, arena);
    }
    if (fault) {
        fail(trial, arena, arena_string(arena, fault), result);
    }
}
