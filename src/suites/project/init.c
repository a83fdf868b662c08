#include "suites/project/init.h"

#include "base/number.h"
#include "os/path_lookup.h"
#include "suites/formats.h"
#include "suites/project/survey.h"

#include <ctype.h>
#include <strings.h>

enum {
    MOST_OPTIONS = 5
};

/* No option can be called so. */
static const char RESERVED[] = " help and break do else elseif end false for function goto if in "
                               "local nil not or repeat return then true until while ";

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
static void add_options(struct draft *draft, const struct survey *survey) {
    struct arena *arena = draft->arena;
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
                      draft_quote(arena, option->help), draft_quote(arena, option->variable),
                      option->is_on ? ", default = true" : "");
    }
    buffer_add(&draft->text, "-- }\n");
}

static void add_project(struct draft *draft, const struct survey *survey) {
    buffer_format(&draft->text, "tare.project { name = %s",
                  draft_quote(draft->arena, survey->name));
    if (survey->has_cmake) {
        /* It would take the place of every preset's own. */
        if (survey->build_folder && !survey->has_presets) {
            buffer_format(&draft->text, ", build_dir = %s",
                          draft_quote(draft->arena, survey->build_folder));
        }
        LIST_PUSH(draft->arena, &draft->found, "CMake's tests");
    }
    buffer_add(&draft->text, " }\n\n");
}

static void add_tests(struct draft *draft, const struct survey *survey) {
    struct arena *arena = draft->arena;
    size_t count = survey->scripts.count;
    for (size_t i = 0; i < count; i++) {
        const char *script = survey->scripts.items[i];
        buffer_format(&draft->text, "tare.test { name = %s, command = { %s } }\n",
                      draft_quote(arena, script), draft_quote(arena, script));
    }
    if (count) {
        strings_format(arena, &draft->found, "%zu script%s", count, number_plural(count));
    }
    for (size_t i = 0; i < survey->make_targets.count; i++) {
        const char *target = survey->make_targets.items[i];
        buffer_format(&draft->text,
                      "tare.test { name = \"%s\", command = \"make %s\", serial = true }\n", target,
                      target);
        strings_format(arena, &draft->found, "make %s", target);
    }
    if (survey->has_cmake || !draft->found.count) {
        buffer_add(&draft->text,
                   "-- tare.test { name = \"solve\", command = \"./solve plate.msh\", "
                   "budget = { seconds = 2 } }\n");
    }
}

static void warn_of_omissions(struct draft *draft, const struct survey *survey) {
    struct arena *arena = draft->arena;
    string_list passed_over = survey->passed_over;
    if (survey->is_partial) {
        strings_format(arena, &draft->warnings, "only the first %d files were looked at",
                       SURVEY_MOST_FILES);
    }
    if (passed_over.count) {
        strings_format(arena, &draft->warnings,
                       "%zu file%s named like tests, such as %s, cannot be executed; "
                       "add a tare.test that runs them",
                       passed_over.count, number_plural(passed_over.count), passed_over.items[0]);
    }
    if (survey->cmake_below) {
        strings_format(arena, &draft->warnings,
                       "the CMake project in %s is left out; run `tare init` there",
                       survey->cmake_below);
    }
}

bool project_draft(struct draft *draft, struct error *err) {
    struct arena *arena = draft->arena;
    if (!path_is_folder(draft->folder)) {
        return FAIL(err, "%s is not a folder", draft->folder);
    }
    const char *folder = path_absolute(arena, draft->folder);
    struct survey survey = survey_folder(arena, folder);
    if (!survey.has_cmake && path_exists(path_join(arena, folder, "CMakeCache.txt"))) {
        return FAIL(err,
                    "%s is a build folder, which `tare run` takes as it is; a tare.lua belongs "
                    "beside CMakeLists.txt",
                    folder);
    }
    draft->needs_build = survey.has_cmake;
    warn_of_omissions(draft, &survey);
    add_project(draft, &survey);
    for (size_t i = suite_format_count; i--;) {
        if (suite_formats[i].draft && !suite_formats[i].draft(draft, survey.by_format[i], err)) {
            return false;
        }
    }
    add_tests(draft, &survey);
    if (survey.options.count) {
        add_options(draft, &survey);
    }
    return true;
}
