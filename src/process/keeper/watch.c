#include "process/keeper/watch.h"

#include "measure/usage/usage.h"
#include "os/clock.h"
#include "os/process_tree.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static const double EXIT_PATIENCE = 0.01;
/* With no runner nobody waits for a tidy end, and people expect the machine to be free at once. */
static const double ABANDONED_GRACE = 0.25;
/* A process that is stuck in a driver survives SIGKILL, and must not hold up the run. */
static const double KILL_PATIENCE = 5;
static const double KILL_INTERVAL = 0.05;

static void reap(struct watch *watch) {
    process_tree_clear_child_events(watch->child_events);
    for (;;) {
        int status = 0;
        struct rusage usage;
        pid_t pid = wait4(-1, &status, WNOHANG | (watch->on_terminal ? WUNTRACED : 0), &usage);
        if (pid <= 0) {
            watch->has_children = pid == 0;
            return;
        }
        if (WIFSTOPPED(status)) {
            /* No shell knows of this process, so after Ctrl-Z nobody else could wake it. */
            kill(-pid, SIGCONT);
            continue;
        }
        usage_add(&watch->usage, &usage);
        if (pid == watch->program) {
            watch->program = 0;
            watch->program_status = status;
            watch->program_end = clock_now();
        }
    }
}

static void raise_order(struct watch *watch, enum order order) {
    watch->order = order > watch->order ? order : watch->order;
}

/** Returns whether there were any. */
static bool take_orders(struct watch *watch) {
    struct arena arena = {0};
    struct message message;
    bool any = false;
    while (channel_take(&watch->channel, &arena, &message)) {
        raise_order(watch, message.kind == MESSAGE_KILL ? ORDER_KILL : ORDER_CANCEL);
        any = true;
    }
    arena_destroy(&arena);
    return any;
}

static void read_pipe(struct watch *watch, enum capture_stream stream) {
    static char bytes[64 * 1024];
    ssize_t count = read(watch->pipes[stream], bytes, sizeof bytes);
    if (count > 0 && watch->capture) {
        capture_add(watch->capture, stream, (struct slice){bytes, (size_t)count});
    } else if (count == 0 || (count < 0 && errno != EINTR)) {
        close(watch->pipes[stream]);
        watch->pipes[stream] = -1;
    }
}

/** Returns whether there was output to read. */
static bool poll_once(struct watch *watch, double deadline) {
    struct pollfd polled[] = {
        {.fd = watch->pipes[CAPTURE_OUT], .events = POLLIN},
        {.fd = watch->pipes[CAPTURE_ERR], .events = POLLIN},
        {.fd = watch->child_events, .events = POLLIN},
        {.fd = watch->channel.fd, .events = POLLIN},
    };
    /* An order may have come in one piece with the job. */
    int timeout = take_orders(watch) ? 0 : clock_poll_timeout(deadline);
    if (poll(polled, sizeof polled / sizeof *polled, timeout) <= 0) {
        return false;
    }
    if (polled[2].revents) {
        reap(watch);
    }
    for (enum capture_stream stream = 0; stream < CAPTURE_STREAMS; stream++) {
        if (polled[stream].revents) {
            read_pipe(watch, stream);
        }
    }
    if (polled[3].revents && !channel_receive(&watch->channel)) {
        channel_close(&watch->channel);
        raise_order(watch, ORDER_ABANDON);
    }
    take_orders(watch);
    return polled[CAPTURE_OUT].revents || polled[CAPTURE_ERR].revents;
}

void watch_once(struct watch *watch, double deadline) {
    poll_once(watch, deadline);
}

void watch_drain(struct watch *watch, double patience) {
    /* What the program wrote is in the pipes, which hold 1 MiB at most. That much is read however
     * late this process gets its turn; the clock only limits the wait for others. */
    int sure_reads = 32;
    double deadline = clock_now() + patience;
    while (watch->pipes[CAPTURE_OUT] >= 0 || watch->pipes[CAPTURE_ERR] >= 0) {
        bool had_output = poll_once(watch, deadline);
        sure_reads -= had_output && sure_reads > 0;
        if (!(had_output && sure_reads > 0) && clock_now() >= deadline) {
            break;
        }
    }
    /* A child that closed the pipes just now is most likely on its way out. */
    deadline = clock_now() + EXIT_PATIENCE;
    while (watch->has_children && clock_now() < deadline) {
        poll_once(watch, deadline);
    }
}

void watch_end_all(struct watch *watch, int signal, double grace) {
    if (signal && watch->program) {
        kill(watch->program, signal);
    } else {
        process_tree_signal(SIGTERM, (pid_list){0});
    }
    process_tree_signal(SIGCONT, (pid_list){0});
    double start = clock_now();
    while (watch->has_children && watch->order != ORDER_KILL) {
        bool hurries = watch->order == ORDER_ABANDON && !watch->keeps_grace;
        grace = hurries && grace > ABANDONED_GRACE ? ABANDONED_GRACE : grace;
        if (clock_now() >= start + grace) {
            break;
        }
        poll_once(watch, start + grace);
    }
    double deadline = clock_now() + KILL_PATIENCE;
    while (watch->has_children && clock_now() < deadline) {
        process_tree_signal(SIGKILL, (pid_list){0});
        poll_once(watch, clock_now() + KILL_INTERVAL);
    }
}

void watch_close_pipes(struct watch *watch) {
    for (enum capture_stream stream = 0; stream < CAPTURE_STREAMS; stream++) {
        if (watch->pipes[stream] >= 0) {
            close(watch->pipes[stream]);
            watch->pipes[stream] = -1;
        }
    }
}
