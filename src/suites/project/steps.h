/* Gherkin steps that are defined in Lua: by tare.step, in a project file or in files of steps.
 * load.c offers tare.step, and gherkin/ gets the definitions through a step_source. */
#pragma once

#include "suites/gherkin/glossary.h"
#include "suites/lua/script.h"

/** The definitions of one interpreter. It lives, with that, until its arena is destroyed. */
struct steps {
    struct step_source source; /**< What gherkin/ sees of it. It reads each file only once. */
    struct arena *arena;
    struct script *script;
    glossary builtins;
    glossary common;    /**< Those of the project file. */
    glossary *open;     /**< Where tare.step adds to; NULL once no file is being read. */
    struct table files; /**< The definitions of each file that was read, by its real path. */
    const char *path;   /**< The file that is being read. */

    /* While a definition is applied. */
    lua_State *caller; /**< The thread that is in scenario:step(), if one is. */
    const struct definition *definition;
    struct step_call call;
};

struct steps *steps_create(struct arena *arena, struct script *script);

/** Sets `step` and `userdata` in the table on top. Each of `userdata` is NAME=VALUE or NAME. */
void steps_offer(lua_State *lua, string_list userdata);

/** Pushes the `scenario` of the call that is being applied. */
void steps_push_scenario(lua_State *lua);

/** Those of the interpreter. */
struct steps *steps_of(lua_State *lua);
