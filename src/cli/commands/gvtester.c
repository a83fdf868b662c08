/* `tare gvtester`, whose command line is read with the habits of Python's argparse. */
#include "cli/command.h"
#include "drivers/gvtester/logger.h"
#include "drivers/run/execution.h"
#include "os/file.h"

#include <limits.h>
#include <unistd.h>

#define USAGE "usage: gvtester.py [OPTIONS] directory_or_file\n"

static bool parse_int(const struct option_use *use, uint64_t *size) {
    const char *text = use->value;
    return number_parse_whole(text + (text[0] == '-' || text[0] == '+'), LONG_MAX, size) ||
           FAIL(use->err, "invalid int value: '%s'", text);
}

static bool set_threads(const struct option_use *use) {
    uint64_t size = 0;
    return parse_int(use, &size) &&
           ((size && use->value[0] != '-') || FAIL(use->err, "it must be 1 or more")) &&
           execution_parse_jobs(use->value + (use->value[0] == '+'), use->field, use->err);
}

static bool set_shuffle(const struct option_use *use) {
    uint64_t size = 0;
    bool ok = parse_int(use, &size);
    *(struct shuffle *)use->field =
        (struct shuffle){size != 0, (use->value[0] == '-' ? -size : size) & INT64_MAX};
    return ok;
}

static bool set_seconds(const struct option_use *use) {
    return option_set_seconds(use) || FAIL(use->err, "invalid number of seconds: '%s'", use->value);
}

static bool set_level(const struct option_use *use) {
    for (enum gv_level level = GV_DEBUG; level <= GV_CRITICAL; level++) {
        if (strcmp(use->value, gv_level_name(level)) == 0) {
            *(enum gv_level *)use->field = level;
            return true;
        }
    }
    return FAIL(
        use->err,
        "invalid choice: '%s' (choose from 'DEBUG', 'INFO', 'WARNING', 'ERROR', 'CRITICAL')",
        use->value);
}

static bool set_only(const struct option_use *use) {
    const struct gvtester_options *options = &use->request->gvtester;
    option_set_flag(use);
    return !(options->only_pass && options->only_xfail) ||
           FAIL(use->err, "not allowed with argument %s",
                use->field == &options->only_pass ? "--run-only-xfail" : "--run-only-pass");
}

