/* What Linux says of this machine and of the running program. The engine and the drivers ask for
 * the CPUs and the memory; whatever starts tare again, or finds its probes, asks for its path. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

/** Opens the running program, even if its file has since been replaced. */
#define HOST_OWN_PROGRAM "/proc/self/exe"

/** How many CPUs this process may use, by its affinity and its control group's quota. */
unsigned host_cpu_count(void);

/** The machine's memory, and how much of it a new program could have: bytes, or 0 if not known. */
uint64_t host_memory_total(void);
uint64_t host_memory_available(void);

/** How many processes the kernel has killed for lack of memory since it started. */
uint64_t host_memory_kills(void);

/** The absolute path of the running program, or NULL with the cause in errno. */
const char *host_own_program(struct arena *arena);

/** Whether `path` is spelled like a name for an open descriptor, as /dev/fd/3 is. */
bool host_names_descriptor(const char *path);
