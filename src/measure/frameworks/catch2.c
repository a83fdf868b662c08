/* Catch2 2 and 3, as catch_discover_tests() registers their cases. */
#include "base/text.h"
#include "measure/frameworks/record.h"

/* The name in a test spec that is nothing but one name; else NULL. */
static const char *name_in(struct arena *arena, const char *spec) {
    if (!spec[0] || strchr("-~\"* ", spec[0]) || strstr(spec, "exclude:")) {
        return NULL;
    }
    for (const char *at = spec; *at; at++) {
        if (strchr(",[", *at) || (*at == '\\' && !*++at)) {
            return NULL;
        }
    }
    const char *name = framework_unescape(arena, spec, NULL);
    return name[0] != '*' && !strchr("* ", name[strlen(name) - 1]) ? name : NULL;
}

static const char *select_case(struct arena *arena, const char *name) {
    struct buffer spec = {0};
    buffer_add(&spec, name[0] && strchr("-~\"", name[0]) ? "\\" : "");
    buffer_add_escaped(&spec, name, "\\,[]");
    const char *escaped = buffer_finish(&spec, arena);
    return name_in(arena, escaped) ? escaped : NULL;
}

/* Catch2's other options select cases or sections, report them, or change the exit code. */
static bool is_barred(const char *word) {
    return !text_starts_with(word, "--") || !word[2] || strpbrk(word, " :") ||
           text_starts_with_any(word, STRINGS("--list", "--shard", "--abort", "--libidentify")) ||
           framework_is_option(word, STRINGS("--reporter", "--out", "--input-file", "--section",
                                             "--path-filter", "--generator-index", "--warn",
                                             "--durations", "--min-duration", "--success", "--help",
                                             "--allow-running-no-tests", "--wait-for-keypress",
                                             "--premature-exit-guard-file"));
}

static bool are_harmless(string_list words, size_t first) {
    for (size_t i = first; i < words.count; i++) {
        const char *word = words.items[i];
        if (word[0] && is_barred(word)) {
            return false;
        }
        i += strings_contain(STRINGS("--rng-seed", "--order", "--use-colour", "--colour-mode",
                                     "--verbosity", "--benchmark-samples"),
                             word);
    }
    return true;
}

static bool recognise(struct arena *arena, string_list words, const char *test_name,
                      struct case_command *command) {
    for (size_t i = 1; i < words.count; i++) {
        const char *name =
            i == 1 || strchr(words.items[i - 1], '/') ? name_in(arena, words.items[i]) : NULL;
        if (name && strstr(test_name, name)) {
            command->selector = i;
            command->name = name;
            command->is_understood = are_harmless(words, i + 1);
            return true;
        }
    }
    return false;
}

static enum case_ending ending_of(const struct record_parser *parser,
                                  const struct recorded_case *recorded) {
    if (strcmp(record_attribute(parser, "success"), "true") != 0) {
        return CASE_FAILED;
    }
    if (record_number(parser, "skips") == 0) {
        return CASE_PASSED;
    }
    /* A skip after a failure that was expected may not count as one. */
    return recorded->has_failed_check ? CASE_UNTRIED : CASE_SKIPPED;
}

static void read_element(struct record_parser *parser, const char *element) {
    struct recorded_case *recorded = record_case(parser);
    if (!recorded) {
        if (strcmp(element, "TestCase") == 0) {
            record_begin_case(parser, NULL, record_attribute(parser, "name"));
        }
    } else if (strcmp(element, "OverallResult") == 0) {
        recorded->seconds = record_number(parser, "durationInSeconds");
        recorded->ending = ending_of(parser, recorded);
    } else if (!strings_contain(STRINGS("Section", "OverallResults"), element)) {
        recorded->is_reworded |= !strings_contain(STRINGS("StdOut", "StdErr"), element);
        recorded->has_failed_check |=
            strings_contain(STRINGS("Expression", "Failure", "Exception"), element);
        record_keep_text(parser);
    }
}

/* Each line is a name. One that starts with # is in quotes. */
static string_list read_listing(struct arena *arena, struct slice listing) {
    string_list names = {0};
    for (struct slice line; text_next_line(&listing, &line);) {
        if (line.length > 2 && line.data[line.length - 1] == '"' && slice_take(&line, "\"#")) {
            line = (struct slice){line.data - 1, line.length};
        }
        STRINGS_ADD(arena, &names, line.length ? arena_copy(arena, line.data, line.length) : NULL);
    }
    return names;
}

const struct framework CATCH2 = {
    .name = "catch2",
    .signs = (const char *const[]){"--filenames-as-tags", "5Catch7AutoReg", NULL},
    .recognise = recognise,
    .selector_prefix = "",
    .separator = ",",
    .batch_options = (const char *const[]){"--reporter=xml", "--durations=yes", NULL},
    .record_option = "--out=",
    .stop_option = "--abort",
    .hiding_variables =
        (const char *const[]){"TEST_TOTAL_SHARDS", "TEST_SHARD_INDEX", "TEST_SHARD_STATUS_FILE",
                              "TESTBRIDGE_TEST_ONLY", NULL},
    .barring_variables = (const char *const[]){"XML_OUTPUT_FILE", NULL},
    .skip_code = 4,
    .closing_lines = "All tests passed (1 assertion in 1 test case)\n"
                     "test cases: 1 | 1 passed\n"
                     "assertions: - none -\n",
    .read_element = read_element,
    /* Each version refuses an option of the other's. */
    .listings =
        (const struct listing[]){{.options = "--list-tests --verbosity quiet --colour-mode none"},
                                 {"--list-test-names-only", .exits_with_count = true},
                                 {0}},
    /* The exit code of a skip has also been that of four failures. */
    .skip_pattern = "^test cases: 1 \\| 1 skipped$",
    .read_listing = read_listing,
    .select = select_case,
};
