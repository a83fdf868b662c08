/* A keeper is a small process that takes one job at a time and answers with its result. The fork
 * server starts keepers, and the pool sends them jobs.
 *
 * Every orphan of a test becomes its child, so whatever is below it belongs to that test. If a
 * test leaves processes behind, the keeper takes no other job: it stays with them, and ends them
 * when the run ends. It also ends its test if the runner dies. */
#pragma once

#include <stdbool.h>

/** Serves jobs from the socket `channel`. `lifeline` is a pipe that closes when the run ends. All
 *  signals must be blocked. A keeper `on_terminal` keeps tare's session and standard streams. */
_Noreturn void keeper_main(int channel, int lifeline, bool on_terminal);
