/* A run of bytes of any length in little memory: it moves to a file once it grows. The keepers hold
 * a test's output in one, and the reports their unfinished parts. */
#pragma once

#include "base/buffer.h"

/** The first failure sticks in `error` as an errno value, and later calls do nothing. */
struct spool {
    const char *folder;
    const char *name;
    struct buffer pending; /**< The bytes that are not yet in the file. */
    int fd;
    uint64_t length;
    int error;
    bool keep;
    struct slice mapping;
};

/** The file, if one is needed, is `name` in `folder`. With no `name` it has none. Neither string
 *  is copied. */
void spool_init(struct spool *spool, const char *folder, const char *name);

void spool_append(struct spool *spool, struct slice bytes);

/** Drops all after the first `length` bytes. */
void spool_truncate(struct spool *spool, uint64_t length);

/** Appends to `out` the bytes from `offset` on, `count` at most. False if there are none. */
bool spool_read(struct spool *spool, uint64_t offset, size_t count, struct buffer *out);

/** All the bytes at once, valid until the next call. If spool_is_file() they are mapped. */
struct slice spool_view(struct spool *spool);

bool spool_is_file(const struct spool *spool);

/** Writes a named spool to its file, which then outlives spool_destroy(). */
void spool_keep(struct spool *spool);

void spool_destroy(struct spool *spool);
