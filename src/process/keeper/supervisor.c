#include "process/keeper/supervisor.h"

#include "os/clock.h"
#include "os/file.h"
#include "os/own_memory.h"

#include <fcntl.h>
#include <math.h>
#include <sys/wait.h>
#include <unistd.h>

static const double DEFAULT_GRACE = 1;
/* How long a child may go on printing after the program has ended. It is longer where late output,
 * such as that of `exec > >(tee log)`, could still fail the test. */
static const double DRAIN_SECONDS = 0.1;
static const double DRAIN_SECONDS_IF_IT_COULD_FAIL = 2;

static void set_limit(struct supervisor *supervisor, double seconds) {
    supervisor->limit = seconds;
    supervisor->deadline = seconds > 0 ? clock_now() + seconds : INFINITY;
}

static bool restart_search_is_due(const struct supervisor *supervisor) {
    return supervisor->awaits_restart &&
           capture_length(&supervisor->capture) > supervisor->searched;
}

/* Each search reads all the output, so the pauses between them keep them to a tenth of the time. */
static void search_for_restart(struct supervisor *supervisor, const struct step *step) {
    double start = clock_now();
    supervisor->searched = capture_length(&supervisor->capture);
    for (size_t i = 0; i < step->expect.patterns.count && supervisor->awaits_restart; i++) {
        const struct pattern *pattern = &step->expect.patterns.items[i];
        if (pattern->role != PATTERN_RESTART) {
            continue;
        }
        enum regex_answer answer = capture_search(&supervisor->capture, pattern);
        supervisor->awaits_restart = answer == REGEX_ABSENT;
        supervisor->runaway = answer == REGEX_GAVE_UP ? pattern : NULL;
        if (answer == REGEX_FOUND) {
            set_limit(supervisor, supervisor->job->limit.after_match);
        }
    }
    double end = clock_now();
    supervisor->next_search = end + 10 * (end - start);
}

static bool has_flooded(const struct supervisor *supervisor) {
    return capture_length(&supervisor->capture) > supervisor->job->max_output;
}

static bool has_pattern(const struct step *step, enum pattern_role role) {
    for (size_t i = 0; i < step->expect.patterns.count; i++) {
        if (step->expect.patterns.items[i].role == role) {
            return true;
        }
    }
    return false;
}

static void look(struct supervisor *supervisor, double now) {
    sampler_look(&supervisor->sampler, supervisor->arena,
                 supervisor->total.seconds + now - supervisor->started,
                 supervisor->watch->usage.cpu_seconds);
}

/** Returns when the program has ended, or with the reason to end it. */
static enum ending await_program(struct supervisor *supervisor, const struct step *step) {
    struct watch *watch = supervisor->watch;
    supervisor->awaits_restart = has_pattern(step, PATTERN_RESTART);
    for (;;) {
        bool search_first =
            restart_search_is_due(supervisor) && supervisor->next_search < supervisor->deadline;
        double due =
            fmin(supervisor->sampler.due, supervisor->batch ? supervisor->batch->due : INFINITY);
        watch_once(watch, fmin(search_first ? supervisor->next_search : supervisor->deadline, due));
        if (!watch->program) {
            return WIFSIGNALED(watch->program_status) ? ENDING_SIGNALLED : ENDING_EXITED;
        }
        double now = clock_now();
        if (now >= supervisor->sampler.due) {
            look(supervisor, now);
        }
        if (supervisor->batch && batch_look(supervisor->batch, &supervisor->capture, now)) {
            set_limit(supervisor, supervisor->limit);
        }
        if (restart_search_is_due(supervisor) &&
            (now >= supervisor->next_search || now >= supervisor->deadline)) {
            search_for_restart(supervisor, step);
        }
        if (watch->order != ORDER_NONE || supervisor->runaway ||
            capture_error(&supervisor->capture)) {
            return ENDING_CANCELLED;
        }
        if (has_flooded(supervisor)) {
            return ENDING_FLOODED;
        }
        if (now >= supervisor->deadline) {
            return ENDING_TIMED_OUT;
        }
    }
}

static void close_all(const int fds[CAPTURE_STREAMS]) {
    for (enum capture_stream stream = 0; stream < CAPTURE_STREAMS; stream++) {
        if (fds[stream] >= 0) {
            close(fds[stream]);
        }
    }
}

static bool start_program(struct supervisor *supervisor, const struct step *step,
                          const struct launch *launch, int writers[CAPTURE_STREAMS],
                          struct error *err) {
    struct watch *watch = supervisor->watch;
    unsigned streams = launch->on_terminal ? 0 : step->output == OUTPUT_APART ? 2 : 1;
    watch_close_pipes(watch);
    for (unsigned stream = 0; stream < streams; stream++) {
        int ends[2];
        if (pipe2(ends, O_CLOEXEC) != 0) {
            return FAIL_ERRNO(err, "cannot make a pipe for its output");
        }
        watch->pipes[stream] = ends[0];
        writers[stream] = ends[1];
    }
    watch->usage.peak_memory = 0;
    if (own_memory_has_grown() || supervisor->sampler.keeps_timeline) {
        own_memory_shed();
    }
    supervisor->started = clock_now();
    sampler_begin(&supervisor->sampler, supervisor->started);
    pid_t pid = launch_start(launch, writers[CAPTURE_OUT], writers[streams == 2], err);
    watch->program = pid > 0 ? pid : 0;
    watch->has_children |= pid > 0;
    supervisor->programs += pid > 0;
    return pid > 0;
}

static enum regex_answer search_output(void *capture, const struct pattern *pattern) {
    return capture_search(capture, pattern);
}

