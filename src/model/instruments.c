#include "model/instruments.h"

#include <string.h>
#include <strings.h>

static const char *const SANITIZERS[] = {"address", "thread", "undefined", "leak", "memory", NULL};
const char *const INSTRUMENT_MEMCHECKS[] = {"valgrind", "compute-sanitizer", NULL};
const char *const INSTRUMENT_PROFILES[] = {"cpu", "heap", NULL};

bool instruments_have_checker(const struct instrument_choice *choice) {
    return choice->sanitizer || choice->memcheck;
}

bool instruments_in_use(const struct instrument_choice *choice) {
    return instruments_have_checker(choice) || choice->profile || choice->counter;
}

bool instruments_add_sanitizers(struct arena *arena, const char **sanitizers, const char *names,
                                struct error *err) {
    string_list known = strings_until_null(SANITIZERS);
    string_list asked = strings_split(arena, *sanitizers, ",");
    string_list words = strings_split(arena, names, ",");
    for (size_t i = 0; i < words.count; i++) {
        size_t row = 0;
        while (row < known.count && strcasecmp(words.items[i], known.items[row]) != 0) {
            row++;
        }
        if (row == known.count) {
            return FAIL(err, "\"%.80s\" is not one of %s", words.items[i],
                        strings_join(arena, known, ", "));
        }
        LIST_PUSH(arena, &asked, known.items[row]);
    }
    strings_sort_unique(&asked);
    *sanitizers = strings_join(arena, asked, ",");
    bool is_exclusive = strings_contain(asked, "thread") || strings_contain(asked, "memory");
    return !is_exclusive || asked.count - strings_contain(asked, "undefined") == 1 ||
           FAIL(err,
                "no program can hold %s: thread and memory go only with undefined; use two builds",
                *sanitizers);
}