/* The first four have no setter: they are the actions, in the order of `enum gv_action`. */
static const struct option flags[] = {
    {"--help -h", VALUE_NONE, NULL, "show this", NULL, AT(gvtester), TOPIC_OTHER},
    {"--list-xfail-codes", VALUE_NONE, NULL, "list the names for //xfail:", NULL, AT(gvtester),
     TOPIC_OTHER},
    {"--read-pickle", VALUE_REQUIRED, "F", "print the results in F", NULL, AT(gvtester),
     TOPIC_OTHER},
    {"--compare-pickles -c", VALUE_REQUIRED, "OLD NEW", "compare two files of results", NULL,
     AT(gvtester), TOPIC_OTHER},
    {"--test-filename-regex --kernel-regex", VALUE_REQUIRED, "REGEX",
     "how the names of test files start", option_set_text, AT(suites.match), TOPIC_SUITE},
    {"--from-file", VALUE_REQUIRED, "F", "run only the files listed in F", option_add_text,
     AT(filter.only_files), TOPIC_SELECTION},
    {"--ignore-file", VALUE_REQUIRED, "F", "leave out the files listed in F", option_add_text,
     AT(filter.ignore_files), TOPIC_SELECTION},
    {"--log-level -l", VALUE_REQUIRED, "LEVEL", "DEBUG, INFO, WARNING, ERROR or CRITICAL",
     set_level, AT(gvtester.level), TOPIC_OTHER},
    {"--write-pickle -w", VALUE_REQUIRED, "F", "write the results to F", option_set_text,
     AT(gvtester.write_pickle), TOPIC_OTHER},
    {"--canonical-path-prefix -p", VALUE_REQUIRED, "P", "compare paths from P on (testsuite)",
     option_set_text, AT(gvtester.prefix), TOPIC_OTHER},
    {"--compare-run -r", VALUE_REQUIRED, "F", "fail only if the run is worse than F",
     option_set_text, AT(gvtester.compare_run), TOPIC_OTHER},
    {"--threads -j", VALUE_REQUIRED, "N", "tests at a time (all CPUs)", set_threads,
     AT(policy.jobs), TOPIC_OTHER},
    {"--gvopt", VALUE_REQUIRED, "OPTION", "one more option for GPUVerify", option_add_text,
     AT(suites.tool_arguments), TOPIC_SUITE},
    {"--time-as-csv", VALUE_NONE, NULL, "print GPUVerify's times as CSV", option_set_flag,
     AT(gvtester.time_as_csv), TOPIC_OTHER},
    {"--csv-file", VALUE_REQUIRED, "F", "write that CSV to F", option_set_text,
     AT(gvtester.csv_file), TOPIC_OTHER},
    {"--stop-on-fail", VALUE_NONE, NULL, "start no more tests after a failure", option_set_flag,
     AT(policy.stop_on_failure), TOPIC_OTHER},
    {"--shuffle", VALUE_REQUIRED, "SEED", "start the tests in random order", set_shuffle,
     AT(shuffle), TOPIC_OTHER},
    {"--force-gpuverify-script", VALUE_REQUIRED, "F", "run F in place of GPUVerify.py",
     option_set_text, AT(suites.tool), TOPIC_SUITE},
    {"--run-only-pass", VALUE_NONE, NULL, "skip the tests that are expected to fail", set_only,
     AT(gvtester.only_pass), TOPIC_SELECTION},
    {"--run-only-xfail", VALUE_NONE, NULL, "skip those that are expected to pass", set_only,
     AT(gvtester.only_xfail), TOPIC_SELECTION},
    {"--timeout", VALUE_REQUIRED, "S", "the limit for a test (1500; 0 is none)", set_seconds,
     AT(policy.timeout), TOPIC_HOW_TO_RUN},
    {"--python", VALUE_REQUIRED, "PROGRAM", "what runs GPUVerify.py (python3)", option_set_text,
     AT(gvtester.python), TOPIC_SUITE},
    {"--gpuverify-folder", VALUE_REQUIRED, "DIR", "where GPUVerify.py is (here)", option_set_text,
     AT(gvtester.folder), TOPIC_SUITE},
};

/* The last flags are tare's own, and must not make a prefix of one of gvtester's ambiguous. */
static const size_t FIRST_ADDED = COUNT_OF(flags) - 3;

/* To argparse, a negative number or a word with a space in it is a value. */
static bool looks_like_flag(const char *word) {
    double number = 0;
    bool has_space = strcspn(word, " ") < strcspn(word, "=");
    return word[0] == '-' && word[1] && !has_space && !number_parse_real(word, &number);
}

/** A name in full wins; else the one name that `name` starts, among gvtester's own flags first. */
static bool find_flag(struct arena *arena, const char *name, const struct option **found,
                      struct error *err) {
    string_list candidates[2] = {{0}};
    const struct option *last[2] = {NULL, NULL};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        string_list names = option_words(arena, flags[i].names);
        if (strings_contain(names, name)) {
            *found = &flags[i];
            return true;
        }
        for (size_t j = 0; j < names.count; j++) {
            if (strncmp(names.items[j], name, strlen(name)) == 0) {
                LIST_PUSH(arena, &candidates[i >= FIRST_ADDED], names.items[j]);
                last[i >= FIRST_ADDED] = &flags[i];
            }
        }
    }
    size_t group = candidates[0].count ? 0 : 1;
    *found = last[group];
    if (candidates[group].count > 1) {
        return FAIL(err, "ambiguous option: %s could match %s", name,
                    strings_join(arena, candidates[group], ", "));
    }
    return *found || FAIL(err, "unrecognized arguments: %s", name);
}

