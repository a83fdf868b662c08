#include "suites/ctest/memcheck.h"

#include "base/shell.h"
#include "os/path_lookup.h"

#include <fnmatch.h>

/** The values of MemoryCheckType that tare has a checker for. */
static const struct checker {
    const char *type;
    const char *name;     /**< On tare's command line. */
    const char *variable; /**< Of a sanitizer's options. */
    const char *program;  /**< A pattern for the name of a memory checker's program. */
    const char *key;      /**< Its own, beside MemoryCheckCommand. */
} checkers[] = {
    {"Valgrind", "valgrind", NULL, "*valgrind*", "ValgrindCommand"},
    {"CudaSanitizer", "compute-sanitizer", NULL, "*@(compute-sanitizer|cuda-memcheck)*",
     "CudaSanitizerCommand"},
    {"AddressSanitizer", "address", "ASAN_OPTIONS", NULL, NULL},
    {"LeakSanitizer", "leak", "LSAN_OPTIONS", NULL, NULL},
    {"ThreadSanitizer", "thread", "TSAN_OPTIONS", NULL, NULL},
    {"MemorySanitizer", "memory", "MSAN_OPTIONS", NULL, NULL},
    {"UndefinedBehaviorSanitizer", "undefined", "UBSAN_OPTIONS", NULL, NULL},
};

static bool is_chosen(const struct checker *checker, const struct instrument_choice *choice) {
    const char *chosen = checker->variable ? choice->sanitizer : choice->memcheck;
    return chosen && strstr(chosen, checker->name);
}

static bool matches(const char *pattern, const char *text) {
    return fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

/** The one that the keys MemoryCheck* are about; NULL if they name none that tare has. */
static const struct checker *find_own(const struct ctest_settings *settings) {
    const char *type = ctest_settings_value(settings, "MemoryCheckType");
    const char *command = ctest_settings_value(settings, "MemoryCheckCommand");
    for (const struct checker *row = checkers; row < checkers + COUNT_OF(checkers); row++) {
        if (type ? strcmp(type, row->type) == 0
                 : command && row->program && matches(row->program, path_name(command))) {
            return row;
        }
    }
    return NULL;
}

bool ctest_memcheck_choose(const struct ctest_settings *settings, struct instrument_choice *choice,
                           struct error *err) {
    const struct checker *own = find_own(settings);
    const char *named = ctest_settings_value(settings, "MemoryCheckType");
    named = named ? named : ctest_settings_value(settings, "MemoryCheckCommand");
    for (size_t i = 0; !named && !own && i < COUNT_OF(checkers); i++) {
        own =
            checkers[i].key && ctest_settings_find(settings, checkers[i].key) ? &checkers[i] : NULL;
    }
    if (own) {
        *(own->variable ? &choice->sanitizer : &choice->memcheck) = own->name;
        return true;
    }
    return named ? FAIL(err,
                        "the memory checker %s is none of tare's, which are valgrind, "
                        "compute-sanitizer and the sanitizers",
                        named)
                 : FAIL(err, "Memory checker (MemoryCheckCommand) not set; install valgrind and "
                             "configure again, or give --memcheck");
}

bool ctest_memcheck_applies(const struct ctest_settings *settings,
                            const struct instrument_choice *choice) {
    const struct checker *own = choice->sanitizer ? find_own(settings) : NULL;
    return choice->memcheck || (own && is_chosen(own, choice));
}

/** Sets `path` to NULL if there is none. Like ctest, it does not go on without the file. */
static bool find_suppressions(const struct ctest_settings *settings, const char **path,
                              struct error *err) {
    const struct ctest_setting *file = ctest_settings_find(settings, "MemoryCheckSuppressionFile");
    *path = file ? path_join(settings->arena, settings->folder, file->value) : NULL;
    return !file || path_is_file(*path) ||
           FAIL(err, "%s: the file of suppressions %s is missing", file->place, *path);
}

static bool read_sanitizer(const struct ctest_settings *settings, const struct checker *sanitizer,
                           bool is_own, struct checker_settings *checker, struct error *err) {
    struct arena *arena = settings->arena;
    const char *options = ctest_settings_value(settings, "MemoryCheckSanitizerOptions");
    const char *suppressions = NULL;
    if (is_own && !find_suppressions(settings, &suppressions, err)) {
        return false;
    }
    const char *quote = suppressions && strchr(suppressions, '"') ? "'" : "\"";
    if (options || suppressions) {
        LIST_PUSH(arena, &checker->sanitizer_options,
                  arena_format(arena, "%s=%s%s", sanitizer->variable,
                               suppressions ? arena_format(arena, "suppressions=%s%s%s:", quote,
                                                           suppressions, quote)
                                            : "",
                               options ? options : ""));
    }
    return true;
}

/* tare fails a test for each leak that valgrind shows, so it is to show just those that would fail
 * the test under ctest: with --error-exitcode, by default, also the possible ones. */
static void settle_leak_kinds(struct arena *arena, string_list *options) {
    const char *kinds = NULL;
    const char *usual = "definite";
    for (size_t i = 0; i < options->count; i++) {
        const char *option = options->items[i];
        kinds = matches("--?(memcheck:)errors-for-leak-kinds=*", option) ? strchr(option, '=') + 1
                                                                         : kinds;
        usual = matches("--error-exitcode=[1-9]*", option) ? "definite,possible" : usual;
    }
    kinds = kinds ? kinds : usual;
    LIST_PUSH(arena, options, arena_format(arena, "--memcheck:errors-for-leak-kinds=%s", kinds));
    LIST_PUSH(arena, options, arena_format(arena, "--memcheck:show-leak-kinds=%s", kinds));
}

/* What ctest counts: valgrind's usual kinds, and the reachable blocks unless the tree has options
 * that do not ask for them. */
static void count_leak_kinds(struct arena *arena, string_list *options) {
    const char *kinds = options->count ? "definite,possible" : "definite,possible,reachable";
    for (size_t i = 0; i < options->count; i++) {
        const char *option = options->items[i];
        kinds = matches("--?(memcheck:)@(show-reachable=yes|show-leak-kinds=all)", option)
                    ? "definite,possible,reachable"
                : matches("--?(memcheck:)show-leak-kinds=*", option) ? strchr(option, '=') + 1
                                                                     : kinds;
    }
    strings_format(arena, options, "--memcheck:errors-for-leak-kinds=%s", kinds);
    strings_format(arena, options, "--memcheck:show-leak-kinds=%s", kinds);
}

/** Leaves out those that would keep the checker's report from tare. */
static bool read_options(const struct ctest_settings *settings, const char *key,
                         string_list *options, ignored_list *ignored, struct error *err) {
    struct arena *arena = settings->arena;
    const struct ctest_setting *setting = ctest_settings_find(settings, key);
    string_list words = {0};
    if (setting && !shell_split(arena, setting->value, &words, err)) {
        return FAIL_AT(err, "%s", setting->place);
    }
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (matches("--@(log-file|log-fd|log-socket|xml|xml-*|error-markers)?(=*)", word)) {
            ignored_add(arena, ignored,
                        arena_format(arena, "%s %.*s", key, (int)strcspn(word, "="), word),
                        setting->place, "tare reads the checker's report, and attaches it");
            i += strcmp(word, "--log-file") == 0;
        } else if (!matches("@(-q|--quiet|-v|--verbose)", word)) {
            LIST_PUSH(arena, options, word);
        }
    }
    return true;
}

