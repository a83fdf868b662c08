#include "store/record_reader.h"

#include "base/path.h"
#include "base/signal_name.h"
#include "store/record.h"

#include <limits.h>
#include <math.h>

#define SMALL_NUMBER "a number, not negative and not huge"

/* For each kind: what a message says that a value or a list must be, and the range of numbers. */
static const struct {
    const char *one;
    const char *many;
    double most;
    double least;
} KINDS[] = {
    [FIELD_FLAG] = {.one = "true or false"},
    [FIELD_COUNT] = {.one = SMALL_NUMBER, .most = INT_MAX},
    [FIELD_WHOLE] = {.one = SMALL_NUMBER, .most = 0x1p62},
    [FIELD_NAME] = {.one = "a string"},
    [FIELD_SIGNAL] = {.one = "the name of a signal"},
    [FIELD_NANOSECONDS] = {.one = SMALL_NUMBER, .most = 1e12},
    [FIELD_SECONDS] = {.one = SMALL_NUMBER, .most = 1e12},
    [FIELD_AMOUNT] = {"a number from 0 up", "an array of numbers from 0 up", .most = HUGE_VAL},
    [FIELD_REAL] = {.one = "a number", .most = HUGE_VAL, .least = -HUGE_VAL},
    [FIELD_STRING] = {"a string", .many = "an array of strings"},
    [FIELD_PATH] = {.one = "a string"},
    [FIELD_SLICE] = {.one = "a string"},
    [FIELD_STRUCT] = {"an object", .many = "made of objects"},
};

struct record_reader record_reader_for(struct arena *arena, const json_t *object,
                                       struct error *err) {
    return (struct record_reader){.arena = arena,
                                  .object = object,
                                  .err = err,
                                  .ok = json_is_object(object) ||
                                        FAIL(err, "expected a JSON object")};
}

json_t *record_parse(struct slice text, json_error_t *syntax) {
    return json_loadb(text.data, text.length, JSON_ALLOW_NUL, syntax);
}

/** NULL if it is missing or null, or if the reader has failed. */
static const json_t *find_member(const struct record_reader *reader, const char *key) {
    const json_t *value = reader->ok ? json_object_get(reader->object, key) : NULL;
    return json_is_null(value) ? NULL : value;
}

/** Unless it `holds`, fails the reader with: "key" must be `kind`. Returns `reader->ok`. */
static bool require(struct record_reader *reader, bool holds, const char *key, const char *kind) {
    reader->ok = reader->ok && (holds || FAIL(reader->err, "\"%s\" must be %s", key, kind));
    return reader->ok;
}

/** Fails the reader for a value that does not fit its row, or is needed and missing. */
static void refuse(struct record_reader *reader, const struct field *field, bool is_missing) {
    const char *kind = KINDS[field->kind].one;
    if (field->shape == FIELD_MANY && KINDS[field->kind].many) {
        kind = KINDS[field->kind].many;
    } else if (is_missing && KINDS[field->kind].most == 0) {
        kind = "given";
    }
    reader->ok = field->refusal ? reader->ok && FAIL(reader->err, "%s", field->refusal)
                                : require(reader, false, field->key, kind);
}

/* The next four return whether the value fits its row. */

static bool read_number(struct record_reader *reader, const struct field *field, const json_t *json,
                        void *value) {
    double number = json_number_value(json);
    if (!json_is_number(json) || number < KINDS[field->kind].least ||
        number > (field->most > 0 ? field->most : KINDS[field->kind].most)) {
        return false;
    }
    if (field->kind >= FIELD_SECONDS) {
        *(double *)value = number;
    } else if (field->kind != FIELD_NANOSECONDS) {
        field_store(value, field->size,
                    json_is_integer(json) ? (uint64_t)json_integer_value(json) : (uint64_t)number);
    } else if (require(reader, number < 9e9, field->key, "a GPU's time")) {
        *(uint64_t *)value = (uint64_t)llround(number * 1e9);
    }
    return true;
}

