/* Ctrl-Z. Tests are in sessions of their own, where the terminal does not reach them, so the fork
 * server stops them for tare. The pool uses the first half, and the fork server the second. */
#pragma once

#include <sys/types.h>

/** From now on SIGTSTP sends the byte `request` to `socket`, waits until the child `server` has
 *  stopped, and stops tare. When tare goes on, so does the child, and no clock has moved. */
void suspend_catch(pid_t server, int socket, char request);

/** Undoes that, if it was done for `server`. */
void suspend_release(pid_t server);

/** Stops every process below this one, and then this one, until it gets SIGCONT or `parent` ends.
 */
void suspend_all(pid_t parent);
