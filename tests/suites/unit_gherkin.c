/* Step patterns and tag expressions. The parser is tested through the binary, and by the fuzzer. */
#include "plan/tags.h"
#include "suites/gherkin/phrase.h"
#include "unit.h"

/** The values that `source` takes from `text`, each in <>; or NULL if it does not match. */
static const char *captured(struct arena *arena, const char *source, const char *text) {
    struct phrase phrase;
    struct error err;
    if (!phrase_compile(arena, source, &phrase, &err)) {
        fail_msg("%s", err.message);
    }
    phrase_values values;
    const char *all = phrase_match(&phrase, arena, text, &values) == REGEX_FOUND ? "" : NULL;
    for (size_t i = 0; i < values.count; i++) {
        all =
            arena_format(arena, "%s<%s>", all, values.items[i].text ? values.items[i].text : "nil");
    }
    phrase_destroy(&phrase);
    return all;
}

UNIT(phrases_match_whole_steps) {
    static const char *const cases[][3] = {
        {"I have {int} core(s)", "I have -1 core", "<-1>"},
        {"I have {int} core(s)", "I have 8 cores", "<8>"},
        {"I have {int} core(s)", "I have 8 cores idle", NULL},
        {"I have {int} core(s)", "so I have 8 cores", NULL},
        {"I have {int} core(s)", "I have 1.5 cores", NULL},
        {"{float} and {float}", "1e-3 and .5", "<1e-3><.5>"},
        {"a CPU/GPU(s) of {word}", "a GPUs of x/y", "<x/y>"},
        {"a CPU/GPU(s) of {word}", "a CPU", NULL},
        {"{int}x/y", "2y", "<2>"},
        {"say {string} {string}", "say \"a \\\"b\\\" \\d\" ''", "<a \"b\" \\d><>"},
        {"a.b {}", "aXb c", NULL},
        {"a.b {}", "a.b c d", "<c d>"},
        {"1\\/2 \\(or \\{so})", "1/2 (or {so})", ""},
        {"^(a|ab)(c)?", "ab", "<ab><nil>"},
        {"(?P<n>\\d+) é+$", "12 éé", "<12>"},
        {"^a$", "a\nb", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *found = captured(arena, cases[i][0], cases[i][1]);
        assert_string_equal(found ? found : "no match", cases[i][2] ? cases[i][2] : "no match");
    }
}

UNIT(bad_phrases_are_refused) {
    static const char *const sources[] = {"{colour}", "a {", "a (b", "a ({int})",
                                          "a/ b",     "/a",  "^("};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        struct phrase phrase;
        struct error err;
        assert_false(phrase_compile(arena, sources[i], &phrase, &err));
        assert_non_null(strstr(err.message, sources[i]));
    }
}

UNIT(a_proposed_phrase_matches_its_step) {
    static const char *const pieces[] = {"a", "é", " ", " ", "1", "-", ".", "\"", "'",  "\\",   "(",
                                         ")", "{", "}", "/", "^", "$", "*", ",",  "\n", "{int}"};
    uint64_t state = 1;
    for (int round = 0; round < 3000; round++) {
        const char *text = random_text(arena, &state, pieces, COUNT_OF(pieces), 10);
        struct buffer expression = {0};
        phrase_propose(arena, text, &expression);
        if (!captured(arena, buffer_string(&expression), text)) {
            fail_msg("%s does not match %s", buffer_string(&expression), text);
        }
        buffer_destroy(&expression);
    }
}

/** Bit N tells whether the expression holds for the Nth of the 8 sets of the tags a, b and c. */
static unsigned truth_table(struct arena *arena, const char *source) {
    static const char *const names[] = {"a", "@b", "c"};
    tags_expression expression;
    struct error err;
    if (!tags_parse(arena, source, &expression, &err)) {
        fail_msg("%s", err.message);
    }
    unsigned table = 0;
    for (unsigned set = 0; set < 8; set++) {
        string_list labels = {0};
        for (unsigned tag = 0; tag < 3; tag++) {
            if (set >> tag & 1) {
                LIST_PUSH(arena, &labels, names[tag]);
            }
        }
        table |= (unsigned)tags_match(expression, labels) << set;
    }
    return table;
}

enum {
    A = 0xaa,
    B = 0xcc,
    C = 0xf0,
    ALL = 0xff
};

UNIT(tags_have_cucumbers_and_behaves_meanings) {
    assert_int_equal(truth_table(arena, " "), ALL);
    assert_int_equal(truth_table(arena, "@a or @b and @c"), A | (B & C));
    assert_int_equal(truth_table(arena, "not @a and b"), ~A & B);
    assert_int_equal(truth_table(arena, "not(@a or @b)"), ~(A | B) & ALL);
    assert_int_equal(truth_table(arena, "a,-@b"), (A | ~B) & ALL);
    assert_int_equal(truth_table(arena, "~a, b and c"), (~A | B) & C);
    assert_int_equal(truth_table(arena, "@a-b or @a\\ b or @A or @or"), 0);
}

static const char *random_expression(struct arena *arena, uint64_t *state, int depth,
                                     unsigned *table) {
    unsigned choice = random_below(state, depth ? 6 : 3);
    if (choice < 3) {
        *table = (unsigned[]){A, B, C}[choice];
        return (const char *[]){"@a", "b", "@c"}[choice];
    }
    unsigned other = 0;
    const char *left = random_expression(arena, state, depth - 1, table);
    const char *right = random_expression(arena, state, depth - 1, &other);
    *table = choice == 3 ? ~*table & ALL : choice == 4 ? *table & other : *table | other;
    return choice == 3 ? arena_format(arena, "not %s", left)
                       : arena_format(arena, "(%s %s %s)", left, choice == 4 ? "and" : "or", right);
}

UNIT(tags_follow_boolean_logic) {
    uint64_t state = 2;
    for (int round = 0; round < 2000; round++) {
        unsigned table = 0;
        const char *source = random_expression(arena, &state, 5, &table);
        assert_int_equal(truth_table(arena, source), table);
    }
}

UNIT(bad_tag_expressions_are_refused) {
    char deep[5000] = {0};
    memset(deep, '(', sizeof deep - 1);
    const char *const sources[] = {"@a and", "or @a", "@a @b", "(@a", "@a)",
                                   "()",     "a,",    "-",     "@",   deep};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        tags_expression expression;
        struct error err;
        assert_false(tags_parse(arena, sources[i], &expression, &err));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(phrases_match_whole_steps),
        cmocka_unit_test(bad_phrases_are_refused),
        cmocka_unit_test(a_proposed_phrase_matches_its_step),
        cmocka_unit_test(tags_have_cucumbers_and_behaves_meanings),
        cmocka_unit_test(tags_follow_boolean_logic),
        cmocka_unit_test(bad_tag_expressions_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
