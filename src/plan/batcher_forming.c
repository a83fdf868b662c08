/* Chooses the cases of a batch, by what is known of their times. */
#include "plan/batch_size.h"
#include "plan/batcher_state.h"

#include <math.h>

enum {
    /* Linux takes 128 KiB in one word, and a launcher may put all the words into one variable. */
    MOST_SELECTOR_BYTES = 60 * 1024,
    MOST_CASES = 2000,
    MOST_UNKNOWN_CASES = 16,
};

/* A framework that tells whole milliseconds says 0 for anything up to twice this. */
static const double SHORTEST_TOLD = 5e-4;

double batcher_startup(const struct group *group) {
    return group->plan->startup >= 0 ? group->plan->startup : group->fastest_alone;
}

static double estimate(const struct batcher *batcher, const struct group *group, size_t position) {
    double batched = batcher->plan->cases[position].seconds;
    double alone = batcher->past_seconds[position];
    double startup = batcher_startup(group);
    if (batched >= 0) {
        return batched;
    }
    if (alone >= 0 && alone > 2 * startup) {
        return alone - fmax(startup, 0);
    }
    return group->seen_cases    ? group->seen_seconds / (double)group->seen_cases
           : group->alone_cases ? group->alone_seconds / (double)group->alone_cases
                                : 0;
}

double batcher_work(const struct batcher *batcher, const struct group *group, index_list cases) {
    double sum = 0;
    for (size_t i = 0; i < cases.count; i++) {
        sum += estimate(batcher, group, cases.items[i]);
    }
    return sum;
}

struct filling {
    index_list cases;
    size_t bytes;
    double seconds;
};

/** Adds the case, if most of it fits into `seconds`. */
static bool fill(struct batcher *batcher, struct filling *filling, size_t position,
                 double seconds) {
    const struct case_command *command = &batcher->plan->cases[position].command;
    double own = estimate(batcher, batcher->members[position].group, position);
    size_t bytes = filling->bytes + strlen(command->words.items[command->selector]) + 1 -
                   strlen(command->framework->selector_prefix);
    if (filling->cases.count &&
        (filling->seconds + own / 2 > seconds || bytes > MOST_SELECTOR_BYTES ||
         filling->cases.count == MOST_CASES)) {
        return false;
    }
    LIST_PUSH(&batcher->arena, &filling->cases, position);
    filling->bytes = bytes;
    filling->seconds += own;
    return true;
}

static struct batch_load load_of(const struct batcher *batcher, const struct group *group,
                                 double now) {
    index_list members = group->plan->members;
    struct batch_load load = {.startup = batcher_startup(group), .slots = group->plan->slots};
    for (size_t i = 0; i < members.count; i++) {
        if (batcher->members[members.items[i]].state == CASE_WAITING) {
            load.waiting += estimate(batcher, group, members.items[i]);
        }
    }
    load.committed = fmax(0, group->expected_ends - (double)group->running * now);
    return load;
}

static bool has_past(const struct batcher *batcher, size_t position) {
    return batcher->plan->cases[position].seconds >= 0 || batcher->past_seconds[position] >= 0;
}

/* Cases that have never run may be far slower than their neighbours suggest, and slow ones tend to
 * lie together. So they are dealt out over the slots, but for one that the sample will have. */
static size_t stride_for(const struct batcher *batcher, const struct group *group) {
    index_list members = group->plan->members;
    size_t untimed = 0;
    for (size_t i = 0; i < members.count; i++) {
        untimed += batcher->members[members.items[i]].state == CASE_WAITING &&
                   !has_past(batcher, members.items[i]);
    }
    size_t share = members.count / (group->plan->slots - (group->plan->slots > 1)) + 2;
    return untimed / share + 1;
}

