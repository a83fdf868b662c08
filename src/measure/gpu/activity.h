/* What the names in a profiler's table stand for. sheet.c and profile.c ask it whether a row is a
 * kernel, a copy or an API call. */
#pragma once

#include "model/gpu.h"

/** The kind of work that `name` is, or GPU_WORKS for what counts in no sum, such as page faults. */
enum gpu_work activity_classify(const char *name);

/** The same in rocprof's tables, where the runtime's own commands have names like kernels'. */
enum gpu_work activity_classify_rocm(const char *name);

/** Whether it is a name of the profiler's own, in brackets, that has lost its end. */
bool activity_is_cut(const char *name);

/** The length of a kernel's name without the launch number that old nvprof traces add. */
size_t activity_name_length(const char *name);

/** Whether rocprof gives this name to a call of an API, or to a whole domain. Its statistics of
 *  those have the same header as those of kernels. */
bool activity_is_rocm_api(const char *name);

/** The same, told by the name that rocprof gave the file. */
bool activity_is_rocm_api_file(const char *file_name);
