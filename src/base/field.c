#include "base/field.h"

#include <stdlib.h>

/* As bytes, a struct is its members that are not zero, each after a byte with the number of its
 * row, and then END. A list starts with its count, and a string or a slice with its length. */
enum {
    END = UINT8_MAX
};

void field_store(void *place, size_t size, uint64_t bits) {
    if (size == sizeof bits) {
        memcpy(place, &bits, sizeof bits);
    } else if (size == sizeof(uint32_t)) {
        memcpy(place, &(uint32_t){(uint32_t)bits}, sizeof(uint32_t));
    } else {
        *(uint8_t *)place = (uint8_t)bits;
    }
}

void *field_push(struct arena *arena, const struct field *field, void *place) {
    field_list list;
    memcpy(&list, place, sizeof list);
    list.items = list_grow(arena, list.items, list.count, field->size);
    list.count++;
    memcpy(place, &list, sizeof list);
    return list.items + (list.count - 1) * field->size;
}

static void encode_value(struct buffer *out, const struct field *field, const void *value) {
    if (field->members) {
        fields_encode(out, field->members, value);
    } else if (field->kind >= FIELD_STRING) {
        struct slice text = field->kind == FIELD_SLICE ? *(const struct slice *)value
                                                       : slice_of(*(const char *const *)value);
        buffer_append(out, &text.length, sizeof text.length);
        buffer_append(out, text.data, text.length);
    } else {
        buffer_append(out, value, field->size);
    }
}

void fields_encode(struct buffer *out, const struct field *fields, const void *object) {
    for (const struct field *field = fields; field->kind; field++) {
        const char *place = (const char *)object + field->offset;
        if (!field->size || field_is_zero(field, place)) {
            continue;
        }
        buffer_put(out, (char)(field - fields));
        field_list list = {(char *)place, 1};
        if (field->shape == FIELD_MANY) {
            memcpy(&list, place, sizeof list);
            buffer_append(out, &list.count, sizeof list.count);
        } else if (field->shape == FIELD_POINTER) {
            memcpy(&list.items, place, sizeof list.items);
        }
        for (size_t i = 0; i < list.count; i++) {
            encode_value(out, field, list.items + i * field->size);
        }
    }
    buffer_put(out, (char)END);
}

static const char *take(struct slice *bytes, size_t count) {
    const char *taken = bytes->data;
    if (count > bytes->length) {
        abort();
    }
    *bytes = (struct slice){taken + count, bytes->length - count};
    return taken;
}

static size_t take_number(struct slice *bytes, size_t size) {
    return (size_t)field_load(take(bytes, size), size);
}

static void decode_value(struct slice *bytes, struct arena *arena, const struct field *field,
                         void *value) {
    if (field->members) {
        fields_decode(bytes, arena, field->members, value);
    } else if (field->kind >= FIELD_STRING) {
        size_t length = take_number(bytes, sizeof length);
        const char *text = arena_copy(arena, take(bytes, length), length);
        if (field->kind == FIELD_SLICE) {
            *(struct slice *)value = (struct slice){text, length};
        } else {
            *(const char **)value = text;
        }
    } else {
        memcpy(value, take(bytes, field->size), field->size);
    }
}

void fields_decode(struct slice *bytes, struct arena *arena, const struct field *fields,
                   void *object) {
    for (size_t row; (row = take_number(bytes, 1)) != END;) {
        const struct field *field = &fields[row];
        void *place = (char *)object + field->offset;
        if (field->shape == FIELD_MANY) {
            for (size_t count = take_number(bytes, sizeof count); count; count--) {
                decode_value(bytes, arena, field, field_push(arena, field, place));
            }
        } else if (field->shape == FIELD_POINTER) {
            void *value = arena_alloc(arena, field->size);
            memcpy(place, &value, sizeof value);
            decode_value(bytes, arena, field, value);
        } else {
            decode_value(bytes, arena, field, place);
        }
    }
}

void fields_copy(struct arena *arena, const struct field *fields, const void *object, void *copy) {
    struct buffer encoded = {0};
    fields_encode(&encoded, fields, object);
    struct slice bytes = buffer_slice(&encoded);
    fields_decode(&bytes, arena, fields, copy);
    buffer_destroy(&encoded);
}
