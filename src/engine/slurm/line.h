/* Messages between tare and a worker, as lines: Slurm passes a task's output on by the line, and
 * a prologue or a login script may add lines of its own. The links and the worker call it. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"

#include <sys/types.h>

enum line_topic {
    TOPIC_HELLO = 'H', /**< The payload is strings, each ended by a NUL. */
    TOPIC_JOB = 'J',
    TOPIC_CANCEL = 'C',
    TOPIC_KILL = 'K',
    TOPIC_RESULT = 'R',
    TOPIC_PING = 'P', /**< Also its answer. */
    TOPIC_BYE = 'B',
    TOPIC_FOREIGN = '-', /**< Not tare's. The payload is the line. */
    TOPIC_DAMAGED = '!',
};

struct line {
    enum line_topic topic;
    size_t tag;
    struct slice payload;
};

/** The payload may hold any bytes. */
void line_write(struct buffer *out, struct line line);

/** Bytes as they arrive. A zeroed one is empty. */
struct line_reader {
    struct buffer bytes;
    size_t taken;
    size_t searched;
};

/** Reads what `fd` has, once. Returns as read() does. */
ssize_t line_receive(struct line_reader *reader, int fd);

/** Takes the next whole line. Its payload is valid until the reader next receives. */
bool line_take(struct line_reader *reader, struct line *line);

/** The strings of a payload, in `arena`. */
string_list line_strings(struct arena *arena, struct slice payload);
