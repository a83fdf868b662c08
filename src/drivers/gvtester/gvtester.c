/* The driver of `tare gvtester`. Its messages and its exit codes are all another program's, so it
 * writes them as a report of its own, and never fails in tare's way. */
#include "drivers/drivers.h"
#include "drivers/gvtester/discover.h"
#include "drivers/gvtester/listener.h"
#include "drivers/gvtester/results.h"
#include "drivers/run/live_run.h"
#include "os/file.h"
#include "os/path_lookup.h"
#include "report/destination.h"
#include "store/pickle.h"
#include "suites/header/header.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct front {
    struct driver *driver;
    const struct request *request;
    const struct gvtester_options *options;
    struct test_set tests;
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
              kernels_read(&front->driver->arena, buffer_slice(&bytes), &results->kernels, &err);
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
    strings_extend(&front->driver->arena, &names, (string_list){all.items + 1, all.count - 1});
    strings_sort_unique(&names);
    gv_print(&front->voice, "%s\n", strings_join(&front->driver->arena, names, "\n"));
    return GV_SUCCESS;
}

static int dump_pickle(struct front *front) {
    struct gv_results results;
    if (!read_pickle(front, front->options->pickles.items[0], &results)) {
        return GV_FILE_OPEN_ERROR;
    }
    gv_dump(&front->voice, results.kernels, front->options->prefix);
    return GV_SUCCESS;
}

static int compare_pickles(struct front *front) {
    const char **paths = front->options->pickles.items;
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
    return gv_compare(&front->voice, results[0], results[1], front->options->prefix).is_worse
               ? GV_WORSE
               : GV_SUCCESS;
}

/* The original writes nothing unasked, and so works in a checkout that is read-only. */
static bool choose_store(struct front *front, struct error *err) {
    struct driver *driver = front->driver;
    if (!getenv("TARE_STATE_DIR") &&
        access(path_exists(driver->store) ? driver->store : ".", W_OK) != 0) {
        driver->store = front->passing_store = file_make_scratch(&driver->arena, err);
    }
    return driver->store != NULL;
}

static bool open_outputs(struct front *front, struct error *err) {
    const struct gvtester_options *options = front->options;
    struct gv_listener *listener = &front->listener;
    listener->time_as_csv = options->time_as_csv;
    listener->stop_on_fail = front->request->policy.stop_on_failure;
    listener->csv_path = options->csv_file;
    if (options->write_pickle[0] &&
        !destination_prepare(&front->pickle, &front->driver->arena, options->write_pickle, err)) {
        return false;
    }
    if (!options->csv_file || !options->csv_file[0]) {
        return true;
    }
    listener->csv_fd = open(options->csv_file, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    return listener->csv_fd >= 0 || FAIL_ERRNO(err, "cannot write %s", options->csv_file);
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
        gv_compare(&front->voice, front->baseline, now, front->options->prefix);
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
        front->driver->signal = run->signal == SIGINT ? 0 : run->signal;
        return GV_GENERAL_ERROR;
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
    struct live_run live = {.driver = front->driver, .request = front->request};
    struct execution execution = {0};
    struct error err;
    if (!open_outputs(front, &err)) {
        return fail(front, GV_FILE_OPEN_ERROR, &err);
    }
    live_run_describe(&live, front->tests.catalog.suites.items[0]->source);
    bool ok = test_set_replace(&front->tests, tests, &err) && choose_store(front, &err) &&
              execution_init(&execution, front->driver, front->request, &front->tests, &err) &&
              live_run_plan(&live, &execution, &err) && live_run_begin(&live, &err);
    if (ok) {
        execution.policy.keep_output = front->options->time_as_csv;
        execution.policy.slow_after = 0;
        stream_listen(&live.stream, gv_listen(&front->listener));
        live_run_start(&live, &execution);
        execution_run(&execution, &live.stream);
        stream_emit(&live.stream, (struct event){.kind = EVENT_RUN_FINISHED});
    }
    int code = ok ? conclude(front, &live.stream) : fail(front, GV_GENERAL_ERROR, &err);
    execution_destroy(&execution);
    live_run_close(&live);
    return code;
}

static int run(struct front *front) {
    const struct gvtester_options *options = front->options;
    struct error err;
    if (!driver_start(front->driver, &err)) {
        return fail(front, GV_GENERAL_ERROR, &err);
    }
    gv_log(&front->voice, GV_DEBUG, "Finished parsing arguments.");
    if (front->request->suites.tool) {
        gv_log(&front->voice, GV_INFO, "Forcing GPUVerify script to be %s",
               front->request->suites.tool);
    }
    if (options->write_pickle[0] && path_is_same(options->write_pickle, options->compare_run)) {
        gv_log(&front->voice, GV_ERROR, "Write log and comparison log cannot be the same.");
        return GV_GENERAL_ERROR;
    }
    if (options->compare_run[0] && !read_pickle(front, options->compare_run, &front->baseline)) {
        return GV_FILE_OPEN_ERROR;
    }
    test_list tests = {0};
    enum gv_exit code = gv_discover(&front->voice, front->request, &front->tests.catalog, &tests,
                                    &front->listener.kernels);
    return code == GV_SUCCESS ? run_tests(front, tests) : (int)code;
}

static int act(struct front *front) {
    switch (front->options->action) {
    case GV_LIST_CODES:
        return list_codes(front);
    case GV_READ_PICKLE:
        return dump_pickle(front);
    case GV_COMPARE_PICKLES:
        return compare_pickles(front);
    default:
        break;
    }
    return run(front);
}

bool drive_gvtester(struct driver *driver, const struct request *request, struct error *err) {
    struct front front = {.driver = driver,
                          .request = request,
                          .options = &request->gvtester,
                          .voice = {.level = request->gvtester.level},
                          .listener = {.voice = &front.voice, .csv_fd = -1}};
    int code = act(&front);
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
        file_remove_tree(front.passing_store, err);
    }
    test_set_destroy(&front.tests);
    driver->status = code;
    return true;
}