static struct verdict judge(struct supervisor *supervisor, const struct step *step,
                            enum ending ending, struct result *result) {
    int status = supervisor->watch->program_status;
    result->exited = ending == ENDING_EXITED;
    result->exit_code = result->exited ? WEXITSTATUS(status) : 0;
    result->signal = ending == ENDING_SIGNALLED ? WTERMSIG(status) : 0;
    if (supervisor->runaway) {
        return judge_runaway_pattern(supervisor->runaway);
    }
    struct observation seen = {
        .ending = ending != ENDING_TIMED_OUT && has_flooded(supervisor) ? ENDING_FLOODED : ending,
        .code = result->exited ? result->exit_code : result->signal,
        .limit =
            ending == ENDING_TIMED_OUT ? supervisor->limit : (double)supervisor->job->max_output,
        .search = search_output,
        .context = &supervisor->capture,
    };
    capture_seal(&supervisor->capture);
    return judge_step(supervisor->arena, &step->expect, &seen);
}

/* The kernel's figures are exact, but only of processes that were reaped, and its peak is that of
 * one process. The samples have the rest. */
static struct usage settle_usage(struct supervisor *supervisor, double end) {
    const struct watch *watch = supervisor->watch;
    const struct sampler *sampler = &supervisor->sampler;
    struct usage *total = &supervisor->total;
    if (watch->has_children) {
        look(supervisor, end);
    }
    uint64_t reaped_peak = watch->usage.peak_memory;
    struct usage usage = {
        .measured = true,
        .seconds = end - supervisor->started,
        .cpu_seconds = fmax(watch->usage.cpu_seconds, sampler->cpu_seconds) - total->cpu_seconds,
        .peak_memory = reaped_peak > sampler->peak ? reaped_peak : sampler->peak,
    };
    total->measured = true;
    total->seconds += usage.seconds;
    total->cpu_seconds += usage.cpu_seconds;
    total->peak_memory =
        usage.peak_memory > total->peak_memory ? usage.peak_memory : total->peak_memory;
    return usage;
}

static struct verdict run_program(struct supervisor *supervisor, const struct step *step,
                                  const struct launch *launch, struct result *result,
                                  struct usage *usage) {
    struct watch *watch = supervisor->watch;
    const struct time_limit *limit = &supervisor->job->limit;
    struct error err;
    /* The keeper holds the pipes' writing ends too, so that an exit wakes it once, not twice. */
    int writers[CAPTURE_STREAMS] = {-1, -1};
    if (!start_program(supervisor, step, launch, writers, &err)) {
        close_all(writers);
        return (struct verdict){.status = STATUS_ERROR,
                                .cause = launch_cause(launch, supervisor->arena, step, &err)};
    }
    enum ending ending = await_program(supervisor, step);
    close_all(writers);
    double end = watch->program ? clock_now() : watch->program_end;
    /* A launcher that has crashed leaves its ranks behind. */
    if (watch->program || (step->launcher.count && watch->program_status && watch->has_children)) {
        watch->capture = ending == ENDING_FLOODED ? NULL : watch->capture;
        watch_end_all(watch, ending == ENDING_TIMED_OUT ? limit->signal : 0,
                      limit->grace > 0 ? limit->grace : DEFAULT_GRACE);
    }
    bool could_fail = has_pattern(step, step->expect.inverted ? PATTERN_PASS : PATTERN_FAIL);
    watch_drain(watch, could_fail ? DRAIN_SECONDS_IF_IT_COULD_FAIL : DRAIN_SECONDS);
    *usage = settle_usage(supervisor, end);
    if (supervisor->session && (ending == ENDING_EXITED || ending == ENDING_SIGNALLED)) {
        watch->program_status = gpu_session_status(supervisor->session, watch->program_status);
        ending = WIFSIGNALED(watch->program_status) ? ENDING_SIGNALLED : ENDING_EXITED;
    }
    struct verdict verdict = judge(supervisor, step, ending, result);
    return ranks_conclude(&supervisor->tally, &launch->wrappers, result, verdict, usage);
}

struct verdict supervisor_blame(struct arena *arena, int code, const char *message) {
    return file_lacks_room(code) ? verdict_of_message(arena, STATUS_NOT_RUN, CAUSE_NO_ROOM, message)
                                 : verdict_of_message(arena, STATUS_ERROR, CAUSE_SYSTEM, message);
}

struct verdict supervisor_run(struct supervisor *supervisor, const struct step *step,
                              const struct launch *launch, struct result *result,
                              struct usage *usage) {
    struct arena *arena = supervisor->arena;
    *usage = (struct usage){0};
    capture_begin_step(&supervisor->capture, step);
    struct verdict verdict = run_program(supervisor, step, launch, result, usage);
    capture_end_step(&supervisor->capture);
    int code = capture_error(&supervisor->capture);
    if (code) {
        return supervisor_blame(arena, code,
                                arena_format(arena, "cannot hold its output in %s: %s",
                                             supervisor->job->output_folder, strerror(code)));
    }
    return verdict;
}

void supervisor_init(struct supervisor *supervisor, struct watch *watch, struct arena *arena,
                     const struct job *job) {
    *supervisor = (struct supervisor){.watch = watch, .arena = arena, .job = job};
    supervisor->sampler.keeps_timeline = job->keeps_timeline || steps_have_budgets(job->steps);
    supervisor->sampler.slowness = fmax(1, job->crowding);
    capture_init(&supervisor->capture, job);
    watch->capture = &supervisor->capture;
    watch->usage = (struct usage){0};
    watch->on_terminal = job->on_terminal && !job->group;
    watch->keeps_grace = job->keeps_grace;
    set_limit(supervisor, job->limit.seconds);
}

void supervisor_destroy(struct supervisor *supervisor) {
    supervisor->watch->capture = NULL;
    capture_destroy(&supervisor->capture);
    sampler_destroy(&supervisor->sampler);
}
