/* What the parts of the project file's interface share while the file runs. load.c makes it, and
 * the functions of `tare` fill it in. */
#pragma once

#include "suites/lua/values.h"
#include "suites/project/choices.h"
#include "suites/project/declarations.h"
#include "suites/project/defines.h"
#include "suites/project/project.h"

struct loader {
    struct arena *arena;
    const struct project_request *request;
    struct project *project;
    struct declarations *declarations;
    struct table tests; /**< The declared ones, by name. */

    /** The settings that the command line gives, before or after "--". */
    struct build_settings typed;
    struct build_settings defaults; /**< From tare.project. */
    string_list words;              /**< Those of the request that are no -D. */
    struct defines own_defines;
    struct defines typed_defines;
    bool has_options;
    choice_list options;
    string_list changes; /**< The options that differ from their defaults, for the build name. */
    double probe_seconds;
    struct steps *steps;
};

/* The functions of `tare`, each in a file declare_*.c. */
int declare_test(lua_State *lua);
int declare_suite(lua_State *lua);
int declare_before(lua_State *lua);
int declare_after(lua_State *lua);
int declare_options(lua_State *lua);

/** Reads the declarations of the options from the first argument. */
choice_list loader_read_options(lua_State *lua);

/** Fails, at the line of `key`, if no option has that name. */
struct choice *loader_find_option(lua_State *lua, choice_list choices, const char *name,
                                  const char *key);

/** Answers --help, or refuses any other word, for a project that has declared no options. */
bool loader_finish_options(struct loader *loader, struct error *err);

/** Makes `tare` what step definitions see: with the probes, and without a way to declare tests. */
void loader_offer_to_steps(lua_State *lua);

/** Sets `project` and `ci` in the table on top. */
void loader_offer_settings(lua_State *lua);

/** Sets the probes in the table on top. */
void loader_offer_probes(lua_State *lua);

/** Appends the variables of the table at `index`, and of its layers, to `environment`. */
void loader_read_environment(lua_State *lua, int index, const char *key, const char *what,
                             string_list *environment);

/** The same for the key "env" of a table, if it is there. */
string_list loader_get_environment(const struct script_table *table);

/** What a variable would be with `environment` on top of the project's; NULL if it is not set. */
const char *loader_variable(const struct loader *loader, string_list environment, const char *name);

/** The build folder as things stand, absolute; or NULL. */
const char *loader_build_folder(const struct loader *loader);

/** Fills a step's budgets from the key "budget" of a test. */
void loader_get_budget(const struct script_table *test, struct step *step);

/** From the key "values" of a test or a suite. */
value_patterns loader_get_values(const struct script_table *owner);

/** Sets the build name, unless there is one, and the compiler. */
void loader_name_build(struct loader *loader);

/** The framework that `key` names, or NULL if it is not there. */
const struct framework *loader_get_framework(const struct script_table *table, const char *key);
