#include "base/arena.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* Lets AddressSanitizer see overruns inside a block. */
#ifdef TARE_SANITIZE
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)0)
#endif

enum {
    BLOCK_SIZE = 32 * 1024,
    ALIGNMENT = 8,
};

struct arena_block {
    struct arena_block *older;
    size_t size;
    char bytes[];
};

struct arena_cleanup {
    struct arena_cleanup *older;
    void (*release)(void *thing);
    void *thing;
};

static void open_block(struct arena *arena, struct arena_block *block) {
    arena->next = block->bytes;
    arena->room = block->size;
    ASAN_POISON_MEMORY_REGION(block->bytes, block->size);
}

void *arena_alloc(struct arena *arena, size_t size) {
    size_t padded = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!arena->newest || padded > arena->room) {
        size_t block_size = padded > BLOCK_SIZE ? padded : BLOCK_SIZE;
        struct arena_block *block = memory_resize(NULL, sizeof *block + block_size);
        block->older = arena->newest;
        block->size = block_size;
        arena->newest = block;
        open_block(arena, block);
    }
    char *bytes = arena->next;
    arena->next += padded;
    arena->room -= padded;
    ASAN_UNPOISON_MEMORY_REGION(bytes, size);
    return memset(bytes, 0, size);
}

char *arena_copy(struct arena *arena, const char *bytes, size_t length) {
    char *copy = arena_alloc(arena, length + 1);
    return length ? memcpy(copy, bytes, length) : copy;
}

char *arena_string(struct arena *arena, const char *string) {
    return arena_copy(arena, string, strlen(string));
}

char *arena_format(struct arena *arena, const char *format, ...) {
    struct buffer text = {0};
    BUFFER_FORMAT_ARGUMENTS(&text, format);
    return buffer_finish(&text, arena);
}

void arena_defer(struct arena *arena, void (*release)(void *thing), void *thing) {
    struct arena_cleanup *cleanup = ARENA_NEW(arena, struct arena_cleanup, 1);
    *cleanup = (struct arena_cleanup){arena->cleanups, release, thing};
    arena->cleanups = cleanup;
}

static void run_cleanups(struct arena *arena) {
    for (; arena->cleanups; arena->cleanups = arena->cleanups->older) {
        arena->cleanups->release(arena->cleanups->thing);
    }
}

static void free_blocks(struct arena_block *block) {
    while (block) {
        struct arena_block *older = block->older;
        free(block);
        block = older;
    }
}

void arena_reset(struct arena *arena) {
    run_cleanups(arena);
    if (arena->newest) {
        free_blocks(arena->newest->older);
        arena->newest->older = NULL;
        open_block(arena, arena->newest);
    }
}

void arena_destroy(struct arena *arena) {
    run_cleanups(arena);
    free_blocks(arena->newest);
    *arena = (struct arena){0};
}
