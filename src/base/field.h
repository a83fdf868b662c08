/* Field tables. One table lists a struct's members, and drives all that is done member by member:
 * the bytes that go between processes and deep copies (here), and JSON in both directions
 * (store/record.h, store/record_reader.h). model/fields.h has the tables.
 *
 * Every member needs a row, or it is lost on the way; tests/store/unit_fields.c checks that. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"

enum field_kind {
    FIELD_END,         /**< A zeroed row ends a table. */
    FIELD_FLAG,        /**< A bool. */
    FIELD_COUNT,       /**< Any integer type. JSON holds 0 to INT_MAX. */
    FIELD_WHOLE,       /**< A uint64_t. */
    FIELD_NAME,        /**< An enum or a bool, which JSON spells with the row's `name`. */
    FIELD_SIGNAL,      /**< An int, which JSON spells as "SIGSEGV". */
    FIELD_NANOSECONDS, /**< A uint64_t, which JSON has in seconds. */
    FIELD_SECONDS,     /**< A double, which JSON has to the microsecond. */
    FIELD_AMOUNT,      /**< A double from 0 up, which JSON has exactly. */
    FIELD_REAL,        /**< A double, which JSON has to 15 digits. */
    FIELD_STRING,      /**< It may be NULL, but not in a list. */
    FIELD_PATH,        /**< A string that names a file in a run's folder. */
    FIELD_SLICE,
    FIELD_STRUCT, /**< An object of its own in JSON. */
    FIELD_INLINE, /**< A struct whose members JSON has among those of its owner. */
};

enum field_shape {
    FIELD_ONE,
    FIELD_MANY,    /**< A LIST of them. */
    FIELD_POINTER, /**< To one, or NULL. */
};

/** These concern only JSON. */
enum field_flags {
    FIELD_ALWAYS = 1 << 0, /**< Written also if it is 0, false or empty; a NULL never is. */
    FIELD_NEEDED = 1 << 1, /**< An object without it is refused. It is always written. */
    FIELD_DETAIL = 1 << 2, /**< Read only if the reader asks for details. */
    /** Strings that are not UTF-8 and reals lose nothing. Holds for all within a struct too. */
    FIELD_EXACT = 1 << 3,
};

/** A row. In the functions, `owner` is the struct that the table describes. */
struct field {
    enum field_kind kind;
    enum field_shape shape;
    size_t offset;
    size_t size;                 /**< Of one value. 0 if the row has no member, and only `shown`. */
    const struct field *members; /**< The table of a struct. */

    /* The rest concerns only JSON. */
    const char *key; /**< If NULL, JSON does not have the member, unless it is inline. */
    unsigned flags;
    /* Another member, which must not be zero; see FIELD_WITH. */
    size_t with_offset;
    size_t with_size;
    bool is_given; /**< See FIELD_GIVEN. */
    /** A condition that FIELD_WITH cannot state. */
    bool (*when)(const void *owner);
    /** The integer to write in place of the member's. */
    uint64_t (*shown)(const void *owner);
    /** Mends what was just read. Returns NULL, or a message that refuses it. */
    const char *(*settle)(void *owner);
    /** Spells the values below `names`. One that it spells as NULL is left out. */
    const char *(*name)(unsigned value);
    unsigned names;
    double most; /**< If not 0, the largest number that is read. */
    /** In place of the kind's message for a bad value. Without it, unknown names are passed over,
     *  so that a later tare can add some. */
    const char *refusal;
};

/* Each of these starts a row for a member of FIELD_OWNER, a macro that names the table's struct. */
/* NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression): members of any type */
#define FIELD_ROW(kind_, shape_, key_, member, value)                                              \
    .kind = FIELD_##kind_, .shape = (shape_), .key = (key_),                                       \
    .offset = offsetof(FIELD_OWNER, member), .size = sizeof(((FIELD_OWNER *)0)->value)
#define FIELD(kind, key, member) FIELD_ROW(kind, FIELD_ONE, key, member, member)
#define FIELD_LIST(kind, key, member) FIELD_ROW(kind, FIELD_MANY, key, member, member.items[0])
#define FIELD_OPTIONAL(key, member) FIELD_ROW(STRUCT, FIELD_POINTER, key, member, member[0])

/** Starts a row that stands for another table of the same struct. */
#define FIELD_GROUP(table) .kind = FIELD_INLINE, .size = sizeof(FIELD_OWNER), .members = (table)

/** In a row: unless the number, flag or pointer `other` is set, the member is neither written nor
 *  needed. */
#define FIELD_WITH(other)                                                                          \
    .with_offset = offsetof(FIELD_OWNER, other), .with_size = sizeof(((FIELD_OWNER *)0)->other)

/** In a row: JSON has the member just if `flag` is set, and reading it sets `flag`. */
#define FIELD_GIVEN(flag) FIELD_WITH(flag), .is_given = true, .flags = FIELD_ALWAYS
/* NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression) */

/** A member of the shape FIELD_MANY. Copy it from and to its place with memcpy(). */
typedef LIST(char) field_list;

/** The bits of a number or a pointer of 1, 4 or 8 bytes. */
static inline uint64_t field_load(const void *place, size_t size) {
    uint64_t wide = 0;
    uint32_t narrow = 0;
    if (size == sizeof wide) {
        memcpy(&wide, place, sizeof wide);
    } else if (size == sizeof narrow) {
        memcpy(&narrow, place, sizeof narrow);
    }
    return size == 1 ? *(const uint8_t *)place : wide | narrow;
}

/** The reverse of field_load(). */
void field_store(void *place, size_t size, uint64_t bits);

/** Whether the member at `place` is 0, false, NULL or an empty list. A slice or a struct is not. */
static inline bool field_is_zero(const struct field *field, const char *place) {
    if (field->shape != FIELD_ONE) {
        size_t offset = field->shape == FIELD_MANY ? offsetof(field_list, count) : 0;
        return !field_load(place + offset, sizeof(void *));
    }
    return field->kind < FIELD_SLICE && !field_load(place, field->size);
}

/** Whether the row's conditions let JSON have the member. */
static inline bool field_applies(const struct field *field, const char *owner) {
    return (!field->with_size || field_load(owner + field->with_offset, field->with_size)) &&
           (!field->when || field->when(owner));
}

/** Adds a zeroed item to the list at `place`, and returns it. */
void *field_push(struct arena *arena, const struct field *field, void *place);

/** Appends a struct, with all that it points to, as bytes that only the same build can read. */
void fields_encode(struct buffer *out, const struct field *fields, const void *object);

/** Fills a zeroed struct from the front of `bytes`, which must be just what fields_encode() wrote,
 *  and moves past them. All that it then points to lives in `arena`; slices end with a NUL. */
void fields_decode(struct slice *bytes, struct arena *arena, const struct field *fields,
                   void *object);

/** Makes the zeroed struct `copy` a deep copy of `object`, in `arena`. */
void fields_copy(struct arena *arena, const struct field *fields, const void *object, void *copy);
