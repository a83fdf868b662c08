/* Reads the CSV files of nvprof, nsys, ncu, rocprof and rocprofv3. For session.c, and for `tare
 * measure --from`. */
#pragma once

#include "base/error.h"
#include "model/gpu.h"

/** Adds the GPU's work in the file at `path` to `tally`. A file without any is no failure; one with
 *  an unknown unit, a damaged or cut-off table, or a profiler's error is. Messages call the file
 *  `name`, and `warnings` live in the tally's arena. */
bool profile_read(const char *path, const char *name, struct gpu_tally *tally,
                  string_list *warnings, struct error *err);

/** The same for UTF-8 in memory. */
bool profile_parse(struct slice text, const char *name, struct gpu_tally *tally,
                   string_list *warnings, struct error *err);
