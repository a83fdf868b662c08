/* The driver of `tare show`: replays a run, or answers a question through the index. */
#include "base/suggest.h"
#include "drivers/answer.h"
#include "drivers/drivers.h"
#include "drivers/stored/parts.h"
#include "model/run_kind.h"
#include "os/file.h"
#include "report/drift.h"
#include "report/reports.h"
#include "report/terminal/costs.h"
#include "report/terminal/history.h"
#include "report/terminal/view.h"
#include "store/compare.h"
#include "store/merge.h"
#include "store/record.h"

static bool find_test(struct arena *arena, const struct recording *recording, const char *id,
                      size_t *position, struct error *err) {
    string_list ids = recording->run.tests;
    *position = *compare_match(arena, (string_list){&id, 1}, ids);
    struct suggestion suggestion = {.typed = id};
    for (size_t i = 0; *position == COMPARE_UNMATCHED && i < ids.count; i++) {
        suggest_offer(&suggestion, ids.items[i]);
    }
    return *position != COMPARE_UNMATCHED ||
           FAIL(err, "the run %s has no test \"%s\"%s", recording->run.id, id,
                suggest_hint(arena, &suggestion, ""));
}

static bool print_attempts(struct answer *answer, const struct recording *recording,
                           size_t position, struct error *err) {
    struct screen *screen = &answer->screen;
    struct buffer *json = &answer->json;
    screen_print(screen, INK_PLAIN, "Run ");
    view_run_title(screen, &recording->run);
    screen_print(screen, INK_PLAIN, "\n");
    buffer_format(json, "{\"format\": %d,\n \"run\": {", RECORD_FORMAT);
    record_run_start(json, &recording->run);
    buffer_add(json, "},\n \"tests\": [\n  {");
    record_result(json, recording->tests.items[position]->result, RECORD_WHOLE_PATHS);
    record_key(json, "earlier_attempts");
    buffer_put(json, '[');
    bool ok = true;
    for (size_t i = 0; ok && i < recording->events.count; i++) {
        const struct event *event = &recording->events.items[i];
        if ((event->kind != EVENT_ATTEMPT && event->kind != EVENT_RESULT) ||
            event->result->position != position) {
            continue;
        }
        ok = view_result(screen, event->result, event->kind == EVENT_RESULT, VIEW_WHOLE, err);
        costs_print(screen, event->result);
        costs_print_profiles(screen, event->result);
        if (event->kind == EVENT_ATTEMPT) {
            buffer_add(json, json->data[json->length - 1] == '[' ? "\n    {" : ",\n    {");
            record_result(json, event->result, RECORD_WHOLE_PATHS);
            buffer_put(json, '}');
        }
    }
    buffer_add(json, "]}],\n \"history\": ");
    return ok;
}

/** Fails if there are no runs, and for --flaky says how many cannot be compared. */
static bool check_runs(struct driver *driver, enum history_kind kind, struct error *err) {
    struct history count = {.arena = &driver->arena};
    if (!history_count_runs(&count, driver->store, err)) {
        return false;
    }
    struct history_row row = count.rows.count ? count.rows.items[0] : (struct history_row){0};
    if (kind == HISTORY_FLAKY && row.failed) {
        driver_warn(
            driver,
            "%zu of %zu run%s had no commit, or changes on top of one; of those only retries count",
            row.failed, row.runs, number_plural(row.runs));
    }
    if (!row.runs) {
        driver_warn_all(driver, count.warnings);
    }
    return row.runs || FAIL(err, "%s holds no run that can be read", driver->store);
}

