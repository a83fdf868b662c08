/* The commands, and how they speak and exit. main() calls command_main(), which makes the words
 * into a request, hands that to the command's driver, and makes its ending into an exit code. */
#pragma once

#include "base/memory.h"
#include "cli/options/common.h"
#include "drivers/drivers.h"

enum exit_code {
    EXIT_ALL_WELL = 0,
    EXIT_TEST_FAILED = 1,
    EXIT_CANNOT = 2,
    EXIT_SIGNAL_BASE = 128,
};

/** Only the first three members and `drive` are needed. */
struct command {
    const char *name;
    const char *help; /**< One line, for the list of commands. */
    const char *usage;
    option_table options;
    /** For a command that borrows options from others: all that this command line can have. */
    option_table (*all_options)(struct arena *arena, string_list words);
    /** For one whose words follow another program's rules: in place of options_parse(). */
    bool (*parse)(struct arena *arena, string_list words, struct request *request,
                  struct error *err);
    int cannot_code;     /**< That program's exit code in place of EXIT_CANNOT, or 0. */
    bool has_no_project; /**< So nothing may follow "--". */
    /** Fails for a slip on the command line. */
    bool (*check)(const struct request *request, struct error *err);

    /** Whether the reports hear of a failure of the next two, so that an earlier run's green report
     *  is not taken for this one's. */
    bool tells_reports;
    /** Completes the request, as from a stored run. Fails if its parts do not go together. */
    bool (*settle)(struct driver *driver, struct request *request, struct error *err);
    bool (*drive)(struct driver *driver, const struct request *request, struct error *err);
};

extern const struct command COMMAND_RUN, COMMAND_LIST, COMMAND_RUNS, COMMAND_SHOW, COMMAND_COMPARE,
    COMMAND_CI, COMMAND_SUBMIT, COMMAND_MEASURE, COMMAND_BENCH, COMMAND_BISECT, COMMAND_CTEST,
    COMMAND_GVTESTER, COMMAND_INIT, COMMAND_DOCTOR, COMMAND_MANUAL, COMMAND_COMPLETIONS;

typedef LIST(const struct command *const) command_table;

/** Those that the help lists. */
command_table command_all(void);

option_table command_options(const struct command *command, struct arena *arena, string_list words);

/** `program` is the name that tare was started by, and `words` follow the command's own. Returns
 *  the exit code. */
int command_main(const struct command *command, const char *program, string_list words);

struct hidden_command {
    const char *name;
    int (*main)(string_list words);
};

/** One that the help does not list, or NULL. */
const struct hidden_command *command_find_hidden(const char *name);

/** Prints "tare: MESSAGE" on standard error, and returns the exit code: 2, or 128+N if signal N has
 *  asked tare to stop. */
int command_fail(const char *message);

/** Writes and destroys `text`, and returns the exit code. */
int command_print(struct buffer *text);
