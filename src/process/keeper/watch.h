/* A keeper's event loop: reads the output of the processes below it, reaps them, ends them, and
 * hears the runner's orders. keeper.c owns it, and the supervisor waits in it. */
#pragma once

#include "process/channel.h"
#include "process/keeper/capture.h"

#include <sys/types.h>

/** What the runner wants done with the job. Each is stronger than the one before. */
enum order {
    ORDER_NONE,
    ORDER_CANCEL,
    ORDER_ABANDON, /**< The runner is gone. */
    ORDER_KILL,
};

struct watch {
    struct channel channel;
    int child_events;
    enum order order;
    bool has_children;

    int pipes[CAPTURE_STREAMS]; /**< -1 once at their end. */
    struct capture *capture;    /**< Where the output goes; NULL drops it. */

    pid_t program; /**< The step's own process; 0 once it has ended. */
    int program_status;
    double program_end;
    bool on_terminal;
    bool keeps_grace;
    struct usage usage;
};

/** Waits until something happens or `deadline` passes, and deals with it. */
void watch_once(struct watch *watch, double deadline);

/** Reads the output that is left once the program has ended. Children that still hold the pipes
 *  get `patience` seconds to finish theirs. */
void watch_drain(struct watch *watch, double patience);

/** Ends every process below this one: first by asking, and after `grace` seconds with SIGKILL.
 *  It asks the program with `signal`; with 0, it asks every process with SIGTERM. */
void watch_end_all(struct watch *watch, int signal, double grace);

void watch_close_pipes(struct watch *watch);
