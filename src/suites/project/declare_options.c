/* tare.options: from the words after "--" to values, defines and settings. */
#include "base/escape.h"
#include "os/path_lookup.h"
#include "suites/project/cmake_words.h"
#include "suites/project/loader.h"

static bool answer_help(struct loader *loader, choice_list choices) {
    struct project *project = loader->project;
    if (!strings_contain(loader->words, "--help") && !strings_contain(loader->words, "-h")) {
        return false;
    }
    const char *title = project->name ? project->name : path_name(project->source);
    struct buffer help = {0};
    escape_output(&help, slice_of(choices_describe(choices, loader->arena, title)));
    project->help = buffer_finish(&help, loader->arena);
    return true;
}

static bool parse_words(struct loader *loader, choice_list choices, struct error *err) {
    return cmake_words_take(loader->arena, choices, &loader->words,
                            &loader->project->settings.cmake_words, err) &&
           choices_parse(choices, loader->arena, loader->words, err);
}

bool loader_finish_options(struct loader *loader, struct error *err) {
    return loader->has_options || answer_help(loader, (choice_list){0}) ||
           parse_words(loader, (choice_list){0}, err);
}

/** An option that stands for a setting starts out with the setting's value. */
static bool start_value(struct loader *loader, struct choice *choice, struct error *err) {
    const struct setting *setting = choice->setting;
    choice->value = choice->usual;
    if (!setting) {
        return true;
    }
    string_list value = setting_get(setting, &loader->project->settings, loader->arena);
    choice->is_typed = setting_get(setting, &loader->typed, loader->arena).count > 0;
    choice->value = value.count ? value : choice->usual;
    return choice_check(choice, loader->arena, value, err) ||
           FAIL_AT(err, "%s", choice->flags.items[0]);
}

static string_list with_paths(const struct loader *loader, const struct choice *choice) {
    if (choice->kind != CHOICE_PATH || !choice->value.count) {
        return choice->value;
    }
    struct arena *arena = loader->arena;
    const char *folder = choice->is_typed ? "." : loader->project->source;
    string_list value = {0};
    LIST_PUSH(arena, &value,
              path_absolute(arena, path_join(arena, folder, choice->value.items[0])));
    return value;
}

static bool write_setting(struct loader *loader, const struct choice *choice, struct error *err) {
    const struct setting *setting = choice->setting;
    struct arena *arena = loader->arena;
    string_list value = with_paths(loader, choice);
    return setting_set(setting, &loader->project->settings, arena, value, ".", err) &&
           (!choice->is_typed || setting_set(setting, &loader->typed, arena, value, ".", err)) &&
           (!choice->usual.count ||
            setting_set(setting, &loader->defaults, arena, choice->usual, ".", err));
}

static void note_change(struct loader *loader, const struct choice *choice) {
    struct arena *arena = loader->arena;
    const char *name = choice->flags.items[0] + 2;
    LIST_PUSH(arena, &loader->changes,
              choice->kind == CHOICE_SWITCH
                  ? arena_format(arena, "%s%s", choice->value.count ? "" : "no-", name)
                  : arena_format(arena, "%s=%s", name, strings_join(arena, choice->value, "+")));
}

static bool apply_value(struct loader *loader, const struct choice *choice, struct error *err) {
    struct arena *arena = loader->arena;
    if (choice_differs(choice) && !choice->setting && !choice->out_of_name) {
        note_change(loader, choice);
    }
    bool is_switch = choice->kind == CHOICE_SWITCH;
    const char *text = is_switch ? (choice->value.count ? "ON" : "OFF")
                                 : strings_join(arena, with_paths(loader, choice), ";");
    bool defines =
        choice->define && (is_switch || choice->kind == CHOICE_LIST || choice->value.count);
    return ((!choice->setting || write_setting(loader, choice, err)) &&
            (!defines || defines_set(&loader->own_defines, arena,
                                     arena_format(arena, "%s=%s", choice->define, text), err))) ||
           FAIL_AT(err, "%s", choice->flags.items[0]);
}

static bool choose_values(struct loader *loader, choice_list choices, struct error *err) {
    bool ok = true;
    for (size_t i = 0; ok && i < choices.count; i++) {
        ok = start_value(loader, choices.items[i], err);
    }
    ok = ok && parse_words(loader, choices, err) && choices_settle(choices, loader->arena, err);
    for (size_t i = 0; ok && i < choices.count; i++) {
        ok = apply_value(loader, choices.items[i], err);
    }
    return ok;
}

static void push_value(lua_State *lua, const struct choice *choice) {
    string_list value = with_paths(script_context(lua), choice);
    if (choice->kind == CHOICE_SWITCH) {
        lua_pushboolean(lua, value.count > 0);
    } else if (choice->kind == CHOICE_LIST) {
        script_push_words(lua, value);
    } else if (!value.count || !choice->is_number || !lua_stringtonumber(lua, value.items[0])) {
        lua_pushstring(lua, value.count ? value.items[0] : NULL);
    }
}

/* An option with no value is nil, and a name that is no option's is a slip. */
static int get_missing(lua_State *lua) {
    const struct loader *loader = script_context(lua);
    loader_find_option(lua, loader->options, script_text(lua, 2, NULL, "an option's name"), NULL);
    return 0;
}

int declare_options(lua_State *lua) {
    struct loader *loader = script_context(lua);
    if (loader->has_options) {
        script_fail(lua, NULL, "tare.options is called a second time; declare all options at once");
    }
    choice_list choices = loader_read_options(lua);
    loader->has_options = true;
    loader->options = choices;
    struct error err;
    if (answer_help(loader, choices)) {
        script_stop(lua, NULL);
    }
    if (!choose_values(loader, choices, &err)) {
        script_stop(lua, err.message);
    }
    lua_newtable(lua);
    for (size_t i = 0; i < choices.count; i++) {
        push_value(lua, choices.items[i]);
        lua_setfield(lua, -2, choices.items[i]->name);
    }
    lua_newtable(lua);
    script_push_function(lua, get_missing);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
    return 1;
}
