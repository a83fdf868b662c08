/* What the test step takes from a tree's DartConfiguration.tcl and from ctest's files of earlier
 * runs. */
#pragma once

#include "drivers/ctest/invocation.h"
#include "report/ctest/files.h"

/** For the memcheck step: gives `choice` the tree's checker, unless tare's flags have named one. */
bool filing_choose_checker(struct ctest_invocation *invocation, struct instrument_choice *choice,
                           struct error *err);

/** Call it once the tree has been read. `checker` is NULL outside the memcheck step. */
bool filing_describe(struct ctest_invocation *invocation, const struct instrument_choice *checker,
                     struct ctest_filing *filing, struct error *err);

/** Has the store remember ctest's times for those of `tests` that it has none for. */
void filing_adopt_costs(struct ctest_invocation *invocation, const struct ctest_costs *costs,
                        test_list tests);

/** Sets `failed`, by index in `all`, from the newest list of failed tests. With no such list every
 *  test is set, as in ctest. */
bool filing_read_failed(struct ctest_invocation *invocation, test_list all, const size_t *numbers,
                        bool *failed, struct error *err);
