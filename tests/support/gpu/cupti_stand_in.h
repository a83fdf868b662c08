/* What cuda_program.c tells the stand-in for CUPTI that the GPU has done. */
#pragma once

#include <cupti.h>
#include <stdbool.h>

/** Passes through a function of the driver. */
void stand_in_call(const char *name);

/** With 0 nanoseconds, the kernel has not finished. */
void stand_in_kernel(const char *name, uint64_t nanoseconds, bool in_graph);
void stand_in_copy(uint8_t kind, uint64_t nanoseconds);
void stand_in_fill(uint64_t nanoseconds);
void stand_in_lose(size_t records);
