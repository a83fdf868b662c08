/* discover_tests(): runs a program that lists its tests, and declares one for each line. tare does
 * this itself on both routes, so it does not matter whether the ctest at hand knows the command. */
#pragma once

#include "suites/ctest/script.h"

/** The hidden command by which ctest_recorder.cmake has tare do it. */
#define DISCOVERY_COMMAND "discover-tests"

/** Carries out the call by calls of the script's `on_call`. If it has a TEST_LIST, `list` becomes
 *  the variable to set, in `arena`. */
bool ctest_discover(const struct ctest_script *script, struct arena *arena,
                    const struct ctest_call *call, struct ctest_variable *list, struct error *err);

/** That hidden command. It takes the call from the recorder's `folder`, and leaves there the calls
 *  that come of it. */
bool ctest_discover_recorded(const char *folder, struct error *err);
