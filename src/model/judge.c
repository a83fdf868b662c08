#include "model/judge.h"

#include "base/number.h"
#include "base/signal_name.h"
#include "base/text.h"

struct judge {
    struct arena *arena;
    const struct expectation *expect;
    const struct observation *seen;
    const struct pattern *runaway; /**< The first pattern whose search gave up. */
    string_list unmatched;
};

static enum regex_answer search(struct judge *judge, const struct pattern *pattern) {
    enum regex_answer answer =
        judge->runaway ? REGEX_GAVE_UP : judge->seen->search(judge->seen->context, pattern);
    judge->runaway = answer == REGEX_GAVE_UP && !judge->runaway ? pattern : judge->runaway;
    return answer;
}

/** The first pattern with `role` that is found, or NULL. */
static const struct pattern *first_found(struct judge *judge, enum pattern_role role) {
    for (size_t i = 0; i < judge->expect->patterns.count; i++) {
        const struct pattern *pattern = &judge->expect->patterns.items[i];
        if (pattern->role == role && search(judge, pattern) == REGEX_FOUND) {
            return pattern;
        }
    }
    return NULL;
}

static string_list sources_with(const struct judge *judge, enum pattern_role role) {
    string_list sources = {0};
    for (size_t i = 0; i < judge->expect->patterns.count; i++) {
        if (judge->expect->patterns.items[i].role == role) {
            LIST_PUSH(judge->arena, &sources, judge->expect->patterns.items[i].source);
        }
    }
    return sources;
}

static const char *first_origin(const struct judge *judge, enum pattern_role role) {
    for (size_t i = 0; i < judge->expect->patterns.count; i++) {
        if (judge->expect->patterns.items[i].role == role) {
            return judge->expect->patterns.items[i].origin;
        }
    }
    return NULL;
}

static const char *describe_code(const struct judge *judge, int code) {
    string_list names = judge->expect->code_names;
    if (code > 0 && (size_t)code < names.count) {
        return arena_format(judge->arena, "%d (%s)", code, names.items[code]);
    }
    return arena_format(judge->arena, "%d", code);
}

static struct cause cause_of_ending(const struct judge *judge) {
    int code = judge->seen->code;
    bool signalled = judge->seen->ending == ENDING_SIGNALLED;
    return (struct cause){.kind = signalled ? CAUSE_SIGNAL : CAUSE_EXIT_CODE,
                          .origin = judge->expect->origin,
                          .actual = signalled
                                        ? arena_string(judge->arena, signal_name_of(code).text)
                                        : describe_code(judge, code)};
}

static struct cause cause_of_pattern(enum cause_kind kind, const struct pattern *pattern) {
    return (struct cause){.kind = kind, .subject = pattern->source, .origin = pattern->origin};
}

static bool ended_as_expected(const struct judge *judge) {
    const struct observation *seen = judge->seen;
    if (judge->expect->signal) {
        return seen->ending == ENDING_SIGNALLED && seen->code == judge->expect->signal;
    }
    return seen->ending == ENDING_EXITED && seen->code == judge->expect->exit_code;
}

static struct cause cause_of_wrong_ending(const struct judge *judge) {
    const struct expectation *expect = judge->expect;
    bool signalled = judge->seen->ending == ENDING_SIGNALLED;
    struct cause cause = cause_of_ending(judge);
    if (expect->signal) {
        cause.expected = arena_string(judge->arena, signal_name_of(expect->signal).text);
    } else if (!expect->inverted && (!signalled || expect->exit_code)) {
        cause.expected = arena_format(judge->arena, "%s%s", signalled ? "exit code " : "",
                                      describe_code(judge, expect->exit_code));
    }
    return cause;
}

static const struct pattern *skip_of_framework(struct judge *judge) {
    const struct expectation *expect = judge->expect;
    if (!expect->framework_skip || judge->seen->code != expect->framework_skip_code ||
        first_found(judge, PATTERN_FAIL)) {
        return NULL;
    }
    struct pattern *pattern = ARENA_NEW(judge->arena, struct pattern, 1);
    *pattern = (struct pattern){expect->framework_skip, REGEX_PYTHON, PATTERN_SKIP, NULL};
    return search(judge, pattern) == REGEX_FOUND ? pattern : NULL;
}

static struct cause why_skipped(struct judge *judge) {
    if (judge->expect->has_skip_code && judge->seen->ending == ENDING_EXITED &&
        judge->seen->code == judge->expect->skip_code) {
        return (struct cause){.kind = CAUSE_SKIP_CODE,
                              .origin = judge->expect->origin,
                              .actual = arena_format(judge->arena, "%d", judge->seen->code)};
    }
    const struct pattern *pattern = first_found(judge, PATTERN_SKIP);
    pattern = pattern ? pattern : skip_of_framework(judge);
    return pattern ? cause_of_pattern(CAUSE_SKIP_PATTERN, pattern) : (struct cause){0};
}

