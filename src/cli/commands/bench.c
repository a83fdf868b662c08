/* `tare bench` */
#include "base/shell.h"
#include "base/text.h"
#include "cli/commands/run.h"
#include "drivers/bench/metric.h"
#include "drivers/bench/sequential.h"

static bool set_threshold(const struct option_use *use) {
    struct bench_options *settings = use->field;
    const char *equals = strrchr(use->value, '=');
    const char *text = equals ? equals + 1 : use->value;
    size_t length = strcspn(text, "%");
    bool is_percent = strcmp(text + length, "%") == 0;
    double share = 0;
    if (!number_parse_real(arena_copy(use->arena, text, length), &share) ||
        (text[length] && !is_percent) || share < 0 || share > 1e6) {
        return FAIL(use->err, "\"%s\" is not a share from 0 up, such as 5%% or 0.05", text);
    }
    /* A bare 5 is meant as 5%, and a bare 0.05 too. A bare 0.5 could be meant either way. */
    bool is_ambiguous = !is_percent && share >= 0.1 && share < 1;
    share /= is_percent || share >= 1 ? 100 : 1;
    if (!equals) {
        settings->threshold = is_ambiguous ? text : NULL;
        settings->terms.threshold = share;
        return true;
    }
    const char *metric = arena_copy(use->arena, use->value, (size_t)(equals - use->value));
    LIST_PUSH(use->arena, &settings->thresholds, (struct named_threshold){metric, share});
    return !is_ambiguous || FAIL(use->err, "write %s as %g%% or %g%%", text, 100 * share, share);
}

static bool set_pairs(const struct option_use *use) {
    return option_read_whole(use, 1, SEQUENTIAL_MOST_PAIRS, use->field);
}

static bool set_count_jobs(const struct option_use *use) {
    return option_read_whole(use, 1, POLICY_MOST_JOBS, use->field);
}

static bool set_counter(const struct option_use *use) {
    *(const char **)use->field = use->value;
    return strings_contain(STRINGS(COUNTER_HARDWARE, COUNTER_VALGRIND), use->value) ||
           FAIL(use->err, "\"%s\" is not hardware or valgrind", use->value);
}

static bool set_exit_code(const struct option_use *use) {
    return option_read_whole(use, 0, 255, use->field);
}

static bool set_time(const struct option_use *use) {
    return option_set_seconds(use) && (*(double *)use->field <= 1e9 ||
                                       FAIL(use->err, "%s is too long; 0 is no limit", use->value));
}

static bool add_metrics(const struct option_use *use) {
    return metrics_parse(use->arena, use->value, use->field, use->err);
}

static bool set_command(const struct option_use *use) {
    string_list *words = use->field;
    *words = (string_list){0};
    return shell_split_command(use->arena, use->value, words, use->err) &&
           (words->count || FAIL(use->err, "the command is empty"));
}

static const struct option build_options[] = {
    {.help = "Build a commit"},
    {"--options-from", VALUE_REQUIRED, "DIR", "your configured tree (it is looked for), or none",
     option_set_path, AT(bench.options_from), TOPIC_SUITE},
    {"--build-command", VALUE_REQUIRED, "'COMMAND'", "in place of CMake; it starts in the source",
     set_command, AT(bench.build_command), TOPIC_SUITE},
};

static const struct option options[] = {
    {.help = "What OLD is"},
    {"--commands", VALUE_NONE, NULL, "OLD and NEW are command lines; no shell runs them",
     option_set_flag, AT(bench.has_commands), TOPIC_OTHER},
    {"--against", VALUE_REQUIRED, "GIT_REF", "that commit; both are built as by `tare ci`",
     option_set_path, AT(bench.against), TOPIC_OTHER},
    {"--base-tool", VALUE_REQUIRED, "PROGRAM", "OLD's --tool, for a header suite", option_set_path,
     AT(bench.base_tool), TOPIC_OTHER},
    {"--base-build-dir", VALUE_REQUIRED, "DIR", "OLD's --build-dir, for a project", option_set_path,
     AT(bench.base_folder), TOPIC_OTHER},

    {.help = "Compare"},
    {"--metric", VALUE_REQUIRED, "LIST",
     "of time,memory (the default), cpu, instructions, gpu, kernels,\n"
     "                           benchmarks, values, and a printed value as NAME:higher\n"
     "                           or NAME:lower is better",
     add_metrics, AT(bench.metrics), TOPIC_OTHER},
    {"--threshold", VALUE_REQUIRED, "PERCENT",
     "the largest change that is the same (5%);\n"
     "                           METRIC=PERCENT is for one metric",
     set_threshold, AT(bench), TOPIC_OTHER},
    {"--max-pairs", VALUE_REQUIRED, "N", "for each test (100)", set_pairs,
     AT(bench.terms.max_pairs), TOPIC_OTHER},
    {"--max-time", VALUE_REQUIRED, "S", "for all tests together (no limit)", set_time,
     AT(bench.terms.max_seconds), TOPIC_OTHER},
    {"--inconclusive-exit", VALUE_REQUIRED, "N",
     "if slower is not ruled out (0); 125 for git bisect run", set_exit_code,
     AT(bench.terms.inconclusive_exit), TOPIC_OTHER},
    {"--counter", VALUE_REQUIRED, "NAME", "of instructions: hardware (if there is one), valgrind",
     set_counter, AT(bench.counter), TOPIC_OTHER},
    {"--count-jobs", VALUE_REQUIRED, "N", "tests at a time, by instructions alone (all CPUs)",
     set_count_jobs, AT(bench.count_jobs), TOPIC_OTHER},
    {"--explain", VALUE_NONE, NULL, "name the functions that account for a loss", option_set_flag,
     AT(bench.explains), TOPIC_OTHER},
    OPTION_REPORTS(REPORT_OF_BENCH),
};

