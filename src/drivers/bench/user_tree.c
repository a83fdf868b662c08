#include "drivers/bench/user_tree.h"

#include "base/shell.h"
#include "base/text.h"
#include "drivers/ci/preset.h"
#include "os/file.h"
#include "os/interrupt.h"
#include "os/path_lookup.h"
#include "os/text_file.h"
#include "process/pool/ask.h"
#include "suites/ctest/settings.h"

static const char CACHE[] = "CMakeCache.txt";
static const size_t MOST_CACHE = (size_t)256 << 20;

static bool is_tree_of(struct arena *arena, const char *folder, const char *source) {
    const char *home = ctest_read_cache(arena, folder, "CMAKE_HOME_DIRECTORY");
    return home && path_is_same(home, source);
}

static string_list search_trees(struct arena *arena, const char *source) {
    static const char *const patterns[] = {"*/CMakeCache.txt", "build/*/CMakeCache.txt",
                                           "out/build/*/CMakeCache.txt", "../*/CMakeCache.txt"};
    string_list found = {0};
    for (size_t i = 0; !found.count && i < COUNT_OF(patterns); i++) {
        string_list caches = path_glob(arena, source, patterns[i]);
        for (size_t j = 0; j < caches.count; j++) {
            const char *folder = path_absolute(arena, path_folder(arena, caches.items[j]));
            STRINGS_ADD(arena, &found, is_tree_of(arena, folder, source) ? folder : NULL);
        }
    }
    return found;
}

static bool find_tree(struct user_tree *tree, struct arena *arena, const struct request *request,
                      struct error *err) {
    const char *named = request->bench.options_from;
    if (named) {
        tree->folder = path_absolute(arena, named);
        return is_tree_of(arena, named, tree->source) ||
               FAIL(err, "%s is not a folder in which CMake has configured %s", named,
                    tree->source);
    }
    string_list usual =
        STRINGS_NEW(arena, request->build.folder, ".", path_join(arena, tree->source, "build"));
    for (size_t i = 0; i < usual.count; i++) {
        if (is_tree_of(arena, usual.items[i], tree->source)) {
            tree->folder = path_absolute(arena, usual.items[i]);
            return true;
        }
    }
    string_list found = search_trees(arena, tree->source);
    tree->folder = found.count == 1 ? found.items[0] : NULL;
    return found.count <= 1 || request->build.type ||
           FAIL(err,
                "the source is configured in several folders: %s; say whose build type and options "
                "to take with --options-from DIR, or give --build-type",
                strings_join(arena, found, ", "));
}

static const char *name_of(struct arena *arena, const char *define) {
    return arena_copy(arena, define, strcspn(define, ":="));
}

static const char *value_of(const char *define) {
    return strchr(define, '=') + 1;
}

/** The entries that a user can set, as VAR:TYPE=VALUE. */
static bool read_cache(struct arena *arena, const char *folder, string_list *entries,
                       struct error *err) {
    struct buffer text = {0};
    bool ok = text_read_file(path_join(arena, folder, CACHE), MOST_CACHE, &text, err);
    struct slice rest = ok ? buffer_slice(&text) : slice_of("");
    for (struct slice line; text_next_line(&rest, &line);) {
        const char *entry = arena_copy(arena, line.data, line.length);
        struct slice start = {entry, strcspn(entry, "=")};
        /* CMake puts a value that ends in a blank between quotes, and -D takes them off again. */
        if (entry[start.length] && !text_starts_with_any(entry, STRINGS("#", "//")) &&
            !text_has_any(start, STRINGS(":INTERNAL", ":STATIC"))) {
            LIST_PUSH(arena, entries, entry);
        }
    }
    buffer_destroy(&text);
    return ok;
}

/** `text` with `to` wherever it names the folder `from`, or something in it. */
static const char *move_folder(struct arena *arena, const char *text, const char *from,
                               const char *to) {
    struct buffer moved = {0};
    for (const char *at; (at = strstr(text, from)); text = at + strlen(from)) {
        buffer_append(&moved, text, (size_t)(at - text));
        buffer_add(&moved, strchr("/:;'\" ", at[strlen(from)]) ? to : from);
    }
    buffer_add(&moved, text);
    return buffer_finish(&moved, arena);
}

/* A file that only the user's checkout has, or their build folder, is still used from there. */
static const char *move_define(const struct user_tree *tree, struct arena *arena,
                               const char *define, const char *source) {
    const char *moved = move_folder(arena, define, tree->source, source);
    bool is_only_theirs = path_exists(value_of(define)) && !path_exists(value_of(moved));
    return is_only_theirs || path_below(tree->folder, value_of(define)) ? define : moved;
}

/** The defaults follow from these, so they are passed on whatever they are. */
static bool chooses_tools(const char *name) {
    return strings_contain(STRINGS("CMAKE_TOOLCHAIN_FILE", "CMAKE_PREFIX_PATH"), name) ||
           (text_starts_with(name, "CMAKE_") && text_ends_with(name, "_COMPILER"));
}

/* What `tare ci` has added for coverage or a sanitizer is not the user's choice for a bench. */
static bool is_passed_on(const struct user_tree *tree, const char *name, const char *value) {
    return !text_starts_with(name, "TARE_") && !strstr(value, "/CMakeFiles/tare/") &&
           strcmp(name, "CMAKE_BUILD_TYPE") != 0 &&
           (tree->generator || strcmp(name, "CMAKE_MAKE_PROGRAM") != 0);
}

