/* The parsers of what fits on a command line: patterns, words, tags, numbers and options. */
#include "base/escape.h"
#include "base/number.h"
#include "base/path.h"
#include "base/regex_dialects.h"
#include "base/shell.h"
#include "base/text.h"
#include "cli/command.h"
#include "engine/slurm/allocation.h"
#include "engine/slurm/line.h"
#include "fuzz.h"
#include "machine/gpus.h"
#include "machine/launcher.h"
#include "os/text_file.h"
#include "plan/tags.h"
#include "report/cdash/cdash.h"

#include <jansson.h>

/** Quoted, any text is a pattern that matches just that text. */
static void check_regex(const struct input *input, enum regex_dialect dialect) {
    REQUIRE(regex_check(input->text, dialect, input->err) || input->err->message[0]);
    struct slice text = slice_of(input->text);
    if (text.length > 32 || !text_is_utf8(text)) {
        return;
    }
    struct buffer quoted = {0};
    string_list groups = {0};
    regex_quote(&quoted, input->text);
    struct regex *regex = regex_compile(buffer_finish(&quoted, input->arena), dialect, input->err);
    REQUIRE(regex && regex_match_whole(regex, input->arena, text, &groups) == REGEX_FOUND);
    regex_free(regex);
}

void fuzz_cmake_regex(const struct input *input) {
    check_regex(input, REGEX_CMAKE);
}

void fuzz_python_regex(const struct input *input) {
    check_regex(input, REGEX_PYTHON);
}

/* Quoted words are one safe line. It splits into the same words, unless it needed $'...'. */
void fuzz_shell(const struct input *input) {
    string_list words = {0};
    string_list again = {0};
    if (!shell_split(input->arena, input->text, &words, input->err)) {
        return;
    }
    struct buffer quoted = {0};
    shell_quote_all(&quoted, words);
    const char *line = buffer_finish(&quoted, input->arena);
    REQUIRE(text_is_utf8(slice_of(line)) && !strpbrk(line, "\n\r\033"));
    if (!strstr(line, "$'")) {
        REQUIRE(shell_split(input->arena, line, &again, input->err) && again.count == words.count);
        for (size_t i = 0; i < words.count; i++) {
            REQUIRE(strcmp(words.items[i], again.items[i]) == 0);
        }
    }
}

void fuzz_tags(const struct input *input) {
    tags_expression tags;
    if (tags_parse(input->arena, input->text, &tags, input->err)) {
        REQUIRE(tags_match(tags, (string_list){(const char *[]){"a", "@b"}, 2}) ==
                tags_match(tags, (string_list){(const char *[]){"@b", "a"}, 2}));
    }
}

static void check_escape(void (*escape)(struct buffer *, struct slice), struct slice bytes,
                         const char *barred) {
    struct buffer out = {0};
    escape(&out, bytes);
    REQUIRE(strcspn(buffer_string(&out), barred) == out.length && text_is_utf8(buffer_slice(&out)));
    buffer_destroy(&out);
}

/* Any bytes can be decoded, and made into text that is only text. */
void fuzz_text(const struct input *input) {
    struct buffer text = {0};
    REQUIRE(text_read_with_nuls(FUZZ_FILE, SIZE_MAX, &text, input->err) ||
            text_is_utf8(buffer_slice(&text)));
    REQUIRE(text_is_utf8(text_repair(input->arena, buffer_slice(&text))));
    check_escape(escape_line, input->bytes, "\n\r\033");
    check_escape(escape_output, input->bytes, "\r\033");
    check_escape(escape_xml_attribute, input->bytes, "\n\r\033<\"");
    check_escape(escape_xml_content, input->bytes, "\r\033<");
    text.length = 0;
    escape_json(&text, input->bytes);
    json_t *string = json_loadb(text.data, text.length, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    REQUIRE(string);
    json_decref(string);
    buffer_destroy(&text);
}

/* Numbers, sizes, paths, lists of GPUs and CPUs, and the start of a night. */
void fuzz_values(const struct input *input) {
    struct arena *arena = input->arena;
    const char *text = input->text;
    uint64_t whole = 0;
    double real = 0;
    string_list names = {0};
    index_list cpus = {0};
    REQUIRE(!number_parse_whole(text, 255, &whole) || whole == strtoull(text, NULL, 10));
    if (number_parse_size(text, &whole)) {
        REQUIRE(number_size(whole).text[0]);
    }
    if (number_parse_real(text, &real) && real >= 0) {
        REQUIRE(number_duration(real).text[0] && number_round_seconds(real) >= 0);
    }
    const char *tidy = path_tidy(arena, text);
    REQUIRE(strcmp(tidy, path_tidy(arena, tidy)) == 0);
    REQUIRE(!gpus_parse_names(arena, text, &names, input->err) || names.count <= GPUS_MOST);
    REQUIRE(!allocation_parse_cpus(arena, text, &cpus) || cpus.count);
    const char *stamp = cdash_stamp(arena, 1800000000, "Nightly", text, input->err);
    REQUIRE(!stamp || strncmp(stamp, "2027011", 7) == 0);
}

/* The words end with NULs. */
void fuzz_options(const struct input *input) {
    struct arena *arena = input->arena;
    string_list words = line_strings(arena, input->bytes);
    const struct command *commands[] = {&COMMAND_CI, &COMMAND_BENCH};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        struct request request = {0};
        REQUIRE(options_parse(arena, command_options(commands[i], arena, words), words, &request,
                              input->err) ||
                input->err->message[0]);
    }
    struct request request = {0};
    REQUIRE(COMMAND_CTEST.parse(arena, words, &request, input->err) || input->err->message[0]);
}

/* A tool that is put in front of the program is the program from then on. */
void fuzz_launcher(const struct input *input) {
    struct arena *arena = input->arena;
    string_list words = strings_split(arena, input->text, " ");
    struct launcher_hints hints = {STRINGS("own"), STRINGS("-p"), STRINGS("-a", "b")};
    struct launcher_reading first;
    struct launcher_reading again;
    if (!launcher_read(arena, words, &hints, &first)) {
        return;
    }
    REQUIRE(first.length < words.count && !first.length == (first.trouble != NULL));
    string_list wrapped = {0};
    strings_extend(arena, &wrapped, (string_list){words.items, first.length});
    STRINGS_ADD(arena, &wrapped, "/tool", "-n", "7");
    REQUIRE(!first.length || (launcher_read(arena, wrapped, &hints, &again) &&
                              again.length == first.length && again.ranks == first.ranks));
}
