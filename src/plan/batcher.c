#include "base/memory.h"
#include "model/fields.h"
#include "plan/batcher_state.h"

#include <math.h>
#include <stdlib.h>

enum {
    /* Batches that may be spoilt before any has given a result: these, and one for so many cases.
     */
    FREE_BATCHES = 2,
    CASES_PER_FREE_BATCH = 20,
    SPARE_TRIALS = 4,
    /* With more work than this many start-ups, it is cheaper to start again than to run twice. */
    STARTUPS_WORTH_SAVING = 4,
};

struct batcher *batcher_create(struct batch_plan *plan, size_t tests, const double *past_seconds) {
    struct batcher *batcher = memory_alloc(1, sizeof *batcher);
    struct arena *arena = &batcher->arena;
    *batcher = (struct batcher){.plan = plan, .past_seconds = past_seconds};
    batcher->members = ARENA_NEW(arena, struct member, tests);
    struct family *families = ARENA_NEW(arena, struct family, plan->families);
    for (size_t i = 0; i < plan->groups.count; i++) {
        struct group *group = ARENA_NEW(arena, struct group, 1);
        index_list members = plan->groups.items[i]->members;
        *group = (struct group){.plan = plan->groups.items[i],
                                .family = &families[plan->groups.items[i]->family],
                                .waiting = members.count,
                                .unfinished = members.count,
                                .fastest_alone = -1};
        for (size_t j = 0; j < members.count; j++) {
            batcher->members[members.items[j]].group = group;
        }
        LIST_PUSH(arena, &batcher->groups, group);
        LIST_PUSH(arena, &group->family->groups, group);
        batcher_draw_sample(batcher, group);
        group->is_checked = !group->open_samples;
        group->family->unchecked += !group->is_checked;
    }
    return batcher;
}

void batcher_queue_alone(struct batcher *batcher, size_t position) {
    struct member *member = &batcher->members[position];
    member->group->waiting -= member->state == CASE_WAITING;
    member->state = CASE_CLAIMED;
    LIST_PUSH(&batcher->arena, &member->group->alone.positions, position);
}

static void queue_lot(struct batcher *batcher, struct group *group, index_list cases) {
    for (size_t i = 0; i < cases.count && (cases.count == 1 || group->has_given_up); i++) {
        batcher_queue_alone(batcher, cases.items[i]);
    }
    if (cases.count > 1 && !group->has_given_up) {
        LIST_PUSH(&batcher->arena, &group->lots, cases);
    }
}

static void put_back(struct batcher *batcher, struct group *group, index_list cases) {
    if (group->has_given_up) {
        queue_lot(batcher, group, cases);
        return;
    }
    for (size_t i = 0; i < cases.count; i++) {
        batcher->members[cases.items[i]].state = CASE_WAITING;
        group->waiting++;
    }
}

static void give_up(struct batcher *batcher, struct group *group) {
    index_list members = group->plan->members;
    group->has_given_up = true;
    while (group->lots_taken < group->lots.count) {
        queue_lot(batcher, group, group->lots.items[group->lots_taken++]);
    }
    for (size_t i = 0; i < members.count && group->waiting; i++) {
        if (batcher->members[members.items[i]].state == CASE_WAITING) {
            batcher_queue_alone(batcher, members.items[i]);
        }
    }
}

static bool keeps_failing(const struct group *group) {
    size_t allowed =
        FREE_BATCHES + group->plan->members.count / CASES_PER_FREE_BATCH + group->confirmed / 2;
    bool is_hopeless = !group->passes && group->spoilt > FREE_BATCHES && !group->has_any_pass;
    return group->spoilt > allowed || is_hopeless ||
           (group->only_alone >= FREE_BATCHES && 2 * group->only_alone >= group->passes);
}

static void let_stand(struct batcher *batcher, size_t position, const struct result *result) {
    batcher->members[position].state = CASE_DONE;
    batcher->members[position].group->unfinished--;
    LIST_PUSH(&batcher->arena, &batcher->standing, (struct standing){position, result});
}

static void note_change(struct batcher *batcher, const struct group *group) {
    LIST_PUSH(&batcher->arena, &batcher->changed.positions, group->plan->members.items[0]);
}

