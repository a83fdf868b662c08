/* The commands on stored runs: `tare runs`, `show`, `compare` and `submit`. */
#include "cli/command.h"

static const struct option runs_options[] = {
    {.help = "Options"},
    {"--prune", VALUE_REQUIRED, "N", "delete all runs but the newest N and the named",
     option_set_count, AT(history.prune), TOPIC_OTHER},
    OPTION_JSON,
    OPTION_COLOUR,
    OPTION_STATE_DIR,
};

static bool check_runs(const struct request *request, struct error *err) {
    return !request->operands.count ||
           FAIL(err, "`tare runs` takes no RUN; `tare show RUN` shows one");
}

const struct command COMMAND_RUNS = {
    .name = "runs",
    .help = "list the stored runs, or prune them",
    .usage = "Usage: tare runs [OPTIONS]\n"
             "\n"
             "Lists the stored runs, the newest first. A + marks a commit with changes.\n",
    .options = {runs_options, COUNT_OF(runs_options)},
    .has_no_project = true,
    .check = check_runs,
    .drive = drive_runs,
};

static const struct option show_options[] = {
    {.help = "Instead of the whole run"},
    {"--test", VALUE_REQUIRED, "ID", "one test's output, attempts and history", option_set_text,
     AT(history.test), TOPIC_OTHER},
    {"--slowest", VALUE_REQUIRED, "N", "the N slowest tests, across runs", option_set_count,
     AT(history.slowest), TOPIC_OTHER},
    {"--flaky", VALUE_NONE, NULL, "tests whose verdict changed on the same commit", option_set_flag,
     AT(history.flaky), TOPIC_OTHER},
    {"--drift", VALUE_NONE, NULL, "what has grown worse across runs, and since when",
     option_set_flag, AT(history.drift), TOPIC_OTHER},
    {.help = "Report"},
    {"--all-shards", VALUE_NONE, NULL, "fail if a shard is missing, even with only one RUN",
     option_set_flag, AT(history.all_shards), TOPIC_OTHER},
    OPTION_REPORTS(REPORT_SCOPES),
    OPTION_VERBOSE,
    OPTION_QUIET,
    OPTION_COLOUR,
    OPTION_STATE_DIR,
};

static bool check_show(const struct request *request, struct error *err) {
    const struct history_options *asked = &request->history;
    int questions = (asked->test != NULL) + asked->slowest.is_set + asked->flaky + asked->drift;
    struct report_choice of_runs = request->reports;
    of_runs.files[REPORT_JSON] = NULL;
    unsigned narrow = REPORT_OF_RUN | REPORT_OF_BENCH;
    struct arena arena = {0};
    string_list flags = reports_flags(&arena, REPORT_OF_ANY, &of_runs);
    bool ok = true;
    if (questions > 1 || (questions && reports_flags(&arena, narrow, &of_runs).count)) {
        ok = FAIL(err, "give only one of --test, --slowest, --drift, --flaky and %s",
                  strings_join(&arena, reports_flags(&arena, narrow, NULL), " or "));
    } else if (questions && flags.count) {
        ok = FAIL(err, "%s is for a whole run; leave out --drift, --test, --slowest and --flaky",
                  flags.items[0]);
    } else if (questions && !asked->test && request->operands.count) {
        ok = FAIL(err, "--drift, --slowest and --flaky look at all stored runs, and take no RUN");
    }
    arena_destroy(&arena);
    return ok;
}

const struct command COMMAND_SHOW = {
    .name = "show",
    .help = "replay a run, merge shards, or look at tests across runs",
    .usage = "Usage: tare show [OPTIONS] [RUN...]\n"
             "\n"
             "Replays a run, by default the last, into any report, and exits with 1 if it\n"
             "failed. Several runs are merged, as the shards of one suite.\n"
             "\n" COMMON_RUN_HELP,
    .options = {show_options, COUNT_OF(show_options)},
    .has_no_project = true,
    .tells_reports = true,
    .check = check_show,
    .drive = drive_show,
};

static const struct option compare_options[] = {
    {.help = "Options"}, OPTION_FAIL_ON_MISSING, OPTION_REPORTS(REPORT_OF_ANY),
    OPTION_COLOUR,       OPTION_STATE_DIR,
};

