#include "drivers/ci/cmake.h"

#include "base/number.h"
#include "base/text.h"
#include "drivers/ci/cache.h"
#include "drivers/ci/diagnostics.h"
#include "os/file.h"
#include "os/host.h"
#include "os/path_lookup.h"
#include "report/output.h"
#include "suites/ctest/settings.h"

extern const char flags_cmake[];

enum {
    USUAL_MOST_DIAGNOSTICS = 100
};

static const char INCLUDE[] = "CMAKE_PROJECT_INCLUDE_BEFORE";

bool cmake_check_programs(const struct project *project, struct error *err) {
    struct arena arena = {0};
    bool ok = (path_find_program(&arena, "cmake") ||
               FAIL(err, "cmake is not in PATH; install it, or load its module")) &&
              (!project->settings.clang_tidy || path_find_program(&arena, "clang-tidy") ||
               FAIL(err, "--clang-tidy: clang-tidy is not in PATH"));
    arena_destroy(&arena);
    string_list words = project->settings.cmake_words;
    for (size_t i = 0; ok && i < words.count; i++) {
        ok = !text_starts_with(words.items[i], "-C") || path_is_file(words.items[i] + 2) ||
             FAIL(err, "-C: there is no file %s", words.items[i] + 2);
    }
    return ok;
}

static string_list compiler_flags(struct arena *arena, const struct build_settings *settings) {
    const struct instrument_choice *instruments = &settings->instruments;
    string_list flags = {0};
    if (settings->coverage) {
        /* Without atomic counters, threads lose each other's counts. */
        STRINGS_ADD(arena, &flags, "--coverage", "-fprofile-update=atomic");
    }
    string_list sanitizers = strings_split(arena, instruments->sanitizer, ",");
    /* One by one, since nvcc would part them at a comma. */
    for (size_t i = 0; i < sanitizers.count; i++) {
        strings_format(arena, &flags, "-fsanitize=%s", sanitizers.items[i]);
    }
    if (instruments->sanitizer || instruments->memcheck || instruments->profile) {
        STRINGS_ADD(arena, &flags, "-g", "-fno-omit-frame-pointer");
    }
    return flags;
}

/* In a folder of its own: with no cache, CMake deletes the scripts in CMakeFiles. */
static const char *flags_script(struct arena *arena, const struct project *project) {
    return path_join(arena, project->settings.folder, "CMakeFiles/tare/flags.cmake");
}

/** What tare's own settings tell CMake. */
static string_list own_defines(struct arena *arena, const struct project *project) {
    const struct build_settings *settings = &project->settings;
    string_list flags = compiler_flags(arena, settings);
    string_list defines = {0};
    if (flags.count) {
        strings_format(arena, &defines, "TARE_FLAGS=%s", strings_join(arena, flags, ";"));
    }
    if (settings->lto) {
        LIST_PUSH(arena, &defines, "CMAKE_INTERPROCEDURAL_OPTIMIZATION=ON");
        LIST_PUSH(arena, &defines, "CMAKE_POLICY_DEFAULT_CMP0069=NEW");
    }
    if (settings->clang_tidy) {
        LIST_PUSH(arena, &defines, "CMAKE_C_CLANG_TIDY=clang-tidy");
        LIST_PUSH(arena, &defines, "CMAKE_CXX_CLANG_TIDY=clang-tidy");
    }
    if (defines.count) {
        strings_format(arena, &defines, "%s=%s", INCLUDE, flags_script(arena, project));
    }
    return defines;
}

void cmake_keep_include(struct arena *arena, struct project *project,
                        string_list preset_variables) {
    const char *entry = environment_find(preset_variables, INCLUDE);
    if (entry) {
        /* In front, so that the project's own wins. */
        string_list defines = STRINGS_NEW(arena, entry);
        strings_extend(arena, &defines, project->defines);
        project->defines = defines;
    }
}

