/* Command-line options, from tables that also yield the help. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/list.h"

enum option_value {
    VALUE_NONE,
    VALUE_REQUIRED,
    VALUE_ATTACHED, /**< Optional, and only after "=". */
    VALUE_NUMBER,   /**< Optional; the next word is taken if it is a number. */
};

/** Which of the lists of `struct arguments` an option's words are copied to. */
enum option_record {
    RECORD_OTHER,
    RECORD_SUITE,
    RECORD_SELECTION,
    RECORD_HOW_TO_RUN,
};

struct option_use {
    struct arena *arena;
    void *field;
    const char *value; /**< NULL if none was given. */
    struct error *err; /**< For the cause only; the option's name is added. */
};

struct option {
    /** Spellings, separated by spaces. The help shows the first. NULL makes `help` a heading. */
    const char *names;
    enum option_value takes;
    const char *value_name;
    const char *help; /**< NULL keeps it out of the help. */
    bool (*set)(const struct option_use *use);
    size_t offset; /**< Of its field in the settings. */
    enum option_record record;
};

typedef LIST(const struct option) option_table;

struct arguments {
    string_list operands;
    /* The options as typed, by what they say. */
    string_list suite;      /**< How to read the suites. */
    string_list selection;  /**< Which tests to choose. */
    string_list how_to_run; /**< How one test is run. */
    string_list other;
    string_list project; /**< What follows "--". */
    bool has_dashes;
    bool wants_help;
};

/** Reads `words` into `settings` and `arguments`. */
bool options_parse(struct arena *arena, option_table table, string_list words, void *settings,
                   struct arguments *arguments, struct error *err);

/** `words`, which are one of the lists of options in `struct arguments`, with each relative path
 *  made to start in `folder`. */
string_list options_anchor(struct arena *arena, option_table table, string_list words,
                           const char *folder);

void options_describe(option_table table, struct buffer *help);

struct count {
    bool is_set;
    int value;
};

/* Setters for fields of the usual types. */
bool option_set_flag(const struct option_use *use);
bool option_set_text(const struct option_use *use);
bool option_add_text(const struct option_use *use);
bool option_set_path(const struct option_use *use);
bool option_add_path(const struct option_use *use);
bool option_set_count(const struct option_use *use);
bool option_set_seconds(const struct option_use *use);
bool option_set_size(const struct option_use *use);
bool option_set_command(const struct option_use *use);
/** Sets a string to the one of `choices`, which end with NULL, that the value names. */
bool option_choose(const struct option_use *use, const char *const *choices);
