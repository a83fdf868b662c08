/* A hash table from strings to pointers, for all that finds tests and the like by name. */
#pragma once

#include "base/arena.h"
#include "base/slice.h"

#include <stdint.h>

/** A zeroed table is empty and ready for use. Keys are not copied, and must outlive it. */
struct table {
    struct table_entry *entries;
    size_t count;
    size_t capacity;
};

/** The value of `key`, or NULL. */
void *table_get(const struct table *table, const char *key);

/** Gives `key` a value, and returns the value that it had, or NULL. */
void *table_put(struct table *table, const char *key, void *value);

/** The value of `key`; a new key gets `size` zeroed bytes of `arena`. */
void *table_ensure(struct table *table, const char *key, struct arena *arena, size_t size);

void table_destroy(struct table *table);

/** A 64-bit hash that is the same on every machine. Stored files depend on it. */
uint64_t table_hash(struct slice bytes);
