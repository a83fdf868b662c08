#include "base/table.h"

#include "base/memory.h"

#include <stdlib.h>

struct table_entry {
    const char *key;
    void *value;
    uint64_t hash;
};

/* FNV-1a, with the high half folded in because the table uses only the low bits. */
uint64_t table_hash(struct slice bytes) {
    uint64_t hash = 0xcbf29ce484222325U;
    for (size_t i = 0; i < bytes.length; i++) {
        hash = (hash ^ (unsigned char)bytes.data[i]) * 0x100000001b3U;
    }
    return hash ^ (hash >> 32);
}

static struct table_entry *find(const struct table *table, const char *key, uint64_t hash) {
    for (size_t place = hash;; place++) {
        struct table_entry *entry = &table->entries[place & (table->capacity - 1)];
        if (!entry->key || (entry->hash == hash && strcmp(entry->key, key) == 0)) {
            return entry;
        }
    }
}

static void grow(struct table *table) {
    struct table old = *table;
    table->capacity = old.capacity ? 2 * old.capacity : 16;
    table->entries = memory_alloc(table->capacity, sizeof *table->entries);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.entries[i].key) {
            *find(table, old.entries[i].key, old.entries[i].hash) = old.entries[i];
        }
    }
    free(old.entries);
}

void *table_get(const struct table *table, const char *key) {
    return table->count ? find(table, key, table_hash(slice_of(key)))->value : NULL;
}

void *table_put(struct table *table, const char *key, void *value) {
    if (2 * table->count >= table->capacity) {
        grow(table);
    }
    uint64_t hash = table_hash(slice_of(key));
    struct table_entry *entry = find(table, key, hash);
    void *old = entry->value;
    table->count += !entry->key;
    *entry = (struct table_entry){key, value, hash};
    return old;
}

void *table_ensure(struct table *table, const char *key, struct arena *arena, size_t size) {
    void *value = table_get(table, key);
    if (!value) {
        value = arena_alloc(arena, size);
        table_put(table, key, value);
    }
    return value;
}

void table_destroy(struct table *table) {
    free(table->entries);
    *table = (struct table){0};
}
