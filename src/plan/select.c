#include "plan/select.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/path.h"
#include "base/suggest.h"
#include "os/regex_search.h"
#include "plan/fixture.h"
#include "plan/tags.h"

#include <stdlib.h>

enum state {
    SELECTED,
    LEFT_OUT, /**< But it comes back if it is a fixture that a selected test needs. */
    BARRED,
};

struct selection {
    struct catalog *catalog;
    enum state *states; /**< By index in the catalog. */
    size_t count;       /**< How many are selected. */
    struct error *err;
};

static void leave_out(struct selection *selection, size_t index, enum state state) {
    selection->count -= selection->states[index] == SELECTED;
    if (selection->states[index] != BARRED) {
        selection->states[index] = state;
    }
}

static bool check_some_left(const struct selection *selection, size_t before, const char *flag,
                            string_list values) {
    if (selection->count) {
        return true;
    }
    const char *others =
        before < selection->catalog->tests.count ? " that the other filters chose" : "";
    return FAIL(selection->err, "no test is selected: %s '%s' leaves none of the %zu test%s%s",
                flag, strings_join(&selection->catalog->arena, values, "' '"), before,
                number_plural(before), others);
}

static enum regex_answer search_any(struct regex *regex, string_list texts) {
    enum regex_answer answer = REGEX_ABSENT;
    for (size_t i = 0; i < texts.count && answer == REGEX_ABSENT; i++) {
        answer = regex_search(regex, slice_of(texts.items[i]));
    }
    return answer;
}

/** Sets `missed` for each test whose names, or labels, `source` does not match. */
static bool mark_misses(const struct selection *selection, const char *source, bool by_label,
                        bool *missed) {
    struct regex *regex = regex_compile(source, REGEX_CMAKE, selection->err);
    bool ok = regex != NULL;
    for (size_t i = 0; ok && i < selection->catalog->tests.count; i++) {
        const struct test *test = selection->catalog->tests.items[i];
        const char *names[] = {test->id, test->name};
        string_list texts = {names, test->id == test->name ? 1 : 2};
        enum regex_answer answer = search_any(regex, by_label ? test->labels : texts);
        missed[i] = missed[i] || answer == REGEX_ABSENT;
        ok = answer != REGEX_GAVE_UP ||
             FAIL(selection->err, "the pattern \"%s\" backtracks past the limit on the test %s",
                  source, test->id);
    }
    regex_free(regex);
    return ok;
}

struct pattern_filter {
    const char *flag;
    string_list sources;
    bool by_label;
    bool excludes;
    enum state losers;
};

static bool apply_patterns(struct selection *selection, const struct pattern_filter *filter) {
    if (!filter->sources.count) {
        return true;
    }
    size_t total = selection->catalog->tests.count;
    size_t before = selection->count;
    bool *missed = memory_alloc(total, sizeof *missed);
    bool ok = true;
    for (size_t i = 0; ok && i < filter->sources.count; i++) {
        ok = mark_misses(selection, filter->sources.items[i], filter->by_label, missed) ||
             FAIL_AT(selection->err, "%s", filter->flag);
    }
    for (size_t i = 0; i < total; i++) {
        if (missed[i] != filter->excludes) {
            leave_out(selection, i, filter->losers);
        }
    }
    free(missed);
    return ok && check_some_left(selection, before, filter->flag, filter->sources);
}

static bool apply_tags(struct selection *selection, string_list sources) {
    struct catalog *catalog = selection->catalog;
    size_t before = selection->count;
    for (size_t i = 0; i < sources.count; i++) {
        tags_expression expression;
        if (!tags_parse(&catalog->arena, sources.items[i], &expression, selection->err)) {
            return FAIL_AT(selection->err, "--tags");
        }
        for (size_t j = 0; j < catalog->tests.count; j++) {
            if (!tags_match(expression, catalog->tests.items[j]->labels)) {
                leave_out(selection, j, LEFT_OUT);
            }
        }
    }
    return !sources.count || check_some_left(selection, before, "--tags", sources);
}

/** Takes the line as an id, else as a path: tidied, or absolute, or with a suite's prefix left off.
 */
static const struct test *find_listed(struct catalog *catalog, const char *line) {
    struct arena *arena = &catalog->arena;
    const struct test *test = table_get(&catalog->by_id, line);
    for (size_t i = 0; !test && i < catalog->suites.count; i++) {
        const struct suite *suite = catalog->suites.items[i];
        const char *path = path_from(arena, suite->folder, line);
        const char *id = path_below(suite->folder, path);
        if (id) {
            test = table_get(&catalog->by_id,
                             path_join(arena, suite->prefix ? suite->prefix : "", id));
        }
    }
    return test;
}