static bool read_bytes(struct arena *arena, const json_t *json, struct slice *text) {
    char *bytes = arena_alloc(arena, json_array_size(json) + 1);
    *text = (struct slice){bytes, json_array_size(json)};
    for (size_t i = 0; i < text->length; i++) {
        const json_t *item = json_array_get(json, i);
        json_int_t byte = json_is_integer(item) ? json_integer_value(item) : -1;
        if (byte < 0 || byte > UINT8_MAX) {
            return false;
        }
        bytes[i] = (char)byte;
    }
    return json_is_array(json);
}

static bool read_text(const struct record_reader *reader, const struct field *field,
                      const json_t *json, void *value) {
    struct slice text = {json_string_value(json), json_string_length(json)};
    if (text.data) {
        text.data = arena_copy(reader->arena, text.data, text.length);
    } else if (!reader->is_exact || !read_bytes(reader->arena, json, &text)) {
        return false;
    }
    if (field->kind == FIELD_SLICE) {
        *(struct slice *)value = text;
        return true;
    }
    bool is_name = field->kind == FIELD_PATH && reader->folder;
    *(const char **)value =
        is_name ? path_join(reader->arena, reader->folder, path_name(text.data)) : text.data;
    return strlen(text.data) == text.length;
}

static bool read_name(const struct field *field, const char *name, void *value) {
    for (unsigned known = 0; name && known < field->names; known++) {
        if (field->name(known) && strcmp(field->name(known), name) == 0) {
            field_store(value, field->size, known);
            return true;
        }
    }
    return name && !field->refusal;
}

static void read_value(struct record_reader *reader, const struct field *field, const json_t *json,
                       void *value) {
    bool fits = false;
    if (field->kind == FIELD_FLAG) {
        fits = json_is_boolean(json);
        *(bool *)value = json_is_true(json);
    } else if (field->kind == FIELD_NAME) {
        fits = read_name(field, json_string_value(json), value);
    } else if (field->kind == FIELD_SIGNAL) {
        *(int *)value = json_is_string(json) ? signal_name_parse(json_string_value(json)) : 0;
        fits = *(int *)value != 0;
    } else if (field->kind < FIELD_STRING) {
        fits = read_number(reader, field, json, value);
    } else if (field->kind < FIELD_STRUCT) {
        fits = read_text(reader, field, json, value);
    } else if (json_is_object(json)) {
        struct record_reader inner = *reader;
        inner.object = json;
        record_read_fields(&inner, field->members, value);
        reader->ok = inner.ok;
        fits = true;
    }
    if (!fits) {
        refuse(reader, field, false);
    }
}

/* A list that is needed may not be empty. */
static void read_list(struct record_reader *reader, const struct field *field, const json_t *json,
                      void *place) {
    field_list list = {0};
    require(reader, json_is_array(json) || !field->members, field->key, "an array");
    if (!json_is_array(json) || (field->flags & FIELD_NEEDED && !json_array_size(json))) {
        refuse(reader, field, false);
    }
    for (size_t i = 0; reader->ok && i < json_array_size(json); i++) {
        read_value(reader, field, json_array_get(json, i), field_push(reader->arena, field, &list));
    }
    if (reader->ok) {
        memcpy(place, &list, sizeof list);
    }
}

/** Returns whether the member is there. */
static bool read_member(struct record_reader *reader, const struct field *field, void *owner) {
    const json_t *json = find_member(reader, field->key);
    void *place = (char *)owner + field->offset;
    if (field->is_given) {
        *(bool *)((char *)owner + field->with_offset) = json != NULL;
    }
    if (!json) {
        if (field->flags & FIELD_NEEDED && field_applies(field, owner)) {
            refuse(reader, field, true);
        }
    } else if (field->shape == FIELD_MANY) {
        read_list(reader, field, json, place);
    } else if (field->shape == FIELD_POINTER) {
        void *value = arena_alloc(reader->arena, field->size);
        read_value(reader, field, json, value);
        if (reader->ok) {
            memcpy(place, &value, sizeof value);
        }
    } else {
        read_value(reader, field, json, place);
    }
    return json != NULL;
}

