/* ctest's flags, and what each means for a request. ctest.c reads a command line by them. */
#pragma once

#include "cli/options/options.h"

/** A flag's value is VALUE_NUMBER if it may be left out. A row with no setter does nothing in ctest
 *  either. */
option_table ctest_flags(void);

/** Whether the flag only bears on dashboard steps, or only on --build-and-test. */
bool ctest_flag_is_for_client(const struct option *flag);
bool ctest_flag_is_for_building(const struct option *flag);

/** Gives the request what ctest's variables say: before the flags, and what they left after them.
 */
void ctest_flags_begin(struct arena *arena, struct request *request);
bool ctest_flags_end(struct arena *arena, struct request *request, struct error *err);
