/* tare.before and tare.after */
#include "base/path.h"
#include "model/stage.h"
#include "suites/project/loader.h"

enum {
    MOST_STEPS = 1000
};

static bool has_step(project_step_list steps, const char *name) {
    return row_named(steps.items, steps.count, sizeof *steps.items, name) != NULL;
}

static bool is_taken(const struct project *project, const char *name) {
    return stage_is_kind_name(name) || has_step(project->before, name) ||
           has_step(project->after, name);
}

/** A step with no name of its own is called after its program. */
static const char *read_name(const struct script_table *table, const char *program) {
    const struct loader *loader = script_context(table->lua);
    const char *name = script_get_text(table, "name");
    if (name && is_taken(loader->project, name)) {
        script_fail(table->lua, "name", "a stage or another step is already called \"%s\"", name);
    }
    const struct project *project = loader->project;
    name = name ? name : path_name(program);
    for (size_t number = project->before.count + project->after.count + 1; is_taken(project, name);
         number++) {
        name = arena_format(loader->arena, "%s-%zu", path_name(program), number);
    }
    return name;
}

static int declare_step(lua_State *lua, const char *what, project_step_list *steps) {
    static const char *const keys[] = {"name",    "command",  "cwd", "env",
                                       "timeout", "optional", NULL};
    struct loader *loader = script_context(lua);
    struct arena *arena = loader->arena;
    struct script_table table = script_table(lua, 1, NULL, what, keys);
    if (steps->count == MOST_STEPS) {
        script_fail(lua, NULL, "%s is called more often than the limit of %d", what, MOST_STEPS);
    }
    struct project_step step = {.step.command = script_get_command(&table, "command")};
    if (!step.step.command.count) {
        script_table_miss(&table, "command");
    }
    const char *folder = script_get_text(&table, "cwd");
    step.name = read_name(&table, step.step.command.items[0]);
    step.step.folder = path_from(arena, loader->project->source, folder ? folder : ".");
    step.step.environment = loader_get_environment(&table);
    step.optional = script_get_flag(&table, "optional");
    script_get_number(&table, "timeout", 0, &step.timeout);
    LIST_PUSH(arena, steps, step);
    return 0;
}

int declare_before(lua_State *lua) {
    struct loader *loader = script_context(lua);
    return declare_step(lua, "tare.before", &loader->project->before);
}

int declare_after(lua_State *lua) {
    struct loader *loader = script_context(lua);
    return declare_step(lua, "tare.after", &loader->project->after);
}
