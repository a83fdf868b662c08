/* Collects the measurements, labels and files that a test names in its output or its properties.
 * attempt.c puts them into the result, and budgets.c reads the measurements. */
#pragma once

#include "process/keeper/capture.h"

/** A zeroed artifacts is empty. */
struct artifacts {
    measurement_list measurements;
    string_list labels;
    attachment_list files; /**< Where the test has them. */
    string_list notes;
    size_t tags;
    size_t bytes;
    bool is_cut; /**< There were more tags than are kept. */
};

/** Counts one more tag or value of so many bytes, and returns whether it may be kept. */
bool artifacts_has_room(struct artifacts *artifacts, size_t bytes);

/** Adds the tags and the values in the output of the step that has just ended. */
void artifacts_read_tags(struct artifacts *artifacts, struct arena *arena, struct capture *capture);

/** Gives all of it to `result`, whose status is set, with copies of its files and of `named`. What
 *  cannot be copied gets a note. */
void artifacts_deliver(const struct artifacts *artifacts, struct arena *arena,
                       const struct job *job, attachment_list named, struct result *result);
