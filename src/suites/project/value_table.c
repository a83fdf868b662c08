/* The key `values` of tare.test and tare.suite. */
#include "suites/project/loader.h"

static struct value_pattern read_value(const struct script_table *values, const char *name) {
    static const char *const keys[] = {"regex", "unit", "better", NULL};
    struct value_pattern value = {.name = name};
    struct script_table table;
    if (script_table_push(values, name) != LUA_TTABLE) {
        value.source = script_get_text(values, name);
    } else if (script_get_table(values, name, keys, &table)) {
        value.source = script_get_text(&table, "regex");
        value.unit = script_get_text(&table, "unit");
        value.better = script_get_text(&table, "better");
        if (!value.source) {
            script_table_miss(&table, "regex");
        }
    }
    lua_settop(values->lua, values->index);
    return value;
}

value_patterns loader_get_values(const struct script_table *owner) {
    value_patterns values = {0};
    struct script_table table;
    if (!script_get_table(owner, "values", NULL, &table)) {
        return values;
    }
    string_list names = script_table_names(&table, false);
    for (size_t i = 0; i < names.count; i++) {
        struct value_pattern value = read_value(&table, names.items[i]);
        if (value.source) {
            struct error err;
            script_check(owner->lua, value_check(&value, &err), value.name,
                         script_table_subject(&table, value.name), &err);
            LIST_PUSH(script_arena(owner->lua), &values, value);
        }
    }
    lua_settop(owner->lua, table.index - 1);
    return values;
}
