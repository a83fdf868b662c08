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

static uint64_t key_of(const struct test *test) {
    return table_hash(test_stable_id(test->id));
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

double *durations_read(struct arena *arena, const char *store, test_list tests) {
    struct buffer content = {0};
    entry_list entries = read_entries(path_join(arena, store, "cache/durations"), &content);
    double *seconds = ARENA_NEW(arena, double, tests.count);
    for (size_t i = 0; i < tests.count; i++) {
        const struct entry *entry = find(entries, key_of(tests.items[i]));
        seconds[i] = entry && entry->seconds >= 0 && entry->seconds < 1e9 ? entry->seconds : -1;
    }
    buffer_destroy(&content);
    return seconds;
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

void durations_write(const char *store, test_list tests, const double *seconds) {
    struct arena arena = {0};
    entry_list fresh = {ARENA_NEW(&arena, struct entry, tests.count), 0};
    for (size_t i = 0; i < tests.count; i++) {
        if (seconds[i] >= 0) {
            fresh.items[fresh.count++] = (struct entry){key_of(tests.items[i]), seconds[i]};
        }
    }
    qsort(fresh.items, fresh.count, sizeof *fresh.items, compare_entries);

    const char *path = path_join(&arena, store, "cache/durations");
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
