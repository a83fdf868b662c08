/* What the frameworks of cases write, print and list, and the commands that select their cases. */
#include "base/text.h"
#include "fuzz.h"
#include "measure/frameworks/record.h"

static void read_lines(const struct framework *framework, struct slice rest) {
    for (struct slice line; framework->read_line && text_next_line(&rest, &line);) {
        struct mark mark = framework->read_line(line);
        REQUIRE(mark.offset + mark.name.length <= line.length);
    }
}

/* A case that is opened is recognised again, as just that case. */
static void select_each(struct arena *arena, const struct framework *framework, string_list names) {
    for (size_t i = 0; i < names.count; i++) {
        const char *selection = framework->select(arena, names.items[i]);
        struct case_command command = {0};
        if (selection) {
            const char *word = arena_format(arena, "%s%s", framework->selector_prefix, selection);
            REQUIRE(framework->recognise(arena, STRINGS("/unit", word), names.items[i], &command));
            REQUIRE(command.is_understood && string_equal(command.name, names.items[i]));
        }
    }
}

void fuzz_frameworks(const struct input *input) {
    struct arena *arena = input->arena;
    const char *text = arena_copy(arena, input->bytes.data, input->bytes.length);
    for (const struct framework *const *framework = FRAMEWORKS; *framework; framework++) {
        struct record record = record_read(arena, *framework, input->bytes);
        for (size_t i = 0; i < record.cases.count; i++) {
            REQUIRE(record.cases.items[i].name && record.cases.items[i].seconds >= 0);
        }
        read_lines(*framework, input->bytes);
        select_each(arena, *framework, (*framework)->read_listing(arena, input->bytes));
    }
    framework_read_seconds(input->bytes);
    struct case_command command =
        framework_recognise(arena, strings_split(arena, text, "\n"), text);
    REQUIRE(!command.framework || (command.selector && command.selector < command.words.count));
}
