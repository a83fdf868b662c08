#include "store/coverage.h"

#include "base/text.h"
#include "os/file.h"
#include "os/text_file.h"
#include "store/record.h"
#include "store/record_reader.h"

#include <inttypes.h>

bool coverage_write(const struct coverage *coverage, const char *path, struct error *err) {
    struct buffer text = {0};
    for (size_t i = 0; i < coverage->files.count; i++) {
        const struct coverage_file *file = coverage->files.items[i];
        buffer_put(&text, '{');
        record_string(&text, "path", file->path);
        record_key(&text, "counts");
        buffer_put(&text, '[');
        for (size_t line = 0; line < file->counts.count; line++) {
            buffer_format(&text, "%s%" PRId64, line ? "," : "", file->counts.items[line]);
        }
        buffer_put(&text, ']');
        record_strings(&text, "source", file->source);
        buffer_add(&text, "}\n");
    }
    bool ok = file_write(path, buffer_slice(&text), err);
    buffer_destroy(&text);
    return ok;
}

static bool read_file(struct coverage *coverage, const json_t *object, struct error *err) {
    struct record_reader reader = record_reader_for(&coverage->arena, object, err);
    const json_t *counts = json_object_get(object, "counts");
    const char *path = NULL;
    record_read_string(&reader, "path", &path);
    if (!reader.ok || !path || !json_is_array(counts)) {
        return reader.ok && FAIL(err, "\"path\" and \"counts\" must be given");
    }
    struct coverage_file *file = coverage_file(coverage, path);
    record_read_strings(&reader, "source", &file->source);
    for (size_t line = 0; line < json_array_size(counts); line++) {
        const json_t *count = json_array_get(counts, line);
        if (!json_is_integer(count)) {
            return FAIL(err, "\"counts\" must be whole numbers");
        }
        if (json_integer_value(count) >= 0) {
            coverage_add(coverage, file, line, json_integer_value(count));
        }
    }
    return reader.ok;
}

bool coverage_read(struct coverage *coverage, const char *path, struct error *err) {
    struct buffer text = {0};
    bool ok = text_read_file(path, (size_t)2 << 30, &text, err);
    struct slice rest = buffer_slice(&text);
    struct slice line;
    for (size_t number = 1; ok && text_next_line(&rest, &line); number++) {
        json_error_t syntax;
        json_t *object = record_parse(line, &syntax);
        ok = !text_trim(line).length || read_file(coverage, object, err) ||
             FAIL_AT(err, "%s:%zu", path, number);
        json_decref(object);
    }
    buffer_destroy(&text);
    return ok;
}
