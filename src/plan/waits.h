/* Tells why one test had to wait for another. The scheduler, the placement and the engine call it.
 */
#pragma once

#include "model/test.h"
#include "model/wait.h"

/** WAIT_SERIAL or WAIT_TIMING if the test shares its machine with no other; else WAIT_NONE. */
enum wait_kind waits_why_alone(const struct test *test);

/** For a test that started in the room which `ended` left, on a machine with so many slots. A lock
 *  that they share, or that one must run alone, counts before slots: more would not have helped. */
struct wait waits_behind(const struct test *test, const struct test *ended, unsigned slots);
