/* Every row of the tables of `run` and `ci`, so that an option which is added later is covered. */
#include "cli/command.h"
#include "cli/options/overlay.h"
#include "unit.h"

/* The options that a way does not take over, beside those for the reports. */
static const struct {
    enum way way;
    const char *names;
} NOT_TAKEN[] = {
    {WAY_RESUME, ""},
    {WAY_REPEAT, "--name --stages --submit"},
    {WAY_CONTINUE, "--name --stages --submit --debugger"},
    {WAY_RERUN, "--name --stages --submit --debugger --shard"},
};

static const char NEVER_TAKEN[] = "--resume --continue --state-dir --dry-run --generate --update";

static struct command_line line_with(struct arena *arena, option_table table,
                                     const struct option *option, const char *value) {
    struct given use = overlay_spell(arena, option, option->takes == VALUE_NONE ? NULL : value);
    struct command_line line;
    struct error err;
    assert_true(options_split(arena, table, use.words, &line, &err));
    assert_int_equal(line.options.count, 1);
    return line;
}

static void check_taken_over(struct arena *arena, option_table table, const struct option *option) {
    const char *name = option_words(arena, option->names).items[0];
    bool is_report = option->offset - AT(reports) < sizeof(struct report_choice);
    for (size_t i = 0; i < COUNT_OF(NOT_TAKEN); i++) {
        enum way way = NOT_TAKEN[i].way;
        struct command_line stored = line_with(arena, table, option, "a=\xe9");
        string_list words = overlay_words(arena, &stored);
        overlay_drop_own(&stored, way);
        overlay_apply(arena, &stored, &(struct command_line){0}, true);
        bool is_own = strings_contain(option_words(arena, NEVER_TAKEN), name) ||
                      strings_contain(option_words(arena, NOT_TAKEN[i].names), name) ||
                      (is_report && way & (WAY_CONTINUE | WAY_RERUN));
        if (strings_equal(overlay_words(arena, &stored), words) == is_own) {
            fail_msg("%s is %staken over in way %d", name, is_own ? "" : "not ", way);
        }
    }
}

static void check_typed_again(struct arena *arena, option_table table,
                              const struct option *option) {
    struct command_line stored = line_with(arena, table, option, "a=1");
    struct command_line same = line_with(arena, table, option, "a=1");
    struct command_line other = line_with(arena, table, option, "a=2");
    option = stored.options.items[0].option;
    assert_false(overlay_differs(arena, &stored, &same, option));
    assert_true(overlay_differs(arena, &(struct command_line){0}, &same, option));
    assert_int_equal(overlay_differs(arena, &stored, &other, option), option->takes != VALUE_NONE);
    overlay_apply(arena, &stored, &same, true);
    assert_int_equal(stored.options.count, 1);
    overlay_apply(arena, &stored, &other, true);
    assert_ptr_equal(stored.options.items[stored.options.count - 1].value,
                     other.options.items[0].value);
}

static void for_each_option(void (*check)(struct arena *, option_table, const struct option *)) {
    const struct command *commands[] = {&COMMAND_RUN, &COMMAND_CI};
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        option_table table = command_options(commands[i], &arena, (string_list){0});
        for (size_t row = 0; row < table.count; row++) {
            if (table.items[row].names) {
                check(&arena, table, &table.items[row]);
            }
        }
    }
    arena_destroy(&arena);
}

UNIT(every_option_is_taken_over_unless_it_is_listed) {
    for_each_option(check_taken_over);
}

UNIT(every_option_that_is_typed_again_is_compared_and_comes_last) {
    for_each_option(check_typed_again);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_option_is_taken_over_unless_it_is_listed),
        cmocka_unit_test(every_option_that_is_typed_again_is_compared_and_comes_last),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
