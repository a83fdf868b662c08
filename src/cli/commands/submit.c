/* `tare submit` */
#include "base/escape.h"
#include "base/memory.h"
#include "cli/command.h"
#include "cli/options/common.h"
#include "os/interrupt.h"
#include "report/cdash/cdash.h"
#include "store/load.h"
#include "store/merge.h"
#include "store/store.h"
#include "suites/ctest/settings.h"

static const char USAGE[] =
    "Usage: tare submit [OPTIONS] [RUN...]\n"
    "\n"
    "Sends a run, by default the last, to a CDash dashboard. Several runs are sent as\n"
    "one build, as the shards of one suite. It exits with 0 if CDash accepted every\n"
    "file, whether or not the run passed, and else with 2.\n"
    "\n" COMMON_RUN_HELP;

struct submit_settings {
    struct common_settings common;
    struct cdash_request request;
    struct cdash_patience patience;
    struct count retries;
};

static bool set_group(const struct option_use *use) {
    return option_choose(use, CDASH_GROUPS);
}

#define OPTION(names, value_name, help, set, member)                                               \
    {                                                                                              \
        names, VALUE_REQUIRED, value_name, help, set, offsetof(struct submit_settings, member),    \
            RECORD_OTHER                                                                           \
    }

static const struct option options[] = {
    {.help = "Where to"},
    OPTION("--url", "URL", "the address; else the run's, or CTestConfig.cmake's", option_set_text,
           request.url),
    OPTION("--token-file", "F", "the file with the token; else $CDASH_TOKEN", option_set_path,
           request.token_file),
    {.help = "Instead of what the run says"},
    OPTION("--group", "G", "Experimental, Nightly or Continuous", set_group, request.group),
    OPTION("--site", "S", "the site's name", option_set_text, request.site),
    OPTION("--build-name", "N", "the build's name", option_set_text, request.build_name),
    OPTION("--max-passed-output --test-output-size-passed", "SIZE",
           "output of each test that passed (10240)", option_set_size, request.most_passed_output),
    OPTION("--max-failed-output --test-output-size-failed", "SIZE",
           "output of each test that failed (1MiB)", option_set_size, request.most_failed_output),
    {.help = "A slow or failing server"},
    OPTION("--timeout", "S", "seconds of silence that end a try (120); 0 is no limit",
           option_set_seconds, patience.timeout),
    OPTION("--retries", "N", "further tries after a time-out or a 5xx (3)", option_set_count,
           retries),
    OPTION("--retry-delay", "S", "seconds before the first of them (1); then doubled",
           option_set_seconds, patience.delay),
    {.help = "Store"},
    OPTION_STATE_DIR,
};

static void warn(void *context, const char *text) {
    (void)context;
    command_warn(text);
}

/** Looks in the source and the build folder of each suite, and then in the current folder. */
static bool find_config(struct arena *arena, const struct run *run, struct cdash_config *config,
                        struct error *err) {
    string_list folders = {0};
    if (run->build && run->build->folder) {
        LIST_PUSH(arena, &folders, run->build->folder);
    }
    for (size_t i = 0; i < run->suites.count; i++) {
        LIST_PUSH(arena, &folders, cdash_suite_path(arena, run->suites.items[i]));
    }
    LIST_PUSH(arena, &folders, ".");
    for (size_t i = 0; i < folders.count && !config->url && !config->unsure; i++) {
        const char *source = ctest_read_setting(arena, folders.items[i], "CMakeCache.txt",
                                                "CMAKE_HOME_DIRECTORY:INTERNAL=");
        const char *nightly_start = config->nightly_start;
        if (!cdash_read_config(arena, source, folders.items[i], config, err)) {
            return false;
        }
        config->nightly_start = nightly_start ? nightly_start : config->nightly_start;
    }
    return true;
}

/** Takes from CTestConfig.cmake what neither the flags nor the run say. */
static bool complete_request(struct arena *arena, const struct run *run,
                             struct cdash_request *request, struct error *err) {
    bool needs_url = !request->url && !(run->build && run->build->cdash);
    bool needs_start = request->group && strcmp(request->group, "Nightly") == 0 &&
                       !(run->build && run->build->nightly_start);
    struct cdash_config config = {0};
    if ((needs_url || needs_start) && !find_config(arena, run, &config, err)) {
        return false;
    }
    request->url = needs_url ? config.url : request->url;
    request->nightly_start = needs_start ? config.nightly_start : NULL;
    if (needs_url && config.unsure) {
        return FAIL(err, "%s: only CMake can work out this address; give it with --url",
                    config.unsure);
    }
    return !needs_url || config.url ||
           FAIL(err, "there is no address to submit to: the run has none, and no "
                     "CTestConfig.cmake gives one; give it with --url");
}

static void merge(const struct recording *parts, size_t count, struct recording *merged) {
    merge_runs(parts, count, merged);
    struct run *run = &merged->run;
    run->suites = parts[0].run.suites;
    run->host = run->host ? run->host : parts[0].run.host;
    for (size_t i = 0; i < run->problems.count; i++) {
        command_warn(arena_format(&merged->arena, "this will show as a failed test: %s",
                                  run->problems.items[i]));
    }
}

static int print_receipt(const char *receipt) {
    struct buffer line = {0};
    escape_line(&line, slice_of(receipt));
    buffer_put(&line, '\n');
    return command_print(&line);
}

static int submit(struct arena *arena, struct submit_settings *settings) {
    string_list words = settings->common.arguments.operands;
    const char *store = store_locate(arena, settings->common.state_dir);
    if (!words.count) {
        LIST_PUSH(arena, &words, "last");
    }
    struct error err;
    bool ok = true;
    struct recording *parts = ARENA_NEW(arena, struct recording, words.count);
    for (size_t i = 0; ok && i < words.count; i++) {
        parts[i].with_output = true;
        ok = strstr(words.items[i], "://")
                 ? FAIL(&err, "an address is not a run; give it with --url")
                 : load_run(store, words.items[i], &parts[i], &err);
    }
    struct recording merged = {0};
    if (ok && words.count > 1) {
        merge(parts, words.count, &merged);
    }
    const struct recording *recording = words.count > 1 ? &merged : parts;
    const char *receipt = NULL;
    ok = ok && complete_request(arena, &recording->run, &settings->request, &err) &&
         interrupt_catch(&err) &&
         cdash_submit(arena, recording, &settings->request, &receipt, &err);
    recording_destroy(&merged);
    for (size_t i = 0; i < words.count; i++) {
        recording_destroy(&parts[i]);
    }
    return ok ? print_receipt(receipt) : command_fail(err.message);
}

int command_submit(const char *program, string_list words) {
    (void)program;
    struct arena arena = {0};
    struct submit_settings settings = {.request = {.note = warn, .patience = &settings.patience},
                                       .patience = CDASH_USUAL_PATIENCE,
                                       .retries = {.value = CDASH_USUAL_PATIENCE.retries}};
    int code = EXIT_ALL_WELL;
    if (common_parse_plain(&arena, USAGE, (option_table){options, COUNT_OF(options)}, words,
                           &settings.common, &code)) {
        settings.patience.retries = settings.retries.value;
        code = submit(&arena, &settings);
    }
    arena_destroy(&arena);
    return code;
}
