#include "process/keeper/instruments.h"

#include "base/text.h"
#include "measure/checkers/findings.h"
#include "measure/gpu/probes.h"
#include "model/test.h"
#include "os/file.h"
#include "os/path_lookup.h"
#include "process/keeper/counts.h"

#include <stdlib.h>

enum {
    LARGEST_LOADER_CACHE = 64 << 20
};

/* Process ids repeat from node to node. So each rank takes a tag in the folder $0, and puts it for
 * the mark $1 in the next $2 words. It then sets the variables that come before "--". */
static const char TAG_SET_AND_EXECUTE[] =
    "tare_tag=$(command -p mktemp \"$0/tag-XXXXXX\" 2>/dev/null) || tare_tag=$$\n"
    "tare_mark=$1 tare_left=$2; shift 2\n"
    "for tare_word; do\n"
    "  case $((tare_left -= 1))$tare_word in [!-]*\"$tare_mark\"*)\n"
    "    tare_word=${tare_word%\"$tare_mark\"*}${tare_tag##*-}${tare_word##*\"$tare_mark\"}\n"
    "  esac\n"
    "  shift; set -- \"$@\" \"$tare_word\"\n"
    "done\n"
    "while [ \"$1\" != -- ]; do export \"$1\"; shift; done; shift; exec \"$@\"";

static bool is(const char *choice, const char *name) {
    return choice && strcmp(choice, name) == 0;
}

const char *instruments_find_pprof(struct arena *arena) {
    const char *path = path_find_program(arena, "google-pprof");
    return path ? path : path_find_program(arena, "pprof");
}

/** The loader's cache holds the whole path of each library that it knows, as a C string. */
static bool is_known_to_loader(const char *name) {
    struct buffer cache = {0};
    bool is_known = file_read("/etc/ld.so.cache", LARGEST_LOADER_CACHE, &cache, ERROR_IGNORED) &&
                    cache.length && memmem(cache.data, cache.length, name, strlen(name) + 1);
    buffer_destroy(&cache);
    return is_known;
}

/** What to put into LD_PRELOAD, or NULL. */
static const char *find_library(struct arena *arena, const char *profile) {
    const char *name = is(profile, "cpu") ? "libprofiler.so.0" : "libtcmalloc.so.4";
    const char *pprof = instruments_find_pprof(arena);
    const char *prefix = pprof ? path_folder(arena, path_folder(arena, pprof)) : "/usr";
    const char *asked = getenv("LD_LIBRARY_PATH");
    char *folders = arena_format(arena, "%s:%s/lib:%s/lib64", asked ? asked : "", prefix, prefix);
    for (const char *folder; (folder = strsep(&folders, ":"));) {
        const char *path = path_join(arena, folder, name);
        if (folder[0] == '/' && !strchr(path, ' ') && path_is_file(path)) {
            return path;
        }
    }
    return is_known_to_loader(name) ? name : NULL;
}

static bool check_together(const struct instrument_choice *choice, struct error *err) {
    if (choice->profile && (choice->sanitizer || choice->memcheck)) {
        return FAIL(err, "--profile would only profile the checker of %s; use them in two runs",
                    choice->sanitizer ? "--sanitizer" : "--memcheck");
    }
    if (is(choice->memcheck, "valgrind") && choice->sanitizer &&
        !is(choice->sanitizer, "undefined")) {
        return FAIL(err, "valgrind cannot run programs built for --sanitizer %s; use two builds",
                    choice->sanitizer);
    }
    return true;
}

