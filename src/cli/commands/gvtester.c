/* `tare gvtester` */
#include "cli/command.h"
#include "cli/options/reference.h"
#include "drivers/gvtester/discover.h"
#include "drivers/gvtester/listener.h"
#include "drivers/gvtester/results.h"
#include "drivers/run/runner.h"
#include "os/file.h"
#include "os/path_lookup.h"
#include "report/destination.h"
#include "store/pickle.h"
#include "store/store.h"
#include "suites/header/header.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct front {
    struct session session;
    struct gv_arguments arguments;
    struct gv_voice voice;
    struct gv_listener listener;
    struct gv_results baseline;
    struct destination pickle;
    const char *passing_store; /**< If set, the run is stored there only while it lasts. */
};

static int fail(struct front *front, enum gv_exit code, const struct error *err) {
    gv_log(&front->voice, GV_ERROR, "%s", err->message);
    return (int)code;
}

static bool read_pickle(struct front *front, const char *path, struct gv_results *results) {
    struct buffer bytes = {0};
    struct error err;
    results->name = path;
    bool opened = file_read(path, PICKLE_LARGEST, &bytes, &err);
    bool ok = opened &&
              kernels_read(&front->session.arena, buffer_slice(&bytes), &results->kernels, &err);
    if (!ok) {
        gv_log(&front->voice, GV_ERROR, "Failed to %s pickle file \"%s\": %s",
               opened ? "parse" : "open", path, err.message);
    }
    buffer_destroy(&bytes);
    return ok;
}

static int list_codes(struct front *front) {
    string_list all = header_code_names();
    string_list names = {0};
    strings_extend(&front->session.arena, &names, (string_list){all.items + 1, all.count - 1});
    strings_sort_unique(&names);
    gv_print(&front->voice, "%s\n", strings_join(&front->session.arena, names, "\n"));
    return GV_SUCCESS;
}

static int dump_pickle(struct front *front) {
    struct gv_results results;
    if (!read_pickle(front, front->arguments.pickles.items[0], &results)) {
        return GV_FILE_OPEN_ERROR;
    }
    gv_dump(&front->voice, results.kernels, front->arguments.prefix);
    return GV_SUCCESS;
}

