/* Paths, numbers, words and escapes. */
#include "base/escape.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/path.h"
#include "base/shell.h"
#include "base/suggest.h"
#include "base/text.h"
#include "unit.h"

#include <jansson.h>

static const char *const awkward[] = {
    "a",    " ",    "\"",  "'",        "\\",   "\n",           "\r",           "\t",
    "\033", "[31m", "]]>", "&",        "\x7f", "\xc2\x9b",     "\xe2\x80\xae", "\xff",
    "\xc3", "ö",    "測",  "\xc0\x80", "$x",   "\xed\xa0\x80", "\xef\xbf\xbf", "😀",
};

UNIT(paths_are_tidied_by_spelling) {
    const char *cases[][2] = {{"a//b/./c/", "a/b/c"}, {"/../a", "/a"},
                              {"a/../..", ".."},      {"./", "."},
                              {"/a/..", "/"},         {"../a/b/../c", "../a/c"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(path_tidy(arena, cases[i][0]), cases[i][1]);
    }
    assert_string_equal(path_below("/a", "/a/b"), "b");
    assert_string_equal(path_below("/", "/a"), "a");
    assert_null(path_below("/a", "/ab"));
}

UNIT(numbers_are_read_strictly) {
    uint64_t whole = 0;
    double real = 0;
    assert_true(number_parse_whole("255", 255, &whole) && whole == 255);
    const char *not_whole[] = {"", "256", "-1", "1 ", "1.0", "99999999999999999999999"};
    for (size_t i = 0; i < COUNT_OF(not_whole); i++) {
        assert_false(number_parse_whole(not_whole[i], 255, &whole));
    }
    const char *not_real[] = {"", "1,5", "inf", "nan", "0x10", "1e999", "3s"};
    for (size_t i = 0; i < COUNT_OF(not_real); i++) {
        assert_false(number_parse_real(not_real[i], &real));
    }
    assert_true(number_parse_size("1.5 KiB", &whole) && whole == 1536);
    assert_true(number_parse_size("2mb", &whole) && whole == 2000000);
    assert_false(number_parse_size("2 furlongs", &whole));
}

UNIT(numbers_are_written_for_people_and_programs) {
    assert_string_equal(number_duration(0.0042).text, "4 ms");
    assert_string_equal(number_duration(0.9999).text, "1 s");
    assert_string_equal(number_duration(2.314).text, "2.31 s");
    assert_string_equal(number_duration(59.9).text, "1 min 00 s");
    assert_string_equal(number_duration(7500).text, "2 h 05 min");
    assert_string_equal(number_duration(3.6e9).text, "1000000 h 00 min");
    assert_string_equal(number_size(1023).text, "1023 B");
    assert_string_equal(number_size(3 << 19).text, "1.5 MiB");
    struct buffer text = {0};
    number_add_seconds(&text, 12.0000449);
    buffer_put(&text, ' ');
    number_add_seconds(&text, 0.9999999);
    assert_string_equal(buffer_finish(&text, arena), "12.000045 1.000000");
}

UNIT(words_are_split_as_a_shell_does) {
    string_list words = {0};
    struct error err;
    assert_true(shell_split(arena, " a\\ b 'c \"d' \"e\\\"\\n\" '' $x", &words, &err));
    assert_string_equal(strings_join(arena, words, "|"), "a b|c \"d|e\"\\n||$x");
    assert_false(shell_split(arena, "a 'b", &words, &err));
}

UNIT(only_near_words_are_suggested) {
    struct suggestion near = {.typed = "--tiemout"};
    struct suggestion far = {.typed = "--banana"};
    const char *known[] = {"--tool", "--timeout-scale", "--timeout"};
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        suggest_offer(&near, known[i]);
        suggest_offer(&far, known[i]);
    }
    assert_string_equal(near.best, "--timeout");
    assert_null(far.best);
}

UNIT(any_bytes_make_json_and_valid_text_survives) {
    uint64_t seed = 1;
    for (int i = 0; i < 3000; i++) {
        const char *text = random_text(arena, &seed, awkward, COUNT_OF(awkward), 6);
        struct buffer out = {0};
        escape_json(&out, slice_of(text));
        json_t *value = json_loadb(out.data, out.length, JSON_DECODE_ANY, NULL);
        assert_non_null(value);
        assert_int_equal(strcmp(json_string_value(value), text) == 0, text_is_utf8(slice_of(text)));
        json_decref(value);
        buffer_destroy(&out);
    }
}

static void assert_printable(struct slice text, const char *allowed, const char *barred) {
    for (size_t length = 0; text.length; text = slice_from(text, length)) {
        uint32_t character = 0;
        length = text_decode(text, &character);
        assert_true(length > 0);
        assert_true(!escape_is_unsafe(character) || strchr(allowed, text.data[0]));
        assert_null(strchr(barred, text.data[0]));
    }
}

UNIT(any_bytes_become_printable) {
    uint64_t seed = 2;
    for (int i = 0; i < 3000; i++) {
        const char *text = random_text(arena, &seed, awkward, COUNT_OF(awkward), 6);
        struct buffer out[4] = {{0}};
        escape_line(&out[0], slice_of(text));
        shell_quote(&out[1], text);
        escape_xml_attribute(&out[2], slice_of(text));
        escape_xml_content(&out[3], slice_of(text));
        assert_printable(slice_of(buffer_finish(&out[0], arena)), "", "");
        assert_printable(slice_of(buffer_finish(&out[1], arena)), "", "");
        assert_printable(slice_of(buffer_finish(&out[2], arena)), "", "<>\"");
        assert_printable(slice_of(buffer_finish(&out[3], arena)), "\n\t", "<>");
    }
}

UNIT(utf16_reads_like_utf8) {
    static const char little[] = "\xff\xfe\xf6\0\r\0\n\0\x3d\xd8\x00\xde";
    struct buffer text = {0};
    buffer_append(&text, little, sizeof little - 1);
    struct error err;
    assert_true(text_from_bytes(&text, "a", &err));
    assert_string_equal(buffer_finish(&text, arena), "ö\r\n😀");
}

UNIT(a_cut_splits_no_character) {
    struct slice text = slice_of("aö😀");
    const size_t heads[] = {0, 1, 1, 3, 3, 3, 3, 7, 7};
    const size_t tails[] = {7, 6, 4, 4, 0, 0, 0, 0};
    for (size_t i = 0; i < COUNT_OF(heads); i++) {
        assert_int_equal(text_head(text, i).length, heads[i]);
    }
    for (size_t i = 0; i < COUNT_OF(tails); i++) {
        assert_int_equal(text_skip_fragment(slice_from(text, i)).length, tails[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_are_tidied_by_spelling),
        cmocka_unit_test(numbers_are_read_strictly),
        cmocka_unit_test(numbers_are_written_for_people_and_programs),
        cmocka_unit_test(words_are_split_as_a_shell_does),
        cmocka_unit_test(only_near_words_are_suggested),
        cmocka_unit_test(any_bytes_make_json_and_valid_text_survives),
        cmocka_unit_test(any_bytes_become_printable),
        cmocka_unit_test(utf16_reads_like_utf8),
        cmocka_unit_test(a_cut_splits_no_character),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
