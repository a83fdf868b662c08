#include "store/coverage.h"

#include "base/text.h"
#include "os/file.h"
#include "os/text_file.h"
#include "store/record.h"
#include "store/record_reader.h"

#include <inttypes.h>

static void add_counts(struct buffer *out, count_list counts) {
    buffer_put(out, '[');
    for (size_t i = 0; i < counts.count; i++) {
        buffer_format(out, "%s%" PRId64, i ? "," : "", counts.items[i]);
    }
    buffer_put(out, ']');
}

static void add_details(struct buffer *out, const struct coverage_file *file) {
    buffer_add(out, ", \"functions\": [");
    for (size_t i = 0; i < file->functions.count; i++) {
        buffer_add(out, i ? ",{" : "{");
        record_string(out, "name", file->functions.items[i]->name);
        record_whole(out, "line", file->functions.items[i]->line + 1);
        record_whole(out, "calls", (uint64_t)file->functions.items[i]->calls);
        buffer_put(out, '}');
    }
    buffer_add(out, "], \"branches\": [");
    for (size_t line = 0, written = 0; line < file->branches.count; line++) {
        if (file->branches.items[line].count) {
            buffer_format(out, "%s[%zu,", written++ ? "," : "", line + 1);
            add_counts(out, file->branches.items[line]);
            buffer_put(out, ']');
        }
    }
    buffer_add(out, "], \"changed\": [");
    for (size_t i = 0; i < file->changed.count; i++) {
        buffer_format(out, "%s%zu", i ? "," : "", file->changed.items[i] + 1);
    }
    buffer_put(out, ']');
    record_string(out, "changed_since", file->changed_since);
}

void coverage_record(struct buffer *out, const struct coverage_file *file) {
    record_string(out, "path", file->path);
    record_key(out, "counts");
    add_counts(out, file->counts);
    add_details(out, file);
    record_strings(out, "source", file->source);
}

bool coverage_write(const struct coverage *coverage, const char *path, struct error *err) {
    struct buffer text = {0};
    for (size_t i = 0; i < coverage->files.count; i++) {
        buffer_put(&text, '{');
        coverage_record(&text, coverage->files.items[i]);
        buffer_add(&text, "}\n");
    }
    bool ok = file_write(path, buffer_slice(&text), err);
    buffer_destroy(&text);
    return ok;
}

/** From 0; COVERAGE_MOST_LINES if it is no line's number. */
static size_t line_of(const json_t *number) {
    json_int_t line = json_integer_value(number);
    return line > 0 && line <= COVERAGE_MOST_LINES ? (size_t)line - 1 : COVERAGE_MOST_LINES;
}

/* A file that an older tare wrote has none of these. */
static void read_details(struct coverage *coverage, struct coverage_file *file,
                         const json_t *object) {
    size_t i = 0;
    const json_t *item = NULL;
    json_array_foreach (json_object_get(object, "functions"), i, item) {
        struct coverage_function function = {json_string_value(json_object_get(item, "name")),
                                             line_of(json_object_get(item, "line")),
                                             json_integer_value(json_object_get(item, "calls"))};
        if (function.name) {
            coverage_add_function(coverage, file, function);
        }
    }
    json_array_foreach (json_object_get(object, "branches"), i, item) {
        const json_t *counts = json_array_get(item, 1);
        for (size_t number = 0; number < json_array_size(counts); number++) {
            int64_t count = json_integer_value(json_array_get(counts, number));
            if (count >= 0 || count == COVERAGE_THROW) {
                coverage_add_branch(coverage, file, line_of(json_array_get(item, 0)), number,
                                    count);
            }
        }
    }
    file->changed = (index_list){0};
    json_array_foreach (json_object_get(object, "changed"), i, item) {
        LIST_PUSH(&coverage->arena, &file->changed, line_of(item));
    }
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
    file->source = (string_list){0};
    record_read_strings(&reader, "source", &file->source);
    record_read_string(&reader, "changed_since", &file->changed_since);
    read_details(coverage, file, object);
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
