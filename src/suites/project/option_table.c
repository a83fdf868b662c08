/* The table that tare.options is given. */
#include "base/suggest.h"
#include "suites/project/loader.h"

#include <ctype.h>
#include <math.h>

enum {
    MOST_OPTIONS = 1000
};

static enum choice_kind named_kind(const struct script_table *table, const char *name) {
    const char *names[] = {
        [CHOICE_SWITCH] = "switch", [CHOICE_ONE_OF] = "choice", [CHOICE_NUMBER] = "number",
        [CHOICE_PATH] = "path",     [CHOICE_LIST] = "list",     [CHOICE_TEXT] = "text"};
    const char *const *named = ROW_NAMED(names, name);
    if (named) {
        return (enum choice_kind)(named - names);
    }
    script_fail(
        table->lua, "type", "the type \"%.80s\" of %s is not one of %s", name, table->what,
        strings_join(script_arena(table->lua), (string_list){names, COUNT_OF(names)}, ", "));
}

static enum choice_kind choose_kind(const struct script_table *table, const struct choice *choice,
                                    int default_type) {
    static const enum choice_kind by_setting[] = {
        [SETTING_FLAG] = CHOICE_SWITCH, [SETTING_TEXT] = CHOICE_TEXT,
        [SETTING_PATH] = CHOICE_PATH,   [SETTING_COUNT] = CHOICE_NUMBER,
        [SETTING_SIZE] = CHOICE_TEXT,   [SETTING_PATTERNS] = CHOICE_LIST};
    const char *name = script_get_text(table, "type");
    if (name) {
        return named_kind(table, name);
    }
    if (default_type == LUA_TTABLE) {
        return CHOICE_LIST;
    }
    if (choice->allowed.count) {
        return CHOICE_ONE_OF;
    }
    if (choice->setting) {
        return by_setting[choice->setting->kind];
    }
    return default_type == LUA_TNUMBER   ? CHOICE_NUMBER
           : default_type == LUA_TSTRING ? CHOICE_TEXT
                                         : CHOICE_SWITCH;
}

/** The value on top, as one of `choice`. */
static string_list read_value(lua_State *lua, const struct choice *choice, const char *key,
                              const char *what) {
    string_list value = {0};
    struct error err;
    if (choice->kind != CHOICE_SWITCH) {
        value = script_words(lua, -1, key, what);
    } else if (lua_isboolean(lua, -1) && lua_toboolean(lua, -1)) {
        LIST_PUSH(script_arena(lua), &value, "true");
    } else if (lua_toboolean(lua, -1)) {
        script_fail(lua, key, "%s must be true or false, not %s", what, script_describe(lua, -1));
    }
    script_check(lua, choice_check(choice, script_arena(lua), value, &err), key, what, &err);
    return value;
}

static void read_flags(const struct script_table *table, struct choice *choice) {
    struct arena *arena = script_arena(table->lua);
    char *flag = arena_format(arena, "--%s", choice->name);
    for (char *at = flag + 2; *at; at++) {
        if (!isalnum((unsigned char)*at) && *at != '_' && *at != '-') {
            script_fail(table->lua, choice->name,
                        "the name of %s may have only letters, digits, _ and -", table->what);
        }
        *at = (char)(*at == '_' ? '-' : *at);
    }
    LIST_PUSH(arena, &choice->flags, flag);
    strings_extend(arena, &choice->flags, script_get_words(table, "flags"));
    for (size_t i = 0; i < choice->flags.count; i++) {
        const char *word = choice->flags.items[i];
        size_t length = strlen(word);
        bool is_taken = strings_contain(STRINGS("--help", "-h", "-D"), word);
        if (word[0] != '-' || length < 2 || (word[1] == '-') != (length > 2) || is_taken) {
            script_fail(table->lua, choice->name, "%s cannot be spelled \"%.80s\"", table->what,
                        word);
        }
    }
}

static void read_setting(const struct script_table *table, struct choice *choice) {
    const char *name = script_get_text(table, "setting");
    choice->setting = name ? setting_find(name) : NULL;
    if (name && !choice->setting) {
        script_fail(table->lua, choice->name, "%s: tare.ci has no setting \"%.80s\"", table->what,
                    name);
    }
    if (name && !choice->allowed.count && choice->setting->choices) {
        choice->allowed = strings_until_null(choice->setting->choices);
    }
}

static struct script_table open_option(const struct script_table *all, const char *name) {
    static const char *const keys[] = {"help",      "type",    "choices", "default", "min",
                                       "max",       "flags",   "setting", "define",  "implies",
                                       "conflicts", "in_name", NULL};
    script_table_push(all, name);
    return script_table(all->lua, -1, name,
                        arena_format(script_arena(all->lua), "the option %s", name), keys);
}

