#include "store/setup.h"

string_list setup_costly_flags(struct arena *arena, const struct run *run) {
    static const char *const flags[] = {"--wrap", "--debugger", "--profile", "--coverage"};
    string_list found = {0};
    for (size_t i = 0; i < run->command.count && strcmp(run->command.items[i], "--") != 0; i++) {
        const char *word = run->command.items[i];
        const char *name = arena_copy(arena, word, strcspn(word, "="));
        STRINGS_ADD(arena, &found, ROW_NAMED(flags, name) ? name : NULL);
    }
    strings_sort_unique(&found);
    return found;
}

const char *setup_describe(struct arena *arena, const struct run *run) {
    string_list parts = {0};
    strings_extend(arena, &parts, run->suites);
    STRINGS_ADD(arena, &parts, run->build.name, run->checker);
    strings_extend(arena, &parts, setup_costly_flags(arena, run));
    return strings_join(arena, parts, ", ");
}

const char *setup_machine(const struct run *run) {
    return run->build.site ? run->build.site : run->host;
}
