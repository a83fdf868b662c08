/* The readers of suites, and of the files that go with them. */
#include "drivers/ci/cache_entries.h"
#include "fuzz.h"
#include "report/ctest/costs.h"
#include "suites/ctest/cmake_syntax.h"
#include "suites/ctest/presets.h"
#include "suites/ctest/resource_file.h"
#include "suites/ctest/suite.h"
#include "suites/header/header.h"
#include "suites/test_list.h"

static bool names_place(const struct input *input) {
    return strncmp(input->err->message, FUZZ_FILE ":", strlen(FUZZ_FILE ":")) == 0;
}

void fuzz_header(const struct input *input) {
    struct header header;
    if (header_read(input->arena, FUZZ_FILE, FUZZ_FILE, header_code_names(), &header, input->err)) {
        REQUIRE(header.expect.exit_code >= 0 && header.expect.exit_code <= 255);
        REQUIRE(!header.expect.exit_code || !header.expect.signal);
    } else {
        REQUIRE(names_place(input));
    }
}

void fuzz_cmake_syntax(const struct input *input) {
    struct cmake_parser parser = {input->bytes, 1};
    struct cmake_command command;
    for (size_t left = input->bytes.length;
         cmake_next_command(&parser, input->arena, &command, input->err) && command.name;
         left = parser.rest.length) {
        REQUIRE(parser.rest.length < left && command.line <= parser.line);
    }
    string_list elements = {0};
    cmake_split_list(input->arena, input->text, &elements);
    REQUIRE(!strings_contain(elements, ""));
}

/* A whole tree: its scripts, their properties, its settings, and what ctest recorded of it. */
void fuzz_ctest(const struct input *input) {
    struct catalog catalog = {0};
    struct reader_options options = {.configuration = input->bytes.length % 2 ? "Debug" : NULL};
    bool ok =
        ctest_suite_read(&catalog, reader_add_suite(&catalog, "/", NULL), &options, input->err);
    REQUIRE(ok ? catalog.tests.count > 0 : input->err->message[0] != '\0');
    for (size_t i = 0; ok && i < catalog.tests.count; i++) {
        const struct test *test = catalog.tests.items[i];
        REQUIRE(test->steps.count == 1 && test->steps.items[0].command.count);
        REQUIRE(test->limit.seconds >= 0 && test->steps.items[0].folder[0] == '/');
    }
    catalog_destroy(&catalog);
}

void fuzz_presets(const struct input *input) {
    struct presets all;
    bool ok = presets_read(input->arena, "/", FUZZ_FILE, &all, input->err);
    for (enum preset_kind kind = 0; ok && kind < PRESET_KINDS; kind++) {
        for (size_t i = 0; i < all.of[kind].count; i++) {
            const struct preset *preset = all.of[kind].items[i];
            REQUIRE(presets_find(&all, kind, preset->name) == preset);
            REQUIRE(preset->refusal || preset->configure->kind == PRESET_CONFIGURE);
            REQUIRE(!preset->folder || preset->folder[0] == '/');
            presets_choose(input->arena, &all, kind, preset->name, input->err);
            preset_index(input->arena, preset);
            preset_paths(input->arena, preset);
        }
    }
}

/* If nobody touches a cache that tare has left, the user's entries stay what they were. */
void fuzz_cache(const struct input *input) {
    const char *kept = cache_entries_of_user(input->arena, "", "", input->text);
    const char *seed = cache_entries_seed(input->arena, kept);
    REQUIRE(strlen(cache_entries_of_user(input->arena, kept, seed, seed)) == strlen(kept));
}

void fuzz_resource_file(const struct input *input) {
    device_list devices = {0};
    REQUIRE(resource_file_read(input->arena, FUZZ_FILE, &devices, input->err) ||
            names_place(input));
    for (size_t i = 0; i < devices.count; i++) {
        REQUIRE(devices.items[i].type[0] && devices.items[i].id[0]);
    }
}

void fuzz_resource_groups(const struct input *input) {
    request_list requests;
    bool ok = resource_groups_parse(input->arena, input->text, &requests, input->err);
    REQUIRE(!ok || requests.count <= 4096);
    for (size_t i = 1; ok && i < requests.count; i++) {
        REQUIRE(requests.items[i].group - requests.items[i - 1].group <= 1);
    }
}

void fuzz_test_list(const struct input *input) {
    listed_tests listed = {0};
    string_list paths = {(const char *[]){FUZZ_FILE}, 1};
    REQUIRE(test_list_read(input->arena, paths, &listed, input->err) || names_place(input));
    for (size_t i = 0; i < listed.count; i++) {
        REQUIRE(listed.items[i].id[0] && !strpbrk(listed.items[i].id, "\r\n"));
    }
}

/* What is written of ctest's costs must be read back whole. */
void fuzz_costs(const struct input *input) {
    struct ctest_costs costs = {0};
    struct ctest_costs again = {0};
    struct buffer text = {0};
    ctest_costs_parse(&costs, input->bytes);
    ctest_costs_format(&costs, STRINGS("failed 1 2"), &text);
    ctest_costs_parse(&again, buffer_slice(&text));
    REQUIRE(again.all.count == costs.all.count);
    buffer_destroy(&text);
    ctest_costs_destroy(&again);
    ctest_costs_destroy(&costs);
}
