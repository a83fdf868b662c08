#include "process/keeper/attempt.h"

#include "base/number.h"
#include "base/path.h"
#include "os/file.h"
#include "os/process_tree.h"
#include "process/keeper/artifacts.h"
#include "process/keeper/budgets.h"
#include "process/keeper/checkers.h"
#include "process/keeper/counts.h"
#include "process/keeper/gpu_timing.h"
#include "process/keeper/profiles.h"
#include "process/keeper/scratch.h"
#include "process/keeper/supervisor.h"
#include "process/keeper/timing_lock.h"

#include <errno.h>
#include <unistd.h>

enum {
    MOST_NAMED_LEFTOVERS = 16
};

struct attempt {
    struct watch *watch;
    struct arena *arena;
    const struct job *job;
    const char *logs;          /**< The folder that instruments write to; NULL with none. */
    struct batch_watch *batch; /**< NULL unless the job is one. */
    struct supervisor supervisor;
    struct artifacts artifacts;
    struct gpu_timing gpu;
    struct launch launch; /**< Of the last step that runs a program. */
    const struct step *launched;
    struct result result;
};

static bool lets_it_go_on(enum status status) {
    return status == STATUS_PASS || status == STATUS_XFAIL;
}

static struct verdict write_file(struct arena *arena, const struct step *step) {
    const char *path = step->folder ? path_join(arena, step->folder, step->file) : step->file;
    struct error err;
    if (!file_make_folders(path_folder(arena, path), &err) ||
        !file_write(path, step->content, &err)) {
        return supervisor_blame(arena, errno, err.message);
    }
    return (struct verdict){.status = STATUS_PASS};
}

static struct verdict run_step(struct attempt *attempt, const struct step *step) {
    struct arena *arena = attempt->arena;
    struct supervisor *supervisor = &attempt->supervisor;
    struct result *result = &attempt->result;
    struct error err;
    attempt->launched = step;
    if (!launch_prepare(&attempt->launch, arena, attempt->job, step, attempt->logs, &err)) {
        return (struct verdict){.status = STATUS_ERROR,
                                .cause = launch_cause(&attempt->launch, arena, step, &err)};
    }
    struct budgets budgets = budgets_begin(arena, attempt->job, step, result);
    struct verdict verdict;
    unsigned runs = 0;
    do {
        struct step_cost cost = {0};
        verdict = gpu_timing_run(&attempt->gpu, supervisor, step, &attempt->launch, result, &cost);
        budgets_add_run(&budgets, cost, &supervisor->capture);
    } while (++runs < step->times && lets_it_go_on(verdict.status) && !attempt->job->is_debugged);
    if (step->times > 1 && status_fails(verdict.status)) {
        cause_add_remark(arena, &verdict.cause,
                         arena_format(arena, ", in run %u of %u", runs, step->times));
    }
    if (attempt->job->reads_tags && !supervisor->batch) {
        artifacts_read_tags(&attempt->artifacts, arena, &supervisor->capture);
    }
    return budgets_conclude(&budgets, verdict, result);
}

static void take_steps(struct attempt *attempt) {
    struct result *result = &attempt->result;
    step_list steps = attempt->job->steps;
    unsigned programs = 0;
    for (size_t i = 0; i < steps.count && lets_it_go_on(result->status); i++) {
        const struct step *step = &steps.items[i];
        struct verdict verdict =
            step->file ? write_file(attempt->arena, step) : run_step(attempt, step);
        programs += !step->file;
        if (verdict.status != STATUS_PASS) {
            verdict.cause.origin = verdict.cause.origin ? verdict.cause.origin : step->origin;
            verdict.cause.step = step->file ? 0 : programs;
            result_settle(attempt->arena, result, verdict.status, verdict.cause);
            result->unmatched = verdict.unmatched;
        }
    }
}

static string_list name_leftovers(struct arena *arena) {
    pid_list pids = process_tree_descendants(arena, (pid_list){0});
    string_list names = {0};
    for (size_t i = 0; i < pids.count; i++) {
        if (names.count == MOST_NAMED_LEFTOVERS) {
            strings_format(arena, &names, "%zu more", pids.count - i);
            break;
        }
        const char *name = process_tree_describe(arena, pids.items[i]);
        STRINGS_ADD(arena, &names, name);
    }
    return names;
}

static void report(struct attempt *attempt) {
    struct arena *arena = attempt->arena;
    const struct job *job = attempt->job;
    struct supervisor *supervisor = &attempt->supervisor;
    struct result *result = &attempt->result;
    result->usage = supervisor->total;
    result->timeline = supervisor->sampler.timeline.samples;
    ranks_correct(&supervisor->tally, result);
    if (attempt->logs && instruments_have_checker(&job->instruments)) {
        checkers_judge(arena, &supervisor->capture, attempt->logs, supervisor->programs, result);
    }
    if (attempt->logs && job->instruments.counter) {
        counts_collect(arena, job, attempt->logs, result);
    }
    if (attempt->watch->has_children) {
        result->leftovers = name_leftovers(arena);
    }
    if (supervisor->batch) {
        batch_conclude(supervisor->batch, &supervisor->capture, result);
        return;
    }
    artifacts_deliver(&attempt->artifacts, arena, job, job->attachments, result);
    capture_report(&supervisor->capture, arena, result);
    if (status_fails(result->status) && attempt->launched) {
        result->rerun = launch_describe(&attempt->launch, arena, job, attempt->launched);
    }
}

