#include "drivers/gvtester/results.h"

#include "base/signal_name.h"
#include "base/table.h"
#include "base/text.h"
#include "suites/header/header.h"

const char *gv_code_name(struct arena *arena, int code) {
    string_list names = header_code_names();
    if (code < 0) {
        return arena_string(arena, signal_name_of(-code).text);
    }
    if ((size_t)code < names.count) {
        return names.items[code];
    }
    return code == KERNEL_REGEX_MISMATCH ? "REGEX_MISMATCH_ERROR" : arena_format(arena, "%d", code);
}

static void add_python_list(struct buffer *text, string_list words) {
    buffer_put(text, '[');
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        char quote = (char)(strchr(word, '\'') && !strchr(word, '"') ? '"' : '\'');
        buffer_format(text, "%s%c", i ? ", " : "", quote);
        for (; *word; word++) {
            if (*word == '\n' || *word == '\t' || *word == '\r') {
                buffer_add(text, *word == '\n' ? "\\n" : *word == '\t' ? "\\t" : "\\r");
            } else {
                buffer_format(text, "%s%c", *word == quote || *word == '\\' ? "\\" : "", *word);
            }
        }
        buffer_put(text, quote);
    }
    buffer_put(text, ']');
}

const char *gv_describe(struct arena *arena, const struct kernel *kernel) {
    struct buffer text = {0};
    bool was_run = kernel->passed != MAYBE_NONE;
    buffer_format(&text, "GPUVerifyTestKernel:\nFull Path:%s\nExpected exit code:%s\nCmdArgs: ",
                  kernel->path, gv_code_name(arena, kernel->expected));
    add_python_list(&text, kernel->arguments);
    buffer_put(&text, '\n');
    if (was_run) {
        buffer_format(
            &text,
            "Kernel has been executed.\nPassed: %s\nActual result:%s\nGPUVerify return code:%s\n",
            kernel->passed == MAYBE_TRUE ? "True" : "False", gv_code_name(arena, kernel->returned),
            gv_code_name(arena, kernel->tool_returned));
    }
    buffer_add(&text, !kernel->patterns.count ? "No regular expressions.\n"
                      : was_run               ? "Regular expression matching:\n"
                                              : "");
    for (size_t i = 0; i < kernel->patterns.count; i++) {
        const struct kernel_pattern *pattern = &kernel->patterns.items[i];
        const char *outcome = pattern->matched == MAYBE_TRUE ? " : MATCHED" : " : FAILED TO MATCH";
        buffer_format(&text, "%s\"%s\"%s\n", was_run ? "" : "Regex:", pattern->source,
                      was_run ? outcome : "");
    }
    buffer_add(&text, was_run ? "" : "Kernel has not yet been executed.\n");
    return buffer_finish(&text, arena);
}

void gv_summarise(struct gv_logger *logger, kernel_list kernels) {
    size_t opencl = 0;
    size_t outcomes[MAYBE_TRUE + 1] = {0};
    size_t expected_failures = 0;
    for (size_t i = 0; i < kernels.count; i++) {
        const struct kernel *kernel = &kernels.items[i];
        opencl += text_ends_with(kernel->path, "cl");
        outcomes[kernel->passed]++;
        expected_failures += kernel->passed == MAYBE_TRUE && kernel->returned != 0;
    }
    gv_print(
        logger,
        GV_BAR
        "\n\nSummary:\n# of tests:%zu\n# OpenCL kernels:%zu\n# CUDA kernels:%zu\n# of passes:%zu\n"
        "# of expected failures (xfail):%zu\n# of unexpected failures:%zu\n# of tests "
        "skipped:%zu\n\n" GV_BAR "\n",
        kernels.count, opencl, kernels.count - opencl, outcomes[MAYBE_TRUE] - expected_failures,
        expected_failures, outcomes[MAYBE_FALSE], outcomes[MAYBE_NONE]);
}

static const char *canonical_path(struct gv_logger *logger, struct arena *arena, const char *path,
                                  const char *prefix) {
    const char *canonical = kernel_canonical_path(arena, path, prefix);
    if (!canonical) {
        gv_log(logger, GV_ERROR,
               "CanonicalisationError : Cannot construct a canonical path from \"%s\" using prefix "
               "\"%s\"",
               path, prefix);
    }
    return canonical;
}

void gv_dump(struct gv_logger *logger, kernel_list kernels, const char *prefix) {
    struct arena arena = {0};
    gv_summarise(logger, kernels);
    gv_print(logger, "Printing results of %zu tests\n", kernels.count);
    for (size_t i = 0; i < kernels.count; i++, arena_reset(&arena)) {
        const char *name = canonical_path(logger, &arena, kernels.items[i].path, prefix);
        gv_print(logger, "\n" GV_BAR "\nTest:%s\n%s\n" GV_BAR "\n",
                 name ? name : " No canonical name", gv_describe(&arena, &kernels.items[i]));
    }
    arena_destroy(&arena);
}

