/* tare.project, which gives the settings their defaults, and tare.ci, which reads and sets them. */
#include "base/suggest.h"
#include "os/path_lookup.h"
#include "suites/project/loader.h"
#include "suites/project/setting_table.h"

const char *loader_build_folder(const struct loader *loader) {
    struct arena *arena = loader->arena;
    const struct build_settings *settings = &loader->project->settings;
    const char *source = loader->project->source;
    if (settings->folder || settings->preset || settings->build_preset || settings->test_preset) {
        return settings->folder;
    }
    const char *usual = path_join(arena, source, "build");
    if (loader->request->builds || path_is_file(path_join(arena, usual, "CMakeCache.txt")) ||
        path_is_file(path_join(arena, usual, "CTestTestfile.cmake"))) {
        return usual;
    }
    return path_is_file(path_join(arena, source, "CMakeCache.txt")) ? source : NULL;
}

static const struct setting *find_setting(lua_State *lua, const char *name, const char *what) {
    const struct setting *setting = setting_find(name);
    if (setting) {
        return setting;
    }
    struct suggestion suggestion = {.typed = name};
    setting_list table = setting_table();
    for (size_t i = 0; i < table.count; i++) {
        suggest_offer(&suggestion, table.items[i].name);
    }
    if (strcmp(what, "tare.project") == 0) {
        suggest_offer(&suggestion, "name");
    }
    script_fail(lua, name, "unknown key \"%.80s\" in %s%s", name, what,
                suggest_hint(script_arena(lua), &suggestion, ""));
}

static string_list words_on_top(lua_State *lua, const struct setting *setting, const char *what) {
    string_list words = {0};
    if (setting->kind == SETTING_PATTERNS || !lua_toboolean(lua, -1)) {
        return script_words(lua, -1, setting->name, what);
    }
    if (setting->kind == SETTING_FLAG && !lua_isboolean(lua, -1)) {
        script_fail(lua, setting->name, "%s must be true or false, not %s", what,
                    script_describe(lua, -1));
    }
    const char *word =
        setting->kind == SETTING_FLAG ? "true" : script_text(lua, -1, setting->name, what);
    LIST_PUSH(script_arena(lua), &words, word);
    return words;
}

/** Sets a setting to the value on top. A default gives way to whatever the command line says. */
static void assign(lua_State *lua, const char *name, bool is_default) {
    struct loader *loader = script_context(lua);
    struct arena *arena = loader->arena;
    const char *owner = is_default ? "tare.project" : "tare.ci";
    const struct setting *setting = find_setting(lua, name, owner);
    const char *what = arena_format(arena, "%s in %s", name, owner);
    string_list words = words_on_top(lua, setting, what);
    string_list typed = setting_get(setting, &loader->typed, arena);
    const char *source = loader->project->source;
    struct build_settings unused = {0};
    struct error err;
    bool ok =
        setting_set(setting, is_default ? &loader->defaults : &unused, arena, words, source, &err);
    script_check(lua, ok, name, what, &err);
    if (is_default && setting->kind == SETTING_PATTERNS) {
        strings_extend(arena, &typed, words);
        words = typed;
    } else if (typed.count && (is_default || setting->typed_wins)) {
        return;
    }
    setting_set(setting, &loader->project->settings, arena, words, source, &err);
}

static int assign_all(lua_State *lua, int index, bool is_default) {
    struct loader *loader = script_context(lua);
    struct script_table table =
        script_table(lua, index, NULL, is_default ? "tare.project" : "tare.ci", NULL);
    string_list names = script_table_names(&table, false);
    for (size_t i = 0; i < names.count; i++) {
        if (is_default && strcmp(names.items[i], "name") == 0) {
            loader->project->name = script_get_text(&table, "name");
        } else {
            script_table_push(&table, names.items[i]);
            assign(lua, names.items[i], is_default);
            lua_pop(lua, 1);
        }
    }
    return 0;
}

static int declare_project(lua_State *lua) {
    return assign_all(lua, 1, true);
}

static int set_several(lua_State *lua) {
    return assign_all(lua, 2, false);
}

static int set_one(lua_State *lua) {
    assign(lua, script_text(lua, 2, NULL, "a key of tare.ci"), false);
    return 0;
}

static int get_one(lua_State *lua) {
    struct loader *loader = script_context(lua);
    const struct setting *setting =
        find_setting(lua, script_text(lua, 2, NULL, "a key of tare.ci"), "tare.ci");
    struct build_settings settings = loader->project->settings;
    settings.folder = loader_build_folder(loader);
    string_list words = setting_get(setting, &settings, loader->arena);
    script_charge(lua, strlen(loader->project->source) * 4 + words.count * sizeof *words.items);
    if (setting->kind == SETTING_FLAG) {
        lua_pushboolean(lua, words.count > 0);
    } else if (setting->kind == SETTING_PATTERNS) {
        script_push_words(lua, words);
    } else if (words.count && (setting->kind == SETTING_COUNT || setting->kind == SETTING_SIZE)) {
        lua_stringtonumber(lua, words.items[0]);
    } else {
        lua_pushstring(lua, words.count ? words.items[0] : NULL);
    }
    return 1;
}

void loader_offer_settings(lua_State *lua) {
    static const luaL_Reg methods[] = {
        {"__index", get_one}, {"__newindex", set_one}, {"__call", set_several}, {NULL, NULL}};
    script_push_function(lua, declare_project);
    lua_setfield(lua, -2, "project");
    lua_newtable(lua);
    lua_newtable(lua);
    script_set_functions(lua, methods);
    lua_setmetatable(lua, -2);
    lua_setfield(lua, -2, "ci");
}
