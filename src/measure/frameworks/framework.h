/* The frameworks whose programs hold many cases: how a command selects some, and what the framework
 * says of each. A framework is one file here and one row in framework.c. Nothing here does I/O.
 *
 * The drivers recognise tests with it, the engine makes a batch's command, a keeper reads what
 * came of that, and project files list a program's cases. */
#pragma once

#include "base/list.h"
#include "base/slice.h"

struct record_parser;

/** The command of a test that runs one case. */
struct case_command {
    const struct framework *framework; /**< NULL if the test is no such thing. */
    string_list words;
    size_t selector;  /**< The word that selects the case. The program comes before it. */
    const char *name; /**< As the framework's record has it. */
    /** All its other options are known to mean the same for many cases as for one. */
    bool is_understood;
};

enum mark_kind {
    MARK_NONE,
    MARK_FRAME, /**< The framework's own line, about no case. */
    MARK_START,
    MARK_END,
    MARK_FAILURE, /**< An end, too. */
};

/** What a line of output says. A test can imitate it, so it never decides that one has passed. */
struct mark {
    enum mark_kind kind;
    size_t offset; /**< What comes before this is a test's unfinished line. */
    struct slice name;
};

/** A way to have a program list its cases. */
struct listing {
    const char *options; /**< With blanks between. */
    bool exits_with_count;
};

/** The arrays end with a zeroed item. */
struct framework {
    const char *name;
    /** One of these is among the bytes of each of its programs. Empty if the command is proof. */
    const char *const *signs;
    /** Fills in all but `framework`. `test_name` is what the suite calls the test. */
    bool (*recognise)(struct arena *arena, string_list words, const char *test_name,
                      struct case_command *command);

    /* A selector is the prefix, and then what selects each case, with the separator between. */
    const char *selector_prefix;
    const char *separator;
    const char *const *batch_options;
    const char *record_option; /**< In front of the path of the record that it is to write. */
    const char *stop_option;   /**< Ends the program at the first failure; or NULL. */
    const char *stop_variable; /**< The same as NAME=VALUE; or NULL. */
    const char *const *hiding_variables;  /**< They leave cases out, or hide their marks. */
    const char *const *barring_variables; /**< They ask for what a batch cannot give. */
    int skip_code;                        /**< The exit code if every case was skipped. */
    /** What it may print after a case that passes alone, but never in a batch; or NULL. */
    const char *closing_lines;

    /** Is told of each element of the record as it opens. */
    void (*read_element)(struct record_parser *parser, const char *element);
    /** NULL if its output has no marks. It then writes its record as it goes. */
    struct mark (*read_line)(struct slice line);
    /** The seconds that the output of a case that ran alone gives it; negative if none. Or NULL. */
    double (*read_seconds)(struct slice output);

    const struct listing *listings; /**< The first that lists any cases counts. */
    /** In Python's dialect: what a case that has skipped alone prints, and no other; or NULL. */
    const char *skip_pattern;
    /** The names of the cases that a run of the whole program would run. */
    string_list (*read_listing)(struct arena *arena, struct slice listing);
    /** What selects just that case, without the prefix; NULL if nothing does. */
    const char *(*select)(struct arena *arena, const char *name);
};

/** They end with NULL. */
extern const struct framework *const FRAMEWORKS[];

extern const struct framework GOOGLETEST, CATCH2, DOCTEST;

/** NULL if there is none of that name. */
const struct framework *framework_named(const char *name);

/** Tries each framework. The program has yet to be checked for the framework's `signs`. */
struct case_command framework_recognise(struct arena *arena, string_list words,
                                        const char *test_name);

/** The seconds that any framework gives the case in a test's output; negative if none does. */
double framework_read_seconds(struct slice output);

/** The first command, made to run the cases of all. They must differ only in their selectors. */
string_list framework_join(struct arena *arena, const struct case_command *const *commands,
                           size_t count, bool stops_early);

/* For the frameworks' own files. */

/** Finds the only word, but for the first, that starts with `prefix`. */
bool framework_find_selector(string_list words, const char *prefix, size_t *selector);

/** Whether `word` is one of `options`, with or without "=VALUE". */
bool framework_is_option(const char *word, string_list options);

/** `text` without the backslash before each of `escaped`, or with NULL before any character. */
const char *framework_unescape(struct arena *arena, const char *text, const char *escaped);
