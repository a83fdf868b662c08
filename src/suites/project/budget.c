/* The key `budget` of tare.test. */
#include "base/number.h"
#include "suites/project/loader.h"

#include <math.h>

struct budgeting {
    struct step *step;
    const char *origin;
};

static void add(lua_State *lua, const struct budgeting *budgeting, struct budget budget) {
    budget.origin = budgeting->origin;
    budgeting->step->times_gpu |=
        budget.metric == METRIC_GPU_SECONDS || budget.metric == METRIC_KERNEL_SECONDS;
    LIST_PUSH(script_arena(lua), &budgeting->step->budgets, budget);
}

static void add_seconds(const struct script_table *table, const struct budgeting *budgeting,
                        const char *key, enum metric metric) {
    struct budget budget = {.metric = metric,
                            .subject = metric == METRIC_KERNEL_SECONDS ? key : NULL};
    if (script_get_number(table, key, 0, &budget.limit)) {
        add(table->lua, budgeting, budget);
    }
}

static void add_memory(const struct script_table *table, const struct budgeting *budgeting) {
    const char *text = script_get_text(table, "memory");
    uint64_t bytes = 0;
    if (text && !number_parse_size(text, &bytes)) {
        script_fail(table->lua, "memory",
                    "%s must be a size, such as \"200MB\" or \"4GiB\", not \"%.80s\"",
                    script_table_subject(table, "memory"), text);
    }
    if (text) {
        add(table->lua, budgeting,
            (struct budget){.metric = METRIC_PEAK_MEMORY, .limit = (double)bytes});
    }
}

static void add_kernels(const struct script_table *table, const struct budgeting *budgeting) {
    struct script_table kernels;
    if (!script_get_table(table, "kernels", NULL, &kernels)) {
        return;
    }
    string_list patterns = script_table_names(&kernels, false);
    for (size_t i = 0; i < patterns.count; i++) {
        struct error err;
        script_check(table->lua, regex_check(patterns.items[i], REGEX_PYTHON, &err), "kernels",
                     kernels.what, &err);
        add_seconds(&kernels, budgeting, patterns.items[i], METRIC_KERNEL_SECONDS);
    }
}

static void add_bounds(const struct script_table *values, const struct budgeting *budgeting,
                       const char *name) {
    static const char *const keys[] = {"below", "above", NULL};
    struct script_table bounds;
    if (!script_get_table(values, name, keys, &bounds)) {
        return;
    }
    size_t before = budgeting->step->budgets.count;
    for (size_t i = 0; keys[i]; i++) {
        struct budget budget = {.metric = METRIC_PRINTED, .subject = name, .is_floor = i == 1};
        if (script_get_number(&bounds, keys[i], -INFINITY, &budget.limit)) {
            add(values->lua, budgeting, budget);
        }
    }
    if (budgeting->step->budgets.count == before) {
        script_fail(values->lua, name, "%s needs `above` or `below`", bounds.what);
    }
    lua_pop(values->lua, 1);
}

void loader_get_budget(const struct script_table *test, struct step *step) {
    static const char *const keys[] = {"seconds", "cpu_seconds", "memory", "gpu_seconds",
                                       "kernels", "values",      NULL};
    struct script_table table;
    if (!script_get_table(test, "budget", keys, &table)) {
        return;
    }
    struct budgeting budgeting = {step, script_place(test->lua, "budget")};
    add_seconds(&table, &budgeting, "seconds", METRIC_SECONDS);
    add_seconds(&table, &budgeting, "cpu_seconds", METRIC_CPU_SECONDS);
    add_memory(&table, &budgeting);
    add_seconds(&table, &budgeting, "gpu_seconds", METRIC_GPU_SECONDS);
    add_kernels(&table, &budgeting);
    struct script_table values;
    if (script_get_table(&table, "values", NULL, &values)) {
        string_list names = script_table_names(&values, false);
        for (size_t i = 0; i < names.count; i++) {
            add_bounds(&values, &budgeting, names.items[i]);
        }
    }
    lua_settop(test->lua, table.index - 1);
}
