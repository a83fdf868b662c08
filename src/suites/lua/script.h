/* A Lua interpreter for users' files: it starts no process, writes no file, and always ends.
 * project/ runs project files and files of steps in it.
 *
 * At a limit the interpreter is abandoned where it stands, so no pcall() or coroutine can go on. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

#include <lauxlib.h>
#include <lua.h>

enum {
    SCRIPT_MOST_SECONDS = 5, /**< Of CPU time, for each script_run(). */
    SCRIPT_MOST_MEMORY = 256 << 20,
    SCRIPT_MOST_PRINTED = 1 << 20,
    SCRIPT_LARGEST_FILE = 16 << 20,
};

struct script;

/** What is copied out of Lua goes to `arena`. `context` is for script_context(). */
struct script *script_open(struct arena *arena, void *context);

/** Calls `body` within the limits, with an empty stack; touch Lua only from there. Returns false
 *  with "file:line: cause" at an error. After a limit every later call fails alike.
 *
 *  It runs under the watchdog, which does not nest: call regex_search() only outside it. */
bool script_run(struct script *script, lua_CFunction body, struct error *err);

/** `script` may be NULL. */
void script_close(struct script *script);

/* The rest is for `body` and for the functions that it gives to Lua. An error leaves those by a
 * jump, so they keep their memory in the arena. */

void *script_context(lua_State *lua);
struct arena *script_arena(lua_State *lua);

/** Runs the file at `path`, which is also what errors call it, and leaves its result on the stack.
 */
void script_do_file(lua_State *lua, const char *path);

/** lua_call() for a user's function. Never call one in another way: it could not be stopped. */
void script_call(lua_State *lua, int arguments, int results);

/** Pushes a C function for the user to call. It is never abandoned halfway, but for memory. */
void script_push_function(lua_State *lua, lua_CFunction function);

/** Sets such functions, up to one with no name, in the table on top. */
void script_set_functions(lua_State *lua, const luaL_Reg *functions);

/** Makes it an error, with the nearest name, to read what the table on top does not have. `what`
 *  is its name. */
void script_seal(lua_State *lua, const char *what);

/** "file:line" of the call that is being served. If `key` is not NULL and is written in that call,
 *  it is the line of that key. */
const char *script_place(lua_State *lua, const char *key);

/** Raises an error at script_place(lua, key). */
_Noreturn void script_fail(lua_State *lua, const char *key, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/** Ends script_run() at once: with this error, which has no place added, or with success if NULL.
 *  The script can then only be closed. */
_Noreturn void script_stop(lua_State *lua, const char *message);

/** Counts memory that is kept outside Lua against the limit. */
void script_charge(lua_State *lua, size_t bytes);
