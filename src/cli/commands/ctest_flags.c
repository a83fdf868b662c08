#include "cli/commands/ctest_flags.h"

#include "base/number.h"
#include "base/random.h"
#include "base/text.h"
#include "base/time_of_day.h"
#include "drivers/run/execution.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/path_lookup.h"
#include "suites/ctest/cmake_syntax.h"

#include <limits.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    USUAL_NAME_WIDTH = 30,
    MOST_NAME_WIDTH = 10000,
    LEAST_OPEN_JOBS = 2,
};

static bool add_pattern(const struct option_use *use) {
    return !use->value[0] ||
           (regex_check(use->value, REGEX_CMAKE, use->err) && option_add_text(use));
}

static bool set_pattern(const struct option_use *use) {
    string_list *patterns = use->field;
    if (patterns->count && strcmp(patterns->items[0], use->value) != 0) {
        strings_format(use->arena, &use->request->spelling.warnings,
                       "as in ctest, the pattern \"%s\" is ignored, since \"%s\" follows it",
                       patterns->items[0], use->value);
    }
    *patterns = (string_list){0};
    return add_pattern(use);
}

static bool set_jobs(const struct option_use *use) {
    unsigned *jobs = use->field;
    bool is_open = !use->value || !use->value[strspn(use->value, " \t")];
    use->request->ctest.has_open_jobs = is_open;
    bool ok = execution_parse_jobs(is_open ? NULL : use->value, jobs, use->err);
    *jobs = is_open && *jobs < LEAST_OPEN_JOBS ? LEAST_OPEN_JOBS : *jobs;
    return ok;
}

static bool set_attempts(const struct option_use *use, enum repeat_mode mode, const char *text) {
    struct repeat *repeat = use->field;
    uint64_t count = 0;
    if (repeat->attempts > 1) {
        return FAIL(use->err, "At most one '--repeat' option may be used.");
    }
    bool ok = number_parse_whole(text, INT_MAX, &count);
    *repeat = count > 1 ? (struct repeat){mode, (unsigned)count} : (struct repeat){0};
    return ok || FAIL(use->err, "\"%s\" is not a whole number", text);
}

static bool set_until_fail(const struct option_use *use) {
    return set_attempts(use, REPEAT_UNTIL_FAIL, use->value);
}

static bool set_repeat(const struct option_use *use) {
    enum repeat_mode mode = REPEAT_UNTIL_PASS;
    const char *count = repeat_parse_mode(use->value, &mode);
    return count ? set_attempts(use, mode, count)
                 : FAIL(use->err, "\"%s\" is not until-fail:N, until-pass:N or after-timeout:N",
                        use->value);
}

static bool set_load(const struct option_use *use) {
    size_t load = 0;
    bool ok = option_read_whole(use, 0, INT_MAX, &load);
    *(unsigned *)use->field = (unsigned)load;
    return ok;
}

static bool set_stop_time(const struct option_use *use) {
    struct timespec now;
    struct tm local = {0};
    int start = 0;
    clock_gettime(CLOCK_REALTIME, &now);
    localtime_r(&now.tv_sec, &local);
    if (!time_of_day_parse(use->arena, use->value, (int)local.tm_gmtoff, &start)) {
        return FAIL(use->err, "\"%s\" is not a time of day, such as 19:30:00 or \"7:00:00 -0400\"",
                    use->value);
    }
    time_t left = ((start - now.tv_sec) % SECONDS_A_DAY + SECONDS_A_DAY) % SECONDS_A_DAY;
    *(double *)use->field = clock_now() + (double)left - (double)now.tv_nsec * 1e-9;
    return true;
}

static bool set_random(const struct option_use *use) {
    ((struct shuffle *)use->field)->on = true;
    return true;
}

static bool set_seed(const struct option_use *use) {
    size_t seed = 0;
    bool ok = option_read_whole(use, 0, INT64_MAX, &seed);
    ((struct shuffle *)use->field)->seed = seed;
    return ok;
}

static bool set_width(const struct option_use *use) {
    return option_read_whole(use, 0, MOST_NAME_WIDTH, use->field);
}

static bool set_output_size(const struct option_use *use) {
    size_t size = 0;
    bool ok = option_read_whole(use, 0, INT64_MAX, &size);
    *(uint64_t *)use->field = size && size < DASHBOARD_ALL_OUTPUT ? size : DASHBOARD_ALL_OUTPUT;
    return ok;
}

