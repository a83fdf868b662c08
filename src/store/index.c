#include "store/index.h"

#include "base/path.h"
#include "model/change.h"
#include "model/run_kind.h"
#include "model/test.h"
#include "os/file.h"
#include "store/load.h"
#include "store/log.h"
#include "store/setup.h"
#include "store/store.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* `results` is keyed for one test's history. `verdicts` counts passes and failures for each test in
 * each setting: a clean commit with its suites, or else a single run. There is no journal, since an
 * index that was left half written is rebuilt. */
static const char SCHEMA[] =
    "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -65536; BEGIN;"
    "CREATE TABLE IF NOT EXISTS runs(number INTEGER PRIMARY KEY, id TEXT, stamp TEXT, started TEXT,"
    "  revision TEXT, dirty INTEGER, setting INTEGER, trouble TEXT, setup TEXT,"
    "  machine TEXT, build_type TEXT);"
    "CREATE TABLE IF NOT EXISTS tests(number INTEGER PRIMARY KEY, key TEXT UNIQUE, id TEXT);"
    "CREATE TABLE IF NOT EXISTS results(test INTEGER, run INTEGER, status TEXT, seconds REAL,"
    "  memory INTEGER, gpu INTEGER, batched INTEGER, cpu REAL, PRIMARY KEY(test, run))"
    "  WITHOUT ROWID;"
    "CREATE TABLE IF NOT EXISTS printed(test INTEGER, run INTEGER, name TEXT, value REAL,"
    "  better TEXT, unit TEXT, PRIMARY KEY(test, run, name)) WITHOUT ROWID;"
    "CREATE TABLE IF NOT EXISTS verdicts(setting INTEGER, test INTEGER, passed INTEGER, failed "
    "INTEGER,"
    "  PRIMARY KEY(setting, test)) WITHOUT ROWID;"
    "CREATE INDEX IF NOT EXISTS unsteady ON verdicts(test, passed, failed) WHERE passed > 0 AND "
    "failed > 0;"
    "CREATE INDEX IF NOT EXISTS settings ON runs(setting);";

/* Changing the schema means changing this, so that older indexes are rebuilt. */
#define SCHEMA_VERSION "6"

enum statement {
    ADD_RUN,
    ADD_TEST,
    FIND_TEST,
    ADD_RESULT,
    ADD_PRINTED,
    COUNT_VERDICTS,
    DROP_RESULTS,
    DROP_PRINTED,
    DROP_RUN,
    LIST_RUNS,
    LIST_TROUBLES,
    STATEMENTS,
};

static const char *const STATEMENT_TEXTS[STATEMENTS] = {
    [ADD_RUN] = "INSERT INTO runs VALUES(?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)",
    [ADD_TEST] = "INSERT INTO tests(key, id) VALUES(?1, ?2)",
    [FIND_TEST] = "SELECT number FROM tests WHERE key = ?1",
    [ADD_RESULT] = "INSERT OR IGNORE INTO results VALUES(?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
    /* Of a value that was printed several times, the last counts. */
    [ADD_PRINTED] = "INSERT OR REPLACE INTO printed VALUES(?1, ?2, ?3, ?4, ?5, ?6)",
    /* Adds a run's results to the counts, or with ?2 as -1 takes them away. */
    [COUNT_VERDICTS] =
        "INSERT INTO verdicts SELECT setting, test, ?2 * (status IN ('pass', 'xfail', 'flaky')),"
        "  ?2 * (status IN ('flaky', 'fail', 'timeout', 'error'))"
        " FROM runs CROSS JOIN tests CROSS JOIN results ON test = tests.number AND run = "
        "runs.number"
        " WHERE runs.number = ?1 AND (setting != runs.number OR status = 'flaky')"
        " ON CONFLICT(setting, test) DO UPDATE SET passed = passed + excluded.passed, failed = "
        "failed + excluded.failed",
    [DROP_RESULTS] = "DELETE FROM results WHERE test IN (SELECT number FROM tests) AND run = ?1",
    [DROP_PRINTED] = "DELETE FROM printed WHERE test IN (SELECT number FROM tests) AND run = ?1",
    [DROP_RUN] = "DELETE FROM runs WHERE number = ?1",
    [LIST_RUNS] = "SELECT number, id, stamp FROM runs",
    [LIST_TROUBLES] = "SELECT trouble FROM runs WHERE trouble IS NOT NULL",
};

struct index {
    struct arena *arena;
    sqlite3 *database;
    sqlite3_stmt *statements[STATEMENTS];
    bool ok; /**< Cleared by the first failure. */
};