static void run_and_report(struct attempt *attempt) {
    struct watch *watch = attempt->watch;
    pid_t foreground = attempt->job->on_terminal ? tcgetpgrp(STDIN_FILENO) : -1;
    supervisor_init(&attempt->supervisor, watch, attempt->arena, attempt->job);
    attempt->supervisor.batch = attempt->batch;
    take_steps(attempt);
    gpu_timing_finish(&attempt->gpu, attempt->job, &attempt->result);
    if (foreground > 0 && !attempt->job->group) {
        tcsetpgrp(STDIN_FILENO, foreground);
    }
    /* With no runner, no result would lead anyone to a file of output. */
    if (watch->channel.fd >= 0) {
        report(attempt);
    }
    supervisor_destroy(&attempt->supervisor);
}

static struct result result_of_error(struct arena *arena, const struct error *err) {
    struct verdict verdict = supervisor_blame(arena, errno, err->message);
    return result_of_cause(arena, verdict.status, verdict.cause);
}

static struct result run_with_instruments(struct watch *watch, struct arena *arena,
                                          const struct job *job) {
    struct attempt attempt = {.watch = watch, .arena = arena, .job = job, .gpu.tally.arena = arena};
    struct error err;
    if (job->output_name && instruments_in_use(&job->instruments)) {
        attempt.logs = job_file(arena, job, JOB_LOGS);
        /* A run that was killed and resumed may have left the same folder. */
        if (!file_remove_tree(attempt.logs, &err) || !file_make_folders(attempt.logs, &err)) {
            return result_of_error(arena, &err);
        }
    }
    if (job->batch.framework) {
        attempt.batch = batch_begin(arena, job, &err);
        if (!attempt.batch) {
            return result_of_error(arena, &err);
        }
        attempt.job = &attempt.batch->whole;
    }
    run_and_report(&attempt);
    if (attempt.logs && job->instruments.profile && attempt.result.usage.measured &&
        !profiles_killed_it(job, &attempt.result)) {
        profiles_attach(watch, arena, job, attempt.logs, &attempt.result);
    }
    /* A process that outlives the test may still report; the engine reads that at the end. */
    bool may_grow = attempt.result.leftovers.count && instruments_have_checker(&job->instruments);
    if (attempt.logs && !may_grow) {
        file_remove_tree(attempt.logs, &err);
    }
    return attempt.result;
}

static struct result run_with_scratch(struct watch *watch, struct arena *arena,
                                      const struct job *job) {
    if (!job->has_scratch) {
        return run_with_instruments(watch, arena, job);
    }
    struct error err;
    const char *folder = scratch_create(arena, job, &err);
    if (!folder) {
        return result_of_error(arena, &err);
    }
    struct job expanded = scratch_expand(arena, job, folder);
    struct result result = run_with_instruments(watch, arena, &expanded);
    if (!scratch_remove(folder, &err)) {
        LIST_PUSH(arena, &result.notes, arena_string(arena, err.message));
    }
    return result;
}

static struct result run_alone(struct watch *watch, struct arena *arena, const struct job *job) {
    double waited = 0;
    int turn = timing_lock_acquire(watch, &waited);
    struct job marked = *job;
    marked.run_environment = (string_list){0};
    strings_extend(arena, &marked.run_environment, job->run_environment);
    LIST_PUSH(arena, &marked.run_environment, TIMING_LOCK_VARIABLE "=1");
    struct result result = result_of_cause(
        arena, STATUS_NOT_RUN,
        (struct cause){.kind = CAUSE_STOPPED, .subject = "interrupted before it started"});
    if (watch->order == ORDER_NONE) {
        result = run_with_scratch(watch, arena, &marked);
    }
    result.timing_wait = waited;
    if (waited > 0) {
        strings_format(arena, &result.notes,
                       "it waited %s for the timed tests of another run of tare",
                       number_duration(waited).text);
    }
    if (turn >= 0) {
        close(turn);
    }
    return result;
}

struct result attempt_run(struct watch *watch, struct arena *arena, const struct job *job) {
    watch->order = ORDER_NONE;
    if (steps_are_timed(job->steps) && !budgets_distorted_by(job)) {
        return run_alone(watch, arena, job);
    }
    struct result result = run_with_scratch(watch, arena, job);
    if (profiles_killed_it(job, &result) && watch->order == ORDER_NONE) {
        struct job plain = *job;
        plain.instruments.profile = NULL;
        result = run_with_scratch(watch, arena, &plain);
        LIST_PUSH(arena, &result.notes,
                  "the profiler's timer killed it, so it was run again with no profile");
    }
    return result;
}

/* It has pipes of its own, since processes that the test left may still write to the test's. */
struct result attempt_run_beside(struct watch *watch, struct arena *arena, const struct job *job) {
    struct watch beside = *watch;
    beside.pipes[CAPTURE_OUT] = beside.pipes[CAPTURE_ERR] = -1;
    struct result result = attempt_run(&beside, arena, job);
    watch_close_pipes(&beside);
    memcpy(beside.pipes, watch->pipes, sizeof beside.pipes);
    beside.capture = watch->capture;
    beside.usage = watch->usage;
    beside.on_terminal = watch->on_terminal;
    *watch = beside;
    return result;
}
