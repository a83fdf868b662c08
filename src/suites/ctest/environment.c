/* ENVIRONMENT_MODIFICATION: entries of the form NAME=OPERATION:VALUE. */
#include "base/buffer.h"
#include "suites/ctest/tree.h"

#include <stdlib.h>

enum {
    LONGEST_VALUE = 128 << 10 /* Linux starts no program with a longer one. */
};

static const struct {
    const char *name;
    const char *separator;
    bool in_front;
} joins[] = {
    {"string_append:", "", false},      {"string_prepend:", "", true},
    {"path_list_append:", ":", false},  {"path_list_prepend:", ":", true},
    {"cmake_list_append:", ";", false}, {"cmake_list_prepend:", ";", true},
};

struct variable {
    const char *name;
    const char *first; /**< Its value before any modification, or NULL. */
    struct buffer value;
    bool is_set;
};

struct variables {
    struct arena *arena;
    string_list beneath;
    struct table own; /**< The entries of the test's ENVIRONMENT, by name. */
    struct table by_name;
    LIST(struct variable *) modified;
};

static const char *name_in(struct arena *arena, const char *entry) {
    return arena_copy(arena, entry, strcspn(entry, "="));
}

static const char *first_value(const struct variables *variables, const char *name) {
    const char *entry = table_get(&variables->own, name);
    entry = entry ? entry : environment_find(variables->beneath, name);
    if (!entry) {
        return getenv(name);
    }
    const char *equals = strchr(entry, '=');
    return equals ? equals + 1 : NULL;
}

static void assign(struct variable *variable, const char *value) {
    variable->is_set = value != NULL;
    variable->value.length = 0;
    buffer_add(&variable->value, value ? value : "");
}

static struct variable *find(struct variables *variables, const char *name) {
    struct variable *variable = table_get(&variables->by_name, name);
    if (!variable) {
        variable = ARENA_NEW(variables->arena, struct variable, 1);
        *variable = (struct variable){.name = name, .first = first_value(variables, name)};
        assign(variable, variable->first);
        table_put(&variables->by_name, name, variable);
        LIST_PUSH(variables->arena, &variables->modified, variable);
    }
    return variable;
}

static void insert(struct buffer *value, struct slice piece, bool in_front) {
    size_t place = in_front ? 0 : value->length;
    buffer_reserve(value, piece.length);
    memmove(value->data + place + piece.length, value->data + place, value->length - place);
    memcpy(value->data + place, piece.data, piece.length);
    value->length += piece.length;
}

static bool apply(struct variable *variable, struct slice operation) {
    for (size_t i = 0; i < COUNT_OF(joins); i++) {
        if (slice_take(&operation, joins[i].name)) {
            const char *separator = variable->value.length ? joins[i].separator : "";
            insert(&variable->value, slice_of(separator), joins[i].in_front);
            insert(&variable->value, operation, joins[i].in_front);
            variable->is_set = true;
            return true;
        }
    }
    if (slice_take(&operation, "set:")) {
        assign(variable, operation.data);
    } else if (slice_take(&operation, "unset:")) {
        assign(variable, NULL);
    } else if (slice_take(&operation, "reset:")) {
        assign(variable, variable->first);
    } else {
        return false;
    }
    return true;
}

/** Returns why it cannot, or NULL. */
static const char *modify(struct variables *variables, const char *entry) {
    struct arena *arena = variables->arena;
    const char *equals = strchr(entry, '=');
    struct variable *variable = find(variables, name_in(arena, entry));
    if (!equals || !apply(variable, slice_of(equals + 1))) {
        return arena_format(arena, "\"%s\" is not NAME=OPERATION:VALUE with a known operation",
                            entry);
    }
    return variable->value.length > LONGEST_VALUE
               ? arena_format(arena, "%s grows longer than the limit of 128 KiB", variable->name)
               : NULL;
}

const char *ctest_environment_resolve(struct arena *arena, string_list beneath,
                                      string_list modifications, string_list *environment) {
    struct variables variables = {.arena = arena, .beneath = beneath};
    for (size_t i = 0; modifications.count && i < environment->count; i++) {
        table_put(&variables.own, name_in(arena, environment->items[i]),
                  (void *)environment->items[i]);
    }
    const char *trouble = NULL;
    for (size_t i = 0; !trouble && i < modifications.count; i++) {
        trouble = modify(&variables, modifications.items[i]);
    }
    for (size_t i = 0; i < variables.modified.count; i++) {
        struct variable *variable = variables.modified.items[i];
        LIST_PUSH(arena, environment,
                  variable->is_set ? arena_format(arena, "%s=%s", variable->name,
                                                  buffer_string(&variable->value))
                                   : variable->name);
        buffer_destroy(&variable->value);
    }
    table_destroy(&variables.by_name);
    table_destroy(&variables.own);
    return trouble ? arena_format(arena, "ENVIRONMENT_MODIFICATION: %s", trouble) : NULL;
}
