/* tare.step, and files of steps. */
#include "suites/project/steps.h"

#include "os/path_lookup.h"
#include "suites/project/loader.h"

#include <errno.h>
#include <stdlib.h>

enum {
    MOST_DEFINITIONS = 10000,
    COST_OF_DEFINITION = 4096, /**< In bytes, with its compiled pattern. */
};

struct lua_definition {
    struct definition definition;
    struct steps *steps;
    int function; /**< In the registry. */
};

struct steps *steps_of(lua_State *lua) {
    return ((struct loader *)script_context(lua))->steps;
}

static void destroy_phrase(void *definition) {
    phrase_destroy(&((struct definition *)definition)->phrase);
}

static void push_value(lua_State *lua, struct phrase_value value) {
    if (value.kind == PHRASE_FLOAT) {
        lua_pushnumber(lua, strtod(value.text, NULL));
    } else if (value.kind == PHRASE_INT) {
        errno = 0;
        long long number = strtoll(value.text, NULL, 10);
        if (errno) {
            script_fail(lua, NULL, "%.80s does not fit in 64 bits", value.text);
        }
        lua_pushinteger(lua, number);
    } else {
        lua_pushstring(lua, value.text);
    }
}

static int call_definition(lua_State *lua) {
    const struct steps *steps = steps_of(lua);
    phrase_values values = steps->call.values;
    luaL_checkstack(lua, (int)values.count + LUA_MINSTACK, NULL);
    lua_rawgeti(lua, LUA_REGISTRYINDEX,
                ((const struct lua_definition *)steps->definition)->function);
    steps_push_scenario(lua);
    for (size_t i = 0; i < values.count; i++) {
        push_value(lua, values.items[i]);
    }
    script_call(lua, (int)values.count + 1, 2);
    /* Someone used to other tools may return a verdict, which must not pass unheard. */
    const char *cause = lua_type(lua, -1) == LUA_TSTRING ? lua_tostring(lua, -1) : NULL;
    if (!lua_toboolean(lua, -2) && (cause || lua_isboolean(lua, -2))) {
        lua_pushfstring(lua, "%s: the definition returned %s%s%s", steps->definition->place,
                        lua_isnil(lua, -2) ? "nil" : "false", cause ? ": " : "",
                        cause ? cause : "");
        lua_error(lua);
    }
    return 0;
}

static bool apply(const struct definition *definition, const struct step_call *call,
                  struct error *err) {
    struct steps *steps = ((const struct lua_definition *)definition)->steps;
    steps->definition = definition;
    steps->call = *call;
    if (steps->caller) {
        call_definition(steps->caller);
        return true;
    }
    bool ok = script_run(steps->script, call_definition, err);
    steps->caller = NULL;
    steps->call = (struct step_call){0};
    return ok;
}

static int declare_definition(lua_State *lua) {
    struct steps *steps = steps_of(lua);
    const char *source = script_text(lua, 1, NULL, "the pattern of tare.step");
    if (!lua_isfunction(lua, 2)) {
        script_fail(lua, NULL, "tare.step needs a pattern and then a function, not %s",
                    script_describe(lua, 2));
    }
    if (!steps->open) {
        script_fail(lua, NULL, "tare.step cannot be called from a definition; scenario:step can");
    }
    if (steps->open->count == MOST_DEFINITIONS) {
        script_fail(lua, NULL, "a file may define %d steps at most", MOST_DEFINITIONS);
    }
    script_charge(lua, COST_OF_DEFINITION + 64 * strlen(source));
    struct lua_definition *own = ARENA_NEW(steps->arena, struct lua_definition, 1);
    own->definition =
        (struct definition){.place = script_place(lua, NULL), .form = source, .apply = apply};
    own->steps = steps;
    struct error err;
    if (!phrase_compile(steps->arena, source, &own->definition.phrase, &err)) {
        script_fail(lua, NULL, "%s", err.message);
    }
    arena_defer(steps->arena, destroy_phrase, &own->definition);
    lua_settop(lua, 2);
    own->function = luaL_ref(lua, LUA_REGISTRYINDEX);
    LIST_PUSH(steps->arena, steps->open, &own->definition);
    return 0;
}

void steps_offer(lua_State *lua, string_list userdata) {
    script_push_function(lua, declare_definition);
    lua_setfield(lua, -2, "step");
    lua_newtable(lua);
    for (size_t i = 0; i < userdata.count; i++) {
        const char *entry = userdata.items[i];
        size_t length = strcspn(entry, "=");
        lua_pushlstring(lua, entry, length);
        lua_pushstring(lua, entry[length] ? entry + length + 1 : "true");
        lua_rawset(lua, -3);
    }
    lua_setfield(lua, -2, "userdata");
}

static int begin(lua_State *lua) {
    loader_offer_to_steps(lua);
    return 0;
}

static int run_file(lua_State *lua) {
    script_do_file(lua, steps_of(lua)->path);
    return 0;
}

static const glossary *read_file(struct steps *steps, const char *path, const char *real,
                                 struct error *err) {
    glossary *definitions = table_get(&steps->files, real);
    if (definitions) {
        return definitions;
    }
    const char *below = path_below(path_absolute(steps->arena, "."), path);
    steps->path = below && path[0] == '/' ? below : path;
    steps->open = definitions = ARENA_NEW(steps->arena, glossary, 1);
    bool ok = script_run(steps->script, run_file, err);
    steps->open = NULL;
    if (ok) {
        table_put(&steps->files, real, definitions);
    }
    return ok ? definitions : NULL;
}

static void extend(struct arena *arena, glossary *definitions, glossary more) {
    LIST_EXTEND(arena, definitions, more);
}

static bool gather_file(struct steps *steps, const char *path, struct table *seen,
                        glossary *definitions, struct error *err) {
    const char *real = path_resolve(steps->arena, path);
    if (!real) {
        return FAIL_ERRNO(err, "cannot read the steps in %s", path);
    }
    if (!path_is_file(real)) {
        return FAIL(err, "cannot read the steps in %s: it is not a file", path);
    }
    if (table_put(seen, real, steps)) {
        return true;
    }
    const glossary *own = read_file(steps, arena_string(steps->arena, path), real, err);
    if (own) {
        extend(steps->arena, definitions, *own);
    }
    return own != NULL;
}

static bool gather(struct step_source *source, string_list files, glossary *definitions,
                   struct error *err) {
    struct steps *steps = (struct steps *)source;
    if (!steps->builtins.count) {
        if (!script_run(steps->script, begin, err)) {
            return false;
        }
        glossary_add_builtins(steps->arena, &steps->builtins);
        for (size_t i = 0; i < steps->builtins.count; i++) {
            arena_defer(steps->arena, destroy_phrase, steps->builtins.items[i]);
        }
    }
    steps->open = NULL;
    *definitions = (glossary){0};
    extend(steps->arena, definitions, steps->builtins);
    extend(steps->arena, definitions, steps->common);
    struct table seen = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < files.count; i++) {
        ok = gather_file(steps, files.items[i], &seen, definitions, err);
    }
    table_destroy(&seen);
    return ok;
}

static void destroy_steps(void *steps) {
    table_destroy(&((struct steps *)steps)->files);
}

struct steps *steps_create(struct arena *arena, struct script *script) {
    struct steps *steps = ARENA_NEW(arena, struct steps, 1);
    *steps = (struct steps){
        .source.gather = gather, .arena = arena, .script = script, .open = &steps->common};
    arena_defer(arena, destroy_steps, steps);
    return steps;
}
