#include "cli/commands/run.h"

#include "base/random.h"
#include "base/shell.h"
#include "cli/options/inherit.h"
#include "drivers/run/execution.h"
#include "machine/gpus.h"
#include "os/clock.h"
#include "os/path_lookup.h"
#include "plan/tags.h"
#include "store/store.h"

#include <limits.h>
#include <unistd.h>

static bool set_jobs(const struct option_use *use) {
    return execution_parse_jobs(use->value, use->field, use->err);
}

static bool set_shard(const struct option_use *use) {
    size_t slash = strcspn(use->value, "/");
    uint64_t number = 0;
    uint64_t total = 0;
    if (!use->value[slash] || !number_parse_whole(use->value + slash + 1, INT_MAX, &total) ||
        !number_parse_whole(arena_copy(use->arena, use->value, slash), total, &number) || !number) {
        return FAIL(use->err, "\"%s\" is not K/N with K from 1 to N, such as 1/4", use->value);
    }
    const char *text = arena_format(use->arena, "%zu/%zu", (size_t)number, (size_t)total);
    *(struct shard *)use->field = (struct shard){text, (size_t)number, (size_t)total};
    return true;
}

static bool set_shuffle(const struct option_use *use) {
    struct shuffle *shuffle = use->field;
    uint64_t state = (uint64_t)(clock_now() * 1e9) ^ (uint64_t)getpid() << 32;
    *shuffle = (struct shuffle){true, random_next(&state) % 1000000};
    return !use->value || number_parse_whole(use->value, INT64_MAX, &shuffle->seed) ||
           FAIL(use->err, "the seed \"%s\" is not a whole number", use->value);
}

static bool set_scale(const struct option_use *use) {
    double *scale = use->field;
    return (number_parse_real(use->value, scale) && *scale > 0) ||
           FAIL(use->err, "\"%s\" is not a factor above 0, such as 2.5", use->value);
}

static bool set_attempts(const struct option_use *use, enum repeat_mode mode, const char *text,
                         unsigned extra) {
    struct repeat *repeat = use->field;
    uint64_t count = 0;
    if (!number_parse_whole(text, INT_MAX, &count) || count + extra == 0) {
        return FAIL(use->err, "\"%s\" is not a whole number from %u up", text, 1 - extra);
    }
    *repeat = (struct repeat){mode, (unsigned)count + extra};
    return true;
}

static bool set_retries(const struct option_use *use) {
    return set_attempts(use, REPEAT_UNTIL_PASS, use->value, 1);
}

static bool set_until_fail(const struct option_use *use) {
    return set_attempts(use, REPEAT_UNTIL_FAIL, use->value, 0);
}

static bool set_repeat(const struct option_use *use) {
    enum repeat_mode mode = REPEAT_UNTIL_PASS;
    const char *count = repeat_parse_mode(use->value, &mode);
    return count ? set_attempts(use, mode, count, 0)
                 : FAIL(use->err, "\"%s\" is not until-fail:N, until-pass:N or after-timeout:N",
                        use->value);
}

/* The program is found now: a wrapper that is missing would fail, and so pass, tests that expect
 * to. */
static bool set_wrapper(const struct option_use *use) {
    if (!option_set_command(use)) {
        return false;
    }
    const char **program = ((string_list *)use->field)->items;
    const char *path = strchr(*program, '/') ? path_absolute(use->arena, *program)
                                             : path_find_program(use->arena, *program);
    if (!path || !path_is_file(path) || access(path, X_OK) != 0) {
        return FAIL(use->err, "there is no program %s%s", *program,
                    path ? " that can be executed" : " in PATH");
    }
    *program = path;
    return true;
}

/* The first goes around the second. */
static bool add_wrapper(const struct option_use *use) {
    string_list words = {0};
    struct option_use inner = *use;
    inner.field = &words;
    bool ok = set_wrapper(&inner);
    strings_extend(use->arena, use->field, words);
    return ok;
}

static bool add_match(const struct option_use *use) {
    const char **match = use->field;
    *match = *match ? arena_format(use->arena, "(?:%s)|(?:%s)", *match, use->value) : use->value;
    return true;
}