static bool fail_unknown(const struct selection *selection, const struct listed_test *listed) {
    struct catalog *catalog = selection->catalog;
    struct suggestion suggestion = {.typed = listed->id};
    for (size_t i = 0; i < catalog->tests.count; i++) {
        suggest_offer(&suggestion, catalog->tests.items[i]->id);
    }
    return FAIL(selection->err, "%s:%zu: --from-file names \"%s\", which is not a test%s",
                listed->file, listed->line, listed->id,
                suggest_hint(&catalog->arena, &suggestion, "; `tare list` shows the ids"));
}

/** By name, the tests whose id is another: those of one ctest name, or with a suite's prefix. */
static struct table find_namesakes(struct catalog *catalog) {
    struct table by_name = {0};
    for (size_t i = 0; i < catalog->tests.count; i++) {
        struct test *test = catalog->tests.items[i];
        if (test->name && strcmp(test->name, test->id) != 0) {
            test_list *tests = table_ensure(&by_name, test->name, &catalog->arena, sizeof *tests);
            LIST_PUSH(&catalog->arena, tests, test);
        }
    }
    return by_name;
}

/* As in ctest, a name stands for every test that has it. */
static bool apply_only(struct selection *selection, string_list files, listed_tests only) {
    size_t total = selection->catalog->tests.count;
    size_t before = selection->count;
    bool *listed = ARENA_NEW(&selection->catalog->arena, bool, total);
    struct table by_name = find_namesakes(selection->catalog);
    bool ok = true;
    for (size_t i = 0; ok && i < only.count; i++) {
        const struct test *test = find_listed(selection->catalog, only.items[i].id);
        test_list *namesakes = table_get(&by_name, only.items[i].id);
        ok = test || namesakes || fail_unknown(selection, &only.items[i]);
        if (test) {
            listed[test->index] = true;
        }
        /* Emptied, so that a line that is repeated costs nothing. */
        while (namesakes && namesakes->count) {
            listed[namesakes->items[--namesakes->count]->index] = true;
        }
    }
    table_destroy(&by_name);
    for (size_t i = 0; i < total; i++) {
        if (!listed[i]) {
            leave_out(selection, i, LEFT_OUT);
        }
    }
    return ok && check_some_left(selection, before, "--from-file", files);
}

/* An id stands for its test alone, so that no other is lost with it. */
static bool apply_ignored(struct selection *selection, listed_tests ignored) {
    size_t before = selection->count;
    struct table by_name = ignored.count ? find_namesakes(selection->catalog) : (struct table){0};
    bool ok = true;
    for (size_t i = 0; ok && i < ignored.count; i++) {
        struct listed_test *listed = &ignored.items[i];
        const struct test *test = table_get(&selection->catalog->by_id, listed->id);
        test_list *namesakes = test ? NULL : table_get(&by_name, listed->id);
        test = test || namesakes ? test : find_listed(selection->catalog, listed->id);
        if (test) {
            leave_out(selection, test->index, LEFT_OUT);
        } else if (!namesakes) {
            catalog_warn(selection->catalog,
                         "%s:%zu: --ignore-file names \"%s\", which is not a test", listed->file,
                         listed->line, listed->id);
        }
        while (namesakes && namesakes->count) {
            leave_out(selection, namesakes->items[--namesakes->count]->index, LEFT_OUT);
        }
        ok = check_some_left(selection, before, "--ignore-file", (string_list){&listed->file, 1});
    }
    table_destroy(&by_name);
    return ok;
}

static void bring_back(struct selection *selection, index_list tests, struct arena *arena,
                       index_list *queue) {
    for (size_t i = 0; i < tests.count; i++) {
        if (selection->states[tests.items[i]] == LEFT_OUT) {
            selection->states[tests.items[i]] = SELECTED;
            LIST_PUSH(arena, queue, tests.items[i]);
        }
    }
}

/* No filter keeps out a test that another depends on. */
static void add_dependencies(struct selection *selection, const struct test *test,
                             struct arena *arena, index_list *queue) {
    for (size_t i = 0; i < test->depends.count && !test->skip_reason; i++) {
        size_t index = test->depends.items[i]->index;
        if (selection->states[index] != SELECTED) {
            selection->states[index] = SELECTED;
            LIST_PUSH(arena, queue, index);
        }
    }
}

