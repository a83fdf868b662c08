#include "model/ignored.h"

#include "base/text.h"

enum {
    /* A generated tree may have a property of its own for each test. */
    MOST_IGNORED = 1000
};

static const char *copy(struct arena *arena, const char *text) {
    return arena_string(arena, text_repair(arena, slice_of(text ? text : "")).data);
}

bool ignored_add(struct arena *arena, ignored_list *list, const char *setting, const char *place,
                 const char *reason) {
    if (list->count >= MOST_IGNORED) {
        return false;
    }
    setting = text_repair(arena, slice_of(setting)).data;
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i].setting, setting) == 0) {
            return false;
        }
    }
    LIST_PUSH(
        arena, list,
        (struct ignored_setting){copy(arena, setting), copy(arena, place), copy(arena, reason)});
    return true;
}

void ignored_extend(struct arena *arena, ignored_list *list, ignored_list more) {
    for (size_t i = 0; i < more.count; i++) {
        ignored_add(arena, list, more.items[i].setting, more.items[i].place, more.items[i].reason);
    }
}

const char *ignored_describe(struct arena *arena, struct ignored_setting ignored) {
    return arena_format(arena, "%s: %s is ignored: %s", ignored.place, ignored.setting,
                        ignored.reason);
}
