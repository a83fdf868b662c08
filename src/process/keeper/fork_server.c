#include "process/keeper/fork_server.h"

#include "os/clock.h"
#include "os/process_tree.h"
#include "os/suspend.h"
#include "process/keeper/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static const double STRAY_PATIENCE = 1;

/** What the runner asks for, in one byte. */
enum server_request {
    REQUEST_KEEPER,
    REQUEST_KEEPER_ON_TERMINAL,
    REQUEST_SUSPEND,
};

/** The answer to a request: an errno value, and with 0 a descriptor. */
struct reply {
    int cause;
    struct iovec data;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    struct msghdr header;
};

static void reply_init(struct reply *reply) {
    memset(reply, 0, sizeof *reply);
    reply->data = (struct iovec){&reply->cause, sizeof reply->cause};
    reply->header.msg_iov = &reply->data;
    reply->header.msg_iovlen = 1;
    reply->header.msg_control = reply->control;
    reply->header.msg_controllen = sizeof reply->control;
}

struct server_state {
    struct arena arena;
    int socket; /**< -1 once the runner is gone. */
    int lifeline;
    int child_events;
    pid_list keepers;
    size_t capacity;
    double strays_deadline; /**< While processes of a dead keeper may be left: when to give up. */
};

static void add_keeper(struct server_state *state, pid_t pid) {
    /* The list shrinks too, so it is pushed to only when it is longer than it has ever been. */
    if (state->keepers.count < state->capacity) {
        state->keepers.items[state->keepers.count++] = pid;
    } else {
        LIST_PUSH(&state->arena, &state->keepers, pid);
        state->capacity++;
    }
}

static void answer_request(struct server_state *state, bool on_terminal) {
    int ends[2] = {-1, -1};
    pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
    if (pid == 0) {
        close(ends[0]);
        close(state->socket);
        close(state->child_events);
        keeper_main(ends[1], state->lifeline, on_terminal);
    }
    struct reply reply;
    reply_init(&reply);
    if (pid < 0) {
        reply.cause = errno;
        reply.header.msg_controllen = 0;
    } else {
        struct cmsghdr *rights = CMSG_FIRSTHDR(&reply.header);
        rights->cmsg_level = SOL_SOCKET;
        rights->cmsg_type = SCM_RIGHTS;
        rights->cmsg_len = CMSG_LEN(sizeof(int));
        memcpy(CMSG_DATA(rights), &ends[0], sizeof(int));
        add_keeper(state, pid);
    }
    if (sendmsg(state->socket, &reply.header, MSG_NOSIGNAL) < 0) {
        shutdown(state->socket, SHUT_RDWR);
    }
    close(ends[0]);
    close(ends[1]);
}

static void reap(struct server_state *state) {
    process_tree_clear_child_events(state->child_events);
    int status = 0;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0;) {
        /* A test can stop its parent, and a keeper that is stopped keeps no clock. */
        if (WIFSTOPPED(status)) {
            kill(pid, SIGCONT);
            continue;
        }
        for (size_t i = 0; i < state->keepers.count; i++) {
            if (state->keepers.items[i] == pid) {
                state->keepers.items[i] = state->keepers.items[--state->keepers.count];
                state->strays_deadline =
                    status ? clock_now() + STRAY_PATIENCE : state->strays_deadline;
            }
        }
    }
}

static _Noreturn void fork_server_main(int socket, int lifeline, bool hands_down) {
    for (int number = 1; number < NSIG; number++) {
        if (!hands_down || (number != SIGHUP && number != SIGINT && number != SIGQUIT)) {
            sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        }
    }
    pid_t runner = getppid();
    setpgid(0, 0);
    process_tree_adopt_orphans("test-forkserver");
    if (!hands_down) {
        process_tree_close_others(socket, lifeline);
    }
    struct server_state state = {
        .socket = socket, .lifeline = lifeline, .child_events = process_tree_child_events()};
    while (state.socket >= 0 || state.keepers.count || state.strays_deadline > 0) {
        struct pollfd polled[] = {{.fd = state.child_events, .events = POLLIN},
                                  {.fd = state.socket, .events = POLLIN}};
        poll(polled, 2,
             clock_poll_timeout(state.strays_deadline > 0 ? state.strays_deadline : INFINITY));
        char request = 0;
        bool is_asked = polled[1].revents && recv(state.socket, &request, 1, 0) > 0;
        if (is_asked && request == REQUEST_SUSPEND) {
            suspend_all(runner);
        } else if (is_asked) {
            answer_request(&state, request == REQUEST_KEEPER_ON_TERMINAL);
        } else if (polled[1].revents) {
            close(state.socket);
            state.socket = -1;
        }
        reap(&state);
        if (state.strays_deadline > 0 && (!process_tree_signal(SIGKILL, state.keepers) ||
                                          clock_now() >= state.strays_deadline)) {
            state.strays_deadline = 0;
        }
    }
    _exit(0);
}

bool fork_server_start(struct fork_server *server, bool hands_down, struct error *err) {
    int sockets[2];
    int lifeline[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0 ||
        pipe2(lifeline, O_CLOEXEC) != 0) {
        return FAIL_ERRNO(err, "cannot make a socket");
    }
    /* The fork server and the keepers leave every signal blocked: only the runner decides to stop.
     */
    sigset_t all;
    sigset_t before;
    clock_share();
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    *server = (struct fork_server){fork(), sockets[0], lifeline[1]};
    if (server->pid == 0) {
        close(sockets[0]);
        close(lifeline[1]);
        fork_server_main(sockets[1], lifeline[0], hands_down);
    }
    bool ok = server->pid > 0 || FAIL_ERRNO(err, "cannot start a process");
    sigprocmask(SIG_SETMASK, &before, NULL);
    close(sockets[1]);
    close(lifeline[0]);
    return ok;
}

int fork_server_make_keeper(struct fork_server *server, bool on_terminal, struct error *err) {
    struct reply reply;
    reply_init(&reply);
    char request = on_terminal ? REQUEST_KEEPER_ON_TERMINAL : REQUEST_KEEPER;
    ssize_t count = send(server->socket, &request, 1, MSG_NOSIGNAL);
    if (count > 0) {
        count = TEMP_FAILURE_RETRY(recvmsg(server->socket, &reply.header, MSG_CMSG_CLOEXEC));
    }
    struct cmsghdr *rights = count > 0 ? CMSG_FIRSTHDR(&reply.header) : NULL;
    int fd = -1;
    if (rights) {
        memcpy(&fd, CMSG_DATA(rights), sizeof fd);
    } else if (count <= 0) {
        error_set(err, "cannot start a process to run it: tare's helper process was killed");
    } else {
        error_set(err, "cannot start a process to run it: %s; try a lower -j",
                  strerror(reply.cause ? reply.cause : EMFILE));
    }
    return fd;
}

void fork_server_follow_stops(struct fork_server *server, bool follows) {
    if (follows) {
        suspend_catch(server->pid, server->socket, REQUEST_SUSPEND);
    } else {
        suspend_release(server->pid);
    }
}

void fork_server_stop(struct fork_server *server) {
    suspend_release(server->pid);
    close(server->socket);
    close(server->lifeline);
    TEMP_FAILURE_RETRY(waitpid(server->pid, NULL, 0));
}
