#include "engine/throttle.h"

#include <math.h>
#include <stdlib.h>

/* As in ctest the load is rounded up, so on a machine that does anything it is at least 1. */
static bool has_room(const struct throttle *throttle, unsigned width, size_t running) {
    double load = 0;
    if (!throttle->most_load || getloadavg(&load, 1) != 1) {
        return true;
    }
    return width >= throttle->most_load
               ? running == 0
               : ceil(load) + throttle->just_started + width <= throttle->most_load;
}

bool throttle_admits(struct throttle *throttle, unsigned width, size_t running) {
    bool admits = has_room(throttle, width, running) &&
                  (!throttle->jobserver || jobserver_hold(throttle->jobserver, running));
    throttle->just_started += admits ? width : 0;
    return admits;
}

void throttle_end_turn(struct throttle *throttle, size_t running) {
    throttle->just_started = 0;
    if (throttle->jobserver) {
        jobserver_hold(throttle->jobserver, running ? running - 1 : 0);
    }
}