/** The held results either stand, or their cases run alone. */
static void end_holding(struct batcher *batcher, struct group *group, bool stand) {
    for (size_t i = 0; i < group->held.count; i++) {
        struct member *member = &batcher->members[group->held.items[i]];
        if (member->state == CASE_HELD && stand) {
            let_stand(batcher, group->held.items[i], member->held);
        } else if (member->state == CASE_HELD) {
            batcher_queue_alone(batcher, group->held.items[i]);
        }
        member->held = NULL;
    }
    group->held = (index_list){0};
    note_change(batcher, group);
}

static bool is_at_rest(const struct group *group) {
    return !group->waiting && !group->running && !queue_length(&group->alone) &&
           group->lots_taken == group->lots.count;
}

static void end_trials(struct batcher *batcher, struct group *group) {
    for (size_t i = 0; i < group->plan->members.count && group->untried; i++) {
        batcher->members[group->plan->members.items[i]].awaits_trial = false;
    }
    group->untried = 0;
}

static bool has_company(const struct batcher *batcher, const struct group *group) {
    for (size_t i = 0; i < group->plan->members.count; i++) {
        if (batcher->members[group->plan->members.items[i]].has_passed) {
            return true;
        }
    }
    return false;
}

static void mark_checked(struct batcher *batcher, struct group *group) {
    struct family *family = group->family;
    if (group->is_checked) {
        return;
    }
    group->is_checked = true;
    family->unchecked--;
    for (size_t i = 0; !family->unchecked && i < family->groups.count; i++) {
        end_holding(batcher, family->groups.items[i], true);
    }
}

/** Draws the consequences of whatever has happened to the group. */
static void settle(struct batcher *batcher, struct group *group) {
    if (!group->has_given_up && keeps_failing(group)) {
        give_up(batcher, group);
    }
    batcher_draw_owed(batcher, group);
    if (group->untried && is_at_rest(group) &&
        (group->trials > group->untried + SPARE_TRIALS || !has_company(batcher, group))) {
        end_trials(batcher, group);
    }
    if (!group->is_checked && !group->open_samples && !group->untried &&
        (!group->owed_samples || is_at_rest(group))) {
        group->plan->turn = group->next_turn;
        group->owed_samples = 0;
        mark_checked(batcher, group);
    }
    if (group->is_stopped && !group->running) {
        for (size_t i = 0; i < group->plan->members.count && group->unfinished; i++) {
            size_t position = group->plan->members.items[i];
            if (batcher->members[position].state != CASE_DONE) {
                let_stand(batcher, position, &group->if_stopped);
            }
        }
    }
    note_change(batcher, group);
}

static void distrust(struct batcher *batcher, size_t witness) {
    struct batch_program *program = batcher->plan->cases[witness].program;
    if (program->is_distrusted) {
        return;
    }
    program->is_distrusted = true;
    LIST_PUSH(&batcher->arena, &batcher->witnesses.positions, witness);
    for (size_t i = 0; i < batcher->groups.count; i++) {
        struct group *group = batcher->groups.items[i];
        if (group->plan->program == program) {
            give_up(batcher, group);
            end_holding(batcher, group, false);
            end_trials(batcher, group);
        }
    }
}

bool batcher_has_job(const struct batcher *batcher, size_t member) {
    const struct group *group = batcher->members[member].group;
    return !group->is_stopped && !group->is_on_trial &&
           (group->waiting || queue_length(&group->alone) ||
            group->lots_taken < group->lots.count || (group->untried && !group->running));
}

bool batcher_next(struct batcher *batcher, size_t member, double now, struct batch *batch) {
    struct group *group = batcher->members[member].group;
    if (!batcher_has_job(batcher, member)) {
        return false;
    }
    *batch = (struct batch){0};
    size_t position = 0;
    if (queue_take(&group->alone, &position)) {
        LIST_PUSH(&batcher->arena, &batch->cases, position);
    } else if (group->lots_taken < group->lots.count) {
        batch->cases = group->lots.items[group->lots_taken++];
    } else if (group->waiting) {
        batch->cases = batcher_form(batcher, group, now);
    } else {
        batch->cases = batcher_form_trial(batcher, group);
        batch->is_trial = group->is_on_trial = true;
    }
    double startup = fmax(0, batcher_startup(group));
    double work = batcher_work(batcher, group, batch->cases);
    /* With no time but a whole process's to go by, the cases may be all of it. */
    bool is_measured = group->plan->startup >= 0 || work < startup * (double)batch->cases.count / 2;
    batch->stops_early =
        !batch->is_trial && (!is_measured || work > STARTUPS_WORTH_SAVING * startup);
    batch->expected_end = now + (is_measured ? startup : 0) + work;
    group->running++;
    group->expected_ends += batch->expected_end;
    return true;
}

