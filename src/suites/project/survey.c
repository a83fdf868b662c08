#include "suites/project/survey.h"

#include "base/text.h"
#include "os/path_lookup.h"
#include "os/text_file.h"
#include "suites/ctest/cmake_syntax.h"
#include "suites/formats.h"

#include <sys/stat.h>
#include <unistd.h>

enum {
    LARGEST_FILE = 16 << 20,
};

/** With LF line ends; "" if it cannot be read. */
static const char *read_text(struct arena *arena, const char *folder, const char *name) {
    const char *path = path_join(arena, folder, name);
    struct buffer saved = {0};
    struct buffer text = {0};
    if (path_is_file(path) && text_read_file(path, LARGEST_FILE, &saved, ERROR_IGNORED)) {
        for (struct slice rest = buffer_slice(&saved), line; text_next_line(&rest, &line);) {
            buffer_append(&text, line.data, line.length);
            buffer_put(&text, '\n');
        }
    }
    buffer_destroy(&saved);
    return buffer_finish(&text, arena);
}

/** NULL if there is no such argument, or if it takes a variable to know it. */
static const char *literal(struct arena *arena, const struct cmake_command *command, size_t index) {
    if (index >= command->arguments.count || command->unusual) {
        return NULL;
    }
    struct slice text = command->arguments.items[index].text;
    return memchr(text.data, '$', text.length) ? NULL : arena_copy(arena, text.data, text.length);
}

static void read_cmake(struct arena *arena, const char *folder, struct survey *survey) {
    struct cmake_parser parser = {slice_of(read_text(arena, folder, "CMakeLists.txt")), 1};
    struct cmake_command command;
    while (cmake_next_command(&parser, arena, &command, ERROR_IGNORED) && command.name) {
        const char *first = literal(arena, &command, 0);
        const char *help = literal(arena, &command, 1);
        const char *value = command.arguments.count > 2 ? literal(arena, &command, 2) : "OFF";
        if (first && strcmp(command.name, "project") == 0) {
            survey->name = first;
        } else if (first && help && value && strcmp(command.name, "option") == 0) {
            LIST_PUSH(arena, &survey->options,
                      (struct cmake_option){first, help, cmake_is_on(value)});
        }
    }
}

static bool is_built_from(struct arena *arena, const char *build, const char *source) {
    const char *home =
        text_after(read_text(arena, build, "CMakeCache.txt"), "\nCMAKE_HOME_DIRECTORY:INTERNAL=");
    return home && path_is_same(arena_copy(arena, home, strcspn(home, "\n")), source);
}

static bool has_target(const char *makefile, const char *target) {
    for (struct slice rest = slice_of(makefile), line; text_next_line(&rest, &line);) {
        size_t colon = strcspn(line.data, ":=#\n");
        if (line.data[0] == '\t' || line.data[colon] != ':' ||
            line.data[colon + strspn(line.data + colon, ":")] == '=') {
            continue;
        }
        for (size_t at = 0, length; at < colon; at += length + 1) {
            length = strcspn(line.data + at, " \t:");
            if (length == strlen(target) && strncmp(line.data + at, target, length) == 0) {
                return true;
            }
        }
    }
    return false;
}

static string_list find_make_targets(struct arena *arena, const char *folder) {
    static const char *const names[] = {"GNUmakefile", "makefile", "Makefile"};
    static const char *const targets[] = {"check", "test"};
    const char *text = "";
    for (size_t i = 0; !text[0] && i < COUNT_OF(names); i++) {
        text = read_text(arena, folder, names[i]);
    }
    string_list found = {0};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        if (has_target(text, targets[i])) {
            LIST_PUSH(arena, &found, targets[i]);
        }
    }
    return found;
}

static bool is_named_as_test(const char *below) {
    return text_starts_with_any(below, STRINGS("tests/", "test/")) &&
           text_starts_with(path_name(below), "test");
}

static void add_file(struct arena *arena, const char *path, const char *below,
                     struct survey *survey) {
    /* From the last row on, since the first takes any file that it is given a tool for. */
    for (size_t i = suite_format_count; i--;) {
        if (suite_formats[i].is_test_file && suite_formats[i].is_test_file(path)) {
            LIST_PUSH(arena, &survey->by_format[i], below);
            return;
        }
    }
    if (is_named_as_test(below) && access(path, X_OK) == 0) {
        LIST_PUSH(arena, &survey->scripts, below);
    } else if (is_named_as_test(below) &&
               (text_ends_with(below, ".py") || text_ends_with(below, ".sh"))) {
        LIST_PUSH(arena, &survey->passed_over, below);
    } else if (strchr(below, '/') && strcmp(path_name(below), "CMakeLists.txt") == 0 &&
               !survey->cmake_below) {
        survey->cmake_below = path_folder(arena, below);
    }
}

/* Build trees hold copies of tests and other people's code. "*" passes over hidden entries. */
static void walk(struct arena *arena, const char *root, struct survey *survey) {
    string_list paths = path_glob(arena, root, "*");
    for (size_t i = 0; i < paths.count && i < SURVEY_MOST_FILES; i++) {
        const char *path = paths.items[i];
        const char *below = path_below(root, path);
        struct stat status;
        if (!below || lstat(path, &status) != 0 || strcmp(path_name(path), "node_modules") == 0 ||
            (S_ISDIR(status.st_mode) && path_exists(path_join(arena, path, "pyvenv.cfg")))) {
            continue;
        }
        if (!S_ISDIR(status.st_mode)) {
            if (path_is_file(path)) {
                add_file(arena, path, below, survey);
            }
        } else if (!path_exists(path_join(arena, path, "CMakeCache.txt"))) {
            strings_extend(arena, &paths, path_glob(arena, path, "*"));
        } else if ((!survey->build_folder || strcmp(below, "build") == 0) &&
                   is_built_from(arena, path, root)) {
            survey->build_folder = below;
        }
    }
    survey->is_partial = paths.count > SURVEY_MOST_FILES;
}

struct survey survey_folder(struct arena *arena, const char *folder) {
    struct survey survey = {
        .name = path_name(folder),
        .by_format = ARENA_NEW(arena, string_list, suite_format_count),
        .has_cmake = path_is_file(path_join(arena, folder, "CMakeLists.txt")),
        .has_presets = path_is_file(path_join(arena, folder, "CMakePresets.json")) ||
                       path_is_file(path_join(arena, folder, "CMakeUserPresets.json")),
    };
    walk(arena, folder, &survey);
    if (survey.has_cmake) {
        /* CMake declares those that are tests. */
        survey.scripts = survey.passed_over = (string_list){0};
        survey.cmake_below = NULL;
        read_cmake(arena, folder, &survey);
    } else {
        survey.make_targets = find_make_targets(arena, folder);
    }
    if (survey.has_cmake && is_built_from(arena, folder, folder)) {
        survey.build_folder = ".";
    }
    return survey;
}
