/* The clock with which the keepers and the engine measure time and set deadlines. */
#pragma once

/** Seconds on a clock that never jumps, from an arbitrary start. */
double clock_now(void);

/** The wait until `deadline` as poll() takes it: milliseconds rounded up, or -1 for INFINITY. */
int clock_poll_timeout(double deadline);