string_list cmake_configure_command(struct arena *arena, const struct project *project) {
    const struct build_settings *settings = &project->settings;
    string_list words = STRINGS_NEW(arena, "cmake", "-S", project->source, "-B", settings->folder);
    if (settings->preset) {
        strings_format(arena, &words, "--preset=%s", settings->preset);
    }
    if (settings->preset && settings->presets_file) {
        strings_format(arena, &words, "--presets-file=%s",
                       path_absolute(arena, settings->presets_file));
    }
    if (settings->generator) {
        STRINGS_ADD(arena, &words, "-G", settings->generator);
    }
    string_list own = own_defines(arena, project);
    size_t first_define = words.count;
    for (size_t i = 0; i < project->defines.count; i++) {
        struct slice define = slice_of(project->defines.items[i]);
        /* tare's script takes the place of the project's, and reads it. */
        bool displaced = own.count && slice_take(&define, INCLUDE) && strchr(":=", define.data[0]);
        LIST_PUSH(arena, &words,
                  displaced ? arena_format(arena, "-DTARE_PROJECT_INCLUDE_BEFORE%s", define.data)
                            : arena_format(arena, "-D%s", project->defines.items[i]));
    }
    for (size_t i = 0; i < own.count; i++) {
        strings_format(arena, &words, "-D%s", own.items[i]);
    }
    string_list defines = {0};
    strings_extend(arena, &defines,
                   (string_list){words.items + first_define, words.count - first_define});
    bool changes_cache = false;
    for (size_t i = 0; i < settings->cmake_words.count; i++) {
        const char *word = settings->cmake_words.items[i];
        changes_cache |= text_starts_with_any(word, STRINGS("-C", "-U"));
        /* cache_reset() sees to that one. */
        STRINGS_ADD(arena, &words, strcmp(word, "--fresh") == 0 ? NULL : word);
    }
    /* CMake goes from left to right. So an initial cache sees each -D, and cannot undo it. */
    strings_extend(arena, &words, changes_cache ? defines : (string_list){0});
    return words;
}

const char *cmake_configuration(struct arena *arena, const struct project *project) {
    const struct build_settings *settings = &project->settings;
    const char *generator = ctest_read_cache(arena, settings->folder, "CMAKE_GENERATOR");
    if (!generator || !strstr(generator, "Multi-Config")) {
        return NULL;
    }
    const char *types = ctest_read_cache(arena, settings->folder, "CMAKE_CONFIGURATION_TYPES");
    return settings->type            ? settings->type
           : settings->configuration ? settings->configuration
           : types                   ? arena_copy(arena, types, strcspn(types, ";"))
                                     : "Debug";
}

const char *cmake_built_type(struct arena *arena, const struct project *project) {
    const struct build_settings *settings = &project->settings;
    const char *type = cmake_configuration(arena, project);
    type = type ? type : ctest_read_cache(arena, settings->folder, "CMAKE_BUILD_TYPE");
    return type && type[0] ? type : settings->type ? settings->type : settings->configuration;
}

string_list cmake_build_command(struct arena *arena, const struct project *project) {
    const struct build_settings *settings = &project->settings;
    unsigned jobs = settings->jobs ? settings->jobs : host_cpu_count();
    const char *type = settings->type            ? settings->type
                       : settings->configuration ? settings->configuration
                                                 : cmake_configuration(arena, project);
    string_list words = {0};
    /* Only what is compiled can warn. */
    STRINGS_ADD(arena, &words, "cmake", "--build", settings->folder, "--parallel",
                arena_format(arena, "%u", jobs), type ? "--config" : NULL, type,
                settings->cleans_first || settings->fails_on_warning ? "--clean-first" : NULL,
                settings->targets.count ? "--target" : NULL);
    strings_extend(arena, &words, settings->targets);
    strings_extend(arena, &words, settings->build_words);
    return words;
}

static bool feed(void *diagnostics, struct slice piece, struct error *err) {
    (void)err;
    diagnostics_feed(diagnostics, piece);
    return true;
}

static void release_regex(void *regex) {
    regex_free(regex);
}

static bool read_patterns(struct pipeline *pipeline, const char *name, regex_list *patterns,
                          struct error *err) {
    string_list sources = ctest_settings_list(&pipeline->settings, name);
    for (size_t i = 0; i < sources.count; i++) {
        struct regex *regex = regex_compile(sources.items[i], REGEX_CMAKE, err);
        if (!regex) {
            return FAIL_AT(err, "%s: %s", ctest_settings_find(&pipeline->settings, name)->place,
                           name);
        }
        arena_defer(pipeline->arena, release_regex, regex);
        LIST_PUSH(pipeline->arena, patterns, regex);
    }
    return true;
}

