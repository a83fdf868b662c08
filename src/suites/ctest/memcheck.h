/* What a CTest tree says of memory checkers and sanitizers. suite.c calls it. */
#pragma once

#include "model/instruments.h"
#include "suites/ctest/settings.h"

/** Whether the run is what `ctest -T MemCheck` would be: it has a memory checker, or the sanitizer
 *  that the tree names as its checker. */
bool ctest_memcheck_applies(const struct ctest_settings *settings,
                            const struct instrument_choice *choice);

/** Takes the settings that are for the chosen checkers. Those for another one do not matter. */
bool ctest_memcheck_read(const struct ctest_settings *settings,
                         const struct instrument_choice *choice, struct checker_settings *checker,
                         ignored_list *ignored, struct error *err);

/** Sets the checker in `choice` that `ctest -T MemCheck` would use. Fails if there is none, or one
 *  that tare does not have. */
bool ctest_memcheck_choose(const struct ctest_settings *settings, struct instrument_choice *choice,
                           struct error *err);
