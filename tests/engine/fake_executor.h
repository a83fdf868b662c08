/* An executor that starts no process and never waits, for the unit tests of the engine.
 *
 * A script says how each of a test's attempts ends, with one letter. The last letter repeats.
 *
 *   P  it passes            B  it misses a budget     N  its node is lost
 *   F  it fails             X  it cannot be started   R  its last rank's node is lost
 *   T  it times out         H  it hangs               r  the same, and the job fails first
 *   S  it skips itself      A  all nodes are lost     p  it passes just before a cancel comes
 */
#pragma once

#include "base/buffer.h"
#include "engine/executor.h"
#include "unit.h"

#include <math.h>

enum {
    FAKE_MOST_TESTS = 32,
    FAKE_MOST_NODES = 4,
};

struct fake_job {
    const struct task *task;
    char ending;
    bool is_cancelled;
};

struct fake_executor {
    struct executor executor;
    struct cluster_node nodes[FAKE_MOST_NODES];
    const char *scripts[FAKE_MOST_TESTS]; /**< By the test's index; NULL passes. */
    uint64_t *random; /**< If set, it chooses the job that ends next. Else the oldest does. */

    /** "+t0" for a start, "-t0" for a cancel and "!t0" for one at once. On a cluster, "+t0@a". */
    struct buffer calls;
    unsigned starts[FAKE_MOST_TESTS];
    unsigned finishes;

    struct fake_job jobs[FAKE_MOST_TESTS]; /**< The oldest first. */
    size_t job_count;
    bool is_gone[FAKE_MOST_NODES];
    bool is_told[FAKE_MOST_NODES];
    const char *why_all_lost;
};

static inline bool fake_has_lost_rank(const struct fake_executor *fake, const struct task *task) {
    for (size_t i = 0; i < task->placed.ranks.count; i++) {
        if (fake->is_gone[task->placed.ranks.items[i]]) {
            return true;
        }
    }
    return false;
}

static inline bool fake_start(struct executor *executor, const struct task *task, struct job *job,
                              struct arena *arena, struct error *err) {
    struct fake_executor *fake = (struct fake_executor *)executor;
    (void)arena;
    assert_non_null(job->output_name);
    assert_false(fake->is_told[task->placed.node]);
    for (size_t i = 0; i < fake->job_count; i++) {
        assert_int_not_equal(fake->jobs[i].task->slot, task->slot);
    }
    buffer_format(&fake->calls, " +%s", task->test->id);
    if (!executor->nodes.is_one_machine) {
        buffer_format(&fake->calls, "@%s", fake->nodes[task->placed.node].name);
    }
    const char *script = fake->scripts[task->test->index] ? fake->scripts[task->test->index] : "P";
    size_t attempt = fake->starts[task->test->index]++;
    char ending = script[attempt < strlen(script) ? attempt : strlen(script) - 1];
    if (ending == 'X') {
        return FAIL(err, "no process is to be had");
    }
    fake->jobs[fake->job_count++] = (struct fake_job){.task = task, .ending = ending};
    return true;
}

static inline void fake_cancel(struct executor *executor, const struct task *task, bool at_once) {
    struct fake_executor *fake = (struct fake_executor *)executor;
    buffer_format(&fake->calls, " %c%s", at_once ? '!' : '-', task->test->id);
    for (size_t i = 0; i < fake->job_count; i++) {
        fake->jobs[i].is_cancelled |= fake->jobs[i].task == task;
    }
}

static inline void fake_remove(struct fake_executor *fake, size_t index) {
    fake->job_count--;
    memmove(&fake->jobs[index], &fake->jobs[index + 1],
            (fake->job_count - index) * sizeof *fake->jobs);
}

