/* The fork server is the process that keepers are forked from. The pool starts it and asks it
 * for keepers.
 *
 * It is forked before any suite is read, because Linux carries a parent's peak memory into what
 * it reports for the child. If a keeper is killed, the fork server inherits its test and kills
 * that. */
#pragma once

#include "base/error.h"

#include <sys/types.h>

struct fork_server {
    pid_t pid;
    int socket;
    int lifeline; /**< Only the runner holds this end of a pipe; retired keepers watch the other. */
};

/** With `hands_down`, programs get the descriptors that tare got, and ignore what nohup or a
 * shell's & made it ignore. */
bool fork_server_start(struct fork_server *server, bool hands_down, struct error *err);

/** Returns a socket to a new keeper, or -1. The keeper ends when the socket is closed. */
int fork_server_make_keeper(struct fork_server *server, bool on_terminal, struct error *err);

/** Whether Ctrl-Z is to stop all that is below the fork server too. Only one can follow. */
void fork_server_follow_stops(struct fork_server *server, bool follows);

/** Waits until every keeper, whose sockets must be closed, and all below them have ended. */
void fork_server_stop(struct fork_server *server);
