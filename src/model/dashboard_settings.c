#include "model/dashboard_settings.h"

#include <string.h>

const char *truncation_name(unsigned truncation) {
    static const char *const names[TRUNCATIONS] = {NULL, "head", "middle", "tail"};
    return truncation < TRUNCATIONS ? names[truncation] : NULL;
}

enum truncation truncation_parse(const char *name) {
    for (enum truncation truncation = TRUNCATION_HEAD; truncation < TRUNCATIONS; truncation++) {
        if (strcmp(name, truncation_name(truncation)) == 0) {
            return truncation;
        }
    }
    return TRUNCATION_UNSET;
}

static const char *either(struct arena *arena, const char *own, const char *other) {
    return own || !other ? own : arena_string(arena, other);
}

void dashboard_settings_complete(struct arena *arena, struct dashboard_settings *settings,
                                 const struct dashboard_settings *more) {
    if (!settings->most_passed_output) {
        settings->most_passed_output = more->most_passed_output;
    }
    if (!settings->most_failed_output) {
        settings->most_failed_output = more->most_failed_output;
    }
    settings->truncation = settings->truncation ? settings->truncation : more->truncation;
    settings->site = either(arena, settings->site, more->site);
    settings->build_name = either(arena, settings->build_name, more->build_name);
    settings->change_id = either(arena, settings->change_id, more->change_id);
    string_list subprojects = {0};
    strings_extend(arena, &subprojects, settings->subprojects);
    for (size_t i = 0; i < more->subprojects.count; i++) {
        LIST_PUSH(arena, &subprojects, arena_string(arena, more->subprojects.items[i]));
    }
    strings_sort_unique(&subprojects);
    settings->subprojects = subprojects;
}
