/* The `scenario` that a step definition gets, and adds to. */
#include "suites/project/loader.h"
#include "suites/project/steps.h"

static const char SCENARIO[] = "tare.scenario";

/** The recipe of the scenario that the method was called on. */
static struct recipe *recipe_of(lua_State *lua, const char *method) {
    struct binding *binding = steps_of(lua)->call.binding;
    lua_getfield(lua, LUA_REGISTRYINDEX, SCENARIO);
    if (!binding || !lua_rawequal(lua, 1, -1)) {
        script_fail(lua, NULL, "write scenario:%s, with a colon, on the definition's own scenario",
                    method);
    }
    lua_pop(lua, 1);
    script_charge(lua, sizeof(struct step));
    return &binding->recipe;
}

static void check(lua_State *lua, bool ok, const struct error *err) {
    if (!ok) {
        script_fail(lua, NULL, "%s", err->message);
    }
}

static int add_command(lua_State *lua, const char *method) {
    static const char *const keys[] = {"times", NULL};
    struct recipe *recipe = recipe_of(lua, method);
    string_list command = script_command(lua, 2, NULL, "the command");
    struct script_table options = script_optional_table(lua, 3, "the command's options", keys);
    unsigned times = 1;
    script_get_whole(&options, "times", 1, RECIPE_MOST_TIMES, &times);
    struct error err;
    check(lua, recipe_run(recipe, command, times, strcmp(method, "profile") == 0, &err), &err);
    return 0;
}

static int run(lua_State *lua) {
    return add_command(lua, "run");
}

static int profile(lua_State *lua) {
    return add_command(lua, "profile");
}

static int write_file(lua_State *lua) {
    struct recipe *recipe = recipe_of(lua, "write");
    const char *name = script_text(lua, 2, NULL, "the file's name");
    if (!lua_isstring(lua, 3)) {
        script_fail(lua, NULL, "the file's content must be a string, not %s",
                    script_describe(lua, 3));
    }
    struct slice content;
    content.data = lua_tolstring(lua, 3, &content.length);
    script_charge(lua, content.length);
    content.data = arena_copy(recipe->arena, content.data, content.length);
    struct error err;
    const char *path = recipe_write(recipe, name, content, &err);
    check(lua, path != NULL, &err);
    lua_pushstring(lua, path);
    return 1;
}

static int set_environment(lua_State *lua) {
    struct recipe *recipe = recipe_of(lua, "env");
    string_list all = {0};
    strings_extend(recipe->arena, &all, recipe->test->suite->environment);
    strings_extend(recipe->arena, &all, recipe->environment);
    size_t first = all.count;
    script_charge(lua, 2 * first * sizeof *all.items);
    lua_settop(lua, 2);
    loader_read_environment(lua, 2, NULL, "scenario:env", &all);
    for (size_t i = first; i < all.count; i++) {
        const char *equals = strchr(all.items[i], '=');
        const char *name = arena_copy(recipe->arena, all.items[i], strcspn(all.items[i], "="));
        struct error err;
        check(lua, recipe_set_variable(recipe, name, equals ? equals + 1 : NULL, &err), &err);
    }
    return 0;
}

static int set_folder(lua_State *lua) {
    struct recipe *recipe = recipe_of(lua, "cd");
    recipe_set_folder(recipe, script_text(lua, 2, NULL, "the folder"));
    return 0;
}

static size_t expect_patterns(const struct script_table *table, struct recipe *recipe,
                              const char *key, bool wanted) {
    string_list patterns = script_get_words(table, key);
    for (size_t i = 0; i < patterns.count; i++) {
        struct error err;
        check(table->lua, recipe_expect_output(recipe, patterns.items[i], wanted, &err), &err);
    }
    return patterns.count;
}

static int expect(lua_State *lua) {
    static const char *const keys[] = {"exit_code", "output", "no_output", "budget", NULL};
    struct recipe *recipe = recipe_of(lua, "expect");
    struct script_table table = script_table(lua, 2, NULL, "scenario:expect", keys);
    struct error err;
    unsigned code = 0;
    size_t count = script_get_whole(&table, "exit_code", 0, 255, &code);
    check(lua, !count || recipe_expect_code(recipe, (int)code, &err), &err);
    count += expect_patterns(&table, recipe, "output", true);
    count += expect_patterns(&table, recipe, "no_output", false);
    struct step holder = {0};
    loader_get_budget(&table, &holder);
    for (size_t i = 0; i < holder.budgets.count; i++) {
        check(lua, recipe_expect_budget(recipe, holder.budgets.items[i], &err), &err);
    }
    if (count + holder.budgets.count == 0) {
        script_fail(lua, NULL, "scenario:expect was given nothing to expect; is a value nil?");
    }
    return 0;
}