/** Like a Python dictionary: the names in the order of their first use, each with its last kernel.
 */
struct side {
    const char *name;
    string_list names;
    struct table kernels;
};

static struct side index_side(struct gv_logger *logger, struct arena *arena,
                              struct gv_results results, const char *prefix) {
    struct side side = {.name = results.name};
    for (size_t i = 0; i < results.kernels.count; i++) {
        struct kernel *kernel = &results.kernels.items[i];
        const char *name = canonical_path(logger, arena, kernel->path, prefix);
        name = name ? name : kernel->path;
        if (!table_put(&side.kernels, name, kernel)) {
            LIST_PUSH(arena, &side.names, name);
        }
    }
    return side;
}

struct differences {
    size_t changed;
    size_t missing;
    size_t added;
    struct gv_comparison verdict;
};

static void compare_old_tests(struct gv_logger *logger, struct arena *arena, const struct side *old,
                              const struct side *new, struct differences *found) {
    for (size_t i = 0; i < old->names.count; i++) {
        const char *name = old->names.items[i];
        const struct kernel *before = table_get(&old->kernels, name);
        const struct kernel *after = table_get(&new->kernels, name);
        if (!after) {
            gv_log(logger, GV_WARNING, "Test \"%s\" present in \"%s\" was missing from \"%s\"",
                   name, old->name, new->name);
            found->missing++;
            found->verdict.is_worse = true;
        } else if (before->passed != after->passed) {
            gv_log(logger, GV_WARNING, GV_BAR);
            gv_log(logger, GV_WARNING,
                   "Test \"%s\" result has changed.\nTest \"%s\" from \"%s\":\n\n%s\nTest \"%s\" "
                   "from \"%s\"\n%s",
                   name, name, old->name, gv_describe(arena, before), name, new->name,
                   gv_describe(arena, after));
            found->changed++;
            found->verdict.is_worse |= before->passed == MAYBE_TRUE;
            found->verdict.new_failures +=
                before->passed == MAYBE_NONE && after->passed == MAYBE_FALSE;
        } else if (before->passed == MAYBE_FALSE && before->returned != after->returned) {
            gv_log(logger, GV_WARNING,
                   "Test \"%s\" still fails, but with another code: %s in \"%s\", %s in \"%s\"",
                   name, gv_code_name(arena, before->returned), old->name,
                   gv_code_name(arena, after->returned), new->name);
        }
    }
}

static void compare_new_tests(struct gv_logger *logger, const struct side *old,
                              const struct side *new, struct differences *found) {
    for (size_t i = 0; i < new->names.count; i++) {
        const char *name = new->names.items[i];
        if (!table_get(&old->kernels, name)) {
            const struct kernel *kernel = table_get(&new->kernels, name);
            gv_log(logger, GV_WARNING,
                   "Test \"%s\" was executed in \"%s\" but was not present in \"%s\"", name,
                   new->name, old->name);
            found->added++;
            found->verdict.new_failures += kernel->passed == MAYBE_FALSE;
        }
    }
}

static const char *relation(const struct differences *found) {
    if (found->verdict.is_worse) {
        return found->added || found->missing ? "!=" : ">";
    }
    return found->changed || found->added ? "<" : "=";
}

struct gv_comparison gv_compare(struct gv_logger *logger, struct gv_results old_results,
                                struct gv_results new_results, const char *prefix) {
    struct arena arena = {0};
    struct differences found = {0};
    gv_log(logger, GV_INFO, "Performing comparison of \"%s\" run and the run recorded in \"%s\"",
           new_results.name, old_results.name);
    struct side old = index_side(logger, &arena, old_results, prefix);
    struct side new = index_side(logger, &arena, new_results, prefix);
    gv_log(logger, GV_INFO, "\"%s\" has %zu test(s)", old.name, old.names.count);
    gv_log(logger, GV_INFO, "\"%s\" has %zu test(s)", new.name, new.names.count);
    compare_old_tests(logger, &arena, &old, &new, &found);
    gv_log(logger, GV_INFO, GV_BAR "\n");
    compare_new_tests(logger, &old, &new, &found);
    gv_log(logger, GV_INFO, GV_BAR "\n");
    gv_log(
        logger, GV_INFO,
        "Summary:\n# of changed tests:%zu\n# of missing tests:%zu\n"
        "The above is number of tests in \"%s\" that aren't present in \"%s\"\n# of new tests:%zu\n"
        "The above is number of tests in \"%s\" that aren't present in \"%s\"",
        found.changed, found.missing, old.name, new.name, found.added, new.name, old.name);
    gv_log(logger, GV_INFO, "%s %s %s", old.name, relation(&found), new.name);
    table_destroy(&old.kernels);
    table_destroy(&new.kernels);
    arena_destroy(&arena);
    return found.verdict;
}