static bool check_tools(struct arena *arena, const struct instrument_choice *choice,
                        struct error *err) {
    if (choice->memcheck && !choice->settings.program &&
        !path_find_program(arena, choice->memcheck)) {
        return FAIL(err, "--memcheck: there is no program %s in PATH; %s", choice->memcheck,
                    is(choice->memcheck, "valgrind") ? "install the package valgrind"
                                                     : "it is in the CUDA toolkit's bin folder");
    }
    if (is(choice->memcheck, "compute-sanitizer") &&
        !probes_enclose(arena, "", (string_list){0}, &(string_list){0}, err)) {
        return false;
    }
    if (choice->profile && !instruments_find_pprof(arena)) {
        return FAIL(err, "--profile: there is no program google-pprof or pprof in PATH; install "
                         "gperftools (on Debian, google-perftools)");
    }
    return !choice->profile || find_library(arena, choice->profile) ||
           FAIL(err,
                "--profile: cannot find gperftools' library %s; install it (on Debian, "
                "libgoogle-perftools-dev), or add its folder to LD_LIBRARY_PATH",
                is(choice->profile, "cpu") ? "libprofiler" : "libtcmalloc");
}

bool instruments_check(const struct instrument_choice *choice, struct error *err) {
    struct arena arena = {0};
    bool ok = check_together(choice, err) && check_tools(&arena, choice, err);
    arena_destroy(&arena);
    return ok;
}

/** What the test would find in a variable, or "". */
static const char *value_of(string_list changes, const char *name) {
    const char *entry = environment_find(changes, name);
    const char *value = entry ? strchr(entry, '=') : getenv(name);
    return !value ? "" : entry ? value + 1 : value;
}

/* A program may hold several sanitizers, so all are set. The last value of an option wins: the
 * user's own stand between the defaults and those without which a report could go unseen. */
static void add_sanitizer(struct arena *arena, string_list changes, string_list of_suite,
                          const char *log, string_list *environment) {
    static const char *const variables[][2] = {
        {"ASAN_OPTIONS", "print_legend=0"},
        {"LSAN_OPTIONS", ""},
        {"MSAN_OPTIONS", ""},
        {"TSAN_OPTIONS", ""},
        {"UBSAN_OPTIONS", "print_stacktrace=1:report_error_type=1"},
    };
    char quote = strchr(log, '"') ? '\'' : '"';
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *asked = environment_find(of_suite, variables[i][0]);
        strings_format(arena, environment,
                       "%s=%s:%s%s%s:print_summary=1:color=never:log_path=%c%s%c", variables[i][0],
                       variables[i][1], value_of(changes, variables[i][0]), asked ? ":" : "",
                       asked ? strchr(asked, '=') + 1 : "", quote, log, quote);
    }
}

static bool has_option(string_list options, const char *name) {
    for (size_t i = 0; i < options.count; i++) {
        if (strcspn(options.items[i], "=") == strlen(name) &&
            text_starts_with(options.items[i], name)) {
            return true;
        }
    }
    return false;
}

/* The last value of an option wins, so the suite's stand between the defaults and those without
 * which a report could go unseen. With the prefix, another tool passes over memcheck's. */
static void add_valgrind(struct arena *arena, string_list options, const char *log,
                         string_list *words) {
    STRINGS_ADD(arena, words, has_option(options, "--tool") ? NULL : "--tool=memcheck",
                "--trace-children=yes", "--child-silent-after-fork=no",
                "--memcheck:leak-check=full", "--memcheck:show-leak-kinds=definite",
                "--memcheck:errors-for-leak-kinds=definite", "--num-callers=40", "--vgdb=no");
    strings_extend(arena, words, options);
    STRINGS_ADD(arena, words, "--error-exitcode=0", "--show-error-list=yes", "--time-stamp=no");
    strings_format(arena, words, "--error-markers=%s,%s", FINDINGS_OPENING, FINDINGS_CLOSING);
    strings_format(arena, words, "--log-file=%s", log);
}

/* It refuses an option that is given twice. As in ctest, a suite with options of its own gets a
 * check for leaks only if it asks. */
static void add_compute_sanitizer(struct arena *arena, string_list options, const char *log,
                                  string_list *words) {
    const char *const usual[][2] = {{"--tool", "memcheck"},
                                    {"--leak-check", options.count ? NULL : "full"},
                                    {"--target-processes", "all"},
                                    {"--require-cuda-init", "no"},
                                    {"--log-file", log}};
    strings_extend(arena, words, options);
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        if (usual[i][1] && !has_option(options, usual[i][0])) {
            STRINGS_ADD(arena, words, usual[i][0], usual[i][1]);
        }
    }
}

