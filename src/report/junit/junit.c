/* The JUnit report, in the form that Maven's Surefire writes and GitLab and Jenkins read. */
#include "base/escape.h"
#include "base/number.h"
#include "base/table.h"
#include "report/outcome.h"
#include "report/quote.h"
#include "report/report.h"

enum rank {
    RANK_SUITE,
    RANK_CASE,
    RANK_ATTEMPT,
    RANK_OUTPUT,
    RANK_SUITE_END,
};

/* What is shortened first in a file that is too large. */
enum worth {
    WORTH_OTHER_OUTPUT = 1,
    WORTH_FAILED_OUTPUT,
    WORTH_REASON,
};

enum {
    /* GitLab takes a file of under 30 MB. */
    MOST_BYTES = 29900 * 1000
};

struct tally {
    const char *suite;
    size_t tests;
    size_t failures;
    size_t errors;
    size_t skipped;
    double seconds;
};

struct junit {
    struct report report;
    struct tally *tests; /**< By position. */
    struct table doubts; /**< In a bench: the ids of the tests that may be slower. */
};

static void add_attribute(struct buffer *text, const char *name, const char *value) {
    buffer_format(text, " %s=\"", name);
    escape_xml_attribute(text, slice_of(value));
    buffer_put(text, '"');
}

static void add_time(struct buffer *text, double seconds) {
    buffer_add(text, " time=\"");
    number_add_seconds(text, seconds);
    buffer_put(text, '"');
}

/** Opens an element that tells why, and leaves it open for its content. */
static void open_verdict(struct buffer *text, const char *element, const struct result *result) {
    bool is_known = status_fails(result->status) && !result_fails_run(result);
    bool is_newly_skipped = result->status == STATUS_SKIP && result_fails_run(result);
    buffer_format(text, "      <%s message=\"%s", element,
                  is_known           ? "known failure: "
                  : is_newly_skipped ? "passed in the baseline, and is now skipped: "
                                     : "");
    escape_xml_attribute(text, slice_of(quote_reason(result)));
    buffer_put(text, '"');
    if (result_fails_run(result)) {
        add_attribute(text, "type", status_name(result->status));
    }
    buffer_put(text, '>');
}

static void add_output(struct document *document, const struct result *result, enum worth worth) {
    struct buffer *text = &document->text;
    size_t start = text->length;
    if (result->output_cut) {
        buffer_format(text, "[the end of %s of output", number_size(result->output_bytes).text);
        if (result->output_file) {
            buffer_add(text, "; all of it is in ");
            escape_xml_content(text, slice_of(result->output_file));
        }
        buffer_add(text, "]\n");
    }
    escape_xml_content(text, result->output);
    document_spare(document, start, worth);
}

/* Against a baseline the report is red just when the run is, so a known failure counts as skipped.
 */
static struct tally tally_of(const struct result *result) {
    bool fails = result_fails_run(result);
    bool is_error = result->status == STATUS_ERROR || result->status == STATUS_NOT_RUN;
    return (struct tally){
        .tests = 1,
        .failures = fails && !is_error,
        .errors = fails && is_error,
        .skipped = !fails && (result->status == STATUS_SKIP || status_fails(result->status)),
        .seconds = result->usage.seconds,
    };
}

static void destroy_doubts(void *doubts) {
    table_destroy(doubts);
}

static void note_doubt(struct junit *junit, const struct event *event) {
    struct arena *arena = &junit->report.document.arena;
    if (comparison_may_be_slower(event->comparison, &event->run->bench)) {
        if (!junit->doubts.count) {
            arena_defer(arena, destroy_doubts, &junit->doubts);
        }
        table_put(&junit->doubts, arena_string(arena, event->comparison->id), junit);
    }
}

/* A test that may be slower has not passed. It is red just when it makes the job so. */
static struct result judge_doubt(const struct junit *junit, const struct event *event) {
    struct result result = *event->result;
    if (!status_fails(result.status) && table_get(&junit->doubts, result.id)) {
        result.status = event->run->bench.inconclusive_exit ? STATUS_FAIL : STATUS_SKIP;
    }
    return result;
}