/** The cache that the project makes by itself, spelled as if it were in the user's folders. If it
 *  cannot be configured without the user's options, that is the part up to the failure. */
static string_list read_defaults(const struct user_tree *tree, struct driver *driver,
                                 string_list entries, const char *sample, const char *folder) {
    struct arena *arena = &driver->arena;
    const char *type = ctest_read_cache(arena, tree->folder, "CMAKE_BUILD_TYPE");
    const char *generator = ctest_read_cache(arena, tree->folder, "CMAKE_GENERATOR");
    string_list command =
        STRINGS_NEW(arena, "cmake", "-S", sample, "-B", folder, generator ? "-G" : NULL, generator);
    strings_format(arena, &command, "-DCMAKE_BUILD_TYPE=%s", type ? type : "");
    for (size_t i = 0; i < entries.count; i++) {
        if (chooses_tools(name_of(arena, entries.items[i]))) {
            strings_format(arena, &command, "-D%s",
                           move_define(tree, arena, entries.items[i], sample));
        }
    }
    string_list defaults = {0};
    struct question question = {.step = {.command = command}, .most_output = MOST_CACHE};
    if (file_remove_tree(path_join(arena, folder, CACHE), ERROR_IGNORED)) {
        ask_for_text(driver->pool, arena, question, ERROR_IGNORED);
        read_cache(arena, folder, &defaults, ERROR_IGNORED);
    }
    for (size_t i = 0; i < defaults.count; i++) {
        const char *entry = move_folder(arena, defaults.items[i], folder, tree->folder);
        defaults.items[i] = move_folder(arena, entry, sample, tree->source);
    }
    return defaults;
}

/* To pass on the whole cache would hide a commit that changes a default. */
static void choose_defines(struct user_tree *tree, struct arena *arena, string_list entries,
                           string_list defaults, string_list *shown) {
    struct table values = {0};
    for (size_t i = 0; i < defaults.count; i++) {
        table_put(&values, name_of(arena, defaults.items[i]), (void *)value_of(defaults.items[i]));
    }
    for (size_t i = 0; i < entries.count; i++) {
        const char *name = name_of(arena, entries.items[i]);
        const char *value = value_of(entries.items[i]);
        /* Both sides would write there. */
        bool is_output = !chooses_tools(name) && path_below(tree->folder, value) &&
                         !table_get(&values, name) && !strstr(entries.items[i], ":UNINITIALIZED=");
        bool differs = !string_equal(value, table_get(&values, name));
        if (is_passed_on(tree, name, value) && !is_output && (differs || chooses_tools(name))) {
            LIST_PUSH(arena, &tree->defines, entries.items[i]);
            strings_format(arena, shown, "-D%s=%s", name, value);
        }
    }
    table_destroy(&values);
}

static bool choose_type(struct user_tree *tree, struct arena *arena, const struct request *request,
                        struct error *err) {
    const char *type = ctest_read_cache(arena, tree->folder, "CMAKE_BUILD_TYPE");
    const char *generator = ctest_read_cache(arena, tree->folder, "CMAKE_GENERATOR");
    bool is_typed = request->build.type || request->suites.configuration;
    for (size_t i = 0; i < request->spelling.words.count; i++) {
        is_typed = is_typed || strstr(request->spelling.words.items[i], "CMAKE_BUILD_TYPE");
    }
    tree->type = !is_typed && type && type[0] ? type : NULL;
    tree->generator = request->build.generator ? NULL : generator;
    return is_typed || tree->type || !generator || !strstr(generator, "Multi-Config") ||
           FAIL(err, "%s has several build types; choose one with --build-type", tree->folder);
}

bool user_tree_read(struct user_tree *tree, struct driver *driver, const struct request *request,
                    struct checkout *checkout, const char *sample, struct error *err) {
    struct arena *arena = &driver->arena;
    *tree = (struct user_tree){.source = checkout->users_source};
    if (request->bench.build_command.count || preset_is_named(&request->build) ||
        string_equal(request->bench.options_from, "none")) {
        return true;
    }
    if (!find_tree(tree, arena, request, err)) {
        return false;
    }
    if (!tree->folder) {
        return true;
    }
    string_list entries = {0};
    if (!choose_type(tree, arena, request, err) ||
        !read_cache(arena, tree->folder, &entries, err)) {
        return false;
    }
    string_list defaults =
        read_defaults(tree, driver, entries, sample, path_join(arena, checkout->home, "defaults"));
    if (interrupt_signal()) {
        return FAIL(err, "interrupted");
    }
    string_list shown = STRINGS_NEW(arena, tree->type ? "--build-type" : NULL, tree->type);
    choose_defines(tree, arena, entries, defaults, &shown);
    if (request->reports.verbosity != VERBOSITY_QUIET) {
        driver->tell(arena_format(arena, "building as %s is configured%s%s", tree->folder,
                                  shown.count ? ": " : "", shell_line(arena, shown)));
    }
    return true;
}

void user_tree_complete(const struct user_tree *tree, struct arena *arena,
                        struct project *project) {
    string_list own = {0};
    for (size_t i = 0; i < project->defines.count; i++) {
        LIST_PUSH(arena, &own, name_of(arena, project->defines.items[i]));
    }
    for (size_t i = 0; i < tree->defines.count; i++) {
        const char *define = tree->defines.items[i];
        if (!strings_contain(own, name_of(arena, define))) {
            LIST_PUSH(arena, &project->defines, move_define(tree, arena, define, project->source));
        }
    }
}
