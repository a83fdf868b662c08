/* Values for CMake's cache. load.c gathers them from tare.define and from -D. */
#pragma once

#include "base/error.h"
#include "base/list.h"
#include "base/table.h"

struct define {
    const char *name;
    const char *text; /**< VAR=VALUE or VAR:TYPE=VALUE. */
};

/** A zeroed one is empty. Each variable is in it once, where it was first set. */
struct defines {
    LIST(struct define *) all;
    struct table by_name;
};

/** Fails unless `text` is VAR=VALUE or VAR:TYPE=VALUE. It is not copied. */
bool defines_set(struct defines *defines, struct arena *arena, const char *text, struct error *err);

/** The variable's value, or NULL. */
const char *defines_get(const struct defines *defines, const char *name);

const char *define_value(const struct define *define);

/** Moves each -DVAR=VALUE and -D VAR=VALUE of `words` to `defines`, and the rest to `others`. */
bool defines_take(struct defines *defines, struct arena *arena, string_list words,
                  string_list *others, struct error *err);

void defines_destroy(struct defines *defines);
