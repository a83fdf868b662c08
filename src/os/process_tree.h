/* Owns, finds and signals the processes below this one, which takes more than POSIX offers. The
 * fork server, the keepers and the rank wrapper call it. */
#pragma once

#include "base/list.h"

#include <sys/types.h>

typedef LIST(pid_t) pid_list;

/** Makes this process the parent of every orphan below it, and gives it `name` in `ps`. */
void process_tree_adopt_orphans(const char *name);

/** Has the kernel kill this process when its parent dies. Safe after vfork(). */
void process_tree_die_with_parent(void);

/** A descriptor that is readable when a child has ended or stopped. SIGCHLD must be blocked.
 *  Returns -1 on failure. */
int process_tree_child_events(void);

/** Clears that descriptor. */
void process_tree_clear_child_events(int fd);

/** Every process below this one, parents first, but for the children in `spared` and theirs. */
pid_list process_tree_descendants(struct arena *arena, pid_list spared);

/** Whether `ancestor` is among the ancestors of this process. */
bool process_tree_is_below(struct arena *arena, pid_t ancestor);

/** Whether the kernel lists each thread's children in /proc, so that no scan is needed. */
bool process_tree_lists_children(void);

/** Adds the children of all the threads of `parent`, from those lists. */
void process_tree_add_listed_children(struct arena *arena, pid_t parent, pid_list *found);

/** Sends `signal` to those processes, and returns how many there were. */
size_t process_tree_signal(int signal, pid_list spared);

/** "name (pid)", or NULL if the process has ended. */
const char *process_tree_describe(struct arena *arena, pid_t pid);

/** Closes every descriptor above 2 but the two given. */
void process_tree_close_others(int one, int other);
