#include "os/suspend.h"

#include "os/clock.h"
#include "os/process_tree.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_PASSES = 20
};

/* A signal handler can reach only what is static. */
static struct {
    pid_t server;
    int socket;
    char request;
} caught;

/* NOLINTBEGIN(bugprone-signal-handler): these are plain system calls */
static void stop_self(void) {
    struct sigaction own;
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTSTP);
    sigaction(SIGTSTP, &(struct sigaction){.sa_handler = SIG_DFL}, &own);
    raise(SIGTSTP);
    sigprocmask(SIG_UNBLOCK, &stop, NULL);
    sigprocmask(SIG_BLOCK, &stop, NULL);
    sigaction(SIGTSTP, &own, NULL);
}

static void on_stop(int number) {
    (void)number;
    int saved_errno = errno;
    siginfo_t details;
    if (send(caught.socket, &caught.request, 1, MSG_NOSIGNAL) == 1) {
        TEMP_FAILURE_RETRY(
            waitid(P_PID, (id_t)caught.server, &details, WSTOPPED | WEXITED | WNOWAIT));
    }
    double start = clock_now();
    stop_self();
    clock_put_back(clock_now() - start);
    kill(caught.server, SIGCONT);
    errno = saved_errno;
}
/* NOLINTEND(bugprone-signal-handler) */

void suspend_catch(pid_t server, int socket, char request) {
    struct sigaction action;
    if (sigaction(SIGTSTP, NULL, &action) == 0 && action.sa_handler != SIG_IGN) {
        caught.server = server;
        caught.socket = socket;
        caught.request = request;
        sigaction(SIGTSTP, &(struct sigaction){.sa_handler = on_stop, .sa_flags = SA_RESTART},
                  NULL);
    }
}

void suspend_release(pid_t server) {
    if (server == caught.server) {
        signal(SIGTSTP, SIG_DFL);
        caught.server = 0;
    }
}

/* A process may fork while the others are being stopped. */
static void stop_descendants(void) {
    size_t before = 0;
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        size_t count = process_tree_signal(SIGSTOP, (pid_list){0});
        if (count == before) {
            break;
        }
        before = count;
    }
}

void suspend_all(pid_t parent) {
    stop_descendants();
    prctl(PR_SET_PDEATHSIG, SIGCONT);
    if (getppid() == parent) {
        raise(SIGSTOP);
    }
    /* Children go first, so that no parent finds one stopped. */
    struct arena arena = {0};
    pid_list stopped = process_tree_descendants(&arena, (pid_list){0});
    for (size_t i = stopped.count; i-- > 0;) {
        kill(stopped.items[i], SIGCONT);
    }
    arena_destroy(&arena);
}
