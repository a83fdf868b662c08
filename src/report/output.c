#include "report/output.h"

#include "base/buffer.h"
#include "os/path_lookup.h"

#include <stdio.h>

enum {
    PIECE_SIZE = 64 * 1024
};

static bool has_file(const struct result *result) {
    return result->output_file && path_is_file(result->output_file);
}

bool output_is_whole(const struct result *result) {
    return !result->output_cut || has_file(result);
}

bool output_visit(const struct result *result, uint64_t start, uint64_t end,
                  bool (*visit)(void *context, struct slice piece, struct error *err),
                  void *context, struct error *err) {
    if (!has_file(result)) {
        struct slice all = {result->output.data,
                            end < result->output.length ? (size_t)end : result->output.length};
        return start >= all.length || visit(context, slice_from(all, (size_t)start), err);
    }
    FILE *file = fopen(result->output_file, "re");
    bool ok = (file && fseeko(file, (off_t)start, SEEK_SET) == 0) ||
              FAIL_ERRNO(err, "cannot read %s", result->output_file);
    struct buffer piece = {0};
    for (size_t count = 1; ok && count > 0; start += count) {
        size_t wanted = end - start < PIECE_SIZE ? (size_t)(end - start) : PIECE_SIZE;
        char *room = buffer_reserve(&piece, wanted);
        count = fread(room, 1, wanted, file);
        piece.length += count;
        const char *newline = memrchr(room, '\n', count);
        size_t whole = newline ? (size_t)(newline + 1 - piece.data) : piece.length;
        ok = !whole || visit(context, (struct slice){piece.data, whole}, err);
        piece.length -= whole;
        memmove(piece.data, piece.data + whole, piece.length);
    }
    buffer_destroy(&piece);
    if (file) {
        fclose(file);
    }
    return ok;
}