index_list batcher_form(struct batcher *batcher, struct group *group, double now) {
    struct batch_load load = load_of(batcher, group, now);
    bool is_known = load.startup >= 0 && load.waiting > 0;
    /* The sums of the estimates may differ in their last bits. */
    double seconds = is_known ? batch_size(load) * (1 + 1e-9) : INFINITY;
    size_t share = group->waiting / (2 * (size_t)load.slots) + 2;
    size_t most = is_known ? MOST_CASES : share < MOST_UNKNOWN_CASES ? share : MOST_UNKNOWN_CASES;
    size_t stride = stride_for(batcher, group);
    struct filling filling = {0};
    index_list members = group->plan->members;
    for (size_t i = 0, untimed = 0; i < members.count && filling.cases.count < most; i++) {
        struct member *member = &batcher->members[members.items[i]];
        if (member->state != CASE_WAITING ||
            (!has_past(batcher, members.items[i]) && untimed++ % stride)) {
            continue;
        }
        if (!fill(batcher, &filling, members.items[i], seconds)) {
            break;
        }
        member->state = CASE_CLAIMED;
        group->waiting--;
    }
    return filling.cases;
}

/* The cases right before a sample are the likeliest to hide its failure, so they go in first. */
index_list batcher_form_trial(struct batcher *batcher, struct group *group) {
    index_list members = group->plan->members;
    struct filling filling = {0};
    size_t last = 0;
    for (size_t i = 0; i < members.count && !(group->tries_singly && filling.cases.count); i++) {
        if (batcher->members[members.items[i]].awaits_trial &&
            fill(batcher, &filling, members.items[i], INFINITY)) {
            last = i;
        }
    }
    size_t samples = filling.cases.count;
    double seconds = filling.seconds + batch_size_limit(fmax(0, batcher_startup(group)));
    for (size_t step = 1; step < members.count; step++) {
        size_t position = members.items[step <= last ? last - step : step];
        if (batcher->members[position].has_passed &&
            !fill(batcher, &filling, position,
                  filling.cases.count == samples ? INFINITY : seconds)) {
            break;
        }
    }
    return filling.cases;
}

/* A program may set itself up in whichever case comes first, so that case's time is left out. */
void batcher_learn(struct batcher *batcher, const struct batch *batch,
                   const struct result *result) {
    struct group *group = batcher->members[batch->cases.items[0]].group;
    const struct result *first = NULL;
    double sum = 0;
    size_t count = 0;
    for (size_t i = 0; i < result->cases.count; i++) {
        const struct result *own = &result->cases.items[i];
        if (own->usage.measured) {
            batcher->plan->cases[batch->cases.items[i]].seconds = own->usage.seconds;
            first = !first || own->start < first->start ? own : first;
            sum += own->usage.seconds;
            count++;
        }
    }
    if (count < 2) {
        return;
    }
    sum -= first->usage.seconds;
    group->seen_seconds += sum;
    group->seen_cases += count - 1;
    double mean = sum / (double)(count - 1);
    double excess = fmax(0, first->usage.seconds - mean);
    /* A batch that was ended for its time has taken long for another reason. */
    double startup = excess + (result->exited ? result->usage.seconds - sum - first->usage.seconds
                                              : first->start - result->start);
    bool is_bounded = group->fastest_alone >= 0 && group->fastest_alone < startup;
    group->plan->startup = fmax(is_bounded ? group->fastest_alone : startup, 1e-3);
    if (excess < 2 * group->plan->startup) {
        batcher->plan->cases[batch->cases.items[first - result->cases.items]].seconds -= excess;
    }
}

void batcher_learn_alone(struct batcher *batcher, size_t position, const struct result *result) {
    struct group *group = batcher->members[position].group;
    const struct framework *framework = batcher->plan->cases[position].command.framework;
    double seconds = result->usage.seconds;
    if (!result->usage.measured || !result->exited) {
        return;
    }
    bool is_fastest = group->fastest_alone < 0 || seconds < group->fastest_alone;
    group->fastest_alone = is_fastest ? seconds : group->fastest_alone;
    double own = framework->read_seconds ? framework->read_seconds(result->output) : -1;
    group->alone_seconds += own >= 0 ? fmin(own + SHORTEST_TOLD, seconds) : seconds;
    group->alone_cases++;
}