static bool set_truncation(const struct option_use *use) {
    enum truncation *truncation = use->field;
    *truncation = truncation_parse(use->value);
    return *truncation != TRUNCATION_UNSET ||
           FAIL(use->err, "\"%s\" is not tail, middle or head", use->value);
}

static bool set_action(const struct option_use *use, enum ctest_action action) {
    enum ctest_action *chosen = use->field;
    *chosen = action > *chosen ? action : *chosen;
    return true;
}

static bool set_listing(const struct option_use *use) {
    bool is_json = string_equal(use->value, "json-v1");
    use->request->ctest.display.is_quiet |= is_json;
    return is_json || !use->value || strcmp(use->value, "human") == 0
               ? set_action(use, is_json ? CTEST_LIST_AS_JSON : CTEST_LIST_TESTS)
               : FAIL(use->err, "\"%s\" is not human or json-v1", use->value);
}

static bool set_labels(const struct option_use *use) {
    return set_action(use, CTEST_PRINT_LABELS);
}

static bool set_no_tests(const struct option_use *use) {
    bool is_error = strcmp(use->value, "error") == 0;
    *(enum ctest_no_tests *)use->field = is_error ? CTEST_NO_TESTS_ERROR : CTEST_NO_TESTS_IGNORED;
    return is_error || strcmp(use->value, "ignore") == 0 ||
           FAIL(use->err, "\"%s\" is not error or ignore", use->value);
}

static bool set_interactive(const struct option_use *use) {
    *(bool *)use->field = !cmake_is_on(use->value);
    return true;
}

static bool add_overwrite(const struct option_use *use) {
    struct ctest_options *options = &use->request->ctest;
    if (text_starts_with(use->value, "BuildDirectory=") && !options->folder) {
        options->folder = text_after(use->value, "=");
    }
    return strchr(use->value, '=') ? option_add_text(use)
                                   : FAIL(use->err, "\"%s\" is not KEY=VALUE", use->value);
}

/* After a script, a ctest before 4.0 goes on to run a dashboard from its variables, and fails if
 * there is no CTEST_COMMAND among them. It is told not to, unless the script is of that old kind.
 */
static bool set_script(const struct option_use *use) {
    const char *path = arena_copy(use->arena, use->value, strcspn(use->value, ","));
    if (path_is_file(path) && !strstr(file_read_or_empty(use->arena, path), "CTEST_COMMAND")) {
        LIST_PUSH(use->arena, &use->request->ctest.words, "-DCTEST_RUN_CURRENT_SCRIPT:BOOL=OFF");
    }
    return option_set_flag(use);
}

static bool add_step(const struct option_use *use) {
    use->request->ctest.client.is_on = true;
    return option_add_text(use);
}

static bool set_model(const struct option_use *use) {
    use->request->ctest.client.is_on = true;
    return option_set_text(use);
}

static bool add_dashboard(const struct option_use *use) {
    if (!strchr(use->value, '=')) {
        return add_step(use);
    }
    LIST_PUSH(use->arena, &use->request->ctest.client.defines, use->value);
    return true;
}

#define FLAG(names, help, set, member)                                                             \
    { names, VALUE_NONE, NULL, help, set, AT(member), TOPIC_OTHER }
#define VALUED(names, value, help, set, member)                                                    \
    { names, VALUE_REQUIRED, value, help, set, AT(member), TOPIC_OTHER }
#define CHOOSER(names, value, help, set, member)                                                   \
    { names, VALUE_REQUIRED, value, help, set, AT(member), TOPIC_SELECTION }

