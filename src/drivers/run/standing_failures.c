#include "drivers/run/standing_failures.h"

#include "base/text.h"
#include "drivers/run/earlier_run.h"
#include "drivers/run/test_set.h"
#include "model/run_kind.h"
#include "os/path_lookup.h"
#include "store/load.h"
#include "store/log.h"
#include "store/store.h"
#include "store/tree_stores.h"

#include <stdlib.h>

/** What a run tested. */
struct trees {
    string_list names; /**< Each is a real path, with the NAME= of its ids in front. */
    const char *configuration;
    const char *build_folder; /**< Of `tare ci`. */
};

struct search {
    struct driver *driver;
    struct standing_failures *found;
    struct trees open;    /**< Those of which older runs may still tell something. */
    struct table decided; /**< The tests whose latest result has been seen. */
};

static const char *path_of(const char *name) {
    return name + strcspn(name, "/");
}

static struct trees trees_of(struct arena *arena, string_list suites, const char *build_folder) {
    struct trees trees = {.build_folder = build_folder};
    string_list all = {0};
    strings_extend(arena, &all, suites);
    STRINGS_ADD(arena, &all, build_folder);
    for (size_t i = 0; i < all.count; i++) {
        const char *name = all.items[i];
        const char *path = path_of(name);
        const char *flag = strstr(path, " -C ");
        const char *spelled = flag ? arena_copy(arena, path, (size_t)(flag - path)) : path;
        const char *real = path_resolve(arena, spelled);
        trees.configuration = flag ? flag + strlen(" -C ") : trees.configuration;
        strings_format(arena, &trees.names, "%.*s%s", (int)(path - name), name,
                       real ? real : spelled);
    }
    return trees;
}

void standing_failures_note(struct driver *driver, const struct request *request,
                            const struct run *run) {
    struct arena *arena = &driver->arena;
    if (store_is_chosen(request->state_dir)) {
        return;
    }
    string_list names = trees_of(arena, run->suites, run->build.folder).names;
    for (size_t i = 0; i < names.count; i++) {
        tree_stores_note(arena, path_of(names.items[i]), driver->store);
    }
}

static int newest_first(const void *one, const void *other) {
    return strcmp(path_name(*(const char *const *)other), path_name(*(const char *const *)one));
}

/* Whoever chooses a store wants it kept apart from the others. */
static bool list_runs(struct driver *driver, const struct request *request, string_list trees,
                      string_list *folders, struct error *err) {
    struct arena *arena = &driver->arena;
    string_list stores = {0};
    LIST_PUSH(arena, &stores, driver->store);
    for (size_t i = 0; !store_is_chosen(request->state_dir) && i < trees.count; i++) {
        tree_stores_find(arena, path_of(trees.items[i]), &stores);
    }
    *folders = (string_list){0};
    for (size_t i = 0; i < stores.count; i++) {
        if (!store_list_runs(arena, stores.items[i], folders, err)) {
            if (i == 0) {
                return false;
            }
            driver->warn(err->message);
        }
    }
    if (folders->count) {
        qsort(folders->items, folders->count, sizeof *folders->items, newest_first);
    }
    return true;
}

/** Leaves `run->id` NULL for a run that tells nothing, or nothing yet. */
static bool read_start(struct driver *driver, const char *folder, struct run *run,
                       struct error *err) {
    struct arena *arena = &driver->arena;
    bool ok = load_log_start(arena, folder, run, err);
    if (!ok && !path_below(driver->store, folder)) {
        driver->warn(err->message);
        *run = (struct run){0};
        return true;
    }
    if (ok && (!run_kind(run)->has_verdicts || log_is_live(path_join(arena, folder, LOG_FILE)))) {
        run->id = NULL;
    }
    return ok;
}

static bool share_a_tree(const struct trees *wanted, const struct trees *had) {
    bool shares = false;
    for (size_t i = 0; i < had->names.count; i++) {
        shares = shares || strings_contain(wanted->names, had->names.items[i]);
    }
    return shares &&
           (!wanted->configuration || !had->configuration ||
            string_equal(wanted->configuration, had->configuration)) &&
           (!wanted->build_folder || !had->build_folder ||
            path_is_same(wanted->build_folder, had->build_folder));
}

/** Without `trees`, the newest run of the request's own command. */
static bool find_newest(struct driver *driver, const struct request *request,
                        const struct trees *trees, struct run *newest, struct error *err) {
    string_list folders = {0};
    bool ok = list_runs(driver, request, trees ? trees->names : (string_list){0}, &folders, err);
    for (size_t i = 0; ok && !newest->id && i < folders.count; i++) {
        struct run run;
        ok = read_start(driver, folders.items[i], &run, err);
        if (ok && run.id &&
            (!request->shard.text || string_equal(request->shard.text, run.shard))) {
            struct trees had = trees_of(&driver->arena, run.suites, run.build.folder);
            bool fits =
                trees ? share_a_tree(trees, &had) : earlier_run_is_of_command(request, &run);
            ok = !fits || earlier_run_read(&driver->arena, run.folder, newest, err);
        }
    }
    return ok;
}