static bool add_result(struct junit *junit, const struct event *event, struct error *err) {
    struct result judged = judge_doubt(junit, event);
    const struct result *result = &judged;
    struct buffer *text = &junit->report.document.text;
    struct tally tally = tally_of(result);
    const char *element = tally.failures  ? "failure"
                          : tally.errors  ? "error"
                          : tally.skipped ? "skipped"
                                          : NULL;
    tally.suite = event->run->test_suites.items[result->position];
    junit->tests[result->position] = tally;
    buffer_add(text, "    <testcase");
    add_attribute(text, "name", result->id);
    add_attribute(text, "classname", result->suite);
    add_time(text, result->usage.seconds);
    buffer_add(text, ">\n");
    if (result->is_batched) {
        buffer_add(text,
                   "      <properties><property name=\"batched\" value=\"true\"/></properties>\n");
    }
    if (element) {
        open_verdict(text, element, result);
        size_t start = text->length;
        /* GitLab shows this text, and not the message. */
        if (status_fails(result->status) && result->reason) {
            escape_xml_content(text, slice_of(result->reason));
        }
        if (result->rerun) {
            buffer_add(text, "\nrerun: ");
            escape_xml_content(text, slice_of(result->rerun));
        }
        document_spare(&junit->report.document, start, WORTH_REASON);
        buffer_format(text, "</%s>\n", element);
    }
    if (!document_add(&junit->report.document, result->position, RANK_CASE, err)) {
        return false;
    }
    if (result->output.length) {
        buffer_add(text, "      <system-out>");
        add_output(&junit->report.document, result,
                   result_fails_run(result) ? WORTH_FAILED_OUTPUT : WORTH_OTHER_OUTPUT);
        buffer_add(text, "</system-out>\n");
    }
    buffer_add(text, "    </testcase>\n");
    return document_add(&junit->report.document, result->position, RANK_OUTPUT, err);
}

/* Surefire calls an earlier failure flaky if the test passed in the end, and a rerun if it did not.
 * That is not yet known here; readers go by whether there is a <failure>. */
static bool add_attempt(struct document *document, const struct event *event, struct error *err) {
    if (!status_fails(event->result->status) || event->result->status == STATUS_NOT_RUN) {
        return true;
    }
    open_verdict(&document->text, "flakyFailure", event->result);
    buffer_add(&document->text, "<stackTrace/><system-out>");
    add_output(document, event->result, WORTH_OTHER_OUTPUT);
    buffer_add(&document->text, "</system-out></flakyFailure>\n");
    return document_add(document, event->result->position, RANK_ATTEMPT, err);
}

static void add_up(struct tally *sum, const struct tally *part) {
    sum->tests += part->tests;
    sum->failures += part->failures;
    sum->errors += part->errors;
    sum->skipped += part->skipped;
    sum->seconds += part->seconds;
}

static void open_tally(struct buffer *text, const char *opening, const struct tally *tally) {
    buffer_add(text, opening);
    add_attribute(text, "name", tally->suite);
    buffer_format(text, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\"",
                  tally->tests, tally->failures, tally->errors, tally->skipped);
    add_time(text, tally->seconds);
}

static void open_suite(struct buffer *text, const struct tally *tally, const struct run *run) {
    open_tally(text, "  <testsuite", tally);
    if (run->started) {
        buffer_add(text, " timestamp=\"");
        escape_xml_attribute(text, (struct slice){run->started, strcspn(run->started, "Z")});
        buffer_put(text, '"');
    }
    if (run->host) {
        add_attribute(text, "hostname", run->host);
    }
    buffer_add(text, ">\n");
}

static bool add_suites(struct junit *junit, const struct run *run, struct tally *total,
                       struct error *err) {
    struct document *document = &junit->report.document;
    bool ok = true;
    for (size_t first = 0, end = 0; ok && first < run->tests.count; first = end) {
        struct tally suite = {.suite = junit->tests[first].suite};
        while (end < run->tests.count && strcmp(junit->tests[end].suite, suite.suite) == 0) {
            add_up(&suite, &junit->tests[end++]);
        }
        add_up(total, &suite);
        open_suite(&document->text, &suite, run);
        ok = document_add(document, first, RANK_SUITE, err);
        buffer_add(&document->text, "  </testsuite>\n");
        ok = ok && document_add(document, end - 1, RANK_SUITE_END, err);
    }
    return ok;
}