static inline bool fake_tell_loss(struct fake_executor *fake, struct news *news) {
    size_t node = 0;
    while (node < fake->executor.nodes.count && fake->is_gone[node] == fake->is_told[node]) {
        node++;
    }
    if (node == fake->executor.nodes.count) {
        return false;
    }
    fake->is_told[node] = true;
    for (size_t i = fake->job_count; i-- > 0;) {
        if (fake->jobs[i].task->placed.node == node) {
            fake_remove(fake, i);
        }
    }
    *news = (struct news){.kind = NEWS_NODE_LOST,
                          .node = node,
                          .why_lost = "its power failed",
                          .heard_at = INFINITY,
                          .why_all_lost = fake->why_all_lost};
    return true;
}

static inline size_t fake_choose(const struct fake_executor *fake) {
    size_t first =
        fake->random && fake->job_count ? random_below(fake->random, fake->job_count) : 0;
    for (size_t i = 0; i < fake->job_count; i++) {
        size_t index = (first + i) % fake->job_count;
        if (fake->jobs[index].ending != 'H' || fake->jobs[index].is_cancelled) {
            return index;
        }
    }
    fail_msg("the engine waits for what will never come, after%s", fake->calls.data);
    return 0;
}

/** Takes away the nodes that the job's ending calls for. Returns whether that is heard first. */
static inline bool fake_lose_nodes(struct fake_executor *fake, struct fake_job job) {
    const struct placed *placed = &job.task->placed;
    index_list ranks = placed->ranks;
    if (job.is_cancelled || !strchr("NRrA", job.ending)) {
        return false;
    }
    fake->is_gone[job.ending != 'N' && ranks.count ? ranks.items[ranks.count - 1] : placed->node] =
        true;
    if (job.ending == 'A') {
        fake->why_all_lost = "the allocation has ended";
        memset(fake->is_gone, true, sizeof fake->is_gone);
    }
    return job.ending != 'r' || !ranks.count;
}

static inline bool fake_wait(struct executor *executor, double deadline, struct arena *arena,
                             struct news *news) {
    struct fake_executor *fake = (struct fake_executor *)executor;
    (void)deadline;
    if (fake_tell_loss(fake, news)) {
        return true;
    }
    size_t index = fake_choose(fake);
    struct fake_job job = fake->jobs[index];
    if (fake_lose_nodes(fake, job) && fake_tell_loss(fake, news)) {
        return true;
    }
    fake_remove(fake, index);
    enum status status = strchr("Pp", job.ending) ? STATUS_PASS
                         : job.ending == 'S'      ? STATUS_SKIP
                         : job.ending == 'T'      ? STATUS_TIMEOUT
                                                  : STATUS_FAIL;
    *news = (struct news){.slot = job.task->slot,
                          .result = {.status = status, .is_final = job.ending == 'B'}};
    if (job.is_cancelled && job.ending != 'p') {
        news->result =
            result_of_cause(arena, STATUS_NOT_RUN, (struct cause){.kind = CAUSE_INTERRUPTED});
    }
    bool is_lost = news->result.status != STATUS_PASS && fake_has_lost_rank(fake, job.task);
    news->kind = is_lost ? NEWS_JOB_LOST : NEWS_RESULT;
    return true;
}

static inline void fake_finish(struct executor *executor) {
    struct fake_executor *fake = (struct fake_executor *)executor;
    assert_int_equal(fake->job_count, 0);
    fake->finishes++;
}

/** With one node it is a machine, and with more a cluster. Each has `slots`. */
static inline void fake_init(struct fake_executor *fake, size_t nodes, unsigned slots) {
    static const char *const names[FAKE_MOST_NODES] = {"a", "b", "c", "d"};
    *fake = (struct fake_executor){
        .executor = {{.items = fake->nodes, .count = nodes, .is_one_machine = nodes == 1},
                     fake_start,
                     fake_cancel,
                     fake_wait,
                     fake_finish}};
    for (size_t i = 0; i < nodes; i++) {
        fake->nodes[i] = (struct cluster_node){.name = names[i], .slots = slots};
    }
}
