#include "drivers/bench/functions.h"

#include "base/path.h"
#include "base/table.h"

#include <math.h>

enum {
    MOST_BLAMED_FUNCTIONS = 5
};

/* Functions are named until they explain this much of all that moved. */
static const double BLAMED_SHARE = 0.9;

/* Each side has its sources in a folder of its own. */
static const char *key_of(struct arena *arena, const struct function_count *function) {
    return arena_format(arena, "%s\n%s", function->name,
                        function->file ? path_name(function->file) : "");
}

typedef LIST(struct function_change *) change_list;

/** Pairs by name and file, or by name alone where the other side has no such file. */
static change_list pair_up(struct arena *arena, const function_counts profiles[SIDES]) {
    struct table keys[SIDES] = {0};
    struct table paired = {0};
    change_list changes = {0};
    for (enum side side = 0; side < SIDES; side++) {
        for (size_t i = 0; i < profiles[side].count; i++) {
            table_put(&keys[side], key_of(arena, &profiles[side].items[i]), keys);
        }
    }
    for (enum side side = 0; side < SIDES; side++) {
        for (size_t i = 0; i < profiles[side].count; i++) {
            const struct function_count *function = &profiles[side].items[i];
            const char *key = key_of(arena, function);
            key = table_get(&keys[!side], key) ? key : function->name;
            struct function_change *change = table_ensure(&paired, key, arena, sizeof *change);
            if (!change->name) {
                LIST_PUSH(arena, &changes, change);
            }
            change->name = function->name;
            change->file = function->file;
            change->line = function->line;
            change->instructions[side] += (double)function->instructions;
        }
    }
    table_destroy(&keys[SIDE_OLD]);
    table_destroy(&keys[SIDE_NEW]);
    table_destroy(&paired);
    return changes;
}

static double shift_of(const struct function_change *change) {
    return fabs(change->instructions[SIDE_NEW] - change->instructions[SIDE_OLD]);
}

static int compare_shifts(const void *left, const void *right) {
    const struct function_change *one = *(struct function_change *const *)left;
    const struct function_change *other = *(struct function_change *const *)right;
    double difference = shift_of(other) - shift_of(one);
    return difference != 0 ? (difference > 0) - (difference < 0) : strcmp(one->name, other->name);
}

function_changes functions_blame(struct arena *arena, const function_counts profiles[SIDES]) {
    struct arena scratch = {0};
    change_list changes = pair_up(&scratch, profiles);
    LIST_SORT(changes, compare_shifts);
    double total = 0;
    for (size_t i = 0; i < changes.count; i++) {
        total += shift_of(changes.items[i]);
    }
    function_changes blamed = {0};
    double explained = 0;
    while (blamed.count < changes.count && blamed.count < MOST_BLAMED_FUNCTIONS &&
           explained < BLAMED_SHARE * total) {
        struct function_change change = *changes.items[blamed.count];
        change.name = arena_string(arena, change.name);
        change.file = change.file ? arena_string(arena, change.file) : NULL;
        explained += shift_of(&change);
        LIST_PUSH(arena, &blamed, change);
    }
    arena_destroy(&scratch);
    return blamed;
}
