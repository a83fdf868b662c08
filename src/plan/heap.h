/* A priority queue of numbers, the smallest first. The scheduler, the placement, sharding and
 * the engine keep their queues in it. */
#pragma once

#include <stddef.h>

/** A zeroed heap is empty. While it is not, `items[0]` is its smallest number. */
struct heap {
    size_t *items;
    size_t count;
    size_t capacity;
};

void heap_push(struct heap *heap, size_t item);

/** Removes and returns the smallest number of a heap that is not empty. */
size_t heap_pop(struct heap *heap);

void heap_destroy(struct heap *heap);
