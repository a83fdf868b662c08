/* Arenas: many small allocations that are released together. Every layer keeps its data in them. */
#pragma once

#include <stddef.h>

/** A zeroed arena is empty and ready for use. */
struct arena {
    struct arena_block *newest;
    char *next;
    size_t room;
    struct arena_cleanup *cleanups;
};

/** Returns `size` zeroed bytes, aligned for pointers and doubles. */
void *arena_alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));

#define ARENA_NEW(arena, type, count) ((type *)arena_alloc((arena), sizeof(type) * (count)))

/** Copies `length` bytes and ends them with a NUL. */
char *arena_copy(struct arena *arena, const char *bytes, size_t length);

char *arena_string(struct arena *arena, const char *string);

char *arena_format(struct arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/** Has `release` called on `thing` when the arena is reset or destroyed; the latest comes first. */
void arena_defer(struct arena *arena, void (*release)(void *thing), void *thing);

/** Forgets every allocation, and keeps one block for the next ones. */
void arena_reset(struct arena *arena);

void arena_destroy(struct arena *arena);
