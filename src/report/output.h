/* Reads back what a test or a stage printed, for the reports and the drivers. */
#pragma once

#include "base/error.h"
#include "model/result.h"

/** Whether all of it is at hand: in the result, or in a file that is still there. */
bool output_is_whole(const struct result *result);

/** Hands `visit` the bytes from `start` to `end` in pieces, which are whole lines where those are
 *  of a sane length. If the output is not whole, the part that is there counts as from 0. */
bool output_visit(const struct result *result, uint64_t start, uint64_t end,
                  bool (*visit)(void *context, struct slice piece, struct error *err),
                  void *context, struct error *err);
