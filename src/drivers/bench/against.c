/* `tare bench --against`: building an earlier commit and the current source. */
#include "base/text.h"
#include "drivers/bench/job.h"
#include "os/interrupt.h"
#include "os/path_lookup.h"
#include "report/terminal/view.h"
#include "suites/ctest/settings.h"

/* OLD's generated files would overwrite those of the user's checkout. */
static bool check_folders(struct bench_job *job, const struct project *project, struct error *err) {
    const struct project *new = &job->sides[SIDE_NEW].builder.project;
    if (!path_exists(path_join(&job->driver->arena, project->source, "CMakeLists.txt"))) {
        return FAIL(err,
                    "there is no CMakeLists.txt in %s; say how to build it with --build-command, "
                    "or for a header suite give --base-tool and --tool",
                    project->source);
    }
    return project == new || !path_is_same(project->settings.folder, new->source) ||
           FAIL(err, "--base-build-dir is your source folder; give it a folder of its own");
}

/* It is the last of the project's own steps, and the only stage beside them. */
static void use_build_command(struct builder *builder) {
    struct project *project = &builder->project;
    struct project_step step = {
        .name = stage_kind_name(STAGE_BUILD),
        .step = {.command = builder->request.bench.build_command, .folder = project->source}};
    LIST_PUSH(&builder->driver->arena, &project->before, step);
    builder->wanted[STAGE_CONFIGURE] = builder->wanted[STAGE_BUILD] = false;
}

static bool prepare_side(struct bench_job *job, enum side side, struct error *err) {
    struct arena *arena = &job->driver->arena;
    struct bench_side *own = &job->sides[side];
    struct builder *builder = &own->builder;
    struct build_settings *build = &builder->request.build;
    bool has_command = job->options->build_command.count > 0;
    if (!build->folder && !has_command) {
        build->folder = path_join(arena, job->checkout.home, side == SIDE_OLD ? "old" : "new");
    }
    build->type = job->user_tree.type ? job->user_tree.type : build->type;
    build->generator = job->user_tree.generator ? job->user_tree.generator : build->generator;
    builder->request.ci.stages = (struct stage_choice){
        .is_set = true, .has = {[STAGE_CONFIGURE] = true, [STAGE_BUILD] = true}};
    if (!builder_load(builder, &own->stages, err)) {
        return FAIL_AT(err, "%s", side_name(side));
    }
    own->tests.project = &builder->project;
    if (builder->project.help) {
        return false;
    }
    user_tree_complete(&job->user_tree, arena, &builder->project);
    if (has_command) {
        use_build_command(builder);
    }
    return ((has_command || check_folders(job, &builder->project, err)) &&
            builder_check(builder, err)) ||
           FAIL_AT(err, "%s", side_name(side));
}

/* NEW is the working tree, so a range must end where that is. */
static const char *resolve_old(struct checkout *checkout, const char *ref, struct error *err) {
    const char *commit = checkout_resolve(checkout, ref, err);
    const char *end = text_after(ref, "...");
    bool fits = !commit || !end || !end[0] ||
                string_equal(checkout_resolve(checkout, end, err),
                             checkout_resolve(checkout, "HEAD", err)) ||
                FAIL(err, "NEW is your working tree, which is not at %s; check that out", end);
    return fits ? commit : NULL;
}

