#include "model/catalog.h"

#include "base/escape.h"
#include "base/text.h"

bool catalog_add_test(struct catalog *catalog, struct test *test, const char *id,
                      struct error *err) {
    struct arena *arena = &catalog->arena;
    test->id = test->suite->prefix ? arena_format(arena, "%s/%s", test->suite->prefix, id) : id;
    if (!text_is_utf8(slice_of(test->id))) {
        struct buffer valid = {0};
        escape_invalid(&valid, slice_of(test->id));
        test->id = buffer_finish(&valid, arena);
    }
    const struct test *other = table_put(&catalog->by_id, test->id, test);
    if (other) {
        return FAIL(err,
                    "the test id \"%s\" is in both %s and %s; keep them apart with a prefix, as in "
                    "NAME=%s",
                    test->id, other->suite->path, test->suite->path, test->suite->path);
    }
    test->index = catalog->tests.count;
    LIST_PUSH(arena, &catalog->tests, test);
    return true;
}

void catalog_remove_tests(struct catalog *catalog, size_t first,
                          bool (*unwanted)(const struct test *test)) {
    size_t count = first;
    for (size_t i = first; i < catalog->tests.count; i++) {
        struct test *test = catalog->tests.items[i];
        if (unwanted(test)) {
            table_put(&catalog->by_id, test->id, NULL);
            test->index = SIZE_MAX;
        } else {
            test->index = count;
            catalog->tests.items[count++] = test;
        }
    }
    catalog->tests.count = count;
}

void catalog_destroy(struct catalog *catalog) {
    table_destroy(&catalog->by_id);
    table_destroy(&catalog->wordings);
    arena_destroy(&catalog->arena);
    *catalog = (struct catalog){0};
}
