#include "store/earlier.h"

#include "base/path.h"
#include "model/run_kind.h"
#include "store/load.h"
#include "store/setup.h"
#include "store/store.h"

enum {
    MOST_SEARCHED = 1000,
    /* A run that looks fit by its first line may prove unfit only when all of it is read. */
    MOST_READ = 20,
};

/** Of merged shards, the id of the one that started first. NULL if the run is from another tool. */
static const char *first_id(struct arena *arena, const struct run *run) {
    const char *first = NULL;
    for (const char *rest = run->id; rest && *rest;) {
        size_t length = strcspn(rest, "+");
        const char *id = arena_copy(arena, rest, length);
        first = store_looks_like_id(id) && (!first || strcmp(id, first) < 0) ? id : first;
        rest += length + (rest[length] != '\0');
    }
    return first;
}

bool earlier_chose_alike(const struct run *one, const struct run *other) {
    return string_equal(one->shard, other->shard) &&
           strings_equal(one->selection, other->selection);
}

static bool has_same_suites(struct arena *arena, const struct run *old, const struct run *run) {
    return run->suites.count && strings_equal(old->suites, run->suites) &&
           string_equal(old->build.name, run->build.name) &&
           (!old->build_type || string_equal(old->build_type, run->build_type)) &&
           strings_equal(setup_costly_flags(arena, old), setup_costly_flags(arena, run));
}

static bool has_same_tests(const struct run *old, const struct run *run) {
    return string_equal(old->checker, run->checker) &&
           (earlier_chose_alike(old, run) || (!old->shard && !old->selection.count));
}

/* A build's first line does not yet know its tests. */
static bool looks_fit(struct arena *arena, const char *folder, const struct run *run) {
    struct run old;
    return load_log_start(arena, folder, &old, ERROR_IGNORED) &&
           has_same_suites(arena, &old, run) &&
           (run_kind(&old)->has_stages || has_same_tests(&old, run));
}

static bool read_if_fit(const char *folder, const struct run *run, struct recording *found) {
    bool fits = load_log(folder, found, ERROR_IGNORED) && found->tests.count &&
                run_is_complete(&found->run) && has_same_tests(&found->run, run);
    if (!fits) {
        recording_destroy(found);
    }
    return fits;
}

bool earlier_find_run(const char *store, const struct run *run, struct recording *found) {
    struct arena arena = {0};
    string_list folders = {0};
    const char *id = first_id(&arena, run);
    size_t searched = 0;
    size_t read = 0;
    bool is_found = false;
    bool has_runs = id && store_list_runs(&arena, store, &folders, ERROR_IGNORED);
    for (size_t i = 0; has_runs && !is_found && i < folders.count && read < MOST_READ; i++) {
        if (strcmp(path_name(folders.items[i]), id) < 0 && searched++ < MOST_SEARCHED &&
            looks_fit(&arena, folders.items[i], run)) {
            read++;
            is_found = read_if_fit(folders.items[i], run, found);
        }
    }
    arena_destroy(&arena);
    return is_found;
}

bool earlier_results(const char *store, const struct run *run, int depth,
                     struct index_question question, struct error *err) {
    question.sql =
        "WITH alike AS (SELECT number FROM runs WHERE id < ?1 AND " INDEX_IS_ALIKE ")"
        " SELECT runs.id, started, revision, dirty, status, seconds, memory, 0, 0, 0,"
        "  key, gpu, batched, NULL, NULL, name, value, better, unit FROM tests CROSS JOIN results"
        "  ON results.test = tests.number AND +results.run IN alike"
        "  AND results.run >= coalesce("
        "   (SELECT run FROM results WHERE test = tests.number AND +run IN alike"
        "    ORDER BY run DESC LIMIT 1 OFFSET ?2), 0)"
        " CROSS JOIN runs ON runs.number = results.run"
        " LEFT JOIN printed ON printed.test = results.test AND printed.run = results.run"
        " ORDER BY tests.number, results.run";
    question.like = run;
    struct arena arena = {0};
    string_list unreadable_logs = {0};
    question.text = first_id(&arena, run);
    question.number = depth - 1;
    bool ok = !question.text || index_ask(&arena, store, &question, &unreadable_logs, err);
    arena_destroy(&arena);
    return ok;
}
