/* A client of GNU make's jobserver. The engine takes a token from it for each test but one, since
 * make has already given one to tare itself. */
#pragma once

#include "base/buffer.h"

struct jobserver {
    int fd;
    struct buffer tokens; /**< Those that were taken. Make wants the same bytes back. */
};

/** Returns false if MAKEFLAGS names none that can be reached. It may name descriptors that make has
 *  closed, so call this before a pipe is opened. */
bool jobserver_connect(struct jobserver *server);

/** Takes tokens, or gives some back, to hold `count`. Returns false, and does not wait, if there
 *  are too few. */
bool jobserver_hold(struct jobserver *server, size_t count);

/** Gives back every token. */
void jobserver_close(struct jobserver *server);
