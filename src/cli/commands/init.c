/* `tare init` */
#include "base/escape.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/path.h"
#include "base/shell.h"
#include "base/table.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/options/common.h"
#include "os/file.h"
#include "suites/gherkin/files.h"
#include "suites/project/survey.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <strings.h>
#include <unistd.h>

static const char USAGE[] =
    "Usage: tare init [OPTIONS] [FOLDER]\n"
    "\n"
    "Writes a short tare.lua for what FOLDER holds: a CMake project, Gherkin features,\n"
    "a header suite, scripts named tests/test*, or a Makefile's check or test. The\n"
    "default is \".\". It never replaces a file.\n";

enum {
    MOST_OPTIONS = 5
};

/* No option can be called so. */
static const char RESERVED[] = " help and break do else elseif end false for function goto if in "
                               "local nil not or repeat return then true until while ";

struct init_settings {
    struct common_settings common;
    const char *tool;
    bool prints;
};

#define AT(member) offsetof(struct init_settings, member)

static const struct option options[] = {
    {.help = "Options"},
    {"--tool", VALUE_REQUIRED, "PROGRAM", "what runs a header suite's tests, from FOLDER",
     option_set_path, AT(tool), RECORD_OTHER},
    {"--print", VALUE_NONE, NULL, "print the file instead of writing it", option_set_flag,
     AT(prints), RECORD_OTHER},
};

struct draft {
    struct arena *arena;
    struct survey survey;
    const char *tool;
    struct buffer text;
    string_list found; /**< What the file covers, for people. */
};

/** A Lua string on one line, which is also safe on a terminal. */
static const char *quoted(struct arena *arena, const char *text) {
    struct buffer out = {0};
    buffer_put(&out, '"');
    for (struct slice rest = slice_of(text); rest.length;) {
        uint32_t character = 0;
        size_t length = text_decode(rest, &character);
        if (!length || character < ' ' || escape_is_unsafe(character)) {
            buffer_format(&out, "\\%03u", (unsigned char)rest.data[0]);
            length = 1;
        } else {
            buffer_add(&out, character == '"' || character == '\\' ? "\\" : "");
            buffer_append(&out, rest.data, length);
        }
        rest = slice_from(rest, length);
    }
    buffer_put(&out, '"');
    return buffer_finish(&out, arena);
}

/** HEAT_USE_MPI of the project heat gives use_mpi. */
static const char *option_key(struct arena *arena, const char *project, const char *variable) {
    size_t length = strlen(project);
    bool has_prefix = strncasecmp(variable, project, length) == 0 && variable[length] == '_' &&
                      isalpha((unsigned char)variable[length + 1]);
    char *key = arena_string(arena, variable + (has_prefix ? length + 1 : 0));
    for (char *at = key; *at; at++) {
        *at = isalnum((unsigned char)*at) ? (char)tolower((unsigned char)*at) : '_';
    }
    return key;
}

/* As comments, because a declared option would always be passed, and so override a preset. */
static void add_options(struct draft *draft) {
    struct arena *arena = draft->arena;
    const struct survey *survey = &draft->survey;
    buffer_add(&draft->text, "\n-- CMake's options can be flags, given after `tare ci --`:\n"
                             "-- local opt = tare.options {\n");
    string_list keys = {0};
    for (size_t i = 0; i < survey->options.count && keys.count < MOST_OPTIONS; i++) {
        const struct cmake_option *option = &survey->options.items[i];
        const char *key = option_key(arena, survey->name, option->variable);
        if (!isalpha((unsigned char)key[0]) || strings_contain(keys, key) ||
            strstr(RESERVED, arena_format(arena, " %s ", key))) {
            continue;
        }
        LIST_PUSH(arena, &keys, key);
        buffer_format(&draft->text, "--   %s = { help = %s, define = %s%s },\n", key,
                      quoted(arena, option->help), quoted(arena, option->variable),
                      option->is_on ? ", default = true" : "");
    }
    buffer_add(&draft->text, "-- }\n");
}

static void add_project(struct draft *draft) {
    const struct survey *survey = &draft->survey;
    buffer_format(&draft->text, "tare.project { name = %s", quoted(draft->arena, survey->name));
    if (survey->has_cmake) {
        /* It would take the place of every preset's own. */
        if (survey->build_folder && !survey->has_presets) {
            buffer_format(&draft->text, ", build_dir = %s",
                          quoted(draft->arena, survey->build_folder));
        }
        LIST_PUSH(draft->arena, &draft->found, "CMake's tests");
    }
    buffer_add(&draft->text, " }\n\n");
}