/* As in ctest, an empty pattern is no filter, so that -LE "$SKIP" works with nothing to skip. */
static bool add_filter(const struct option_use *use) {
    return !use->value[0] || option_add_text(use);
}

/* It is checked now, so that `tare ci` does not build first. */
static bool add_tags(const struct option_use *use) {
    tags_expression expression;
    return tags_parse(use->arena, use->value, &expression, use->err) && add_filter(use);
}

static bool add_userdata(const struct option_use *use) {
    return strcspn(use->value, "=") ? option_add_text(use)
                                    : FAIL(use->err, "\"%s\" is not NAME=VALUE", use->value);
}

static bool add_value(const struct option_use *use) {
    struct value_pattern value;
    if (!value_parse(use->arena, use->value, &value, use->err)) {
        return false;
    }
    LIST_PUSH(use->arena, (value_patterns *)use->field, value);
    return true;
}

static bool set_name(const struct option_use *use) {
    return store_check_name(use->value, use->err) && option_set_text(use);
}

static bool set_sanitizer(const struct option_use *use) {
    return instruments_add_sanitizers(use->arena, use->field, use->value, use->err);
}

static bool set_memcheck(const struct option_use *use) {
    return option_choose(use, INSTRUMENT_MEMCHECKS);
}

static bool set_profile(const struct option_use *use) {
    return option_choose(use, INSTRUMENT_PROFILES);
}

static bool add_gpus(const struct option_use *use) {
    string_list *all = use->field;
    string_list names = {0};
    bool ok = gpus_parse_names(use->arena, use->value, &names, use->err);
    for (size_t i = 0; i < names.count; i++) {
        STRINGS_ADD(use->arena, all, strings_contain(*all, names.items[i]) ? NULL : names.items[i]);
    }
    return ok && (all->count <= GPUS_MOST ||
                  FAIL(use->err, "there are more GPUs than the limit of %d", GPUS_MOST));
}

static bool set_share(const struct option_use *use) {
    size_t least = use->field == &use->request->gpus.tests_per_gpu;
    size_t count = 0;
    bool ok = option_read_whole(use, least, GPUS_MOST, &count);
    *(unsigned *)use->field = (unsigned)count;
    return ok;
}

static bool set_slurm(const struct option_use *use) {
    struct slurm_choice *slurm = use->field;
    string_list words = {0};
    bool ok = !use->value || shell_split(use->arena, use->value, &words, use->err);
    slurm->on = true;
    slurm->asks |= use->value != NULL;
    strings_extend(use->arena, &slurm->words, words);
    return ok;
}

static bool set_no_tests(const struct option_use *use) {
    return strcmp(use->value, "error") == 0
               ? option_set_flag(use)
               : FAIL(use->err, "only \"error\" is taken: a run of no tests is never green");
}

