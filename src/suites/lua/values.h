/* Reads a script's values into C. Each function raises an error, at the line of the key, for a
 * value of the wrong kind. Strings are copied to the arena; numbers count as strings. The functions
 * of `tare` in project/ read their arguments with it. */
#pragma once

#include "base/list.h"
#include "suites/lua/script.h"

/* Values on the stack. `key`, which may be NULL, is for script_place(), and `what` starts the
 * sentence of an error. */

/** A value as an error shows it: `"fast"`, `3`, `a table`. */
const char *script_describe(lua_State *lua, int index);

const char *script_text(lua_State *lua, int index, const char *key, const char *what);

/** A string, or a list of strings and of such lists, which are spliced in. `false` and `nil` in a
 *  list are left out. */
string_list script_words(lua_State *lua, int index, const char *key, const char *what);

/** The same, but a lone string is split as a shell would, and `nil` or no word at all is an error:
 *  a program that was not found must not let its first argument run instead. */
string_list script_command(lua_State *lua, int index, const char *key, const char *what);

/** Pushes a list of a table's keys: numbers, then strings, each in order, then any others. Returns
 *  their count. */
size_t script_push_keys(lua_State *lua, int index);

void script_push_words(lua_State *lua, string_list words);

/** Unless `ok`, raises "what: the error". */
void script_check(lua_State *lua, bool ok, const char *key, const char *what,
                  const struct error *err);

/** A table on the stack. To its readers a key that is `false` is not there. */
struct script_table {
    lua_State *lua;
    int index;
    const char *what; /**< "tare.test" */
};

/** In a list of known keys: the table may also have a list part. */
#define SCRIPT_ITEMS "[1]"

/** Fails, with the nearest key, if the table has one that is not among `known`, which ends with
 *  NULL. With no `known`, any key will do. */
struct script_table script_table(lua_State *lua, int index, const char *key, const char *what,
                                 const char *const *known);

/** script_table() for the last argument, which may be left out. */
struct script_table script_optional_table(lua_State *lua, int index, const char *what,
                                          const char *const *known);

/** The keys that are strings, in order. Fails on any others, but for a list part if `with_items`.
 */
string_list script_table_names(const struct script_table *table, bool with_items);

/** Pushes the value of `key` and returns its type, even if it is nil or false. */
int script_table_push(const struct script_table *table, const char *key);

/** Pushes the value of `key` if it is there. */
bool script_table_push_given(const struct script_table *table, const char *key);

/** "timeout in tare.test", to start an error with. */
const char *script_table_subject(const struct script_table *table, const char *key);

bool script_get_flag(const struct script_table *table, const char *key);

/** NULL if it is not there. It must not be empty. */
const char *script_get_text(const struct script_table *table, const char *key);

/** These are empty if it is not there. */
string_list script_get_words(const struct script_table *table, const char *key);
string_list script_get_command(const struct script_table *table, const char *key);

/** These return whether it is there, and else leave `number` alone. It must be finite, and `least`
 *  or more. */
bool script_get_number(const struct script_table *table, const char *key, double least,
                       double *number);
bool script_get_whole(const struct script_table *table, const char *key, unsigned least,
                      unsigned most, unsigned *number);

/** Pushes the table of `key`, if it is there, and opens it as `inner`. */
bool script_get_table(const struct script_table *table, const char *key, const char *const *known,
                      struct script_table *inner);

/** Fails because the table lacks `key`. */
_Noreturn void script_table_miss(const struct script_table *table, const char *key);
