#include "model/cause.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/text.h"

/* In a sentence $s is the subject, $t the test, $c the checker, $a the actual value and $e the
 * expected one. What follows a | is left out if nothing was expected. */
static const struct {
    const char *name;
    const char *sentence;
} kinds[CAUSE_KINDS] = {
    [CAUSE_EXIT_CODE] = {"exit_code", "exit code $a|, expected $e"},
    [CAUSE_SIGNAL] = {"signal", "killed by $a|, expected $e"},
    [CAUSE_UNEXPECTED_PASS] = {"unexpected_pass", "passed with $a, but was expected to fail"},
    [CAUSE_TIME_LIMIT] = {"time_limit", "ran past its time limit of $e"},
    [CAUSE_OUTPUT_LIMIT] = {"output_limit",
                            "printed more than the output limit of $e (--max-output)"},
    [CAUSE_SKIP_CODE] = {"skip_code", "exit code $a means skip"},
    [CAUSE_SKIP_PATTERN] = {"skip_pattern", "the output matches the skip pattern \"$s\""},
    [CAUSE_FAIL_PATTERN] = {"fail_pattern", "the output matches the fail pattern \"$s\""},
    [CAUSE_PASS_PATTERN] = {"pass_pattern", "the output does not match the pass pattern \"$s\""},
    [CAUSE_REQUIRED_PATTERN] = {"required_pattern", "the output does not match the pattern \"$s\""},
    [CAUSE_RUNAWAY_PATTERN] = {"runaway_pattern",
                               "the pattern \"$s\" backtracks past the limit on steps, time or "
                               "memory for this output; simplify its repeats"},
    [CAUSE_BUDGET] = {"budget", "$a, budget $e"},
    [CAUSE_UNMEASURED] = {"unmeasured", "$a|, budget $e"},
    [CAUSE_SLOWER] = {"slower", "$a"},
    [CAUSE_FINDING] = {"finding", "$c found: $a"},
    [CAUSE_CHECKER_FAILED] = {"checker_failed", "$c could not check it: $s"},
    [CAUSE_CHECKER_UNFINISHED] = {"checker_unfinished",
                                  "$c did not check it to the end: it wrote no summary"},
    [CAUSE_PROFILER_FAILED] = {"profiler_failed", "$s"},
    [CAUSE_FIXTURE] = {"fixture", "its fixture $s was not set up: $t ended as $a"},
    [CAUSE_DEPENDENCY] = {"dependency", "it depends on $t, which ended as $a"},
    [CAUSE_SKIPPED] = {"skipped", "$s"},
    [CAUSE_INVALID] = {"invalid", "$s"},
    [CAUSE_UNAVAILABLE] = {"unavailable", "$s"},
    [CAUSE_CANNOT_START] = {"cannot_start", "$s"},
    [CAUSE_RANK_UNSTARTED] = {"rank_unstarted",
                              "the program could not be started on one of its nodes"},
    [CAUSE_LAUNCHER_FAILED] = {"launcher_failed", "its launcher failed and started no rank, or the "
                                                  "nodes do not see the run's folder"},
    [CAUSE_SYSTEM] = {"system", "$s"},
    [CAUSE_STOPPED] = {"stopped", "$s"},
    [CAUSE_INTERRUPTED] = {"interrupted", "interrupted while it ran"},
    [CAUSE_KEEPER_KILLED] = {"keeper_killed",
                             "the process that watched it was killed, perhaps by the test itself"},
    [CAUSE_NODE_LOST] = {"node_lost", "its node was lost"},
    [CAUSE_WORKERS_LOST] = {"workers_lost",
                            "two workers were lost while they ran it, so it is likely the cause"},
    [CAUSE_RETRIED] = {"retried", "passed on attempt $a"},
};

const char *cause_kind_name(enum cause_kind kind) {
    return kinds[kind].name;
}

static const char *value_of(const struct cause *cause, char letter) {
    const char *value = letter == 's'   ? cause->subject
                        : letter == 't' ? cause->test
                        : letter == 'c' ? cause->tool
                        : letter == 'a' ? cause->actual
                                        : cause->expected;
    return value ? value : "";
}

const char *cause_sentence(struct arena *arena, const struct cause *cause) {
    if (cause->kind == CAUSE_NONE) {
        return NULL;
    }
    struct buffer text = {0};
    if (cause->origin) {
        buffer_format(&text, "%s: ", cause->origin);
    }
    for (const char *at = kinds[cause->kind].sentence; *at && (*at != '|' || cause->expected);
         at++) {
        if (*at == '$') {
            buffer_add(&text, value_of(cause, *++at));
        } else if (*at != '|') {
            buffer_put(&text, *at);
        }
    }
    buffer_add(&text, cause->remark ? cause->remark : "");
    return buffer_finish(&text, arena);
}

struct cause cause_of_message(struct arena *arena, enum cause_kind kind, const char *message) {
    return (struct cause){.kind = kind, .subject = arena_string(arena, message)};
}

void cause_add_remark(struct arena *arena, struct cause *cause, const char *remark) {
    cause->remark = arena_format(arena, "%s%s", cause->remark ? cause->remark : "", remark);
}

struct cause cause_copy(struct arena *arena, struct cause cause) {
    const char **texts[] = {&cause.subject, &cause.test,     &cause.origin, &cause.tool,
                            &cause.actual,  &cause.expected, &cause.remark};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (*texts[i]) {
            *texts[i] = arena_string(arena, text_repair(arena, slice_of(*texts[i])).data);
        }
    }
    return cause;
}
