/* Counts the signals that ask tare to stop: SIGINT, SIGTERM and SIGHUP. The pool starts the count,
 * and all that waits or loops looks at it. */
#pragma once

#include "base/error.h"

/** From now on these signals are counted. The third ends the process where it stands; the keepers
 * then end their tests. */
bool interrupt_catch(struct error *err);

/** After that: Ctrl-C and Ctrl-\ are left to a child in tare's process group, and not counted. */
void interrupt_leave_keys(void);

/** If Ctrl-C was pressed since, tare dies of it now: only then does a shell end its loop too. */
void interrupt_heed_keys(void);

/** A descriptor that is readable when a signal has come since interrupt_count(). */
int interrupt_fd(void);

int interrupt_count(void);

/** The first signal that came, or 0. */
int interrupt_signal(void);

/** Dies of the signal that ended a child, and leaves that child's core file as it is. */
void interrupt_die_of(int number);