/** Takes the flag's values from `words`, starting at `next`. */
static bool parse_flag(struct option_use use, const char *word, string_list words, size_t *next) {
    static const char *const expected[] = {"it takes no value", "expected one argument",
                                           "expected 2 arguments"};
    size_t length = word[1] == '-' ? strcspn(word, "=") : 2;
    const struct option *flag = NULL;
    if (!find_flag(use.arena, arena_copy(use.arena, word, length), &flag, use.err)) {
        return false;
    }
    size_t count = !flag->value_name ? 0 : strchr(flag->value_name, ' ') ? 2 : 1;
    string_list values = {0};
    if (word[length]) {
        LIST_PUSH(use.arena, &values, word + length + (word[length] == '='));
    }
    while (!word[length] && values.count < count && *next < words.count &&
           !looks_like_flag(words.items[*next])) {
        LIST_PUSH(use.arena, &values, words.items[(*next)++]);
    }
    use.field = (char *)use.request + flag->offset;
    use.value = values.count ? values.items[0] : NULL;
    struct gvtester_options *options = &use.request->gvtester;
    if (!flag->set && options->action == GV_RUN) {
        options->action = (enum gv_action)(GV_HELP + (flag - flags));
        options->pickles = values;
    }
    bool ok = values.count == count ? !flag->set || flag->set(&use)
                                    : FAIL(use.err, "%s", expected[count]);
    return ok || FAIL_AT(use.err, "argument %.*s", (int)strcspn(flag->names, " "), flag->names);
}

static bool parse_words(struct arena *arena, string_list words, struct request *request,
                        struct error *err) {
    string_list *paths = &request->operands;
    bool flags_end = false;
    for (size_t next = 0; next < words.count;) {
        const char *word = words.items[next++];
        if (!flags_end && strcmp(word, "--") == 0) {
            flags_end = true;
        } else if (flags_end || !looks_like_flag(word)) {
            LIST_PUSH(arena, paths, word);
        } else if (!parse_flag((struct option_use){.arena = arena, .request = request, .err = err},
                               word, words, &next)) {
            return false;
        }
    }
    if (request->gvtester.action != GV_RUN || paths->count == 1) {
        return true;
    }
    return paths->count
               ? FAIL(err, "unrecognized arguments: %s",
                      strings_join(arena, (string_list){paths->items + 1, paths->count - 1}, " "))
               : FAIL(err, "the following arguments are required: directory_or_file");
}

static bool parse(struct arena *arena, string_list words, struct request *request,
                  struct error *err) {
    options_reset(request, words);
    request->gvtester = (struct gvtester_options){.level = GV_INFO,
                                                  .write_pickle = "",
                                                  .compare_run = "",
                                                  .prefix = "testsuite",
                                                  .python = "python3",
                                                  .folder = "."};
    if (parse_words(arena, words, request, err)) {
        return true;
    }
    file_write_all(STDERR_FILENO, slice_of(USAGE));
    return FAIL_AT(err, "gvtester: error");
}

static void describe(struct arena *arena, struct buffer *help) {
    buffer_add(help, USAGE "\nRuns GPUVerify on the kernels of its test suite. A flag may be "
                           "cut to any start\nthat is its alone.\n\n");
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        const struct option *flag = &flags[i];
        string_list names = option_words(arena, flag->names);
        const char *last = names.items[names.count - 1];
        /* A value that starts with a dash can only be attached. */
        const char *gap = flag->offset == AT(suites.tool_arguments) ? "=" : " ";
        const char *usage = arena_format(
            arena, "%s%s%s%s", last[1] == '-' ? "" : arena_format(arena, "%s, ", last),
            names.items[0], flag->value_name ? gap : "", flag->value_name ? flag->value_name : "");
        buffer_format(help, "  %-32s%s\n", usage, flag->help);
    }
}

static bool drive(struct driver *driver, const struct request *request, struct error *err) {
    if (request->gvtester.action != GV_HELP) {
        return drive_gvtester(driver, request, err);
    }
    describe(&driver->arena, &driver->text);
    return true;
}

const struct command COMMAND_GVTESTER = {
    .name = "gvtester",
    .help = "stand in for GPUVerify's gvtester.py",
    .usage = "Usage: tare gvtester [OPTIONS] PATH\n"
             "Stands in for GPUVerify's gvtester.py, flag for flag.\n",
    .options = {flags, COUNT_OF(flags)},
    .parse = parse,
    .drive = drive,
};
