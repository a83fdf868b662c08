/* GoogleTest, as gtest_discover_tests() and gtest_add_tests() register its cases. */
#include "base/memory.h"
#include "base/text.h"
#include "measure/frameworks/record.h"

#include <ctype.h>
#include <stdlib.h>

static const char FILTER[] = "--gtest_filter=";

static const char *definition(string_list words, const char *prefix) {
    size_t index = 0;
    return framework_find_selector(words, prefix, &index) ? words.items[index] + strlen(prefix)
                                                          : "";
}

static void add_cmake_list(struct arena *arena, string_list *words, const char *list) {
    strings_extend(arena, words, strings_split(arena, list[0] ? list : NULL, ";"));
}

/* From CMake 4.4, a case that is discovered at test time is started by a script. */
static string_list see_through_script(struct arena *arena, string_list words) {
    if (!text_ends_with(words.items[words.count - 1], "/GoogleTest/LaunchTest.cmake")) {
        return words;
    }
    const char *report = definition(words, "TEST_XML_OUTPUT=");
    string_list direct = {0};
    add_cmake_list(arena, &direct, definition(words, "TEST_EXECUTOR="));
    STRINGS_ADD(arena, &direct, definition(words, "TEST_EXECUTABLE="),
                arena_format(arena, "%s%s", FILTER, definition(words, "TEST_FILTER=")),
                "--gtest_also_run_disabled_tests",
                report[0] ? arena_format(arena, "--gtest_output=xml:%s", report) : NULL);
    add_cmake_list(arena, &direct, definition(words, "TEST_EXTRA_ARGS="));
    return direct;
}

/* A filter has no way to escape its own characters. */
static const char *select_case(struct arena *arena, const char *name) {
    (void)arena;
    return name[0] && !strpbrk(name, "*?:- \n") ? name : NULL;
}

static bool is_harmless(const char *word) {
    bool is_own = word[0] && strchr("-/", word[0]) &&
                  text_starts_with(word + (word[1] == '-' ? 2 : 1), "gtest");
    return strcmp(word, "--") != 0 &&
           (!is_own || framework_is_option(
                           word, STRINGS("--gtest_also_run_disabled_tests", "--gtest_color",
                                         "--gtest_catch_exceptions", "--gtest_death_test_style",
                                         "--gtest_filter", "--gtest_print_time",
                                         "--gtest_print_utf8", "--gtest_stack_trace_depth")));
}

static bool recognise(struct arena *arena, string_list words, const char *test_name,
                      struct case_command *command) {
    (void)test_name;
    command->words = words = see_through_script(arena, words);
    if (!framework_find_selector(words, FILTER, &command->selector)) {
        return false;
    }
    command->name = words.items[command->selector] + strlen(FILTER);
    command->is_understood = select_case(arena, command->name) != NULL;
    for (size_t i = 1; i < words.count; i++) {
        bool ends_launcher = i < command->selector - 1 && strcmp(words.items[i], "--") == 0;
        command->is_understood &= ends_launcher || is_harmless(words.items[i]);
    }
    return true;
}

static void read_case(struct record_parser *parser) {
    struct recorded_case *recorded = record_begin_case(
        parser, record_attribute(parser, "classname"), record_attribute(parser, "name"));
    const char *result = record_attribute(parser, "result");
    /* Where the global set-up skips, some versions call each case completed, at the time 0. */
    bool was_tried = strcmp(record_attribute(parser, "status"), "run") == 0 &&
                     !text_starts_with_any(record_attribute(parser, "timestamp"),
                                           STRINGS("1969-12-31", "1970-01-01"));
    recorded->seconds = record_number(parser, "time");
    recorded->ending = !was_tried                                       ? CASE_UNTRIED
                       : strcmp(result, "skipped") == 0                 ? CASE_SKIPPED
                       : !result[0] || strcmp(result, "completed") == 0 ? CASE_PASSED
                                                                        : CASE_UNTRIED;
}

static void read_element(struct record_parser *parser, const char *element) {
    if (strcmp(element, "testcase") == 0) {
        read_case(parser);
    } else if (strcmp(element, "failure") == 0 && record_case(parser)) {
        record_case(parser)->ending = CASE_FAILED;
    }
}

