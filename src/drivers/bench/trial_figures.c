#include "drivers/bench/trial_figures.h"

#include "base/text.h"
#include "os/path_lookup.h"

enum {
    LONGEST_QUOTED = 40
};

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

/** A figure that is asked for and printed must not drop out of the bench for its form. */
static const char *describe_unreadable(struct arena *arena, metric_list metrics,
                                       const struct result *result) {
    for (size_t i = 0; i < result->measurements.count; i++) {
        const struct measurement *own = &result->measurements.items[i];
        bool is_asked = metrics_find_printed(metrics, own->name) ||
                        (own->better && metrics_find_group(metrics, GROUP_VALUES));
        double value;
        if (is_asked && !metric_read_printed(
                            (measurement_list){.items = &result->measurements.items[i], .count = 1},
                            own->name, &value)) {
            return arena_format(
                arena,
                "the measurement \"%s\" is \"%s\", and only a number from 0 up can be compared",
                own->name,
                text_repair(arena,
                            slice_of(arena_format(arena, "%.*s", LONGEST_QUOTED, own->value)))
                    .data);
        }
    }
    return NULL;
}

static const char *describe_units(struct arena *arena, const char *name, const char *old,
                                  const char *new) {
    return old && new &&strcmp(old, new) != 0
               ? arena_format(arena, "\"%s\" is in %s in OLD and in %s in NEW", name, old, new)
               : NULL;
}

static const char *describe_changed_unit(struct arena *arena, metric_list metrics,
                                         const struct run_values readings[SIDES]) {
    const struct run_values *old = &readings[SIDE_OLD];
    const struct run_values *new = &readings[SIDE_NEW];
    const char *text = NULL;
    for (size_t i = 0; !text && i < metrics.count; i++) {
        text = describe_units(arena, metrics.items[i].name, old->units[i], new->units[i]);
    }
    for (size_t i = 0; !text && i < old->figures.count; i++) {
        const struct figure *own = &old->figures.items[i];
        const struct figure *other = figures_find(new->figures, own->id);
        text = other ? describe_units(arena, own->title, own->unit, other->unit) : NULL;
    }
    return text;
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
    } else if (compares && !trial->is_warm && trial->side == SIDE_NEW) {
        const char *text = describe_unreadable(arena, standard->metrics, result);
        trial->problem =
            text ? text : describe_changed_unit(arena, standard->metrics, trial->readings);
    }
}