/* A bench runs one test at a time, here, as it is, and repeats it by its own rule. --build-type
 * comes with the options of `ci`. */
static const char *const NOT_OF_RUN[] = {
    "--shard",      "--rerun-failed", "--resume",   "--baseline",          "-j",
    "--retries",    "--repeat",       "--shuffle",  "--repeat-until-fail", "--slurm",
    "--debugger",   "--sanitizer",    "--memcheck", "--profile",           "--test-dir",
    "--slow-after", "--build-type",   "--coverage", "--gpu-time",          "--fail-on-flaky",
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
        builds = builds || text_starts_with(words.items[i], "--against");
    }
    return builds && string_equal(option->names, "-D");
}

static option_table all_options(struct arena *arena, string_list words) {
    option_table of_run = run_options(arena);
    option_table of_ci = COMMAND_CI.options;
    LIST(struct option) all = {0};
    option_table own = common_with_reports(arena, (option_table){options, COUNT_OF(options)});
    LIST_EXTEND(arena, &all, own);
    LIST_EXTEND(arena, &all, ((option_table){build_options, COUNT_OF(build_options)}));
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

static bool check_operands(const struct request *request, struct error *err) {
    const struct bench_options *settings = &request->bench;
    size_t count = request->operands.count;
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

static bool check_together(const struct request *request, struct error *err) {
    const struct bench_options *settings = &request->bench;
    const string_list *typed = request->spelling.options;
    const struct build_settings *build = &request->build;
    if (settings->has_commands && (settings->against || settings->base_tool ||
                                   settings->base_folder || typed[TOPIC_SUITE].count ||
                                   typed[TOPIC_SELECTION].count || request->project_words.count)) {
        return FAIL(err, "--commands compares two commands, so it takes no options for reading, "
                         "building or choosing tests");
    }
    if (settings->base_tool && !request->suites.tool) {
        return FAIL(err, "--base-tool is OLD's program; give NEW's with --tool");
    }
    if (settings->against && request->suites.tool) {
        return FAIL(err, "--against builds a project, and takes no --tool; a tare.lua can add "
                         "a header suite");
    }
    bool is_for_cmake =
        build->preset || build->generator || build->jobs || build->lto || settings->options_from;
    if (settings->build_command.count &&
        (is_for_cmake || request->ci.defines.count || build->folder || settings->base_folder)) {
        return FAIL(err, "--build-command takes the place of CMake, and builds in the source; put "
                         "options for the build into the command");
    }
    if (settings->options_from && build->preset) {
        return FAIL(err, "--options-from and --preset both say how to configure; give only one");
    }
    if (!settings->against && (is_for_cmake || settings->build_command.count)) {
        return FAIL(err, "only --against builds anything; leave out the options for a build");
    }
    if (!settings->against && build->folder && !settings->base_folder) {
        return FAIL(err, "--build-dir is NEW's build folder; give OLD's with --base-build-dir");
    }
    return true;
}

static bool settle(struct driver *driver, struct request *request, struct error *err) {
    struct bench_options *bench = &request->bench;
    double threshold = bench->terms.threshold;
    if (!check_operands(request, err) || !check_together(request, err)) {
        return false;
    }
    if (bench->threshold) {
        driver_warn(driver, "--threshold %s is taken as %g%%; write %g%% or %g%%", bench->threshold,
                    100 * threshold, 100 * threshold, threshold);
    }
    /* Here OLD is what tests go missing from, so the flag needs no --baseline. */
    bench->terms.fail_on_missing = request->fail_on_missing;
    request->fail_on_missing = false;
    return metrics_settle(&driver->arena, bench, request->policy.values, err) &&
           run_settle(driver, request, err);
}

const struct command COMMAND_BENCH = {
    .name = "bench",
    .help = "run two builds in turns, and say which tests got slower",
    .usage = "Usage: tare bench [OPTIONS] OLD NEW\n"
             "       tare bench [OPTIONS] --commands 'OLD' 'NEW'\n"
             "       tare bench [OPTIONS] --against GIT_REF [SOURCE] [-- PROJECT-OPTIONS]\n"
             "       tare bench [OPTIONS] --base-tool OLD --tool NEW [PATH]\n"
             "Runs two builds of a suite in turns, and says which tests got slower. It exits\n"
             "with 1 if one did, or if a test fails in NEW.\n",
    .all_options = all_options,
    .tells_reports = true,
    .settle = settle,
    .drive = drive_bench,
};
