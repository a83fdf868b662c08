/* Runs a project file, and completes what it says. */
#include "os/path_lookup.h"
#include "suites/project/loader.h"
#include "suites/project/steps.h"

#include <strings.h>

static const char BUILD_TYPE[] = "CMAKE_BUILD_TYPE";

const char *project_file_of(struct arena *arena, const char *path) {
    const char *file = path_is_folder(path) ? path_from(arena, path, "tare.lua") : path;
    const char *ending = strrchr(file, '.');
    return ending && strcasecmp(ending, ".lua") == 0 && path_is_file(file) ? file : NULL;
}

static const char *define_on_top(const struct script_table *table, const char *name) {
    lua_State *lua = table->lua;
    if (lua_isboolean(lua, -1)) {
        return lua_toboolean(lua, -1) ? "ON" : "OFF";
    }
    return strings_join(script_arena(lua),
                        script_words(lua, -1, name, script_table_subject(table, name)), ";");
}

static int declare_defines(lua_State *lua) {
    struct loader *loader = script_context(lua);
    struct script_table table = script_table(lua, 1, NULL, "tare.define", NULL);
    string_list names = script_table_names(&table, false);
    for (size_t i = 0; i < names.count; i++, lua_settop(lua, 1)) {
        const char *name = names.items[i];
        script_table_push(&table, name);
        const char *text = arena_format(loader->arena, "%s=%s", name, define_on_top(&table, name));
        struct error err;
        if (strchr(name, '=') || !defines_set(&loader->own_defines, loader->arena, text, &err)) {
            script_fail(lua, name, "\"%.80s\" in tare.define is not VAR or VAR:TYPE", name);
        }
    }
    return 0;
}

static int declare_environment(lua_State *lua) {
    struct loader *loader = script_context(lua);
    lua_settop(lua, 1);
    loader_read_environment(lua, 1, NULL, "tare.env", &loader->project->environment);
    return 0;
}

static int attach(lua_State *lua, enum attachment_role role, const char *what) {
    struct loader *loader = script_context(lua);
    for (int argument = 1; argument <= lua_gettop(lua); argument++) {
        string_list paths = script_words(lua, argument, NULL, what);
        for (size_t i = 0; i < paths.count; i++) {
            const char *path = path_join(loader->arena, loader->project->source, paths.items[i]);
            script_charge(lua, strlen(path) + 4 * sizeof(struct attachment));
            LIST_PUSH(loader->arena, &loader->project->attachments,
                      (struct attachment){.role = role, .name = path_name(path), .path = path});
        }
    }
    return 0;
}

static int declare_note(lua_State *lua) {
    return attach(lua, ATTACHMENT_NOTE, "the file of tare.note");
}

static int declare_upload(lua_State *lua) {
    return attach(lua, ATTACHMENT_UPLOAD, "the file of tare.upload");
}

static const luaL_Reg DECLARATIONS[] = {{"options", declare_options}, {"define", declare_defines},
                                        {"env", declare_environment}, {"test", declare_test},
                                        {"suite", declare_suite},     {"before", declare_before},
                                        {"after", declare_after},     {"note", declare_note},
                                        {"upload", declare_upload},   {NULL, NULL}};

static void push_tare(lua_State *lua) {
    const struct loader *loader = script_context(lua);
    if (luaL_getsubtable(lua, LUA_REGISTRYINDEX, "tare")) {
        return;
    }
    loader_offer_probes(lua);
    steps_offer(lua, loader->request->settings.userdata);
    script_seal(lua, "tare");
    lua_pushvalue(lua, -1);
    lua_setglobal(lua, "tare");
}

static int run_file(lua_State *lua) {
    const struct loader *loader = script_context(lua);
    push_tare(lua);
    script_set_functions(lua, DECLARATIONS);
    loader_offer_settings(lua);
    script_do_file(lua, loader->request->file);
    return 0;
}

void loader_offer_to_steps(lua_State *lua) {
    push_tare(lua);
    for (const luaL_Reg *function = DECLARATIONS; function->name; function++) {
        lua_pushnil(lua);
        lua_setfield(lua, -2, function->name);
    }
}

static void close_loader(void *thing) {
    struct loader *loader = thing;
    script_close(loader->steps->script);
    table_destroy(&loader->tests);
    defines_destroy(&loader->own_defines);
    defines_destroy(&loader->typed_defines);
}