/** Turns OLD's operand into its counterpart in the commit. */
static bool prepare_checkout(struct bench_job *job, struct error *err) {
    struct driver *driver = job->driver;
    struct checkout *checkout = &job->checkout;
    const struct request *request = job->live.request;
    const char *ref = job->options->against;
    const char **path = job->sides[SIDE_OLD].builder.request.operands.items;
    const char *typed = *path;
    const char *commit = checkout_open(checkout, driver, request, typed, err)
                             ? resolve_old(checkout, ref, err)
                             : NULL;
    if (!commit || !checkout_take_home(checkout, driver->store, "against", err) ||
        !(*path = checkout_copy(checkout, commit,
                                path_join(&driver->arena, checkout->home, "source"), err))) {
        return FAIL_AT(err, "--against");
    }
    const char *name =
        arena_format(&driver->arena, "%s, commit %s", ref, view_commit(commit, false).text);
    job->terms.sides[SIDE_OLD] = text_repair(&driver->arena, slice_of(name)).data;
    return (path_exists(*path) || FAIL(err, "--against: %s does not have %s", ref, typed)) &&
           user_tree_read(&job->user_tree, driver, request, checkout, checkout->users_source, err);
}

bool bench_against_prepare(struct bench_job *job, struct error *err) {
    if (!(job->listener.handle || prepare_checkout(job, err)) ||
        !prepare_side(job, SIDE_NEW, err) || !prepare_side(job, SIDE_OLD, err)) {
        return false;
    }
    const char *folder = job->sides[SIDE_NEW].builder.project.settings.folder;
    return !path_is_same(job->sides[SIDE_OLD].builder.project.settings.folder, folder) ||
           FAIL(err, "OLD and NEW would both be built in %s; give each a folder of its own",
                folder);
}

struct relay {
    struct bench_job *job;
    enum side side;
};

/* The two builds' stages have the same names, and go into one run. */
static bool pass_on(void *state, const struct event *event, struct error *err) {
    const struct relay *relay = state;
    struct arena *arena = &relay->job->driver->arena;
    struct stream *stream = &relay->job->live.stream;
    struct event copy = *event;
    struct progress progress;
    struct buffer activity = {0};
    if (event->stage) {
        struct stage *stage = ARENA_NEW(arena, struct stage, 1);
        *stage = *event->stage;
        stage->name = arena_format(arena, "%s %s", side_name(relay->side), stage->name);
        copy.stage = stage;
    } else if (event->progress && event->progress->activity) {
        buffer_format(&activity, "%s %s", side_name(relay->side), event->progress->activity);
        progress = *event->progress;
        progress.activity = buffer_string(&activity);
        copy.progress = &progress;
    }
    stream_emit(stream, copy);
    buffer_destroy(&activity);
    return !stream->broken || FAIL(err, "the bench's results could not be written");
}

static bool build_side(struct bench_job *job, enum side side) {
    struct bench_side *own = &job->sides[side];
    struct stream *stream = &own->stages;
    struct relay relay = {job, side};
    if (own->is_built) {
        return true;
    }
    stream->run.folder = job->live.stream.run.folder;
    stream_listen(stream, (struct listener){pass_on, &relay});
    builder_run(&own->builder);
    own->was_tried = true;
    own->is_built = !run_failed_stage(&stream->run) && !interrupt_signal();
    stream_destroy(stream);
    return own->is_built;
}

static void note_lack_of_type(struct bench_job *job) {
    const struct builder *builder = &job->sides[SIDE_NEW].builder;
    const char *type =
        ctest_read_cache(&job->driver->arena, builder->project.settings.folder, "CMAKE_BUILD_TYPE");
    if (builder->wanted[STAGE_CONFIGURE] && type && !type[0]) {
        stream_say(&job->live.stream, EVENT_NOTE,
                   "NEW has no build type, so it may not be optimised; try --build-type Release");
    }
}

/* NEW goes first, as the likelier to fail. That fails the bench; if OLD does, there is no bench. */
bool bench_against_build(struct bench_job *job) {
    if (!build_side(job, SIDE_NEW)) {
        return false;
    }
    note_lack_of_type(job);
    bool built = build_side(job, SIDE_OLD);
    if (!built && !interrupt_signal()) {
        stream_say(&job->live.stream, EVENT_PROBLEM,
                   "OLD (%s) could not be built, so there is nothing to compare with",
                   job->terms.sides[SIDE_OLD]);
    }
    return built;
}
