#include "engine/hooks.h"

#include "base/shell.h"
#include "base/text.h"
#include "os/interrupt.h"

static bool run_step(struct hooks *hooks, const struct step *step, const char *kind) {
    struct arena arena = {0};
    struct result result = pool_run_step(hooks->pool, &arena, step, 0);
    struct buffer text = {0};
    shell_quote_all(&text, step->command);
    bool failed = status_fails(result.status);
    hooks->stream->run.incomplete |= result.cause.kind == CAUSE_NO_ROOM;
    if (failed) {
        buffer_format(&text, " failed: %s", result.reason);
    }
    struct slice output = text_trim(result.output);
    if (output.length) {
        buffer_format(&text, "%s\n%.*s", failed ? "" : " printed:", (int)output.length,
                      output.data);
    }
    if (failed || output.length) {
        stream_say(hooks->stream, failed ? EVENT_PROBLEM : EVENT_NOTE, "the %s command %s", kind,
                   buffer_string(&text));
    }
    buffer_destroy(&text);
    arena_destroy(&arena);
    return !failed;
}

static bool run_steps(struct hooks *hooks, step_list steps, const char *kind, int most_interrupts) {
    for (size_t i = 0; i < steps.count; i++) {
        if (interrupt_count() > most_interrupts || !run_step(hooks, &steps.items[i], kind)) {
            return false;
        }
    }
    return true;
}

bool hooks_run_before(struct hooks *hooks, test_list tests) {
    for (size_t i = 0; i < tests.count; i++) {
        const struct suite *suite = tests.items[i]->suite;
        if (i > 0 && suite == tests.items[i - 1]->suite) {
            continue;
        }
        if (!run_steps(hooks, suite->before, "pre-test", 0)) {
            return false;
        }
        LIST_PUSH(&hooks->stream->arena, &hooks->begun, suite);
    }
    return true;
}

void hooks_count_as_begun(struct hooks *hooks, test_list tests) {
    for (size_t i = 0; i < tests.count; i++) {
        bool is_begun = false;
        for (size_t j = 0; j < hooks->begun.count; j++) {
            is_begun = is_begun || hooks->begun.items[j] == tests.items[i]->suite;
        }
        if (!is_begun) {
            LIST_PUSH(&hooks->stream->arena, &hooks->begun, tests.items[i]->suite);
        }
    }
}

void hooks_run_after(struct hooks *hooks) {
    for (size_t i = 0; i < hooks->begun.count; i++) {
        run_steps(hooks, hooks->begun.items[i]->after, "post-test", 1);
    }
}
