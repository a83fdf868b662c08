/* What the man page and the shells' completions share: both are made from the commands' tables. */
#pragma once

#include "cli/command.h"

struct reference_format {
    const char *name;
    /** What comes before the first command, and after the last. */
    void (*begin)(struct arena *arena, struct buffer *out);
    void (*describe)(struct arena *arena, const struct command *command, struct buffer *out);
    const char *end;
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
