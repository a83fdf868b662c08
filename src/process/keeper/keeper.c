#include "process/keeper/keeper.h"

#include "os/own_memory.h"
#include "os/process_tree.h"
#include "process/keeper/attempt.h"
#include "process/keeper/launch.h"

#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <unistd.h>

enum {
    LARGE_PEAK = 3 << 20,
    MOST_GROWTH = 1 << 20,
};

static const double LEFTOVER_GRACE = 0.25;

static bool leave_terminal(void) {
    int nothing = open("/dev/null", O_RDWR);
    bool ok = nothing >= 0 && setsid() > 0 && dup2(nothing, STDIN_FILENO) >= 0 &&
              dup2(nothing, STDOUT_FILENO) >= 0;
    close(nothing);
    return ok;
}

/* An order that comes between jobs was meant for the one before, and is dropped. */
static bool await_job(struct channel *channel, struct arena *arena, struct message *message) {
    for (;;) {
        while (channel_take(channel, arena, message)) {
            if (message->kind == MESSAGE_JOB) {
                return true;
            }
        }
        /* A blocked read() would also be woken, in vain, when the runner reads the result. */
        poll(&(struct pollfd){.fd = channel->fd, .events = POLLIN}, 1, -1);
        if (!channel_receive(channel)) {
            return false;
        }
    }
}

/* What it cannot shed would count as the memory of every later test, so then it makes way. */
static bool stays_grown(uint64_t first_peak) {
    if (own_memory_peak() <= LARGE_PEAK) {
        return false;
    }
    own_memory_shed();
    /* The way to the next start brings pages back. */
    own_memory_note_growth();
    return own_memory_peak() > first_peak + MOST_GROWTH;
}

static void serve(struct watch *watch, bool on_terminal) {
    struct arena arena = {0};
    struct message request;
    uint64_t first_peak = own_memory_peak();
    while (await_job(&watch->channel, &arena, &request)) {
        struct message reply = {.kind = MESSAGE_RESULT};
        reply.result = attempt_run(watch, &arena, &request.job);
        /* The records of a batch leave a larger heap, which cannot be shed. */
        reply.retires = on_terminal || watch->has_children || reply.result.cases.count ||
                        stays_grown(first_peak);
        if (watch->channel.fd < 0 || !channel_send(&watch->channel, &reply) || reply.retires) {
            break;
        }
        watch_close_pipes(watch);
        arena_reset(&arena);
    }
    arena_destroy(&arena);
}

/** Drops what the leftovers print, so that they never block, until they or the run end. */
static void retire(struct watch *watch, int lifeline) {
    channel_close(&watch->channel);
    watch->channel.fd = lifeline;
    watch->order = ORDER_NONE;
    while (watch->has_children && watch->order == ORDER_NONE) {
        watch_once(watch, INFINITY);
    }
    if (watch->has_children) {
        watch_end_all(watch, 0, LEFTOVER_GRACE);
    }
}

void keeper_main(int channel, int lifeline, bool on_terminal) {
    /* With a name that `pkill tare` does not match, it lives to clean up. */
    process_tree_adopt_orphans("test-keeper");
    struct watch watch = {
        .channel = {.fd = channel},
        .child_events = process_tree_child_events(),
        .pipes = {-1, -1},
    };
    if (watch.child_events < 0 || !(on_terminal || leave_terminal())) {
        _exit(1);
    }
    serve(&watch, on_terminal);
    retire(&watch, lifeline);
    _exit(0);
}
