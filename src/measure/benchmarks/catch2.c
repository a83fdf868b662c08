/* The BENCHMARKs of Catch2 2 and 3, by the XML reporter. Only a whole test case can be selected. */
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "measure/benchmarks/benchmarks.h"
#include "measure/frameworks/framework.h"

#include <expat.h>
#include <math.h>

enum {
    LONGEST_SPEC = 64 * 1024,
    DEEPEST_SECTION = 100,
};

/* Version 2 takes only one reporter, so the command's own gives way. */
static string_list record(struct arena *arena, string_list command, const char *path) {
    string_list words = {0};
    for (size_t i = 0; i < command.count; i++) {
        const char *word = command.items[i];
        if (i && framework_is_option(word, STRINGS("-r", "--reporter", "-o", "--out"))) {
            i += !strchr(word, '=');
        } else {
            LIST_PUSH(arena, &words, word);
        }
    }
    return STRINGS_ADD(arena, &words, "--reporter=xml", "--out", path);
}

/* The command's own specs stay. With them it may run more cases than these, but never fewer. */
static void narrow(struct arena *arena, string_list *command, string_list selectors) {
    const char *spec = strings_join(arena, selectors, ",");
    STRINGS_ADD(arena, command, strlen(spec) <= LONGEST_SPEC ? spec : NULL);
}

struct reading {
    struct arena *arena;
    XML_Parser xml;
    benchmark_list *benchmarks;
    string_list path; /**< The open test case and its open sections. */
    bool is_in_benchmark;
    bool is_catch2;
};

static const char *attribute(struct arena *arena, const char **attributes, const char *name) {
    for (const char **pair = attributes; *pair; pair += 2) {
        if (strcmp(pair[0], name) == 0) {
            return arena_string(arena, pair[1]);
        }
    }
    return "";
}

static bool is_on_path(const char *element) {
    return strings_contain(STRINGS("TestCase", "Section"), element);
}

static void begin_benchmark(struct reading *reading, const char *name) {
    struct arena *arena = reading->arena;
    const char *id = arena_format(arena, "%s/%s", strings_join(arena, reading->path, "/"), name);
    LIST_PUSH(
        arena, reading->benchmarks,
        (struct benchmark){id, name, CATCH2.select(arena, reading->path.items[0]), .seconds = NAN});
    reading->is_in_benchmark = true;
}

static void open_element(void *context, const char *element, const char **attributes) {
    struct reading *reading = context;
    struct arena *arena = reading->arena;
    reading->is_catch2 |= strings_contain(STRINGS("Catch", "Catch2TestRun"), element);
    if (is_on_path(element)) {
        LIST_PUSH(arena, &reading->path, attribute(arena, attributes, "name"));
        if (reading->path.count > DEEPEST_SECTION) {
            XML_StopParser(reading->xml, false);
        }
    } else if (string_equal(element, "BenchmarkResults") && reading->path.count) {
        begin_benchmark(reading, attribute(arena, attributes, "name"));
    } else if (reading->is_in_benchmark) {
        struct benchmark *benchmark = &reading->benchmarks->items[reading->benchmarks->count - 1];
        double nanoseconds = 0;
        if (string_equal(element, "failed")) {
            benchmark->error = attribute(arena, attributes, "message");
        } else if (string_equal(element, "mean") &&
                   number_parse_real(attribute(arena, attributes, "value"), &nanoseconds)) {
            benchmark->seconds = nanoseconds * 1e-9;
        }
    }
}

static void close_element(void *context, const char *element) {
    struct reading *reading = context;
    reading->path.count -= is_on_path(element);
    reading->is_in_benchmark &= !string_equal(element, "BenchmarkResults");
}

static bool read_record(struct arena *arena, struct slice text, benchmark_list *benchmarks,
                        struct error *err) {
    XML_Parser xml = memory_require(XML_ParserCreate("UTF-8"));
    struct reading reading = {.arena = arena, .xml = xml, .benchmarks = benchmarks};
    XML_SetUserData(xml, &reading);
    XML_SetElementHandler(xml, open_element, close_element);
    bool ok = XML_Parse(xml, text.data, (int)text.length, true) == XML_STATUS_OK;
    if (XML_GetErrorCode(xml) == XML_ERROR_ABORTED) {
        error_set(err, "its sections lie more than %d deep", DEEPEST_SECTION);
    } else if (!ok) {
        error_set(err, "it is cut short or malformed at line %lu: %s",
                  (unsigned long)XML_GetCurrentLineNumber(xml),
                  XML_ErrorString(XML_GetErrorCode(xml)));
    }
    XML_ParserFree(xml);
    return ok && (reading.is_catch2 || FAIL(err, "it is not from Catch2's XML reporter"));
}

const struct benchmark_framework CATCH2_BENCHMARK = {
    .name = "catch2",
    .title = "Catch2",
    .signs = (const char *const[]){"--benchmark-samples", "N5Catch9Benchmark", NULL},
    .record = record,
    .narrow = narrow,
    .read = read_record,
};