static struct cause why_unmatched(struct judge *judge) {
    struct cause cause = {0};
    for (size_t i = 0; i < judge->expect->patterns.count; i++) {
        const struct pattern *pattern = &judge->expect->patterns.items[i];
        if (pattern->role == PATTERN_REQUIRED && search(judge, pattern) == REGEX_ABSENT) {
            cause = cause.kind ? cause : cause_of_pattern(CAUSE_REQUIRED_PATTERN, pattern);
            LIST_PUSH(judge->arena, &judge->unmatched, pattern->source);
        }
    }
    if (cause.kind) {
        if (text_ends_with(cause.subject, " ")) {
            cause.remark = "; a blank at the end of a pattern must match too";
        }
        cause.subject = strings_join(judge->arena, judge->unmatched, "\", nor \"");
    }
    return cause;
}

static struct cause why_failed(struct judge *judge) {
    const struct pattern *pattern = first_found(judge, PATTERN_FAIL);
    if (pattern) {
        return cause_of_pattern(CAUSE_FAIL_PATTERN, pattern);
    }
    string_list passes = sources_with(judge, PATTERN_PASS);
    if (passes.count && !first_found(judge, PATTERN_PASS)) {
        return (struct cause){.kind = CAUSE_PASS_PATTERN,
                              .subject = strings_join(judge->arena, passes, "\" or \""),
                              .origin = first_origin(judge, PATTERN_PASS)};
    }
    return !passes.count && !ended_as_expected(judge) ? cause_of_wrong_ending(judge)
                                                      : why_unmatched(judge);
}

static struct verdict judge_finished(struct judge *judge) {
    const struct expectation *expect = judge->expect;
    if (judge->seen->ending == ENDING_SIGNALLED && !ended_as_expected(judge)) {
        return (struct verdict){.status = STATUS_FAIL, .cause = cause_of_wrong_ending(judge)};
    }
    struct cause cause = why_skipped(judge);
    if (cause.kind) {
        return (struct verdict){.status = STATUS_SKIP, .cause = cause};
    }
    cause = why_failed(judge);
    if (cause.kind) {
        return (struct verdict){.status = expect->inverted ? STATUS_XFAIL : STATUS_FAIL,
                                .cause = cause};
    }
    if (expect->inverted) {
        struct cause ending = cause_of_ending(judge);
        ending.origin = NULL;
        return (struct verdict){.status = STATUS_FAIL,
                                .cause = {.kind = CAUSE_UNEXPECTED_PASS,
                                          .origin = expect->origin,
                                          .actual = cause_sentence(judge->arena, &ending)}};
    }
    if ((expect->exit_code || expect->signal) && !expect->code_is_success) {
        return (struct verdict){.status = STATUS_XFAIL, .cause = cause_of_ending(judge)};
    }
    return (struct verdict){.status = STATUS_PASS};
}

struct verdict judge_runaway_pattern(const struct pattern *pattern) {
    return (struct verdict){.status = STATUS_ERROR,
                            .cause = cause_of_pattern(CAUSE_RUNAWAY_PATTERN, pattern)};
}

struct verdict verdict_of_message(struct arena *arena, enum status status, enum cause_kind kind,
                                  const char *message) {
    return (struct verdict){.status = status, .cause = cause_of_message(arena, kind, message)};
}

struct verdict judge_step(struct arena *arena, const struct expectation *expect,
                          const struct observation *seen) {
    switch (seen->ending) {
    case ENDING_TIMED_OUT:
        return (struct verdict){
            .status = STATUS_TIMEOUT,
            .cause = {.kind = CAUSE_TIME_LIMIT,
                      .expected = arena_string(arena, number_duration(seen->limit).text)}};
    case ENDING_FLOODED:
        return (struct verdict){
            .status = STATUS_FAIL,
            .cause = {.kind = CAUSE_OUTPUT_LIMIT,
                      .expected = arena_string(arena, number_size((uint64_t)seen->limit).text)}};
    case ENDING_CANCELLED:
        return (struct verdict){.status = STATUS_NOT_RUN, .cause.kind = CAUSE_INTERRUPTED};
    case ENDING_EXITED:
    case ENDING_SIGNALLED:
        break;
    }
    struct judge judge = {.arena = arena, .expect = expect, .seen = seen};
    struct verdict verdict = judge_finished(&judge);
    verdict.unmatched = judge.unmatched;
    return judge.runaway ? judge_runaway_pattern(judge.runaway) : verdict;
}
