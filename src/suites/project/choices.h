/* A project's own command-line options, and their values. No Lua is involved. tare.options declares
 * them. */
#pragma once

#include "base/error.h"
#include "suites/project/setting_table.h"

enum choice_kind {
    CHOICE_SWITCH,
    CHOICE_ONE_OF,
    CHOICE_NUMBER,
    CHOICE_PATH,
    CHOICE_LIST,
    CHOICE_TEXT,
};

/** Says something of another option: that it has this value; with none, that it is in use. */
struct choice_link {
    string_list value;
    struct choice *target;
};

typedef LIST(struct choice_link) choice_links;

/** A value is a list of words: none for a switch that is off, and for no value at all. */
struct choice {
    const char *name;
    enum choice_kind kind;
    bool is_number;    /**< Its allowed values are numbers. */
    string_list flags; /**< Its spellings: --mpi-init first. */
    const char *help;
    string_list allowed;
    double least;
    double most;
    string_list usual; /**< The default. */
    const struct setting *setting;
    const char *define;
    bool out_of_name;
    choice_links implies;
    choice_links conflicts;

    string_list value;
    bool is_typed; /**< On either side of "--". */
    const struct choice *implied_by;
};

typedef LIST(struct choice *) choice_list;

/** Fails unless `value` suits the option. */
bool choice_check(const struct choice *choice, struct arena *arena, string_list value,
                  struct error *err);

bool choice_differs(const struct choice *choice);

/** Sets the options that `words` name. Of two values for one option the later counts. */
bool choices_parse(choice_list choices, struct arena *arena, string_list words, struct error *err);

/** Follows the implications, then looks for conflicts. */
bool choices_settle(choice_list choices, struct arena *arena, struct error *err);

/** The text for --help. `title` names the project. */
const char *choices_describe(choice_list choices, struct arena *arena, const char *title);
