/* What tare needs of the system beyond POSIX: owning and finding the processes below this one. */
#pragma once

#include "base/list.h"

#include <sys/types.h>

typedef LIST(pid_t) pid_list;

/** Makes this process the parent of every orphan below it, and gives it `name` in `ps`. */
void linux_adopt_orphans(const char *name);

/** Has the kernel kill this process when its parent dies. Safe after vfork(). */
void linux_die_with_parent(void);

/** A descriptor that is readable when a child has ended or stopped. SIGCHLD must be blocked.
 *  Returns -1 on failure. */
int linux_child_events(void);

/** Clears that descriptor. */
void linux_clear_child_events(int fd);

/** Every process below this one, parents first, but for the children in `spared` and theirs. */
pid_list linux_descendants(struct arena *arena, pid_list spared);

/** Whether the kernel lists each thread's children in /proc, so that no scan is needed. */
bool linux_lists_children(void);

/** Adds the children of all the threads of `parent`, from those lists. */
void linux_add_listed_children(struct arena *arena, pid_t parent, pid_list *found);

/** Sends `signal` to those processes, and returns how many there were. */
size_t linux_signal_descendants(int signal, pid_list spared);

/** "name (pid)", or NULL if the process has ended. */
const char *linux_describe_process(struct arena *arena, pid_t pid);

/** Closes every descriptor above 2 but the two given. */
void linux_close_others(int one, int other);

/** How many CPUs this process may use, by its affinity and its control group's quota. */
unsigned linux_cpu_count(void);
