#include "drivers/gvtester/arguments.h"

#include "base/memory.h"
#include "base/number.h"

#include <limits.h>
#include <stddef.h>

enum kind {
    ACTION,
    FLAG,
    TEXT,
    TEXTS,
    WHOLE,
    SECONDS,
    LEVEL,
};

struct flag {
    const char *names[2];
    enum kind kind;
    size_t detail; /**< The action, or the offset of the field. */
    unsigned values;
    const char *usage;
    const char *help;
    bool is_added; /**< Not gvtester's, so it must not make one of its prefixes ambiguous. */
};

#define AT(member) offsetof(struct gv_arguments, member)

static const struct flag flags[] = {
    {{"--help", "-h"}, ACTION, GV_HELP, 0, "-h, --help", "show this", false},
    {{"--list-xfail-codes"},
     ACTION,
     GV_LIST_CODES,
     0,
     "--list-xfail-codes",
     "list the names for //xfail:",
     false},
    {{"--read-pickle"},
     ACTION,
     GV_READ_PICKLE,
     1,
     "--read-pickle F",
     "print the results in F",
     false},
    {{"--compare-pickles", "-c"},
     ACTION,
     GV_COMPARE_PICKLES,
     2,
     "-c, --compare-pickles OLD NEW",
     "compare two files of results",
     false},
    {{"--test-filename-regex", "--kernel-regex"},
     TEXT,
     AT(file_pattern),
     1,
     "--test-filename-regex REGEX",
     "how the names of test files start",
     false},
    {{"--from-file"},
     TEXTS,
     AT(from_files),
     1,
     "--from-file F",
     "run only the files listed in F",
     false},
    {{"--ignore-file"},
     TEXTS,
     AT(ignore_files),
     1,
     "--ignore-file F",
     "leave out the files listed in F",
     false},
    {{"--log-level", "-l"},
     LEVEL,
     AT(level),
     1,
     "-l, --log-level LEVEL",
     "DEBUG, INFO, WARNING, ERROR or CRITICAL",
     false},
    {{"--write-pickle", "-w"},
     TEXT,
     AT(write_pickle),
     1,
     "-w, --write-pickle F",
     "write the results to F",
     false},
    {{"--canonical-path-prefix", "-p"},
     TEXT,
     AT(prefix),
     1,
     "-p, --canonical-path-prefix P",
     "compare paths from P on (testsuite)",
     false},
    {{"--compare-run", "-r"},
     TEXT,
     AT(compare_run),
     1,
     "-r, --compare-run F",
     "fail only if the run is worse than F",
     false},
    {{"--threads", "-j"},
     WHOLE,
     AT(threads),
     1,
     "-j, --threads N",
     "tests at a time (all CPUs)",
     false},
    {{"--gvopt"},
     TEXTS,
     AT(tool_arguments),
     1,
     "--gvopt=OPTION",
     "one more option for GPUVerify",
     false},
    {{"--time-as-csv"},
     FLAG,
     AT(time_as_csv),
     0,
     "--time-as-csv",
     "print GPUVerify's times as CSV",
     false},
    {{"--csv-file"}, TEXT, AT(csv_file), 1, "--csv-file F", "write that CSV to F", false},
    {{"--stop-on-fail"},
     FLAG,
     AT(stop_on_fail),
     0,
     "--stop-on-fail",
     "start no more tests after a failure",
     false},
    {{"--shuffle"},
     WHOLE,
     AT(shuffle),
     1,
     "--shuffle SEED",
     "start the tests in random order",
     false},
    {{"--force-gpuverify-script"},
     TEXT,
     AT(script),
     1,
     "--force-gpuverify-script F",
     "run F in place of GPUVerify.py",
     false},
    {{"--run-only-pass"},
     FLAG,
     AT(only_pass),
     0,
     "--run-only-pass",
     "skip the tests that are expected to fail",
     false},
    {{"--run-only-xfail"},
     FLAG,
     AT(only_xfail),
     0,
     "--run-only-xfail",
     "skip those that are expected to pass",
     false},
    {{"--timeout"},
     SECONDS,
     AT(timeout),
     1,
     "--timeout S",
     "the limit for a test (1500; 0 is none)",
     true},
    {{"--python"},
     TEXT,
     AT(python),
     1,
     "--python PROGRAM",
     "what runs GPUVerify.py (python3)",
     true},
    {{"--gpuverify-folder"},
     TEXT,
     AT(folder),
     1,
     "--gpuverify-folder DIR",
     "where GPUVerify.py is (here)",
     true},
};

struct parser {
    struct arena *arena;
    string_list words;
    size_t next;
    struct gv_arguments *arguments;
    struct error *err;
};

/* To argparse, a negative number or a word with a space in it is a value. */
static bool looks_like_flag(const char *word) {
    double number = 0;
    bool has_space = strcspn(word, " ") < strcspn(word, "=");
    return word[0] == '-' && word[1] && !has_space && !number_parse_real(word, &number);
}

/** A name in full wins; else the one name that `name` starts, among gvtester's own flags first. */
static bool find_flag(struct parser *parser, const char *name, const struct flag **found) {
    string_list candidates[2] = {{0}};
    const struct flag *last[2] = {NULL, NULL};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        for (size_t j = 0; j < COUNT_OF(flags[i].names) && flags[i].names[j]; j++) {
            if (strcmp(flags[i].names[j], name) == 0) {
                *found = &flags[i];
                return true;
            }
            if (strncmp(flags[i].names[j], name, strlen(name)) == 0) {
                LIST_PUSH(parser->arena, &candidates[flags[i].is_added], flags[i].names[j]);
                last[flags[i].is_added] = &flags[i];
            }
        }
    }
    size_t group = candidates[0].count ? 0 : 1;
    *found = last[group];
    if (candidates[group].count > 1) {
        return FAIL(parser->err, "ambiguous option: %s could match %s", name,
                    strings_join(parser->arena, candidates[group], ", "));
    }
    return *found || FAIL(parser->err, "unrecognized arguments: %s", name);
}

