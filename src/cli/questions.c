#include "cli/questions.h"

#include "base/number.h"
#include "base/suggest.h"
#include "cli/answer.h"
#include "cli/command.h"
#include "report/terminal/costs.h"
#include "report/terminal/view.h"
#include "store/compare.h"
#include "store/record.h"

bool question_find_run(struct arena *arena, const char *store, const char *id, const char **word,
                       struct error *err) {
    struct history history = {.arena = arena};
    bool ok = history_of_test(&history, store, id, err);
    *word = ok && history.rows.count ? history.rows.items[0].id : *word;
    return ok;
}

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

static int conclude(struct answer *answer, const struct history *history, enum history_kind kind,
                    bool ok, struct error *err) {
    if (ok) {
        command_warn_all(history->warnings);
        history_print(history, kind, &answer->screen);
        history_write_json(history, kind, &answer->json);
        buffer_add(&answer->json, "}\n");
        ok = answer_give(answer, err);
    }
    answer_close(answer);
    return ok ? EXIT_ALL_WELL : command_fail(err->message);
}

int question_test(const struct common_settings *settings, const char *store,
                  const struct recording *recording, const char *id) {
    struct answer answer;
    struct history history = {.arena = &answer.arena};
    struct error err;
    size_t position = 0;
    bool ok = answer_open(&answer, settings, &err) &&
              find_test(&answer.arena, recording, id, &position, &err) &&
              history_of_test(&history, store, id, &err) &&
              print_attempts(&answer, recording, position, &err);
    return conclude(&answer, &history, HISTORY_OF_TEST, ok, &err);
}

/** Fails if there are no runs, and for --flaky says how many cannot be compared. */
static bool check_runs(struct arena *arena, const char *store, enum history_kind kind,
                       struct error *err) {
    struct history count = {.arena = arena};
    if (!history_count_runs(&count, store, err)) {
        return false;
    }
    struct history_row row = count.rows.count ? count.rows.items[0] : (struct history_row){0};
    if (kind == HISTORY_FLAKY && row.failed) {
        command_warn(arena_format(
            arena,
            "%zu of %zu run%s had no commit, or changes on top of one; of those only retries count",
            row.failed, row.runs, number_plural(row.runs)));
    }
    if (!row.runs) {
        command_warn_all(count.warnings);
    }
    return row.runs || FAIL(err, "%s holds no run that can be read", store);
}

int question_across_runs(const struct common_settings *settings, const char *store,
                         enum history_kind kind, int count) {
    struct answer answer;
    struct history history = {.arena = &answer.arena};
    struct error err;
    bool ok = answer_open(&answer, settings, &err) &&
              check_runs(&answer.arena, store, kind, &err) &&
              (kind == HISTORY_FLAKY ? history_flaky(&history, store, &err)
                                     : history_slowest(&history, store, count, &err));
    buffer_format(&answer.json, "{\"format\": %d,\n \"tests\": ", RECORD_FORMAT);
    return conclude(&answer, &history, kind, ok, &err);
}
