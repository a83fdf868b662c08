#include "engine/slurm/allocation.h"

#include "base/number.h"
#include "base/text.h"
#include "os/clock.h"
#include "os/interrupt.h"
#include "os/path_lookup.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    MOST_NODES = 100 * 1000,
    MOST_CPUS = 65536,
};

static const double FIRST_REMINDER = 15;
static const double LONGEST_SILENCE = 300;
static const double FAREWELL_SECONDS = 10;

bool allocation_parse_cpus(struct arena *arena, const char *text, index_list *cpus) {
    for (char *rest = (char *)text;; rest++) {
        size_t count = strtoul(rest, &rest, 10);
        size_t times = 1;
        if (strncmp(rest, "(x", 2) == 0) {
            times = strtoul(rest + 2, &rest, 10);
            times = *rest == ')' ? times : 0;
            rest += *rest == ')';
        }
        if (!count || count > MOST_CPUS || !times || times > MOST_NODES - cpus->count) {
            return false;
        }
        for (; times; times--) {
            LIST_PUSH(arena, cpus, count);
        }
        if (*rest != ',') {
            return !*rest;
        }
    }
}

static const char *variable(const struct allocation *allocation, const char *name) {
    const char *entry = environment_find(allocation->environment, name);
    return entry ? strchr(entry, '=') + 1 : allocation->salloc ? NULL : getenv(name);
}

static struct step slurm_step(const struct allocation *allocation, struct arena *arena,
                              string_list command) {
    return (struct step){.command = command,
                         .folder = path_absolute(arena, "."),
                         .environment = allocation->environment};
}

static const char *ask(const struct allocation *allocation, struct links *links,
                       string_list command, struct error *err) {
    return links_ask(links, slurm_step(allocation, &links->arena, command), err);
}

/** Returns whether the holder has said hello. Its other lines are salloc's. */
static bool hear_salloc(struct allocation *allocation, struct arena *arena, struct waiter waiter,
                        string_list *errors) {
    for (struct line line; line_take(&allocation->salloc->reader, &line);) {
        if (line.topic == TOPIC_HELLO) {
            allocation->environment = line_strings(arena, line.payload);
            return true;
        }
        const char *text = arena_copy(arena, line.payload.data, line.payload.length);
        LIST_PUSH(arena, errors, text);
        if (!strstr(text, "error") && allocation->salloc->pool_job) {
            waiter.tell(text);
        }
    }
    return false;
}

static bool await_grant(struct allocation *allocation, struct links *links, struct waiter waiter,
                        struct error *err) {
    struct arena *arena = &links->arena;
    string_list said = {0};
    double start = clock_now();
    double reminder = FIRST_REMINDER;
    while (!hear_salloc(allocation, arena, waiter, &said)) {
        if (!allocation->salloc->pool_job) {
            return FAIL(err, "Slurm refused the allocation:\n%s",
                        said.count ? strings_join(arena, said, "\n") : allocation->salloc->ending);
        }
        if (interrupt_count()) {
            return FAIL(err, "interrupted while waiting for the allocation, which is withdrawn");
        }
        if (clock_now() >= start + reminder) {
            waiter.tell(arena_format(arena, "still waiting for the allocation, after %s",
                                     number_whole_duration(reminder).text));
            reminder += reminder < LONGEST_SILENCE ? reminder : LONGEST_SILENCE;
        }
        links_pump(links, start + reminder);
    }
    return true;
}

/* salloc sometimes hangs on SIGTERM, with its job still queued or running. So a shell stands beside
 * it, and cancels the job by its name, $0; also when tare is no longer there. */
static const char GUARD[] = "exec 3<&0; trap : TERM\n"
                            "\"$@\" <&3 3<&- &\n"
                            "wait $!; code=$?\n"
                            "scancel --name=\"$0\"\n"
                            "if kill -0 $! 2>/dev/null; then\n"
                            "  sleep 1; kill -KILL $!; scancel --name=\"$0\"\n"
                            "fi\n"
                            "exit $code";

/* Without --no-kill, the loss of one node would end the job. */
static bool ask_for_one(struct allocation *allocation, struct links *links, string_list request,
                        string_list holder, struct waiter waiter, struct error *err) {
    struct arena *arena = &links->arena;
    for (size_t i = 0; i < request.count; i++) {
        if (text_starts_with(request.items[i], "--no-s")) {
            return FAIL(err,
                        "with --no-shell, nothing would give the allocation back; leave it out");
        }
    }
    const char *name =
        arena_format(arena, "tare-%d-%jx", (int)getpid(), (uintmax_t)(clock_now() * 1e6));
    string_list command = {0};
    STRINGS_ADD(arena, &command, "/bin/sh", "-c", GUARD, name, "salloc", "--no-kill");
    strings_format(arena, &command, "--job-name=%s", name);
    strings_extend(arena, &command, request);
    strings_extend(arena, &command, holder);
    allocation->salloc = links_start(links, slurm_step(allocation, arena, command), true, err);
    return allocation->salloc && await_grant(allocation, links, waiter, err);
}

