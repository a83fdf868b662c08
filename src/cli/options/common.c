#include "cli/options/common.h"

#include "base/number.h"
#include "base/text.h"

bool common_set_colour(const struct option_use *use) {
    static const char *const choices[] = {
        [COLOUR_AUTO] = "auto", [COLOUR_ALWAYS] = "always", [COLOUR_NEVER] = "never"};
    const char *const *choice = ROW_NAMED(choices, use->value);
    *(enum colour_choice *)use->field =
        choice ? (enum colour_choice)(choice - choices) : COLOUR_AUTO;
    return choice || FAIL(use->err, "\"%s\" is not auto, always or never", use->value);
}

bool common_set_word(const struct option_use *use) {
    return (use->value[0] || FAIL(use->err, "it must not be empty")) && option_set_text(use);
}

bool common_set_profiler(const struct option_use *use) {
    return option_choose(use, GPU_PROFILERS);
}

bool common_set_verbose(const struct option_use *use) {
    *(enum verbosity *)use->field = VERBOSITY_VERBOSE;
    return true;
}

bool common_set_quiet(const struct option_use *use) {
    *(enum verbosity *)use->field = VERBOSITY_QUIET;
    return true;
}

option_table common_with_reports(struct arena *arena, option_table table) {
    LIST(struct option) all = {0};
    report_table kinds = reports_table();
    for (size_t i = 0; i < table.count; i++) {
        const struct option *option = &table.items[i];
        if (option->names || option->help) {
            LIST_PUSH(arena, &all, *option);
            continue;
        }
        for (size_t row = 0; row < kinds.count; row++) {
            const struct report_kind *kind = kinds.items[row];
            size_t offset = AT(reports.files) + row * sizeof(char *);
            if (kind->scope & option->offset) {
                LIST_PUSH(arena, &all,
                          (struct option){kind->flags, VALUE_REQUIRED, "F", kind->help,
                                          option_set_path, offset, TOPIC_OTHER});
            }
        }
    }
    return (option_table){all.items, all.count};
}

bool common_set_batch(const struct option_use *use) {
    *(enum batching *)use->field = BATCHING_ON;
    return true;
}

bool common_set_no_batch(const struct option_use *use) {
    *(enum batching *)use->field = BATCHING_OFF;
    return true;
}

bool common_set_percent(const struct option_use *use) {
    double *percent = use->field;
    size_t length = strlen(use->value) - text_ends_with(use->value, "%");
    return (number_parse_real(arena_copy(use->arena, use->value, length), percent) &&
            *percent >= 0 && *percent <= 100) ||
           FAIL(use->err, "\"%s\" is not a percentage from 0 to 100", use->value);
}
