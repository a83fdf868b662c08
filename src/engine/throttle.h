/* Holds a test back, though the scheduler has slots for it, while the machine's load is too high or
 * make has no job to spare. The engine asks before each start. */
#pragma once

#include "os/jobserver.h"

/** A zeroed one holds nothing back. */
struct throttle {
    unsigned most_load;          /**< 0 is no limit. */
    struct jobserver *jobserver; /**< Or NULL. */
    unsigned just_started; /**< Slots that were filled in this turn, and so are not in the load. */
};

/** Whether a test that takes `width` slots may start beside `running` others. If so, it is counted.
 *  One that no load would let in starts once it is alone. */
bool throttle_admits(struct throttle *throttle, unsigned width, size_t running);

/** Call it when no more tests start for now. Gives back the tokens of those that have ended. */
void throttle_end_turn(struct throttle *throttle, size_t running);
