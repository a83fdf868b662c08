#include "suites/project/cmake_words.h"

#include "base/text.h"
#include "os/path_lookup.h"

enum value {
    NO_VALUE,
    TEXT,
    PATH,
    SOUGHT_PATH, /**< If it is not here, CMake looks for it in the build and the source. */
};

static const struct {
    const char *flags;
    enum value value;
} ARGUMENTS[] = {
    {"-C --install-prefix --graphviz --trace-redirect --profiling-output", PATH},
    {"--toolchain", SOUGHT_PATH},
    {"-U -T -A -W --log-level --loglevel --debug-find-pkg --debug-find-var --trace-format "
     "--trace-source --profiling-format",
     TEXT},
    {"--fresh --log-context --debug-trycompile --debug-output --debug-find --trace --trace-expand "
     "--warn-uninitialized --no-warn-unused-cli --check-system-vars "
     "--compile-no-warning-as-error --link-no-warning-as-error",
     NO_VALUE},
};

static bool find_argument(struct arena *arena, choice_list choices, const char *flag,
                          enum value *value) {
    for (size_t i = 0; i < choices.count; i++) {
        if (strings_contain(choices.items[i]->flags, flag)) {
            return false;
        }
    }
    for (size_t i = 0; i < COUNT_OF(ARGUMENTS); i++) {
        if (strings_contain(strings_split(arena, ARGUMENTS[i].flags, " "), flag)) {
            *value = ARGUMENTS[i].value;
            return true;
        }
    }
    return false;
}

bool cmake_words_take(struct arena *arena, choice_list choices, string_list *words,
                      string_list *taken, struct error *err) {
    string_list others = {0};
    string_list all = {0};
    strings_extend(arena, &all, *taken);
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        bool is_long = text_starts_with(word, "--");
        size_t length = is_long ? strcspn(word, "=") : strnlen(word, 2);
        const char *flag = arena_copy(arena, word, length);
        enum value kind = NO_VALUE;
        bool is_cmakes = find_argument(arena, choices, flag, &kind);
        if (!is_cmakes || kind == NO_VALUE) {
            STRINGS_ADD(arena, is_cmakes ? &all : &others, word);
            continue;
        }
        const char *value = word[length]           ? word + length + (word[length] == '=')
                            : i + 1 < words->count ? words->items[++i]
                                                   : "";
        if (!value[0]) {
            return FAIL(err, "%s: it needs a value", flag);
        }
        bool is_path = kind == PATH || (kind == SOUGHT_PATH && path_exists(value));
        strings_format(arena, &all, "%s%s%s", flag, is_long ? "=" : "",
                       is_path ? path_absolute(arena, value) : value);
    }
    *words = others;
    *taken = all;
    return true;
}
