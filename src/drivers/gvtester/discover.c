#include "drivers/gvtester/discover.h"

#include "base/text.h"
#include "os/path_lookup.h"
#include "suites/reader.h"
#include "suites/test_list.h"

struct search {
    struct gv_logger *logger;
    const struct request *request;
    struct catalog *catalog;
    struct arena *arena;
    const char *root;
};

struct counts {
    size_t opencl;
    size_t cuda;
    size_t other;
};

static const char *path_of(const struct search *search, const struct test *test) {
    return path_join(search->arena, test->suite->folder, test->name);
}

static struct counts count_kinds(test_list tests) {
    struct counts counts = {0};
    for (size_t i = 0; i < tests.count; i++) {
        counts.opencl += text_ends_with(tests.items[i]->name, "cl");
        counts.cuda += text_ends_with(tests.items[i]->name, "cu");
        counts.other += text_ends_with(tests.items[i]->name, "misc");
    }
    return counts;
}

static void log_counts(const struct search *search, const char *verb, test_list tests) {
    struct counts counts = count_kinds(tests);
    gv_log(search->logger, GV_INFO,
           "%s %zu OpenCL kernels, %zu CUDA kernels and %zu miscellaneous tests", verb,
           counts.opencl, counts.cuda, counts.other);
}

/** The absolute paths that the lists name. */
static bool read_lists(const struct search *search, string_list files, string_list *paths) {
    listed_tests listed = {0};
    struct error err;
    if (!test_list_read(search->arena, files, &listed, &err)) {
        gv_log(search->logger, GV_ERROR, "%s", err.message);
        return false;
    }
    for (size_t i = 0; i < listed.count; i++) {
        LIST_PUSH(search->arena, paths,
                  path_absolute(search->arena,
                                path_join(search->arena, search->root, listed.items[i].id)));
    }
    return true;
}

static bool find_tool(const struct search *search, struct reader_options *options) {
    const struct request *request = search->request;
    const char *script = request->suites.tool
                             ? request->suites.tool
                             : path_join(search->arena, request->gvtester.folder, "GPUVerify.py");
    const char *python = request->gvtester.python;
    options->tool = path_absolute(search->arena, script);
    options->interpreter = strchr(python, '/') ? path_absolute(search->arena, python)
                                               : path_find_program(search->arena, python);
    if (!path_is_file(options->tool)) {
        gv_log(search->logger, GV_CRITICAL,
               "The GPUVerify script %s does not exist; --force-gpuverify-script names another",
               options->tool);
        return false;
    }
    if (!options->interpreter || !path_is_file(options->interpreter)) {
        gv_log(search->logger, GV_CRITICAL,
               "The interpreter %s does not exist; --python names another", python);
        return false;
    }
    return true;
}

static enum gv_exit read_suite(const struct search *search, bool is_folder) {
    const struct request *request = search->request;
    struct reader_options options = {.only_named = is_folder && request->filter.only_files.count};
    if (!find_tool(search, &options)) {
        return GV_FILE_SEARCH_ERROR;
    }
    if (options.only_named &&
        !read_lists(search, request->filter.only_files, &options.named_files)) {
        return GV_FILE_OPEN_ERROR;
    }
    for (size_t i = 0; i < options.named_files.count; i++) {
        if (!path_exists(options.named_files.items[i])) {
            gv_log(search->logger, GV_ERROR, "File %s does not exist",
                   options.named_files.items[i]);
            return GV_FILE_SEARCH_ERROR;
        }
    }
    struct error err;
    if (request->suites.match && !regex_check(request->suites.match, REGEX_PYTHON, &err)) {
        gv_log(search->logger, GV_ERROR, "--test-filename-regex: %s", err.message);
        return GV_GENERAL_ERROR;
    }
    options.match = request->suites.match
                        ? arena_format(search->arena, "\\A(?:%s)", request->suites.match)
                        : NULL;
    options.may_be_empty = true;
    if (!reader_read_suite(search->catalog, search->root, NULL, &options, &err)) {
        gv_log(search->logger, GV_ERROR, "%s", err.message);
        return GV_FILE_SEARCH_ERROR;
    }
    return GV_SUCCESS;
}

static enum gv_exit leave_out_ignored(const struct search *search, test_list *tests) {
    test_list all = search->catalog->tests;
    test_list ignored = {0};
    string_list paths = {0};
    if (!read_lists(search, search->request->filter.ignore_files, &paths)) {
        return GV_FILE_OPEN_ERROR;
    }
    bool *is_ignored = ARENA_NEW(search->arena, bool, all.count);
    for (size_t i = 0; i < paths.count; i++) {
        const char *below = path_below(search->root, paths.items[i]);
        struct test *test = table_get(&search->catalog->by_id, below ? below : paths.items[i]);
        if (!path_exists(paths.items[i])) {
            gv_log(search->logger, GV_ERROR, "The kernel file \"%s\" to ignore does not exist",
                   paths.items[i]);
            return GV_CONFIGURATION_ERROR;
        }
        if (test && !is_ignored[test->index]) {
            is_ignored[test->index] = true;
            LIST_PUSH(search->arena, &ignored, test);
        } else {
            gv_log(search->logger, GV_WARNING,
                   "Could not ignore kernel \"%s\" because it was not in the list of found kernels",
                   paths.items[i]);
        }
    }
    *tests = (test_list){0};
    for (size_t i = 0; i < all.count; i++) {
        if (!is_ignored[i]) {
            LIST_PUSH(search->arena, tests, all.items[i]);
        }
    }
    log_counts(search, "Found   ", all);
    log_counts(search, "Ignoring", ignored);
    log_counts(search, "Running ", *tests);
    return GV_SUCCESS;
}

