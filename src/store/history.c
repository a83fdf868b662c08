#include "store/history.h"

#include "model/test.h"

static void take_row(void *context, const struct history_row *row) {
    struct history *history = context;
    struct history_row kept = *row;
    kept.id = arena_string(history->arena, row->id);
    kept.key = NULL;
    kept.started = row->started ? arena_string(history->arena, row->started) : NULL;
    kept.commit = row->commit ? arena_string(history->arena, row->commit) : NULL;
    LIST_PUSH(history->arena, &history->rows, kept);
}

static void restart(void *history) {
    ((struct history *)history)->rows.count = 0;
}

static bool ask(struct history *history, const char *store, const char *sql, const char *text,
                int number, struct error *err) {
    struct index_question question = {sql, text, number, history->like, take_row, restart, history};
    return index_ask(history->arena, store, &question, &history->warnings, err);
}

bool history_of_test(struct history *history, const char *store, const char *id,
                     struct error *err) {
    static const char sql[] =
        "SELECT runs.id, started, revision, dirty, status, seconds, memory, 0, 0, 0, NULL, 0, "
        "batched"
        " FROM tests JOIN results ON test = tests.number JOIN runs ON run = runs.number"
        " WHERE key = ?1 AND " INDEX_IS_ALIKE " ORDER BY run DESC LIMIT ?2";
    const char *key = arena_copy(history->arena, id, test_stable_id(id).length);
    return ask(history, store, sql, key, HISTORY_LENGTH, err);
}

bool history_slowest(struct history *history, const char *store, int count, struct error *err) {
    const char *sql = arena_format(
        history->arena,
        "WITH newest AS (SELECT tests.number, tests.id, batched, setup, machine, build_type"
        "  FROM tests CROSS JOIN results ON test = tests.number"
        "   AND run = (SELECT max(run) FROM results WHERE test = tests.number)"
        "  CROSS JOIN runs ON runs.number = run)"
        " SELECT newest.id, NULL, NULL, 0, NULL, avg(seconds) AS mean, max(memory), count(seconds),"
        "  0, 0, NULL, 0, newest.batched FROM newest CROSS JOIN results ON test = newest.number"
        "  AND run >= coalesce((SELECT run FROM results WHERE test = newest.number"
        "   ORDER BY run DESC LIMIT 1 OFFSET %d), 0) CROSS JOIN runs ON runs.number = run"
        " WHERE results.batched = newest.batched AND runs.setup = newest.setup"
        "  AND runs.machine IS newest.machine AND runs.build_type IS newest.build_type"
        " GROUP BY newest.number HAVING mean IS NOT NULL ORDER BY mean DESC, newest.id LIMIT ?2",
        HISTORY_RECENT - 1);
    return ask(history, store, sql, NULL, count, err);
}

bool history_flaky(struct history *history, const char *store, struct error *err) {
    /* Beside max(), SQLite takes a bare column from the row that has the maximum. */
    static const char sql[] =
        "WITH latest AS (SELECT setting, max(number) AS run, revision, dirty FROM runs GROUP BY "
        "setting)"
        " SELECT id, NULL, revision, dirty, NULL, NULL, NULL, 0, sum(passed), sum(failed) AS "
        "failures, NULL, 0, 0, max(run)"
        " FROM verdicts INDEXED BY unsteady JOIN latest USING(setting) JOIN tests ON test = number"
        " WHERE passed > 0 AND failed > 0 GROUP BY test ORDER BY failures DESC, id";
    return ask(history, store, sql, NULL, 0, err);
}

bool history_count_runs(struct history *history, const char *store, struct error *err) {
    static const char sql[] =
        "SELECT NULL, NULL, NULL, 0, NULL, NULL, NULL, count(*), 0, total(setting = number),"
        " NULL, 0, 0 FROM runs WHERE trouble IS NULL";
    return ask(history, store, sql, NULL, 0, err);
}
