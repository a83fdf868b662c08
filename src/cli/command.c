#include "cli/command.h"

#include "os/file.h"
#include "os/interrupt.h"
#include "report/cdash/cdash.h"
#include "report/screen.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

static void say(const char *label, const char *message) {
    struct arena arena = {0};
    struct screen screen;
    struct error nowhere_to_say;
    screen_init(&screen, STDERR_FILENO, COLOUR_NEVER);
    screen_print(&screen, INK_PLAIN, "tare: %s", label);
    /* It may quote a word of the command line, or a line of a file, that holds an address. */
    screen_quote_message(&screen, cdash_hide_secrets(&arena, message));
    arena_destroy(&arena);
    screen_flush(&screen, &nowhere_to_say);
    screen_destroy(&screen);
}

int command_fail(const char *message) {
    say("", message);
    return interrupt_signal() ? EXIT_SIGNAL_BASE + interrupt_signal() : EXIT_CANNOT;
}

void command_tell(const char *message) {
    say("", message);
}

void command_warn(const char *message) {
    say("warning: ", message);
}

void command_warn_all(string_list messages) {
    for (size_t i = 0; i < messages.count; i++) {
        command_warn(messages.items[i]);
    }
}

int command_print(struct buffer *text) {
    int code = EXIT_ALL_WELL;
    if (!file_write_all(STDOUT_FILENO, buffer_slice(text))) {
        bool reader_left = errno == EPIPE;
        struct error err;
        error_set_errno(&err, "cannot write to standard output");
        /* `tare list | head` deserves no message. */
        code = reader_left ? EXIT_SIGNAL_BASE + SIGPIPE : command_fail(err.message);
    }
    buffer_destroy(text);
    return code;
}

int command_conclude(const struct stream *stream) {
    const struct run *run = &stream->run;
    int code = run_has_passed(run) ? EXIT_ALL_WELL : EXIT_TEST_FAILED;
    if (code == EXIT_ALL_WELL && run->bench &&
        comparisons_count(run->comparisons, TREND_INCONCLUSIVE)) {
        code = (int)run->bench->inconclusive_exit;
    }
    /* Such as tests that cannot be read, or a submission that is not accepted. */
    for (size_t i = 0; i < run->stages.count; i++) {
        const struct stage *stage = run->stages.items[i];
        bool is_tares = stage->kind != STAGE_PREPARE && stage->kind != STAGE_FOLLOW_UP;
        if (is_tares && stage->result.status == STATUS_ERROR) {
            code = command_fail(stage->result.reason ? stage->result.reason : stage->name);
        }
    }
    for (size_t i = 0; i < run->problems.count; i++) {
        code = command_fail(run->problems.items[i]);
    }
    for (size_t i = 0; i < stream->unheard.count; i++) {
        code = command_fail(stream->unheard.items[i]);
    }
    /* A replay of an interrupted run was not itself interrupted. */
    return run->signal && interrupt_signal() ? EXIT_SIGNAL_BASE + run->signal : code;
}
