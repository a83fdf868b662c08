/* tare.suite */
#include "base/text.h"
#include "suites/project/loader.h"

#include <ctype.h>

enum {
    EXIT_CODES = 256
};

static bool is_code_name(const char *name) {
    return isalpha((unsigned char)name[0]) && !name[text_name_length(slice_of(name))];
}

static string_list read_codes(const struct script_table *table) {
    struct script_table codes;
    if (!script_get_table(table, "codes", NULL, &codes)) {
        return (string_list){0};
    }
    string_list names = script_table_names(&codes, false);
    script_charge(table->lua, EXIT_CODES * sizeof *names.items);
    string_list by_code = {ARENA_NEW(script_arena(table->lua), const char *, EXIT_CODES),
                           EXIT_CODES};
    for (size_t code = 0; code < EXIT_CODES; code++) {
        by_code.items[code] = "";
    }
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        unsigned code = 0;
        if (!is_code_name(name) || !script_get_whole(&codes, name, 0, EXIT_CODES - 1, &code)) {
            script_fail(table->lua, name,
                        "%s takes NAME = NUMBER, with letters, digits and _ in NAME", codes.what);
        }
        if (by_code.items[code][0]) {
            script_fail(table->lua, name, "%s gives %u two names, %s and %s", codes.what, code,
                        by_code.items[code], name);
        }
        by_code.items[code] = name;
    }
    return by_code;
}

static const char *read_path(const struct script_table *table) {
    lua_State *lua = table->lua;
    const char *path = script_get_text(table, "path");
    bool has_item = lua_rawgeti(lua, table->index, 1) != LUA_TNIL;
    if (has_item == (path != NULL) || lua_rawgeti(lua, table->index, 2) != LUA_TNIL) {
        script_fail(lua, NULL, "tare.suite needs one path, as in tare.suite { \"tests\" }");
    }
    return path ? path : script_text(lua, -2, NULL, "the path of tare.suite");
}

const struct framework *loader_get_framework(const struct script_table *table, const char *key) {
    const char *name = script_get_text(table, key);
    const struct framework *framework = framework_named(name);
    if (name && !framework) {
        string_list names = {0};
        for (const struct framework *const *known = FRAMEWORKS; *known; known++) {
            LIST_PUSH(script_arena(table->lua), &names, (*known)->name);
        }
        script_fail(table->lua, key, "%s is \"%s\", which is none of %s",
                    script_table_subject(table, key), name,
                    strings_join(script_arena(table->lua), names, ", "));
    }
    return framework;
}

static void read_openings(const struct script_table *table, struct declared_suite *suite) {
    struct script_table cases;
    if (!script_get_table(table, "cases", NULL, &cases)) {
        return;
    }
    string_list names = script_table_names(&cases, false);
    for (size_t i = 0; i < names.count; i++) {
        struct opening opening = {names.items[i], loader_get_framework(&cases, names.items[i])};
        if (opening.framework) {
            LIST_PUSH(script_arena(table->lua), &suite->openings, opening);
        }
    }
}

int declare_suite(lua_State *lua) {
    static const char *const keys[] = {SCRIPT_ITEMS, "path",  "name",   "env",    "tool",
                                       "tool_args",  "match", "codes",  "config", "steps",
                                       "batch",      "cases", "values", NULL};
    struct loader *loader = script_context(lua);
    if (lua_type(lua, 1) == LUA_TSTRING) {
        script_push_words(lua, script_words(lua, 1, NULL, "the path of tare.suite"));
        lua_replace(lua, 1);
    }
    struct script_table table = script_table(lua, 1, NULL, "tare.suite", keys);
    struct declared_suite suite = {.path = read_path(&table), .place = script_place(lua, NULL)};
    struct reader_options *options = &suite.options;
    suite.prefix = script_get_text(&table, "name");
    suite.is_batched = script_get_flag(&table, "batch");
    read_openings(&table, &suite);
    suite.values = loader_get_values(&table);
    options->environment = loader_get_environment(&table);
    options->tool = script_get_text(&table, "tool");
    options->tool_arguments = script_get_words(&table, "tool_args");
    options->match = script_get_text(&table, "match");
    options->code_names = read_codes(&table);
    options->configuration = script_get_text(&table, "config");
    options->step_files = script_get_words(&table, "steps");
    if (!options->tool &&
        (options->tool_arguments.count || options->match || options->code_names.count)) {
        script_fail(lua, NULL,
                    "tool_args, match and codes are for header suites, which need a tool");
    }
    script_charge(lua, 4 * sizeof suite);
    LIST_PUSH(loader->arena, &loader->declarations->suites, suite);
    return 0;
}