static struct choice *read_option(const struct script_table *all, const char *name) {
    lua_State *lua = all->lua;
    struct script_table table = open_option(all, name);
    struct choice *choice = ARENA_NEW(script_arena(lua), struct choice, 1);
    *choice = (struct choice){.name = name, .least = -INFINITY, .most = INFINITY};
    choice->help = script_get_text(&table, "help");
    choice->define = script_get_text(&table, "define");
    choice->allowed = script_get_words(&table, "choices");
    choice->out_of_name =
        script_table_push(&table, "in_name") != LUA_TNIL && !script_get_flag(&table, "in_name");
    choice->is_number = script_table_push(&table, "choices") == LUA_TTABLE &&
                        lua_rawgeti(lua, -1, 1) == LUA_TNUMBER;
    script_get_number(&table, "min", -INFINITY, &choice->least);
    script_get_number(&table, "max", choice->least, &choice->most);
    read_flags(&table, choice);
    read_setting(&table, choice);
    choice->kind = choose_kind(&table, choice, script_table_push(&table, "default"));
    choice->is_number |= choice->kind == CHOICE_NUMBER;
    if (choice->kind == CHOICE_ONE_OF && !choice->allowed.count) {
        script_fail(lua, name, "%s needs choices", table.what);
    }
    choice->usual = read_value(lua, choice, name, script_table_subject(&table, "default"));
    lua_settop(lua, table.index - 1);
    return choice;
}

struct choice *loader_find_option(lua_State *lua, choice_list choices, const char *name,
                                  const char *key) {
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < choices.count; i++) {
        if (strcmp(choices.items[i]->name, name) == 0) {
            return choices.items[i];
        }
    }
    for (size_t i = 0; i < choices.count; i++) {
        suggest_offer(&suggestion, choices.items[i]->name);
    }
    script_fail(lua, key, "there is no option \"%.80s\"%s", name,
                suggest_hint(script_arena(lua), &suggestion, ""));
}

/** Reads "mpi", or { "mpi", backend = "cuda" }. `line` is the key at which to report errors. */
static choice_links read_links(const struct script_table *table, choice_list choices,
                               const char *key, const char *line) {
    lua_State *lua = table->lua;
    struct arena *arena = script_arena(lua);
    const char *what = script_table_subject(table, key);
    choice_links links = {0};
    if (!script_table_push_given(table, key)) {
        return links;
    }
    if (!lua_istable(lua, -1)) {
        script_push_words(lua, script_words(lua, -1, line, what));
    }
    int index = lua_gettop(lua);
    size_t count = script_push_keys(lua, index);
    for (size_t i = 1; i <= count; i++, lua_settop(lua, index + 1)) {
        bool has_value = lua_rawgeti(lua, index + 1, (lua_Integer)i) == LUA_TSTRING;
        lua_pushvalue(lua, -1);
        lua_rawget(lua, index);
        struct choice_link link = {0};
        link.target = loader_find_option(lua, choices,
                                         script_text(lua, has_value ? -2 : -1, line, what), line);
        if (!has_value && link.target->kind == CHOICE_SWITCH) {
            lua_pushboolean(lua, true);
            has_value = true;
        }
        link.value = has_value ? read_value(lua, link.target, line, what) : link.value;
        if (!link.value.count && (has_value || strcmp(key, "implies") == 0)) {
            script_fail(lua, line, "%s must give %s a value other than false", what,
                        link.target->name);
        }
        LIST_PUSH(arena, &links, link);
    }
    return links;
}

static void check_spellings(lua_State *lua, choice_list choices, const struct choice *choice) {
    for (size_t i = 0; i < choices.count; i++) {
        for (size_t j = 0; j < choice->flags.count; j++) {
            if (strings_contain(choices.items[i]->flags, choice->flags.items[j])) {
                script_fail(lua, choice->name, "the options %s and %s are both spelled %s",
                            choices.items[i]->name, choice->name, choice->flags.items[j]);
            }
        }
    }
}

choice_list loader_read_options(lua_State *lua) {
    struct script_table all = script_table(lua, 1, NULL, "tare.options", NULL);
    string_list names = script_table_names(&all, false);
    if (names.count > MOST_OPTIONS) {
        script_fail(lua, NULL, "there are more options than the limit of %d", MOST_OPTIONS);
    }
    choice_list choices = {0};
    for (size_t i = 0; i < names.count; i++) {
        struct choice *choice = read_option(&all, names.items[i]);
        check_spellings(lua, choices, choice);
        LIST_PUSH(script_arena(lua), &choices, choice);
    }
    for (size_t i = 0; i < choices.count; i++) {
        struct choice *choice = choices.items[i];
        struct script_table table = open_option(&all, choice->name);
        choice->implies = read_links(&table, choices, "implies", choice->name);
        choice->conflicts = read_links(&table, choices, "conflicts", choice->name);
        lua_settop(lua, 1);
    }
    return choices;
}
