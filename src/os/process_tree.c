#include "os/process_tree.h"

#include "os/file.h"
#include "os/path_lookup.h"

#include <dirent.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

void process_tree_adopt_orphans(const char *name) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_NAME, name);
}

void process_tree_die_with_parent(void) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

int process_tree_child_events(void) {
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    return signalfd(-1, &child, SFD_NONBLOCK | SFD_CLOEXEC);
}

void process_tree_clear_child_events(int fd) {
    struct signalfd_siginfo event;
    ssize_t ignored = read(fd, &event, sizeof event);
    (void)ignored;
}

/** The names in a folder that are numbers. */
static pid_list numbered_entries(struct arena *arena, const char *path) {
    pid_list numbers = {0};
    DIR *folder = opendir(path);
    if (!folder) {
        return numbers;
    }
    for (struct dirent *entry; (entry = readdir(folder));) {
        long number = strtol(entry->d_name, NULL, 10);
        if (number > 0) {
            LIST_PUSH(arena, &numbers, (pid_t)number);
        }
    }
    closedir(folder);
    return numbers;
}

struct process {
    pid_t pid;
    pid_t parent; /**< 0 if the process is gone. */
    char state;
    const char *name;
};

typedef LIST(struct process) process_list;

/* The file reads "PID (NAME) STATE PARENT ...", and NAME may hold anything. */
static struct process read_process(struct arena *arena, pid_t pid) {
    const char *text = file_read_or_empty(arena, arena_format(arena, "/proc/%d/stat", pid));
    const char *open = strchr(text, '(');
    const char *close = strrchr(text, ')');
    if (!open || !close || strlen(close) < 5) {
        return (struct process){.pid = pid};
    }
    return (struct process){pid, (pid_t)strtol(close + 4, NULL, 10), close[2],
                            arena_copy(arena, open + 1, (size_t)(close - open - 1))};
}

bool process_tree_is_below(struct arena *arena, pid_t ancestor) {
    pid_t pid = getppid();
    while (pid > 1 && pid != ancestor) {
        pid = read_process(arena, pid).parent;
    }
    return pid == ancestor;
}

bool process_tree_lists_children(void) {
    return !getenv("TARE_SCAN_PROC") && path_exists("/proc/thread-self/children");
}

void process_tree_add_listed_children(struct arena *arena, pid_t parent, pid_list *found) {
    pid_list threads = numbered_entries(arena, arena_format(arena, "/proc/%d/task", parent));
    for (size_t i = 0; i < threads.count; i++) {
        const char *path =
            arena_format(arena, "/proc/%d/task/%d/children", parent, threads.items[i]);
        char *rest = (char *)file_read_or_empty(arena, path);
        for (long child; (child = strtol(rest, &rest, 10)) > 0;) {
            LIST_PUSH(arena, found, (pid_t)child);
        }
    }
}

/** Every process, for kernels that were built without lists of children; else none. */
static process_list scan_if_needed(struct arena *arena) {
    process_list all = {0};
    if (process_tree_lists_children()) {
        return all;
    }
    pid_list pids = numbered_entries(arena, "/proc");
    for (size_t i = 0; i < pids.count; i++) {
        LIST_PUSH(arena, &all, read_process(arena, pids.items[i]));
    }
    return all;
}

static void add_children(struct arena *arena, process_list all, pid_t parent, pid_list *found) {
    if (!all.count) {
        process_tree_add_listed_children(arena, parent, found);
    }
    for (size_t i = 0; i < all.count; i++) {
        if (all.items[i].parent == parent) {
            LIST_PUSH(arena, found, all.items[i].pid);
        }
    }
}

pid_list process_tree_descendants(struct arena *arena, pid_list spared) {
    process_list all = scan_if_needed(arena);
    pid_list children = {0};
    add_children(arena, all, getpid(), &children);
    pid_list found = {0};
    for (size_t i = 0; i < children.count; i++) {
        bool is_spared = false;
        for (size_t j = 0; j < spared.count; j++) {
            is_spared = is_spared || spared.items[j] == children.items[i];
        }
        if (!is_spared) {
            LIST_PUSH(arena, &found, children.items[i]);
        }
    }
    for (size_t i = 0; i < found.count; i++) {
        add_children(arena, all, found.items[i], &found);
    }
    return found;
}

size_t process_tree_signal(int signal, pid_list spared) {
    struct arena arena = {0};
    pid_list found = process_tree_descendants(&arena, spared);
    for (size_t i = 0; i < found.count; i++) {
        /* A group is killed in one stroke, which a process that keeps forking cannot outrun. In
         * another session than the fork server's, a group holds only processes of this test. */
        pid_t group = signal == SIGKILL ? getpgid(found.items[i]) : 0;
        pid_t session = group > 1 ? getsid(found.items[i]) : 0;
        bool own_session = session == getsid(0);
        if (session > 0 && group != getpgrp() && (!own_session || session == getpid())) {
            kill(-group, SIGKILL);
        }
        kill(found.items[i], signal);
    }
    arena_destroy(&arena);
    return found.count;
}

const char *process_tree_describe(struct arena *arena, pid_t pid) {
    struct process process = read_process(arena, pid);
    if (!process.parent || process.state == 'Z') {
        return NULL;
    }
    return arena_format(arena, "%s (%d)", process.name, pid);
}

void process_tree_close_others(int one, int other) {
    struct arena arena = {0};
    pid_list open = numbered_entries(&arena, "/proc/self/fd");
    for (size_t i = 0; i < open.count; i++) {
        if (open.items[i] > STDERR_FILENO && open.items[i] != one && open.items[i] != other) {
            close(open.items[i]);
        }
    }
    arena_destroy(&arena);
}
