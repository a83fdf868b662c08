/* Holding and searching output, however it arrives. */
#include "os/file.h"
#include "os/watchdog.h"
#include "process/keeper/capture.h"
#include "unit.h"

/** ctest's line ends, stated simply. */
static const char *tidy(struct arena *arena, struct slice raw) {
    struct buffer text = {0};
    for (size_t i = 0; i < raw.length; i++) {
        bool ends_line = raw.data[i] == '\n' || raw.data[i] == '\0';
        while (ends_line && text.length && text.data[text.length - 1] == '\r') {
            text.length--;
        }
        buffer_append(&text, ends_line ? "\n" : &raw.data[i], 1);
    }
    buffer_add(&text, text.length && text.data[text.length - 1] != '\n' ? "\n" : "");
    return buffer_finish(&text, arena);
}

UNIT(patterns_see_the_same_lines_however_the_output_is_cut) {
    for (uint64_t round = 0; round < 2000; round++, arena_reset(arena)) {
        uint64_t seed = round;
        char bytes[12];
        struct slice raw = {bytes, random_below(&seed, sizeof bytes)};
        for (size_t i = 0; i < raw.length; i++) {
            bytes[i] = "ab\n\r"[random_below(&seed, round % 2 ? 3 : 5)];
        }
        struct pattern whole = {arena_format(arena, "^%s$", tidy(arena, raw)), REGEX_CMAKE,
                                PATTERN_PASS, NULL};
        struct step step = {.expect.patterns = {&whole, 1}};
        struct job job = {.output_folder = file_temporary_folder()};
        struct capture capture;
        capture_init(&capture, &job);
        capture_begin_step(&capture, &step);
        for (size_t sent = 0, count = 0; sent < raw.length; sent += count) {
            count = 1 + random_below(&seed, raw.length - sent);
            capture_add(&capture, CAPTURE_OUT, (struct slice){bytes + sent, count});
        }
        capture_seal(&capture);
        assert_int_equal(capture_search(&capture, &whole), REGEX_FOUND);
        capture_end_step(&capture);
        struct result result = {0};
        capture_report(&capture, arena, &result);
        assert_int_equal(result.output.length, raw.length);
        assert_int_equal(memcmp(result.output.data, bytes, raw.length), 0);
        capture_destroy(&capture);
    }
}

UNIT(a_spool_holds_what_a_buffer_would) {
    uint64_t seed = 3;
    struct buffer model = {0};
    struct spool spool;
    spool_init(&spool, file_temporary_folder(), NULL);
    for (int round = 0; round < 200; round++) {
        size_t count = random_below(&seed, 40000);
        struct slice bytes = {memset(arena_alloc(arena, count), round, count), count};
        spool_append(&spool, bytes);
        buffer_append(&model, bytes.data, bytes.length);
        if (round % 7 == 0) {
            model.length -= random_below(&seed, model.length / 4 + 1);
            spool_truncate(&spool, model.length);
        }
        size_t offset = random_below(&seed, model.length + 1);
        struct buffer read = {0};
        spool_read(&spool, offset, SIZE_MAX / 2, &read);
        assert_int_equal(read.length, model.length - offset);
        assert_int_equal(memcmp(buffer_string(&read), buffer_string(&model) + offset, read.length),
                         0);
        buffer_destroy(&read);
        if (round % 11 == 0) {
            assert_int_equal(memcmp(spool_view(&spool).data, model.data, model.length), 0);
        }
    }
    assert_true(spool_is_file(&spool) && !spool.error);
    spool_destroy(&spool);
    buffer_destroy(&model);
}

static void count_up(void *limit) {
    for (volatile uint64_t count = 0; count < *(uint64_t *)limit; count++) {
    }
}

UNIT(the_watchdog_abandons_endless_work_each_time) {
    for (int round = 0; round < 2; round++) {
        assert_false(watchdog_run(count_up, &(uint64_t){UINT64_MAX}, 0.01, (struct slice){0}));
        assert_true(watchdog_run(count_up, &(uint64_t){1000}, 10, (struct slice){0}));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(patterns_see_the_same_lines_however_the_output_is_cut),
        cmocka_unit_test(a_spool_holds_what_a_buffer_would),
        cmocka_unit_test(the_watchdog_abandons_endless_work_each_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