static void add_pattern(struct arena *arena, struct kernel *kernel, struct table *seen,
                        const char *source) {
    if (!table_put(seen, source, kernel)) {
        LIST_PUSH(arena, &kernel->patterns, (struct kernel_pattern){source, MAYBE_NONE});
    }
}

/** Adds the command line's arguments to the test's, which lie between the script and the file. */
static struct kernel prepare_kernel(const struct search *search, struct test *test) {
    const struct request *request = search->request;
    struct arena *arena = search->arena;
    struct kernel kernel = {.path = path_of(search, test),
                            .time_as_csv = request->gvtester.time_as_csv};
    if (!test->steps.count) {
        return kernel;
    }
    struct step *step = &test->steps.items[0];
    kernel.expected = step->expect.signal ? -step->expect.signal : step->expect.exit_code;
    strings_extend(arena, &kernel.arguments,
                   (string_list){step->command.items + 2, step->command.count - 3});
    if (request->gvtester.time_as_csv) {
        strings_format(arena, &kernel.arguments, "--time-as-csv=%s", kernel.path);
    }
    strings_extend(arena, &kernel.arguments, request->suites.tool_arguments);
    step->command.count = 2;
    strings_extend(arena, &step->command, kernel.arguments);
    LIST_PUSH(arena, &step->command, kernel.path);
    struct table seen = {0};
    for (size_t i = 0; i < step->expect.patterns.count; i++) {
        add_pattern(arena, &kernel, &seen, step->expect.patterns.items[i].source);
    }
    table_destroy(&seen);
    if (kernel.expected ? request->gvtester.only_pass : request->gvtester.only_xfail) {
        test->skip_reason = kernel.expected ? "--run-only-pass" : "--run-only-xfail";
    }
    return kernel;
}

/* The reader's message is "PATH:LINE: CAUSE", unless it could not read the file at all. */
static void log_parse_error(const struct search *search, const char *path, const char *reason) {
    struct slice rest = slice_of(reason);
    bool has_line = slice_take(&rest, path) && slice_take(&rest, ":");
    int digits = has_line ? (int)strspn(rest.data, "0123456789") : 0;
    gv_log(search->logger, GV_ERROR, "KernelParseError : Line %.*s in \"%s\"%s%s",
           digits ? digits : 1, digits ? rest.data : "1", path, digits ? "" : ": ",
           digits ? rest.data + digits : reason);
}

static enum gv_exit prepare_kernels(const struct search *search, test_list tests,
                                    kernel_list *kernels) {
    for (size_t i = 0; i < tests.count; i++) {
        struct kernel kernel = prepare_kernel(search, tests.items[i]);
        struct counts kind = count_kinds((test_list){tests.items + i, 1});
        LIST_PUSH(search->arena, kernels, kernel);
        gv_log(search->logger, GV_DEBUG, "Parsing kernel \"%s\" for test parameters", kernel.path);
        if (!kind.opencl && !kind.cuda && !kind.other) {
            gv_log(search->logger, GV_WARNING, "Not a valid kernel:\"%s\"", kernel.path);
        }
        if (tests.items[i]->error_reason) {
            log_parse_error(search, kernel.path, tests.items[i]->error_reason);
            if (search->request->policy.stop_on_failure) {
                return GV_KERNEL_PARSE_ERROR;
            }
        }
    }
    return GV_SUCCESS;
}

enum gv_exit gv_discover(struct gv_logger *logger, const struct request *request,
                         struct catalog *catalog, test_list *tests, kernel_list *kernels) {
    struct search search = {logger, request, catalog, &catalog->arena,
                            path_absolute(&catalog->arena, request->operands.items[0])};
    bool is_folder = path_is_folder(search.root);
    if (!is_folder && !path_is_file(search.root)) {
        gv_log(logger, GV_ERROR, "\"%s\" does not refer an existing directory or file",
               search.root);
        return GV_FILE_SEARCH_ERROR;
    }
    enum gv_exit code = read_suite(&search, is_folder);
    *tests = catalog->tests;
    if (code == GV_SUCCESS && is_folder && request->filter.ignore_files.count) {
        code = leave_out_ignored(&search, tests);
    } else if (code == GV_SUCCESS && is_folder) {
        log_counts(&search, "Found", *tests);
    }
    if (code != GV_SUCCESS) {
        return code;
    }
    log_counts(&search, "Running", *tests);
    if (!tests->count) {
        gv_log(logger, GV_ERROR, "Could not find any OpenCL, CUDA kernels or miscellaneous tests");
        return GV_FILE_SEARCH_ERROR;
    }
    if (request->shuffle.on) {
        gv_log(logger, GV_INFO, "Randomising the order of execution");
    }
    return prepare_kernels(&search, *tests, kernels);
}
