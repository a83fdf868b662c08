/* Values on the stack. */
#include "suites/lua/values.h"

#include "base/shell.h"

#include <stdlib.h>

enum {
    DEEPEST_LIST = 32,
    COST_OF_ITEM = 32, /**< In bytes, with its share of a list that grows. */
};

const char *script_describe(lua_State *lua, int index) {
    struct arena *arena = script_arena(lua);
    switch (lua_type(lua, index)) {
    case LUA_TSTRING:
        return arena_format(arena, "\"%.80s\"", lua_tostring(lua, index));
    case LUA_TNUMBER:
        return script_text(lua, index, NULL, "");
    case LUA_TBOOLEAN:
        return lua_toboolean(lua, index) ? "true" : "false";
    case LUA_TNIL:
    case LUA_TNONE:
        return "nil";
    default:
        return arena_format(arena, "a %s", luaL_typename(lua, index));
    }
}

const char *script_text(lua_State *lua, int index, const char *key, const char *what) {
    if (!lua_isstring(lua, index)) {
        script_fail(lua, key, "%s must be a string, not %s", what, script_describe(lua, index));
    }
    /* Lua turns a number into a string where it lies. */
    lua_pushvalue(lua, index);
    size_t length = 0;
    const char *text = lua_tolstring(lua, -1, &length);
    if (strlen(text) != length) {
        script_fail(lua, key, "%s holds a NUL byte", what);
    }
    script_charge(lua, length + COST_OF_ITEM);
    text = arena_copy(script_arena(lua), text, length);
    lua_pop(lua, 1);
    return text;
}

void script_check(lua_State *lua, bool ok, const char *key, const char *what,
                  const struct error *err) {
    if (!ok) {
        script_fail(lua, key, "%s: %s", what, err->message);
    }
}

struct sort_key {
    int rank; /**< Numbers, strings, others. */
    double number;
    const char *text;
    lua_Integer place;
};

static int compare_keys(const void *left_key, const void *right_key) {
    const struct sort_key *left = left_key;
    const struct sort_key *right = right_key;
    if (left->rank != right->rank) {
        return left->rank - right->rank;
    }
    return left->text ? strcmp(left->text, right->text)
                      : (left->number > right->number) - (left->number < right->number);
}

static struct sort_key sort_key_on_top(lua_State *lua, lua_Integer place) {
    switch (lua_type(lua, -1)) {
    case LUA_TNUMBER:
        return (struct sort_key){0, lua_tonumber(lua, -1), NULL, place};
    case LUA_TSTRING:
        return (struct sort_key){1, 0, lua_tostring(lua, -1), place};
    default:
        return (struct sort_key){2, lua_toboolean(lua, -1), NULL, place};
    }
}

size_t script_push_keys(lua_State *lua, int index) {
    index = lua_absindex(lua, index);
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    lua_newtable(lua);
    int found = lua_gettop(lua);
    size_t count = 0;
    for (lua_pushnil(lua); lua_next(lua, index); lua_rawseti(lua, found, (lua_Integer)++count)) {
        lua_copy(lua, -2, -1);
    }
    struct sort_key *keys = lua_newuserdatauv(lua, count * sizeof *keys, 0);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(lua, found, (lua_Integer)i + 1);
        keys[i] = sort_key_on_top(lua, (lua_Integer)i + 1);
        lua_pop(lua, 1);
    }
    qsort(keys, count, sizeof *keys, compare_keys);
    lua_createtable(lua, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(lua, found, keys[i].place);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    lua_replace(lua, found);
    lua_pop(lua, 1);
    return count;
}

struct gathering {
    lua_State *lua;
    const char *key;
    const char *what;
    bool refuses_nil;
    string_list words;
};

static void gather(struct gathering *gathering, int index, int depth);

static void gather_list(struct gathering *gathering, int index, int depth) {
    lua_State *lua = gathering->lua;
    if (depth > DEEPEST_LIST) {
        script_fail(lua, gathering->key, "%s is nested deeper than the limit of %d lists",
                    gathering->what, DEEPEST_LIST);
    }
    size_t count = script_push_keys(lua, index);
    script_charge(lua, count * COST_OF_ITEM);
    for (lua_Integer i = 1; i <= (lua_Integer)count; i++) {
        lua_rawgeti(lua, -1, i);
        if (!lua_isinteger(lua, -1)) {
            script_fail(lua, gathering->key, "%s must be a list, and it has the key %s",
                        gathering->what, script_describe(lua, -1));
        }
        if (gathering->refuses_nil && lua_tointeger(lua, -1) != i) {
            script_fail(lua, gathering->key,
                        "item %lld of %s is nil; to leave a word out, make it false", i,
                        gathering->what);
        }
        lua_rawget(lua, index);
        gather(gathering, lua_gettop(lua), depth + 1);
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
}

static void gather(struct gathering *gathering, int index, int depth) {
    lua_State *lua = gathering->lua;
    if (lua_istable(lua, index)) {
        gather_list(gathering, index, depth);
    } else if (lua_isstring(lua, index)) {
        const char *word = script_text(lua, index, gathering->key, gathering->what);
        LIST_PUSH(script_arena(lua), &gathering->words, word);
    } else if (lua_toboolean(lua, index)) {
        script_fail(lua, gathering->key, "%s must be a string or a list of strings, not %s",
                    gathering->what, script_describe(lua, index));
    }
}

string_list script_words(lua_State *lua, int index, const char *key, const char *what) {
    struct gathering gathering = {lua, key, what, false, {0}};
    gather(&gathering, lua_absindex(lua, index), 1);
    return gathering.words;
}

/* "./solve && ./check" would pass without ever checking. */
static void split_command(struct gathering *gathering, const char *line) {
    lua_State *lua = gathering->lua;
    struct slice sign = shell_find_operator(line);
    struct error err;
    script_check(lua, shell_split(script_arena(lua), line, &gathering->words, &err), gathering->key,
                 gathering->what, &err);
    if (sign.length) {
        script_fail(lua, gathering->key,
                    "%s has `%s`, but no shell runs it; write { \"sh\", \"-c\", COMMAND }, or "
                    "quote the word",
                    gathering->what, arena_copy(script_arena(lua), sign.data, sign.length));
    }
}

string_list script_command(lua_State *lua, int index, const char *key, const char *what) {
    struct gathering gathering = {lua, key, what, true, {0}};
    if (lua_type(lua, index) == LUA_TNUMBER) {
        script_fail(lua, key, "%s must be a list of words, not %s", what,
                    script_describe(lua, index));
    }
    if (lua_type(lua, index) != LUA_TSTRING) {
        gather(&gathering, lua_absindex(lua, index), 1);
    } else {
        split_command(&gathering, script_text(lua, index, key, what));
    }
    if (!gathering.words.count || !gathering.words.items[0][0]) {
        script_fail(lua, key, "%s names no program", what);
    }
    return gathering.words;
}

void script_push_words(lua_State *lua, string_list words) {
    lua_createtable(lua, (int)words.count, 0);
    for (size_t i = 0; i < words.count; i++) {
        lua_pushstring(lua, words.items[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
}