void record_read_fields(struct record_reader *reader, const struct field *fields, void *object) {
    bool is_exact = reader->is_exact;
    for (const struct field *field = fields; reader->ok && field->kind; field++) {
        if (reader->skips_details && field->flags & FIELD_DETAIL) {
            continue;
        }
        reader->is_exact = is_exact || field->flags & FIELD_EXACT;
        if (field->kind == FIELD_INLINE) {
            record_read_fields(reader, field->members, (char *)object + field->offset);
        } else if (!field->key || !field->size || !read_member(reader, field, object)) {
            continue;
        }
        const char *refusal = reader->ok && field->settle ? field->settle(object) : NULL;
        reader->ok = reader->ok && (!refusal || FAIL(reader->err, "%s", refusal));
    }
    reader->is_exact = is_exact;
}

void record_read_flag(struct record_reader *reader, const char *key, bool *value) {
    read_member(reader, &(struct field){FIELD_FLAG, .key = key}, value);
}

void record_read_string(struct record_reader *reader, const char *key, const char **value) {
    read_member(reader, &(struct field){FIELD_STRING, .key = key}, value);
}

void record_read_strings(struct record_reader *reader, const char *key, string_list *values) {
    struct field field = {FIELD_STRING, FIELD_MANY, .size = sizeof(char *), .key = key};
    read_member(reader, &field, values);
}

void record_read_count(struct record_reader *reader, const char *key, size_t *value) {
    read_member(reader, &(struct field){FIELD_COUNT, .size = sizeof *value, .key = key}, value);
}

void record_read_seconds(struct record_reader *reader, const char *key, double *value) {
    read_member(reader, &(struct field){FIELD_SECONDS, .key = key}, value);
}

void record_read_format(struct record_reader *reader) {
    uint64_t format = 0;
    struct field field = {FIELD_WHOLE, .size = sizeof format, .key = "format", .most = 0x1p63};
    read_member(reader, &field, &format);
    require(reader, format > 0, "format", "given; is this a file that tare wrote?");
    reader->ok =
        reader->ok &&
        (format <= RECORD_FORMAT ||
         FAIL(reader->err,
              "it has format %ju, and this tare reads only up to format %d; use a newer tare",
              (uintmax_t)format, RECORD_FORMAT));
}

void record_read_run_start(struct record_reader *reader, struct run *run) {
    run->build = (struct build){0};
    record_read_fields(reader, run_start_fields, run);
    record_read_fields(reader, run_bench_fields, run);
}

void record_read_run_end(struct record_reader *reader, struct run *run) {
    run->incomplete = false;
    run->signal = 0;
    run->suggested_jobs = 0;
    run->batch_saving = 0;
    run->batch_notes = (string_list){0};
    run->ignored = (ignored_list){0};
    run->dashboard = (struct dashboard_settings){0};
    record_read_fields(reader, run_end_fields, run);
}

/* tare always writes these two, but a report that a script made need not have them. */
static void assume_counts(const struct record_reader *reader, struct result *result) {
    if (!find_member(reader, "attempts")) {
        result->attempts = result->usage.measured;
    }
    if (result->output.length && !find_member(reader, "output_bytes")) {
        result->output_bytes = result->output.length;
    }
}

void record_read_result(struct record_reader *reader, bool with_output, struct result *result) {
    *result = (struct result){0};
    reader->skips_details = !with_output;
    record_read_fields(reader, result_fields, result);
    assume_counts(reader, result);
}

const struct stage *record_read_stage(struct record_reader *reader) {
    struct stage *stage = ARENA_NEW(reader->arena, struct stage, 1);
    /* A later tare's stage counts as a step of the project's: it still has a verdict. */
    stage->kind = STAGE_FOLLOW_UP;
    record_read_fields(reader, stage_fields, stage);
    assume_counts(reader, &stage->result);
    stage->name = stage->result.id;
    return stage;
}

const struct comparison *record_read_comparison(struct record_reader *reader) {
    struct comparison *comparison = ARENA_NEW(reader->arena, struct comparison, 1);
    record_read_fields(reader, comparison_fields, comparison);
    return comparison;
}
