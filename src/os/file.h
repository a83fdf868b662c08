/* Reads, writes, copies and removes whole files, for every layer that touches one. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/** Appends the first `limit` bytes of a file or pipe to `content`, or all if it has fewer. */
bool file_read_start(const char *path, size_t limit, struct buffer *content, struct error *err);

/** Reads a file or pipe into an empty buffer, and refuses one of more than `limit` bytes. */
bool file_read(const char *path, size_t limit, struct buffer *content, struct error *err);

/** The text of one of the kernel's files, which may be gone at any moment; then "". */
const char *file_read_or_empty(struct arena *arena, const char *path);

/** Writes all of `bytes`, waiting where `fd` would block; but after an interrupt, only a second at
 *  a time. On failure errno has the cause. */
bool file_write_all(int fd, struct slice bytes);

/** Whether `code`, an errno, says that the disk, a quota or the size of a file is used up. */
bool file_lacks_room(int code);

/** Creates or empties the file at `path`, and writes `bytes` to it. */
bool file_write(const char *path, struct slice bytes, struct error *err);

/** Creates or empties the file at `to`, and gives it the content of the regular file `from`. */
bool file_copy(const char *from, const char *to, struct error *err);

/** Creates a folder of its own in the temporary folder. Returns NULL if it cannot. */
const char *file_make_scratch(struct arena *arena, struct error *err);

/** Creates a folder and any missing parents. */
bool file_make_folders(const char *path, struct error *err);

/** Removes a file, or a folder with all that is in it. One that is not there is no failure. */
bool file_remove_tree(const char *path, struct error *err);

/** $TMPDIR if it is a folder, else /tmp. */
const char *file_temporary_folder(void);
