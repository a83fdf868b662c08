#include "cli/commands/reference.h"

#include "base/text.h"
#include "cli/commands/run.h"

void reference_write(const struct reference_format *format, struct arena *arena,
                     struct buffer *out) {
    for (struct slice rest = slice_of(format->template); rest.length;) {
        reference_writer *write = slice_take(&rest, "@COMMANDS@")  ? format->list
                                  : slice_take(&rest, "@OPTIONS@") ? format->describe
                                                                   : NULL;
        for (size_t i = 0; write && i < command_all().count; i++) {
            write(arena, command_all().items[i], out);
        }
        if (write) {
            slice_take(&rest, "\n");
        } else if (slice_take(&rest, "@VERSION@")) {
            buffer_add(out, TARE_VERSION);
        } else {
            buffer_put(out, *rest.data++);
            rest.length--;
        }
    }
}

/** The choices of a help that starts like "auto, always or never; ...", or none. */
static string_list choices_in(struct arena *arena, const char *help) {
    const char *colon = strstr(help, ": ");
    size_t length = strcspn(help, ";(");
    length = colon && (size_t)(colon - help) < length ? (size_t)(colon - help) : length;
    string_list words = option_words(arena, arena_copy(arena, help, length));
    string_list choices = {0};
    if (words.count < 3 || strcmp(words.items[words.count - 2], "or") != 0) {
        return choices;
    }
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (i + 3 < words.count && !strchr(word, ',')) {
            return (string_list){0};
        }
        if (i + 2 != words.count) {
            /* Of "until-fail:N", the user types the N. */
            size_t stem = strcspn(word, ",:");
            LIST_PUSH(arena, &choices, arena_copy(arena, word, stem + (word[stem] == ':')));
        }
    }
    return choices;
}

static enum value_kind kind_of(const char *value_name) {
    static const struct {
        const char *name;
        enum value_kind kind;
    } kinds[] = {
        {"F", VALUE_IS_FILE},
        {"FILE", VALUE_IS_FILE},
        {"RUN", VALUE_IS_FILE},
        {"OLD", VALUE_IS_FILE},
        {"DIR", VALUE_IS_FOLDER},
        {"PROGRAM", VALUE_IS_PROGRAM},
        {"'COMMAND'", VALUE_IS_PROGRAM},
    };
    size_t length = strcspn(value_name, ". ");
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (strlen(kinds[i].name) == length && strncmp(value_name, kinds[i].name, length) == 0) {
            return kinds[i].kind;
        }
    }
    return VALUE_IS_TEXT;
}

struct flag reference_flag(struct arena *arena, const struct option *option) {
    struct flag flag = {
        .names = option_words(arena, option->names),
        .help = strings_join(arena, option_words(arena, option->help ? option->help : ""), " "),
        .takes = option->takes,
        .value_name = option->value_name,
    };
    if (option->takes != VALUE_NONE) {
        flag.kind = kind_of(option->value_name);
        flag.choices = flag.kind == VALUE_IS_TEXT ? choices_in(arena, flag.help) : flag.choices;
        flag.kind = flag.choices.count ? VALUE_IS_CHOICE : flag.kind;
    }
    return flag;
}

/* A command that takes over the options of `run` may keep them out of its own help. */
static const struct option *with_help(option_table of_run, const struct option *option) {
    for (size_t i = 0; !option->help && i < of_run.count; i++) {
        const struct option *twin = &of_run.items[i];
        if (twin->names == option->names && twin->offset == option->offset) {
            return twin;
        }
    }
    return option;
}

flag_list reference_flags(struct arena *arena, const struct command *command) {
    static const struct option help = {.names = "--help -h", .help = "list the options"};
    option_table options = command_options(command, arena, (string_list){0});
    option_table of_run = run_options(arena);
    flag_list flags = {0};
    string_list taken = {0};
    for (size_t i = 0; i <= options.count; i++) {
        const struct option *option = i < options.count ? &options.items[i] : &help;
        if (!option->names) {
            continue;
        }
        /* As in the parser, the first row with a name has it. */
        struct flag flag = reference_flag(arena, with_help(of_run, option));
        if (flag.names.count && !strings_contain(taken, flag.names.items[0])) {
            strings_extend(arena, &taken, flag.names);
            LIST_PUSH(arena, &flags, flag);
        }
    }
    return flags;
}
