#include "drivers/run/batching.h"

#include "base/number.h"
#include "os/path_lookup.h"
#include "plan/batch_size.h"
#include "store/batch_memory.h"
#include "suites/case_programs.h"

#include <math.h>
#include <stdlib.h>

static const double USUAL_CHECK_PERCENT = 1;
static const double LEAST_SAVING_WORTH_A_LINE = 0.25;

bool batching_choose(struct execution *execution, struct error *err) {
    enum batching *batching = &execution->policy.batching;
    const char *value = getenv("TARE_BATCH");
    if (*batching != BATCHING_UNCHOSEN || !value || !value[0]) {
        return true;
    }
    *batching = strcmp(value, "1") == 0 ? BATCHING_ON : BATCHING_OFF;
    return *batching == BATCHING_ON || strcmp(value, "0") == 0 ||
           FAIL(err, "TARE_BATCH: \"%s\" is neither 1 nor 0", value);
}

/* Each of these is about what one test's process does. */
static bool run_allows_batches(const struct execution *execution) {
    const struct policy *policy = &execution->policy;
    return !policy->debugger.count && !policy->times_gpu && !execution->work.instruments.profile &&
           !(policy->repeat.mode == REPEAT_UNTIL_FAIL && policy->repeat.attempts > 1);
}

static void weigh_variables(struct arena *arena, const struct test *test, struct batch_case *own) {
    const struct framework *framework = own->command.framework;
    for (const char *const *name = framework->hiding_variables; *name; name++) {
        STRINGS_ADD(arena, &own->unset, case_programs_variable(test, *name) ? *name : NULL);
    }
    for (const char *const *name = framework->barring_variables; *name; name++) {
        const char *value = case_programs_variable(test, *name);
        bool asks_nothing = value && strings_contain(STRINGS("", "0", "1"), value);
        STRINGS_ADD(arena, &own->unset, asks_nothing ? *name : NULL);
        own->is_barred |= value && !asks_nothing;
    }
}

struct recogniser {
    struct execution *execution;
    struct case_programs files;
    struct table programs; /**< By path. */
    bool warns;
};

static struct batch_program *program_at(struct recogniser *recogniser, const char *path) {
    struct driver *driver = recogniser->execution->driver;
    struct batch_program *program =
        table_ensure(&recogniser->programs, path, &driver->arena, sizeof *program);
    if (!program->path) {
        const char *witness = batch_memory_witness(&driver->arena, driver->store, path);
        *program = (struct batch_program){path, witness != NULL};
        if (witness && recogniser->warns) {
            driver_warn(driver,
                        "the cases of %s run alone until it changes, since %s has passed in a "
                        "batch but not alone",
                        path_name(path), witness);
        }
    }
    return program;
}

static void recognise(struct recogniser *recogniser, size_t position, struct batch_case *own) {
    const struct work *work = &recogniser->execution->work;
    const struct test *test = work->graph->tests.items[position];
    const struct step *step = test->steps.items;
    if (test->steps.count != 1 || !step->command.count) {
        return;
    }
    own->command = framework_recognise(work->arena, step->command, test->name);
    const char *path =
        own->command.framework ? case_programs_find(&recogniser->files, step, &own->command) : NULL;
    if (path) {
        const struct test_past *past = &work->pasts[position];
        own->program = program_at(recogniser, path);
        own->is_barred =
            !run_allows_batches(recogniser->execution) || past->failure || past->failed_an_attempt;
        weigh_variables(work->arena, test, own);
    }
}

static unsigned device_slots(const struct nodes *nodes, const struct resource_request *request) {
    unsigned count = 0;
    for (size_t i = 0; i < nodes->count; i++) {
        device_list devices = nodes->items[i].resources.devices;
        for (size_t j = 0; j < devices.count; j++) {
            unsigned fits = request->is_whole
                                ? 1
                                : devices.items[j].slots / (request->slots ? request->slots : 1);
            count += strcmp(devices.items[j].type, request->type) == 0 ? fits : 0;
        }
    }
    return count;
}

/** How many tests like this one can run at once, or a few more. */
static unsigned slots_for(const struct execution *execution, const struct test *test) {
    unsigned jobs = execution->policy.jobs;
    unsigned slots = test->needs.locks.count ? 1 : jobs / test_width(test, jobs);
    request_list requests = test->needs.resources;
    unsigned devices =
        requests.count ? device_slots(&execution->work.executor->nodes, requests.items) : 0;
    if (devices && devices / requests.count < slots) {
        slots = devices / (unsigned)requests.count;
    }
    return slots ? slots : 1;
}