static struct group *end_job(struct batcher *batcher, const struct batch *batch) {
    struct group *group = batcher->members[batch->cases.items[0]].group;
    group->is_on_trial = false;
    group->running--;
    group->expected_ends = group->running ? group->expected_ends - batch->expected_end : 0;
    return group;
}

static void confirm(struct batcher *batcher, size_t position, const struct result *result) {
    struct member *member = &batcher->members[position];
    struct group *group = member->group;
    group->confirmed++;
    member->has_passed = result->status == STATUS_PASS;
    if (!group->family->unchecked) {
        let_stand(batcher, position, result);
        return;
    }
    struct result *copy = ARENA_NEW(&batcher->arena, struct result, 1);
    fields_copy(&batcher->arena, result_fields, result, copy);
    member->state = CASE_HELD;
    member->held = copy;
    LIST_PUSH(&batcher->arena, &group->held, position);
}

static enum status status_in(const struct result *batch, size_t index) {
    return index < batch->cases.count ? batch->cases.items[index].status : STATUS_NOT_RUN;
}

static bool is_confirmed(const struct result *batch, size_t index) {
    return batch->status == STATUS_PASS && index < batch->cases.count &&
           batch->cases.items[index].is_batched;
}

static void take_spoilt(struct batcher *batcher, struct group *group, const struct batch *batch,
                        const struct result *result) {
    index_list cases = batch->cases;
    index_list passed = {0};
    index_list unreached = {0};
    group->spoilt++;
    for (size_t i = 0; i < cases.count; i++) {
        enum status status = status_in(result, i);
        if (status == STATUS_FAIL) {
            batcher->members[cases.items[i]].was_blamed = true;
            batcher_queue_alone(batcher, cases.items[i]);
        } else {
            index_list *list = status == STATUS_NOT_RUN ? &unreached : &passed;
            LIST_PUSH(&batcher->arena, list, cases.items[i]);
        }
    }
    if (passed.count + unreached.count == cases.count) {
        size_t half = cases.count / 2;
        queue_lot(batcher, group, (index_list){cases.items, half});
        queue_lot(batcher, group, (index_list){cases.items + half, cases.count - half});
        return;
    }
    /* Slow cases that have passed once are not put at the risk of another failure. */
    if (batcher_work(batcher, group, passed) > STARTUPS_WORTH_SAVING * batcher_startup(group)) {
        queue_lot(batcher, group, passed);
    } else {
        put_back(batcher, group, passed);
    }
    put_back(batcher, group, unreached);
}

static void take_trial(struct batcher *batcher, struct group *group, const struct batch *batch,
                       const struct result *result) {
    bool has_culprit = false;
    for (size_t i = 0; i < batch->cases.count; i++) {
        has_culprit |= status_in(result, i) == STATUS_FAIL;
    }
    bool is_final = result->status == STATUS_PASS ||
                    (!has_culprit && (group->tries_singly || group->untried == 1));
    group->tries_singly |= !is_final && !has_culprit;
    group->trials += !is_final;
    for (size_t i = 0; i < batch->cases.count && result->status != STATUS_NOT_RUN; i++) {
        struct member *member = &batcher->members[batch->cases.items[i]];
        bool has_failed = status_in(result, i) == STATUS_FAIL;
        member->has_passed &= !has_failed;
        if (member->awaits_trial && is_confirmed(result, i)) {
            distrust(batcher, batch->cases.items[i]);
        } else if (member->awaits_trial && (has_failed || is_final)) {
            member->awaits_trial = false;
            group->untried--;
            group->trials = 0;
        }
    }
}

