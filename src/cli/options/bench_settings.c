#include "cli/options/bench_settings.h"

#include "base/memory.h"
#include "drivers/bench/sequential.h"

static bool set_threshold(const struct option_use *use) {
    struct bench_settings *settings = use->field;
    double *threshold = &settings->terms.threshold;
    size_t length = strcspn(use->value, "%");
    bool is_percent = strcmp(use->value + length, "%") == 0;
    if (!number_parse_real(arena_copy(use->arena, use->value, length), threshold) ||
        (use->value[length] && !is_percent) || *threshold < 0 || *threshold > 1e6) {
        return FAIL(use->err, "\"%s\" is not a share from 0 up, such as 5%% or 0.05", use->value);
    }
    /* A bare 5 is meant as 5%, and a bare 0.05 too. A bare 0.5 could be meant either way. */
    if (!is_percent && *threshold >= 0.1 && *threshold < 1) {
        LIST_PUSH(use->arena, &settings->warnings,
                  arena_format(use->arena, "--threshold %s is taken as %g%%; write %g%% or %g%%",
                               use->value, 100 * *threshold, 100 * *threshold, *threshold));
    }
    *threshold /= is_percent || *threshold >= 1 ? 100 : 1;
    return true;
}

static bool set_whole(const struct option_use *use, uint64_t least, uint64_t most) {
    uint64_t value = 0;
    bool ok = number_parse_whole(use->value, most, &value) && value >= least;
    *(size_t *)use->field = (size_t)value;
    return ok || FAIL(use->err, "\"%s\" is not a whole number from %zu to %zu", use->value,
                      (size_t)least, (size_t)most);
}

static bool set_pairs(const struct option_use *use) {
    return set_whole(use, 1, SEQUENTIAL_MOST_PAIRS);
}

static bool set_exit_code(const struct option_use *use) {
    return set_whole(use, 0, 255);
}

static bool set_time(const struct option_use *use) {
    return option_set_seconds(use) && (*(double *)use->field <= 1e9 ||
                                       FAIL(use->err, "%s is too long; 0 is no limit", use->value));
}

static bool add_metrics(const struct option_use *use) {
    return metrics_parse(use->arena, use->value, use->field, use->err);
}

#define AT(member) offsetof(struct bench_settings, member)

static const struct option options[] = {
    {.help = "What OLD is"},
    {"--commands", VALUE_NONE, NULL, "OLD and NEW are command lines; no shell runs them",
     option_set_flag, AT(has_commands), RECORD_OTHER},
    {"--against", VALUE_REQUIRED, "GIT_REF", "that commit; both are built as by `tare ci`",
     option_set_path, AT(against), RECORD_OTHER},
    {"--base-tool", VALUE_REQUIRED, "PROGRAM", "OLD's --tool, for a header suite", option_set_path,
     AT(base_tool), RECORD_OTHER},
    {"--base-build-dir", VALUE_REQUIRED, "DIR", "OLD's --build-dir, for a project", option_set_path,
     AT(base_folder), RECORD_OTHER},

    {.help = "Compare"},
    {"--metric", VALUE_REQUIRED, "LIST",
     "of time,memory (the default), cpu, gpu, kernels, and\n"
     "                           printed values as NAME:higher or NAME:lower is better",
     add_metrics, AT(metrics), RECORD_OTHER},
    {"--threshold", VALUE_REQUIRED, "PERCENT", "the largest change that is the same (5%)",
     set_threshold, 0, RECORD_OTHER},
    {"--max-pairs", VALUE_REQUIRED, "N", "for each test (100)", set_pairs, AT(terms.max_pairs),
     RECORD_OTHER},
    {"--max-time", VALUE_REQUIRED, "S", "for all tests together (no limit)", set_time,
     AT(terms.max_seconds), RECORD_OTHER},
    {"--inconclusive-exit", VALUE_REQUIRED, "N", "the exit code then (0); 125 for git bisect run",
     set_exit_code, AT(terms.inconclusive_exit), RECORD_OTHER},
    OPTION_REPORTS(REPORT_OF_BENCH),
};

/* A bench runs one test at a time, here, as it is, and repeats it by its own rule. --build-type
 * comes with the options of `ci`. */
static const char *const NOT_OF_RUN[] = {
    "--shard",    "--rerun-failed", "--resume",     "--baseline", "--fail-on-missing",
    "-j",         "--retries",      "--repeat",     "--shuffle",  "--repeat-until-fail",
    "--slurm",    "--debugger",     "--sanitizer",  "--memcheck", "--profile",
    "--test-dir", "--slow-after",   "--build-type", "--coverage", "--gpu-time",
};

