#include "drivers/ci/cache.h"

#include "base/shell.h"
#include "os/file.h"
#include "os/interrupt.h"
#include "os/path_lookup.h"
#include "suites/ctest/cmake_syntax.h"
#include "suites/ctest/settings.h"

#include <inttypes.h>

static const char CACHE[] = "CMakeCache.txt";
static const char MEMO[] = "CMakeFiles/tare/options.txt";

bool cache_check_owner(struct arena *arena, const struct project *project, struct error *err) {
    const char *folder = project->settings.folder;
    const char *owner = ctest_read_cache(arena, folder, "CMAKE_HOME_DIRECTORY");
    const char *made_in = ctest_read_cache(arena, folder, "CMAKE_CACHEFILE_DIR");
    /* A folder that was copied or moved along with its source is nobody else's. */
    return !owner || !path_exists(owner) || path_is_same(owner, project->source) ||
           (made_in && !path_is_same(made_in, folder)) ||
           FAIL(err,
                "%s is the build folder of another source, %s; choose another with --build-dir",
                folder, owner);
}

static const char *read_whole(struct arena *arena, const char *folder, const char *name) {
    struct buffer text = {0};
    file_read_start(path_join(arena, folder, name), (size_t)256 << 20, &text, ERROR_IGNORED);
    return buffer_finish(&text, arena);
}

static const char *describe(struct arena *arena, const char *folder, string_list command) {
    struct buffer text = {0};
    shell_quote_all(&text, command);
    buffer_format(&text, "\n%016" PRIx64 "\n",
                  table_hash(slice_of(read_whole(arena, folder, CACHE))));
    return buffer_finish(&text, arena);
}

const char *cache_command(struct arena *arena, const char *folder) {
    const char *memo = read_whole(arena, folder, MEMO);
    size_t length = strcspn(memo, "\n");
    bool is_current = strcmp(memo + length, describe(arena, folder, (string_list){0})) == 0;
    return is_current ? arena_copy(arena, memo, length) : NULL;
}

/* A program that other options built, and these do not, could still pass a test. The rules of a
 * folder that was copied would clean the original. A folder that never got as far as its rules has
 * nothing to clean, so a failure is none. */
static void clean(struct pipeline *pipeline) {
    struct arena *arena = pipeline->arena;
    const char *folder = pipeline->project->settings.folder;
    const char *made_in = ctest_read_cache(arena, folder, "CMAKE_CACHEFILE_DIR");
    const char *generator = ctest_read_cache(arena, folder, "CMAKE_GENERATOR");
    bool has_many = generator && strstr(generator, "Multi-Config");
    if (!made_in || !path_is_same(made_in, folder)) {
        return;
    }
    string_list types = {0};
    const char *known = ctest_read_cache(arena, folder, "CMAKE_CONFIGURATION_TYPES");
    cmake_split_list(arena, has_many && known ? known : "", &types);
    struct buffer ignored = {0};
    for (size_t i = 0; i <= types.count; i++) {
        const char *type = i ? types.items[i - 1] : NULL;
        pipeline_ask(pipeline, folder,
                     STRINGS_NEW(arena, "cmake", "--build", folder, "--target", "clean",
                                 type ? "--config" : NULL, type),
                     &ignored, ERROR_IGNORED);
    }
    buffer_destroy(&ignored);
}

/* FetchContent's own small builds would refuse another generator. */
static bool discard_fetch_caches(struct arena *arena, const char *folder, struct error *err) {
    string_list caches = path_glob(arena, folder, "_deps/*-subbuild/CMakeCache.txt");
    for (size_t i = 0; i < caches.count; i++) {
        if (!file_remove_tree(caches.items[i], err)) {
            return false;
        }
    }
    return true;
}

bool cache_discard(struct pipeline *pipeline, string_list command, struct error *err) {
    struct arena *arena = pipeline->arena;
    const char *folder = pipeline->project->settings.folder;
    const char *cache = path_join(arena, folder, CACHE);
    if (path_is_file(cache) &&
        strcmp(read_whole(arena, folder, MEMO), describe(arena, folder, command)) != 0) {
        clean(pipeline);
        if (interrupt_signal()) {
            return FAIL(err, "interrupted");
        }
        if (!discard_fetch_caches(arena, folder, err)) {
            return false;
        }
    }
    /* CMake leaves this file as it is if the new options turn testing off. */
    struct slice tests = slice_of(read_whole(arena, folder, "CTestTestfile.cmake"));
    return (!path_is_file(cache) || file_remove_tree(cache, err)) &&
           (!slice_take(&tests, "# CMake generated Testfile") ||
            file_remove_tree(path_join(arena, folder, "CTestTestfile.cmake"), err));
}

bool cache_remember(struct pipeline *pipeline, string_list command, struct error *err) {
    const char *folder = pipeline->project->settings.folder;
    return file_write(path_join(pipeline->arena, folder, MEMO),
                      slice_of(describe(pipeline->arena, folder, command)), err);
}