static int skip(lua_State *lua) {
    struct recipe *recipe = recipe_of(lua, "skip");
    recipe->test->skip_reason = script_text(lua, 2, NULL, "the reason to skip");
    return 0;
}

static feature_table read_rows(const struct script_table *arguments) {
    lua_State *lua = arguments->lua;
    feature_table table = {0};
    struct script_table rows;
    bool is_there = script_get_table(arguments, "table", NULL, &rows);
    for (lua_Integer i = 1; is_there && lua_rawgeti(lua, rows.index, i) != LUA_TNIL; i++) {
        struct feature_row row = {.cells = script_words(lua, -1, "table", "a row")};
        if (table.count && row.cells.count != table.items[0].cells.count) {
            script_fail(lua, "table", "row %lld of the table is not as long as the first", i);
        }
        script_charge(lua, 4 * sizeof row);
        LIST_PUSH(script_arena(lua), &table, row);
        lua_pop(lua, 1);
    }
    return table;
}

static int call_step(lua_State *lua) {
    static const char *const keys[] = {"table", "doc_string", NULL};
    struct arena *arena = recipe_of(lua, "step")->arena;
    struct steps *steps = steps_of(lua);
    struct feature_step *step = ARENA_NEW(arena, struct feature_step, 1);
    step->text = script_text(lua, 2, NULL, "the step");
    struct script_table arguments = script_optional_table(lua, 3, "the step's arguments", keys);
    step->table = read_rows(&arguments);
    if (script_table_push_given(&arguments, "doc_string")) {
        step->doc_string = script_text(lua, -1, "doc_string", "doc_string");
    }
    struct step_call outer = steps->call;
    const struct definition *definition = steps->definition;
    struct error err;
    steps->caller = lua;
    bool ok = glossary_apply(outer.binding, step, &err);
    steps->call = outer;
    steps->definition = definition;
    steps_push_scenario(lua);
    if (!ok) {
        script_fail(lua, NULL, "%.200s: %s", step->text, err.message);
    }
    return 0;
}

/** Pops a value into the table beneath it, whatever metatable the user has given that. */
static void set(lua_State *lua, const char *key) {
    lua_pushstring(lua, key);
    lua_insert(lua, -2);
    lua_rawset(lua, -3);
}

static void set_text(lua_State *lua, const char *key, const char *text) {
    lua_pushstring(lua, text);
    set(lua, key);
}

static void push_record(lua_State *lua, string_list names, string_list cells) {
    lua_newtable(lua);
    for (size_t i = 0; i < cells.count; i++) {
        set_text(lua, names.items[i], cells.items[i]);
    }
}

static void set_rows(lua_State *lua, const char *key, feature_table table, bool by_name) {
    if (table.count) {
        lua_newtable(lua);
    } else {
        lua_pushnil(lua);
    }
    for (size_t i = by_name; i < table.count; i++) {
        if (by_name) {
            push_record(lua, table.items[0].cells, table.items[i].cells);
        } else {
            script_push_words(lua, table.items[i].cells);
        }
        lua_rawseti(lua, -2, (lua_Integer)i + !by_name);
    }
    set(lua, key);
}

static void push_new(lua_State *lua, const struct binding *binding) {
    static const luaL_Reg methods[] = {
        {"run", run},       {"profile", profile}, {"write", write_file}, {"env", set_environment},
        {"cd", set_folder}, {"expect", expect},   {"skip", skip},        {"step", call_step},
        {NULL, NULL}};
    lua_newtable(lua);
    script_set_functions(lua, methods);
    set_text(lua, "name", binding->scenario->name);
    set_text(lua, "folder", binding->recipe.home);
    set_text(lua, "scratch", STEP_SCRATCH);
    script_push_words(lua, binding->recipe.test->labels);
    set(lua, "tags");
    lua_pushvalue(lua, -1);
    lua_setfield(lua, LUA_REGISTRYINDEX, SCENARIO);
}

void steps_push_scenario(lua_State *lua) {
    struct steps *steps = steps_of(lua);
    struct binding *binding = steps->call.binding;
    if (binding->is_in_lua) {
        lua_getfield(lua, LUA_REGISTRYINDEX, SCENARIO);
    } else {
        push_new(lua, binding);
        binding->is_in_lua = true;
    }
    const struct feature_step *step = steps->call.step;
    set_rows(lua, "table", step->table, false);
    set_rows(lua, "rows", step->table, true);
    set_text(lua, "doc_string", step->doc_string);
    set_text(lua, "media_type", step->media_type);
}
