/* What every unit test needs: cmocka, an arena, and seeded random numbers. */
#pragma once

#include "base/arena.h"
#include "base/memory.h"
#include "base/random.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

/** Defines a test, whose body has an `arena` that is released afterwards. */
#define UNIT(name)                                                                                 \
    static void name##_body(struct arena *arena);                                                  \
    static void name(void **state) {                                                               \
        (void)state;                                                                               \
        struct arena arena = {0};                                                                  \
        name##_body(&arena);                                                                       \
        arena_destroy(&arena);                                                                     \
    }                                                                                              \
    static void name##_body(struct arena *arena __attribute__((unused)))

static inline unsigned random_below(uint64_t *state, size_t bound) {
    return (unsigned)(random_next(state) % bound);
}

/** A string of up to `most` of the given pieces. */
static inline const char *random_text(struct arena *arena, uint64_t *state,
                                      const char *const *pieces, size_t count, size_t most) {
    const char *text = "";
    for (size_t left = random_below(state, most + 1); left > 0; left--) {
        text = arena_format(arena, "%s%s", text, pieces[random_below(state, count)]);
    }
    return text;
}
