/* The floor: the least that any test runner must do. Usage: floor COUNT JOBS PROGRAM
 *
 * Starts PROGRAM COUNT times, JOBS at a time, with its output on a pipe; drains it; reaps it. */
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_JOBS = 256
};

static void require(int condition, const char *what) {
    if (!condition) {
        fprintf(stderr, "floor: %s failed\n", what);
        exit(1);
    }
}

static void start(char **command, struct pollfd *output, pid_t *pid) {
    int ends[2];
    require(pipe2(ends, O_CLOEXEC) == 0, "pipe");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    require(posix_spawn(pid, command[0], &actions, NULL, command, environ) == 0, "spawn");
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    *output = (struct pollfd){.fd = ends[0], .events = POLLIN};
}

int main(int count, char **arguments) {
    require(count == 4, "reading COUNT JOBS PROGRAM");
    long waiting = strtol(arguments[1], NULL, 10);
    long jobs = strtol(arguments[2], NULL, 10);
    require(jobs > 0 && jobs <= MOST_JOBS && jobs <= waiting, "reading COUNT and JOBS");
    struct pollfd outputs[MOST_JOBS];
    pid_t pids[MOST_JOBS];
    for (long i = 0; i < jobs; i++, waiting--) {
        start(arguments + 3, &outputs[i], &pids[i]);
    }
    for (long running = jobs; running > 0;) {
        poll(outputs, (nfds_t)jobs, -1);
        for (long i = 0; i < jobs; i++) {
            char bytes[4096];
            if (!outputs[i].revents || read(outputs[i].fd, bytes, sizeof bytes) > 0) {
                continue;
            }
            int status = 0;
            close(outputs[i].fd);
            outputs[i].fd = -1;
            require(waitpid(pids[i], &status, 0) > 0 && status == 0, "the program");
            if (waiting-- > 0) {
                start(arguments + 3, &outputs[i], &pids[i]);
            } else {
                running--;
            }
        }
    }
    return 0;
}
