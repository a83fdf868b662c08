#include "plan/ctest_select.h"

#include "os/regex_search.h"
#include "plan/fixture.h"

#include <math.h>
#include <stdlib.h>

struct chooser {
    struct arena *arena;
    test_list tests;
    const struct ctest_choice *choice;
    const size_t *numbers;
    struct error *err;
    bool has_failed;
};

typedef LIST(struct regex *) regex_list;

static void free_regex(void *regex) {
    regex_free(regex);
}

/** Leaves out the empty ones, which are no filter. */
static regex_list compile(struct chooser *chooser, string_list sources) {
    regex_list all = {0};
    for (size_t i = 0; i < sources.count && !chooser->has_failed; i++) {
        const char *source = sources.items[i];
        struct regex *regex =
            source && source[0] ? regex_compile(source, REGEX_CMAKE, chooser->err) : NULL;
        chooser->has_failed = source && source[0] && !regex;
        if (regex) {
            arena_defer(chooser->arena, free_regex, regex);
            LIST_PUSH(chooser->arena, &all, regex);
        }
    }
    return all;
}

/** How many of the patterns match one of `texts` or more. */
static size_t count_matches(struct chooser *chooser, regex_list patterns, string_list texts) {
    size_t count = 0;
    for (size_t i = 0; i < patterns.count && !chooser->has_failed; i++) {
        enum regex_answer answer = REGEX_ABSENT;
        for (size_t j = 0; j < texts.count && answer == REGEX_ABSENT; j++) {
            answer = regex_search(patterns.items[i], slice_of(texts.items[j]));
            if (answer == REGEX_GAVE_UP) {
                error_set(chooser->err, "a pattern backtracks past the limit on %s",
                          texts.items[j]);
                chooser->has_failed = true;
            }
        }
        count += answer == REGEX_FOUND;
    }
    return count;
}

bool ctest_select_number(struct catalog *catalog, const struct ctest_choice *choice,
                         size_t **numbers, struct error *err) {
    struct chooser chooser = {.arena = &catalog->arena, .err = err};
    bool excludes_first = !compile(&chooser, choice->filter->include).count;
    regex_list exclude = compile(&chooser, choice->filter->exclude);
    *numbers = ARENA_NEW(&catalog->arena, size_t, catalog->tests.count);
    for (size_t i = 0, count = 0; i < catalog->tests.count; i++) {
        bool is_out = (choice->absent && choice->absent[i]) ||
                      (excludes_first &&
                       count_matches(&chooser, exclude, STRINGS(catalog->tests.items[i]->name)));
        (*numbers)[i] = is_out ? 0 : ++count;
    }
    return !chooser.has_failed;
}

/** By index: whether -R, -E, -L and -LE let the test through. */
static bool *match_patterns(struct chooser *chooser) {
    const struct filter *filter = chooser->choice->filter;
    regex_list include = compile(chooser, filter->include);
    regex_list exclude = compile(chooser, filter->exclude);
    regex_list labels = compile(chooser, filter->labels);
    regex_list no_labels = compile(chooser, filter->exclude_labels);
    bool *fits = ARENA_NEW(chooser->arena, bool, chooser->tests.count);
    for (size_t i = 0; i < chooser->tests.count; i++) {
        const struct test *test = chooser->tests.items[i];
        string_list name = STRINGS(test->name);
        fits[i] =
            chooser->numbers[i] && count_matches(chooser, include, name) == include.count &&
            !count_matches(chooser, exclude, name) &&
            count_matches(chooser, labels, test->labels) == labels.count &&
            (!no_labels.count || count_matches(chooser, no_labels, test->labels) < no_labels.count);
    }
    return fits;
}

/** A field of -I. As in ctest, one that is empty or -1 is `usual`, and only the stride is real. */
static double field_of(string_list fields, size_t index, double usual) {
    const char *text = index < fields.count && fields.items[index][0] ? fields.items[index] : "-1";
    double value = index == 2 ? strtod(text, NULL) : (double)strtol(text, NULL, 10);
    return value == -1 ? usual : value;
}

/** By number up to `last`: whether -I names it. NULL, which is no filter, if it names no number. */
static const bool *expand_numbers(struct arena *arena, const char *text, size_t last) {
    string_list fields = strings_split(arena, text && text[0] ? text : NULL, ",");
    double start = field_of(fields, 0, 1);
    double end = field_of(fields, 1, (double)last);
    double stride = field_of(fields, 2, 1);
    bool has_range = fields.count && stride > 0 && start <= end;
    bool *named = ARENA_NEW(arena, bool, last + 1);
    for (size_t number = 1; has_range && number <= last; number++) {
        double steps = ceil(((double)number - start) / stride);
        double reached = steps > 0 ? start + steps * stride : start;
        named[number] = reached < (double)number + 1 && reached <= end;
    }
    for (size_t i = 3; i < fields.count; i++) {
        double number = field_of(fields, i, 0);
        named[number > 0 && number <= (double)last ? (size_t)number : 0] = true;
    }
    return has_range || fields.count > 3 ? named : NULL;
}

