#include "suites/header/suite.h"

#include "base/text.h"
#include "os/path_lookup.h"
#include "os/regex_search.h"
#include "suites/header/header.h"
#include "suites/links.h"

#include <unistd.h>

static const char DEFAULT_MATCH[] = "^kernel\\.(cu|cl)$|.\\.misc$";

/** The words that start the tool. */
static bool find_tool(struct arena *arena, const char *tool, string_list *words,
                      struct error *err) {
    bool is_python = text_ends_with(tool, ".py");
    bool is_here = path_is_file(tool);
    const char *path =
        strchr(tool, '/') || (is_python && is_here) ? NULL : path_find_program(arena, tool);
    if (!path && !is_here) {
        return FAIL(err, "--tool %s: there is no such program%s", tool,
                    strchr(tool, '/') ? "" : " in PATH or in the current folder");
    }
    path = path ? path : path_absolute(arena, tool);
    if (access(path, is_python ? R_OK : X_OK) != 0) {
        return FAIL_ERRNO(err, "--tool %s: cannot %s it", tool, is_python ? "read" : "execute");
    }
    if (is_python) {
        const char *python = path_find_program(arena, "python3");
        if (!python) {
            return FAIL(err, "--tool %s: python3, which runs it, is not in PATH", tool);
        }
        LIST_PUSH(arena, words, python);
    }
    LIST_PUSH(arena, words, path);
    return true;
}

static bool is_passed_over(const char *name, bool is_folder) {
    (void)is_folder;
    return strcmp(name, ".git") == 0 || strcmp(name, ".tare") == 0;
}

static bool is_matched(void *regex, const char *name) {
    return regex_search(regex, slice_of(name)) == REGEX_FOUND;
}

/* A link to a folder is no test, and is not followed, as in gvtester. */
static bool find_matching(struct catalog *catalog, const struct suite *suite,
                          const struct reader_options *options, string_list *files,
                          struct error *err) {
    struct arena *arena = &catalog->arena;
    struct regex *match =
        regex_compile(options->match ? options->match : DEFAULT_MATCH, REGEX_PYTHON, err);
    string_list all = {0};
    string_list links = {0};
    bool ok = (match || FAIL_AT(err, "--match")) &&
              (options->only_named ||
               path_walk(arena, suite->folder, is_passed_over, "tests", &all, &links, err));
    for (size_t i = 0; ok && i < all.count; i++) {
        const char *name = path_name(all.items[i]);
        enum regex_answer answer = regex_search(match, slice_of(name));
        ok = answer != REGEX_GAVE_UP ||
             FAIL(err, "--match backtracks past the limit on the file name %s", name);
        if (answer == REGEX_FOUND) {
            LIST_PUSH(arena, files, all.items[i]);
        }
    }
    links_name_unfollowed(catalog, suite, links, is_matched, match);
    regex_free(match);
    return ok;
}

static bool find_files(struct catalog *catalog, const struct suite *suite,
                       const struct reader_options *options, string_list *files,
                       struct error *err) {
    struct arena *arena = &catalog->arena;
    if (!path_is_folder(suite->path)) {
        LIST_PUSH(arena, files, path_name(suite->path));
        return true;
    }
    bool ok = find_matching(catalog, suite, options, files, err);
    for (size_t i = 0; i < options->named_files.count; i++) {
        const char *path = path_from(arena, suite->folder, options->named_files.items[i]);
        const char *below = path_below(suite->folder, path);
        if (options->only_named || (below && path_is_file(path))) {
            LIST_PUSH(arena, files, below ? below : path);
        }
    }
    strings_sort_unique(files);
    if (!ok || files->count || options->may_be_empty) {
        return ok;
    }
    if (options->match) {
        return FAIL(err, "no test is selected: --match '%s' matches no file name in %s",
                    options->match, suite->path);
    }
    return FAIL(err,
                "no tests in %s: no file is called kernel.cu, kernel.cl or *.misc; choose others "
                "with --match REGEX",
                suite->path);
}

static string_list code_names_of(const struct reader_options *options) {
    return options->code_names.count ? options->code_names : header_code_names();
}

static string_list names_for_reasons(struct arena *arena, string_list code_names) {
    string_list names = {0};
    for (size_t i = 0; i < code_names.count; i++) {
        LIST_PUSH(arena, &names, code_names.items[i][0] ? code_names.items[i] : "unnamed");
    }
    return names;
}

/** A file whose header cannot be read is still a test: one that is an error. */
static struct test *read_test(struct catalog *catalog, const struct suite *suite, const char *file,
                              string_list tool, const struct reader_options *options,
                              bool *names_code) {
    struct arena *arena = &catalog->arena;
    struct test *test = ARENA_NEW(arena, struct test, 1);
    const char *path = path_join(arena, suite->folder, file);
    const char *shown =
        path_is_folder(suite->path) ? path_join(arena, suite->path, file) : suite->path;
    *test = (struct test){.name = file, .place = path, .suite = suite};
    struct header header;
    struct error err;
    if (path_exists(path) && !path_is_file(path)) {
        test->error_reason = arena_format(arena, "%s is not a regular file", shown);
    } else if (!header_read(arena, path, path_tidy(arena, shown), code_names_of(options), &header,
                            &err)) {
        test->error_reason = arena_string(arena, err.message);
    } else {
        struct step step = {
            .folder = path_folder(arena, path), .output = OUTPUT_APART, .expect = header.expect};
        strings_extend(arena, &step.command, tool);
        strings_extend(arena, &step.command, header.arguments);
        strings_extend(arena, &step.command, options->tool_arguments);
        LIST_PUSH(arena, &step.command, path);
        LIST_PUSH(arena, &test->steps, step);
        *names_code |= header.names_code;
        if (header.indented_line) {
            catalog_warn(catalog,
                         "%s:%zu: this line is indented, so it ends the header and is no pattern",
                         path_tidy(arena, shown), header.indented_line);
        }
    }
    return test;
}

bool header_suite_fits(struct arena *arena, const char *path,
                       const struct reader_options *options) {
    (void)arena;
    (void)path;
    return options->tool != NULL;
}

bool header_suite_read(struct catalog *catalog, struct suite *suite,
                       const struct reader_options *options, struct error *err) {
    struct arena *arena = &catalog->arena;
    string_list tool = {0};
    string_list files = {0};
    if (options->interpreter) {
        STRINGS_ADD(arena, &tool, options->interpreter, options->tool);
    }
    if ((!options->interpreter && !find_tool(arena, options->tool, &tool, err)) ||
        !find_files(catalog, suite, options, &files, err)) {
        return false;
    }
    size_t first = catalog->tests.count;
    bool names_code = options->code_names.count > 0;
    for (size_t i = 0; i < files.count; i++) {
        struct test *test = read_test(catalog, suite, files.items[i], tool, options, &names_code);
        if (!catalog_add_test(catalog, test, test->name, err)) {
            return false;
        }
    }
    string_list names = names_for_reasons(arena, code_names_of(options));
    /* GPUVerify's names would mislead about another tool's codes, so they must be in use. */
    for (size_t i = first; names_code && i < catalog->tests.count; i++) {
        step_list steps = catalog->tests.items[i]->steps;
        for (size_t j = 0; j < steps.count; j++) {
            steps.items[j].expect.code_names = names;
        }
    }
    return true;
}
