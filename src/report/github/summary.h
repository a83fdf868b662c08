/* The Markdown that GitHub shows on the page of a job. The GitHub report writes it at the end. */
#pragma once

#include "report/digest.h"

/** Appends to the file that $GITHUB_STEP_SUMMARY names, if it names one. */
bool github_summary_write(const struct digest *digest, const struct run *run, const char *verdict,
                          struct error *err);