static bool settle_compare(struct driver *driver, struct request *request, struct error *err) {
    (void)driver;
    return request->operands.count == 2 ||
           FAIL(err, "give two runs, as in `tare compare last~1 last`");
}

const struct command COMMAND_COMPARE = {
    .name = "compare",
    .help = "say what broke between two runs",
    .usage = "Usage: tare compare [OPTIONS] OLD NEW\n"
             "\n"
             "Says what broke, was fixed, is new, is missing, fails in another way or changed\n"
             "its cost between two runs, and exits with 1 if something broke.\n"
             "\n" COMMON_RUN_HELP,
    .options = {compare_options, COUNT_OF(compare_options)},
    .has_no_project = true,
    .tells_reports = true,
    .settle = settle_compare,
    .drive = drive_compare,
};

static const struct option submit_options[] = {
    {.help = "Where to"},
    {"--url", VALUE_REQUIRED, "URL", "the address; else the run's, or CTestConfig.cmake's",
     option_set_text, AT(build.cdash), TOPIC_OTHER},
    {"--token-file", VALUE_REQUIRED, "F", "the file with the token; else $CDASH_TOKEN",
     option_set_path, AT(build.token_file), TOPIC_OTHER},
    {.help = "Instead of what the run says"},
    {"--group", VALUE_REQUIRED, "G", "Experimental, Nightly, or the project's own", common_set_word,
     AT(build.group), TOPIC_OTHER},
    {"--site", VALUE_REQUIRED, "S", "the site's name", option_set_text, AT(build.site),
     TOPIC_OTHER},
    {"--change-id", VALUE_REQUIRED, "ID", "the pull request; else the one that CI names",
     common_set_word, AT(submit.change_id), TOPIC_OTHER},
    {"--build-name", VALUE_REQUIRED, "N", "the build's name", option_set_text, AT(build.name),
     TOPIC_OTHER},
    {"--max-passed-output --test-output-size-passed", VALUE_REQUIRED, "SIZE",
     "output of each test that passed (10240)", option_set_size, AT(build.most_passed_output),
     TOPIC_OTHER},
    {"--max-failed-output --test-output-size-failed", VALUE_REQUIRED, "SIZE",
     "output of each test that failed (1MiB)", option_set_size, AT(submit.most_failed_output),
     TOPIC_OTHER},
    {.help = "A slow or failing server"},
    {"--replace", VALUE_NONE, NULL, "finish first what a submission from elsewhere left unfinished",
     option_set_flag, AT(submit.replaces), TOPIC_OTHER},
    {"--timeout", VALUE_REQUIRED, "S", "seconds of silence that end a try (120); 0 is no limit",
     option_set_seconds, AT(submit.timeout), TOPIC_OTHER},
    {"--retries", VALUE_REQUIRED, "N", "further tries after a time-out or a 5xx (3)",
     option_set_count, AT(submit.retries), TOPIC_OTHER},
    {"--retry-delay", VALUE_REQUIRED, "S", "seconds before the first of them (1); then doubled",
     option_set_seconds, AT(submit.retry_delay), TOPIC_OTHER},
    {.help = "Store"},
    OPTION_STATE_DIR,
};

static bool check_submit(const struct request *request, struct error *err) {
    for (size_t i = 0; i < request->operands.count; i++) {
        if (strstr(request->operands.items[i], "://")) {
            return FAIL(err, "an address is not a run; give it with --url");
        }
    }
    return true;
}

const struct command COMMAND_SUBMIT = {
    .name = "submit",
    .help = "send a stored run to a CDash dashboard",
    .usage = "Usage: tare submit [OPTIONS] [RUN...]\n"
             "\n"
             "Sends a run, by default the last, to a CDash dashboard. Several runs are sent as\n"
             "one build, as the shards of one suite. It exits with 0 if CDash accepted every\n"
             "file, whether or not the run passed, and else with 2.\n"
             "\n" COMMON_RUN_HELP,
    .options = {submit_options, COUNT_OF(submit_options)},
    .has_no_project = true,
    .check = check_submit,
    .drive = drive_submit,
};