static size_t choose_most(const struct pipeline *pipeline, unsigned typed, const char *name) {
    const char *value = ctest_settings_value(&pipeline->settings, name);
    uint64_t most = 0;
    return typed                                                          ? typed
           : value && number_parse_whole(value, INT32_MAX, &most) && most ? most
                                                                          : USUAL_MOST_DIAGNOSTICS;
}

static bool start_diagnostics(struct pipeline *pipeline, struct stage *stage,
                              struct diagnostics *diagnostics, struct error *err) {
    const struct build_settings *settings = &pipeline->project->settings;
    *diagnostics = (struct diagnostics){
        .arena = pipeline->arena,
        .stage = stage,
        .source = pipeline->project->source,
        .folder = settings->folder,
        .most_errors =
            choose_most(pipeline, settings->most_errors, "CTEST_CUSTOM_MAXIMUM_NUMBER_OF_ERRORS"),
        .most_warnings = choose_most(pipeline, settings->most_warnings,
                                     "CTEST_CUSTOM_MAXIMUM_NUMBER_OF_WARNINGS"),
    };
    struct diagnostic_patterns *errors = &diagnostics->of_errors;
    struct diagnostic_patterns *warnings = &diagnostics->of_warnings;
    return stage->kind != STAGE_BUILD ||
           (read_patterns(pipeline, "CTEST_CUSTOM_ERROR_MATCH", &errors->matches, err) &&
            read_patterns(pipeline, "CTEST_CUSTOM_ERROR_EXCEPTION", &errors->exceptions, err) &&
            read_patterns(pipeline, "CTEST_CUSTOM_WARNING_MATCH", &warnings->matches, err) &&
            read_patterns(pipeline, "CTEST_CUSTOM_WARNING_EXCEPTION", &warnings->exceptions, err));
}

/* An error that the command has survived is no less than a warning. */
static void judge_warnings(struct pipeline *pipeline, struct stage *stage) {
    stage->fails_on_warning = pipeline->project->settings.fails_on_warning;
    if (stage->fails_on_warning && stage->result.status == STATUS_PASS &&
        (stage->warnings || stage->errors)) {
        stage->only_warned = true;
        pipeline_settle(pipeline, stage, STATUS_FAIL, "--fail-on-warning allows none");
    }
}

static void run_and_read(struct pipeline *pipeline, struct stage *stage, string_list command) {
    struct diagnostics diagnostics;
    struct error err;
    if (!start_diagnostics(pipeline, stage, &diagnostics, &err)) {
        pipeline_settle(pipeline, stage, STATUS_ERROR, err.message);
        return;
    }
    /* A compiler that speaks another language would hide its errors from the search. */
    struct step step = {.command = command,
                        .folder = path_absolute(pipeline->arena, "."),
                        .environment = STRINGS_NEW(pipeline->arena, "LANGUAGE=en")};
    pipeline_run(pipeline, stage, step, 0);
    if (!output_visit(&stage->result, 0, UINT64_MAX, feed, &diagnostics, &err)) {
        pipeline_settle(pipeline, stage, STATUS_ERROR, err.message);
    }
    /* The last line of a build that was interrupted is no error. */
    enum status status = stage->result.status;
    diagnostics_finish(&diagnostics, status_fails(status) && status != STATUS_NOT_RUN);
}

void cmake_configure(struct pipeline *pipeline, struct stage *stage) {
    struct arena *arena = pipeline->arena;
    const struct project *project = pipeline->project;
    string_list command = cmake_configure_command(arena, project);
    const char *script = flags_script(arena, project);
    struct error err;
    pipeline_show(pipeline, stage, slice_of(""));
    if (!cache_reset(pipeline, command, &err) || !file_write(script, slice_of(flags_cmake), &err)) {
        pipeline_settle(pipeline, stage, STATUS_ERROR, err.message);
        return;
    }
    run_and_read(pipeline, stage, command);
    if (!cache_remember(pipeline, command, stage->result.status == STATUS_PASS, &err)) {
        pipeline_settle(pipeline, stage, STATUS_ERROR, err.message);
    }
    judge_warnings(pipeline, stage);
}

void cmake_build(struct pipeline *pipeline, struct stage *stage) {
    run_and_read(pipeline, stage, cmake_build_command(pipeline->arena, pipeline->project));
    judge_warnings(pipeline, stage);
}
