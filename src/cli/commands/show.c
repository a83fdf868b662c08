/* `tare show` */
#include "base/memory.h"
#include "cli/command.h"
#include "cli/questions.h"
#include "os/file.h"
#include "report/terminal/view.h"
#include "store/load.h"
#include "store/merge.h"
#include "store/store.h"

static const char USAGE[] =
    "Usage: tare show [OPTIONS] [RUN...]\n"
    "\n"
    "Replays a run, by default the last, into any report, and exits with 1 if it\n"
    "failed. Several runs are merged, as the shards of one suite.\n"
    "\n" COMMON_RUN_HELP;

struct show_settings {
    struct common_settings common;
    const char *test;
    struct count slowest;
    bool flaky;
    bool all_shards;
};

#define AT(member) offsetof(struct show_settings, member)

static const struct option options[] = {
    {.help = "Instead of the whole run"},
    {"--test", VALUE_REQUIRED, "ID", "one test's output, attempts and history", option_set_text,
     AT(test), RECORD_OTHER},
    {"--slowest", VALUE_REQUIRED, "N", "the N slowest tests, across runs", option_set_count,
     AT(slowest), RECORD_OTHER},
    {"--flaky", VALUE_NONE, NULL, "tests whose verdict changed on the same commit", option_set_flag,
     AT(flaky), RECORD_OTHER},
    {.help = "Report"},
    {"--all-shards", VALUE_NONE, NULL, "fail if a shard is missing, even with only one RUN",
     option_set_flag, AT(all_shards), RECORD_OTHER},
    OPTION_REPORTS(REPORT_SCOPES),
    OPTION_VERBOSE,
    OPTION_QUIET,
    OPTION_COLOUR,
    OPTION_STATE_DIR,
};

static int replay(const struct recording *recording, const struct common_settings *settings,
                  const char *store) {
    struct reports reports = {0};
    struct stream stream = {0};
    struct error err;
    int code = 0;
    if (reports_fit(&settings->reports, &recording->run, &err) &&
        reports_open(&reports, &settings->reports, store, &err)) {
        struct screen *screen = &reports.context.screen;
        if (screen->is_terminal) {
            screen_print(screen, INK_PLAIN, "Run ");
            view_run_title(screen, &recording->run);
            screen_print(screen, INK_PLAIN, "\n");
        }
        /* The reports' parts must not wait in the run's own folder, which may not be ours to write.
         */
        struct recording elsewhere = *recording;
        elsewhere.run.folder = file_temporary_folder();
        reports_listen(&reports, &stream);
        recording_replay(&elsewhere, &stream);
        stream_emit(&stream, (struct event){.kind = EVENT_RUN_FINISHED});
        code = command_conclude(&stream);
    } else {
        code = common_refuse(settings, err.message);
    }
    stream_destroy(&stream);
    reports_close(&reports);
    return code;
}

static int show_runs(struct arena *arena, const struct show_settings *settings, const char *store) {
    string_list words = settings->common.arguments.operands;
    struct error err;
    bool ok = true;
    if (!words.count) {
        const char *word = "last";
        ok = !settings->test || question_find_run(arena, store, settings->test, &word, &err);
        LIST_PUSH(arena, &words, word);
    }
    bool merges = words.count > 1 || settings->all_shards;
    struct recording *parts = ARENA_NEW(arena, struct recording, words.count);
    for (size_t i = 0; ok && i < words.count; i++) {
        parts[i].with_output = true;
        ok = load_run(store, words.items[i], &parts[i], &err) &&
             (!merges || !parts[i].run.bench ||
              FAIL(&err, "%s is a bench, which cannot be merged with other runs", words.items[i]));
    }
    struct recording merged = {0};
    if (ok && merges) {
        merge_runs(parts, words.count, &merged);
    }
    const struct recording *recording = merges ? &merged : parts;
    int code = !ok              ? common_refuse(&settings->common, err.message)
               : settings->test ? question_test(&settings->common, store, recording, settings->test)
                                : replay(recording, &settings->common, store);
    recording_destroy(&merged);
    for (size_t i = 0; i < words.count; i++) {
        recording_destroy(&parts[i]);
    }
    return code;
}

static int show(struct arena *arena, const struct show_settings *settings) {
    const struct common_settings *common = &settings->common;
    const char *store = store_locate(arena, common->state_dir);
    int questions = (settings->test != NULL) + settings->slowest.is_set + settings->flaky;
    struct report_choice of_runs = common->reports;
    of_runs.files[REPORT_JSON] = NULL;
    unsigned narrow = REPORT_OF_RUN | REPORT_OF_BENCH;
    if (questions > 1 || (questions && reports_flags(arena, narrow, &of_runs).count)) {
        return command_fail(
            arena_format(arena, "give only one of --test, --slowest, --flaky and %s",
                         strings_join(arena, reports_flags(arena, narrow, NULL), " or ")));
    }
    string_list flags = reports_flags(arena, REPORT_OF_ANY, &of_runs);
    if (questions && flags.count) {
        return command_fail(
            arena_format(arena, "%s is for a whole run; leave out --test, --slowest and --flaky",
                         flags.items[0]));
    }
    if (!questions || settings->test) {
        return show_runs(arena, settings, store);
    }
    if (common->arguments.operands.count) {
        return command_fail("--slowest and --flaky look at all stored runs, and take no RUN");
    }
    return question_across_runs(common, store, settings->flaky ? HISTORY_FLAKY : HISTORY_SLOWEST,
                                settings->slowest.value);
}

int command_show(const char *program, string_list words) {
    (void)program;
    struct arena arena = {0};
    struct show_settings settings = {0};
    int code = EXIT_ALL_WELL;
    if (common_parse_plain(&arena, USAGE,
                           common_with_reports(&arena, (option_table){options, COUNT_OF(options)}),
                           words, &settings.common, &code)) {
        code = show(&arena, &settings);
    }
    arena_destroy(&arena);
    return code;
}
