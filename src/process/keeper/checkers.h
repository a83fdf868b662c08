/* Reads the reports of a sanitizer or a memory checker, and fails a test that has any. attempt.c
 * calls it after the last step, and the engine for reports that come later. */
#pragma once

#include "measure/checkers/findings.h"
#include "process/keeper/capture.h"

/** Reads the files that the tools of `choice` have written into the folder `logs`. */
void checkers_read(struct findings *findings, const struct instrument_choice *choice,
                   const char *logs);

/** Fails `result`, whose steps are over, if there is a report in `logs` or in the output; and makes
 *  it an error if a memory checker did not see each of its `programs` through. */
void checkers_judge(struct arena *arena, struct capture *capture, const char *logs, size_t programs,
                    struct result *result);
