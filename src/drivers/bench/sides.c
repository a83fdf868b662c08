/* From the command line of `tare bench` to the tests of OLD and of NEW. */
#include "base/shell.h"
#include "base/text.h"
#include "cli/command.h"
#include "drivers/bench/job.h"
#include "drivers/bench/origin.h"
#include "os/path_lookup.h"

static const char *name_side(struct bench_job *job, const struct settings *settings) {
    struct arena *arena = &job->session.arena;
    const char *name = settings->common.arguments.operands.items[0];
    if (job->settings.base_tool) {
        name = arena_format(arena, "%s on %s", settings->reader.tool, name);
    } else if (settings->build.folder && !job->settings.against) {
        name = arena_format(arena, "%s, built in %s", name, settings->build.folder);
    }
    return text_repair(arena, slice_of(name)).data;
}

void bench_sides_init(struct bench_job *job) {
    struct bench_settings *own = &job->settings;
    string_list operands = own->ci.run.common.arguments.operands;
    for (enum side side = 0; side < SIDES; side++) {
        struct ci_job *part = &job->sides[side];
        struct settings *settings = &part->session.settings;
        const char *operand = operands.count ? operands.items[operands.count > 1 ? side : 0] : ".";
        part->settings = own->ci;
        part->session = (struct session){.program = job->session.program,
                                         .settings = own->ci.run,
                                         .store = job->session.store,
                                         .pool = job->session.pool};
        part->runner = (struct runner){.session = &part->session, .command = "bench"};
        settings->common.arguments.operands = pipeline_words(&job->session.arena, operand, NULL);
        if (side == SIDE_OLD) {
            settings->reader.tool = own->base_tool ? own->base_tool : settings->reader.tool;
            settings->build.folder = own->base_folder;
        }
        own->terms.sides[side] = name_side(job, settings);
    }
}

static bool read_command(struct session *session, struct error *err) {
    struct catalog *catalog = &session->catalog;
    struct arena *arena = &catalog->arena;
    struct step step = {.folder = path_absolute(arena, ".")};
    const char *line = session->settings.common.arguments.operands.items[0];
    if (!shell_split_command(arena, line, &step.command, err)) {
        return false;
    }
    struct test *test = ARENA_NEW(arena, struct test, 1);
    test->name = "command";
    test->suite = reader_add_suite(catalog, ".", NULL);
    LIST_PUSH(arena, &test->steps, step);
    return catalog_add_test(catalog, test, test->name, err) &&
           graph_init(&session->graph, catalog->tests, err);
}

static bool read_suite(struct session *session, struct error *err) {
    string_list warnings = {0};
    bool ok = session_choose(session, err) &&
              origin_check(&session->catalog, session->graph.tests, &warnings, err);
    command_warn_all(warnings);
    return ok;
}

/* Both sides would run one program, and any change would be called the same. */
static bool check_programs(struct bench_job *job, enum side side, struct error *err) {
    struct session *own = &job->sides[side].session;
    const struct project *other =
        job->sides[side == SIDE_OLD ? SIDE_NEW : SIDE_OLD].session.project;
    return !own->project || !own->project->settings.folder || !other ||
           !(job->settings.against || job->settings.base_folder) ||
           origin_check_programs(&own->arena, own->graph.tests, own->project->source,
                                 own->project->settings.folder, other->settings.folder, err) ||
           FAIL_AT(err, "%s", side_name(side));
}

bool bench_sides_read(struct bench_job *job, struct error *err) {
    for (enum side side = 0; side < SIDES; side++) {
        struct session *session = &job->sides[side].session;
        if (!(job->settings.has_commands ? read_command : read_suite)(session, err)) {
            return FAIL_AT(err, "%s", side_name(side));
        }
    }
    return check_programs(job, SIDE_OLD, err) && check_programs(job, SIDE_NEW, err);
}

void bench_sides_destroy(struct bench_job *job) {
    for (enum side side = 0; side < SIDES; side++) {
        struct ci_job *part = &job->sides[side];
        runner_destroy(&part->runner);
        part->session.pool = NULL;
        session_close(&part->session, 0);
    }
}
