/* Messages over a stream socket, between the pool and a keeper; Slurm workers send the same bytes
 * their own way. Both ends are the same build of tare. */
#pragma once

#include "base/field.h"
#include "process/job.h"

struct channel {
    int fd;
    struct buffer received;
    struct buffer sending;
};

/** The table of those members of `struct message` that this kind carries. */
const struct field *message_fields(enum message_kind kind);

/* A message as bytes, for another kind of stream. The bytes must be just those that were written.
 */
void channel_encode(struct buffer *out, const struct message *message);
void channel_decode(struct slice bytes, struct arena *arena, struct message *message);

/** Returns false if the other end is gone. */
bool channel_send(struct channel *channel, const struct message *message);

/** Reads what has arrived, and blocks if nothing has. Returns false if the other end is gone. */
bool channel_receive(struct channel *channel);

/** Takes the next message, into `arena`, if the whole of it has been received. */
bool channel_take(struct channel *channel, struct arena *arena, struct message *message);

void channel_close(struct channel *channel);
