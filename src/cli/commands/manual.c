/* `tare manual` */
#include "base/text.h"
#include "cli/commands/reference.h"

static const char BEGINNING[] =
    ".TH TARE 1 \"\" \"tare " TARE_VERSION "\" \"User Commands\"\n"
    ".nh\n"
    ".ad l\n"
    ".SH NAME\n"
    "tare \\- run the test suites of GPU and HPC software\n"
    ".SH SYNOPSIS\n"
    ".B tare\n"
    ".I COMMAND\n"
    ".RI [ OPTIONS ]\n"
    ".RI [ PATH ...]\n"
    ".SH DESCRIPTION\n"
    "tare runs CTest build trees, header suites, Gherkin scenarios and the tests of a\n"
    ".IR tare.lua .\n"
    "It logs each result as it comes, leaves no process behind, and says what a\n"
    "change broke or slowed.\n";

static const char END[] =
    ".SH EXIT STATUS\n"
    ".TP\n.B 0\nAll is well.\n"
    ".TP\n.B 1\nA test failed, or something regressed.\n"
    ".TP\n.B 2\ntare could not do what was asked.\n"
    ".TP\n.B 128+N\nSignal N ended it.\n"
    ".PP\n"
    ".B tare gvtester\nkeeps the codes of gvtester, and\n"
    ".B tare measure\npasses on its command's.\n"
    ".SH ENVIRONMENT\n"
    ".TP\n.B TARE_STATE_DIR\nWhere runs are stored.\n"
    ".TP\n.B CTEST_PARALLEL_LEVEL\nThe number of jobs for a run with a CTest tree.\n"
    ".TP\n.BR CUDA_VISIBLE_DEVICES \", \" ROCR_VISIBLE_DEVICES \", \" HIP_VISIBLE_DEVICES"
    " \", \" ZE_AFFINITY_MASK\n"
    "The GPUs to share among the tests.\n"
    ".TP\n.BR CDASH_TOKEN \", \" CTEST_SITE\nThe token and the site's name for CDash.\n"
    ".TP\n.B NO_COLOR\nTurns colour off.\n"
    ".SH FILES\n"
    ".TP\n.I tare.lua\nA project's options, settings and tests.\n"
    ".TP\n.I .tare/\nThe stored runs.\n"
    ".SH SEE ALSO\n"
    ".BR ctest (1)\n"
    ".PP\n"
    "The whole manual starts at\n"
    ".I share/doc/tare/README.md\n"
    "below the folder that tare is installed in.\n";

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

static void begin(struct arena *arena, struct buffer *out) {
    (void)arena;
    command_table commands = command_all();
    buffer_add(out, BEGINNING);
    for (size_t i = 0; i < commands.count; i++) {
        buffer_format(out, ".TP 14\n.B %s\n", commands.items[i]->name);
        add_words(out, "", commands.items[i]->help, "\n");
    }
    buffer_add(out, ".SH COMMANDS\n");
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
    reference_write(&(struct reference_format){"man", begin, describe, END}, &driver->arena,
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
