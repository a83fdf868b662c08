/* The commands, and how they speak and exit. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/list.h"
#include "model/event.h"

enum exit_code {
    EXIT_ALL_WELL = 0,
    EXIT_TEST_FAILED = 1,
    EXIT_CANNOT = 2,
    EXIT_SIGNAL_BASE = 128,
};

/* Each takes the name that tare was started by and the words after the command's own, and returns
 * the exit code. */
int command_run(const char *program, string_list words);
int command_list(const char *program, string_list words);
int command_runs(const char *program, string_list words);
int command_show(const char *program, string_list words);
int command_compare(const char *program, string_list words);
int command_ci(const char *program, string_list words);
int command_submit(const char *program, string_list words);
int command_measure(const char *program, string_list words);
int command_bench(const char *program, string_list words);
int command_worker(const char *program, string_list words);
int command_rank_wrapper(string_list words);
int command_gvtester(const char *program, string_list words);
int command_init(const char *program, string_list words);
int command_doctor(const char *program, string_list words);
int command_manual(const char *program, string_list words);
int command_completions(const char *program, string_list words);

struct command {
    const char *name;
    int (*main)(const char *program, string_list words);
    const char *help;
};

typedef LIST(const struct command) command_table;

/** Those that the help lists. */
command_table command_all(void);

/** Prints "tare: MESSAGE" on standard error, and returns the exit code: 2, or 128+N if signal N has
 *  asked tare to stop. */
int command_fail(const char *message);

/** Prints "tare: MESSAGE" on standard error. */
void command_tell(const char *message);

void command_warn(const char *message);
void command_warn_all(string_list messages);

/** Writes and destroys `text`, and returns the exit code. */
int command_print(struct buffer *text);

/** Prints the problems of a finished stream, and returns the exit code for it. */
int command_conclude(const struct stream *stream);