static const char *const OF_CI[] = {"--build-type", "--preset", "-G", "--build-jobs", "--lto"};

static bool is_among(const struct option *option, const char *const *names, size_t count) {
    for (size_t i = 0; option->names && i < count; i++) {
        struct slice rest = slice_of(option->names);
        if (slice_take(&rest, names[i]) && (!rest.length || rest.data[0] == ' ')) {
            return true;
        }
    }
    return false;
}

/* -D is for CMake where there is a build, as in `ci`, and otherwise for the suite, as in `run`. */
static bool is_cmake_define(const struct option *option, string_list words) {
    bool builds = false;
    for (size_t i = 0; i < words.count && strcmp(words.items[i], "--") != 0; i++) {
        builds = builds || strncmp(words.items[i], "--against", strlen("--against")) == 0;
    }
    return builds && option->names && strcmp(option->names, "-D") == 0;
}

option_table bench_settings_options(struct arena *arena, string_list words) {
    option_table of_run = settings_options();
    option_table of_ci = ci_settings_options(arena);
    LIST(struct option) all = {0};
    option_table own = common_with_reports(arena, (option_table){options, COUNT_OF(options)});
    for (size_t i = 0; i < own.count; i++) {
        LIST_PUSH(arena, &all, own.items[i]);
    }
    LIST_PUSH(arena, &all, (struct option){.help = "Build, with --against"});
    for (size_t i = 0; i < of_ci.count; i++) {
        if (is_among(&of_ci.items[i], OF_CI, COUNT_OF(OF_CI)) ||
            is_cmake_define(&of_ci.items[i], words)) {
            LIST_PUSH(arena, &all, of_ci.items[i]);
        }
    }
    for (size_t i = 0; i < of_run.count; i++) {
        if (!is_among(&of_run.items[i], NOT_OF_RUN, COUNT_OF(NOT_OF_RUN))) {
            /* A heading with nothing left under it gives way to the next. */
            all.count -= !of_run.items[i].names && !all.items[all.count - 1].names;
            LIST_PUSH(arena, &all, of_run.items[i]);
        }
    }
    return (option_table){all.items, all.count};
}

struct bench_settings bench_settings_defaults(void) {
    return (struct bench_settings){
        .ci = {.run = settings_defaults()},
        .terms = {.threshold = SEQUENTIAL_USUAL_THRESHOLD, .max_pairs = SEQUENTIAL_USUAL_PAIRS},
    };
}

static bool check_operands(const struct bench_settings *settings, struct error *err) {
    size_t count = settings->ci.run.common.arguments.operands.count;
    if (settings->has_commands) {
        return count == 2 ||
               FAIL(err,
                    "--commands takes two command lines, each in quotes: 'OLD' 'NEW'; there "
                    "are %zu words",
                    count);
    }
    if (settings->against) {
        return count <= 1 ||
               FAIL(err, "--against takes one source folder; a project's own options go after --");
    }
    return count == 2 || (count < 2 && (settings->base_tool || settings->base_folder)) ||
           FAIL(err, "give two suites, OLD and NEW; or one with --against, --base-tool or "
                     "--base-build-dir; or --commands 'OLD' 'NEW'");
}

static bool check_together(const struct bench_settings *settings, struct error *err) {
    const struct settings *run = &settings->ci.run;
    const struct arguments *arguments = &run->common.arguments;
    const struct build_settings *build = &run->build;
    if (settings->has_commands &&
        (settings->against || settings->base_tool || settings->base_folder ||
         arguments->suite.count || arguments->selection.count || arguments->project.count)) {
        return FAIL(err, "--commands compares two commands, so it takes no options for reading, "
                         "building or choosing tests");
    }
    if (settings->base_tool && !run->reader.tool) {
        return FAIL(err, "--base-tool is OLD's program; give NEW's with --tool");
    }
    if (settings->against && run->reader.tool) {
        return FAIL(err,
                    "--against builds a CMake project, and takes no --tool; a tare.lua can add "
                    "a header suite");
    }
    if (!settings->against && (build->preset || build->generator || build->jobs || build->lto)) {
        return FAIL(err, "only --against builds anything; leave out the options for a build");
    }
    if (!settings->against && build->folder && !settings->base_folder) {
        return FAIL(err, "--build-dir is NEW's build folder; give OLD's with --base-build-dir");
    }
    return true;
}

bool bench_settings_complete(struct bench_settings *settings, struct arena *arena,
                             struct error *err) {
    settings->ci.run.policy.jobs = 1;
    settings->ci.run.policy.slow_after = 0;
    return check_operands(settings, err) && check_together(settings, err) &&
           (settings->metrics.count ||
            metrics_parse(arena, "time,memory", &settings->metrics, err));
}