static const struct option flags[] = {
    {.help = "Choose tests"},
    VALUED("--test-dir --build-dir", "DIR", "the build folder (here)", option_set_text,
           ctest.folder),
    VALUED("-C --build-config", "CONFIG", "the configuration of a multi-config tree",
           option_set_text, suites.configuration),
    VALUED("--preset", "NAME", "take the settings of this test preset", option_set_text,
           ctest.preset),
    VALUED("--presets-file", "F", "read the presets from F", option_set_text, ctest.presets_file),
    CHOOSER("-R --tests-regex", "REGEX", "only those whose name matches", set_pattern,
            filter.include),
    CHOOSER("-E --exclude-regex", "REGEX", "not those whose name matches", set_pattern,
            filter.exclude),
    CHOOSER("-L --label-regex", "REGEX", "only those with a label that matches", add_pattern,
            filter.labels),
    CHOOSER("-LE --label-exclude", "REGEX", "not those with a label that matches", add_pattern,
            filter.exclude_labels),
    CHOOSER("-I --tests-information", "NUMBERS", "START,END,STRIDE,NUMBER..., or a file of that",
            option_set_text, ctest.filter.numbers),
    {"-U --union", VALUE_NUMBER, "ON", "those of -I, and those of the patterns", option_set_flag,
     AT(ctest.filter.is_union), TOPIC_SELECTION},
    CHOOSER("--tests-from-file", "F", "only those named in F", option_set_text,
            ctest.filter.only_file),
    CHOOSER("--exclude-from-file", "F", "not those named in F", option_set_text,
            ctest.filter.exclude_file),
    CHOOSER("-FA --fixture-exclude-any", "REGEX", "add no tests for the fixtures that match",
            option_set_text, ctest.filter.no_fixtures),
    CHOOSER("-FS --fixture-exclude-setup", "REGEX", "add no setups for them", option_set_text,
            ctest.filter.no_setups),
    CHOOSER("-FC --fixture-exclude-cleanup", "REGEX", "add no clean-ups for them", option_set_text,
            ctest.filter.no_cleanups),
    {"--rerun-failed", VALUE_NONE, NULL, "only those that failed most recently", option_set_flag,
     AT(ctest.reruns_failed), TOPIC_SELECTION},
    {"-F", VALUE_NONE, NULL, "go on with a run that was cut short", option_set_flag,
     AT(ctest.fails_over), TOPIC_SELECTION},
    VALUED("--no-tests", "ACTION", "error or ignore: when no test is left", set_no_tests,
           ctest.no_tests),

    {.help = "List"},
    FLAG("-N", "list the tests, and run none", set_listing, ctest.action),
    {"--show-only", VALUE_NUMBER, "FORMAT", "human or json-v1: the same", set_listing,
     AT(ctest.action), TOPIC_OTHER},
    FLAG("--print-labels", "list their labels", set_labels, ctest.action),
    FLAG("--list-presets", "list the test presets", option_set_flag, ctest.lists_presets),
    FLAG("--version -version", "the version of ctest that tare stands in for", option_set_flag,
         ctest.wants_version),
    FLAG("--help -h -H -help -usage", NULL, option_set_flag, spelling.wants_help),

    {.help = "Run"},
    {"-j --parallel", VALUE_NUMBER, "N", "tests at a time (1; alone all CPUs; 0 no limit)",
     set_jobs, AT(policy.jobs), TOPIC_OTHER},
    VALUED("--test-load", "N", "start no test that would raise the load above N", set_load,
           policy.most_load),
    VALUED("--timeout", "S", "for tests that set none", option_set_seconds, policy.timeout),
    VALUED("--stop-time", "TIME", "end all tests at this time of day", set_stop_time,
           policy.stop_at),
    FLAG("--stop-on-failure", "start no more tests once one has failed", option_set_flag,
         policy.stop_on_failure),
    VALUED("--repeat", "MODE:N", "until-fail:N, until-pass:N or after-timeout:N", set_repeat,
           policy.repeat),
    VALUED("--repeat-until-fail", "N", NULL, set_until_fail, policy.repeat),
    FLAG("--schedule-random", "start the tests in random order", set_random, shuffle),
    VALUED("--schedule-random-seed", "N", "the seed of that order", set_seed, shuffle),
    VALUED("--resource-spec-file", "F", "the devices for RESOURCE_GROUPS", option_set_text,
           resource_file),
    VALUED("--interactive-debug-mode", "0|1", "0 sets DASHBOARD_TEST_FROM_CTEST", set_interactive,
           ctest.is_unattended),
    VALUED("--overwrite", "KEY=VALUE", "in place of a line of DartConfiguration.tcl", add_overwrite,
           ctest.overwrites),
    FLAG("--force-new-ctest-process --show-line-numbers", NULL, NULL, ctest),

    {.help = "Report"},
    FLAG("-V --verbose -VV --extra-verbose --debug", "show each test's command and output",
         option_set_flag, ctest.display.is_verbose),
    FLAG("--output-on-failure", "show the output of those that fail", option_set_flag,
         ctest.display.shows_failures),
    FLAG("--progress", "on a terminal, one line for those that pass", option_set_flag,
         ctest.display.shows_progress),
    FLAG("-Q --quiet", "print nothing", option_set_flag, ctest.display.is_quiet),
    VALUED("-O --output-log", "F", "also write the lines to F", option_set_text,
           ctest.display.log_file),
    VALUED("--output-junit", "F", "write JUnit as ctest does", option_set_text, ctest.junit_file),
    VALUED("--max-width -W", "N", "the columns for a test's name (30)", set_width,
           ctest.display.name_width),
    FLAG("--no-label-summary", "leave out the labels' times", option_set_flag,
         ctest.display.hides_labels),
    FLAG("--no-subproject-summary", "leave out the subprojects' times", option_set_flag,
         ctest.display.hides_subprojects),
    VALUED("--test-output-size-passed", "N", "bytes of a passed test's output in XML (1024)",
           set_output_size, ctest.dashboard.most_passed_output),
    VALUED("--test-output-size-failed", "N", "bytes of a failed one's (307200)", set_output_size,
           ctest.dashboard.most_failed_output),
    VALUED("--test-output-truncation", "PART", "tail, middle or head: what is cut", set_truncation,
           ctest.dashboard.truncation),

    {.help = "Dashboards"},
    VALUED("-T --test-action", "STEP", "a step, such as test or memcheck", add_step,
           ctest.client.steps),
    VALUED("-M --test-model", "MODEL", "Experimental, Nightly or Continuous", set_model,
           ctest.client.model),
    VALUED("-D --dashboard", "NAME", "both, as in ExperimentalTest; or VAR=VALUE", add_dashboard,
           ctest.client.kinds),
    FLAG("--no-compress-output", "keep the output in Test.xml as text", option_set_flag,
         ctest.client.keeps_plain),
    VALUED("-A --add-notes --extra-submit", "F", NULL, option_set_flag, ctest.client.is_on),
    VALUED("--group --track --http-header --submit-index --source-dir", "VALUE", NULL, NULL,
           ctest.client.words),
    FLAG("--tomorrow-tag --http1.0", NULL, NULL, ctest.client.words),
    VALUED("-S --script -SP --script-new-process -SR --script-run", "F",
           "have the real ctest run this script", set_script, ctest.is_for_real_ctest),
    VALUED("--build-and-test", "DIR", "have it build a project and run a command", option_set_flag,
           ctest.is_for_real_ctest),
    VALUED("--build-target --build-run-dir --build-exe-dir --build-generator --build-project "
           "--build-generator-platform --build-generator-toolset --build-makeprogram "
           "--build-config-sample --test-timeout",
           "VALUE", NULL, NULL, ctest.unused),
    FLAG("--build-noclean --build-nocmake --build-two-config", NULL, NULL, ctest.unused),
};

