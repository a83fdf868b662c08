#include "store/durations.h"

#include "base/path.h"
#include "base/table.h"
#include "os/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The file is this mark, in the machine's byte order, and then the entries, sorted by key. */
static const uint64_t MARK = 0x7461726564757231;

enum {
    /* Past this many entries, those of other tests than the current run's are dropped. */
    MOST_ENTRIES = 1 << 20,
};

struct entry {
    uint64_t key;
    double seconds;
};

typedef LIST(struct entry) entry_list;

static uint64_t *keys_of(struct arena *arena, test_list tests) {
    uint64_t *keys = ARENA_NEW(arena, uint64_t, tests.count);
    for (size_t i = 0; i < tests.count; i++) {
        keys[i] = table_hash(test_stable_id(tests.items[i]->id));
    }
    return keys;
}

static int compare_entries(const void *left, const void *right) {
    uint64_t left_key = ((const struct entry *)left)->key;
    uint64_t right_key = ((const struct entry *)right)->key;
    return (left_key > right_key) - (left_key < right_key);
}

static const struct entry *find(entry_list entries, uint64_t key) {
    return entries.count ? bsearch(&(struct entry){.key = key}, entries.items, entries.count,
                                   sizeof *entries.items, compare_entries)
                         : NULL;
}

static entry_list read_entries(const char *path, struct buffer *content) {
    if (!file_read(path, (size_t)1 << 30, content, ERROR_IGNORED) ||
        content->length < sizeof MARK || memcmp(content->data, &MARK, sizeof MARK) != 0) {
        return (entry_list){0};
    }
    return (entry_list){(struct entry *)(void *)(content->data + sizeof MARK),
                        (content->length - sizeof MARK) / sizeof(struct entry)};
}

double *durations_look_up(struct arena *arena, const char *store, const char *name,
                          const uint64_t *keys, size_t count) {
    struct buffer content = {0};
    entry_list entries = read_entries(arena_format(arena, "%s/cache/%s", store, name), &content);
    double *seconds = ARENA_NEW(arena, double, count);
    for (size_t i = 0; i < count; i++) {
        const struct entry *entry = find(entries, keys[i]);
        seconds[i] = entry && entry->seconds >= 0 && entry->seconds < 1e9 ? entry->seconds : -1;
    }
    buffer_destroy(&content);
    return seconds;
}

double *durations_read(struct arena *arena, const char *store, test_list tests) {
    return durations_look_up(arena, store, "durations", keys_of(arena, tests), tests.count);
}

static void merge(entry_list fresh, entry_list old, struct buffer *out) {
    for (size_t i = 0, j = 0; i < fresh.count || j < old.count;) {
        bool take_fresh =
            j == old.count || (i < fresh.count && fresh.items[i].key <= old.items[j].key);
        const struct entry *next = take_fresh ? &fresh.items[i++] : &old.items[j++];
        buffer_append(out, next, sizeof *next);
        while (take_fresh && j < old.count && old.items[j].key == next->key) {
            j++;
        }
    }
}

void durations_put(const char *store, const char *name, const uint64_t *keys, const double *seconds,
                   size_t count) {
    struct arena arena = {0};
    entry_list fresh = {ARENA_NEW(&arena, struct entry, count), 0};
    for (size_t i = 0; i < count; i++) {
        if (seconds[i] >= 0) {
            fresh.items[fresh.count++] = (struct entry){keys[i], seconds[i]};
        }
    }
    qsort(fresh.items, fresh.count, sizeof *fresh.items, compare_entries);

    const char *path = arena_format(&arena, "%s/cache/%s", store, name);
    struct buffer old_content = {0};
    struct buffer content = {0};
    entry_list old = read_entries(path, &old_content);
    buffer_append(&content, &MARK, sizeof MARK);
    merge(fresh, old.count > MOST_ENTRIES ? (entry_list){0} : old, &content);

    const char *draft = arena_format(&arena, "%s.%d", path, getpid());
    if (!file_make_folders(path_folder(&arena, path), ERROR_IGNORED) ||
        !file_write(draft, buffer_slice(&content), ERROR_IGNORED) || rename(draft, path) != 0) {
        unlink(draft);
    }
    buffer_destroy(&content);
    buffer_destroy(&old_content);
    arena_destroy(&arena);
}

void durations_write(const char *store, test_list tests, const double *seconds) {
    struct arena arena = {0};
    durations_put(store, "durations", keys_of(&arena, tests), seconds, tests.count);
    arena_destroy(&arena);
}
