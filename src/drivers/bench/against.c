/* `tare bench --against`: building an earlier commit and the current source. */
#include "base/text.h"
#include "drivers/bench/job.h"
#include "os/interrupt.h"
#include "os/path_lookup.h"
#include "report/terminal/view.h"

/* OLD's generated files would overwrite those of the user's checkout. */
static bool check_folders(struct bench_job *job, const struct project *project, struct error *err) {
    const struct project *new = &job->sides[SIDE_NEW].builder.project;
    if (!path_exists(path_join(&job->driver->arena, project->source, "CMakeLists.txt"))) {
        return FAIL(err,
                    "there is no CMakeLists.txt in %s, and --against builds with CMake; "
                    "for a header suite, give --base-tool and --tool",
                    project->source);
    }
    return project == new || !path_is_same(project->settings.folder, new->source) ||
           FAIL(err, "--base-build-dir is your source folder; give it a folder of its own");
}

static bool prepare_side(struct bench_job *job, enum side side, struct error *err) {
    struct bench_side *own = &job->sides[side];
    struct builder *builder = &own->builder;
    const char **folder = &builder->request.build.folder;
    if (!*folder) {
        *folder =
            path_join(&job->driver->arena, job->checkout.home, side == SIDE_OLD ? "old" : "new");
    }
    builder->request.ci.stages = (struct stage_choice){
        .is_set = true, .has = {[STAGE_CONFIGURE] = true, [STAGE_BUILD] = true}};
    if (!builder_load(builder, &own->stages, err)) {
        return FAIL_AT(err, "%s", side_name(side));
    }
    own->tests.project = &builder->project;
    return !builder->project.help &&
           ((check_folders(job, &builder->project, err) && builder_check(builder, err)) ||
            FAIL_AT(err, "%s", side_name(side)));
}

/** Turns `path` into its counterpart in the commit. */
static bool prepare_checkout(struct bench_job *job, const char **path, struct error *err) {
    struct arena *arena = &job->driver->arena;
    const char *ref = job->options->against;
    const char *typed = *path;
    if (!path_exists(typed)) {
        return FAIL_ERRNO(err, "cannot read the project %s", typed);
    }
    bool is_folder = path_is_folder(typed);
    job->checkout = (struct checkout){.arena = arena, .pool = job->driver->pool};
    const char *source = path_absolute(arena, is_folder ? typed : path_folder(arena, typed));
    if (!checkout_open(&job->checkout, job->driver->store, source, ref, err)) {
        return FAIL_AT(err, "--against");
    }
    *path =
        is_folder ? job->checkout.source : path_join(arena, job->checkout.source, path_name(typed));
    return path_exists(*path) || FAIL(err, "--against: %s does not have %s", ref, typed);
}

bool bench_against_prepare(struct bench_job *job, struct error *err) {
    struct arena *arena = &job->driver->arena;
    struct checkout *checkout = &job->checkout;
    const char *ref = job->options->against;
    const char **path = job->sides[SIDE_OLD].builder.request.operands.items;
    if (!prepare_checkout(job, path, err) || !prepare_side(job, SIDE_NEW, err) ||
        !prepare_side(job, SIDE_OLD, err)) {
        return false;
    }
    const char *name =
        arena_format(arena, "%s, commit %s", ref, view_commit(checkout->commit, false).text);
    job->terms.sides[SIDE_OLD] = text_repair(arena, slice_of(name)).data;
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
    struct stream *stream = &job->sides[side].stages;
    struct relay relay = {job, side};
    stream->run.folder = job->live.stream.run.folder;
    stream_listen(stream, (struct listener){pass_on, &relay});
    builder_run(&job->sides[side].builder);
    bool built = !run_failed_stage(&stream->run) && !interrupt_signal();
    stream_destroy(stream);
    return built;
}

/* NEW goes first, as the likelier to fail. That fails the bench; if OLD does, there is no bench. */
bool bench_against_build(struct bench_job *job) {
    if (!build_side(job, SIDE_NEW)) {
        return false;
    }
    bool built = build_side(job, SIDE_OLD);
    if (!built && !interrupt_signal()) {
        stream_say(&job->live.stream, EVENT_PROBLEM,
                   "OLD (%s) could not be built, so there is nothing to compare with",
                   job->terms.sides[SIDE_OLD]);
    }
    return built;
}
