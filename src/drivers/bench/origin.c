#include "drivers/bench/origin.h"

#include "os/path_lookup.h"
#include "suites/ctest/settings.h"

#include <unistd.h>

/* The folder may be inside a word: --data=FOLDER/mesh, or a script for a shell. */
static bool text_names(const char *text, const char *folder) {
    for (const char *at = strstr(text, folder); at; at = strstr(at + 1, folder)) {
        if (strchr("/:;'\" ", at[strlen(folder)])) {
            return true;
        }
    }
    return false;
}

static bool texts_name(string_list texts, const char *folder) {
    for (size_t i = 0; i < texts.count; i++) {
        if (text_names(texts.items[i], folder)) {
            return true;
        }
    }
    return false;
}

static bool test_names(const struct test *test, const char *folder) {
    for (size_t i = 0; i < test->steps.count; i++) {
        const struct step *step = &test->steps.items[i];
        bool starts_there =
            path_below(folder, step->folder) && !path_below(test->suite->folder, step->folder);
        if (starts_there || texts_name(step->command, folder) ||
            texts_name(step->environment, folder)) {
            return true;
        }
    }
    return false;
}

/* `cp -r build build-old` leaves CMake's absolute paths pointing at `build`. Both sides would run
 * one program, and any change would be called the same. */
static bool check_suite(struct arena *arena, const struct suite *suite, test_list tests,
                        string_list *warnings, struct error *err) {
    const char *origin =
        ctest_read_setting(arena, suite->folder, "CTestTestfile.cmake", "# Build directory:");
    if (!origin || !path_is_folder(origin) || path_is_same(origin, suite->folder)) {
        return true;
    }
    for (size_t i = 0; i < tests.count; i++) {
        if (tests.items[i]->suite == suite && test_names(tests.items[i], origin)) {
            return FAIL(err,
                        "%s was copied or moved from %s, and its test %s still uses what is there; "
                        "configure and build it in a folder of its own, or use --against",
                        suite->path, origin, tests.items[i]->id);
        }
    }
    strings_format(arena, warnings,
                   "%s was copied or moved from %s; its programs may still load the libraries that "
                   "are there",
                   suite->path, origin);
    return true;
}

bool origin_check(struct catalog *catalog, test_list tests, string_list *warnings,
                  struct error *err) {
    for (size_t i = 0; i < catalog->suites.count; i++) {
        if (!check_suite(&catalog->arena, catalog->suites.items[i], tests, warnings, err)) {
            return false;
        }
    }
    return true;
}

/* NULL if it is the side's `own`, or none. A folder that holds the source holds its scripts too,
 * and so tells nothing. */
static const char *find_build_of(struct arena *arena, const char *program, const char *source,
                                 const char *own, const char *rival) {
    for (const char *folder = path_folder(arena, program);
         !path_below(folder, source) && !path_is_same(folder, source) &&
         !path_is_same(folder, own) && strcmp(folder, "/") != 0;
         folder = path_folder(arena, folder)) {
        const char *home = ctest_read_cache(arena, folder, "CMAKE_HOME_DIRECTORY");
        if ((rival && path_is_same(folder, rival)) || (home && path_is_same(home, source))) {
            return folder;
        }
    }
    return NULL;
}

/** The program that a word of the step's command leads to, through PATH and links; or NULL. */
static const char *resolve_word(struct arena *arena, const struct test *test,
                                const struct step *step, const char *word) {
    const char *path = path_join(arena, step->folder, word);
    if (!path_is_file(path) && !strchr(word, '/')) {
        string_list environment = {0};
        strings_extend(arena, &environment, test->suite->environment);
        strings_extend(arena, &environment, step->environment);
        path = path_find_program_in(arena, step_own_path(step, environment), step->folder, word);
    }
    return path && path_is_file(path) && access(path, X_OK) == 0 ? path_resolve(arena, path) : NULL;
}

/* A helper that only one build has, such as an interpreter, may well serve both sides. */
bool origin_check_programs(struct arena *arena, test_list tests, const char *source,
                           const char *folder, const char *rival, struct error *err) {
    const char *real_source = path_resolve(arena, source);
    for (size_t i = 0; real_source && i < tests.count; i++) {
        const struct test *test = tests.items[i];
        for (size_t j = 0; j < test->steps.count; j++) {
            const struct step *step = &test->steps.items[j];
            for (size_t k = 0; k < step->command.count; k++) {
                const char *path = resolve_word(arena, test, step, step->command.items[k]);
                const char *build =
                    path ? find_build_of(arena, path, real_source, folder, rival) : NULL;
                const char *own = build ? path_join(arena, folder, path_below(build, path)) : NULL;
                if (own && path_is_file(own) && !path_is_same(own, path)) {
                    return FAIL(err,
                                "the test %s runs %s, and this side's is %s; name "
                                "the program alone, and put tare.ci.build_dir in its suite's PATH",
                                test->id, path, own);
                }
            }
        }
    }
    return true;
}
