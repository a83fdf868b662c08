/* Heap allocation for what no arena owns. It does not fail: out of memory, the process says so and
 * exits with 2. */
#pragma once

#include <stddef.h>

/** Returns `count` zeroed items of `size` bytes, to be released with free(). */
void *memory_alloc(size_t count, size_t size) __attribute__((returns_nonnull));

/** Resizes `block`, which may be NULL. Added bytes are not zeroed. */
void *memory_resize(void *block, size_t size) __attribute__((returns_nonnull));

/** Tells of a file of which `size` bytes are being read. The message names the largest. */
void memory_note_input(const char *path, size_t size);

/** Returns `block`, which a library allocated, or exits if it is NULL. */
void *memory_require(void *block) __attribute__((returns_nonnull));
