#include "plan/waits.h"

enum wait_kind waits_why_alone(const struct test *test) {
    return test->needs.exclusive          ? WAIT_SERIAL
           : steps_are_timed(test->steps) ? WAIT_TIMING
                                          : WAIT_NONE;
}

struct wait waits_behind(const struct test *test, const struct test *ended, unsigned slots) {
    for (size_t i = 0; i < test->needs.locks.count; i++) {
        if (strings_contain(ended->needs.locks, test->needs.locks.items[i])) {
            return (struct wait){WAIT_LOCK, test->needs.locks.items[i], ended->id};
        }
    }
    enum wait_kind alone = waits_why_alone(test) ? waits_why_alone(test) : waits_why_alone(ended);
    return (struct wait){.kind = alone && slots > 1 ? alone : WAIT_SLOT, .test = ended->id};
}
