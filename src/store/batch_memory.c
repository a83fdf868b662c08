#include "store/batch_memory.h"

#include "base/random.h"
#include "base/table.h"
#include "os/file.h"
#include "os/path_lookup.h"
#include "store/durations.h"

#include <sha2.h>
#include <sys/stat.h>

static const char CACHE[] = "batches";

/** The plan's figures, each with its key in the cache. */
struct figures {
    struct arena arena;
    LIST(uint64_t) keys;
    LIST(double *) places;
};

static void add(struct figures *figures, uint64_t key, double *place) {
    LIST_PUSH(&figures->arena, &figures->keys, key);
    LIST_PUSH(&figures->arena, &figures->places, place);
}

static struct figures figures_of(test_list tests, const struct batch_plan *plan) {
    struct figures figures = {0};
    for (size_t i = 0; i < plan->groups.count; i++) {
        struct batch_group *group = plan->groups.items[i];
        add(&figures, group->key, &group->startup);
        add(&figures, group->key + 1, &group->turn);
        for (size_t j = 0; j < group->members.count; j++) {
            size_t position = group->members.items[j];
            add(&figures, table_hash(test_stable_id(tests.items[position]->id)),
                &plan->cases[position].seconds);
        }
    }
    return figures;
}

/* Where each job of a CI service starts with an empty store, the sample still moves. */
static double first_turn(const char *program) {
    struct stat status;
    uint64_t seed = stat(program, &status) == 0 ? (uint64_t)status.st_mtime : 0;
    return (double)(random_next(&seed) >> 12) * 0x1p-52;
}

void batch_memory_recall(const char *store, test_list tests, struct batch_plan *plan) {
    struct figures figures = figures_of(tests, plan);
    const double *values =
        durations_look_up(&figures.arena, store, CACHE, figures.keys.items, figures.keys.count);
    for (size_t i = 0; i < figures.keys.count; i++) {
        *figures.places.items[i] = values[i];
    }
    for (size_t i = 0; i < plan->groups.count; i++) {
        struct batch_group *group = plan->groups.items[i];
        if (group->turn < 0 || group->turn >= 1) {
            group->turn = first_turn(group->program->path);
        }
    }
    arena_destroy(&figures.arena);
}

void batch_memory_keep(const char *store, test_list tests, const struct batch_plan *plan) {
    struct figures figures = figures_of(tests, plan);
    double *values = ARENA_NEW(&figures.arena, double, figures.keys.count);
    for (size_t i = 0; i < figures.keys.count; i++) {
        values[i] = *figures.places.items[i];
    }
    durations_put(store, CACHE, figures.keys.items, values, figures.keys.count);
    arena_destroy(&figures.arena);
}

/* A folder for each name, so that no other program need be read; in it, a file for each build. */
static const char *folder_of(struct arena *arena, const char *store, const char *program) {
    return arena_format(arena, "%s/unbatched/%s", store, path_name(program));
}

static const char *file_of(struct arena *arena, const char *folder, const char *program) {
    char digest[SHA256_DIGEST_STRING_LENGTH];
    return path_join(arena, folder, SHA256File(program, digest) ? digest : "unreadable");
}

bool batch_memory_distrust(const char *store, const char *program, const char *witness,
                           struct error *err) {
    struct arena arena = {0};
    const char *folder = folder_of(&arena, store, program);
    bool ok = file_make_folders(folder, err) &&
              file_write(file_of(&arena, folder, program), slice_of(witness), err);
    arena_destroy(&arena);
    return ok;
}

const char *batch_memory_witness(struct arena *arena, const char *store, const char *program) {
    const char *folder = folder_of(arena, store, program);
    const char *file = path_exists(folder) ? file_of(arena, folder, program) : NULL;
    return file && path_exists(file) ? file_read_or_empty(arena, file) : NULL;
}