static const char *describe_stage(struct arena *arena, const struct stage *stage) {
    struct buffer text = {0};
    buffer_format(&text, "the stage %s did not succeed: %s", stage->name,
                  quote_reason(&stage->result));
    for (size_t i = 0; i < stage->diagnostics.count; i++) {
        if (stage->diagnostics.items[i].is_error) {
            buffer_format(&text, "\n%s", stage->diagnostics.items[i].text);
        }
    }
    return buffer_finish(&text, arena);
}

/* Trouble outside any test must not leave a report that is all green. */
static bool add_problems(struct document *document, const struct run *run, struct tally *total,
                         struct error *err) {
    struct buffer *text = &document->text;
    string_list problems = {0};
    strings_extend(&document->arena, &problems, run->problems);
    for (size_t i = 0; i < run->stages.count; i++) {
        const struct stage *stage = run->stages.items[i];
        if (stage_fails_run(stage) && !outcome_is_told_by_tests(run, stage)) {
            LIST_PUSH(&document->arena, &problems, describe_stage(&document->arena, stage));
        }
    }
    if (!run_is_complete(run) && !run->failures && !problems.count) {
        LIST_PUSH(&document->arena, &problems, "the run was cut short");
    }
    for (size_t i = 0; run->fail_on_missing && i < run->missing.count; i++) {
        strings_format(&document->arena, &problems, "the baseline's test %s is missing",
                       run->missing.items[i]);
    }
    if (!problems.count) {
        return true;
    }
    struct tally tally = {.suite = "tare", .tests = problems.count, .errors = problems.count};
    add_up(total, &tally);
    open_suite(text, &tally, run);
    for (size_t i = 0; i < problems.count; i++) {
        buffer_format(text, "    <testcase name=\"problem %zu\" classname=\"tare\" time=\"0\">\n",
                      i + 1);
        open_verdict(text, "error",
                     &(struct result){.status = STATUS_ERROR, .reason = problems.items[i]});
        escape_xml_content(text, slice_of(problems.items[i]));
        buffer_add(text, "</error>\n    </testcase>\n");
    }
    buffer_add(text, "  </testsuite>\n");
    return document_add(document, run->tests.count, RANK_SUITE, err);
}

static bool finish(struct junit *junit, const struct run *run, struct error *err) {
    struct document *document = &junit->report.document;
    struct tally total = {.suite = "tare"};
    if (!add_suites(junit, run, &total, err) || !add_problems(document, run, &total, err)) {
        return false;
    }
    document_fit(document, MOST_BYTES);
    total.seconds = run->seconds;
    open_tally(&document->text, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites", &total);
    buffer_add(&document->text, ">\n");
    return document_finish(document, "</testsuites>\n", err);
}

static bool handle(void *state, const struct event *event, struct error *err) {
    struct junit *junit = state;
    switch (event->kind) {
    case EVENT_RUN_STARTED:
    case EVENT_PLANNED:
        junit->tests =
            ARENA_NEW(&junit->report.document.arena, struct tally, event->run->tests.count);
        return true;
    case EVENT_ATTEMPT:
        return add_attempt(&junit->report.document, event, err);
    case EVENT_COMPARISON:
        note_doubt(junit, event);
        return true;
    case EVENT_RESULT:
        return add_result(junit, event, err);
    case EVENT_RUN_FINISHED:
        return finish(junit, event->run, err);
    default:
        return true;
    }
}

const struct report_kind JUNIT_REPORT = {
    .flags = "--junit --output-junit",
    .help = "write JUnit XML to F",
    .scope = REPORT_OF_RUN,
    .tells_refusal = true,
    .opening = "<",
    .sign = "<testsuites name=\"tare\"",
    .size = sizeof(struct junit),
    .handle = handle,
};
