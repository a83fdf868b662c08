#include "drivers/ci/cmake.h"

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
    return ok;
}

static string_list compiler_flags(struct arena *arena, const struct build_settings *settings) {
    const struct instrument_choice *instruments = &settings->instruments;
    string_list flags = {0};
    if (settings->coverage) {
        /* Without atomic counters, threads lose each other's counts. */
        STRINGS_ADD(arena, &flags, "--coverage", "-fprofile-update=atomic");
    }
    if (instruments->sanitizer) {
        strings_format(arena, &flags, "-fsanitize=%s", instruments->sanitizer);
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
    if (settings->generator) {
        STRINGS_ADD(arena, &words, "-G", settings->generator);
    }
    string_list own = own_defines(arena, project);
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
    return words;
}

const char *cmake_configuration(struct arena *arena, const struct project *project) {
    const struct build_settings *settings = &project->settings;
    const char *generator = ctest_read_cache(arena, settings->folder, "CMAKE_GENERATOR");
    if (!generator || !strstr(generator, "Multi-Config")) {
        return NULL;
    }
    const char *types = ctest_read_cache(arena, settings->folder, "CMAKE_CONFIGURATION_TYPES");
    return settings->type ? settings->type
           : types        ? arena_copy(arena, types, strcspn(types, ";"))
                          : "Debug";
}

string_list cmake_build_command(struct arena *arena, const struct project *project) {
    const struct build_settings *settings = &project->settings;
    unsigned jobs = settings->jobs ? settings->jobs : host_cpu_count();
    const char *type = settings->type ? settings->type : cmake_configuration(arena, project);
    return STRINGS_NEW(arena, "cmake", "--build", settings->folder, "--parallel",
                       arena_format(arena, "%u", jobs), type ? "--config" : NULL, type);
}

static bool feed(void *diagnostics, struct slice piece, struct error *err) {
    (void)err;
    diagnostics_feed(diagnostics, piece);
    return true;
}

static void run_and_read(struct pipeline *pipeline, struct stage *stage, string_list command) {
    const struct project *project = pipeline->project;
    const struct build_settings *settings = &project->settings;
    /* A compiler that speaks another language would hide its errors from the search. */
    struct step step = {.command = command,
                        .folder = path_absolute(pipeline->arena, "."),
                        .environment = STRINGS_NEW(pipeline->arena, "LANGUAGE=en")};
    pipeline_run(pipeline, stage, step, 0);
    struct diagnostics diagnostics = {
        .arena = pipeline->arena,
        .stage = stage,
        .source = project->source,
        .folder = settings->folder,
        .most_errors = settings->most_errors ? settings->most_errors : USUAL_MOST_DIAGNOSTICS,
        .most_warnings = settings->most_warnings ? settings->most_warnings : USUAL_MOST_DIAGNOSTICS,
    };
    struct error err;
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
    if (!cache_discard(pipeline, command, &err) ||
        !file_make_folders(path_folder(arena, script), &err) ||
        !file_write(script, slice_of(flags_cmake), &err)) {
        pipeline_settle(pipeline, stage, STATUS_ERROR, err.message);
        return;
    }
    run_and_read(pipeline, stage, command);
    if (stage->result.status == STATUS_PASS && !cache_remember(pipeline, command, &err)) {
        pipeline_settle(pipeline, stage, STATUS_ERROR, err.message);
    }
}

void cmake_build(struct pipeline *pipeline, struct stage *stage) {
    run_and_read(pipeline, stage, cmake_build_command(pipeline->arena, pipeline->project));
}
