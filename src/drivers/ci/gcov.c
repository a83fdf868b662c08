#include "drivers/ci/gcov.h"

#include "base/shell.h"
#include "base/text.h"
#include "drivers/ci/gcov_text.h"
#include "drivers/ci/kept_sources.h"
#include "drivers/ci/lcov.h"
#include "drivers/ci/source_path.h"
#include "os/file.h"
#include "os/interrupt.h"
#include "os/path_lookup.h"
#include "os/regex_search.h"
#include "store/coverage.h"
#include "store/own_source.h"
#include "suites/ctest/settings.h"

#include <fts.h>
#include <stdlib.h>

enum {
    FILES_AT_ONCE = 16,
};

struct collector {
    struct pipeline *pipeline;
    const char *since;
    struct coverage coverage;
    LIST(struct regex *) excluded;
    bool has_sources; /**< gcov has named some, wanted or not. */
};

static bool compile_patterns(struct collector *collector, struct arena *arena, string_list sources,
                             struct error *err) {
    for (size_t i = 0; i < sources.count; i++) {
        struct regex *regex = regex_compile(sources.items[i], REGEX_CMAKE, err);
        if (!regex) {
            return FAIL_AT(err, "a pattern of files to leave out of coverage");
        }
        LIST_PUSH(arena, &collector->excluded, regex);
    }
    return true;
}

static void collector_destroy(struct collector *collector) {
    for (size_t i = 0; i < collector->excluded.count; i++) {
        regex_free(collector->excluded.items[i]);
    }
    coverage_destroy(&collector->coverage);
}

bool gcov_check_patterns(const struct project *project, struct error *err) {
    struct collector collector = {0};
    bool ok = compile_patterns(&collector, &collector.coverage.arena,
                               project->settings.coverage_exclude, err);
    collector_destroy(&collector);
    return ok;
}

/** A value that CMake found out about the build's compiler: "_ID", "_VERSION", or "" for its path.
 */
static const char *compiler_fact(struct arena *arena, const char *folder, const char *suffix) {
    static const char *const languages[] = {"CXX", "C", "Fortran"};
    for (size_t i = 0; i < COUNT_OF(languages); i++) {
        string_list files = path_glob(
            arena, folder, arena_format(arena, "CMakeFiles/*/CMake%sCompiler.cmake", languages[i]));
        const char *key = arena_format(arena, "set(CMAKE_%s_COMPILER%s \"", languages[i], suffix);
        const char *rest =
            files.count ? ctest_read_setting(arena, folder, files.items[files.count - 1], key)
                        : NULL;
        if (rest) {
            return arena_copy(arena, rest, strcspn(rest, "\""));
        }
    }
    return "";
}

/* Each version of a compiler writes notes that only its own gcov reads. */
string_list gcov_command(struct arena *arena, const struct project *project) {
    const char *folder = project->settings.folder;
    const char *version = compiler_fact(arena, folder, "_VERSION");
    const char *compiler = compiler_fact(arena, folder, "");
    bool is_clang = strstr(compiler_fact(arena, folder, "_ID"), "Clang") != NULL;
    const char *name = is_clang ? "llvm-cov" : "gcov";
    const char *numbered =
        arena_format(arena, "%s-%.*s", name, (int)strcspn(version, "."), version);
    const char *beside = path_join(arena, path_folder(arena, compiler), name);
    const char *program = path_find_program(arena, numbered)    ? numbered
                          : compiler[0] && path_is_file(beside) ? beside
                                                                : name;
    string_list words = {0};
    const char *chosen = getenv("GCOV");
    if (!chosen || !shell_split(arena, chosen, &words, ERROR_IGNORED) || !words.count) {
        words = STRINGS_NEW(arena, program, is_clang ? "gcov" : NULL);
    }
    return STRINGS_ADD(arena, &words, "--stdout", "-b", "-c", "-m");
}

/** The files with that ending in the folders where CMake has its objects made. */
static string_list find_files(struct arena *arena, const char *folder, const char *ending) {
    string_list found = {0};
    char *roots[] = {(char *)folder, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        const char *objects = strstr(entry->fts_path + strlen(folder), "CMakeFiles/");
        if (entry->fts_info == FTS_D && entry->fts_level > 0 &&
            path_exists(path_join(arena, entry->fts_path, "CMakeCache.txt"))) {
            fts_set(walk, entry, FTS_SKIP);
        } else if (entry->fts_info == FTS_F && objects && strstr(objects, ".dir/") &&
                   text_ends_with(entry->fts_name, ending)) {
            LIST_PUSH(arena, &found, arena_string(arena, entry->fts_path));
        }
    }
    if (walk) {
        fts_close(walk);
    }
    strings_sort_unique(&found);
    return found;
}

bool gcov_reset(struct pipeline *pipeline, struct error *err) {
    string_list counts = find_files(pipeline->arena, pipeline->project->settings.folder, ".gcda");
    for (size_t i = 0; i < counts.count; i++) {
        if (!file_remove_tree(counts.items[i], err)) {
            return false;
        }
    }
    return true;
}

/* Cleaning leaves the notes of an object that these options no longer build. */
static string_list find_notes(struct arena *arena, const char *folder) {
    string_list all = find_files(arena, folder, ".gcno");
    string_list notes = {0};
    for (size_t i = 0; i < all.count; i++) {
        int stem = (int)(strlen(all.items[i]) - strlen(".gcno"));
        if (path_exists(arena_format(arena, "%.*s.o", stem, all.items[i]))) {
            LIST_PUSH(arena, &notes, all.items[i]);
        }
    }
    return notes;
}

