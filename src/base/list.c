#include "base/list.h"

#include "base/buffer.h"

#include <stdlib.h>
#include <string.h>

void *list_grow(struct arena *arena, void *items, size_t count, size_t item_size) {
    if (count == 0) {
        return arena_alloc(arena, item_size);
    }
    if ((count & (count - 1)) != 0) {
        return items;
    }
    return memcpy(arena_alloc(arena, 2 * count * item_size), items, count * item_size);
}

string_list strings_until_null(const char *const *strings) {
    string_list list = {(const char **)strings, 0};
    while (strings[list.count]) {
        list.count++;
    }
    return list;
}

string_list strings_add_present(struct arena *arena, string_list *list, string_list more) {
    for (size_t i = 0; i < more.count; i++) {
        if (more.items[i]) {
            LIST_PUSH(arena, list, more.items[i]);
        }
    }
    return *list;
}

void strings_format(struct arena *arena, string_list *list, const char *format, ...) {
    struct buffer text = {0};
    BUFFER_FORMAT_ARGUMENTS(&text, format);
    LIST_PUSH(arena, list, buffer_finish(&text, arena));
}

string_list strings_split(struct arena *arena, const char *text, const char *separators) {
    string_list parts = {0};
    for (char *rest = text ? arena_string(arena, text) : NULL; rest;) {
        LIST_PUSH(arena, &parts, strsep(&rest, separators));
    }
    return parts;
}

void strings_extend(struct arena *arena, string_list *list, string_list more) {
    for (size_t i = 0; i < more.count; i++) {
        LIST_PUSH(arena, list, more.items[i]);
    }
}

bool strings_contain(string_list list, const char *string) {
    return row_named(list.items, list.count, sizeof *list.items, string) != NULL;
}

static int compare_strings(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void strings_sort_unique(string_list *list) {
    if (list->count < 2) {
        return;
    }
    qsort(list->items, list->count, sizeof *list->items, compare_strings);
    size_t kept = 1;
    for (size_t i = 1; i < list->count; i++) {
        if (strcmp(list->items[i], list->items[kept - 1]) != 0) {
            list->items[kept++] = list->items[i];
        }
    }
    list->count = kept;
}

char *strings_join(struct arena *arena, string_list list, const char *separator) {
    struct buffer text = {0};
    for (size_t i = 0; i < list.count; i++) {
        buffer_add(&text, i ? separator : "");
        buffer_add(&text, list.items[i]);
    }
    return buffer_finish(&text, arena);
}

bool string_equal(const char *one, const char *other) {
    return one && other ? strcmp(one, other) == 0 : one == other;
}

bool strings_equal(string_list one, string_list other) {
    bool same = one.count == other.count;
    for (size_t i = 0; same && i < one.count; i++) {
        same = strcmp(one.items[i], other.items[i]) == 0;
    }
    return same;
}

void list_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *)) {
    if (count) {
        qsort(items, count, size, compare);
    }
}

const void *row_named(const void *rows, size_t count, size_t size, const char *name) {
    for (const char *row = rows; count--; row += size) {
        if (string_equal(*(const char *const *)(const void *)row, name)) {
            return row;
        }
    }
    return NULL;
}
