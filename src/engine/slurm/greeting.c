#include "engine/slurm/greeting.h"

#include "os/file.h"
#include "os/host.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

const char *greeting_build(struct arena *arena, struct error *err) {
    struct buffer bytes = {0};
    bool ok = file_read(HOST_OWN_PROGRAM, (size_t)1 << 30, &bytes, err);
    const char *build = arena_format(arena, "%016" PRIx64, table_hash(buffer_slice(&bytes)));
    buffer_destroy(&bytes);
    return ok ? build : NULL;
}

/* A payload is a row of strings. A list is its length and then its items; "" stands for NULL. */

static void put_text(struct buffer *payload, const char *text) {
    buffer_add(payload, text ? text : "");
    buffer_put(payload, '\0');
}

static void put_number(struct buffer *payload, size_t number) {
    buffer_add_unsigned(payload, number);
    buffer_put(payload, '\0');
}

static void put_list(struct buffer *payload, string_list list) {
    put_number(payload, list.count);
    for (size_t i = 0; i < list.count; i++) {
        put_text(payload, list.items[i]);
    }
}

static string_list take_some(string_list *rest, size_t count) {
    string_list taken = {rest->items, count < rest->count ? count : rest->count};
    *rest = (string_list){taken.count ? rest->items + taken.count : rest->items,
                          rest->count - taken.count};
    return taken;
}

static const char *take_text(string_list *rest) {
    string_list taken = take_some(rest, 1);
    return taken.count && taken.items[0][0] ? taken.items[0] : NULL;
}

static unsigned take_number(string_list *rest) {
    const char *text = take_text(rest);
    return text ? (unsigned)strtoul(text, NULL, 10) : 0;
}

static string_list take_list(string_list *rest) {
    return take_some(rest, take_number(rest));
}

void greeting_write(const struct greeting *greeting, struct buffer *payload) {
    put_number(payload, greeting->wants_gpus);
    put_number(payload, greeting->gpus.tests_per_gpu);
    put_number(payload, (size_t)ceil(greeting->gpus.timeout_scale));
    put_list(payload, greeting->gpus.names);
    put_list(payload, greeting->paths);
}

struct greeting greeting_read(struct arena *arena, struct slice payload) {
    string_list rest = line_strings(arena, payload);
    struct greeting greeting = {.wants_gpus = take_number(&rest) != 0};
    greeting.gpus.tests_per_gpu = take_number(&rest);
    greeting.gpus.timeout_scale = take_number(&rest);
    greeting.gpus.names = take_list(&rest);
    greeting.paths = take_list(&rest);
    return greeting;
}

void greeting_write_reply(const struct reply *reply, struct buffer *payload) {
    put_text(payload, reply->unseen);
    put_text(payload, reply->why_no_gpus);
    for (size_t i = 0; i < reply->gpus.count; i++) {
        const struct device *gpu = &reply->gpus.items[i];
        put_text(payload, gpu->type);
        put_text(payload, gpu->id);
        put_text(payload, gpu->number);
        put_number(payload, gpu->slots);
        put_list(payload, gpu->visibility);
    }
}

struct reply greeting_read_reply(struct arena *arena, struct slice payload) {
    string_list rest = line_strings(arena, payload);
    struct reply reply = {.unseen = take_text(&rest)};
    reply.why_no_gpus = take_text(&rest);
    while (rest.count) {
        struct device gpu = {.type = take_text(&rest), .is_found = true};
        gpu.id = take_text(&rest);
        gpu.number = take_text(&rest);
        gpu.slots = take_number(&rest);
        gpu.visibility = take_list(&rest);
        LIST_PUSH(arena, &reply.gpus, gpu);
    }
    return reply;
}
