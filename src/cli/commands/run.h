/* `tare run` and `tare list`, and what `ci` and `bench` borrow from them. */
#pragma once

#include "cli/command.h"

option_table run_options(struct arena *arena);

/** Takes over what --resume and --rerun-failed ask for. Fails if options do not go together. */
bool run_settle(struct driver *driver, struct request *request, struct error *err);
