/* The options of each launcher, for launcher.c. */
#pragma once

#include <stdbool.h>

/** Each member that is text lists names, without their dashes, and with a blank on both sides of
 *  each. NULL lists none. */
struct launcher_syntax {
    const char *programs; /**< Also with the suffix of an MPI, as in mpiexec.hydra. */
    const char *subcommand;
    /** One dash starts letters, as for getopt(). Otherwise one dash means the same as two. */
    bool has_letters;
    bool has_colons; /**< The word ":" starts another program. */
    bool runs_elsewhere;

    /* An option's values. */
    const char *flags;
    const char *attached; /**< It may have one, but only in the same word. */
    const char *single;
    const char *pairs;

    /* What some of those mean. */
    const char *ranks;
    const char *groups; /**< Nodes or resource sets, each with one rank or `per_group` ranks. */
    const char *per_group;
    const char *uncounted; /**< The machine decides how many ranks a group has. */
    const char *moves;     /**< The program is looked for in other folders. */
    const char *hides;     /**< The program is named in a file, or runs where no tool is. */
    const char *inert;     /**< It only prints something. */
};

/** Ends with one that has no `programs`, and no options. */
extern const struct launcher_syntax LAUNCHER_SYNTAXES[];

/** Of `env`, and of `cmake -E env`. */
extern const struct launcher_syntax LAUNCHER_ENV, LAUNCHER_CMAKE_ENV;
