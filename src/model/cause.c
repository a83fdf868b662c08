#include "model/cause.h"

#include "base/buffer.h"
#include "base/text.h"
#include "model/test.h"

/* In a sentence $s is the subject, $t the test needed, $c the checker, $a the actual value and $e
 * the expected one. What follows a | is left out if nothing was expected. */
static const struct {
    const char *name;
    const char *sentence;
    bool is_free_text; /**< The subject is a message, with any places and figures in it. */
} kinds[CAUSE_KINDS] = {
    [CAUSE_EXIT_CODE] = {"exit_code", .sentence = "exit code $a|, expected $e"},
    [CAUSE_SIGNAL] = {"signal", .sentence = "killed by $a|, expected $e"},
    [CAUSE_UNEXPECTED_PASS] = {"unexpected_pass",
                               .sentence = "passed with $a, but was expected to fail"},
    [CAUSE_TIME_LIMIT] = {"time_limit", .sentence = "ran past its time limit of $e"},
    [CAUSE_OUTPUT_LIMIT] = {"output_limit",
                            .sentence = "printed more than the output limit of $e (--max-output)"},
    [CAUSE_SKIP_CODE] = {"skip_code", .sentence = "exit code $a means skip"},
    [CAUSE_SKIP_PATTERN] = {"skip_pattern",
                            .sentence = "the output matches the skip pattern \"$s\""},
    [CAUSE_FAIL_PATTERN] = {"fail_pattern",
                            .sentence = "the output matches the fail pattern \"$s\""},
    [CAUSE_PASS_PATTERN] = {"pass_pattern",
                            .sentence = "the output does not match the pass pattern \"$s\""},
    [CAUSE_REQUIRED_PATTERN] = {"required_pattern",
                                .sentence = "the output does not match the pattern \"$s\""},
    [CAUSE_RUNAWAY_PATTERN] = {"runaway_pattern",
                               .sentence =
                                   "the pattern \"$s\" backtracks past the limit on steps, time or "
                                   "memory for this output; simplify its repeats"},
    [CAUSE_BUDGET] = {"budget", .sentence = "$a, budget $e"},
    [CAUSE_UNMEASURED] = {"unmeasured", .sentence = "$a|, budget $e"},
    [CAUSE_SLOWER] = {"slower", .sentence = "$a"},
    [CAUSE_FINDING] = {"finding", .sentence = "$c found: $a"},
    [CAUSE_CHECKER_FAILED] = {"checker_failed", .sentence = "$c could not check it: $s",
                              .is_free_text = true},
    [CAUSE_CHECKER_UNFINISHED] = {"checker_unfinished",
                                  .sentence =
                                      "$c did not check it to the end: it wrote no summary"},
    [CAUSE_PROFILER_FAILED] = {"profiler_failed", .sentence = "$s", .is_free_text = true},
    [CAUSE_FIXTURE] = {"fixture", .sentence = "its fixture $s was not set up: $t ended as $a"},
    [CAUSE_DEPENDENCY] = {"dependency", .sentence = "it depends on $t, which ended as $a"},
    [CAUSE_SKIPPED] = {"skipped", .sentence = "$s"},
    [CAUSE_INVALID] = {"invalid", .sentence = "$s", .is_free_text = true},
    [CAUSE_UNAVAILABLE] = {"unavailable", .sentence = "$s", .is_free_text = true},
    [CAUSE_NO_PROGRAM] = {"no_program", .sentence = "$a"},
    [CAUSE_CANNOT_START] = {"cannot_start", .sentence = "$s"},
    [CAUSE_RANK_UNSTARTED] = {"rank_unstarted",
                              .sentence = "the program could not be started on one of its nodes"},
    [CAUSE_LAUNCHER_FAILED] = {"launcher_failed",
                               .sentence = "its launcher failed and started no rank, or the "
                                           "nodes do not see the run's folder"},
    [CAUSE_SYSTEM] = {"system", .sentence = "$s", .is_free_text = true},
    [CAUSE_NO_ROOM] = {"no_room", .sentence = "$s", .is_free_text = true},
    [CAUSE_STOPPED] = {"stopped", .sentence = "$s"},
    [CAUSE_INTERRUPTED] = {"interrupted", .sentence = "interrupted while it ran"},
    [CAUSE_KEEPER_KILLED] =
        {"keeper_killed",
         .sentence = "the process that watched it was killed, perhaps by the test itself"},
    [CAUSE_NODE_LOST] = {"node_lost", .sentence = "its node was lost"},
    [CAUSE_WORKERS_LOST] =
        {"workers_lost",
         .sentence = "two workers were lost while they ran it, so it is likely the cause"},
    [CAUSE_RETRIED] = {"retried", .sentence = "passed on attempt $a"},
};

const char *cause_kind_name(enum cause_kind kind) {
    return kinds[kind].name;
}

static const char *value_of(const struct cause *cause, char letter) {
    const char *value = letter == 's'   ? cause->subject
                        : letter == 't' ? cause->needed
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

/** The last slash of the path that starts at `path`. A folder's name may have a blank in it. */
static const char *last_slash(const char *path) {
    const char *last = path;
    for (const char *word = path;; word += strspn(word, " ")) {
        size_t length = strcspn(word, " ");
        const char *slash = memrchr(word, '/', length);
        if (!slash) {
            return last;
        }
        last = slash;
        word += length;
    }
}

/** Adds what stays of the test and the subject from one checkout and run to the next. That leaves
 *  out the folders of absolute paths and, of free text, every word with a path or a figure. */
static void add_stable_part(struct buffer *out, const struct cause *cause) {
    struct slice test = test_stable_id(cause->test ? cause->test : "");
    buffer_format(out, "%.*s\n", (int)test.length, test.data);
    const char *subject = cause->subject ? cause->subject : "";
    bool is_free_text = kinds[cause->kind].is_free_text;
    for (const char *at = subject; *at;) {
        /* After anything else, as in ./cpu/solve or [0-9]+/cpu/nan, no absolute path starts. */
        if (*at == '/' && (at == subject || strchr(" \t\n\"'`=:,;([<^|", at[-1]))) {
            at = last_slash(at);
        }
        size_t length = is_free_text ? strcspn(at, " ") : 1;
        if (!is_free_text || strcspn(at, " /0123456789") == length) {
            buffer_format(out, "%.*s", (int)length, at);
        }
        at += length + (is_free_text && at[length]);
    }
}

bool cause_is_same(const struct cause *one, const struct cause *other) {
    struct buffer first = {0};
    struct buffer second = {0};
    add_stable_part(&first, one);
    add_stable_part(&second, other);
    bool is_same = one->kind == other->kind && one->step == other->step &&
                   strcmp(buffer_string(&first), buffer_string(&second)) == 0;
    buffer_destroy(&first);
    buffer_destroy(&second);
    return is_same;
}

struct cause cause_of_message(struct arena *arena, enum cause_kind kind, const char *message) {
    return (struct cause){.kind = kind, .subject = arena_string(arena, message)};
}

void cause_add_remark(struct arena *arena, struct cause *cause, const char *remark) {
    cause->remark = arena_format(arena, "%s%s", cause->remark ? cause->remark : "", remark);
}

struct cause cause_copy(struct arena *arena, struct cause cause) {
    const char **texts[] = {&cause.subject, &cause.test,   &cause.origin,   &cause.tool,
                            &cause.needed,  &cause.actual, &cause.expected, &cause.remark};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (*texts[i]) {
            *texts[i] = arena_string(arena, text_repair(arena, slice_of(*texts[i])).data);
        }
    }
    return cause;
}