static const char *common_folder(struct arena *arena, string_list files) {
    const char *folder = path_folder(arena, files.items[0]);
    for (size_t i = 1; i < files.count; i++) {
        while (strcmp(folder, ".") != 0 && !path_below(folder, files.items[i])) {
            folder = path_folder(arena, folder);
        }
    }
    return folder;
}

/** A pattern for their endings. Beside a kernel.cl lie files that it includes, so it is named. */
static const char *pattern_of(struct arena *arena, string_list files) {
    string_list names = {0};
    string_list patterns = {0};
    for (size_t i = 0; i < files.count; i++) {
        LIST_PUSH(arena, &names, path_name(files.items[i]));
    }
    for (size_t i = 0; i < names.count; i++) {
        const char *ending = strrchr(names.items[i], '.');
        bool is_whole = !ending || strncmp(names.items[i], "kernel.", strlen("kernel.")) == 0;
        struct buffer pattern = {0};
        buffer_add(&pattern, is_whole ? "^" : "");
        for (const char *at = is_whole ? names.items[i] : ending; *at; at++) {
            buffer_format(&pattern, "%s%c", ispunct((unsigned char)*at) ? "\\" : "", *at);
        }
        buffer_put(&pattern, '$');
        LIST_PUSH(arena, &patterns, buffer_finish(&pattern, arena));
    }
    strings_sort_unique(&patterns);
    return strings_join(arena, patterns, "|");
}

/* One suite of several top folders would take the sources beside them for tests too. */
static void write_header_suites(struct draft *draft, string_list files) {
    struct arena *arena = draft->arena;
    struct table by_top = {0};
    LIST(string_list *) groups = {0};
    bool is_flat = !strchr(files.items[0], '/');
    for (size_t i = 0; i < files.count; i++) {
        const char *top =
            is_flat ? "." : arena_copy(arena, files.items[i], strcspn(files.items[i], "/"));
        string_list *group = table_get(&by_top, top);
        if (!group) {
            group = ARENA_NEW(arena, string_list, 1);
            table_put(&by_top, top, group);
            LIST_PUSH(arena, &groups, group);
        }
        LIST_PUSH(arena, group, files.items[i]);
    }
    for (size_t i = 0; i < groups.count; i++) {
        const char *folder = quoted(arena, common_folder(arena, *groups.items[i]));
        buffer_format(&draft->text, "%stare.suite { %s%s%s, tool = %s, match = %s }\n",
                      draft->tool ? "" : "-- ", folder, groups.count > 1 ? ", name = " : "",
                      groups.count > 1 ? folder : "",
                      quoted(arena, draft->tool ? draft->tool : "./PROGRAM"),
                      quoted(arena, pattern_of(arena, *groups.items[i])));
    }
    table_destroy(&by_top);
}

static void add_header_suite(struct draft *draft) {
    struct arena *arena = draft->arena;
    string_list files = draft->survey.headers;
    const char *what =
        arena_format(arena, "%zu header test%s", files.count, number_plural(files.count));
    write_header_suites(draft, files);
    if (draft->tool) {
        LIST_PUSH(arena, &draft->found, what);
    } else {
        command_warn(arena_format(arena,
                                  "what looks like %s, such as %s, is only a comment in the file: "
                                  "name the program that runs them there, or with --tool",
                                  what, files.items[0]));
    }
}

static void add_features(struct draft *draft) {
    struct arena *arena = draft->arena;
    string_list paths = draft->survey.features;
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = quoted(arena, paths.items[i]);
        /* Two folders may hold files of one name. */
        bool needs_name = paths.count > 1 && !files_is_feature(paths.items[i]);
        buffer_format(&draft->text, "tare.suite { %s%s%s }\n", path, needs_name ? ", name = " : "",
                      needs_name ? path : "");
    }
    if (paths.count) {
        LIST_PUSH(arena, &draft->found, "Gherkin scenarios");
    }
}

static void add_tests(struct draft *draft) {
    struct arena *arena = draft->arena;
    const struct survey *survey = &draft->survey;
    size_t count = survey->scripts.count;
    for (size_t i = 0; i < count; i++) {
        const char *script = survey->scripts.items[i];
        buffer_format(&draft->text, "tare.test { name = %s, command = { %s } }\n",
                      quoted(arena, script), quoted(arena, script));
    }
    if (count) {
        LIST_PUSH(arena, &draft->found,
                  arena_format(arena, "%zu script%s", count, number_plural(count)));
    }
    for (size_t i = 0; i < survey->make_targets.count; i++) {
        const char *target = survey->make_targets.items[i];
        buffer_format(&draft->text,
                      "tare.test { name = \"%s\", command = \"make %s\", serial = true }\n", target,
                      target);
        LIST_PUSH(arena, &draft->found, arena_format(arena, "make %s", target));
    }
    if (survey->has_cmake || !draft->found.count) {
        buffer_add(&draft->text,
                   "-- tare.test { name = \"solve\", command = \"./solve plate.msh\", "
                   "budget = { seconds = 2 } }\n");
    }
}