/* -I counts among the tests that the patterns let through; with -U, among all. */
static void apply_numbers(struct chooser *chooser, bool *chosen) {
    bool is_union = chooser->choice->own->is_union;
    size_t last = 0;
    for (size_t i = 0; i < chooser->tests.count; i++) {
        last += is_union ? chooser->numbers[i] > 0 : chosen[i];
    }
    const bool *named = expand_numbers(chooser->arena, chooser->choice->numbers, last);
    for (size_t i = 0, count = 0; i < chooser->tests.count; i++) {
        size_t number = chooser->numbers[i];
        if (is_union) {
            chosen[i] = number && (chosen[i] || !named || named[number]);
        } else if (chosen[i] && named) {
            chosen[i] = named[++count];
        }
    }
}

static void apply_names(struct chooser *chooser, const string_list *names, bool wanted,
                        bool *chosen) {
    struct table listed = {0};
    for (size_t i = 0; names && i < names->count; i++) {
        table_put(&listed, names->items[i], chooser);
    }
    for (size_t i = 0; names && i < chooser->tests.count; i++) {
        bool is_listed = table_get(&listed, chooser->tests.items[i]->name) != NULL;
        chosen[i] = chosen[i] && is_listed == wanted;
    }
    table_destroy(&listed);
}

static void add_tests(struct chooser *chooser, index_list tests, bool *chosen, index_list *queue) {
    for (size_t i = 0; i < tests.count; i++) {
        if (!chosen[tests.items[i]] && chooser->numbers[tests.items[i]]) {
            chosen[tests.items[i]] = true;
            LIST_PUSH(chooser->arena, queue, tests.items[i]);
        }
    }
}

static void add_fixtures(struct chooser *chooser, bool *chosen) {
    const struct ctest_filter *own = chooser->choice->own;
    regex_list no_setups = compile(chooser, STRINGS(own->no_fixtures, own->no_setups));
    regex_list no_cleanups = compile(chooser, STRINGS(own->no_fixtures, own->no_cleanups));
    struct fixture_index index;
    fixture_index_init(&index, chooser->tests);
    index_list queue = {0};
    for (size_t i = 0; i < chooser->tests.count; i++) {
        if (chosen[i] && chooser->tests.items[i]->fixtures.required.count) {
            LIST_PUSH(chooser->arena, &queue, i);
        }
    }
    for (size_t next = 0; next < queue.count; next++) {
        const struct test *test = chooser->tests.items[queue.items[next]];
        for (size_t i = 0; i < test->fixtures.required.count && !test->skip_reason; i++) {
            const char *name = test->fixtures.required.items[i];
            struct fixture *fixture = fixture_index_get(&index, test, name);
            if (!fixture->marked && !count_matches(chooser, no_setups, STRINGS(name))) {
                add_tests(chooser, fixture->setups, chosen, &queue);
            }
            if (!fixture->marked && !count_matches(chooser, no_cleanups, STRINGS(name))) {
                add_tests(chooser, fixture->cleanups, chosen, &queue);
            }
            fixture->marked = true;
        }
    }
    fixture_index_destroy(&index);
}

bool ctest_select_tests(struct catalog *catalog, const struct ctest_choice *choice,
                        const size_t *numbers, test_list *selected, struct error *err) {
    struct chooser chooser = {&catalog->arena, catalog->tests, choice, numbers, err, false};
    bool *chosen = match_patterns(&chooser);
    apply_numbers(&chooser, chosen);
    apply_names(&chooser, choice->only, true, chosen);
    apply_names(&chooser, choice->excluded, false, chosen);
    for (size_t i = 0; i < catalog->tests.count; i++) {
        chosen[i] = (choice->failed ? choice->failed[i] && numbers[i] : chosen[i]) &&
                    !(choice->unwanted && choice->unwanted[i]);
    }
    if (!choice->filter->alone) {
        add_fixtures(&chooser, chosen);
    }
    *selected = (test_list){0};
    for (size_t i = 0; i < catalog->tests.count; i++) {
        if (chosen[i]) {
            LIST_PUSH(&catalog->arena, selected, catalog->tests.items[i]);
        }
    }
    return !chooser.has_failed;
}
