#include "suites/project/defines.h"

bool defines_set(struct defines *defines, struct arena *arena, const char *text,
                 struct error *err) {
    size_t length = strcspn(text, ":=");
    if (!length || !strchr(text, '=')) {
        return FAIL(err, "\"%.200s\" is not VAR=VALUE or VAR:TYPE=VALUE", text);
    }
    const char *name = arena_copy(arena, text, length);
    struct define *define = table_ensure(&defines->by_name, name, arena, sizeof *define);
    if (!define->name) {
        LIST_PUSH(arena, &defines->all, define);
    }
    *define = (struct define){name, text};
    return true;
}

const char *define_value(const struct define *define) {
    return strchr(define->text, '=') + 1;
}

const char *defines_get(const struct defines *defines, const char *name) {
    const struct define *define = table_get(&defines->by_name, name);
    return define ? define_value(define) : NULL;
}

bool defines_take(struct defines *defines, struct arena *arena, string_list words,
                  string_list *others, struct error *err) {
    for (size_t i = 0; i < words.count; i++) {
        struct slice word = slice_of(words.items[i]);
        if (!slice_take(&word, "-D")) {
            LIST_PUSH(arena, others, word.data);
            continue;
        }
        const char *text = word.length || i + 1 == words.count ? word.data : words.items[++i];
        if (!defines_set(defines, arena, text, err)) {
            return FAIL_AT(err, "-D");
        }
    }
    return true;
}

void defines_destroy(struct defines *defines) {
    table_destroy(&defines->by_name);
}
