/* The clock with which the keepers and the engine measure time and set deadlines. */
#pragma once

/** Seconds on a clock that never jumps, from an arbitrary start. It leaves out the time for which
 *  Ctrl-Z has stopped tare. */
double clock_now(void);

/** From now on clock_put_back() also holds for the processes that this one forks. */
void clock_share(void);

/** Leaves out the last `seconds`, in which none of those processes has run. Safe in a handler. */
void clock_put_back(double seconds);

/** The wait until `deadline` as poll() takes it: milliseconds rounded up, or -1 for INFINITY. */
int clock_poll_timeout(double deadline);
