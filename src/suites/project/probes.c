/* The functions of `tare` that look at the machine. Relative paths start beside the file. */
#include "machine/mpi.h"
#include "os/clock.h"
#include "os/host.h"
#include "os/path_lookup.h"
#include "os/text_file.h"
#include "process/pool/ask.h"
#include "suites/project/loader.h"
#include "suites/project/machine.h"

#include <sys/utsname.h>
#include <unistd.h>

enum {
    MOST_PROBE_SECONDS = 60,
    COST_OF_PROBE = 1024, /**< In bytes of the arena. */
};

static const char *path_argument(lua_State *lua, const char *what) {
    const struct loader *loader = script_context(lua);
    script_charge(lua, strlen(loader->project->source));
    return path_join(loader->arena, loader->project->source, script_text(lua, 1, NULL, what));
}

static int fail_softly(lua_State *lua, const char *reason) {
    lua_pushnil(lua);
    lua_pushstring(lua, reason);
    return 2;
}

static const char *find_one(const struct loader *loader, const char *name) {
    if (!strchr(name, '/')) {
        return path_find_program(loader->arena, name);
    }
    const char *path = path_join(loader->arena, loader->project->source, name);
    return path_is_file(path) && access(path, X_OK) == 0 ? path_tidy(loader->arena, path) : NULL;
}

static int find_program(lua_State *lua) {
    const char *path = NULL;
    for (int argument = 1; !path && argument <= lua_gettop(lua); argument++) {
        string_list names = script_words(lua, argument, NULL, "a name for tare.find_program");
        for (size_t i = 0; !path && i < names.count; i++) {
            script_charge(lua, COST_OF_PROBE);
            path = find_one(script_context(lua), names.items[i]);
        }
    }
    lua_pushstring(lua, path);
    return 1;
}

static int exists(lua_State *lua) {
    lua_pushboolean(lua, path_exists(path_argument(lua, "the path of tare.exists")));
    return 1;
}

static int absolute(lua_State *lua) {
    const char *path = script_text(lua, 1, NULL, "the path of tare.absolute");
    script_charge(lua, COST_OF_PROBE + 2 * strlen(path));
    lua_pushstring(lua, path_absolute(script_arena(lua), path));
    return 1;
}

static int read_file(lua_State *lua) {
    const char *path = path_argument(lua, "the path of tare.read");
    /* A pipe or a device might never end. */
    if (!path_is_file(path)) {
        return fail_softly(lua, lua_pushfstring(lua, "there is no file %s", path));
    }
    struct buffer text = {0};
    struct error err;
    if (!text_read_with_nuls(path, SCRIPT_LARGEST_FILE, &text, &err)) {
        buffer_destroy(&text);
        script_fail(lua, NULL, "%s", err.message);
    }
    size_t length = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] != '\r' || i + 1 == text.length || text.data[i + 1] != '\n') {
            text.data[length++] = text.data[i];
        }
    }
    text.length = length;
    const char *kept = buffer_finish(&text, script_arena(lua));
    script_charge(lua, length);
    lua_pushlstring(lua, kept, length);
    return 1;
}

static int find_files(lua_State *lua) {
    const struct loader *loader = script_context(lua);
    const char *pattern = script_text(lua, 1, NULL, "the pattern of tare.glob");
    bool is_absolute = pattern[0] == '/';
    string_list paths = {0};
    struct error err;
    if (!path_glob_all(loader->arena, is_absolute ? "" : loader->project->source,
                       pattern + is_absolute, &paths, &err)) {
        script_fail(lua, NULL, "tare.glob: %s", err.message);
    }
    size_t bytes = COST_OF_PROBE;
    for (size_t i = 0; i < paths.count; i++) {
        bytes += 2 * strlen(paths.items[i]);
        paths.items[i] = path_tidy(loader->arena, paths.items[i]);
    }
    script_charge(lua, bytes);
    strings_sort_unique(&paths);
    script_push_words(lua, paths);
    return 1;
}

/** Counts the time since `start` against what all commands may take together. */
static void count_time(lua_State *lua, double start) {
    struct loader *loader = script_context(lua);
    loader->probe_seconds += clock_now() - start;
    if (loader->probe_seconds >= MOST_PROBE_SECONDS) {
        script_stop(lua, arena_format(loader->arena,
                                      "%s: stopped at the limit of %d seconds for the file's "
                                      "commands; make a long one a step of tare.before",
                                      script_place(lua, NULL), MOST_PROBE_SECONDS));
    }
}

static int output(lua_State *lua) {
    static const char *const keys[] = {"cwd", "env", "timeout", NULL};
    struct loader *loader = script_context(lua);
    struct arena *arena = loader->arena;
    struct step step = {.command = script_command(lua, 1, NULL, "the command of tare.output")};
    struct script_table table = script_optional_table(lua, 2, "tare.output", keys);
    const char *folder = script_get_text(&table, "cwd");
    step.folder = path_from(arena, loader->project->source, folder ? folder : ".");
    strings_extend(arena, &step.environment, loader->project->environment);
    strings_extend(arena, &step.environment, loader_get_environment(&table));
    double left = MOST_PROBE_SECONDS - loader->probe_seconds;
    double timeout = 0;
    script_get_number(&table, "timeout", 0, &timeout);
    double start = clock_now();
    struct question question = {.step = step,
                                .timeout = timeout > 0 && timeout < left ? timeout : left};
    struct error err;
    const char *text = ask_for_text(loader->request->pool, arena, question, &err);
    count_time(lua, start);
    script_charge(lua, COST_OF_PROBE + (text ? 2 * strlen(text) : 0));
    lua_pushstring(lua, text);
    return text ? 1 : fail_softly(lua, err.message);
}

static int mpi_launcher(lua_State *lua) {
    lua_Integer ranks = lua_tointeger(lua, 1);
    if (ranks < 1 || ranks > INT_MAX) {
        script_fail(lua, NULL, "tare.mpi_launcher needs a number of ranks, not %s",
                    script_describe(lua, 1));
    }
    script_charge(lua, COST_OF_PROBE);
    struct mpi_launcher launcher = mpi_find(NULL, script_arena(lua), (string_list){0}, false);
    string_list words = mpi_words(script_arena(lua), &launcher, (unsigned)ranks, (string_list){0});
    script_push_words(lua, words);
    if (!words.count) {
        lua_pushnil(lua);
    }
    return 1;
}

static int branch(lua_State *lua) {
    const struct loader *loader = script_context(lua);
    double start = clock_now();
    script_charge(lua, COST_OF_PROBE);
    lua_pushstring(lua,
                   machine_branch(loader->request->pool, loader->arena, loader->project->source));
    count_time(lua, start);
    return 1;
}

void loader_offer_probes(lua_State *lua) {
    static const luaL_Reg functions[] = {{"find_program", find_program},
                                         {"exists", exists},
                                         {"absolute", absolute},
                                         {"read", read_file},
                                         {"glob", find_files},
                                         {"output", output},
                                         {"mpi_launcher", mpi_launcher},
                                         {"branch", branch},
                                         {NULL, NULL}};
    const struct loader *loader = script_context(lua);
    struct utsname system = {0};
    uname(&system);
    script_set_functions(lua, functions);
    lua_pushstring(lua, loader->project->source);
    lua_setfield(lua, -2, "source_dir");
    lua_pushstring(lua, system.sysname);
    lua_setfield(lua, -2, "system");
    lua_pushinteger(lua, host_cpu_count());
    lua_setfield(lua, -2, "cpus");
}
