#include "process/channel.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    RECEIVE_SIZE = 32 * 1024
};

/* One walk over a message serves both ways: it writes to `out`, or, with none, reads from `in`.
 * A struct travels as its bytes, followed by whatever its pointers lead to. */
struct wire {
    struct buffer *out;
    struct slice in;
    struct arena *arena;
};

static void move_bytes(struct wire *wire, void *bytes, size_t count) {
    if (!count) {
        return;
    }
    if (wire->out) {
        buffer_append(wire->out, bytes, count);
    } else if (count > wire->in.length) {
        abort();
    } else {
        memcpy(bytes, wire->in.data, count);
        wire->in = slice_from(wire->in, count);
    }
}

/** Moves an array whose length has been moved, and returns where it now is. */
static void *move_array(struct wire *wire, const void *items, size_t size) {
    void *place = wire->out ? (void *)items : arena_alloc(wire->arena, size + 1);
    move_bytes(wire, place, size);
    return place;
}

#define MOVE_ITEMS(wire, list)                                                                     \
    ((list).items = move_array((wire), (list).items, (list).count * sizeof *(list).items))

/* A pointer that was read is only good for telling whether it was NULL. */
static void move_string(struct wire *wire, const char **string) {
    if (*string) {
        size_t length = wire->out ? strlen(*string) : 0;
        move_bytes(wire, &length, sizeof length);
        *string = move_array(wire, *string, length);
    }
}

static void move_strings(struct wire *wire, string_list *strings) {
    MOVE_ITEMS(wire, *strings);
    for (size_t i = 0; i < strings->count; i++) {
        move_string(wire, &strings->items[i]);
    }
}

static void move_attachments(struct wire *wire, attachment_list *attachments) {
    MOVE_ITEMS(wire, *attachments);
    for (size_t i = 0; i < attachments->count; i++) {
        move_string(wire, &attachments->items[i].name);
        move_string(wire, &attachments->items[i].path);
        move_string(wire, &attachments->items[i].type);
    }
}

static void move_step(struct wire *wire, struct step *step) {
    move_string(wire, &step->origin);
    move_string(wire, &step->file);
    step->content.data = move_array(wire, step->content.data, step->content.length);
    move_strings(wire, &step->launcher);
    move_strings(wire, &step->command);
    move_string(wire, &step->folder);
    move_strings(wire, &step->environment);
    move_strings(wire, &step->required_files);
    move_strings(wire, &step->program_folders);
    move_strings(wire, &step->expect.code_names);
    MOVE_ITEMS(wire, step->expect.patterns);
    for (size_t i = 0; i < step->expect.patterns.count; i++) {
        move_string(wire, &step->expect.patterns.items[i].source);
        move_string(wire, &step->expect.patterns.items[i].origin);
    }
    move_string(wire, &step->expect.origin);
    MOVE_ITEMS(wire, step->budgets);
    for (size_t i = 0; i < step->budgets.count; i++) {
        move_string(wire, &step->budgets.items[i].subject);
        move_string(wire, &step->budgets.items[i].origin);
    }
}

static void move_job(struct wire *wire, struct job *job) {
    move_bytes(wire, job, sizeof *job);
    MOVE_ITEMS(wire, job->steps);
    for (size_t i = 0; i < job->steps.count; i++) {
        move_step(wire, &job->steps.items[i]);
    }
    move_strings(wire, &job->suite_environment);
    move_strings(wire, &job->run_environment);
    move_strings(wire, &job->node_environment);
    move_strings(wire, &job->wrapper);
    move_string(wire, &job->instruments.sanitizer);
    move_string(wire, &job->instruments.memcheck);
    move_string(wire, &job->instruments.profile);
    move_string(wire, &job->profiler);
    move_attachments(wire, &job->attachments);
    move_string(wire, &job->output_folder);
    move_string(wire, &job->output_name);
}

static void move_extras(struct wire *wire, struct result *result) {
    MOVE_ITEMS(wire, result->measurements);
    for (size_t i = 0; i < result->measurements.count; i++) {
        move_string(wire, &result->measurements.items[i].name);
        move_string(wire, &result->measurements.items[i].type);
        move_string(wire, &result->measurements.items[i].value);
    }
    MOVE_ITEMS(wire, result->defects);
    for (size_t i = 0; i < result->defects.count; i++) {
        move_string(wire, &result->defects.items[i].kind);
    }
    move_attachments(wire, &result->attachments);
    move_strings(wire, &result->notes);
    MOVE_ITEMS(wire, result->timeline);
    move_string(wire, &result->gpu.profiler);
    MOVE_ITEMS(wire, result->gpu.kernels);
    for (size_t i = 0; i < result->gpu.kernels.count; i++) {
        move_string(wire, &result->gpu.kernels.items[i].name);
    }
}

static void move_result(struct wire *wire, struct result *result) {
    move_bytes(wire, result, sizeof *result);
    move_string(wire, &result->id);
    move_string(wire, &result->suite);
    move_string(wire, &result->reason);
    move_string(wire, &result->cause.subject);
    move_string(wire, &result->cause.test);
    move_string(wire, &result->cause.origin);
    move_string(wire, &result->cause.tool);
    move_string(wire, &result->cause.actual);
    move_string(wire, &result->cause.expected);
    move_string(wire, &result->cause.remark);
    result->output.data = move_array(wire, result->output.data, result->output.length);
    move_string(wire, &result->output_file);
    move_strings(wire, &result->leftovers);
    move_strings(wire, &result->unmatched);
    move_string(wire, &result->rerun);
    move_string(wire, &result->host);
    move_strings(wire, &result->labels);
    move_strings(wire, &result->command);
    move_string(wire, &result->cwd);
    move_extras(wire, result);
}

static void move_message(struct wire *wire, struct message *message) {
    move_bytes(wire, &message->kind, sizeof message->kind);
    if (message->kind == MESSAGE_JOB) {
        move_job(wire, &message->job);
    } else if (message->kind == MESSAGE_RESULT) {
        move_result(wire, &message->result);
        move_bytes(wire, &message->retires, sizeof message->retires);
    }
}

void channel_encode(struct buffer *out, const struct message *message) {
    struct message copy = *message;
    move_message(&(struct wire){.out = out}, &copy);
}

void channel_decode(struct slice bytes, struct arena *arena, struct message *message) {
    *message = (struct message){0};
    move_message(&(struct wire){.in = bytes, .arena = arena}, message);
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
