/* Stands in for srun and the worker that it starts: every job passes after ten seconds, and no
 * process is started. tare's side of it is all real. */
#include "engine/slurm/greeting.h"
#include "os/clock.h"
#include "os/file.h"
#include "process/channel.h"

#include <math.h>
#include <poll.h>
#include <unistd.h>

static const double TEST_SECONDS = 10;

struct pending {
    size_t tag;
    double due;
};

int main(void) {
    struct arena arena = {0};
    struct line_reader reader = {0};
    struct buffer reply = {0};
    struct buffer result = {0};
    struct buffer out = {0};
    LIST(struct pending) jobs = {0};
    struct usage usage = {.measured = true, .seconds = TEST_SECONDS, .peak_memory = 1 << 20};
    greeting_write_reply(&(struct reply){0}, &reply);
    channel_encode(&result, &(struct message){.kind = MESSAGE_RESULT,
                                              .result = {.exited = true, .usage = usage}});
    for (size_t next = 0; file_write_all(STDOUT_FILENO, buffer_slice(&out));) {
        out.length = 0;
        int wait = clock_poll_timeout(next < jobs.count ? jobs.items[next].due : INFINITY);
        if (poll(&(struct pollfd){.events = POLLIN}, 1, wait) > 0 &&
            line_receive(&reader, STDIN_FILENO) <= 0) {
            break;
        }
        for (struct line line; line_take(&reader, &line);) {
            if (line.topic == TOPIC_JOB) {
                LIST_PUSH(&arena, &jobs, (struct pending){line.tag, clock_now() + TEST_SECONDS});
            } else if (line.topic == TOPIC_HELLO || line.topic == TOPIC_PING) {
                line_write(&out, (struct line){line.topic, 0, buffer_slice(&reply)});
            } else {
                _exit(0);
            }
        }
        for (; next < jobs.count && jobs.items[next].due <= clock_now(); next++) {
            line_write(&out,
                       (struct line){TOPIC_RESULT, jobs.items[next].tag, buffer_slice(&result)});
        }
    }
    _exit(0);
}
