/* Tables of environment variables, which may lie in layers: { base, gpu, OMP_NUM_THREADS = 1 }. */
#include "suites/project/loader.h"

#include <stdlib.h>

enum {
    DEEPEST_LAYER = 32,
    COST_OF_LAYER = 64,
};

const char *loader_variable(const struct loader *loader, string_list environment,
                            const char *name) {
    const char *entry = environment_find(environment, name);
    entry = entry ? entry : environment_find(loader->project->environment, name);
    if (!entry) {
        return getenv(name);
    }
    return strchr(entry, '=') ? strchr(entry, '=') + 1 : NULL;
}

/** Reads { prepend = ..., append = ... } from the top. */
static const char *extend_value(const struct script_table *layer, const char *name,
                                string_list environment) {
    static const char *const keys[] = {"prepend", "append", "separator", NULL};
    lua_State *lua = layer->lua;
    struct arena *arena = script_arena(lua);
    struct script_table change =
        script_table(lua, -1, name, script_table_subject(layer, name), keys);
    const char *old = loader_variable(script_context(lua), environment, name);
    string_list parts = script_get_words(&change, "prepend");
    if (old && old[0]) {
        script_charge(lua, 2 * strlen(old));
        LIST_PUSH(arena, &parts, old);
    }
    strings_extend(arena, &parts, script_get_words(&change, "append"));
    const char *separator =
        script_table_push_given(&change, "separator")
            ? script_text(lua, -1, name, script_table_subject(&change, "separator"))
            : ":";
    script_charge(lua, parts.count * strlen(separator));
    return strings_join(arena, parts, separator);
}

static const char *read_entry(const struct script_table *layer, const char *name,
                              string_list environment) {
    lua_State *lua = layer->lua;
    if (!name[0] || strchr(name, '=')) {
        script_fail(lua, name, "\"%.80s\" in %s is not a variable's name", name, layer->what);
    }
    if (!script_table_push_given(layer, name)) {
        return name;
    }
    const char *value = lua_istable(lua, -1)
                            ? extend_value(layer, name, environment)
                            : script_text(lua, -1, name, script_table_subject(layer, name));
    return arena_format(script_arena(lua), "%s=%s", name, value);
}

static void read_layer(lua_State *lua, const char *key, const char *what, int depth,
                       string_list *environment) {
    if (depth > DEEPEST_LAYER) {
        script_fail(lua, key, "%s is nested deeper than the limit of %d layers", what,
                    DEEPEST_LAYER);
    }
    if (lua_type(lua, -1) == LUA_TSTRING) {
        script_fail(lua, key, "%s needs a table such as { NAME = \"value\" }, not %s", what,
                    script_describe(lua, -1));
    }
    struct script_table layer = script_table(lua, -1, key, what, NULL);
    size_t count = script_push_keys(lua, layer.index);
    script_charge(lua, count * COST_OF_LAYER);
    for (size_t i = 1; i <= count; i++, lua_settop(lua, layer.index + 1)) {
        if (lua_rawgeti(lua, -1, (lua_Integer)i) != LUA_TNUMBER) {
            const char *entry =
                read_entry(&layer, script_text(lua, -1, key, "a key"), *environment);
            LIST_PUSH(script_arena(lua), environment, entry);
        } else if (lua_rawget(lua, layer.index) != LUA_TBOOLEAN || lua_toboolean(lua, -1)) {
            read_layer(lua, key, what, depth + 1, environment);
        }
    }
    lua_settop(lua, layer.index - 1);
}

void loader_read_environment(lua_State *lua, int index, const char *key, const char *what,
                             string_list *environment) {
    lua_pushvalue(lua, index);
    read_layer(lua, key, what, 1, environment);
}

string_list loader_get_environment(const struct script_table *table) {
    string_list environment = {0};
    if (script_table_push_given(table, "env")) {
        read_layer(table->lua, "env", script_table_subject(table, "env"), 1, &environment);
    }
    return environment;
}
