/* Turns a run's events into gvtester's log, its CSV, and its kernels' results. It is the one
 * report of gvtester.c. */
#pragma once

#include "drivers/gvtester/logger.h"
#include "model/event.h"
#include "store/kernel.h"

struct gv_listener {
    struct gv_logger *logger;
    kernel_list kernels; /**< By position; their results are filled in. */
    const char *csv_path;
    int csv_fd; /**< -1 sends the rows to standard output. */
    bool time_as_csv;
    bool stop_on_fail;
};

struct listener gv_listen(struct gv_listener *listener);
