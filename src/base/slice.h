/* A view of bytes that someone else owns, used by every layer. The bytes may hold NULs and need not
 * end with one. */
#pragma once

#include <stdbool.h>
#include <string.h>

struct slice {
    const char *data;
    size_t length;
};

static inline struct slice slice_of(const char *string) {
    return (struct slice){string, strlen(string)};
}

/** What follows the first `count` bytes. */
static inline struct slice slice_from(struct slice slice, size_t count) {
    return count ? (struct slice){slice.data + count, slice.length - count} : slice;
}

/** If `slice` starts with `prefix`, moves past it and returns true. */
static inline bool slice_take(struct slice *slice, const char *prefix) {
    size_t length = strlen(prefix);
    if (slice->length < length || memcmp(slice->data, prefix, length) != 0) {
        return false;
    }
    *slice = slice_from(*slice, length);
    return true;
}
