#include "os/interrupt.h"

#include "os/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

/* timeout(1) signals its child and then the child's group. That is one request, not two. */
static const double ECHO_SECONDS = 0.02;

static int wake[2];
static volatile sig_atomic_t count;
static volatile sig_atomic_t first;
static volatile sig_atomic_t was_typed;

static void on_signal(int number) {
    static double last_time;
    int saved_errno = errno;
    double now = clock_now(); // NOLINT(bugprone-signal-handler): clock_gettime() is safe here
    if (!count || number != first || now - last_time > ECHO_SECONDS) {
        first = count ? first : number;
        last_time = now;
        if (++count == 3) {
            _exit(128 + first);
        }
        ssize_t ignored = write(wake[1], "", 1);
        (void)ignored;
    }
    errno = saved_errno;
}

bool interrupt_catch(struct error *err) {
    if (wake[1]) {
        return true;
    }
    if (pipe2(wake, O_CLOEXEC | O_NONBLOCK) != 0) {
        return FAIL_ERRNO(err, "cannot make a pipe");
    }
    struct sigaction action = {.sa_handler = on_signal};
    sigemptyset(&action.sa_mask);
    sigaddset(&action.sa_mask, SIGINT);
    sigaddset(&action.sa_mask, SIGTERM);
    sigaddset(&action.sa_mask, SIGHUP);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* Under nohup a closed terminal is no reason to stop. */
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) {
        sigaction(SIGHUP, &action, NULL);
    }
    sigprocmask(SIG_UNBLOCK, &action.sa_mask, NULL);
    return true;
}

static void on_key(int number, siginfo_t *details, void *context) {
    (void)context;
    if (details->si_code == SI_KERNEL) {
        was_typed = true;
    } else {
        on_signal(number);
    }
}

void interrupt_leave_keys(void) {
    struct sigaction action;
    sigaction(SIGINT, NULL, &action);
    action.sa_sigaction = on_key;
    action.sa_flags |= SA_SIGINFO;
    sigaction(SIGINT, &action, NULL);
    signal(SIGQUIT, SIG_IGN);
}

void interrupt_heed_keys(void) {
    if (was_typed) {
        signal(SIGINT, SIG_DFL);
        raise(SIGINT);
    }
}

int interrupt_fd(void) {
    return wake[0];
}

int interrupt_count(void) {
    static int cleared;
    int now = count;
    char byte = 0;
    while (cleared < now && read(wake[0], &byte, 1) == 1) {
        cleared++;
    }
    return now;
}

int interrupt_signal(void) {
    return first;
}

void interrupt_die_of(int number) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
}
