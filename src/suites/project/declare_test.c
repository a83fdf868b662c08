/* tare.test */
#include "base/signal_name.h"
#include "suites/ctest/resource_file.h"
#include "suites/project/loader.h"

#include <math.h>

enum {
    MOST_RANKS = 1 << 20,
    MOST_GPUS = 1024,
};

static const char *const KEYS[] = {
    "name",
    "command",
    "cwd",
    "env",
    "timeout",
    "labels",
    "depends",
    "after",
    "batch",
    "cases",
    "ranks",
    "gpus",
    "gpus_per_rank",
    "budget",
    "values",
    "skip",
    "wrapper",
    "launcher",
    "will_fail",
    "pass_regex",
    "fail_regex",
    "skip_regex",
    "skip_code",
    "required_files",
    "processors",
    "serial",
    "locks",
    "resource_groups",
    "resource_file",
    "cost",
    "fixtures_setup",
    "fixtures_required",
    "fixtures_cleanup",
    "timeout_signal",
    "timeout_grace",
    "timeout_after_match",
    "notes",
    "attach",
    "attach_on_fail",
    "measurements",
    NULL,
};

static void add_patterns(const struct script_table *table, const char *key, enum pattern_role role,
                         struct expectation *expect) {
    string_list sources = script_get_words(table, key);
    for (size_t i = 0; i < sources.count; i++) {
        struct error err;
        if (!sources.items[i][0]) {
            script_fail(table->lua, key, "%s is empty", script_table_subject(table, key));
        }
        if (!regex_check(sources.items[i], REGEX_CMAKE, &err)) {
            script_fail(table->lua, key, "%s: %s", script_table_subject(table, key), err.message);
        }
        LIST_PUSH(
            script_arena(table->lua), &expect->patterns,
            (struct pattern){.source = sources.items[i], .dialect = REGEX_CMAKE, .role = role});
    }
}

static void read_expectation(const struct script_table *table, struct expectation *expect) {
    unsigned code = 0;
    expect->inverted = script_get_flag(table, "will_fail");
    expect->has_skip_code = script_get_whole(table, "skip_code", 0, 255, &code);
    expect->skip_code = (int)code;
    add_patterns(table, "pass_regex", PATTERN_PASS, expect);
    add_patterns(table, "fail_regex", PATTERN_FAIL, expect);
    add_patterns(table, "skip_regex", PATTERN_SKIP, expect);
}

static void read_limit(const struct script_table *table, struct declared_test *declared) {
    static const char *const keys[] = {"seconds", "regex", NULL};
    string_list signals = STRINGS("SIGINT", "SIGQUIT", "SIGTERM", "SIGUSR1", "SIGUSR2");
    struct time_limit *limit = &declared->test.limit;
    limit->is_set = script_get_number(table, "timeout", 0, &limit->seconds);
    script_get_number(table, "timeout_grace", 0, &limit->grace);
    const char *signal = script_get_text(table, "timeout_signal");
    if (signal && !strings_contain(signals, signal)) {
        script_fail(table->lua, "timeout_signal",
                    "timeout_signal must be SIGINT, SIGQUIT, SIGTERM, SIGUSR1 or SIGUSR2");
    }
    limit->signal = signal ? signal_name_parse(signal) : 0;
    struct script_table match;
    if (script_get_table(table, "timeout_after_match", keys, &match)) {
        if (!script_get_number(&match, "seconds", 0, &limit->after_match) ||
            !script_get_text(&match, "regex")) {
            script_fail(table->lua, "timeout_after_match", "%s needs seconds and a regex",
                        match.what);
        }
        add_patterns(&match, "regex", PATTERN_RESTART, &declared->step.expect);
    }
}

/** Returns how many ranks there are; 1 without MPI. */
static unsigned read_ranks(const struct script_table *table, struct declared_test *declared) {
    unsigned ranks = 1;
    struct step *step = &declared->step;
    step->launcher = script_get_command(table, "launcher");
    declared->test.needs.has_own_launcher = step->launcher.count > 0;
    if (script_get_whole(table, "ranks", 1, MOST_RANKS, &ranks)) {
        declared->test.needs.slots = ranks;
        declared->test.needs.ranks = ranks;
    }
    return ranks;
}

static void read_devices(const struct script_table *table, unsigned ranks, struct needs *needs) {
    request_list *requests = &needs->resources;
    lua_State *lua = table->lua;
    const char *groups = script_get_text(table, "resource_groups");
    struct error err;
    bool ok = !groups || resource_groups_parse(script_arena(lua), groups, requests, &err);
    script_check(lua, ok, "resource_groups", "resource_groups in tare.test", &err);
    unsigned gpus = 0;
    bool has_total = script_get_whole(table, "gpus", 0, MOST_GPUS, &gpus);
    bool has_share = script_get_whole(table, "gpus_per_rank", 0, MOST_GPUS / ranks, &gpus);
    if (has_share) {
        if (has_total) {
            script_fail(lua, "gpus_per_rank", "give gpus or gpus_per_rank, not both");
        }
        gpus *= ranks;
    }
    script_charge(lua, (requests->count + gpus) * 4 * sizeof *requests->items);
    if (has_total || has_share) {
        needs_add_gpus(script_arena(lua), needs, gpus);
    }
}

