#include "drivers/run/ctest_filter.h"

#include "base/text.h"
#include "os/path_lookup.h"
#include "os/text_file.h"
#include "plan/ctest_select.h"

enum {
    LARGEST_FILE = 256 << 20
};

bool ctest_filter_is_set(const struct ctest_filter *filter) {
    return filter->numbers || filter->is_union || filter->no_fixtures || filter->no_setups ||
           filter->no_cleanups;
}

bool ctest_filter_read_numbers(struct arena *arena, const char *folder,
                               const struct ctest_filter *filter, const char **numbers,
                               struct error *err) {
    const char *typed = filter->numbers;
    const char *path = typed && typed[0] ? path_join(arena, folder, typed) : NULL;
    bool ok = true;
    *numbers = typed;
    if (path && path_exists(path)) {
        struct buffer text = {0};
        ok = text_read_file(path, LARGEST_FILE, &text, err);
        struct slice rest = buffer_slice(&text);
        struct slice line;
        *numbers = text_next_line(&rest, &line) ? arena_copy(arena, line.data, line.length) : NULL;
        buffer_destroy(&text);
    }
    return ok &&
           (!*numbers || !(*numbers)[strspn(*numbers, "0123456789,.+- \t")] ||
            FAIL(err, "-I: \"%s\" is not START,END,STRIDE,NUMBER..., nor a file that holds that",
                 *numbers));
}

bool ctest_filter_mark_unwanted(const struct filter *filter, struct catalog *catalog,
                                const struct named_tests *named, bool *unwanted,
                                struct error *err) {
    struct filter own = {.tags = filter->tags,
                         .only_files = filter->only_files,
                         .ignore_files = filter->ignore_files,
                         .alone = true};
    test_list kept = {0};
    if (!own.tags.count && !own.only_files.count && !own.ignore_files.count && !named->failed) {
        return true;
    }
    bool ok = select_tests(catalog, &own, named, &kept, err);
    memset(unwanted, true, catalog->tests.count);
    for (size_t i = 0; i < kept.count; i++) {
        unwanted[kept.items[i]->index] = false;
    }
    return ok;
}

/** Marks the tests, and those of a project file that they depend on. Returns whether that is more.
 */
static bool mark_with_dependencies(test_list tests, bool *marks) {
    for (size_t i = 0; i < tests.count; i++) {
        marks[tests.items[i]->index] = true;
    }
    bool grows = false;
    for (size_t i = 0; i < tests.count; i++) {
        const struct test *test = tests.items[i];
        for (size_t j = 0; j < test->depends.count && !test->skip_reason; j++) {
            grows |= !marks[test->depends.items[j]->index];
            marks[test->depends.items[j]->index] = true;
        }
    }
    return grows;
}

bool ctest_filter_select(const struct request *request, struct catalog *catalog,
                         const struct named_tests *named, test_list *selected, struct error *err) {
    struct arena *arena = &catalog->arena;
    struct filter filter = request->filter;
    filter.include = select_last_pattern(catalog, "-R", filter.include);
    filter.exclude = select_last_pattern(catalog, "-E", filter.exclude);
    bool *unwanted = ARENA_NEW(arena, bool, catalog->tests.count);
    bool *needed = ARENA_NEW(arena, bool, catalog->tests.count);
    struct ctest_choice choice = {
        .filter = &filter, .own = &request->ctest.filter, .unwanted = unwanted};
    size_t *numbers = NULL;
    bool ok =
        ctest_filter_read_numbers(arena, request->build.folder, choice.own, &choice.numbers, err) &&
        ctest_filter_mark_unwanted(&filter, catalog, named, unwanted, err) &&
        ctest_select_number(catalog, &choice, &numbers, err) &&
        ctest_select_tests(catalog, &choice, numbers, selected, err);
    choice.failed = needed;
    choice.unwanted = NULL;
    while (ok && !filter.alone && mark_with_dependencies(*selected, needed)) {
        /* No filter keeps out a test that another depends on. */
        for (size_t i = 0; i < catalog->tests.count; i++) {
            numbers[i] |= needed[i];
        }
        ok = ctest_select_tests(catalog, &choice, numbers, selected, err);
    }
    return ok &&
           (selected->count ||
            FAIL(err, "no test is selected: the test preset's filter leaves none")) &&
           select_check_enabled(catalog, &filter, *selected, err);
}