static bool set_whole(struct parser *parser, const char *text, long *field) {
    uint64_t size = 0;
    if (!number_parse_whole(text + (text[0] == '-' || text[0] == '+'), LONG_MAX, &size)) {
        return FAIL(parser->err, "invalid int value: '%s'", text);
    }
    *field = text[0] == '-' ? -(long)size : (long)size;
    return field != &parser->arguments->threads || *field > 0 ||
           FAIL(parser->err, "it must be 1 or more");
}

static bool set_level(struct parser *parser, const char *text) {
    for (enum gv_level level = GV_DEBUG; level <= GV_CRITICAL; level++) {
        if (strcmp(text, gv_level_name(level)) == 0) {
            parser->arguments->level = level;
            return true;
        }
    }
    return FAIL(
        parser->err,
        "invalid choice: '%s' (choose from 'DEBUG', 'INFO', 'WARNING', 'ERROR', 'CRITICAL')", text);
}

static bool apply(struct parser *parser, const struct flag *flag, string_list values) {
    struct gv_arguments *arguments = parser->arguments;
    const char *value = values.count ? values.items[0] : "";
    void *field = (char *)arguments + (flag->kind == ACTION ? 0 : flag->detail);
    switch (flag->kind) {
    case ACTION:
        if (arguments->action == GV_RUN) {
            arguments->action = (enum gv_action)flag->detail;
            arguments->pickles = values;
        }
        return true;
    case FLAG:
        *(bool *)field = true;
        return !(arguments->only_pass && arguments->only_xfail) ||
               FAIL(parser->err, "not allowed with argument %s",
                    field == &arguments->only_pass ? "--run-only-xfail" : "--run-only-pass");
    case TEXT:
        *(const char **)field = value;
        return true;
    case TEXTS:
        LIST_PUSH(parser->arena, (string_list *)field, value);
        return true;
    case WHOLE:
        return set_whole(parser, value, field);
    case SECONDS:
        return (number_parse_real(value, field) && *(double *)field >= 0) ||
               FAIL(parser->err, "invalid number of seconds: '%s'", value);
    case LEVEL:
        return set_level(parser, value);
    }
    return false;
}

static bool parse_flag(struct parser *parser, const char *word) {
    size_t length = word[1] == '-' ? strcspn(word, "=") : 2;
    const struct flag *flag = NULL;
    if (!find_flag(parser, arena_copy(parser->arena, word, length), &flag)) {
        return false;
    }
    string_list values = {0};
    if (word[length]) {
        LIST_PUSH(parser->arena, &values, word + length + (word[length] == '='));
    }
    while (!word[length] && values.count < flag->values && parser->next < parser->words.count &&
           !looks_like_flag(parser->words.items[parser->next])) {
        LIST_PUSH(parser->arena, &values, parser->words.items[parser->next++]);
    }
    static const char *const expected[] = {"it takes no value", "expected one argument",
                                           "expected 2 arguments"};
    return ((values.count == flag->values || FAIL(parser->err, "%s", expected[flag->values])) &&
            apply(parser, flag, values)) ||
           FAIL_AT(parser->err, "argument %s", flag->names[0]);
}

bool gv_arguments_parse(struct arena *arena, string_list words, struct gv_arguments *arguments,
                        struct error *err) {
    *arguments = (struct gv_arguments){
        .level = GV_INFO,
        .write_pickle = "",
        .prefix = "testsuite",
        .compare_run = "",
        .timeout = -1,
        .python = "python3",
        .folder = ".",
    };
    struct parser parser = {arena, words, 0, arguments, err};
    string_list paths = {0};
    for (bool flags_end = false; parser.next < words.count;) {
        const char *word = words.items[parser.next++];
        if (!flags_end && strcmp(word, "--") == 0) {
            flags_end = true;
        } else if (flags_end || !looks_like_flag(word)) {
            LIST_PUSH(arena, &paths, word);
        } else if (!parse_flag(&parser, word)) {
            return false;
        }
    }
    if (arguments->action != GV_RUN) {
        return true;
    }
    if (paths.count != 1) {
        return paths.count
                   ? FAIL(err, "unrecognized arguments: %s",
                          strings_join(arena, (string_list){paths.items + 1, paths.count - 1}, " "))
                   : FAIL(err, "the following arguments are required: directory_or_file");
    }
    arguments->path = paths.items[0];
    return true;
}

bool gv_arguments_flag(struct arena *arena, size_t index, struct gv_flag_text *text) {
    if (index >= COUNT_OF(flags)) {
        return false;
    }
    const struct flag *flag = &flags[index];
    *text = (struct gv_flag_text){
        flag->names[1] ? arena_format(arena, "%s %s", flag->names[0], flag->names[1])
                       : flag->names[0],
        flag->values ? strstr(flag->usage, flag->names[0]) + strlen(flag->names[0]) + 1 : NULL,
        flag->help,
    };
    return true;
}

void gv_arguments_describe(struct buffer *help) {
    buffer_add(help, GV_USAGE "\nRuns GPUVerify on the kernels of its test suite. A flag may be "
                              "cut to any start\nthat is its alone.\n\n");
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        buffer_format(help, "  %-32s%s\n", flags[i].usage, flags[i].help);
    }
}
