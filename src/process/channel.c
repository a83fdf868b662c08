#include "process/channel.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    RECEIVE_SIZE = 32 * 1024
};

void channel_encode(struct buffer *out, const struct message *message) {
    buffer_put(out, (char)message->kind);
    fields_encode(out, message_fields(message->kind), message);
}

void channel_decode(struct slice bytes, struct arena *arena, struct message *message) {
    *message = (struct message){.kind = bytes.length ? (enum message_kind)bytes.data[0] : 0};
    bytes = slice_from(bytes, bytes.length > 0);
    fields_decode(&bytes, arena, message_fields(message->kind), message);
}

bool channel_send(struct channel *channel, const struct message *message) {
    struct buffer *frame = &channel->sending;
    size_t length = 0;
    frame->length = 0;
    buffer_append(frame, &length, sizeof length);
    channel_encode(frame, message);
    memcpy(frame->data, &frame->length, sizeof length);
    for (size_t sent = 0; sent < frame->length;) {
        ssize_t count = send(channel->fd, frame->data + sent, frame->length - sent, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR) {
            return false;
        }
        sent += count > 0 ? (size_t)count : 0;
    }
    return true;
}

bool channel_receive(struct channel *channel) {
    char bytes[RECEIVE_SIZE];
    ssize_t count = read(channel->fd, bytes, sizeof bytes);
    if (count > 0) {
        buffer_append(&channel->received, bytes, (size_t)count);
    }
    return count > 0 || (count < 0 && errno == EINTR);
}

bool channel_take(struct channel *channel, struct arena *arena, struct message *message) {
    struct buffer *received = &channel->received;
    size_t length = 0;
    if (received->length < sizeof length) {
        return false;
    }
    memcpy(&length, received->data, sizeof length);
    if (received->length < length) {
        return false;
    }
    struct slice frame = {received->data, length};
    channel_decode(slice_from(frame, sizeof length), arena, message);
    received->length -= length;
    memmove(received->data, received->data + length, received->length);
    return true;
}

void channel_close(struct channel *channel) {
    if (channel->fd >= 0) {
        close(channel->fd);
    }
    buffer_destroy(&channel->received);
    buffer_destroy(&channel->sending);
    channel->fd = -1;
}
