/* Which cases are run alone to check their batches. A group's cases stand in a round, by a hash of
 * their names, and each run goes on from where the last one ended. */
#include "base/random.h"
#include "base/table.h"
#include "plan/batcher_state.h"

#include <stdlib.h>

struct candidate {
    double distance; /**< From the group's turn. */
    size_t position;
};

static int compare_candidates(const void *left, const void *right) {
    double difference =
        ((const struct candidate *)left)->distance - ((const struct candidate *)right)->distance;
    return (difference > 0) - (difference < 0);
}

static bool can_be_drawn(const struct member *member, enum case_state state) {
    return member->state == state && (!member->held || member->held->status == STATUS_PASS);
}

/** Queues the next `most` of `cases` that have this state. Returns them. */
static index_list draw(struct batcher *batcher, struct group *group, index_list cases,
                       enum case_state state, size_t most) {
    struct arena scratch = {0};
    struct candidate *candidates = ARENA_NEW(&scratch, struct candidate, cases.count);
    size_t count = 0;
    for (size_t i = 0; i < cases.count; i++) {
        const struct member *member = &batcher->members[cases.items[i]];
        double distance = member->turn - group->plan->turn;
        if (can_be_drawn(member, state)) {
            candidates[count++] = (struct candidate){distance + (distance <= 0), cases.items[i]};
        }
    }
    qsort(candidates, count, sizeof *candidates, compare_candidates);
    index_list drawn = {0};
    for (size_t i = 0; i < count && i < most; i++) {
        batcher->members[candidates[i].position].is_sample = true;
        batcher_queue_alone(batcher, candidates[i].position);
        LIST_PUSH(&batcher->arena, &drawn, candidates[i].position);
    }
    group->open_samples += drawn.count;
    arena_destroy(&scratch);
    return drawn;
}

void batcher_draw_sample(struct batcher *batcher, struct group *group) {
    index_list cases = group->plan->members;
    for (size_t i = 0; i < cases.count; i++) {
        uint64_t state = table_hash(slice_of(batcher->plan->cases[cases.items[i]].command.name));
        batcher->members[cases.items[i]].turn = (double)(random_next(&state) >> 12) * 0x1p-52;
    }
    index_list drawn = draw(batcher, group, cases, CASE_WAITING,
                            batch_sample_size(cases.count, batcher->plan->check));
    group->next_turn =
        drawn.count ? batcher->members[drawn.items[drawn.count - 1]].turn : group->plan->turn;
}

void batcher_draw_owed(struct batcher *batcher, struct group *group) {
    if (group->owed_samples && group->held.count) {
        group->owed_samples -=
            draw(batcher, group, group->held, CASE_HELD, group->owed_samples).count;
    }
}