static void read_needs(const struct script_table *table, struct declared_test *declared) {
    struct test *test = &declared->test;
    read_devices(table, read_ranks(table, declared), &test->needs);
    script_get_whole(table, "processors", 1, MOST_RANKS, &test->needs.slots);
    test->needs.exclusive = script_get_flag(table, "serial");
    test->needs.locks = script_get_words(table, "locks");
    test->resource_file = script_get_text(table, "resource_file");
    test->has_cost = script_get_number(table, "cost", -INFINITY, &test->cost) && test->cost != 0;
    test->fixtures.sets_up = script_get_words(table, "fixtures_setup");
    test->fixtures.required = script_get_words(table, "fixtures_required");
    test->fixtures.cleans_up = script_get_words(table, "fixtures_cleanup");
    declared->depends = script_get_words(table, "depends");
    declared->after = script_get_words(table, "after");
}

static void add_files(const struct script_table *table, const char *key, struct attachment model,
                      attachment_list *attachments) {
    string_list paths = script_get_words(table, key);
    for (size_t i = 0; i < paths.count; i++) {
        model.path = paths.items[i];
        LIST_PUSH(script_arena(table->lua), attachments, model);
    }
}

static void read_extras(const struct script_table *table, struct test *test) {
    add_files(table, "notes", (struct attachment){.role = ATTACHMENT_NOTE}, &test->attachments);
    add_files(table, "attach", (struct attachment){.role = ATTACHMENT_FILE}, &test->attachments);
    add_files(table, "attach_on_fail",
              (struct attachment){.role = ATTACHMENT_FILE, .only_on_failure = true},
              &test->attachments);
    struct script_table values;
    if (!script_get_table(table, "measurements", NULL, &values)) {
        return;
    }
    string_list names = script_table_names(&values, false);
    for (size_t i = 0; i < names.count; i++) {
        bool is_number = script_table_push(&values, names.items[i]) == LUA_TNUMBER;
        struct measurement measurement = {.name = names.items[i],
                                          .type = is_number ? "numeric/double" : "text/string",
                                          .value = script_get_text(&values, names.items[i])};
        lua_pop(table->lua, 1);
        if (measurement.value) {
            LIST_PUSH(script_arena(table->lua), &test->measurements, measurement);
        }
    }
}

static void read_step(const struct script_table *table, struct step *step) {
    string_list command = script_get_command(table, "command");
    if (!command.count) {
        script_table_miss(table, "command");
    }
    step->command = script_get_command(table, "wrapper");
    strings_extend(script_arena(table->lua), &step->command, command);
    step->folder = script_get_text(table, "cwd");
    step->environment = loader_get_environment(table);
    step->required_files = script_get_words(table, "required_files");
    read_expectation(table, &step->expect);
    loader_get_budget(table, step);
    step->values = loader_get_values(table);
}

static const char *read_name(const struct script_table *table) {
    struct loader *loader = script_context(table->lua);
    const char *name = script_get_text(table, "name");
    if (!name) {
        script_table_miss(table, "name");
    }
    const struct declared_test *other = table_get(&loader->tests, name);
    if (other) {
        script_fail(table->lua, "name", "a test called \"%s\" was already declared at %s", name,
                    other->place);
    }
    return name;
}

int declare_test(lua_State *lua) {
    struct loader *loader = script_context(lua);
    struct script_table table = script_table(lua, 1, NULL, "tare.test", KEYS);
    script_charge(lua, sizeof(struct declared_test));
    struct declared_test *declared = ARENA_NEW(loader->arena, struct declared_test, 1);
    struct test *test = &declared->test;
    declared->place = script_place(lua, NULL);
    test->name = read_name(&table);
    test->labels = script_get_words(&table, "labels");
    strings_sort_unique(&test->labels);
    bool is_plain = script_table_push(&table, "skip") == LUA_TBOOLEAN && lua_toboolean(lua, -1);
    test->skip_reason = is_plain ? "disabled" : script_get_text(&table, "skip");
    read_step(&table, &declared->step);
    read_limit(&table, declared);
    read_needs(&table, declared);
    read_extras(&table, test);
    test->is_batched = script_get_flag(&table, "batch");
    declared->cases = loader_get_framework(&table, "cases");
    table_put(&loader->tests, test->name, declared);
    LIST_PUSH(loader->arena, &loader->declarations->tests, declared);
    lua_pushstring(lua, test->name);
    return 1;
}
