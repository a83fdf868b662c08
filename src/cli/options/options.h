/* Reads words into a request, by a table of options that also yields the help. Each command has a
 * table. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "model/request.h"

#include <stddef.h>

enum option_value {
    VALUE_NONE,
    VALUE_REQUIRED,
    VALUE_ATTACHED, /**< Optional, and only after "=". */
    VALUE_NUMBER,   /**< Optional; the next word is taken if it is a number. */
};

struct option_use {
    struct arena *arena;
    struct request *request;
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
    size_t offset; /**< Of its field in the request. */
    enum topic topic;
};

typedef LIST(const struct option) option_table;

/** The offset of a row's field. */
#define AT(member) offsetof(struct request, member)

/** Gives `request` the defaults, and `words` as its spelling. It keeps its program and command. */
void options_reset(struct request *request, string_list words);

/** Resets `request`, and reads `words` into it. */
bool options_parse(struct arena *arena, option_table table, string_list words,
                   struct request *request, struct error *err);

/** One use of an option. */
struct given {
    const struct option *option;
    const char *value;
    string_list words; /**< As it was typed. */
    bool is_withheld;  /**< It is from a stored run, and lacks a secret. */
};

typedef LIST(struct given) given_list;

struct command_line {
    string_list operands;
    given_list options;
    bool has_dashes;
    string_list project; /**< What follows the "--". */
};

/** Sorts `words` as options_parse() does, and does not look at the values. */
bool options_split(struct arena *arena, option_table table, string_list words,
                   struct command_line *line, struct error *err);

/** Splits a row's names, or its help, at white space. */
string_list option_words(struct arena *arena, const char *text);

void options_describe(option_table table, struct buffer *help);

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
/** Reads the value, and sets no field. */
bool option_read_whole(const struct option_use *use, size_t least, size_t most, size_t *value);
/** Sets a string to the one of `choices`, which end with NULL, that the value names. */
bool option_choose(const struct option_use *use, const char *const *choices);
