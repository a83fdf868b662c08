/* Counts the instructions of a test's programs. valgrind, or the counter wrapper, goes in front of
 * each, inside any launcher, and leaves files in the run's folder. So ranks are counted wherever
 * they run, and their launcher is not.
 *
 * instruments.c adds the words, attempt.c collects the files, and cli/ calls
 * counts_wrapper_main(). */
#pragma once

#include "process/job.h"

/** The hidden command that reads the hardware's counter: `tare counter-wrapper STEM COMMAND...`.
 *  It writes the count, or why there is none, to a new file whose path starts with STEM. */
#define COUNTS_COMMAND "counter-wrapper"

/** Adds the words for `counter`. The files go into the folder `logs`, with `tag` in their names. */
void counts_add_words(struct arena *arena, const char *counter, const char *logs, const char *tag,
                      string_list *words);

/** Gives `result` the sum of those files. A test that passed without a count becomes an error. */
void counts_collect(struct arena *arena, const struct job *job, const char *logs,
                    struct result *result);

/** Runs the wrapper, given the words after COUNTS_COMMAND. Returns the program's status as wait()
 *  gives it, or -1. */
int counts_wrapper_main(string_list words, struct error *err);
