/* Lua's standard libraries, as a script sees them. */
#include "base/escape.h"
#include "base/job_log.h"
#include "base/suggest.h"
#include "os/file.h"
#include "os/path_lookup.h"
#include "suites/lua/state.h"
#include "suites/lua/values.h"

#include <lualib.h>
#include <unistd.h>

static const char MODULES[] = "tare.modules";

static int print_line(lua_State *lua) {
    struct script *script = script_of(lua);
    size_t length = 0;
    const char *text = lua_tolstring(lua, 1, &length);
    script->printed += length;
    if (script->printed > SCRIPT_MOST_PRINTED) {
        script_stop(lua, arena_format(script->arena,
                                      "%s: stopped at the limit of %d MiB of printed text",
                                      script_place(lua, NULL), SCRIPT_MOST_PRINTED >> 20));
    }
    struct buffer line = {0};
    escape_output(&line, (struct slice){text, length});
    job_log_disarm(&line);
    file_write_all(STDERR_FILENO, buffer_slice(&line));
    buffer_destroy(&line);
    return 0;
}

/* Standard output may hold a report. A __tostring is the user's code, so this is a plain function.
 */
static int print(lua_State *lua) {
    int count = lua_gettop(lua);
    script_push_function(lua, print_line);
    luaL_Buffer line;
    luaL_buffinit(lua, &line);
    for (int i = 1; i <= count; i++) {
        luaL_addstring(&line, i > 1 ? "\t" : "");
        luaL_tolstring(lua, i, NULL);
        luaL_addvalue(&line);
    }
    luaL_addchar(&line, '\n');
    luaL_pushresult(&line);
    lua_call(lua, 1, 0);
    return 0;
}

/* Lua does not check compiled code, which can therefore do anything. */
static int load_text(lua_State *lua) {
    script_of(lua)->has_many_chunks = true;
    lua_settop(lua, lua_gettop(lua) < 4 ? 3 : 4);
    lua_pushliteral(lua, "t");
    lua_replace(lua, 3);
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_insert(lua, 1);
    lua_call(lua, lua_gettop(lua) - 1, LUA_MULTRET);
    return lua_gettop(lua);
}

/* A finaliser would run in the middle of tare's own code, where nothing could stop it. */
static int set_metatable(lua_State *lua) {
    lua_settop(lua, 2);
    lua_pushliteral(lua, "__gc");
    if (lua_istable(lua, 2) && lua_rawget(lua, 2) != LUA_TNIL) {
        return luaL_error(lua, "__gc is not available");
    }
    lua_settop(lua, 2);
    return lua_tocfunction(lua, lua_upvalueindex(1))(lua);
}

static void wrap_global(lua_State *lua, const char *name, lua_CFunction wrapper) {
    lua_getglobal(lua, name);
    lua_pushcclosure(lua, wrapper, 1);
    lua_setglobal(lua, name);
}

static void do_file_beside(lua_State *lua, const char *name) {
    struct script *script = script_of(lua);
    const char *folder = path_folder(script->arena, script->files.items[script->last.file].path);
    const char *path = path_from(script->arena, folder, name);
    if (!path_is_file(path)) {
        script_fail(lua, NULL, "there is no file %s", path);
    }
    script_do_file(lua, path);
}

static int do_file(lua_State *lua) {
    do_file_beside(lua, script_text(lua, 1, NULL, "the file of dofile"));
    return 1;
}

static int require(lua_State *lua) {
    const char *name = script_text(lua, 1, NULL, "the module of require");
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, MODULES);
    int modules = lua_gettop(lua);
    if (lua_getfield(lua, modules, name) == LUA_TNIL) {
        do_file_beside(lua,
                       arena_format(script_arena(lua), "%s.lua", luaL_gsub(lua, name, ".", "/")));
        if (lua_isnil(lua, -1)) {
            lua_pushboolean(lua, true);
        }
        lua_pushvalue(lua, -1);
        lua_setfield(lua, modules, name);
    }
    return 1;
}

static int next_sorted(lua_State *lua) {
    for (lua_Integer at = lua_tointeger(lua, lua_upvalueindex(3)) + 1;
         lua_rawgeti(lua, lua_upvalueindex(2), at) != LUA_TNIL; at++) {
        lua_pushvalue(lua, -1);
        if (lua_rawget(lua, lua_upvalueindex(1)) != LUA_TNIL) {
            lua_pushinteger(lua, at);
            lua_replace(lua, lua_upvalueindex(3));
            return 2;
        }
        lua_pop(lua, 2);
    }
    return 1;
}