/* Both put the process id for %p. compute-sanitizer exits with 0 after any program that did not use
 * CUDA, so it needs the exit recorder. */
static void add_memcheck(struct arena *arena, const struct instrument_choice *choice,
                         const char *logs, const char *tag, string_list *words) {
    const char *path = choice->settings.program;
    path = path ? path : path_find_program(arena, choice->memcheck);
    const char *log = arena_format(arena, "%s/" INSTRUMENTS_MEMCHECK_LOG "%s.%%p",
                                   probes_quote_percent(arena, logs), tag);
    string_list tool = {0};
    LIST_PUSH(arena, &tool, path ? path : choice->memcheck);
    if (is(choice->memcheck, "valgrind")) {
        add_valgrind(arena, choice->settings.options, log, &tool);
        strings_extend(arena, words, tool);
    } else {
        add_compute_sanitizer(arena, choice->settings.options, log, &tool);
        probes_enclose(arena, logs, tool, words, ERROR_IGNORED);
    }
}

static void add_profile(struct arena *arena, const char *profile, string_list changes,
                        const char *path, string_list *environment) {
    const char *library = find_library(arena, profile);
    const char *others = value_of(changes, "LD_PRELOAD");
    const char *variable = is(profile, "cpu") ? "CPUPROFILE" : "HEAPPROFILE";
    strings_format(arena, environment, "LD_PRELOAD=%s%s%s", others, others[0] ? ":" : "",
                   library ? library : "");
    strings_format(arena, environment, "%s=%s", variable, path);
    strings_format(arena, environment, "%s_USE_PID=1", variable);
    if (is(profile, "heap")) {
        /* One dump, at the exit, and no word of it in the test's output. */
        STRINGS_ADD(arena, environment, "HEAP_PROFILE_ALLOCATION_INTERVAL=0",
                    "HEAP_PROFILE_INUSE_INTERVAL=0", "PERFTOOLS_VERBOSE=-1",
                    "TCMALLOC_LARGE_ALLOC_REPORT_THRESHOLD=9000000000000000000");
    }
}

struct instruments instruments_prepare(struct arena *arena, const struct instrument_choice *choice,
                                       string_list changes, const char *logs, size_t step,
                                       bool is_wrapped) {
    struct instruments made = {0};
    string_list checker = {0};
    const char *tag = is_wrapped ? arena_format(arena, "-%s", PROBES_TAG) : "";
    if (choice->sanitizer) {
        add_sanitizer(arena, changes, choice->settings.sanitizer_options,
                      arena_format(arena, "%s/" INSTRUMENTS_SANITIZER_LOG "%s", logs, tag),
                      &made.environment);
    }
    if (choice->profile) {
        const char *path =
            arena_format(arena, "%s/" INSTRUMENTS_PROFILE_LOG "-%zu%s", logs, step, tag);
        add_profile(arena, choice->profile, changes, path, &made.environment);
    }
    if (choice->memcheck) {
        add_memcheck(arena, choice, logs, tag, &checker);
    }
    if (choice->counter) {
        counts_add_words(arena, choice->counter, logs, tag, &checker);
        /* A thread that spins while it waits executes more, the busier the machine is. */
        if (!value_of(changes, "OMP_WAIT_POLICY")[0]) {
            LIST_PUSH(arena, &made.environment, "OMP_WAIT_POLICY=passive");
        }
    }
    if (is_wrapped) {
        STRINGS_ADD(arena, &made.words, "/bin/sh", "-c", TAG_SET_AND_EXECUTE, logs, PROBES_TAG,
                    arena_format(arena, "%zu", made.environment.count + 1 + checker.count));
        strings_extend(arena, &made.words, made.environment);
        LIST_PUSH(arena, &made.words, "--");
        /* A wrapper may have been built with the sanitizer too, but is not to be profiled. */
        made.environment = choice->profile ? (string_list){0} : made.environment;
    }
    strings_extend(arena, &made.words, checker);
    return made;
}
