/* The keys of tables. */
#include "base/suggest.h"
#include "suites/lua/values.h"

#include <math.h>
#include <string.h>

static _Noreturn void fail_unknown(const struct script_table *table, const char *name,
                                   string_list known) {
    struct arena *arena = script_arena(table->lua);
    struct suggestion suggestion = {.typed = name};
    string_list all = {0};
    for (size_t i = 0; i < known.count; i++) {
        if (strcmp(known.items[i], SCRIPT_ITEMS) != 0) {
            suggest_offer(&suggestion, known.items[i]);
            LIST_PUSH(arena, &all, known.items[i]);
        }
    }
    const char *others = arena_format(arena, "; the keys are %s", strings_join(arena, all, ", "));
    script_fail(table->lua, name, "unknown key \"%.80s\" in %s%s", name, table->what,
                suggest_hint(arena, &suggestion, others));
}

static void check_key_on_top(const struct script_table *table, bool with_items) {
    lua_State *lua = table->lua;
    if (lua_type(lua, -1) != LUA_TSTRING && !(with_items && lua_isinteger(lua, -1))) {
        lua_rawget(lua, table->index);
        script_fail(lua, NULL, "%s takes KEY = VALUE, and %s has no key", table->what,
                    script_describe(lua, -1));
    }
}

static void check_keys(const struct script_table *table, string_list known) {
    lua_State *lua = table->lua;
    const char *unknown = NULL;
    for (lua_pushnil(lua); lua_next(lua, table->index);) {
        lua_pop(lua, 1);
        if (lua_type(lua, -1) != LUA_TSTRING) {
            check_key_on_top(table, strings_contain(known, SCRIPT_ITEMS));
        } else if (!strings_contain(known, lua_tostring(lua, -1)) &&
                   (!unknown || strcmp(lua_tostring(lua, -1), unknown) < 0)) {
            unknown = lua_tostring(lua, -1);
        }
    }
    if (unknown) {
        fail_unknown(table, unknown, known);
    }
}

struct script_table script_table(lua_State *lua, int index, const char *key, const char *what,
                                 const char *const *known) {
    struct script_table table = {lua, lua_absindex(lua, index), what};
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    if (!lua_istable(lua, index)) {
        script_fail(lua, key, "%s needs a table, not %s", what, script_describe(lua, index));
    }
    if (luaL_getmetafield(lua, index, "__index") != LUA_TNIL) {
        script_fail(lua, key, "%s needs a plain table: what __index would add is not read", what);
    }
    if (known) {
        check_keys(&table, strings_until_null(known));
    }
    return table;
}

struct script_table script_optional_table(lua_State *lua, int index, const char *what,
                                          const char *const *known) {
    if (lua_isnoneornil(lua, index)) {
        lua_settop(lua, index - 1);
        lua_newtable(lua);
    }
    return script_table(lua, index, NULL, what, known);
}

string_list script_table_names(const struct script_table *table, bool with_items) {
    lua_State *lua = table->lua;
    string_list names = {0};
    size_t count = script_push_keys(lua, table->index);
    for (size_t i = 1; i <= count; i++) {
        if (lua_rawgeti(lua, -1, (lua_Integer)i) == LUA_TSTRING) {
            const char *name = script_text(lua, -1, NULL, "a key");
            LIST_PUSH(script_arena(lua), &names, name);
        }
        check_key_on_top(table, with_items);
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
    return names;
}

int script_table_push(const struct script_table *table, const char *key) {
    lua_pushstring(table->lua, key);
    return lua_rawget(table->lua, table->index);
}

bool script_table_push_given(const struct script_table *table, const char *key) {
    script_table_push(table, key);
    bool given = lua_toboolean(table->lua, -1);
    lua_pop(table->lua, given ? 0 : 1);
    return given;
}

const char *script_table_subject(const struct script_table *table, const char *key) {
    script_charge(table->lua, strlen(key) + strlen(table->what));
    return arena_format(script_arena(table->lua), "%s in %s", key, table->what);
}

static _Noreturn void fail_value(const struct script_table *table, const char *key,
                                 const char *wanted) {
    script_fail(table->lua, key, "%s must be %s, not %s", script_table_subject(table, key), wanted,
                script_describe(table->lua, -1));
}

bool script_get_flag(const struct script_table *table, const char *key) {
    if (!script_table_push_given(table, key)) {
        return false;
    }
    if (!lua_isboolean(table->lua, -1)) {
        fail_value(table, key, "true or false");
    }
    lua_pop(table->lua, 1);
    return true;
}

const char *script_get_text(const struct script_table *table, const char *key) {
    if (!script_table_push_given(table, key)) {
        return NULL;
    }
    const char *text = script_text(table->lua, -1, key, script_table_subject(table, key));
    if (!text[0]) {
        script_fail(table->lua, key, "%s is empty", script_table_subject(table, key));
    }
    lua_pop(table->lua, 1);
    return text;
}

static string_list get_list(const struct script_table *table, const char *key,
                            string_list (*read)(lua_State *, int, const char *, const char *)) {
    if (!script_table_push_given(table, key)) {
        return (string_list){0};
    }
    string_list words = read(table->lua, -1, key, script_table_subject(table, key));
    lua_pop(table->lua, 1);
    return words;
}

string_list script_get_words(const struct script_table *table, const char *key) {
    return get_list(table, key, script_words);
}

string_list script_get_command(const struct script_table *table, const char *key) {
    return get_list(table, key, script_command);
}

/** NAN for what is no number. */
static double number_on_top(lua_State *lua) {
    return lua_isnumber(lua, -1) ? lua_tonumber(lua, -1) : NAN;
}

bool script_get_number(const struct script_table *table, const char *key, double least,
                       double *number) {
    if (!script_table_push_given(table, key)) {
        return false;
    }
    *number = number_on_top(table->lua);
    if (!isfinite(*number) || *number < least) {
        fail_value(table, key,
                   isfinite(least)
                       ? arena_format(script_arena(table->lua), "a number from %g up", least)
                       : "a number");
    }
    lua_pop(table->lua, 1);
    return true;
}

bool script_get_whole(const struct script_table *table, const char *key, unsigned least,
                      unsigned most, unsigned *number) {
    if (!script_table_push_given(table, key)) {
        return false;
    }
    double value = number_on_top(table->lua);
    if (!(value >= least && value <= most) || value != floor(value)) {
        fail_value(
            table, key,
            arena_format(script_arena(table->lua), "a whole number from %u to %u", least, most));
    }
    *number = (unsigned)value;
    lua_pop(table->lua, 1);
    return true;
}

bool script_get_table(const struct script_table *table, const char *key, const char *const *known,
                      struct script_table *inner) {
    if (!script_table_push_given(table, key)) {
        return false;
    }
    *inner = script_table(table->lua, -1, key, script_table_subject(table, key), known);
    return true;
}

void script_table_miss(const struct script_table *table, const char *key) {
    script_fail(table->lua, NULL, "%s needs a %s", table->what, key);
}