static int compare_pickles(struct front *front) {
    const char **paths = front->arguments.pickles.items;
    struct gv_results results[2];
    double times[2];
    for (size_t i = 0; i < 2; i++) {
        struct stat status;
        if (stat(paths[i], &status) != 0) {
            gv_log(&front->voice, GV_ERROR, "'%s' does not exist.", paths[i]);
            return GV_FILE_OPEN_ERROR;
        }
        times[i] = (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec * 1e-9;
        if (!read_pickle(front, paths[i], &results[i])) {
            return GV_FILE_OPEN_ERROR;
        }
    }
    if (times[0] > times[1]) {
        gv_log(&front->voice, GV_WARNING,
               "'%s' is newer than '%s'. Are the arguments the wrong way round?", paths[0],
               paths[1]);
    }
    return gv_compare(&front->voice, results[0], results[1], front->arguments.prefix).is_worse
               ? GV_WORSE
               : GV_SUCCESS;
}

static bool adopt_settings(struct front *front, struct error *err) {
    const struct gv_arguments *arguments = &front->arguments;
    struct session *session = &front->session;
    struct settings *settings = &session->settings;
    *settings = settings_defaults();
    LIST_PUSH(&session->arena, &settings->common.arguments.operands, arguments->path);
    settings->shuffle =
        (struct shuffle){arguments->shuffle != 0, (uint64_t)arguments->shuffle & INT64_MAX};
    settings->policy.timeout = arguments->timeout;
    settings->policy.stop_on_failure = arguments->stop_on_fail;
    settings->policy.keep_output = arguments->time_as_csv;
    settings->policy.slow_after = 0;
    const char *threads =
        arguments->threads ? arena_format(&session->arena, "%ld", arguments->threads) : NULL;
    session->store = store_locate(&session->arena, NULL);
    /* The original writes nothing unasked, and so works in a checkout that is read-only. */
    if (!getenv("TARE_STATE_DIR") &&
        access(path_exists(session->store) ? session->store : ".", W_OK) != 0) {
        session->store = front->passing_store = file_make_scratch(&session->arena, err);
    }
    return session->store && settings_parse_jobs(threads, &settings->policy.jobs, err);
}

static bool open_outputs(struct front *front, struct error *err) {
    const struct gv_arguments *arguments = &front->arguments;
    struct gv_listener *listener = &front->listener;
    listener->time_as_csv = arguments->time_as_csv;
    listener->stop_on_fail = arguments->stop_on_fail;
    listener->csv_path = arguments->csv_file;
    if (arguments->write_pickle[0] &&
        !destination_prepare(&front->pickle, &front->session.arena, arguments->write_pickle, err)) {
        return false;
    }
    if (!arguments->csv_file || !arguments->csv_file[0]) {
        return true;
    }
    listener->csv_fd = open(arguments->csv_file, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    return listener->csv_fd >= 0 || FAIL_ERRNO(err, "cannot write %s", arguments->csv_file);
}

static bool write_pickle(struct front *front, struct error *err) {
    struct buffer bytes = {0};
    gv_log(&front->voice, GV_INFO, "Writing run information to pickle file \"%s\"",
           front->pickle.name);
    kernels_write(front->listener.kernels, &bytes);
    bool ok = destination_write(&front->pickle, buffer_slice(&bytes), err) &&
              destination_commit(&front->pickle, err);
    buffer_destroy(&bytes);
    return ok;
}

/* gvtester calls a run no worse for a new test that fails. That must not be a green run. */
static bool is_worse_than_baseline(struct front *front) {
    struct gv_results now = {"Newly completed tests", front->listener.kernels};
    struct gv_comparison comparison =
        gv_compare(&front->voice, front->baseline, now, front->arguments.prefix);
    if (comparison.new_failures) {
        gv_log(&front->voice, GV_ERROR, "%zu test(s) fail that \"%s\" has no result for",
               comparison.new_failures, front->baseline.name);
    }
    return comparison.is_worse || comparison.new_failures;
}

static int conclude(struct front *front, const struct stream *stream) {
    const struct run *run = &stream->run;
    struct gv_voice *voice = &front->voice;
    struct error err;
    for (size_t i = 0; i < run->problems.count; i++) {
        gv_log(voice, GV_CRITICAL, "%s", run->problems.items[i]);
    }
    if (run->signal || run->problems.count) {
        return run->signal && run->signal != SIGINT ? EXIT_SIGNAL_BASE + run->signal
                                                    : GV_GENERAL_ERROR;
    }
    gv_log(voice, GV_INFO, "Finished running tests.");
    if (voice->level != GV_CRITICAL) {
        gv_summarise(voice, front->listener.kernels);
    }
    if (front->pickle.name && !write_pickle(front, &err)) {
        return fail(front, GV_FILE_OPEN_ERROR, &err);
    }
    bool failed = front->baseline.name ? is_worse_than_baseline(front) || !run_is_complete(run)
                                       : !run_has_passed(run);
    if (voice->level != GV_CRITICAL) {
        gv_print(voice, "Time taken to run tests: %f\n", run->seconds);
    }
    return failed ? GV_TEST_FAILED : GV_SUCCESS;
}

static int run_tests(struct front *front, test_list tests) {
    struct session *session = &front->session;
    struct runner runner = {.session = session, .command = "gvtester"};
    struct error err;
    int code = 0;
    if (!open_outputs(front, &err)) {
        code = fail(front, GV_FILE_OPEN_ERROR, &err);
    } else if (!graph_init(&session->graph, tests, &err) || !adopt_settings(front, &err) ||
               !runner_prepare(&runner, &err) || !runner_begin(&runner, &err)) {
        code = fail(front, GV_GENERAL_ERROR, &err);
    } else {
        stream_listen(&runner.stream, gv_listen(&front->listener));
        runner_execute(&runner);
        code = conclude(front, &runner.stream);
    }
    runner_destroy(&runner);
    return code;
}

static int run(struct front *front) {
    const struct gv_arguments *arguments = &front->arguments;
    struct error err;
    if (!(front->session.pool = pool_open(&err))) {
        return fail(front, GV_GENERAL_ERROR, &err);
    }
    gv_log(&front->voice, GV_DEBUG, "Finished parsing arguments.");
    if (arguments->script) {
        gv_log(&front->voice, GV_INFO, "Forcing GPUVerify script to be %s", arguments->script);
    }
    if (arguments->write_pickle[0] &&
        path_is_same(arguments->write_pickle, arguments->compare_run)) {
        gv_log(&front->voice, GV_ERROR, "Write log and comparison log cannot be the same.");
        return GV_GENERAL_ERROR;
    }
    if (arguments->compare_run[0] &&
        !read_pickle(front, arguments->compare_run, &front->baseline)) {
        return GV_FILE_OPEN_ERROR;
    }
    test_list tests = {0};
    enum gv_exit code = gv_discover(&front->voice, arguments, &front->session.catalog, &tests,
                                    &front->listener.kernels);
    return code == GV_SUCCESS ? run_tests(front, tests) : (int)code;
}

static int act(struct front *front) {
    struct buffer help = {0};
    switch (front->arguments.action) {
    case GV_HELP:
        gv_arguments_describe(&help);
        return command_print(&help);
    case GV_LIST_CODES:
        return list_codes(front);
    case GV_READ_PICKLE:
        return dump_pickle(front);
    case GV_COMPARE_PICKLES:
        return compare_pickles(front);
    case GV_RUN:
        break;
    }
    return run(front);
}

/* Its flags have a parser of their own, but belong in the man page and the completions too. */
static bool answer_for_reference(string_list words, int *code) {
    static const char usage[] = "Usage: tare gvtester [OPTIONS] PATH\n"
                                "Stands in for GPUVerify's gvtester.py, flag for flag.\n";
    struct arena arena = {0};
    LIST(struct option) rows = {0};
    for (struct gv_flag_text flag; gv_arguments_flag(&arena, rows.count, &flag);) {
        LIST_PUSH(&arena, &rows,
                  (struct option){.names = flag.names,
                                  .takes = flag.values ? VALUE_REQUIRED : VALUE_NONE,
                                  .value_name = flag.values,
                                  .help = flag.help});
    }
    bool was_asked = reference_answer(words, usage, (option_table){rows.items, rows.count}, code);
    arena_destroy(&arena);
    return was_asked;
}

int command_gvtester(const char *program, string_list words) {
    struct front front = {.session = {.program = program, .words = words}};
    front.listener = (struct gv_listener){.voice = &front.voice, .csv_fd = -1};
    struct error err;
    int code = GV_USAGE_ERROR;
    if (answer_for_reference(words, &code)) {
        return code;
    }
    if (gv_arguments_parse(&front.session.arena, words, &front.arguments, &err)) {
        front.voice.level = front.arguments.level;
        code = act(&front);
    } else {
        file_write_all(STDERR_FILENO, slice_of(GV_USAGE));
        command_fail(arena_format(&front.session.arena, "gvtester: error: %s", err.message));
    }
    /* A reader that has left, as `less` may, is no failure to gvtester. */
    if (front.voice.output_error && front.voice.output_error != EPIPE) {
        gv_log(&front.voice, GV_CRITICAL, "cannot write to standard output: %s",
               strerror(front.voice.output_error));
        code = code ? code : GV_GENERAL_ERROR;
    }
    if (front.listener.csv_fd >= 0) {
        close(front.listener.csv_fd);
    }
    destination_close(&front.pickle);
    if (front.passing_store) {
        file_remove_tree(front.passing_store, &err);
    }
    return session_close(&front.session, code);
}