/** Of the tests of the suites that ask for batches, or with `takes_all` of all. */
static struct batch_plan *make_plan(struct execution *execution, bool takes_all, bool warns) {
    const struct work *work = &execution->work;
    const struct policy *policy = &execution->policy;
    test_list tests = work->graph->tests;
    struct batch_plan *plan = ARENA_NEW(work->arena, struct batch_plan, 1);
    plan->cases = ARENA_NEW(work->arena, struct batch_case, tests.count);
    plan->check = (policy->batch_check >= 0 ? policy->batch_check : USUAL_CHECK_PERCENT) / 100;
    struct recogniser recogniser = {execution, {.arena = work->arena}, .warns = warns};
    for (size_t i = 0; i < tests.count; i++) {
        if (takes_all || tests.items[i]->is_batched) {
            recognise(&recogniser, i, &plan->cases[i]);
        }
    }
    table_destroy(&recogniser.programs);
    case_programs_destroy(&recogniser.files);
    /* Otherwise cases stay as declared, so that those that share a set-up share a batch. */
    batch_groups_form(work->arena, work->graph, execution->request->shuffle.on ? work->order : NULL,
                      plan);
    for (size_t i = 0; i < plan->groups.count; i++) {
        struct batch_group *group = plan->groups.items[i];
        group->slots = slots_for(execution, tests.items[group->members.items[0]]);
    }
    return plan;
}

void batching_plan(struct execution *execution) {
    struct work *work = &execution->work;
    test_list tests = work->graph->tests;
    enum batching batching = execution->policy.batching;
    bool is_wanted = batching == BATCHING_ON;
    for (size_t i = 0; i < tests.count && batching == BATCHING_UNCHOSEN; i++) {
        is_wanted |= tests.items[i]->is_batched;
    }
    work->store = execution->driver->store;
    work->batches = is_wanted ? make_plan(execution, batching == BATCHING_ON, true) : NULL;
    if (is_wanted) {
        batch_memory_recall(work->store, tests, work->batches);
    } else if (batching == BATCHING_UNCHOSEN) {
        work->startups = ARENA_NEW(work->arena, double, tests.count);
    }
}

static double saving_of(const struct work *work, const struct batch_group *group, double check) {
    double startups = 0;
    double own = 0;
    size_t count = 0;
    for (size_t i = 0; i < group->members.count; i++) {
        size_t position = group->members.items[i];
        startups += work->startups[position];
        own +=
            work->startups[position] > 0 ? work->seconds[position] - work->startups[position] : 0;
        count += work->startups[position] > 0;
    }
    double each = count ? startups / (double)count : 0;
    double starts = (double)batch_sample_size(group->members.count, check) + group->slots +
                    own / batch_size_limit(each);
    return fmax(0, startups - starts * each);
}

/* Start-up is what a test took beyond the time that its framework gave the case. A program that
 * sets itself up within the case would gain more than this says, and never less. */
static void estimate_saving(struct execution *execution, struct run *run) {
    const struct work *work = &execution->work;
    double all = 0;
    double startups = 0;
    for (size_t i = 0; i < work->graph->tests.count; i++) {
        all += fmax(0, work->seconds[i]);
        startups += work->startups[i];
    }
    if (startups <= all / 2 || run->seconds < LEAST_SAVING_WORTH_A_LINE) {
        return;
    }
    const struct batch_plan *plan = make_plan(execution, true, false);
    double saved = 0;
    for (size_t i = 0; i < plan->groups.count; i++) {
        saved += saving_of(work, plan->groups.items[i], plan->check);
    }
    /* The run is no shorter than its tests, and may be longer for what came before them. */
    double seconds = fmin(run->seconds, all) * saved / all;
    if (saved > all / 2 && seconds >= LEAST_SAVING_WORTH_A_LINE) {
        run->batch_saving = number_round_seconds(seconds);
    }
}

void batching_conclude(struct execution *execution, struct run *run) {
    const struct work *work = &execution->work;
    if (work->batches) {
        batch_memory_keep(work->store, work->graph->tests, work->batches);
    } else if (work->startups && run_is_complete(run) && !execution->tests->places) {
        estimate_saving(execution, run);
    }
}
