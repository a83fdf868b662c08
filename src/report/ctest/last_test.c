#include "report/ctest/last_test.h"

#include "report/output.h"

#define RULE "----------------------------------------------------------\n"

enum {
    FLUSH_SIZE = 64 * 1024,
    MINUTE = 60,
    HOUR = 60 * MINUTE,
};

static const char *date_of(struct last_test *log, double seconds) {
    time_t moment = (time_t)seconds;
    if (moment / MINUTE != log->minute) {
        struct tm fields = {0};
        localtime_r(&moment, &fields);
        strftime(log->date, sizeof log->date, "%b %d %H:%M %Z", &fields);
        log->minute = moment / MINUTE;
    }
    return log->date;
}

static bool flush(struct last_test *log, struct error *err) {
    bool ok = destination_write(&log->file, buffer_slice(&log->pending), err);
    log->pending.length = 0;
    return ok;
}

static bool add_output(void *context, struct slice piece, struct error *err) {
    struct last_test *log = context;
    bool ok = log->pending.length < FLUSH_SIZE || flush(log, err);
    buffer_append(&log->pending, piece.data, piece.length);
    return ok;
}

bool last_test_open(struct last_test *log, struct arena *arena, const struct ctest_plan *plan,
                    const char *path, struct error *err) {
    *log = (struct last_test){.plan = plan};
    buffer_format(&log->pending, "Start testing: %s\n" RULE, date_of(log, (double)time(NULL)));
    return destination_prepare(&log->file, arena, path, err);
}

static void add_start(struct last_test *log, const struct ctest_entry *entry) {
    struct buffer *out = &log->pending;
    const char *name = entry->test->name;
    bool is_disabled = entry->verdict.outcome == CTEST_DISABLED;
    if (entry->message[0] && !is_disabled) {
        buffer_format(out, "%s\n", entry->message);
    }
    buffer_format(out, "%zu/%zu Testing: %s\n%zu/%zu Test: %s\nCommand: \"%s\"", entry->number,
                  log->plan->total, name, entry->number, log->plan->total, name, entry->program);
    if (!is_disabled && entry->result->cause.kind != CAUSE_FIXTURE) {
        ctest_entry_add_arguments(entry, out);
    }
    buffer_format(out, "\nDirectory: %s\n\"%s\" start time: %s\nOutput:\n" RULE "%s",
                  entry->test->steps.items[0].folder, name,
                  entry->was_started ? date_of(log, entry->start) : "",
                  output_is_whole(entry->result) ? "" : "[the start of the output is gone]\n");
}

/* ctest ends the entry of a test that it could not run with "Test Passed.". */
static void add_end(struct last_test *log, const struct ctest_entry *entry) {
    struct buffer *out = &log->pending;
    const char *name = entry->test->name;
    double seconds = entry->result->usage.seconds;
    unsigned whole = (unsigned)seconds;
    bool fails = entry->verdict.outcome > CTEST_DISABLED;
    buffer_format(out, "%s<end of output>\nTest time = %6.2f sec\n" RULE,
                  out->data[out->length - 1] == '\n' ? "" : "\n", seconds);
    if (entry->reason[0]) {
        buffer_format(out, "Test %s Reason:\n%s\n", fails ? "Fail" : "Pass", entry->reason);
    } else {
        buffer_add(out, fails ? "Test Failed.\n" : "Test Passed.\n");
    }
    buffer_format(out, "\"%s\" end time: %s\n\"%s\" time elapsed: %02u:%02u:%02u\n" RULE "\n", name,
                  date_of(log, entry->was_started ? entry->start + seconds : (double)time(NULL)),
                  name, whole / HOUR, whole % HOUR / MINUTE, whole % MINUTE);
}

bool last_test_add(struct last_test *log, const struct ctest_entry *entry, struct error *err) {
    add_start(log, entry);
    if (!output_visit(entry->result, 0, UINT64_MAX, add_output, log, err)) {
        return false;
    }
    add_end(log, entry);
    return log->pending.length < FLUSH_SIZE || flush(log, err);
}

bool last_test_finish(struct last_test *log, struct error *err) {
    buffer_format(&log->pending, "End testing: %s\n", date_of(log, (double)time(NULL)));
    return flush(log, err) && destination_commit(&log->file, err);
}

void last_test_close(struct last_test *log) {
    destination_close(&log->file);
    buffer_destroy(&log->pending);
}
