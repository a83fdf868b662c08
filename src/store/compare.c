#include "store/compare.h"

#include "model/test.h"
#include "os/file.h"

#include <math.h>

enum {
    MOST_COST_CHANGES = 5
};

/* Smaller changes than these, in proportion or in size, are not worth a line. */
static const double LEAST_RATIO = 1.1;
static const double LEAST_SECONDS = 0.01;
static const double LEAST_GPU_SECONDS = 0.001;
static const double LEAST_BYTES = 1 << 20;

struct candidates {
    index_list places;
    size_t taken;
};

static const char *key_of(struct arena *arena, const char *id, bool exact) {
    struct slice stable = exact ? slice_of(id) : test_stable_id(id);
    return id[stable.length] ? arena_copy(arena, id, stable.length) : id;
}

size_t *compare_match(struct arena *arena, string_list ids, string_list others) {
    size_t *matches = ARENA_NEW(arena, size_t, ids.count);
    struct arena scratch = {0};
    bool *used = ARENA_NEW(&scratch, bool, others.count);
    for (int exact = 1; exact >= 0; exact--) {
        struct table by_key = {0};
        for (size_t i = 0; i < others.count; i++) {
            if (used[i]) {
                continue;
            }
            const char *key = key_of(&scratch, others.items[i], exact);
            struct candidates *candidates =
                table_ensure(&by_key, key, &scratch, sizeof *candidates);
            LIST_PUSH(&scratch, &candidates->places, i);
        }
        for (size_t i = 0; i < ids.count; i++) {
            matches[i] = exact ? COMPARE_UNMATCHED : matches[i];
            struct candidates *candidates =
                table_get(&by_key, key_of(&scratch, ids.items[i], exact));
            if (matches[i] == COMPARE_UNMATCHED && candidates &&
                candidates->taken < candidates->places.count) {
                matches[i] = candidates->places.items[candidates->taken++];
                used[matches[i]] = true;
            }
        }
        table_destroy(&by_key);
    }
    arena_destroy(&scratch);
    return matches;
}

string_list compare_unmatched(struct arena *arena, const size_t *matches, size_t count,
                              string_list others) {
    bool *used = ARENA_NEW(arena, bool, others.count);
    for (size_t i = 0; i < count; i++) {
        if (matches[i] != COMPARE_UNMATCHED) {
            used[matches[i]] = true;
        }
    }
    string_list left = {0};
    for (size_t i = 0; i < others.count; i++) {
        if (!used[i]) {
            LIST_PUSH(arena, &left, others.items[i]);
        }
    }
    return left;
}

static double time_change(const struct pair *pair) {
    return fabs(pair->old->usage.seconds - pair->new->usage.seconds);
}

static double memory_change(const struct pair *pair) {
    return fabs((double)pair->old->usage.peak_memory - (double)pair->new->usage.peak_memory);
}

static void keep_if_large(struct arena *arena, pair_list *largest, struct pair pair,
                          double (*size_of)(const struct pair *)) {
    if (largest->count < MOST_COST_CHANGES) {
        LIST_PUSH(arena, largest, pair);
    } else if (size_of(&pair) <= size_of(&largest->items[largest->count - 1])) {
        return;
    }
    size_t place = largest->count - 1;
    for (; place > 0 && size_of(&largest->items[place - 1]) < size_of(&pair); place--) {
        largest->items[place] = largest->items[place - 1];
    }
    largest->items[place] = pair;
}

static bool differ(double old, double new, double least) {
    return old > 0 && new > 0 && fabs(old - new) >= least &&
           (old > LEAST_RATIO * new || new > LEAST_RATIO *old);
}

static bool succeeded(const struct result *result) {
    return result && !status_fails(result->status) && result->status != STATUS_SKIP;
}

bool compare_time_differs(struct pair pair) {
    bool is_alike = succeeded(pair.old) && succeeded(pair.new) &&
                    (pair.old->is_batched == pair.new->is_batched);
    return is_alike && differ(pair.old->usage.seconds, pair.new->usage.seconds, LEAST_SECONDS);
}

bool compare_gpu_time_differs(struct pair pair) {
    return succeeded(pair.old) && succeeded(pair.new) &&
           differ(gpu_to_seconds(gpu_nanoseconds(&pair.old->gpu)),
                  gpu_to_seconds(gpu_nanoseconds(&pair.new->gpu)), LEAST_GPU_SECONDS);
}

bool compare_memory_differs(struct pair pair) {
    return succeeded(pair.old) && succeeded(pair.new) &&
           differ((double)pair.old->usage.peak_memory, (double)pair.new->usage.peak_memory,
                  LEAST_BYTES);
}

static void compare_costs(struct arena *arena, struct run_diff *comparison, struct pair pair) {
    if (compare_time_differs(pair)) {
        keep_if_large(arena, &comparison->time, pair, time_change);
    }
    if (compare_memory_differs(pair)) {
        keep_if_large(arena, &comparison->memory, pair, memory_change);
    }
}

struct run_diff compare_runs(struct arena *arena, const struct recording *old,
                             const struct recording *new) {
    struct run_diff comparison = {.old = &old->run, .new = &new->run};
    const size_t *matches = compare_match(arena, new->run.tests, old->run.tests);
    for (size_t i = 0; i < new->tests.count; i++) {
        struct pair pair = {matches[i] == COMPARE_UNMATCHED ? NULL
                                                            : old->tests.items[matches[i]]->result,
                            new->tests.items[i]->result};
        pair_list *alike = &comparison.changes[change_between(pair.old, pair.new)];
        LIST_PUSH(arena, alike, pair);
        if (!pair.old) {
            LIST_PUSH(arena, &comparison.added, pair);
        }
        compare_costs(arena, &comparison, pair);
        change_add_moves(arena, &comparison.moves, pair.new->id,
                         change_mark_moved(arena, pair.old, pair.new));
    }
    string_list missing = compare_unmatched(arena, matches, new->tests.count, old->run.tests);
    for (size_t i = 0, position = 0; i < missing.count; i++) {
        recording_find(old, missing.items[i], &position);
        LIST_PUSH(arena, &comparison.missing,
                  (struct pair){old->tests.items[position]->result, NULL});
    }
    return comparison;
}

void compare_replay(const struct run_diff *comparison, const struct recording *new,
                    bool fail_on_missing, struct stream *stream) {
    struct arena *arena = &stream->arena;
    struct recording judged = {.run = new->run};
    judged.run.folder = file_temporary_folder();
    judged.run.baseline = comparison->old->id;
    judged.run.fail_on_missing = fail_on_missing;
    judged.run.missing = (string_list){0};
    for (size_t i = 0; i < comparison->missing.count; i++) {
        LIST_PUSH(arena, &judged.run.missing, comparison->missing.items[i].old->id);
    }
    LIST_EXTEND(arena, &judged.events, new->events);
    for (enum change change = 0; change < CHANGE_COUNT; change++) {
        for (size_t i = 0; i < comparison->changes[change].count; i++) {
            struct result *result = ARENA_NEW(arena, struct result, 1);
            *result = *comparison->changes[change].items[i].new;
            result->change = change;
            result->measurements =
                change_mark_moved(arena, comparison->changes[change].items[i].old, result);
            judged.events.items[new->tests.items[result->position]->event].result = result;
        }
    }
    recording_replay(&judged, stream);
    stream_emit(stream, (struct event){.kind = EVENT_RUN_FINISHED});
}