/* It lasts as long as the arena, because step definitions are called when suites are read. */
static struct loader *open_loader(struct project *project, struct arena *arena,
                                  const struct project_request *request) {
    struct project_request *kept = ARENA_NEW(arena, struct project_request, 1);
    struct loader *loader = ARENA_NEW(arena, struct loader, 1);
    *kept = *request;
    *loader = (struct loader){
        .arena = arena,
        .request = kept,
        .project = project,
        .declarations = ARENA_NEW(arena, struct declarations, 1),
        .typed = request->settings,
        .steps = steps_create(arena, script_open(arena, loader)),
    };
    *project = (struct project){.source = request->source,
                                .file = request->file,
                                .words = request->words,
                                .declarations = loader->declarations,
                                .steps = loader->steps};
    arena_defer(arena, close_loader, loader);
    return loader;
}

struct step_source *project_open_steps(struct arena *arena, const char *folder,
                                       const struct reader_options *options) {
    struct project_request request = {
        .pool = options->pool, .source = folder, .settings.userdata = options->userdata};
    return &open_loader(ARENA_NEW(arena, struct project, 1), arena, &request)->steps->source;
}

static bool read_words(struct loader *loader, struct error *err) {
    struct build_settings *typed = &loader->typed;
    if (!defines_take(&loader->typed_defines, loader->arena, loader->request->words, &loader->words,
                      err)) {
        return false;
    }
    const char *type = defines_get(&loader->typed_defines, BUILD_TYPE);
    typed->type = type && type[0] ? type : typed->type;
    typed->folder = typed->folder ? path_absolute(loader->arena, typed->folder) : NULL;
    typed->token_file = typed->token_file ? path_absolute(loader->arena, typed->token_file) : NULL;
    loader->project->settings = *typed;
    return true;
}

/* The user's -D wins over the setting, and the setting over the file's own define. */
static void choose_type(struct loader *loader) {
    struct build_settings *settings = &loader->project->settings;
    const char *typed = defines_get(&loader->typed_defines, BUILD_TYPE);
    const char *own = defines_get(&loader->own_defines, BUILD_TYPE);
    if (own && own[0] && !loader->typed.type) {
        settings->type = own;
    }
    loader->defaults.type = own ? own : loader->defaults.type;
    if (typed) {
        settings->type = typed[0] ? typed : NULL;
    }
}

static void force_debug(struct project *project, struct arena *arena) {
    const char *type = project->settings.type;
    if (!project->settings.coverage || (type && strcasecmp(type, "Debug") == 0)) {
        return;
    }
    strings_format(arena, &project->notes,
                   "coverage needs a Debug build, so the build type is Debug%s%s",
                   type ? ", not " : "", type ? type : "");
    project->settings.type = "Debug";
}

static void merge_defines(struct loader *loader) {
    struct arena *arena = loader->arena;
    struct project *project = loader->project;
    struct defines *all = &loader->own_defines;
    for (size_t i = 0; i < loader->typed_defines.all.count; i++) {
        defines_set(all, arena, loader->typed_defines.all.items[i]->text, ERROR_IGNORED);
    }
    if (project->settings.type) {
        defines_set(all, arena, arena_format(arena, "%s=%s", BUILD_TYPE, project->settings.type),
                    ERROR_IGNORED);
    }
    for (size_t i = 0; i < all->all.count; i++) {
        LIST_PUSH(arena, &project->defines, all->all.items[i]->text);
    }
}

static void choose_folder(struct loader *loader) {
    struct project *project = loader->project;
    const char *folder = loader_build_folder(loader);
    project->starts_in_source =
        !folder || (!project->settings.folder &&
                    !path_exists(path_join(loader->arena, project->source, "CMakeLists.txt")) &&
                    !path_exists(path_join(loader->arena, folder, "CMakeCache.txt")));
    project->settings.folder = folder;
}

static void complete(struct loader *loader) {
    choose_folder(loader);
    choose_type(loader);
    if (!loader->request->nameless) {
        loader_name_build(loader);
    }
    force_debug(loader->project, loader->arena);
    merge_defines(loader);
}

bool project_load(struct project *project, struct arena *arena,
                  const struct project_request *request, struct error *err) {
    struct loader *loader = open_loader(project, arena, request);
    bool ok = read_words(loader, err) &&
              (!request->file || script_run(loader->steps->script, run_file, err)) &&
              loader_finish_options(loader, err);
    if (ok && !project->help) {
        complete(loader);
    }
    return ok;
}
