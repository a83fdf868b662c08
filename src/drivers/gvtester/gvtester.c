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

struct gvtester {
    struct driver *driver;
    const struct request *request;
    const struct gvtester_options *options;
    struct test_set tests;
    struct gv_logger logger;
    struct gv_listener listener;
    struct gv_results baseline;
    struct destination pickle;
    const char *passing_store; /**< If set, the run is stored there only while it lasts. */
};

static int fail(struct gvtester *gvtester, enum gv_exit code, const struct error *err) {
    gv_log(&gvtester->logger, GV_ERROR, "%s", err->message);
    return (int)code;
}

static bool read_pickle(struct gvtester *gvtester, const char *path, struct gv_results *results) {
    struct buffer bytes = {0};
    struct error err;
    results->name = path;
    bool opened = file_read(path, PICKLE_LARGEST, &bytes, &err);
    bool ok = opened &&
              kernels_read(&gvtester->driver->arena, buffer_slice(&bytes), &results->kernels, &err);
    if (!ok) {
        gv_log(&gvtester->logger, GV_ERROR, "Failed to %s pickle file \"%s\": %s",
               opened ? "parse" : "open", path, err.message);
    }
    buffer_destroy(&bytes);
    return ok;
}

static int list_codes(struct gvtester *gvtester) {
    string_list all = header_code_names();
    string_list names = {0};
    strings_extend(&gvtester->driver->arena, &names, (string_list){all.items + 1, all.count - 1});
    strings_sort_unique(&names);
    gv_print(&gvtester->logger, "%s\n", strings_join(&gvtester->driver->arena, names, "\n"));
    return GV_SUCCESS;
}

static int dump_pickle(struct gvtester *gvtester) {
    struct gv_results results;
    if (!read_pickle(gvtester, gvtester->options->pickles.items[0], &results)) {
        return GV_FILE_OPEN_ERROR;
    }
    gv_dump(&gvtester->logger, results.kernels, gvtester->options->prefix);
    return GV_SUCCESS;
}

