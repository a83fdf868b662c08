/* CDash colours a build by its configure status, its build errors and its failed tests. Whatever
 * else fails a run becomes a failed test, so that a red run never looks green. */
#include "base/signal_name.h"
#include "report/cdash/dashboard.h"
#include "report/outcome.h"
#include "report/quote.h"

static void add_failure(struct dashboard *dashboard, const char *name, struct result result) {
    struct result *test = ARENA_NEW(dashboard->arena, struct result, 1);
    *test = result;
    test->id = arena_format(dashboard->arena, "tare: %s", name);
    test->status = result.status == STATUS_TIMEOUT ? STATUS_TIMEOUT : STATUS_FAIL;
    test->attachments = (attachment_list){0};
    LIST_PUSH(dashboard->arena, &dashboard->tests, test);
}

static void add_problem(struct dashboard *dashboard, const char *name, const char *text) {
    add_failure(dashboard, name, (struct result){.output = slice_of(text)});
}

/** Whether the stage's own file, or a test, shows that it failed. */
static bool is_shown(const struct dashboard *dashboard, const struct stage *stage) {
    if (stage->kind == STAGE_CONFIGURE || stage->kind == STAGE_BUILD) {
        return stage == dashboard_stage(dashboard, stage->kind);
    }
    return outcome_is_told_by_tests(dashboard->run, stage);
}

/** Returns whether a stage's failure is on the dashboard. Sets `unstarted` to one that was due. */
static bool add_stages(struct dashboard *dashboard, const struct stage **unstarted) {
    bool is_red = false;
    for (size_t i = 0; i < dashboard->run->stages.count; i++) {
        const struct stage *stage = dashboard->run->stages.items[i];
        const struct result *result = &stage->result;
        if (stage->kind == STAGE_SUBMIT || !status_fails(result->status)) {
            continue;
        }
        if (result->status == STATUS_NOT_RUN && !result->usage.measured) {
            /* A step after success also waits for the submission, which is no part of the run. */
            bool was_due = stage->kind != STAGE_FOLLOW_UP && !stage->optional;
            *unstarted = was_due && !*unstarted ? stage : *unstarted;
        } else if (stage->optional) {
            strings_format(dashboard->arena, &dashboard->remarks, "the optional step %s failed: %s",
                           stage->name, quote_reason(result));
        } else {
            is_red = true;
            if (!is_shown(dashboard, stage)) {
                add_failure(dashboard, stage->name, *result);
            }
        }
    }
    return is_red;
}

/** Whether all that a signal cut short was an earlier submission of this run. */
static bool was_only_submitting(const struct recording *recording) {
    for (size_t i = recording->events.count; recording->run.signal && i-- > 0;) {
        const struct event *event = &recording->events.items[i];
        const struct stage *stage = event->stage;
        if (event->result || (stage && stage->result.status != STATUS_NOT_RUN)) {
            return stage && stage->kind == STAGE_SUBMIT && status_fails(stage->result.status);
        }
    }
    return false;
}

static void add_problems(struct dashboard *dashboard) {
    struct arena *arena = dashboard->arena;
    const struct run *run = dashboard->run;
    for (size_t i = 0; i < run->problems.count; i++) {
        add_problem(dashboard, arena_format(arena, "problem %zu", i + 1), run->problems.items[i]);
    }
    for (size_t i = 0; run->fail_on_missing && i < run->missing.count; i++) {
        add_problem(dashboard, arena_format(arena, "missing %s", run->missing.items[i]),
                    "the baseline has this test, and the suites no longer do");
    }
    if (run->signal && !was_only_submitting(dashboard->recording)) {
        add_problem(
            dashboard, "cut short",
            arena_format(arena, "the run was ended by %s", signal_name_of(run->signal).text));
    }
}

void failures_collect(struct dashboard *dashboard) {
    const struct run *run = dashboard->run;
    bool is_red = false;
    for (size_t i = 0; i < dashboard->recording->tests.count; i++) {
        const struct result *result = dashboard->recording->tests.items[i]->result;
        LIST_PUSH(dashboard->arena, &dashboard->tests, result);
        is_red |= result_fails_run(result) && result->status != STATUS_ERROR;
    }
    const struct stage *unstarted = NULL;
    is_red |= add_stages(dashboard, &unstarted);
    add_problems(dashboard);
    if (is_red || dashboard->tests.count > dashboard->recording->tests.count) {
        return;
    }
    if (run->incomplete && !run->signal) {
        add_problem(dashboard, "cut short", "the run was killed, or is still going");
    } else if (run->failures) {
        /* CDash counts a test that could not be started with those that were skipped. */
        add_problem(
            dashboard, "tests not run",
            arena_format(dashboard->arena, "%zu of the tests could not be started", run->failures));
    } else if (unstarted) {
        add_failure(dashboard, unstarted->name, unstarted->result);
    }
}