/** `recording` is for --test. */
static void answer_question(struct driver *driver, const struct request *request,
                            const struct recording *recording) {
    const struct history_options *asked = &request->history;
    enum history_kind kind = recording      ? HISTORY_OF_TEST
                             : asked->flaky ? HISTORY_FLAKY
                                            : HISTORY_SLOWEST;
    struct answer answer;
    struct history history = {.arena = &answer.arena, .like = recording ? &recording->run : NULL};
    struct error err;
    size_t position = 0;
    bool ok = answer_open(&answer, &request->reports, &err);
    if (recording) {
        ok = ok && find_test(&answer.arena, recording, asked->test, &position, &err) &&
             history_of_test(&history, driver->store, asked->test, &err) &&
             print_attempts(&answer, recording, position, &err);
    } else {
        ok = ok && check_runs(driver, kind, &err) &&
             (asked->flaky ? history_flaky(&history, driver->store, &err)
                           : history_slowest(&history, driver->store, asked->slowest.value, &err));
        buffer_format(&answer.json, "{\"format\": %d,\n \"tests\": ", RECORD_FORMAT);
    }
    if (ok) {
        driver_warn_all(driver, history.warnings);
        history_print(&history, kind, &answer.screen);
        history_write_json(&history, kind, &answer.json);
        buffer_add(&answer.json, "}\n");
    }
    if (!ok || !answer_give(&answer, &err)) {
        driver_fail(driver, err.message);
    }
    answer_close(&answer);
}

static bool answer_drift(struct driver *driver, const struct request *request, struct error *err) {
    struct answer answer;
    struct drift_search search = {.arena = &answer.arena};
    bool ok = answer_open(&answer, &request->reports, err) &&
              check_runs(driver, HISTORY_SLOWEST, err) &&
              drift_search(&search, driver->store, NULL, err);
    if (ok) {
        driver_warn_all(driver, search.warnings);
        drift_print(&search, &answer.screen);
        buffer_format(&answer.json, "{\"format\": %d", RECORD_FORMAT);
        drift_write_json(&search, &answer.json);
        buffer_add(&answer.json, "}\n");
        ok = answer_give(&answer, err);
    }
    answer_close(&answer);
    return ok;
}

static bool replay(struct driver *driver, const struct request *request,
                   const struct recording *recording, struct error *err) {
    struct reports reports = {0};
    struct stream stream = {0};
    bool ok = reports_fit(&request->reports, &recording->run, err) &&
              reports_open(&reports, &request->reports, driver->store, err);
    if (ok) {
        struct screen *screen = &reports.context.screen;
        if (screen->is_terminal) {
            screen_print(screen, INK_PLAIN, "Run ");
            view_run_title(screen, &recording->run);
            screen_print(screen, INK_PLAIN, "\n");
        }
        /* The reports' parts must not wait in the run's folder, which may not be ours to write. */
        struct recording elsewhere = *recording;
        elsewhere.run.folder = file_temporary_folder();
        reports_listen(&reports, &stream);
        recording_replay(&elsewhere, &stream);
        stream_emit(&stream, (struct event){.kind = EVENT_RUN_FINISHED});
        driver_conclude(driver, &stream);
    }
    stream_destroy(&stream);
    reports_close(&reports);
    return ok;
}

/** Reads the runs that are named, or else the newest one that has what is asked for. */
static bool load(struct driver *driver, const struct request *request, struct parts *parts,
                 const struct recording **whole, struct error *err) {
    string_list words = request->operands;
    struct history history = {.arena = &driver->arena};
    if ((!words.count && request->history.test &&
         !history_of_test(&history, driver->store, request->history.test, err)) ||
        !parts_load(parts, driver, words, history.rows.count ? history.rows.items[0].id : "last",
                    err)) {
        return false;
    }
    *whole = parts->runs.items;
    if (words.count <= 1 && !request->history.all_shards) {
        return true;
    }
    for (size_t i = 0; i < parts->runs.count; i++) {
        if (!run_kind(&parts->runs.items[i].run)->has_verdicts) {
            return FAIL(
                err,
                "%s is a bench or a run under --debugger, which cannot be merged with other runs",
                words.count ? words.items[i] : "last");
        }
    }
    merge_runs(parts->runs.items, parts->runs.count, &parts->merged);
    *whole = &parts->merged;
    return true;
}

bool drive_show(struct driver *driver, const struct request *request, struct error *err) {
    const struct history_options *asked = &request->history;
    if (asked->drift) {
        return answer_drift(driver, request, err);
    }
    const struct recording *recording = NULL;
    struct parts parts = {0};
    bool ok =
        asked->flaky || asked->slowest.is_set || load(driver, request, &parts, &recording, err);
    if (ok && recording && !asked->test) {
        ok = replay(driver, request, recording, err);
    } else if (ok) {
        answer_question(driver, request, recording);
    }
    parts_destroy(&parts);
    return ok;
}
