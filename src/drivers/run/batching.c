#include "drivers/run/batching.h"

#include "drivers/run/batch_saving.h"
#include "os/path_lookup.h"
#include "store/batch_memory.h"
#include "suites/case_programs.h"

#include <stdlib.h>

static const double USUAL_CHECK_PERCENT = 1;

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

/* Each of these is about what one test's process does, or when it must end. */
static bool run_allows_batches(const struct execution *execution) {
    const struct policy *policy = &execution->policy;
    return !policy->debugger.count && policy->stop_at <= 0 && !policy->times_gpu &&
           !execution->work.instruments.profile &&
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
    struct table uses;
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

/** How many commands have the same word before their selectors. */
static size_t *uses_of(struct recogniser *recogniser, const struct case_command *command) {
    return table_ensure(&recogniser->uses, command->words.items[command->selector - 1],
                        recogniser->files.arena, sizeof(size_t));
}

static void find_program(struct recogniser *recogniser, size_t position, struct batch_case *own) {
    const struct work *work = &recogniser->execution->work;
    const struct test *test = work->graph->tests.items[position];
    const struct step *step = test->steps.items;
    /* Looking for signs means reading the program, which is not worth it for one test. */
    bool is_worth_it = !own->command.framework->signs[0] || *uses_of(recogniser, &own->command) > 1;
    const char *path =
        is_worth_it ? case_programs_find(&recogniser->files, step, &own->command) : NULL;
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
            plan->cases[i].command = case_programs_command(work->arena, tests.items[i]);
        }
        if (plan->cases[i].command.framework) {
            ++*uses_of(&recogniser, &plan->cases[i].command);
        }
    }
    for (size_t i = 0; i < tests.count; i++) {
        if (plan->cases[i].command.framework) {
            find_program(&recogniser, i, &plan->cases[i]);
        }
    }
    table_destroy(&recogniser.uses);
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

void batching_conclude(struct execution *execution, struct run *run) {
    const struct work *work = &execution->work;
    if (work->batches) {
        batch_memory_keep(work->store, work->graph->tests, work->batches);
    } else if (work->startups && run_is_complete(run) && !execution->tests->places &&
               batch_saving_is_likely(work, run)) {
        batch_saving_estimate(work, make_plan(execution, true, false), run);
    }
}