static const char *find_program(const struct ctest_settings *settings, const char *key,
                                ignored_list *ignored) {
    const char *command = ctest_settings_value(settings, key);
    if (!command) {
        return NULL;
    }
    const char *path = strchr(command, '/') ? path_join(settings->arena, settings->folder, command)
                                            : path_find_program(settings->arena, command);
    if (path && path_is_file(path) && !strstr(path_name(path), "cuda-memcheck")) {
        return path;
    }
    ctest_settings_ignore(settings, key,
                          "that program is missing or obsolete, so tare takes the one in PATH",
                          ignored);
    return NULL;
}

/** With `is_own`, the keys MemoryCheck* are about this checker, and go before its own. */
static bool read_memcheck(const struct ctest_settings *settings, const struct checker *memcheck,
                          bool is_own, struct checker_settings *checker, ignored_list *ignored,
                          struct error *err) {
    struct arena *arena = settings->arena;
    const char *command = "MemoryCheckCommand";
    const char *options = "MemoryCheckCommandOptions";
    command = is_own && ctest_settings_find(settings, command) ? command : memcheck->key;
    options = is_own && ctest_settings_find(settings, options)
                  ? options
                  : arena_format(arena, "%sOptions", memcheck->key);
    checker->program = find_program(settings, command, ignored);
    if (!read_options(settings, options, &checker->options, ignored, err)) {
        return false;
    }
    for (size_t i = 0; i < checker->options.count; i++) {
        checker->only_counts &= !matches("--error-exitcode?(=[1-9]*)", checker->options.items[i]);
    }
    if (strcmp(memcheck->name, "valgrind") != 0) {
        return true;
    }
    if (checker->only_counts) {
        count_leak_kinds(arena, &checker->options);
    } else if (checker->options.count) {
        settle_leak_kinds(arena, &checker->options);
    }
    const char *suppressions = NULL;
    if (is_own && !find_suppressions(settings, &suppressions, err)) {
        return false;
    }
    if (suppressions) {
        LIST_PUSH(arena, &checker->options, arena_format(arena, "--suppressions=%s", suppressions));
    }
    return true;
}

bool ctest_memcheck_read(const struct ctest_settings *settings,
                         const struct instrument_choice *choice, struct checker_settings *checker,
                         ignored_list *ignored, struct error *err) {
    const struct checker *own = find_own(settings);
    bool has_type = ctest_settings_find(settings, "MemoryCheckType");
    const char *naming = has_type ? "MemoryCheckType" : "MemoryCheckCommand";
    bool names_none = !ctest_settings_find(settings, naming);
    if (choice->memcheck && !own) {
        ctest_settings_ignore(settings, naming, "tare does not know that checker", ignored);
    }
    bool ok = true;
    checker->only_counts = choice->settings.only_counts;
    for (const struct checker *row = checkers; ok && row < checkers + COUNT_OF(checkers); row++) {
        if (is_chosen(row, choice) && !row->variable) {
            ok = read_memcheck(settings, row, row == own || names_none, checker, ignored, err);
        } else if (is_chosen(row, choice) && (row == own || !own || !own->variable)) {
            ok = read_sanitizer(settings, row, row == own, checker, err);
        }
    }
    return ok;
}