/** Returns whether there is a row. The statement is reset when there is none. */
static bool step(struct index *index, sqlite3_stmt *statement) {
    int status = index->ok ? sqlite3_step(statement) : SQLITE_DONE;
    index->ok = index->ok && (status == SQLITE_ROW || status == SQLITE_DONE);
    if (status != SQLITE_ROW) {
        sqlite3_reset(statement);
    }
    return status == SQLITE_ROW;
}

static void apply(struct index *index, enum statement which, sqlite3_int64 run, int sign) {
    sqlite3_bind_int64(index->statements[which], 1, run);
    sqlite3_bind_int(index->statements[which], 2, sign);
    step(index, index->statements[which]);
}

/** Tells whether a file has changed; "" if it is not there. */
static const char *stamp_of(struct arena *arena, const char *path) {
    struct stat status;
    return stat(path, &status) != 0
               ? ""
               : arena_format(arena, SCHEMA_VERSION " %jd %jd.%09ld", (intmax_t)status.st_size,
                              (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

/** The digits of a run's id, less the century, which sort as the runs do. */
static sqlite3_int64 number_of(const char *id) {
    sqlite3_int64 number = 0;
    for (const char *digit = id + 2; *digit; digit++) {
        number = *digit == '-' ? number : number * 10 + (*digit - '0');
    }
    return number;
}

static sqlite3_int64 find_test(struct index *index, const char *id) {
    sqlite3_stmt *find = index->statements[FIND_TEST];
    sqlite3_stmt *add = index->statements[ADD_TEST];
    struct slice key = test_stable_id(id);
    sqlite3_bind_text(find, 1, key.data, (int)key.length, SQLITE_STATIC);
    if (step(index, find)) {
        sqlite3_int64 number = sqlite3_column_int64(find, 0);
        sqlite3_reset(find);
        return number;
    }
    sqlite3_bind_text(add, 1, key.data, (int)key.length, SQLITE_STATIC);
    sqlite3_bind_text(add, 2, id, -1, SQLITE_STATIC);
    step(index, add);
    return sqlite3_last_insert_rowid(index->database);
}

static void add_printed(struct index *index, sqlite3_int64 test, sqlite3_int64 run,
                        measurement_list printed) {
    sqlite3_stmt *add = index->statements[ADD_PRINTED];
    for (size_t i = 0; i < printed.count; i++) {
        double value = 0;
        if (measurement_read(&printed.items[i], &value)) {
            sqlite3_bind_int64(add, 1, test);
            sqlite3_bind_int64(add, 2, run);
            sqlite3_bind_text(add, 3, printed.items[i].name, -1, SQLITE_STATIC);
            sqlite3_bind_double(add, 4, value);
            sqlite3_bind_text(add, 5, printed.items[i].better, -1, SQLITE_STATIC);
            sqlite3_bind_text(add, 6, printed.items[i].unit, -1, SQLITE_STATIC);
            step(index, add);
        }
    }
}

/** Binds three parameters, from `first` on. */
static void bind_setup(struct index *index, sqlite3_stmt *statement, int first,
                       const struct run *run) {
    const char *texts[] = {setup_describe(index->arena, run), setup_machine(run), run->build_type};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        sqlite3_bind_text(statement, first + (int)i, texts[i], -1, SQLITE_STATIC);
    }
}

static void add_result(struct index *index, sqlite3_int64 run, const struct result *result) {
    sqlite3_stmt *add = index->statements[ADD_RESULT];
    sqlite3_clear_bindings(add);
    sqlite3_int64 test = find_test(index, result->id);
    add_printed(index, test, run, result->measurements);
    sqlite3_bind_int64(add, 1, test);
    sqlite3_bind_int64(add, 2, run);
    sqlite3_bind_text(add, 3, status_name(result->status), -1, SQLITE_STATIC);
    sqlite3_bind_int(add, 7, result->is_batched);
    if (result->usage.measured && result->status != STATUS_NOT_RUN) {
        sqlite3_bind_double(add, 4, result->usage.seconds);
        sqlite3_bind_int64(add, 5, (sqlite3_int64)result->usage.peak_memory);
        sqlite3_bind_int64(add, 6, (sqlite3_int64)gpu_nanoseconds(&result->gpu));
        sqlite3_bind_double(add, 8, result->usage.cpu_seconds);
    }
    step(index, add);
}

/** Negative for a clean commit, so that it is never the number of a run. */
static sqlite3_int64 setting_of(struct recording *recording, sqlite3_int64 number) {
    const struct run *run = &recording->run;
    if (!run->commit || run->dirty) {
        return number;
    }
    const char *text = arena_format(&recording->arena, "%s\n%s", run->commit,
                                    strings_join(&recording->arena, run->suites, "\n"));
    return -1 - (sqlite3_int64)(table_hash(slice_of(text)) >> 1);
}

static void add_run(struct index *index, const char *folder, const char *stamp) {
    sqlite3_int64 number = number_of(path_name(folder));
    sqlite3_stmt *add = index->statements[ADD_RUN];
    struct recording recording = {0};
    struct error err;
    bool readable = load_log(folder, &recording, &err);
    sqlite3_bind_int64(add, 1, number);
    sqlite3_bind_text(add, 2, path_name(folder), -1, SQLITE_STATIC);
    sqlite3_bind_text(add, 3, stamp, -1, SQLITE_STATIC);
    sqlite3_bind_text(add, 4, recording.run.started, -1, SQLITE_STATIC);
    sqlite3_bind_text(add, 5, recording.run.commit, -1, SQLITE_STATIC);
    sqlite3_bind_int(add, 6, recording.run.dirty);
    sqlite3_bind_int64(add, 7, setting_of(&recording, number));
    sqlite3_bind_text(add, 8, readable ? NULL : err.message, -1, SQLITE_STATIC);
    bind_setup(index, add, 9, &recording.run);
    step(index, add);
    /* A bench judges one build against another, which says nothing of a test's history. */
    for (size_t i = 0;
         readable && run_kind(&recording.run)->has_verdicts && i < recording.tests.count; i++) {
        add_result(index, number, recording.tests.items[i]->result);
    }
    apply(index, COUNT_VERDICTS, number, 1);
    recording_destroy(&recording);
}

struct log_file {
    const char *folder;
    const char *path;
    const char *stamp;
    bool is_indexed;
};

static const char *column_text(sqlite3_stmt *row, int column) {
    const char *text = (const char *)sqlite3_column_text(row, column);
    return text ? text : "";
}

static void update(struct index *index, string_list folders) {
    struct arena *arena = index->arena;
    struct log_file *logs = ARENA_NEW(arena, struct log_file, folders.count);
    struct table by_id = {0};
    for (size_t i = 0; i < folders.count; i++) {
        const char *path = path_join(arena, folders.items[i], LOG_FILE);
        logs[i] = (struct log_file){folders.items[i], path, stamp_of(arena, path), false};
        table_put(&by_id, path_name(folders.items[i]), &logs[i]);
    }
    LIST(sqlite3_int64) stale = {0};
    for (sqlite3_stmt *row = index->statements[LIST_RUNS]; step(index, row);) {
        struct log_file *log = table_get(&by_id, column_text(row, 1));
        if (log && strcmp(log->stamp, column_text(row, 2)) == 0) {
            log->is_indexed = true;
        } else {
            LIST_PUSH(arena, &stale, sqlite3_column_int64(row, 0));
        }
    }
    for (size_t i = 0; i < stale.count; i++) {
        apply(index, COUNT_VERDICTS, stale.items[i], -1);
        apply(index, DROP_RESULTS, stale.items[i], 0);
        apply(index, DROP_PRINTED, stale.items[i], 0);
        apply(index, DROP_RUN, stale.items[i], 0);
    }
    for (size_t i = folders.count; i-- > 0 && index->ok;) {
        if (!logs[i].is_indexed && !log_is_live(logs[i].path)) {
            add_run(index, logs[i].folder, logs[i].stamp);
        }
    }
    table_destroy(&by_id);
}

/* Every question gives these columns, in this order. */
enum column {
    ID,
    STARTED,
    COMMIT,
    DIRTY,
    STATUS,
    SECONDS,
    MEMORY,
    RUNS,
    PASSED,
    FAILED,
    KEY,
    GPU,
    BATCHED,
    /* Only drift and the HTML report give these. */
    CPU,
    SETUP,
    VALUE_NAME,
    VALUE,
    BETTER,
    VALUE_UNIT,
};

static void take_row(const struct index_question *question, sqlite3_stmt *row) {
    struct history_row taken = {
        .id = column_text(row, ID),
        .key = column_text(row, KEY),
        .started = (const char *)sqlite3_column_text(row, STARTED),
        .commit = (const char *)sqlite3_column_text(row, COMMIT),
        .dirty = sqlite3_column_int(row, DIRTY) != 0,
        .usage.measured = sqlite3_column_type(row, SECONDS) != SQLITE_NULL,
        .usage.seconds = sqlite3_column_double(row, SECONDS),
        .usage.peak_memory = (uint64_t)sqlite3_column_int64(row, MEMORY),
        .gpu_nanoseconds = (uint64_t)sqlite3_column_int64(row, GPU),
        .is_batched = sqlite3_column_int(row, BATCHED) != 0,
        .runs = (size_t)sqlite3_column_int64(row, RUNS),
        .passed = (size_t)sqlite3_column_int64(row, PASSED),
        .failed = (size_t)sqlite3_column_int64(row, FAILED),
    };
    if (sqlite3_column_count(row) > VALUE_UNIT) {
        taken.usage.cpu_seconds = sqlite3_column_double(row, CPU);
        taken.setup = column_text(row, SETUP);
        taken.value_name = (const char *)sqlite3_column_text(row, VALUE_NAME);
        taken.value = sqlite3_column_double(row, VALUE);
        taken.better = (const char *)sqlite3_column_text(row, BETTER);
        taken.value_unit = (const char *)sqlite3_column_text(row, VALUE_UNIT);
    }
    status_parse(column_text(row, STATUS), &taken.status);
    question->take(question->context, &taken);
}

static void answer(struct index *index, const struct index_question *question,
                   string_list *warnings) {
    sqlite3_stmt *rows = NULL;
    index->ok = index->ok &&
                sqlite3_prepare_v2(index->database, question->sql, -1, &rows, NULL) == SQLITE_OK;
    sqlite3_bind_text(rows, 1, question->text, -1, SQLITE_STATIC);
    sqlite3_bind_int(rows, 2, question->number);
    if (question->like) {
        bind_setup(index, rows, 3, question->like);
    }
    question->restart(question->context);
    while (step(index, rows)) {
        take_row(question, rows);
    }
    sqlite3_finalize(rows);
    *warnings = (string_list){0};
    for (sqlite3_stmt *row = index->statements[LIST_TROUBLES]; step(index, row);) {
        strings_format(index->arena, warnings, "left out: %s", column_text(row, 0));
    }
}

static bool ask_database(struct arena *arena, const char *path, string_list folders,
                         const struct index_question *question, string_list *warnings,
                         struct error *err) {
    struct index index = {.arena = arena};
    index.ok = sqlite3_open(path, &index.database) == SQLITE_OK &&
               sqlite3_exec(index.database, SCHEMA, NULL, NULL, NULL) == SQLITE_OK;
    for (enum statement which = 0; index.ok && which < STATEMENTS; which++) {
        index.ok = sqlite3_prepare_v2(index.database, STATEMENT_TEXTS[which], -1,
                                      &index.statements[which], NULL) == SQLITE_OK;
    }
    if (index.ok) {
        update(&index, folders);
        answer(&index, question, warnings);
    }
    index.ok =
        (index.ok && sqlite3_exec(index.database, "COMMIT", NULL, NULL, NULL) == SQLITE_OK) ||
        FAIL(err, "cannot index the stored runs: %s", sqlite3_errmsg(index.database));
    for (enum statement which = 0; which < STATEMENTS; which++) {
        sqlite3_finalize(index.statements[which]);
    }
    sqlite3_close(index.database);
    return index.ok;
}

/* The lock file holds the stamp that the index had when it was last closed in good order. */
static bool ask_file(struct arena *arena, const char *store, string_list folders,
                     const struct index_question *question, string_list *warnings) {
    const char *path = path_join(arena, store, "cache/index.sqlite");
    const char *lock_path = path_join(arena, store, "cache/index.lock");
    int lock = file_make_folders(path_folder(arena, path), ERROR_IGNORED)
                   ? open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0666)
                   : -1;
    if (lock < 0) {
        return false;
    }
    flock(lock, LOCK_EX);
    char stamp[128] = "";
    bool trusted =
        pread(lock, stamp, sizeof stamp - 1, 0) > 0 && strcmp(stamp, stamp_of(arena, path)) == 0;
    bool ok = trusted && ask_database(arena, path, folders, question, warnings, ERROR_IGNORED);
    if (!ok) {
        unlink(path);
        ok = ask_database(arena, path, folders, question, warnings, ERROR_IGNORED);
    }
    const char *now = stamp_of(arena, path);
    if (!ok || (strcmp(now, stamp) != 0 && pwrite(lock, now, strlen(now) + 1, 0) < 0)) {
        unlink(path);
    }
    close(lock);
    return ok;
}

bool index_ask(struct arena *arena, const char *store, const struct index_question *question,
               string_list *warnings, struct error *err) {
    string_list folders = {0};
    if (!store_list_runs(arena, store, &folders, err)) {
        return false;
    }
    /* A store that is full, or not ours to write, is indexed in memory. */
    return (folders.count && ask_file(arena, store, folders, question, warnings)) ||
           ask_database(arena, ":memory:", folders, question, warnings, err);
}
