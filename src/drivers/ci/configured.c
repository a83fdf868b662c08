#include "drivers/ci/configured.h"

#include "base/shell.h"
#include "drivers/ci/cache.h"
#include "drivers/ci/cmake.h"
#include "report/secret.h"
#include "suites/ctest/cmake_syntax.h"

/** The command as it may be stored and shown. It is read back from its quoted form, which spells
 *  control characters its own way. */
static const char *without_secrets(struct arena *arena, const char *line) {
    string_list command = {0};
    shell_split(arena, line, &command, ERROR_IGNORED);
    return shell_line(arena, secret_hide_in_words(arena, command));
}

bool configured_check_same(struct arena *arena, struct project *project, string_list command,
                           struct error *err) {
    const char *folder = project->settings.folder;
    const char *actual = cache_command(arena, folder);
    if (!actual) {
        strings_format(arena, &project->notes,
                       "the cache in %s has changed since this run configured it", folder);
        return true;
    }
    actual = without_secrets(arena, actual);
    return strcmp(actual, without_secrets(arena, shell_line(arena, command))) == 0 ||
           FAIL(err,
                "since the run was made, %s has been configured anew, by `%s`; add the stages "
                "configure and build, or give each run its own --build-dir",
                folder, actual);
}

/** The options of a command that configures, with each compiler flag as one. A checker or a
 * profiler can do without its flags, and a multi-config folder has every type. */
static string_list list_options(struct arena *arena, string_list command, bool has_all_types) {
    string_list all = {0};
    for (size_t i = CMAKE_WORDS_OF_PLACES; i < command.count; i++) {
        struct slice word = slice_of(command.items[i]);
        if (slice_take(&word, "-DTARE_FLAGS=")) {
            cmake_split_list(arena, word.data, &all);
        } else if (!strstr(word.data, "_PROJECT_INCLUDE_BEFORE") &&
                   !(has_all_types && slice_take(&word, "-DCMAKE_BUILD_TYPE"))) {
            LIST_PUSH(arena, &all, command.items[i]);
        }
    }
    string_list options = {0};
    for (size_t i = 0; i < all.count; i++) {
        if (strcmp(all.items[i], "-g") != 0 &&
            strcmp(all.items[i], "-fno-omit-frame-pointer") != 0) {
            LIST_PUSH(arena, &options, all.items[i]);
        }
    }
    return options;
}

static string_list without(struct arena *arena, string_list words, string_list others) {
    string_list rest = {0};
    for (size_t i = 0; i < words.count; i++) {
        if (!strings_contain(others, words.items[i])) {
            LIST_PUSH(arena, &rest, words.items[i]);
        }
    }
    return rest;
}

/* Both commands are read back from their quoted form, which spells control characters its own way.
 */
static string_list read_options(struct arena *arena, const struct project *project,
                                const char *line) {
    string_list command = {0};
    shell_split(arena, line, &command, ERROR_IGNORED);
    return list_options(arena, command, cmake_configuration(arena, project) != NULL);
}

bool configured_check_options(struct arena *arena, struct project *project, struct error *err) {
    const char *folder = project->settings.folder;
    const char *command = cache_command(arena, folder);
    string_list asked =
        read_options(arena, project, shell_line(arena, cmake_configure_command(arena, project)));
    string_list actual = read_options(arena, project, command ? command : "");
    string_list lacking = secret_hide_in_words(arena, without(arena, asked, actual));
    string_list further = secret_hide_in_words(arena, without(arena, actual, asked));
    if (!cache_check_owner(arena, project, err)) {
        return false;
    }
    if (lacking.count && command) {
        return FAIL(err,
                    "%s was configured without %s; add the stages configure and build, or take "
                    "over an earlier run's options with --continue",
                    folder, shell_line(arena, lacking));
    }
    if (lacking.count || further.count) {
        LIST_PUSH(arena, &project->notes,
                  command ? arena_format(arena, "%s was also configured with %s", folder,
                                         shell_line(arena, further))
                          : arena_format(
                                arena,
                                "tare did not configure %s, so it may have been built without %s",
                                folder, shell_line(arena, lacking)));
    }
    return true;
}
