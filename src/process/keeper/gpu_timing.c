#include "process/keeper/gpu_timing.h"

#include "base/text.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/path_lookup.h"
#include "process/keeper/attempt.h"
#include "process/keeper/budgets.h"

enum {
    CONVERSION_SECONDS = 1500,
    MOST_CONVERSION_OUTPUT = 64 << 20,
    MOST_QUOTED = 500,
    MOST_KEPT_TABLES = 100,
};

static bool has_succeeded(enum status status) {
    return status == STATUS_PASS || status == STATUS_XFAIL;
}

static bool needs_gpu_time(const struct step *step) {
    for (size_t i = 0; i < step->budgets.count; i++) {
        enum metric metric = step->budgets.items[i].metric;
        if (metric == METRIC_GPU_SECONDS || metric == METRIC_KERNEL_SECONDS) {
            return true;
        }
    }
    return step->times_gpu;
}

static struct cause no_activity(const struct gpu_timing *timing) {
    return (struct cause){
        .kind = CAUSE_UNMEASURED, .subject = "gpu_seconds", .actual = timing->saw_nothing};
}

static void note_once(struct arena *arena, struct result *result, const char *note) {
    if (!strings_contain(result->notes, note)) {
        LIST_PUSH(arena, &result->notes, arena_string(arena, note));
    }
}

/* It is the profiler's work and not the test's, so the test's clock stands still. */
static bool convert(struct supervisor *supervisor, const struct gpu_session *session,
                    string_list command, struct error *err) {
    struct step step = {.command = command, .folder = session->folder};
    struct job job = {.steps = {&step, 1},
                      .limit = {.seconds = CONVERSION_SECONDS},
                      .max_output = MOST_CONVERSION_OUTPUT,
                      .output_folder = session->folder};
    double start = clock_now();
    struct result result = attempt_run_beside(supervisor->watch, supervisor->arena, &job);
    supervisor->deadline += clock_now() - start;
    struct slice said = text_trim(result.output);
    said = slice_from(said, said.length > MOST_QUOTED ? said.length - MOST_QUOTED : 0);
    return result.status == STATUS_PASS ||
           FAIL(err, "the profiler failed: %s %s: %s%s%.*s", session->choice.profiler->name,
                command.items[1], result.reason, said.length ? ": " : "", (int)said.length,
                said.length ? said.data : "");
}

static bool convert_all(struct supervisor *supervisor, const struct gpu_session *session,
                        struct error *err) {
    gpu_commands commands = session->failure ? (gpu_commands){0} : gpu_session_conversions(session);
    bool ok = true;
    for (size_t i = 0; ok && i < commands.count; i++) {
        ok = (supervisor->watch->order == ORDER_NONE || FAIL(err, "it was interrupted")) &&
             convert(supervisor, session, commands.items[i], err);
    }
    return ok;
}

static void keep_tables(struct gpu_timing *timing, const struct job *job,
                        const struct gpu_session *session, struct result *result) {
    struct arena *arena = session->arena;
    string_list tables = job->output_name ? gpu_session_tables(session) : (string_list){0};
    for (size_t i = 0; i < tables.count; i++) {
        const char *name = path_name(tables.items[i]);
        const char *copy =
            job_file(arena, job, arena_format(arena, "gpu-%zu.csv", ++timing->tables));
        struct error err;
        if (timing->tables > MOST_KEPT_TABLES) {
            note_once(arena, result,
                      arena_format(arena, "only the profiler's first %d files are kept",
                                   MOST_KEPT_TABLES));
        } else if (file_copy(tables.items[i], copy, &err)) {
            LIST_PUSH(arena, &result->attachments,
                      (struct attachment){.role = ATTACHMENT_PROFILE, .name = name, .path = copy});
        } else {
            note_once(arena, result, arena_format(arena, "%s is not kept: %s", name, err.message));
        }
    }
}

