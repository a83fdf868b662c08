#include "report/ctest/json.h"

#include "base/memory.h"
#include "base/table.h"
#include "process/keeper/launch.h"
#include "report/ctest/json_properties.h"

#include <stdlib.h>

/** The names of the tests that have to do with a fixture. */
struct fixture_tests {
    string_list setups; /**< Selected or not. */
    string_list users;  /**< This and the next: of the selected ones that are enabled. */
    string_list selected_setups;
};

/** Strings that the backtraces refer to by their index. */
struct numbered_names {
    string_list names;
    struct table places;
};

struct listing {
    struct arena arena;
    struct arena scratch;
    struct table fixtures;
    struct numbered_names commands;
    struct numbered_names files;
    json_t *nodes;
};

static struct fixture_tests *fixture_of(struct listing *listing, const char *name) {
    return table_ensure(&listing->fixtures, name, &listing->arena, sizeof(struct fixture_tests));
}

static void index_fixtures(struct listing *listing, const struct ctest_plan *plan, test_list all) {
    struct arena *arena = &listing->arena;
    for (size_t i = 0; i < all.count; i++) {
        string_list names = all.items[i]->fixtures.sets_up;
        for (size_t j = 0; plan->numbers[i] && j < names.count; j++) {
            STRINGS_ADD(arena, &fixture_of(listing, names.items[j])->setups, all.items[i]->name);
        }
    }
    for (size_t i = 0; i < plan->tests.count; i++) {
        const struct test *test = plan->tests.items[i];
        struct fixtures own = test->skip_reason ? (struct fixtures){0} : test->fixtures;
        for (size_t j = 0; j < own.required.count; j++) {
            STRINGS_ADD(arena, &fixture_of(listing, own.required.items[j])->users, test->name);
        }
        for (size_t j = 0; j < own.sets_up.count; j++) {
            STRINGS_ADD(arena, &fixture_of(listing, own.sets_up.items[j])->selected_setups,
                        test->name);
        }
    }
}

static string_list sorted(struct arena *arena, string_list names) {
    string_list copy = {0};
    strings_extend(arena, &copy, names);
    strings_sort_unique(&copy);
    return copy;
}

/** What ctest adds to a test's DEPENDS for its fixtures. */
static string_list waits_for(struct listing *listing, const struct test *test) {
    struct arena *arena = &listing->scratch;
    string_list required = sorted(arena, test->fixtures.required);
    string_list cleans_up = sorted(arena, test->fixtures.cleans_up);
    string_list names = {0};
    for (size_t i = 0; i < required.count && !test->skip_reason; i++) {
        strings_extend(arena, &names, fixture_of(listing, required.items[i])->setups);
    }
    for (size_t i = 0; i < cleans_up.count; i++) {
        strings_extend(arena, &names, fixture_of(listing, cleans_up.items[i])->users);
        strings_extend(arena, &names, fixture_of(listing, cleans_up.items[i])->selected_setups);
    }
    return names;
}

static json_t *place_of(struct arena *arena, struct numbered_names *known, const char *name) {
    size_t *place = table_get(&known->places, name);
    if (!place) {
        place = ARENA_NEW(arena, size_t, 1);
        *place = known->names.count;
        LIST_PUSH(arena, &known->names, arena_string(arena, name));
        table_put(&known->places, known->names.items[*place], place);
    }
    return json_integer((json_int_t)*place);
}

/* The names are numbered from the inside out, and the nodes from the outside in. */
static json_t *add_backtrace(struct listing *listing, const char *backtrace) {
    string_list words = strings_split(&listing->scratch, backtrace, ";");
    size_t depth = words.count % 3 ? 0 : words.count / 3;
    size_t first = json_array_size(listing->nodes);
    for (size_t i = 0; i < depth; i++) {
        const char **call = words.items + 3 * i;
        long line = strtol(call[1], NULL, 10);
        json_t *file = place_of(&listing->arena, &listing->files, call[0]);
        json_array_insert_new(
            listing->nodes, first,
            json_pack("{so*soso*so*}", "command",
                      call[2][0] ? place_of(&listing->arena, &listing->commands, call[2]) : NULL,
                      "file", file, "line", line ? json_integer(line) : NULL, "parent",
                      i + 1 < depth ? json_integer((json_int_t)(first + depth - i - 2)) : NULL));
    }
    return depth ? json_integer((json_int_t)(first + depth - 1)) : NULL;
}

/** NULL if the program is not there. */
static json_t *describe_command(struct arena *arena, const struct step *step) {
    const char *program =
        launch_find_program(arena, step, step->environment, step->command.items[0]);
    json_t *words = program ? ctest_json_texts(arena, step->command) : NULL;
    if (words) {
        json_array_set_new(words, 0, ctest_json_text(arena, program));
    }
    return words;
}

static json_t *describe_test(struct listing *listing, const struct test *test,
                             const char *configuration) {
    struct arena *arena = &listing->scratch;
    return json_pack(
        "{so*so*so*soso}", "backtrace", add_backtrace(listing, test->declaration->backtrace),
        "command", describe_command(arena, &test->steps.items[0]), "config",
        configuration && configuration[0] ? ctest_json_text(arena, configuration) : NULL, "name",
        ctest_json_text(arena, test->name), "properties",
        ctest_json_properties(arena, test, waits_for(listing, test)));
}

static int add_text(const char *text, size_t length, void *out) {
    buffer_append(out, text, length);
    return 0;
}

void ctest_json_write(const struct ctest_plan *plan, test_list all, const char *configuration,
                      struct buffer *out) {
    struct listing listing = {.nodes = json_array()};
    json_t *tests = json_array();
    index_fixtures(&listing, plan, all);
    for (size_t i = 0; i < plan->tests.count; i++, arena_reset(&listing.scratch)) {
        const struct test *test = plan->tests.items[i];
        if (strcmp(test->declaration->command.items[0], "NOT_AVAILABLE") != 0) {
            json_array_append_new(tests,
                                  memory_require(describe_test(&listing, test, configuration)));
        }
    }
    json_t *info = memory_require(
        json_pack("{s{sososo}sssos{sisi}}", "backtraceGraph", "commands",
                  ctest_json_texts(&listing.arena, listing.commands.names), "files",
                  ctest_json_texts(&listing.arena, listing.files.names), "nodes", listing.nodes,
                  "kind", "ctestInfo", "tests", tests, "version", "major", 1, "minor", 0));
    json_dump_callback(info, add_text, out, JSON_INDENT(2) | JSON_ENSURE_ASCII);
    buffer_put(out, '\n');
    json_decref(info);
    table_destroy(&listing.fixtures);
    table_destroy(&listing.commands.places);
    table_destroy(&listing.files.places);
    arena_destroy(&listing.scratch);
    arena_destroy(&listing.arena);
}