static bool compose(struct draft *draft, const char *folder, struct error *err) {
    struct arena *arena = draft->arena;
    if (!path_is_folder(folder)) {
        return FAIL(err, "%s is not a folder", folder);
    }
    draft->survey = survey_folder(arena, path_absolute(arena, folder));
    const struct survey *survey = &draft->survey;
    if (!survey->has_cmake && path_exists(path_join(arena, folder, "CMakeCache.txt"))) {
        return FAIL(err,
                    "%s is a build folder, which `tare run` takes as it is; a tare.lua belongs "
                    "beside CMakeLists.txt",
                    path_absolute(arena, folder));
    }
    if (draft->tool && !survey->headers.count) {
        return FAIL(err, "--tool: no file below %s starts with a header such as //pass", folder);
    }
    if (survey->is_partial) {
        command_warn(
            arena_format(arena, "only the first %d files were looked at", SURVEY_MOST_FILES));
    }
    if (survey->passed_over.count) {
        command_warn(arena_format(arena,
                                  "%zu file%s named like tests, such as %s, cannot be executed; "
                                  "add a tare.test that runs them",
                                  survey->passed_over.count,
                                  number_plural(survey->passed_over.count),
                                  survey->passed_over.items[0]));
    }
    if (survey->cmake_below) {
        command_warn(arena_format(arena,
                                  "the CMake project in %s is left out; run `tare init` there",
                                  survey->cmake_below));
    }
    if (!draft->tool && path_is_file(path_join(arena, folder, "GPUVerify.py"))) {
        draft->tool = "./GPUVerify.py";
    }
    add_project(draft);
    add_features(draft);
    if (survey->headers.count) {
        add_header_suite(draft);
    }
    add_tests(draft);
    if (survey->options.count) {
        add_options(draft);
    }
    return true;
}

static bool create(const char *path, struct slice text, struct error *err) {
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0) {
        return errno == EEXIST
                   ? FAIL(err, "%s is there already; --print shows what tare would write", path)
                   : FAIL_ERRNO(err, "cannot write %s", path);
    }
    bool ok = file_write_all(fd, text);
    ok = (close(fd) == 0 && ok) || FAIL_ERRNO(err, "cannot write %s", path);
    if (!ok) {
        unlink(path);
    }
    return ok;
}

static int report(const struct draft *draft, const char *folder, const char *path) {
    struct buffer text = {0};
    buffer_add(&text, "Wrote ");
    escape_line(&text, slice_of(path));
    if (draft->found.count) {
        buffer_format(&text,
                      ", for %s.\nNext: ", strings_join(draft->arena, draft->found, " and "));
    } else {
        buffer_add(&text, ". It has no tests yet.\nAdd one, and then: ");
    }
    buffer_add(&text, draft->survey.has_cmake ? "tare ci" : "tare run");
    if (strcmp(folder, ".") != 0) {
        buffer_put(&text, ' ');
        shell_quote(&text, folder);
    }
    buffer_put(&text, '\n');
    return command_print(&text);
}

static int init(struct arena *arena, const struct init_settings *settings) {
    string_list operands = settings->common.arguments.operands;
    const char *folder = operands.count ? operands.items[0] : ".";
    const char *path = strcmp(folder, ".") == 0 ? "tare.lua" : path_join(arena, folder, "tare.lua");
    struct draft draft = {.arena = arena, .tool = settings->tool};
    struct error err;
    if (operands.count > 1 || settings->common.arguments.has_dashes) {
        return command_fail("`tare init` takes one folder");
    }
    if (!compose(&draft, folder, &err)) {
        return command_fail(err.message);
    }
    if (settings->prints) {
        return command_print(&draft.text);
    }
    bool ok = create(path, buffer_slice(&draft.text), &err);
    buffer_destroy(&draft.text);
    return ok ? report(&draft, folder, path) : command_fail(err.message);
}

int command_init(const char *program, string_list words) {
    (void)program;
    struct arena arena = {0};
    struct init_settings settings = {0};
    int code = EXIT_ALL_WELL;
    if (common_parse(&arena, USAGE, (option_table){options, COUNT_OF(options)}, words,
                     &settings.common, &code)) {
        code = init(&arena, &settings);
    }
    arena_destroy(&arena);
    return code;
}