/** `verdict` is that of the program, which has ended by itself. */
static struct verdict conclude(struct supervisor *supervisor, const struct gpu_session *session,
                               struct verdict verdict, struct result *result,
                               struct gpu_usage *gpu) {
    struct arena *arena = supervisor->arena;
    struct error err;
    bool ok = convert_all(supervisor, session, &err) && gpu_session_read(session, gpu, &err);
    if (!ok && supervisor->watch->order != ORDER_NONE) {
        return verdict_of_message(arena, STATUS_NOT_RUN, CAUSE_STOPPED,
                                  "interrupted before its GPU time was read");
    }
    if (session->failure && (result->signal || result->exit_code)) {
        /* That ending is the profiler's own. */
        result->exited = false;
        result->exit_code = result->signal = 0;
    }
    if (session->failure || (!ok && has_succeeded(verdict.status))) {
        return verdict_of_message(arena, session->cannot_start ? STATUS_ERROR : STATUS_FAIL,
                                  CAUSE_PROFILER_FAILED, err.message);
    }
    if (status_fails(verdict.status) && session->choice.profiler) {
        cause_add_remark(arena, &verdict.cause,
                         arena_format(arena, ", under %s", session->choice.profiler->name));
    }
    return verdict;
}

static struct verdict run_in_session(struct gpu_timing *timing, struct supervisor *supervisor,
                                     const struct step *step, const struct launch *launch,
                                     struct result *result, struct step_cost *cost) {
    struct arena *arena = supervisor->arena;
    struct gpu_session *session = supervisor->session;
    struct launch timed =
        launch_replace(launch, arena, step, session->command, session->environment);
    result->exited = false;
    result->signal = 0;
    struct verdict verdict = supervisor_run(supervisor, step, &timed, result, &cost->usage);
    if (result->exited || result->signal) {
        verdict = conclude(supervisor, session, verdict, result, &cost->gpu);
    }
    keep_tables(timing, supervisor->job, session, result);
    gpu_tally_add_usage(&timing->tally, &cost->gpu);
    if (has_succeeded(verdict.status) && !cost->gpu.profiler) {
        timing->saw_nothing = gpu_session_saw_nothing(session);
        return needs_gpu_time(step)
                   ? (struct verdict){.status = STATUS_FAIL, .cause = no_activity(timing)}
                   : verdict;
    }
    return verdict;
}

struct verdict gpu_timing_run(struct gpu_timing *timing, struct supervisor *supervisor,
                              const struct step *step, const struct launch *launch,
                              struct result *result, struct step_cost *cost) {
    const struct job *job = supervisor->job;
    struct arena *arena = supervisor->arena;
    bool is_wanted = job->times_gpu || needs_gpu_time(step);
    const char *distortion = is_wanted ? budgets_distorted_by(job) : NULL;
    if (distortion) {
        note_once(arena, result, arena_format(arena, "no GPU time is taken under %s", distortion));
    }
    if (!is_wanted || distortion) {
        return supervisor_run(supervisor, step, launch, result, &cost->usage);
    }
    /* Ranks may run on other machines, which see the run's folder but not this one's /tmp. */
    bool has_ranks = step->launcher.count;
    struct gpu_request request = {
        .profiler = job->profiler,
        .parent = path_absolute(arena, has_ranks ? job->output_folder : file_temporary_folder()),
        .command = launch_command(launch, step),
        .environment = launch->environment,
        .has_ranks = has_ranks,
    };
    struct gpu_session session;
    struct error err;
    supervisor->session = &session;
    struct verdict verdict =
        gpu_session_open(&session, arena, &request, &err)
            ? run_in_session(timing, supervisor, step, launch, result, cost)
            : verdict_of_message(arena, STATUS_ERROR, CAUSE_PROFILER_FAILED, err.message);
    supervisor->session = NULL;
    gpu_session_close(&session);
    return verdict;
}

void gpu_timing_finish(struct gpu_timing *timing, const struct job *job, struct result *result) {
    struct arena *arena = timing->tally.arena;
    result->gpu = gpu_tally_usage(&timing->tally);
    gpu_tally_destroy(&timing->tally);
    if (job->times_gpu && !job->may_lack_gpu && timing->saw_nothing && !result->gpu.profiler &&
        has_succeeded(result->status)) {
        result_settle(arena, result, STATUS_FAIL, no_activity(timing));
    }
}
