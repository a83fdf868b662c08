#include "drivers/stored/parts.h"

#include "store/load.h"

bool parts_load(struct parts *parts, struct driver *driver, string_list words, const char *usual,
                struct error *err) {
    words = words.count ? words : (string_list){&usual, 1};
    parts->runs.items = ARENA_NEW(&driver->arena, struct recording, words.count);
    parts->runs.count = words.count;
    bool ok = true;
    for (size_t i = 0; ok && i < words.count; i++) {
        parts->runs.items[i].with_output = true;
        ok = load_run(driver->store, words.items[i], &parts->runs.items[i], err);
    }
    return ok;
}

void parts_destroy(struct parts *parts) {
    recording_destroy(&parts->merged);
    for (size_t i = 0; i < parts->runs.count; i++) {
        recording_destroy(&parts->runs.items[i]);
    }
}