option_table ctest_flags(void) {
    return (option_table){flags, COUNT_OF(flags)};
}

bool ctest_flag_is_for_client(const struct option *flag) {
    return flag->offset == AT(ctest.client.words) || flag->offset == AT(ctest.client.is_on);
}

bool ctest_flag_is_for_building(const struct option *flag) {
    return flag->offset == AT(ctest.unused);
}

static bool variable_is_on(struct arena *arena, const char *name) {
    const char *value = getenv(name);
    return value && value[0] && !text_ends_with(value, "NOTFOUND") &&
           !strcasestr(" 0 off no false n ignore ", arena_format(arena, " %s ", value));
}

void ctest_flags_begin(struct arena *arena, struct request *request) {
    uint64_t state = (uint64_t)(clock_now() * 1e9) ^ (uint64_t)getpid() << 32;
    request->shuffle.seed =
        request->shuffle.on ? request->shuffle.seed : random_next(&state) % 1000000;
    request->ctest.display = (struct ctest_display){
        .name_width = USUAL_NAME_WIDTH,
        .shows_failures = variable_is_on(arena, "CTEST_OUTPUT_ON_FAILURE"),
        .shows_progress = variable_is_on(arena, "CTEST_PROGRESS_OUTPUT"),
    };
}

bool ctest_flags_end(struct arena *arena, struct request *request, struct error *err) {
    unsigned *jobs = &request->policy.jobs;
    enum ctest_no_tests *no_tests = &request->ctest.no_tests;
    const char *level = getenv("CTEST_PARALLEL_LEVEL");
    const char *action = getenv("CTEST_NO_TESTS_ACTION");
    if (!*jobs && level && !set_jobs(&(struct option_use){arena, request, jobs, level, err})) {
        return FAIL_AT(err, "CTEST_PARALLEL_LEVEL");
    }
    return *no_tests || !action || !action[0] ||
           set_no_tests(&(struct option_use){arena, request, no_tests, action, err}) ||
           FAIL_AT(err, "CTEST_NO_TESTS_ACTION");
}
