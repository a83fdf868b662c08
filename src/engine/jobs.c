/* What a keeper is told of a slot's attempt. */
#include "engine/state.h"
#include "machine/binding.h"
#include "machine/mpi.h"
#include "os/clock.h"

#include <math.h>

/* 0 would be no limit. */
static const double LEAST_LIMIT = 0.001;

/* The debugger has the terminal, so there is no output to search, and no reason to hurry. */
static void hand_to_debugger(struct engine *engine, struct job *job) {
    step_list steps = {0};
    for (size_t i = 0; i < job->steps.count; i++) {
        LIST_PUSH(&engine->scratch, &steps, job->steps.items[i]);
        steps.items[i].expect.patterns = (pattern_list){0};
    }
    job->steps = steps;
    job->wrapper = engine->policy->debugger;
    job->limit.seconds = 0;
    job->on_terminal = true;
    job->is_debugged = true;
    job->instruments = (struct instrument_choice){0};
}

/* With no tool to put around the ranks, a command runs just as it was written. */
static void split_launchers(struct arena *arena, struct job *job) {
    bool has_tool = job->wrapper.count || job->times_gpu || instruments_in_use(&job->instruments);
    step_list steps = {0};
    for (size_t i = 0; i < job->steps.count; i++) {
        const struct step *step = &job->steps.items[i];
        if (!step->launcher_length || !(has_tool || step->times_gpu || step->budgets.count)) {
            continue;
        }
        if (!steps.count) {
            LIST_EXTEND(arena, &steps, job->steps);
            job->steps = steps;
        }
        steps.items[i] = step_split(*step);
    }
}

struct job engine_describe_job(struct engine *engine, const struct slot *slot) {
    const struct work *work = engine->work;
    const struct policy *policy = engine->policy;
    const struct assignment *assignment = &slot->task.placed.assignment;
    const struct test *test = slot->task.test;
    struct job job = {
        .steps = test->steps,
        .suite_environment = mpi_environment(&engine->scratch, test),
        .wrapper = test_is_fixture(test) ? (string_list){0} : policy->wrapper,
        .limit = test->limit,
        .instruments = work->instruments,
        .profiler = policy->profiler,
        .times_gpu = policy->times_gpu && !test_is_fixture(test),
        .may_lack_gpu = work->may_lack_gpu,
        .attachments = test->attachments,
        .has_scratch = test->has_scratch,
        .reads_tags = true,
        .values = policy->values,
        .keeps_timeline = test->keeps_timeline,
        .max_output = policy->max_output,
        .output_folder = engine->stream->run.folder,
        .output_name = recorder_output_name(&engine->recorder, slot->position, slot->attempt),
        .keep_output = policy->keep_output,
        .shows_progress = policy->shows_output,
    };
    job.instruments.settings = test->suite->checker;
    job.limit.seconds = test_timeout(test, policy->timeout, policy->timeout_scale);
    job.limit.after_match *= policy->timeout_scale;
    if (policy->stop_at > 0) {
        double left = fmax(policy->stop_at - clock_now(), LEAST_LIMIT);
        job.limit.seconds = job.limit.seconds > 0 ? fmin(job.limit.seconds, left) : left;
        job.limit.after_match = fmin(job.limit.after_match, left);
    }
    if (assignment->devices) {

        job.run_environment =
            resources_environment(&engine->executor->nodes.items[slot->task.placed.node].resources,
                                  &engine->scratch, test->needs.resources, assignment->devices);
    }
    if (work->attempts.adjust) {
        work->attempts.adjust(work->attempts.context, engine_test_at(engine, slot_position(slot)),
                              &job);
    }
    if (test == work->debugged) {
        hand_to_debugger(engine, &job);
    }
    /* In a bench, that is the same for both builds. */
    binding_describe(&engine->scratch, engine_test_at(engine, assignment->position), &job);
    batches_describe_job(engine, slot, &job);
    split_launchers(&engine->scratch, &job);
    return job;
}
