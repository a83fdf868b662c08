/* What the man page and the shells' completions share: both are made from the commands' tables. */
#pragma once

#include "cli/command.h"

typedef void reference_writer(struct arena *, const struct command *, struct buffer *out);

struct reference_format {
    const char *name;
    const char *template; /**< From share/reference/. It may hold @VERSION@. */
    /** What each command adds in place of @COMMANDS@, and in place of @OPTIONS@. */
    reference_writer *list, *describe;
};

/** Writes the whole page or script. */
void reference_write(const struct reference_format *format, struct arena *arena,
                     struct buffer *out);

enum value_kind {
    VALUE_IS_TEXT,
    VALUE_IS_CHOICE,
    VALUE_IS_FILE,
    VALUE_IS_FOLDER,
    VALUE_IS_PROGRAM,
};

/** An option, as far as a shell or a reader needs to know it. */
struct flag {
    string_list names;
    const char *help; /**< One line; "" if it has none. */
    enum option_value takes;
    const char *value_name;
    enum value_kind kind;
    string_list choices;
};

typedef LIST(struct flag) flag_list;

struct flag reference_flag(struct arena *arena, const struct option *option);

/** All that the command accepts, also --help and what its help leaves out. */
flag_list reference_flags(struct arena *arena, const struct command *command);
