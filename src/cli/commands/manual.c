/* `tare manual` */
#include "base/text.h"
#include "cli/commands/reference.h"

extern const char tare_1_in[];

/** Appends a line as text, whatever it starts with. What is in `backquotes` becomes bold, also
 *  across lines. */
static void add_text(struct buffer *out, struct slice text, bool *is_bold) {
    static const char *const escapes[UINT8_MAX + 1] = {
        ['-'] = "\\-", ['\\'] = "\\e", ['\''] = "\\(aq", ['~'] = "\\(ti"};
    buffer_add(out, "\\&");
    for (size_t i = 0; i < text.length; i++) {
        char byte = text.data[i];
        *is_bold ^= byte == '`';
        if (byte == '`') {
            buffer_add(out, *is_bold ? "\\fB" : "\\fR");
        } else if (escapes[(unsigned char)byte]) {
            buffer_add(out, escapes[(unsigned char)byte]);
        } else {
            buffer_put(out, byte);
        }
    }
}

static void add_words(struct buffer *out, const char *before, const char *text, const char *after) {
    bool is_bold = false;
    buffer_add(out, before);
    add_text(out, slice_of(text), &is_bold);
    buffer_add(out, after);
}

static void list(struct arena *arena, const struct command *command, struct buffer *out) {
    add_words(out, arena_format(arena, ".TP 14\n.B %s\n", command->name), command->help, "\n");
}

/* The synopsis, and any other line that is indented, keeps a line of its own. */
static void add_usage(struct buffer *out, const char *usage) {
    struct slice rest = slice_of(usage);
    bool is_bold = false;
    bool is_synopsis = true;
    for (struct slice line; text_next_line(&rest, &line);) {
        bool stands_alone = slice_take(&line, "Usage: ") || (line.length && line.data[0] == ' ');
        if (!line.length || (is_synopsis && !stands_alone)) {
            buffer_add(out, rest.length || line.length ? ".PP\n" : "");
            is_synopsis = false;
        }
        if (line.length) {
            buffer_add(out, !stands_alone ? "" : is_synopsis ? ".nf\n\\fB" : ".nf\n");
            add_text(out, is_synopsis ? text_trim(line) : line, &is_bold);
            buffer_add(out, stands_alone ? "\\fR\n.fi\n" : "\n");
        }
    }
}

static void add_flag(struct buffer *out, struct flag flag) {
    static const char *const before_value[] = {
        [VALUE_REQUIRED] = " \\fI", [VALUE_ATTACHED] = "[=\\fI", [VALUE_NUMBER] = " [\\fI"};
    buffer_add(out, ".TP\n");
    for (size_t i = 0; i < flag.names.count; i++) {
        add_words(out, i ? ", \\fB" : "\\fB", flag.names.items[i], "\\fR");
    }
    if (flag.takes != VALUE_NONE) {
        add_words(out, before_value[flag.takes], flag.value_name,
                  flag.takes == VALUE_REQUIRED ? "\\fR" : "\\fR]");
    }
    add_words(out, "\n", flag.help, "\n");
}

static void describe(struct arena *arena, const struct command *command, struct buffer *out) {
    buffer_format(out, ".SS tare %s\n", command->name);
    add_usage(out, command->usage);
    if (command == &COMMAND_LIST) {
        return;
    }
    option_table options = command_options(command, arena, (string_list){0});
    for (size_t i = 0; i < options.count; i++) {
        const struct option *option = &options.items[i];
        if (!option->names) {
            add_words(out, ".PP\n", option->help, ":\n");
        } else if (option->help) {
            add_flag(out, reference_flag(arena, option));
        }
    }
}

static bool drive(struct driver *driver, const struct request *request, struct error *err) {
    if (request->spelling.words.count) {
        return FAIL(err,
                    "`tare manual` takes nothing more; for one command, try `tare COMMAND --help`");
    }
    reference_write(&(struct reference_format){"man", tare_1_in, list, describe}, &driver->arena,
                    &driver->text);
    return true;
}

const struct command COMMAND_MANUAL = {
    .name = "manual",
    .help = "print the man page",
    .usage = "Usage: tare manual\n"
             "\n"
             "Prints this version's man page. Read it with `tare manual | man -l -`.\n",
    .drive = drive,
};