void batcher_end_batch(struct batcher *batcher, const struct batch *batch,
                       const struct result *result) {
    struct group *group = end_job(batcher, batch);
    batcher_learn(batcher, batch, result);
    for (size_t i = 0; i < result->cases.count; i++) {
        group->passes += status_in(result, i) == STATUS_PASS || is_confirmed(result, i);
    }
    if (batch->is_trial) {
        take_trial(batcher, group, batch, result);
    } else if (result->status != STATUS_PASS) {
        take_spoilt(batcher, group, batch, result);
    } else {
        size_t before = group->confirmed;
        for (size_t i = 0; i < batch->cases.count; i++) {
            if (is_confirmed(result, i) && !group->plan->program->is_distrusted) {
                confirm(batcher, batch->cases.items[i], &result->cases.items[i]);
            } else {
                batcher_queue_alone(batcher, batch->cases.items[i]);
            }
        }
        /* It has gained nothing, and the next would not either. */
        group->spoilt += group->confirmed == before ? batch->cases.count : 0;
    }
    settle(batcher, group);
}

static void take_sample(struct batcher *batcher, size_t position, enum status status) {
    struct member *member = &batcher->members[position];
    struct group *group = member->group;
    group->open_samples--;
    if (member->has_passed || group->plan->program->is_distrusted) {
        return;
    }
    if (member->held && status != STATUS_NOT_RUN) {
        distrust(batcher, position);
        return;
    }
    group->owed_samples++;
    member->awaits_trial = status_fails(status) && status != STATUS_NOT_RUN;
    group->untried += member->awaits_trial;
}

void batcher_end_alone(struct batcher *batcher, const struct batch *batch, struct result *result) {
    struct group *group = end_job(batcher, batch);
    size_t position = batch->cases.items[0];
    struct member *member = &batcher->members[position];
    bool has_passed = result->status == STATUS_PASS || result->status == STATUS_FLAKY;
    member->state = CASE_DONE;
    member->has_passed = has_passed && !member->was_blamed;
    group->has_any_pass |= has_passed;
    group->unfinished--;
    result->is_only_alone = member->was_blamed && result->status == STATUS_PASS;
    group->only_alone += member->was_blamed && !status_fails(result->status);
    batcher_learn_alone(batcher, position, result);
    if (member->is_sample) {
        take_sample(batcher, position, result->status);
    }
    settle(batcher, group);
}

void batcher_repeat_alone(struct batcher *batcher, const struct batch *batch) {
    struct group *group = end_job(batcher, batch);
    batcher_queue_alone(batcher, batch->cases.items[0]);
    settle(batcher, group);
}

static void stop(struct batcher *batcher, struct group *group, enum status status,
                 struct cause cause) {
    if (!group->is_stopped) {
        group->is_stopped = true;
        group->if_stopped =
            result_of_cause(&batcher->arena, status, cause_copy(&batcher->arena, cause));
        settle(batcher, group);
    }
}

void batcher_stop(struct batcher *batcher, size_t member, enum status status, struct cause cause) {
    struct group *group = batcher->members[member].group;
    if (group->is_stopped) {
        return;
    }
    stop(batcher, group, status, cause);
    for (size_t i = 0; status == STATUS_NOT_RUN && i < group->family->groups.count; i++) {
        stop(batcher, group->family->groups.items[i], status, cause);
    }
    /* It cannot run at all, so the others need not wait for its sample. */
    if (status != STATUS_NOT_RUN) {
        mark_checked(batcher, group);
    }
}

bool batcher_take(struct batcher *batcher, size_t *position, struct result *result) {
    if (batcher->standing_taken == batcher->standing.count) {
        return false;
    }
    struct standing standing = batcher->standing.items[batcher->standing_taken++];
    *position = standing.position;
    *result = *standing.result;
    return true;
}

bool batcher_take_witness(struct batcher *batcher, size_t *position) {
    return queue_take(&batcher->witnesses, position);
}

bool batcher_take_changed(struct batcher *batcher, size_t *member) {
    return queue_take(&batcher->changed, member);
}

bool batcher_is_done(const struct batcher *batcher, size_t member) {
    const struct group *group = batcher->members[member].group;
    return !group->unfinished && !group->running && (!group->untried || group->is_stopped);
}

void batcher_destroy(struct batcher *batcher) {
    arena_destroy(&batcher->arena);
    free(batcher);
}