static int compare_pickles(struct gvtester *gvtester) {
    const char **paths = gvtester->options->pickles.items;
    struct gv_results results[2];
    double times[2];
    for (size_t i = 0; i < 2; i++) {
        struct stat status;
        if (stat(paths[i], &status) != 0) {
            gv_log(&gvtester->logger, GV_ERROR, "'%s' does not exist.", paths[i]);
            return GV_FILE_OPEN_ERROR;
        }
        times[i] = (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec * 1e-9;
        if (!read_pickle(gvtester, paths[i], &results[i])) {
            return GV_FILE_OPEN_ERROR;
        }
    }
    if (times[0] > times[1]) {
        gv_log(&gvtester->logger, GV_WARNING,
               "'%s' is newer than '%s'. Are the arguments the wrong way round?", paths[0],
               paths[1]);
    }
    return gv_compare(&gvtester->logger, results[0], results[1], gvtester->options->prefix).is_worse
               ? GV_WORSE
               : GV_SUCCESS;
}

/* The original writes nothing unasked, and so works in a checkout that is read-only. */
static bool choose_store(struct gvtester *gvtester, struct error *err) {
    struct driver *driver = gvtester->driver;
    if (!getenv("TARE_STATE_DIR") &&
        access(path_exists(driver->store) ? driver->store : ".", W_OK) != 0) {
        driver->store = gvtester->passing_store = file_make_scratch(&driver->arena, err);
    }
    return driver->store != NULL;
}

static bool open_outputs(struct gvtester *gvtester, struct error *err) {
    const struct gvtester_options *options = gvtester->options;
    struct gv_listener *listener = &gvtester->listener;
    listener->time_as_csv = options->time_as_csv;
    listener->stop_on_fail = gvtester->request->policy.stop_on_failure;
    listener->csv_path = options->csv_file;
    if (options->write_pickle[0] &&
        !destination_prepare(&gvtester->pickle, &gvtester->driver->arena, options->write_pickle,
                             err)) {
        return false;
    }
    if (!options->csv_file || !options->csv_file[0]) {
        return true;
    }
    listener->csv_fd = open(options->csv_file, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    return listener->csv_fd >= 0 || FAIL_ERRNO(err, "cannot write %s", options->csv_file);
}

static bool write_pickle(struct gvtester *gvtester, struct error *err) {
    struct buffer bytes = {0};
    gv_log(&gvtester->logger, GV_INFO, "Writing run information to pickle file \"%s\"",
           gvtester->pickle.name);
    kernels_write(gvtester->listener.kernels, &bytes);
    bool ok = destination_write(&gvtester->pickle, buffer_slice(&bytes), err) &&
              destination_commit(&gvtester->pickle, err);
    buffer_destroy(&bytes);
    return ok;
}

/* gvtester calls a run no worse for a new test that fails. That must not be a green run. */
static bool is_worse_than_baseline(struct gvtester *gvtester) {
    struct gv_results now = {"Newly completed tests", gvtester->listener.kernels};
    struct gv_comparison comparison =
        gv_compare(&gvtester->logger, gvtester->baseline, now, gvtester->options->prefix);
    if (comparison.new_failures) {
        gv_log(&gvtester->logger, GV_ERROR, "%zu test(s) fail that \"%s\" has no result for",
               comparison.new_failures, gvtester->baseline.name);
    }
    return comparison.is_worse || comparison.new_failures;
}

static int conclude(struct gvtester *gvtester, const struct stream *stream) {
    const struct run *run = &stream->run;
    struct gv_logger *logger = &gvtester->logger;
    struct error err;
    for (size_t i = 0; i < run->problems.count; i++) {
        gv_log(logger, GV_CRITICAL, "%s", run->problems.items[i]);
    }
    if (run->signal || run->problems.count) {
        gvtester->driver->signal = run->signal == SIGINT ? 0 : run->signal;
        return GV_GENERAL_ERROR;
    }
    gv_log(logger, GV_INFO, "Finished running tests.");
    if (logger->level != GV_CRITICAL) {
        gv_summarise(logger, gvtester->listener.kernels);
    }
    if (gvtester->pickle.name && !write_pickle(gvtester, &err)) {
        return fail(gvtester, GV_FILE_OPEN_ERROR, &err);
    }
    bool failed = gvtester->baseline.name
                      ? is_worse_than_baseline(gvtester) || !run_is_complete(run)
                      : !run_has_passed(run);
    if (logger->level != GV_CRITICAL) {
        gv_print(logger, "Time taken to run tests: %f\n", run->seconds);
    }
    return failed ? GV_TEST_FAILED : GV_SUCCESS;
}

static int run_tests(struct gvtester *gvtester, test_list tests) {
    struct live_run live = {.driver = gvtester->driver, .request = gvtester->request};
    struct execution execution = {0};
    struct error err;
    if (!open_outputs(gvtester, &err)) {
        return fail(gvtester, GV_FILE_OPEN_ERROR, &err);
    }
    live_run_describe(&live, gvtester->tests.catalog.suites.items[0]->source);
    bool ok =
        test_set_replace(&gvtester->tests, tests, &err) && choose_store(gvtester, &err) &&
        execution_init(&execution, gvtester->driver, gvtester->request, &gvtester->tests, &err) &&
        live_run_plan(&live, &execution, &err) && live_run_begin(&live, &err);
    if (ok) {
        execution.policy.keep_output = gvtester->options->time_as_csv;
        execution.policy.slow_after = 0;
        stream_listen(&live.stream, gv_listen(&gvtester->listener));
        live_run_start(&live, &execution);
        execution_run(&execution, &live.stream);
        stream_emit(&live.stream, (struct event){.kind = EVENT_RUN_FINISHED});
    }
    int code = ok ? conclude(gvtester, &live.stream) : fail(gvtester, GV_GENERAL_ERROR, &err);
    execution_destroy(&execution);
    live_run_close(&live);
    return code;
}

static int run(struct gvtester *gvtester) {
    const struct gvtester_options *options = gvtester->options;
    struct error err;
    if (!driver_start(gvtester->driver, &err)) {
        return fail(gvtester, GV_GENERAL_ERROR, &err);
    }
    gv_log(&gvtester->logger, GV_DEBUG, "Finished parsing arguments.");
    if (gvtester->request->suites.tool) {
        gv_log(&gvtester->logger, GV_INFO, "Forcing GPUVerify script to be %s",
               gvtester->request->suites.tool);
    }
    if (options->write_pickle[0] && path_is_same(options->write_pickle, options->compare_run)) {
        gv_log(&gvtester->logger, GV_ERROR, "Write log and comparison log cannot be the same.");
        return GV_GENERAL_ERROR;
    }
    if (options->compare_run[0] &&
        !read_pickle(gvtester, options->compare_run, &gvtester->baseline)) {
        return GV_FILE_OPEN_ERROR;
    }
    test_list tests = {0};
    enum gv_exit code = gv_discover(&gvtester->logger, gvtester->request, &gvtester->tests.catalog,
                                    &tests, &gvtester->listener.kernels);
    return code == GV_SUCCESS ? run_tests(gvtester, tests) : (int)code;
}

static int act(struct gvtester *gvtester) {
    switch (gvtester->options->action) {
    case GV_LIST_CODES:
        return list_codes(gvtester);
    case GV_READ_PICKLE:
        return dump_pickle(gvtester);
    case GV_COMPARE_PICKLES:
        return compare_pickles(gvtester);
    default:
        break;
    }
    return run(gvtester);
}

bool drive_gvtester(struct driver *driver, const struct request *request, struct error *err) {
    struct gvtester gvtester = {.driver = driver,
                                .request = request,
                                .options = &request->gvtester,
                                .logger = {.level = request->gvtester.level},
                                .listener = {.logger = &gvtester.logger, .csv_fd = -1}};
    int code = act(&gvtester);
    /* A reader that has left, as `less` may, is no failure to gvtester. */
    if (gvtester.logger.output_error && gvtester.logger.output_error != EPIPE) {
        gv_log(&gvtester.logger, GV_CRITICAL, "cannot write to standard output: %s",
               strerror(gvtester.logger.output_error));
        code = code ? code : GV_GENERAL_ERROR;
    }
    if (gvtester.listener.csv_fd >= 0) {
        close(gvtester.listener.csv_fd);
    }
    destination_close(&gvtester.pickle);
    if (gvtester.passing_store) {
        file_remove_tree(gvtester.passing_store, err);
    }
    test_set_destroy(&gvtester.tests);
    driver->status = code;
    return true;
}
