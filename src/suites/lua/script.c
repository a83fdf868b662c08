/* The limits on a script. */
#include "base/buffer.h"
#include "base/memory.h"
#include "os/clock.h"
#include "os/interrupt.h"
#include "os/watchdog.h"
#include "suites/lua/state.h"

#include <stdlib.h>
#include <time.h>

/* An abandoned interpreter cannot be closed, so its memory is freed through a list. */
struct script_block {
    _Alignas(max_align_t) TAILQ_ENTRY(script_block) neighbours;
};

struct script *script_of(lua_State *lua) {
    void *script = NULL;
    lua_getallocf(lua, &script);
    return script;
}

void *script_context(lua_State *lua) {
    return script_of(lua)->context;
}

struct arena *script_arena(lua_State *lua) {
    return script_of(lua)->arena;
}

static void set_in_host(struct script *script, bool in_host) {
    script->in_host = in_host;
    watchdog_pause(in_host);
}

static _Noreturn void abandon(struct script *script, enum script_ending ending) {
    set_in_host(script, true);
    script->ending = ending;
    longjmp(script->exit, 1);
}

static void charge(struct script *script, size_t bytes) {
    if (bytes > SCRIPT_MOST_MEMORY - script->memory) {
        abandon(script, SCRIPT_OUT_OF_MEMORY);
    }
    script->memory += bytes;
}

void script_charge(lua_State *lua, size_t bytes) {
    charge(script_of(lua), bytes);
}

static void *allocate(void *context, void *old, size_t old_size, size_t size) {
    struct script *script = context;
    struct script_block *block = old ? (struct script_block *)old - 1 : NULL;
    script->memory -= old ? old_size + sizeof *block : 0;
    charge(script, size);
    charge(script, size ? sizeof *block : 0);
    watchdog_pause(true);
    if (block) {
        TAILQ_REMOVE(&script->blocks, block, neighbours);
    }
    if (size) {
        block = memory_resize(block, sizeof *block + size);
        TAILQ_INSERT_HEAD(&script->blocks, block, neighbours);
    } else {
        free(block);
    }
    watchdog_pause(script->in_host);
    return size ? block + 1 : NULL;
}

static void on_line(lua_State *lua, lua_Debug *where) {
    struct script *script = script_of(lua);
    /* tare's code may have met a metamethod. */
    set_in_host(script, false);
    if (!script->has_many_chunks || (lua_getinfo(lua, "S", where) &&
                                     script_file_of(script, where->source, &script->last.file))) {
        script->last.line = where->currentline;
    }
    if (interrupt_signal()) {
        abandon(script, SCRIPT_INTERRUPTED);
    }
}

static double cpu_now(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

static int serve(lua_State *lua) {
    struct script *script = script_of(lua);
    set_in_host(script, true);
    /* The watchdog may never catch a loop that spends its time here. */
    if (clock_now() - script->started > SCRIPT_MOST_SECONDS &&
        cpu_now() - script->cpu_started > SCRIPT_MOST_SECONDS) {
        abandon(script, SCRIPT_OUT_OF_TIME);
    }
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_insert(lua, 1);
    int status = lua_pcall(lua, lua_gettop(lua) - 1, LUA_MULTRET, 0);
    set_in_host(script, false);
    return status == LUA_OK ? lua_gettop(lua) : lua_error(lua);
}

void script_push_function(lua_State *lua, lua_CFunction function) {
    lua_pushcfunction(lua, function);
    lua_pushcclosure(lua, serve, 1);
}

void script_set_functions(lua_State *lua, const luaL_Reg *functions) {
    for (; functions->name; functions++) {
        script_push_function(lua, functions->func);
        lua_setfield(lua, -2, functions->name);
    }
}

void script_call(lua_State *lua, int arguments, int results) {
    struct script *script = script_of(lua);
    set_in_host(script, false);
    lua_call(lua, arguments, results);
    set_in_host(script, true);
}

void script_fail(lua_State *lua, const char *key, const char *format, ...) {
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_format(&text, "%s: ", script_place(lua, key));
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    const char *message = buffer_finish(&text, script_arena(lua));
    script_charge(lua, strlen(message));
    lua_pushstring(lua, message);
    lua_error(lua);
    abort();
}

void script_stop(lua_State *lua, const char *message) {
    struct script *script = script_of(lua);
    script->failure = message ? arena_string(script->arena, message) : NULL;
    abandon(script, message ? SCRIPT_FAILED : SCRIPT_STOPPED);
}

struct script *script_open(struct arena *arena, void *context) {
    struct script *script = memory_alloc(1, sizeof *script);
    script->arena = arena;
    script->context = context;
    TAILQ_INIT(&script->blocks);
    return script;
}

static void run_body(void *context) {
    struct script *script = context;
    if (setjmp(script->exit)) {
        return;
    }
    if (!script->lua) {
        script->lua = memory_require(lua_newstate(allocate, script));
        script_open_libraries(script->lua);
        lua_sethook(script->lua, on_line, LUA_MASKLINE, 0);
    }
    lua_settop(script->lua, 0);
    lua_pushcfunction(script->lua, script->body);
    script->status = lua_pcall(script->lua, 0, 0, 0);
    set_in_host(script, true);
}

static bool report(struct script *script, struct error *err) {
    switch (script->ending) {
    case SCRIPT_GOES_ON:
        return script->status == LUA_OK ||
               FAIL(err, "%s",
                    script_explain(script, lua_type(script->lua, -1) == LUA_TSTRING
                                               ? lua_tostring(script->lua, -1)
                                               : "an error was raised, with no text"));
    case SCRIPT_STOPPED:
        return true;
    case SCRIPT_FAILED:
        return FAIL(err, "%s", script->failure);
    case SCRIPT_OUT_OF_TIME:
        return FAIL(err,
                    "%s: stopped at the limit of %d seconds of CPU time; does a loop never end?",
                    script_place_text(script, script->last), SCRIPT_MOST_SECONDS);
    case SCRIPT_OUT_OF_MEMORY:
        return FAIL(err, "%s: stopped at the limit of %d MiB of memory",
                    script_place_text(script, script->last), SCRIPT_MOST_MEMORY >> 20);
    default:
        return FAIL(err, "%s: interrupted", script_place_text(script, script->last));
    }
}

bool script_run(struct script *script, lua_CFunction body, struct error *err) {
    if (script->ending == SCRIPT_GOES_ON) {
        script->body = body;
        script->started = clock_now();
        script->cpu_started = cpu_now();
        set_in_host(script, true);
        if (!watchdog_run(run_body, script, SCRIPT_MOST_SECONDS, (struct slice){0})) {
            script->ending = SCRIPT_OUT_OF_TIME;
        }
        set_in_host(script, false);
    }
    return report(script, err);
}

void script_close(struct script *script) {
    struct script_block *block = script ? TAILQ_FIRST(&script->blocks) : NULL;
    while (block) {
        struct script_block *next = TAILQ_NEXT(block, neighbours);
        free(block);
        block = next;
    }
    free(script);
}
