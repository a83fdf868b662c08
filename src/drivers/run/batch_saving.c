#include "drivers/run/batch_saving.h"

#include "base/number.h"
#include "plan/batch_size.h"
#include "suites/case_programs.h"

#include <math.h>

static const double LEAST_WORTH_A_LINE = 0.25;

static double seconds_of_all(const struct work *work) {
    double sum = 0;
    for (size_t i = 0; i < work->graph->tests.count; i++) {
        sum += fmax(0, work->seconds[i]);
    }
    return sum;
}

bool batch_saving_is_likely(const struct work *work, const struct run *run) {
    struct arena scratch = {0};
    double startups = 0;
    for (size_t i = 0; i < work->graph->tests.count && run->seconds >= LEAST_WORTH_A_LINE; i++) {
        const struct framework *framework =
            work->startups[i] > 0
                ? NULL
                : case_programs_command(&scratch, work->graph->tests.items[i]).framework;
        startups +=
            framework && !framework->read_seconds ? fmax(0, work->seconds[i]) : work->startups[i];
        arena_reset(&scratch);
    }
    arena_destroy(&scratch);
    return startups > seconds_of_all(work) / 2;
}

static double fastest_of(const struct work *work, index_list members) {
    double fastest = INFINITY;
    for (size_t i = 0; i < members.count; i++) {
        double seconds = work->seconds[members.items[i]];
        fastest = seconds >= 0 ? fmin(fastest, seconds) : fastest;
    }
    return fastest;
}

static double saving_of(const struct work *work, const struct batch_group *group, double check,
                        bool is_told) {
    double fastest = fastest_of(work, group->members);
    double startups = 0;
    double own = 0;
    size_t count = 0;
    for (size_t i = 0; i < group->members.count; i++) {
        size_t position = group->members.items[i];
        double startup = is_told ? work->startups[position] : fastest;
        if (startup > 0 && work->seconds[position] >= 0) {
            startups += startup;
            own += work->seconds[position] - startup;
            count++;
        }
    }
    double each = count ? startups / (double)count : 0;
    double starts = (double)batch_sample_size(group->members.count, check) + group->slots +
                    own / batch_size_limit(each);
    return fmax(0, startups - starts * each);
}

void batch_saving_estimate(const struct work *work, const struct batch_plan *plan,
                           struct run *run) {
    double all = seconds_of_all(work);
    double saved = 0;
    bool is_bound = false;
    for (size_t i = 0; i < plan->groups.count; i++) {
        const struct batch_group *group = plan->groups.items[i];
        bool is_told = plan->cases[group->members.items[0]].command.framework->read_seconds != NULL;
        double saving = saving_of(work, group, plan->check, is_told);
        saved += saving;
        is_bound |= saving > 0 && !is_told;
    }
    /* The run may be longer than its tests, for what came before them. */
    double seconds = fmin(run->seconds, all) * saved / all;
    if (saved > all / 2 && seconds >= LEAST_WORTH_A_LINE) {
        run->batch_saving = number_round_seconds(seconds);
        run->is_saving_a_bound = is_bound;
    }
}
