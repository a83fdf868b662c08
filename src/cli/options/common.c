#include "cli/options/common.h"

#include "base/memory.h"
#include "cli/command.h"
#include "cli/options/reference.h"

bool common_set_colour(const struct option_use *use) {
    static const char *const choices[] = {
        [COLOUR_AUTO] = "auto", [COLOUR_ALWAYS] = "always", [COLOUR_NEVER] = "never"};
    for (size_t choice = 0; choice < COUNT_OF(choices); choice++) {
        if (strcmp(use->value, choices[choice]) == 0) {
            *(enum colour_choice *)use->field = (enum colour_choice)choice;
            return true;
        }
    }
    return FAIL(use->err, "\"%s\" is not auto, always or never", use->value);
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
            size_t offset = offsetof(struct common_settings, reports.files) + row * sizeof(char *);
            if (kind->scope & option->offset) {
                LIST_PUSH(arena, &all,
                          (struct option){kind->flags, VALUE_REQUIRED, "F", kind->help,
                                          option_set_path, offset, RECORD_OTHER});
            }
        }
    }
    return (option_table){all.items, all.count};
}

int common_refuse(const struct common_settings *settings, const char *message) {
    reports_refuse(&settings->reports, settings->arguments.operands, message);
    return command_fail(message);
}

bool common_parse(struct arena *arena, const char *usage, option_table table, string_list words,
                  struct common_settings *common, int *code) {
    struct error err;
    if (reference_answer(words, usage, table, code)) {
        return false;
    }
    if (!options_parse(arena, table, words, common, &common->arguments, &err)) {
        *code = command_fail(err.message);
        return false;
    }
    if (common->arguments.wants_help) {
        struct buffer help = {0};
        buffer_add(&help, usage);
        options_describe(table, &help);
        *code = command_print(&help);
    }
    return !common->arguments.wants_help;
}

bool common_parse_plain(struct arena *arena, const char *usage, option_table table,
                        string_list words, struct common_settings *common, int *code) {
    if (!common_parse(arena, usage, table, words, common, code)) {
        return false;
    }
    string_list extra = common->arguments.project;
    if (extra.count) {
        *code =
            command_fail(arena_format(arena,
                                      "\"%s\" follows --, where a project's options go, and this "
                                      "command reads no project; leave out the --",
                                      extra.items[0]));
    }
    return !extra.count;
}
