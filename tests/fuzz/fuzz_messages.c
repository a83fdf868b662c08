/* The readers of CDash's settings and answers, and of what tare's own parts leave each other. */
#include "base/text.h"
#include "engine/slurm/greeting.h"
#include "engine/slurm/line.h"
#include "fuzz.h"
#include "measure/gpu/probes.h"
#include "report/cdash/answer.h"
#include "report/cdash/cdash.h"
#include "report/secret.h"
#include "store/coverage.h"

void fuzz_cdash_config(const struct input *input) {
    struct cdash_config config;
    if (cdash_read_config(input->arena, "/", "/build", &config, input->err)) {
        REQUIRE(!config.url || (!config.unsure && cdash_hide_secrets(input->arena, config.url)));
    }
    const char *token = NULL;
    if (secret_find_token(input->arena, "/token", &token, input->err)) {
        REQUIRE(token[0] && !strpbrk(token, "\r\n "));
    }
}

/* The message is one line, and can be shown without the token. */
void fuzz_cdash_answer(const struct input *input) {
    struct cdash_answer answer = cdash_read_answer(input->arena, input->text);
    REQUIRE(answer.is_cdash || (!answer.status && !answer.build_id));
    if (answer.message) {
        const char *shown =
            secret_hide_all(input->arena, answer.message, "T0KEN", "http://u:PA55@host/");
        REQUIRE(!strpbrk(shown, "\r\n") && !strstr(shown, "T0KEN") && !strstr(shown, "PA55"));
    }
}

void fuzz_stored_coverage(const struct input *input) {
    struct coverage coverage = {0};
    if (coverage_read(&coverage, FUZZ_FILE, input->err)) {
        coverage_sort(&coverage);
        REQUIRE(coverage_write(&coverage, "/copy", input->err));
    }
    coverage_destroy(&coverage);
}

void fuzz_journal(const struct input *input) {
    struct gpu_tally tally = {.arena = input->arena};
    if (probes_read(FUZZ_FILE, &tally, input->err)) {
        struct gpu_usage usage = gpu_tally_usage(&tally);
        REQUIRE(!usage.profiler == !gpu_nanoseconds(&usage));
        for (size_t i = 0; i < usage.kernels.count; i++) {
            REQUIRE(text_is_utf8(slice_of(usage.kernels.items[i].name)));
        }
    }
    gpu_tally_destroy(&tally);
}

/* Whatever a prologue prints first, a line that follows arrives whole. */
void fuzz_slurm_lines(const struct input *input) {
    struct line_reader reader = {0};
    buffer_append(&reader.bytes, input->bytes.data, input->bytes.length);
    buffer_put(&reader.bytes, '\n');
    line_write(&reader.bytes, (struct line){TOPIC_RESULT, 7, input->bytes});
    struct line last = {0};
    for (struct line line; line_take(&reader, &line); last = line) {
        line_strings(input->arena, line.payload);
    }
    REQUIRE(last.topic == TOPIC_RESULT && last.tag == 7);
    REQUIRE(last.payload.length == input->bytes.length &&
            memcmp(last.payload.data, input->bytes.data, input->bytes.length) == 0);
    buffer_destroy(&reader.bytes);
}

/* What was read can be written, and reads the same again. */
void fuzz_slurm_greetings(const struct input *input) {
    struct buffer payload = {0};
    struct greeting greeting = greeting_read(input->arena, input->bytes);
    greeting_write(&greeting, &payload);
    REQUIRE(greeting_read(input->arena, buffer_slice(&payload)).paths.count ==
            greeting.paths.count);
    payload.length = 0;
    struct reply reply = greeting_read_reply(input->arena, input->bytes);
    greeting_write_reply(&reply, &payload);
    REQUIRE(greeting_read_reply(input->arena, buffer_slice(&payload)).gpus.count ==
            reply.gpus.count);
    buffer_destroy(&payload);
}
