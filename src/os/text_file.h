/* Reads a whole file or pipe as text, for every parser of files. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/** file_read(), then text_from_bytes(). A file with a NUL is refused. */
bool text_read_file(const char *path, size_t limit, struct buffer *text, struct error *err);

/** The same for a file that may have NULs: one with a program's output, or a log cut by a crash. */
bool text_read_with_nuls(const char *path, size_t limit, struct buffer *text, struct error *err);
