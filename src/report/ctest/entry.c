#include "report/ctest/entry.h"

#include "base/text.h"
#include "os/path_lookup.h"
#include "os/regex_search.h"

static bool matches(const char *pattern, struct slice text) {
    struct regex *regex = regex_compile(pattern, REGEX_CMAKE, ERROR_IGNORED);
    bool is_found = regex && regex_search(regex, text) == REGEX_FOUND;
    if (regex) {
        regex_free(regex);
    }
    return is_found;
}

/* A result does not say which of several patterns let it pass. */
static const char *why_passed(const struct ctest_entry *entry) {
    pattern_list patterns = entry->test->steps.items[0].expect.patterns;
    for (size_t i = 0; i < patterns.count; i++) {
        const struct pattern *pattern = &patterns.items[i];
        if (pattern->role == PATTERN_PASS &&
            (patterns.count == 1 || matches(pattern->source, entry->result->output))) {
            return arena_format(entry->scratch, "Required regular expression found. Regex=[%s]",
                                pattern->source);
        }
    }
    return "";
}

static const char *why_not_started(const struct ctest_entry *entry) {
    switch (entry->result->cause.kind) {
    case CAUSE_FIXTURE:
        return "Fixture dependency failed";
    case CAUSE_NO_PROGRAM:
        return "Unable to find executable";
    case CAUSE_INVALID:
        return strcmp(entry->test->steps.items[0].command.items[0], "NOT_AVAILABLE") == 0
                   ? "Missing Configuration"
                   : "Invalid Test Properties";
    case CAUSE_UNAVAILABLE:
        return "Insufficient resources";
    case CAUSE_CANNOT_START:
        return entry->has_failed ? "Failed to start"
               : path_is_folder(entry->test->steps.items[0].folder)
                   ? "Required Files Missing"
                   : "Failed to change working directory";
    default:
        return "Not Run";
    }
}

static void describe_skip(struct ctest_entry *entry) {
    const struct cause *cause = &entry->result->cause;
    if (cause->kind == CAUSE_SKIP_PATTERN) {
        entry->completion = "SKIP_REGULAR_EXPRESSION_MATCHED";
        entry->reason = arena_format(
            entry->scratch, "Skip regular expression found in output. Regex=[%s]", cause->subject);
    } else if (cause->kind == CAUSE_SKIP_CODE) {
        entry->completion =
            arena_format(entry->scratch, "SKIP_RETURN_CODE=%d", entry->result->exit_code);
    } else {
        entry->completion = "Skipped";
        entry->message = entry->result->reason ? entry->result->reason : "";
    }
}

struct ctest_entry ctest_entry_of(struct arena *scratch, const struct ctest_plan *plan,
                                  const struct result *result, double run_start) {
    const struct test *test = plan->tests.items[result->position];
    struct ctest_entry entry = {.scratch = scratch,
                                .test = test,
                                .result = result,
                                .number = ctest_plan_number(plan, result->position),
                                .verdict = ctest_verdict_of(scratch, test, result),
                                .start = run_start + result->start,
                                .was_started = result->usage.measured,
                                .message = "",
                                .completion = "Completed",
                                .reason = "",
                                .program = ""};
    switch (entry.verdict.outcome) {
    case CTEST_PASSED:
        entry.reason = result->status == STATUS_XFAIL ? "" : why_passed(&entry);
        break;
    case CTEST_SKIPPED:
        describe_skip(&entry);
        break;
    case CTEST_DISABLED:
        entry.completion = entry.message = "Disabled";
        break;
    case CTEST_NOT_RUN:
        entry.was_started &= result->output.length > 0;
        entry.has_failed = entry.was_started || strcmp(entry.verdict.status, "BAD_COMMAND") == 0;
        entry.completion = why_not_started(&entry);
        entry.message = entry.verdict.reason;
        entry.reason = entry.was_started ? entry.verdict.reason : "";
        break;
    default:
        entry.has_failed = true;
        entry.reason = entry.verdict.reason;
    }
    return entry;
}

void ctest_entry_add_arguments(const struct ctest_entry *entry, struct buffer *out) {
    string_list words = entry->test->steps.items[0].command;
    for (size_t i = 1; i < words.count; i++) {
        buffer_add(out, " \"");
        buffer_add(out, words.items[i]);
        buffer_put(out, '"');
    }
}