static const char *choose_source(void *context, const char *source) {
    struct collector *collector = context;
    const struct project *project = collector->pipeline->project;
    struct arena *arena = &collector->coverage.arena;
    collector->has_sources = true;
    const char *path = path_from(arena, project->settings.folder, source);
    for (size_t i = 0; i < collector->excluded.count; i++) {
        if (regex_search(collector->excluded.items[i], slice_of(path)) == REGEX_FOUND) {
            return NULL;
        }
    }
    return source_path_below(arena, project->source, path);
}

static bool count_lines(struct collector *collector, struct stage *stage, struct error *err) {
    struct pipeline *pipeline = collector->pipeline;
    struct arena *arena = pipeline->arena;
    const char *folder = pipeline->project->settings.folder;
    string_list notes = find_notes(arena, folder);
    stage->result.command = gcov_command(arena, pipeline->project);
    stage->result.cwd = folder;
    bool ok = notes.count || FAIL(err, "nothing in %s was compiled for coverage", folder);
    const char *program = stage->result.command.items[0];
    ok = ok &&
         (strchr(program, '/') || path_find_program(arena, program) ||
          FAIL(err, "there is no %s in PATH; $GCOV names the program that counts lines", program));
    for (size_t done = 0; ok && done < notes.count; done += FILES_AT_ONCE) {
        size_t left = notes.count - done;
        string_list command = {0};
        strings_extend(arena, &command, stage->result.command);
        strings_extend(
            arena, &command,
            (string_list){notes.items + done, left < FILES_AT_ONCE ? left : FILES_AT_ONCE});
        pipeline_show(pipeline, stage,
                      slice_of(arena_format(arena, "%zu of %zu objects", done, notes.count)));
        struct buffer text = {0};
        ok = (!interrupt_signal() || FAIL(err, "interrupted")) &&
             pipeline_ask(pipeline, folder, command, &text, err);
        gcov_text_read(&(struct gcov_reader){&collector->coverage, choose_source, collector},
                       buffer_slice(&text));
        buffer_destroy(&text);
    }
    return ok;
}

/** Keeps the files that have code, and lists them in the stage. */
static void tabulate(struct collector *collector, struct stage *stage) {
    struct coverage *coverage = &collector->coverage;
    struct arena *arena = collector->pipeline->arena;
    size_t kept = 0;
    coverage_sort(coverage);
    for (size_t i = 0; i < coverage->files.count; i++) {
        struct coverage_file *file = coverage->files.items[i];
        file->source = own_source_read(
            &coverage->arena, path_join(arena, collector->pipeline->project->source, file->path),
            COVERAGE_LARGEST_SOURCE);
        gcov_text_exclude(file);
        struct covered_file row = coverage_row(arena, file);
        if (row.lines) {
            coverage->files.items[kept++] = file;
            LIST_PUSH(arena, &stage->covered_files, row);
        }
    }
    coverage->files.count = kept;
}

static bool collect(struct collector *collector, struct stage *stage, const char *lcov_path,
                    struct error *err) {
    struct pipeline *pipeline = collector->pipeline;
    struct arena *arena = pipeline->arena;
    const struct project *project = pipeline->project;
    string_list custom = ctest_settings_list(&pipeline->settings, "CTEST_CUSTOM_COVERAGE_EXCLUDE");
    if (!compile_patterns(collector, arena, project->settings.coverage_exclude, err) ||
        !compile_patterns(collector, arena, custom, err) || !count_lines(collector, stage, err)) {
        return false;
    }
    tabulate(collector, stage);
    if (!collector->has_sources) {
        return FAIL(err, "%s named no source; is it the gcov of this compiler? $GCOV chooses it",
                    stage->result.command.items[0]);
    }
    if (!stage->covered_files.count) {
        return FAIL(err, "no source below %s has code that is not excluded", project->source);
    }
    kept_sources_mark_changes(pipeline, collector->since, &collector->coverage);
    struct attachment counts = {.role = ATTACHMENT_COVERAGE,
                                .name = "coverage.jsonl",
                                .path = pipeline_new_file(pipeline, "coverage.jsonl")};
    struct attachment lcov = {
        .role = ATTACHMENT_UPLOAD, .name = path_name(lcov_path), .path = lcov_path};
    if (!coverage_write(&collector->coverage, counts.path, err)) {
        return false;
    }
    LIST_PUSH(arena, &stage->result.attachments, counts);
    stage->result.reason = arena_format(
        arena, "%slcov's format is in %s",
        find_files(arena, project->settings.folder, ".gcda").count
            ? ""
            : "no program left any counts (did tests run, and is $GCOV_PREFIX unset?); ",
        lcov_path);
    return lcov_write(&collector->coverage, project->source, lcov_path, err) &&
           (!path_is_file(lcov_path) || pipeline_attach(pipeline, stage, lcov, err));
}

void gcov_collect(struct pipeline *pipeline, struct stage *stage, const char *lcov_path,
                  const char *since) {
    struct collector collector = {.pipeline = pipeline, .since = since};
    struct error err;
    if (!collect(&collector, stage, lcov_path, &err)) {
        pipeline_settle(pipeline, stage, STATUS_FAIL, err.message);
    }
    collector_destroy(&collector);
}