static bool is_frame(struct slice line) {
    bool is_count = slice_take(&line, "[  SKIPPED ] ") || slice_take(&line, "[  FAILED  ] ");
    return is_count
               ? text_has_any(line, STRINGS(" test, listed below:", " tests, listed below:"))
               : !text_trim(line).length || slice_take(&line, "[==========] ") ||
                     slice_take(&line, "[----------] ") || slice_take(&line, "[  PASSED  ] ") ||
                     slice_take(&line, "Note: Google Test filter = ") ||
                     slice_take(&line, "Running main() from ");
}

static struct mark read_line(struct slice line) {
    static const struct {
        const char *label;
        enum mark_kind kind;
    } labels[] = {{"[ RUN      ] ", MARK_START},
                  {"[       OK ] ", MARK_END},
                  {"[  SKIPPED ] ", MARK_END},
                  {"[  FAILED  ] ", MARK_FAILURE}};
    if (is_frame(line)) {
        return (struct mark){.kind = MARK_FRAME};
    }
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        const char *found =
            memmem(line.data, line.length, labels[i].label, strlen(labels[i].label));
        if (found) {
            size_t offset = (size_t)(found - line.data);
            struct slice rest = slice_from(line, offset + strlen(labels[i].label));
            size_t length = 0;
            while (length < rest.length && !strchr(" ,\r\n", rest.data[length])) {
                length++;
            }
            return (struct mark){labels[i].kind, offset, {rest.data, length}};
        }
    }
    return (struct mark){0};
}

/* It is on the case's last line, "[       OK ] Name (12 ms)". */
static double read_seconds(struct slice output) {
    static const char LABEL[] = "[       OK ] ";
    const char *line =
        output.length ? memmem(output.data, output.length, LABEL, strlen(LABEL)) : NULL;
    struct slice rest = line ? slice_from(output, (size_t)(line - output.data)) : (struct slice){0};
    const char *unit = line ? memmem(rest.data, rest.length, " ms)", strlen(" ms)")) : NULL;
    const char *digits = unit;
    while (unit && isdigit((unsigned char)digits[-1])) {
        digits--;
    }
    return unit && digits < unit ? strtod(digits, NULL) / 1000 : -1;
}

static string_list read_listing(struct arena *arena, struct slice listing) {
    string_list names = {0};
    const char *suite = NULL;
    for (struct slice line; text_next_line(&listing, &line);) {
        const char *comment = line.length ? memmem(line.data, line.length, "  # ", 4) : NULL;
        line.length = comment ? (size_t)(comment - line.data) : line.length;
        if (!slice_take(&line, "  ")) {
            suite = arena_copy(arena, line.data, line.length);
            suite = text_ends_with(suite, ".") && !strchr(suite, ' ') ? suite : NULL;
        } else if (suite) {
            const char *name = arena_format(arena, "%s%.*s", suite, (int)line.length, line.data);
            bool is_disabled = text_starts_with(name, "DISABLED_") ||
                               text_has_any(slice_of(name), STRINGS("/DISABLED_", ".DISABLED_"));
            STRINGS_ADD(arena, &names, is_disabled ? NULL : name);
        }
    }
    return names;
}

const struct framework GOOGLETEST = {
    .name = "googletest",
    .signs = (const char *const[]){NULL},
    .recognise = recognise,
    .selector_prefix = FILTER,
    .separator = ":",
    .batch_options = (const char *const[]){"--gtest_color=no", NULL},
    .record_option = "--gtest_output=xml:",
    /* A version from before 1.11 would take the option for a call for help. */
    .stop_variable = "GTEST_FAIL_FAST=1",
    .hiding_variables =
        (const char *const[]){"GTEST_TOTAL_SHARDS", "GTEST_SHARD_INDEX", "GTEST_SHARD_STATUS_FILE",
                              "GTEST_FAIL_FAST", "TESTBRIDGE_TEST_RUNNER_FAIL_FAST", "GTEST_BRIEF",
                              "GTEST_LIST_TESTS", NULL},
    .barring_variables = (const char *const[]){"GTEST_REPEAT", "GTEST_OUTPUT", "XML_OUTPUT_FILE",
                                               "GTEST_FLAGFILE", "GTEST_STREAM_RESULT_TO", NULL},
    .read_element = read_element,
    .read_line = read_line,
    .read_seconds = read_seconds,
    .listings = (const struct listing[]){{.options = "--gtest_list_tests"}, {0}},
    /* Where the set-up of its suite fails, a case is said to have skipped. */
    .skip_pattern = "\\A(?![\\s\\S]*\\[  FAILED  \\])[\\s\\S]*\\[  SKIPPED \\]",
    .read_listing = read_listing,
    .select = select_case,
};
