/* From the request of `tare bench` to the tests of OLD and of NEW. */
#include "base/shell.h"
#include "base/text.h"
#include "drivers/bench/job.h"
#include "drivers/bench/origin.h"
#include "os/path_lookup.h"

static const char *name_side(struct bench_job *job, const struct request *request) {
    struct arena *arena = &job->driver->arena;
    const char *name = request->operands.items[0];
    if (job->options->base_tool) {
        name = arena_format(arena, "%s on %s", request->suites.tool, name);
    } else if (request->build.folder && !job->options->against) {
        name = arena_format(arena, "%s, built in %s", name, request->build.folder);
    }
    return text_repair(arena, slice_of(name)).data;
}

void bench_sides_init(struct bench_job *job, const struct request *request) {
    string_list operands = request->operands;
    for (enum side side = 0; side < SIDES; side++) {
        struct request own = *request;
        const char *operand = operands.count ? operands.items[operands.count > 1 ? side : 0] : ".";
        own.operands = STRINGS_NEW(&job->driver->arena, operand);
        if (side == SIDE_OLD) {
            own.suites.tool = own.bench.base_tool ? own.bench.base_tool : own.suites.tool;
            own.build.folder = own.bench.base_folder;
        }
        job->terms.sides[side] = name_side(job, &own);
        job->sides[side].builder = (struct builder){.driver = job->driver, .request = own};
    }
}

static bool read_command(struct bench_side *side, struct error *err) {
    struct catalog *catalog = &side->tests.catalog;
    struct arena *arena = &catalog->arena;
    struct step step = {.folder = path_absolute(arena, ".")};
    const char *line = side->builder.request.operands.items[0];
    if (!shell_split_command(arena, line, &step.command, err)) {
        return false;
    }
    struct test *test = ARENA_NEW(arena, struct test, 1);
    test->name = "command";
    test->suite = reader_add_suite(catalog, ".", NULL);
    LIST_PUSH(arena, &test->steps, step);
    return catalog_add_test(catalog, test, test->name, err) &&
           test_set_replace(&side->tests, catalog->tests, err);
}

static bool read_suite(struct bench_side *side, struct error *err) {
    struct test_set *tests = &side->tests;
    string_list warnings = {0};
    bool ok = test_set_choose(tests, side->builder.driver, &side->builder.request, NULL, err) &&
              origin_check(&tests->catalog, tests->graph.tests, &warnings, err);
    driver_warn_all(side->builder.driver, warnings);
    return ok;
}

/* Both sides would run one program, and any change would be called the same. */
static bool check_programs(struct bench_job *job, enum side side, struct error *err) {
    const struct test_set *own = &job->sides[side].tests;
    const struct project *other = job->sides[side == SIDE_OLD ? SIDE_NEW : SIDE_OLD].tests.project;
    return !own->project || !own->project->settings.folder || !other ||
           !(job->options->against || job->options->base_folder) ||
           origin_check_programs(&job->driver->arena, own->graph.tests, own->project->source,
                                 own->project->settings.folder, other->settings.folder, err) ||
           FAIL_AT(err, "%s", side_name(side));
}

bool bench_sides_read(struct bench_job *job, struct error *err) {
    for (enum side side = 0; side < SIDES; side++) {
        if (!(job->options->has_commands ? read_command : read_suite)(&job->sides[side], err)) {
            return FAIL_AT(err, "%s", side_name(side));
        }
    }
    return check_programs(job, SIDE_OLD, err) && check_programs(job, SIDE_NEW, err);
}