static void add_needed(struct selection *selection) {
    test_list tests = selection->catalog->tests;
    struct fixture_index index;
    fixture_index_init(&index, tests);
    index_list queue = {0};
    for (size_t i = 0; i < tests.count; i++) {
        if (selection->states[i] == SELECTED &&
            (tests.items[i]->fixtures.required.count || tests.items[i]->depends.count)) {
            LIST_PUSH(&index.arena, &queue, i);
        }
    }
    for (size_t next = 0; next < queue.count; next++) {
        const struct test *test = tests.items[queue.items[next]];
        add_dependencies(selection, test, &index.arena, &queue);
        for (size_t i = 0; i < test->fixtures.required.count && !test->skip_reason; i++) {
            struct fixture *fixture =
                fixture_index_get(&index, test, test->fixtures.required.items[i]);
            if (!fixture->marked) {
                fixture->marked = true;
                bring_back(selection, fixture->setups, &index.arena, &queue);
                bring_back(selection, fixture->cleanups, &index.arena, &queue);
            }
        }
    }
    fixture_index_destroy(&index);
}

string_list select_last_pattern(struct catalog *catalog, const char *flag, string_list patterns) {
    if (patterns.count < 2) {
        return patterns;
    }
    catalog_warn(catalog, "as in ctest, only the last %s counts; for any of them, write '%s'", flag,
                 strings_join(&catalog->arena, patterns, "|"));
    return (string_list){patterns.items + patterns.count - 1, 1};
}

bool select_tests(struct catalog *catalog, const struct filter *filter,
                  const struct named_tests *named, test_list *selected, struct error *err) {
    /* As in ctest, -E removes a fixture for good only if there is no -R. */
    const struct pattern_filter patterns[] = {
        {"-R", select_last_pattern(catalog, "-R", filter->include), false, false, LEFT_OUT},
        {"-L", filter->labels, true, false, LEFT_OUT},
        {"-E", select_last_pattern(catalog, "-E", filter->exclude), false, true,
         filter->include.count ? LEFT_OUT : BARRED},
        {"-LE", filter->exclude_labels, true, true, LEFT_OUT},
    };
    size_t total = catalog->tests.count;
    struct selection selection = {catalog, ARENA_NEW(&catalog->arena, enum state, total), total,
                                  err};
    for (size_t i = 0; named->failed && i < total; i++) {
        if (!named->failed[i]) {
            leave_out(&selection, i, LEFT_OUT);
        }
    }
    bool ok = !filter->only_files.count || apply_only(&selection, filter->only_files, named->only);
    for (size_t i = 0; ok && i < COUNT_OF(patterns); i++) {
        ok = apply_patterns(&selection, &patterns[i]);
    }
    if (!ok || !apply_tags(&selection, filter->tags) ||
        !apply_ignored(&selection, named->ignored)) {
        return false;
    }
    if (!filter->alone) {
        add_needed(&selection);
    }
    *selected = (test_list){0};
    for (size_t i = 0; i < total; i++) {
        if (selection.states[i] == SELECTED) {
            LIST_PUSH(&catalog->arena, selected, catalog->tests.items[i]);
        }
    }
    return select_check_enabled(catalog, filter, *selected, err);
}

bool select_check_enabled(const struct catalog *catalog, const struct filter *filter,
                          test_list selected, struct error *err) {
    bool one_starts = false;
    for (size_t i = 0; i < selected.count; i++) {
        one_starts = one_starts || !selected.items[i]->skip_reason;
    }
    return one_starts || !(filter->needs_one_enabled || catalog->needs_one_enabled) ||
           FAIL(err, "--no-tests=error: every selected test is disabled");
}

static string_list keep_where(struct arena *arena, string_list patterns, enum regex_answer unwanted,
                              string_list ids) {
    struct regex *regex = patterns.count ? regex_compile(patterns.items[patterns.count - 1],
                                                         REGEX_CMAKE, ERROR_IGNORED)
                                         : NULL;
    string_list kept = {0};
    for (size_t i = 0; i < ids.count; i++) {
        if (!regex || regex_search(regex, slice_of(ids.items[i])) != unwanted) {
            LIST_PUSH(arena, &kept, ids.items[i]);
        }
    }
    regex_free(regex);
    return kept;
}

string_list select_ids(struct arena *arena, const struct filter *filter, string_list ids) {
    return keep_where(arena, filter->exclude, REGEX_FOUND,
                      keep_where(arena, filter->include, REGEX_ABSENT, ids));
}
