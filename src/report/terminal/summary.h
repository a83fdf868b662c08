/* The closing lines of the terminal report. */
#pragma once

#include "report/digest.h"
#include "report/screen.h"

void summary_print(const struct digest *digest, struct screen *screen, const struct run *run);
