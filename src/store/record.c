#include "store/record.h"

#include "base/escape.h"
#include "base/path.h"
#include "base/signal_name.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct writer {
    struct buffer *out;
    enum record_paths paths;
    bool is_exact;
};

void record_key(struct buffer *out, const char *key) {
    char last = (char)(out->length ? out->data[out->length - 1] : '{');
    char *end = buffer_reserve(out, strlen(key) + strlen(", \"\": "));
    end = last == '{' || last == ' ' ? end : stpcpy(end, ", ");
    end = stpcpy(stpcpy(stpcpy(end, "\""), key), "\": ");
    out->length = (size_t)(end - out->data);
}

void record_string(struct buffer *out, const char *key, const char *value) {
    if (value) {
        record_key(out, key);
        escape_json(out, slice_of(value));
    }
}

void record_whole(struct buffer *out, const char *key, uint64_t value) {
    record_key(out, key);
    buffer_add_unsigned(out, value);
}

void record_seconds(struct buffer *out, const char *key, double seconds) {
    record_key(out, key);
    number_add_seconds(out, seconds);
}

void record_flag(struct buffer *out, const char *key, bool value) {
    record_key(out, key);
    buffer_add(out, value ? "true" : "false");
}

/* With 15 digits, unless it has to read back as the same number and would not. */
static void write_real(struct buffer *out, double value, bool is_exact) {
    char text[32];
    snprintf(text, sizeof text, "%.15g", value);
    buffer_format(out, "%.*g", is_exact && strtod(text, NULL) != value ? 17 : 15, value);
}

/* Text that must stay exact and is not UTF-8 becomes an array of its bytes. */
static void write_text(const struct writer *writer, struct slice text) {
    struct slice rest = writer->is_exact ? text : (struct slice){0};
    uint32_t character = 0;
    for (size_t length; rest.length && (length = text_decode(rest, &character));) {
        rest = slice_from(rest, length);
    }
    if (!rest.length) {
        escape_json(writer->out, text);
        return;
    }
    for (size_t i = 0; i < text.length; i++) {
        buffer_format(writer->out, "%c%u", i ? ',' : '[', (unsigned char)text.data[i]);
    }
    buffer_put(writer->out, ']');
}

static void write_integer(struct buffer *out, const struct field *field, uint64_t value) {
    const uint64_t billion = 1000000000;
    switch (field->kind) {
    case FIELD_FLAG:
        buffer_add(out, value ? "true" : "false");
        break;
    case FIELD_NAME:
        escape_json(out, slice_of(field->name((unsigned)value)));
        break;
    case FIELD_SIGNAL:
        escape_json(out, slice_of(signal_name_of((int)value).text));
        break;
    case FIELD_NANOSECONDS:
        buffer_format(out, "%" PRIu64 ".%09" PRIu64, value / billion, value % billion);
        break;
    default:
        buffer_add_unsigned(out, value);
    }
}

static void write_fields(struct writer writer, const struct field *fields, const char *owner);

static void write_value(const struct writer *writer, const struct field *field, const void *value) {
    switch (field->kind) {
    case FIELD_SECONDS:
        number_add_seconds(writer->out, *(const double *)value);
        break;
    case FIELD_AMOUNT:
    case FIELD_REAL:
        write_real(writer->out, *(const double *)value,
                   writer->is_exact || field->kind == FIELD_AMOUNT);
        break;
    case FIELD_STRING:
    case FIELD_PATH: {
        const char *string = *(const char *const *)value;
        bool is_name = field->kind == FIELD_PATH && writer->paths == RECORD_NAMES;
        write_text(writer, slice_of(is_name ? path_name(string) : string));
        break;
    }
    case FIELD_SLICE:
        write_text(writer, *(const struct slice *)value);
        break;
    case FIELD_STRUCT:
        buffer_put(writer->out, '{');
        write_fields(*writer, field->members, value);
        buffer_put(writer->out, '}');
        break;
    default:
        write_integer(writer->out, field, field_load(value, field->size));
    }
}

static void write_member(const struct writer *writer, const struct field *field,
                         const char *owner) {
    const char *place = owner + field->offset;
    record_key(writer->out, field->key);
    if (field->shown) {
        write_integer(writer->out, field, field->shown(owner));
    } else if (field->shape == FIELD_MANY) {
        field_list list;
        memcpy(&list, place, sizeof list);
        buffer_put(writer->out, '[');
        for (size_t i = 0; i < list.count; i++) {
            buffer_append(writer->out, ", ", i ? 2 : 0);
            write_value(writer, field, list.items + i * field->size);
        }
        buffer_put(writer->out, ']');
    } else {
        if (field->shape == FIELD_POINTER) {
            memcpy(&place, owner + field->offset, sizeof place);
        }
        write_value(writer, field, place);
    }
}

static bool is_written(const struct field *field, const char *owner) {
    const char *place = owner + field->offset;
    if (field->kind == FIELD_NAME && field->shape == FIELD_ONE) {
        return field->name((unsigned)field_load(place, field->size)) != NULL;
    }
    return !field_is_zero(field, place) ||
           (field->flags & (FIELD_ALWAYS | FIELD_NEEDED) &&
            (field->shape == FIELD_MANY || field->kind < FIELD_STRING));
}

static void write_fields(struct writer writer, const struct field *fields, const char *owner) {
    bool is_exact = writer.is_exact;
    for (const struct field *field = fields; field->kind; field++) {
        bool is_inline = field->kind == FIELD_INLINE;
        if (!(field->key ? is_written(field, owner) : is_inline) || !field_applies(field, owner)) {
            continue;
        }
        writer.is_exact = is_exact || field->flags & FIELD_EXACT;
        if (is_inline) {
            write_fields(writer, field->members, owner + field->offset);
        } else {
            write_member(&writer, field, owner);
        }
    }
}

void record_fields(struct buffer *out, const struct field *fields, const void *object,
                   enum record_paths paths) {
    write_fields((struct writer){.out = out, .paths = paths}, fields, object);
}

void record_strings(struct buffer *out, const char *key, string_list values) {
    struct field field = {FIELD_STRING, FIELD_MANY, .size = sizeof(char *), .key = key};
    write_member(&(struct writer){.out = out}, &field, (const char *)&values);
}

void record_run_start(struct buffer *out, const struct run *run) {
    record_fields(out, run_start_fields, run, RECORD_WHOLE_PATHS);
}

void record_bench(struct buffer *out, struct bench bench) {
    record_fields(out, run_bench_fields, &(struct run){.bench = bench}, RECORD_WHOLE_PATHS);
}

void record_run_end(struct buffer *out, const struct run *run) {
    record_fields(out, run_end_fields, run, RECORD_WHOLE_PATHS);
}

void record_summary(struct buffer *out, const struct run *run) {
    record_key(out, "summary");
    buffer_put(out, '{');
    for (enum status status = 0; status < STATUS_COUNT; status++) {
        if (run->counts[status]) {
            record_whole(out, status_name(status), run->counts[status]);
        }
    }
    buffer_put(out, '}');
}

void record_result(struct buffer *out, const struct result *result, enum record_paths paths) {
    record_fields(out, result_fields, result, paths);
}

void record_stage(struct buffer *out, const struct stage *stage, enum record_paths paths) {
    struct stage named = *stage;
    named.result.id = stage->name;
    record_fields(out, stage_fields, &named, paths);
}

void record_comparison(struct buffer *out, const struct comparison *comparison) {
    record_fields(out, comparison_fields, comparison, RECORD_WHOLE_PATHS);
}