/* Some options narrow a run and are no part of its selection. */
static bool ran_every_test(const struct recording *recording) {
    const struct run *run = &recording->run;
    bool is_whole = recording->tests.count && !run->selection.count && !run->shard;
    for (size_t i = 0; i < run->command.count; i++) {
        is_whole = is_whole && !text_starts_with_any(run->command.items[i],
                                                     STRINGS("--match", "--test-preset"));
    }
    return is_whole;
}

/* A test that did not get its turn is not known to pass, and so counts too. */
static void take_results(struct search *search, const struct recording *recording) {
    struct arena *arena = &search->driver->arena;
    struct standing_failures *found = search->found;
    size_t known = found->ids.count;
    bool had_list = earlier_run_had_list(&recording->run);
    string_list keys = {0};
    for (size_t i = 0; i < recording->tests.count; i++) {
        const struct result *result = recording->tests.items[i]->result;
        struct slice stable = test_stable_id(result->id);
        LIST_PUSH(arena, &keys, arena_copy(arena, stable.data, stable.length));
        if (!table_get(&search->decided, keys.items[i]) &&
            (status_fails(result->status) || result_fails_run(result))) {
            const char *id = arena_string(arena, result->id);
            LIST_PUSH(arena, &found->ids, id);
            STRINGS_ADD(arena, &found->listed, had_list ? id : NULL);
        }
    }
    for (size_t i = 0; i < keys.count; i++) {
        table_put(&search->decided, keys.items[i], search);
    }
    if (found->ids.count > known) {
        LIST_PUSH(arena, &found->runs, earlier_run_copy(arena, &recording->run));
    }
}

static bool take_run(struct search *search, const char *folder, const struct trees *had,
                     struct error *err) {
    struct recording recording = {0};
    bool ok = load_log(folder, &recording, err);
    if (ok) {
        take_results(search, &recording);
    }
    if (ok && ran_every_test(&recording)) {
        string_list open = {0};
        for (size_t i = 0; i < search->open.names.count; i++) {
            const char *name = search->open.names.items[i];
            STRINGS_ADD(&search->driver->arena, &open,
                        strings_contain(had->names, name) ? NULL : name);
        }
        search->open.names = open;
    }
    recording_destroy(&recording);
    return ok;
}

static bool take_runs(struct search *search, const struct request *request, struct error *err) {
    struct driver *driver = search->driver;
    string_list folders = {0};
    bool ok = list_runs(driver, request, search->open.names, &folders, err);
    for (size_t i = 0; ok && search->open.names.count && i < folders.count; i++) {
        struct run run;
        ok = read_start(driver, folders.items[i], &run, err);
        if (ok && run.id &&
            (!request->shard.text || string_equal(request->shard.text, run.shard))) {
            struct trees had = trees_of(&driver->arena, run.suites, run.build.folder);
            ok = !share_a_tree(&search->open, &had) || take_run(search, run.folder, &had, err);
        }
    }
    return ok;
}

bool standing_failures_find(struct driver *driver, const struct request *request,
                            struct standing_failures *found, struct error *err) {
    struct arena *arena = &driver->arena;
    const struct run *newest = &found->newest;
    bool is_build = earlier_run_wants_build(request);
    const char *folder = is_build ? request->build.folder : NULL;
    struct search search = {
        .driver = driver,
        .found = found,
        .open = trees_of(arena, test_set_suites(arena, request),
                         folder ? path_absolute(arena, folder) : NULL),
    };
    *found = (struct standing_failures){0};
    bool is_named = earlier_run_is_named(request) || is_build;
    if (!is_named && !find_newest(driver, request, NULL, &found->newest, err)) {
        return false;
    }
    if (newest->id) {
        search.open.names = trees_of(arena, newest->suites, NULL).names;
    } else if (!find_newest(driver, request, &search.open, &found->newest, err) ||
               (!newest->id && is_build && !request->operands.count && !folder &&
                !find_newest(driver, request, NULL, &found->newest, err))) {
        return false;
    }
    if (!newest->id) {
        return FAIL(err, "--rerun-failed: %s holds no run%s", driver->store,
                    is_named ? " of this suite"
                             : " of `tare run`; name the suite to use another kind");
    }
    struct trees had = trees_of(arena, newest->suites, newest->build.folder);
    const char *typed = search.open.configuration;
    search.open = is_build && had.build_folder ? had : search.open;
    search.open.configuration = typed ? typed : had.configuration;
    bool ok = take_runs(&search, request, err);
    table_destroy(&search.decided);
    return ok;
}