/* Lua's own order changes from run to run, and with it would the order of the tests. */
static int pairs(lua_State *lua) {
    if (!lua_istable(lua, 1)) {
        script_fail(lua, NULL, "pairs needs a table, not %s", script_describe(lua, 1));
    }
    if (luaL_getmetafield(lua, 1, "__pairs") != LUA_TNIL) {
        lua_pushvalue(lua, 1);
        script_call(lua, 1, 3);
        return 3;
    }
    lua_settop(lua, 1);
    script_push_keys(lua, 1);
    lua_pushinteger(lua, 0);
    lua_pushcclosure(lua, next_sorted, 3);
    lua_pushvalue(lua, 1);
    return 2;
}

static int fail_missing(lua_State *lua) {
    struct suggestion suggestion = {.typed = script_text(lua, 2, NULL, "a key")};
    lua_settop(lua, 2);
    luaL_getmetafield(lua, 1, "__name");
    size_t count = script_push_keys(lua, 1);
    for (size_t i = 1; i <= count; i++) {
        lua_rawgeti(lua, 4, (lua_Integer)i);
        suggest_offer(&suggestion, script_text(lua, -1, NULL, "a key"));
        lua_pop(lua, 1);
    }
    script_fail(lua, NULL, "there is no %s.%s%s", lua_tostring(lua, 3), suggestion.typed,
                suggest_hint(script_arena(lua), &suggestion, ""));
}

static void set_index(lua_State *lua, const char *what, lua_CFunction index) {
    lua_newtable(lua);
    lua_pushstring(lua, what);
    lua_setfield(lua, -2, "__name");
    script_push_function(lua, index);
    lua_setfield(lua, -2, "__index");
    lua_pushboolean(lua, false);
    lua_setfield(lua, -2, "__metatable");
    lua_setmetatable(lua, -2);
}

void script_seal(lua_State *lua, const char *what) {
    set_index(lua, what, fail_missing);
}

static int fail_barred(lua_State *lua) {
    const char *name = script_text(lua, 2, NULL, "a key");
    luaL_getmetafield(lua, 1, "__name");
    script_fail(lua, NULL,
                "%s.%s is not available: this file only describes work, and reaches files and "
                "programs through the functions of `tare`",
                lua_tostring(lua, -1), name);
}

/** Sets the global `name` to a table with just the `kept` functions of the table on top. */
static void keep_only(lua_State *lua, const char *name, const char *const *kept) {
    lua_newtable(lua);
    for (; *kept; kept++) {
        lua_getfield(lua, -2, *kept);
        script_push_function(lua, lua_tocfunction(lua, -1));
        lua_setfield(lua, -3, *kept);
        lua_pop(lua, 1);
    }
    set_index(lua, name, fail_barred);
    lua_setglobal(lua, name);
}

static void replace_globals(lua_State *lua) {
    static const luaL_Reg functions[] = {
        {"dofile", do_file}, {"require", require}, {"pairs", pairs}, {NULL, NULL}};
    lua_pushglobaltable(lua);
    script_set_functions(lua, functions);
    lua_register(lua, "print", print);
    wrap_global(lua, "load", load_text);
    wrap_global(lua, "setmetatable", set_metatable);
    lua_pushnil(lua);
    lua_setglobal(lua, "loadfile");
}

void script_open_libraries(lua_State *lua) {
    static const luaL_Reg libraries[] = {
        {LUA_GNAME, luaopen_base},       {LUA_COLIBNAME, luaopen_coroutine},
        {LUA_TABLIBNAME, luaopen_table}, {LUA_STRLIBNAME, luaopen_string},
        {LUA_UTF8LIBNAME, luaopen_utf8}, {LUA_MATHLIBNAME, luaopen_math},
    };
    for (size_t i = 0; i < COUNT_OF(libraries); i++) {
        luaL_requiref(lua, libraries[i].name, libraries[i].func, true);
    }
    lua_getfield(lua, -1, "randomseed");
    lua_pushinteger(lua, 0);
    lua_call(lua, 1, 0);
    luaopen_os(lua);
    keep_only(lua, "os", (const char *[]){"clock", "date", "difftime", "getenv", "time", NULL});
    keep_only(lua, "io", (const char *[]){NULL});
    keep_only(lua, "debug", (const char *[]){NULL});
    keep_only(lua, "package", (const char *[]){NULL});
    replace_globals(lua);
    lua_settop(lua, 0);
}
