/* Growable arrays that live in an arena, and lists of strings. Every layer uses them. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/** A zeroed list is empty. Its capacity is the next power of two, so only push to a list that was
 *  built by pushing, and only through one copy of it. */
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type */                              \
        size_t count;                                                                              \
    }

#define LIST_PUSH(arena, list, ...)                                                                \
    do {                                                                                           \
        (list)->items = list_grow((arena), (list)->items, (list)->count, sizeof *(list)->items);   \
        (list)->items[(list)->count] = (__VA_ARGS__);                                              \
        (list)->count++;                                                                           \
    } while (0)

/** Pushes every item of the list `more`. */
#define LIST_EXTEND(arena, list, more)                                                             \
    for (size_t item_ = 0; item_ < (more).count; item_++)                                          \
    LIST_PUSH(arena, list, (more).items[item_])

/** Sorts as qsort() does. The list may be empty, and so have no array. */
#define LIST_SORT(list, compare)                                                                   \
    list_sort((list).items, (list).count, sizeof *(list).items, (compare))
void list_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

/** Of an array whose rows each start with a string: the row that starts with `name`, or NULL. */
#define ROW_NAMED(rows, name) row_named((rows), COUNT_OF(rows), sizeof((rows)[0]), (name))
const void *row_named(const void *rows, size_t count, size_t size, const char *name);

/** Returns an array that starts with the `count` given items and has room for one more. */
void *list_grow(struct arena *arena, void *items, size_t count, size_t item_size)
    __attribute__((returns_nonnull));

typedef LIST(const char *) string_list;
typedef LIST(size_t) index_list;

/** A list of these strings, which lasts until the end of the block. */
#define STRINGS(...)                                                                               \
    ((string_list){(const char *[]){__VA_ARGS__},                                                  \
                   sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *)})

/** A view of an array that ends with NULL. */
string_list strings_until_null(const char *const *strings);

/** Pushes each of the strings that is not NULL, and returns the list. */
#define STRINGS_ADD(arena, list, ...) strings_add_present((arena), (list), STRINGS(__VA_ARGS__))
string_list strings_add_present(struct arena *arena, string_list *list, string_list more);

/** The same for a new list. */
#define STRINGS_NEW(arena, ...) STRINGS_ADD(arena, &(string_list){0}, __VA_ARGS__)

/** Pushes a string that is made as by printf(). */
void strings_format(struct arena *arena, string_list *list, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/** Copies of the parts between the separators, the empty ones too. None if `text` is NULL. */
string_list strings_split(struct arena *arena, const char *text, const char *separators);

/** Pushes every item of `more`. The strings are shared, not copied. */
void strings_extend(struct arena *arena, string_list *list, string_list more);

bool strings_contain(string_list list, const char *string);

/** Either may be NULL, which equals only NULL. */
bool string_equal(const char *one, const char *other);
bool strings_equal(string_list one, string_list other);

/** Sorts by bytes and drops repeats. */
void strings_sort_unique(string_list *list);

char *strings_join(struct arena *arena, string_list list, const char *separator);
