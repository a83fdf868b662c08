/* How the stages of a build look in the terminal report. */
#pragma once

#include "model/event.h"
#include "report/screen.h"

/** Its heading, with its diagnostics or its table of coverage. With `whole`, all its output. */
bool stage_print(struct screen *screen, const struct stage *stage, bool whole, struct error *err);

/** For the summary: the stages that failed, and the machine's memory at its peak. */
void stage_print_summary(struct screen *screen, const struct run *run);