static const struct option options[] = {
    {.help = "Choose tests"},
    {"-R --tests-regex", VALUE_REQUIRED, "REGEX", "only those whose id matches (CMake's dialect)",
     add_filter, AT(filter.include), TOPIC_SELECTION},
    {"-E --exclude-regex", VALUE_REQUIRED, "REGEX", "not those whose id matches", add_filter,
     AT(filter.exclude), TOPIC_SELECTION},
    {"-L --label-regex", VALUE_REQUIRED, "REGEX", "only those with a label that matches",
     add_filter, AT(filter.labels), TOPIC_SELECTION},
    {"-LE --label-exclude", VALUE_REQUIRED, "REGEX", "not those with a label that matches",
     add_filter, AT(filter.exclude_labels), TOPIC_SELECTION},
    {"--tags", VALUE_REQUIRED, "EXPR", "only those whose tags fit: '@gpu and not @slow'", add_tags,
     AT(filter.tags), TOPIC_SELECTION},
    {"--from-file --tests-from-file", VALUE_REQUIRED, "F", "only those listed in F, one id a line",
     option_add_path, AT(filter.only_files), TOPIC_SELECTION},
    {"--ignore-file --exclude-from-file", VALUE_REQUIRED, "F", "not those listed in F",
     option_add_path, AT(filter.ignore_files), TOPIC_SELECTION},
    {"--no-depends", VALUE_NONE, NULL, "do not add the fixtures and tests that they need",
     option_set_flag, AT(filter.alone), TOPIC_SELECTION},
    {"--strict", VALUE_NONE, NULL, "exit with 2 if a setting cannot be honoured", option_set_flag,
     AT(strict), TOPIC_SUITE},
    {"--no-tests", VALUE_REQUIRED, "error", NULL, set_no_tests, AT(filter.needs_one_enabled),
     TOPIC_OTHER},
    {"--shard", VALUE_REQUIRED, "K/N", "part K of N, the same on every machine", set_shard,
     AT(shard), TOPIC_OTHER},
    {"--rerun-failed", VALUE_NONE, NULL, "only those whose latest result is a failure",
     option_set_flag, AT(earlier.rerun_failed), TOPIC_SELECTION},
    {"--resume", VALUE_NONE, NULL, "finish the last run, which was cut short", option_set_flag,
     AT(earlier.resume), TOPIC_OTHER},
    {"--baseline", VALUE_REQUIRED, "RUN", "fail only on what is worse than in RUN", option_set_path,
     AT(baseline), TOPIC_OTHER},
    OPTION_FAIL_ON_MISSING,

    {.help = "Run"},
    {"-j --parallel --jobs", VALUE_NUMBER, "N", "tests at a time (all CPUs; 1 for a CTest tree)",
     set_jobs, AT(policy.jobs), TOPIC_OTHER},
    {"--build", VALUE_NONE, NULL, "build the tree first, and stop if that fails", option_set_flag,
     AT(builds_first), TOPIC_OTHER},
    {"--timeout", VALUE_REQUIRED, "S", "for tests that set none (1500; 0 is no limit)",
     option_set_seconds, AT(policy.timeout), TOPIC_HOW_TO_RUN},
    {"--timeout-scale", VALUE_REQUIRED, "X", "multiply every time limit by X", set_scale,
     AT(policy.timeout_scale), TOPIC_HOW_TO_RUN},
    {"--stop-on-failure", VALUE_NONE, NULL, "start no more tests once one has failed",
     option_set_flag, AT(policy.stop_on_failure), TOPIC_OTHER},
    {"--fail-on-flaky", VALUE_NONE, NULL, "a test that passes only on a retry fails the run",
     option_set_flag, AT(policy.fail_on_flaky), TOPIC_OTHER},
    {"--retries", VALUE_REQUIRED, "N", "try a failed test up to N more times", set_retries,
     AT(policy.repeat), TOPIC_OTHER},
    {"--repeat", VALUE_REQUIRED, "MODE:N", "until-fail:N, until-pass:N or after-timeout:N",
     set_repeat, AT(policy.repeat), TOPIC_OTHER},
    {"--repeat-until-fail", VALUE_REQUIRED, "N", NULL, set_until_fail, AT(policy.repeat),
     TOPIC_OTHER},
    {"--shuffle --schedule-random", VALUE_ATTACHED, "SEED", "start the tests in random order",
     set_shuffle, AT(shuffle), TOPIC_OTHER},
    {"--wrap", VALUE_REQUIRED, "'COMMAND'", "run each test, but no fixture, under COMMAND",
     add_wrapper, AT(policy.wrapper), TOPIC_HOW_TO_RUN},
    {"--debugger", VALUE_REQUIRED, "'COMMAND'", "run one test on the terminal: 'gdb --args'",
     set_wrapper, AT(policy.debugger), TOPIC_OTHER},
    {"--max-output", VALUE_REQUIRED, "SIZE", "fail a test that prints more (2GiB)", option_set_size,
     AT(policy.max_output), TOPIC_HOW_TO_RUN},
    {"--batch", VALUE_NONE, NULL, "let GoogleTest, Catch2, doctest cases share processes",
     common_set_batch, AT(policy.batching), TOPIC_OTHER},
    {"--no-batch", VALUE_NONE, NULL, "do not, whatever TARE_BATCH or tare.lua says",
     common_set_no_batch, AT(policy.batching), TOPIC_OTHER},
    {"--batch-check", VALUE_REQUIRED, "PERCENT", "run this share of them alone too (1; at least 3)",
     common_set_percent, AT(policy.batch_check), TOPIC_OTHER},

    {.help = "GPUs, MPI and Slurm"},
    {"--gpus", VALUE_REQUIRED, "LIST", "the GPUs to use, such as 0,1,2 (all that are found)",
     add_gpus, AT(gpus.names), TOPIC_HOW_TO_RUN},
    {"--gpus-per-test", VALUE_REQUIRED, "N", "for tests that do not say how many they need",
     set_share, AT(gpus.per_test), TOPIC_HOW_TO_RUN},
    {"--tests-per-gpu", VALUE_REQUIRED, "N", "let N tests share each GPU (1)", set_share,
     AT(gpus.tests_per_gpu), TOPIC_HOW_TO_RUN},
    {"--skip-unavailable", VALUE_NONE, NULL, "skip a test that needs more than there is",
     option_set_flag, AT(gpus.skips_unavailable), TOPIC_HOW_TO_RUN},
    {"--slurm", VALUE_ATTACHED, "'ARGS'", "use this allocation's nodes, or ask salloc for some",
     set_slurm, AT(slurm), TOPIC_OTHER},
    {"--launcher", VALUE_REQUIRED, "'COMMAND'", "what starts MPI ranks, such as 'mpiexec -n'",
     set_wrapper, AT(launcher), TOPIC_HOW_TO_RUN},

    {.help = "Check and profile"},
    {"--sanitizer", VALUE_REQUIRED, "KIND", "address, thread, undefined, leak or memory",
     set_sanitizer, AT(build.instruments.sanitizer), TOPIC_HOW_TO_RUN},
    {"--memcheck", VALUE_REQUIRED, "TOOL", "valgrind or compute-sanitizer; a finding fails",
     set_memcheck, AT(build.instruments.memcheck), TOPIC_HOW_TO_RUN},
    {"--profile", VALUE_REQUIRED, "KIND", "cpu or heap: attach gperftools' profile", set_profile,
     AT(build.instruments.profile), TOPIC_HOW_TO_RUN},
    {"--profiler", VALUE_REQUIRED, "NAME", COMMON_PROFILER_HELP, common_set_profiler,
     AT(policy.profiler), TOPIC_HOW_TO_RUN},
    {"--gpu-time", VALUE_NONE, NULL, "take each test's GPU time; a test without any fails",
     option_set_flag, AT(policy.times_gpu), TOPIC_HOW_TO_RUN},
    {"--value", VALUE_REQUIRED, "'NAME=REGEX'",
     "measure what the first group matches in the output", add_value, AT(policy.values),
     TOPIC_HOW_TO_RUN},

    {.help = "Project files and CTest trees"},
    {"--build-dir", VALUE_REQUIRED, "DIR", "the project's build folder", option_set_path,
     AT(build.folder), TOPIC_SUITE},
    {"--build-type", VALUE_REQUIRED, "TYPE", "tell tare.lua how the project was built",
     option_set_text, AT(build.type), TOPIC_SUITE},
    {"--coverage", VALUE_NONE, NULL, "tell it that this was for coverage", option_set_flag,
     AT(build.coverage), TOPIC_SUITE},
    {"--test-dir", VALUE_REQUIRED, "DIR", "the same as giving DIR as a PATH", option_add_path,
     AT(suites.test_dirs), TOPIC_SUITE},
    {"-C --build-config", VALUE_REQUIRED, "CONFIG", "the configuration of a multi-config tree",
     option_set_text, AT(suites.configuration), TOPIC_SUITE},
    {"--resource-spec-file", VALUE_REQUIRED, "F", "the devices for RESOURCE_GROUPS",
     option_set_path, AT(resource_file), TOPIC_HOW_TO_RUN},

    {.help = "Header suites and Gherkin"},
    {"--tool", VALUE_REQUIRED, "PROGRAM", "the program to run on each test file", option_set_path,
     AT(suites.tool), TOPIC_SUITE},
    {"--tool-arg", VALUE_REQUIRED, "ARG", "one more argument for it; may be repeated",
     option_add_text, AT(suites.tool_arguments), TOPIC_SUITE},
    {"--match", VALUE_REQUIRED, "REGEX", "test file names (kernel.cu, kernel.cl, *.misc)",
     add_match, AT(suites.match), TOPIC_SUITE},
    {"--steps", VALUE_REQUIRED, "FILE.lua", "more Gherkin step definitions; may be repeated",
     option_add_path, AT(suites.step_files), TOPIC_SUITE},
    {"-D --define", VALUE_REQUIRED, "NAME=VALUE", "a value for them: tare.userdata.NAME",
     add_userdata, AT(build.userdata), TOPIC_SUITE},
    {"--gherkin-languages", VALUE_REQUIRED, "F", "Cucumber's gherkin-languages.json",
     option_set_path, AT(suites.languages), TOPIC_SUITE},

    {.help = "Report"},
    OPTION_REPORTS(REPORT_OF_RUN | REPORT_OF_ANY),
    OPTION_VERBOSE,
    OPTION_QUIET,
    {"--output-on-failure --progress --force-new-ctest-process", VALUE_NONE, NULL, NULL, NULL, 0,
     TOPIC_OTHER},
    OPTION_COLOUR,
    {"--slow-after", VALUE_REQUIRED, "S", "note a test that runs this long (10; 0 is never)",
     option_set_seconds, AT(policy.slow_after), TOPIC_OTHER},
    {"--name", VALUE_REQUIRED, "NAME", "name the run, which also keeps it from pruning", set_name,
     AT(name), TOPIC_OTHER},
    OPTION_STATE_DIR,
};