static bool list_nodes(struct allocation *allocation, struct links *links, struct error *err) {
    struct arena *arena = &links->arena;
    const char *nodes = variable(allocation, "SLURM_JOB_NODELIST");
    const char *cpus = variable(allocation, "SLURM_JOB_CPUS_PER_NODE");
    if (!nodes || !cpus || !allocation_parse_cpus(arena, cpus, &allocation->cpus)) {
        return FAIL(err,
                    "SLURM_JOB_NODELIST and SLURM_JOB_CPUS_PER_NODE do not describe the job %s",
                    allocation->job);
    }
    const char *answer =
        ask(allocation, links, STRINGS("scontrol", "show", "hostnames", nodes), err);
    struct slice rest = slice_of(answer ? answer : "");
    for (struct slice name; text_next_line(&rest, &name);) {
        LIST_PUSH(arena, &allocation->names, arena_copy(arena, name.data, name.length));
    }
    return answer && (allocation->names.count == allocation->cpus.count ||
                      FAIL(err, "the job %s has the nodes %s, but the CPUs %s", allocation->job,
                           nodes, cpus));
}

/* With no answer, the steps inherit the job's request, which suits most. */
static void find_details(struct allocation *allocation, struct links *links) {
    struct arena *arena = &links->arena;
    struct step step = {.command = STRINGS("scontrol", "--details", "show", "job", allocation->job),
                        .folder = path_absolute(arena, ".")};
    strings_extend(arena, &step.environment, allocation->environment);
    LIST_PUSH(arena, &step.environment, "SLURM_TIME_FORMAT=%s");
    const char *answer = links_ask(links, step, ERROR_IGNORED);
    const char *own =
        answer ? strstr(answer, arena_format(arena, "JobId=%s ", allocation->job)) : NULL;
    const char *end = own ? text_after(own, " EndTime=") : NULL;
    allocation->end_time = end ? strtoull(end, NULL, 10) : 0;
    allocation->grants = grants_parse(arena, slice_of(answer ? answer : ""), allocation->job,
                                      allocation->names.count);
}

bool allocation_get(struct allocation *allocation, struct links *links, const string_list *request,
                    string_list holder, struct waiter waiter, struct error *err) {
    const char *programs[] = {"srun", "scontrol", "squeue", request ? "salloc" : "srun"};
    for (size_t i = 0; i < sizeof programs / sizeof *programs; i++) {
        if (!path_find_program(&links->arena, programs[i])) {
            return FAIL(err, "%s is not in PATH; is this a machine with Slurm?", programs[i]);
        }
    }
    if (request && !ask_for_one(allocation, links, *request, holder, waiter, err)) {
        return false;
    }
    allocation->job = variable(allocation, "SLURM_JOB_ID");
    if (!allocation->job) {
        return FAIL(err, "tare is not inside an allocation; start it under salloc or sbatch, or "
                         "ask for one, as in --slurm='-N4 -p gpu'");
    }
    if (!list_nodes(allocation, links, err)) {
        return false;
    }
    find_details(allocation, links);
    return true;
}

/* A salloc that was killed has left its job running. */
void allocation_release(struct allocation *allocation, struct links *links) {
    const struct link *salloc = allocation->salloc;
    if (!salloc || !allocation->job) {
        return;
    }
    links_end(links, salloc->index, 1, FAREWELL_SECONDS);
    if (salloc->has_failed) {
        ask(allocation, links, STRINGS("scancel", allocation->job), ERROR_IGNORED);
    }
    allocation->salloc = NULL;
}

const char *allocation_ending(const struct allocation *allocation, struct links *links) {
    struct error err;
    string_list command =
        STRINGS("squeue", "--noheader", "--states=all", "--format=%T", "--job", allocation->job);
    const char *answer = ask(allocation, links, command, &err);
    if (!answer) {
        return strstr(err.message, "Invalid job id") ? "gone" : NULL;
    }
    const char *state = arena_copy(&links->arena, answer, strcspn(answer, "\n"));
    string_list living =
        STRINGS("RUNNING", "RESIZING", "SIGNALING", "SUSPENDED", "STOPPED", "CONFIGURING");
    if (strings_contain(living, state)) {
        return NULL;
    }
    return state[0] ? state : "gone";
}
