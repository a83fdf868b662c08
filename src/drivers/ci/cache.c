#include "drivers/ci/cache.h"

#include "base/shell.h"
#include "drivers/ci/cache_entries.h"
#include "drivers/ci/cmake.h"
#include "os/file.h"
#include "os/interrupt.h"
#include "os/path_lookup.h"
#include "suites/ctest/cmake_syntax.h"
#include "suites/ctest/settings.h"

#include <inttypes.h>

static const char CACHE[] = "CMakeCache.txt";
static const char MEMO[] = "CMakeFiles/tare/options.txt";
static const char KEPT[] = "CMakeFiles/tare/users-cache.txt";
static const char LEFT[] = "CMakeFiles/tare/last-cache.txt";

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

static const char *read_users_entries(struct arena *arena, const char *folder) {
    const char *left = read_whole(arena, folder, LEFT);
    const char *current = read_whole(arena, folder, CACHE);
    /* An earlier tare left only its memo. */
    if (!left[0] && cache_command(arena, folder)) {
        return "";
    }
    /* Without its record, tare cannot tell which entries are its own, so it keeps them all. */
    return cache_entries_of_user(arena, left[0] ? read_whole(arena, folder, KEPT) : current,
                                 left[0] ? left : current, current);
}

static bool write_whole(struct arena *arena, const char *folder, const char *name, const char *text,
                        struct error *err) {
    const char *path = path_join(arena, folder, name);
    return file_make_folders(path_folder(arena, path), err) &&
           file_write(path, slice_of(text), err);
}

bool cache_reset(struct pipeline *pipeline, string_list command, struct error *err) {
    struct arena *arena = pipeline->arena;
    const struct build_settings *settings = &pipeline->project->settings;
    const char *folder = settings->folder;
    const char *memo = read_whole(arena, folder, MEMO);
    bool is_fresh = strings_contain(settings->cmake_words, "--fresh");
    const char *users = read_users_entries(arena, folder);
    const char *kept = is_fresh ? "" : users;
    /* What the user has built is current if tare adds no option to theirs. */
    bool is_as_built = memo[0] ? strcmp(memo, describe(arena, folder, command)) == 0
                               : kept[0] && command.count == CMAKE_WORDS_OF_PLACES;
    if (path_is_file(path_join(arena, folder, CACHE)) && (!is_as_built || kept[0] != users[0])) {
        clean(pipeline);
        if (interrupt_signal()) {
            return FAIL(err, "interrupted");
        }
        if (!discard_fetch_caches(arena, folder, err)) {
            return false;
        }
    }
    if (kept[0]) {
        stream_say(pipeline->stream, EVENT_NOTE,
                   "the settings that were made by hand in %s are kept; --fresh discards them",
                   path_join(arena, folder, CACHE));
    }
    const char *seed = cache_entries_seed(arena, kept);
    /* CMake leaves this file as it is if the new options turn testing off. */
    struct slice tests = slice_of(read_whole(arena, folder, "CTestTestfile.cmake"));
    return write_whole(arena, folder, KEPT, kept, err) &&
           write_whole(arena, folder, CACHE, seed, err) &&
           write_whole(arena, folder, LEFT, seed, err) &&
           (!slice_take(&tests, "# CMake generated Testfile") ||
            file_remove_tree(path_join(arena, folder, "CTestTestfile.cmake"), err));
}

bool cache_remember(struct pipeline *pipeline, string_list command, bool succeeded,
                    struct error *err) {
    struct arena *arena = pipeline->arena;
    const char *folder = pipeline->project->settings.folder;
    return write_whole(arena, folder, LEFT, read_whole(arena, folder, CACHE), err) &&
           (!succeeded || write_whole(arena, folder, MEMO, describe(arena, folder, command), err));
}