option_table run_options(struct arena *arena) {
    return common_with_reports(arena, (option_table){options, COUNT_OF(options)});
}

bool run_settle(struct driver *driver, struct request *request, struct error *err) {
    const struct suite_options *suites = &request->suites;
    if (inherit_is_asked(request)) {
        struct inherit_tables tables = {
            run_options(&driver->arena),
            command_options(&COMMAND_CI, &driver->arena, (string_list){0})};
        if (!inherit_request(driver, tables, request, err)) {
            return false;
        }
    }
    if (!suites->tool && (suites->tool_arguments.count || suites->match)) {
        return FAIL(err, "%s is for header suites, which need --tool PROGRAM",
                    suites->match ? "--match" : "--tool-arg");
    }
    if (request->fail_on_missing && !request->baseline) {
        return FAIL(err, "--fail-on-missing needs a --baseline to miss tests from");
    }
    return !suites->tool || !suites->test_dirs.count ||
           FAIL(err, "--test-dir is for CTest trees and --tool for header suites; give only one");
}

const struct command COMMAND_RUN = {
    .name = "run",
    .help = "run suites, and store the run",
    .usage = "Usage: tare run [OPTIONS] [PATH...] [-- PROJECT-OPTIONS]\n"
             "Runs suites and stores the run. A PATH is a project with a tare.lua, a CTest\n"
             "tree, Gherkin features or, with --tool, a header suite; the default is \".\".\n"
             "NAME=PATH puts NAME/ in front of its ids. `-- --help` lists a project's options.\n",
    .options = {options, COUNT_OF(options)},
    .tells_reports = true,
    .settle = run_settle,
    .drive = drive_run,
};

const struct command COMMAND_LIST = {
    .name = "list",
    .help = "show what `run` would run, and start no test",
    .usage = "Usage: tare list [OPTIONS] [PATH...] [-- PROJECT-OPTIONS]\n"
             "Prints the ids of the tests that `tare run` would run with the same options.\n"
             "With -v it adds their commands; with --json F it writes all it knows to F.\n",
    .options = {options, COUNT_OF(options)},
    .settle = run_settle,
    .drive = drive_list,
};
