#include "report/ctest/verdict.h"

#include "base/buffer.h"
#include "base/signal_name.h"
#include "base/text.h"
#include "os/path_lookup.h"

#include <signal.h>

/* Only the first four have a status and a word of their own. */
static const struct {
    int signal;
    const char *text;
    const char *status;
    const char *word;
} signals[] = {
    {SIGSEGV, "Segmentation fault", "SEGFAULT", "SegFault"},
    {SIGILL, "Illegal instruction", "ILLEGAL", "Illegal"},
    {SIGINT, "User interrupt", "INTERRUPT", "Interrupt"},
    {SIGFPE, "Floating-point exception", "NUMERICAL", "Numerical"},
    {SIGBUS, .text = "Bus error"},
    {SIGABRT, .text = "Subprocess aborted"},
    {SIGKILL, .text = "Subprocess killed"},
    {SIGTERM, .text = "Subprocess terminated"},
    {SIGPOLL, .text = "SIGPOLL"},
};

const char *ctest_signal_text(struct arena *arena, int signal) {
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        if (signals[i].signal == signal) {
            return signals[i].text;
        }
    }
    struct signal_name name = signal_name_of(signal);
    return text_starts_with(name.text, "SIG") ? arena_string(arena, name.text)
                                              : arena_format(arena, "Signal %d", signal);
}

static struct ctest_verdict of_signal(struct arena *arena, int signal) {
    for (size_t i = 0; signals[i].status; i++) {
        if (signals[i].signal == signal) {
            return (struct ctest_verdict){CTEST_EXCEPTION, signals[i].status,
                                          arena_format(arena, "***Exception: %s", signals[i].word),
                                          ""};
        }
    }
    const char *text = ctest_signal_text(arena, signal);
    return (struct ctest_verdict){CTEST_EXCEPTION, text,
                                  arena_format(arena, "%s***Exception: ", text), ""};
}

/** The test's pass patterns, each followed by `end`. */
static const char *pass_patterns(struct arena *arena, const struct test *test, const char *end) {
    pattern_list patterns = test->steps.items[0].expect.patterns;
    struct buffer text = {0};
    for (size_t i = 0; i < patterns.count; i++) {
        if (patterns.items[i].role == PATTERN_PASS) {
            buffer_format(&text, "%s%s", patterns.items[i].source, end);
        }
    }
    return buffer_finish(&text, arena);
}

static const char *why_failed(struct arena *arena, const struct test *test,
                              const struct result *result) {
    const char *passes = pass_patterns(arena, test, "\n");
    switch (result->cause.kind) {
    case CAUSE_EXIT_CODE:
        return "";
    case CAUSE_PASS_PATTERN:
        return arena_format(arena, "Required regular expression not found. Regex=[%s]", passes);
    case CAUSE_FAIL_PATTERN:
        return arena_format(arena, "Error regular expression found in output. Regex=[%s]",
                            result->cause.subject);
    case CAUSE_UNEXPECTED_PASS:
        return passes[0] ? arena_format(arena, "Required regular expression found. Regex=[%.*s]",
                                        (int)strlen(passes) - 1, passes)
                         : "";
    default:
        return result->reason ? result->reason : "";
    }
}

static struct ctest_verdict of_error(struct arena *arena, const struct test *test,
                                     const struct result *result) {
    struct ctest_verdict verdict = {CTEST_NOT_RUN, "Not Run", "***Not Run ",
                                    result->reason ? result->reason : ""};
    const struct step *step = &test->steps.items[0];
    enum cause_kind kind = result->cause.kind;
    if (kind == CAUSE_FIXTURE) {
        verdict.reason = arena_format(arena, "Failed test dependencies: %s", result->cause.test);
    } else if (kind == CAUSE_NO_PROGRAM) {
        verdict.reason =
            arena_format(arena, "Unable to find executable: %s", result->cause.subject);
    } else if (kind == CAUSE_CANNOT_START && path_is_folder(step->folder)) {
        for (size_t i = 0; i < step->required_files.count; i++) {
            const char *file = step->required_files.items[i];
            if (!path_exists(path_join(arena, step->folder, file))) {
                verdict.reason = arena_format(arena, "Unable to find required file: %s", file);
                return verdict;
            }
        }
        verdict.status = "BAD_COMMAND";
    }
    return verdict;
}

static const char *timeout_line(struct arena *arena, const struct test *test,
                                const struct result *result) {
    return test->limit.signal && result->signal != SIGKILL
               ? arena_format(arena, "***Timeout (%s) ", signal_name_of(test->limit.signal).text)
               : "***Timeout ";
}

struct ctest_verdict ctest_verdict_of(struct arena *arena, const struct test *test,
                                      const struct result *result) {
    switch (result->status) {
    case STATUS_PASS:
    case STATUS_XFAIL:
    case STATUS_FLAKY:
        return (struct ctest_verdict){CTEST_PASSED, "Completed", "   Passed  ", ""};
    case STATUS_SKIP:
        return test->skip_reason
                   ? (struct ctest_verdict){CTEST_DISABLED, "Disabled", "***Not Run (Disabled) ",
                                            ""}
                   : (struct ctest_verdict){CTEST_SKIPPED, "Skipped", "***Skipped ", ""};
    case STATUS_TIMEOUT:
        return (struct ctest_verdict){CTEST_TIMEOUT, "Timeout", timeout_line(arena, test, result),
                                      ""};
    case STATUS_FAIL:
        return result->cause.kind == CAUSE_SIGNAL
                   ? of_signal(arena, result->signal)
                   : (struct ctest_verdict){CTEST_FAILED, "Failed", "***Failed  ",
                                            why_failed(arena, test, result)};
    default:
        return of_error(arena, test, result);
    }
}
