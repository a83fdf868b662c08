/* How a `tare ci` begins: as a new run, or where the one that it continues left off. */
#include "drivers/ci/ci.h"
#include "os/file.h"
#include "os/path_lookup.h"

static const char KILLED[] = "the run was killed";

static bool keep_file(struct ci *ci, const char **path, struct error *err) {
    if (!*path || !path_is_file(*path)) {
        return true;
    }
    const char *from = *path;
    *path = path_join(&ci->driver->arena, ci->live.stream.run.folder, path_name(from));
    return file_copy(from, *path, err);
}

/** Gives a new run the earlier one's stages before the tests, with their files. */
static bool copy_stages(struct ci *ci, struct error *err) {
    stage_list *stages = &ci->driver->continued.run.stages;
    size_t kept = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < stages->count; i++) {
        struct stage *stage = ARENA_NEW(&ci->driver->arena, struct stage, 1);
        *stage = *stages->items[i];
        if (stage->kind < STAGE_TEST) {
            stages->items[kept++] = stage;
            ok = keep_file(ci, &stage->result.output_file, err);
            for (size_t j = 0; ok && j < stage->result.attachments.count; j++) {
                ok = keep_file(ci, &stage->result.attachments.items[j].path, err);
            }
        }
    }
    stages->count = kept;
    return ok;
}

/* A log has one writer and one result for each test. So a shard, and a second round of tests, go
 * into a new run under the same stamp. */
bool ci_begin(struct ci *ci, struct error *err) {
    struct live_run *live = &ci->live;
    struct request *request = &ci->builder.request;
    const struct run *earlier = &ci->driver->continued.run;
    const bool *wanted = ci->builder.wanted;
    bool rebuilds = wanted[STAGE_CONFIGURE] || wanted[STAGE_BUILD];
    bool has_tests = earlier->tests.count > 0;
    bool finishes = request->earlier.finishes;
    bool is_cut_short =
        finishes || earlier->counts[STATUS_NOT_RUN] || !stages_find(earlier->stages, STAGE_TEST);
    bool resumes =
        has_tests && wanted[STAGE_TEST] && !rebuilds && is_cut_short && !request->earlier.differs;
    bool extends = earlier->folder && (resumes || (has_tests ? !rebuilds && !wanted[STAGE_TEST]
                                                             : finishes || !request->shard.text));
    if (!live_run_check_commit(live, "--continue", earlier, err)) {
        return false;
    }
    if (!extends) {
        return (!has_tests || wanted[STAGE_TEST] || rebuilds ||
                FAIL(err,
                     "--continue: %s is a report, which cannot be extended; give the run itself",
                     earlier->id)) &&
               live_run_begin(live, err) && copy_stages(ci, err);
    }
    if (request->name && !string_equal(request->name, earlier->name)) {
        return FAIL(err, "--name: this adds to the run %s, which keeps its own", earlier->id);
    }
    ci->resumes_tests = resumes;
    /* It is read again under the lock, since it may have grown meanwhile. */
    return live_run_reopen(live, earlier->folder, err) &&
           (live->earlier.tests.count == earlier->tests.count ||
            FAIL(err, "--continue: another `tare ci` has just continued the run %s",
                 earlier->id)) &&
           (!resumes || ci_plan_tests(ci, &live->earlier, err)) && live_run_begin(live, err);
}

static void mark_killed(struct ci *ci, enum stage_kind kind, const char *name) {
    struct stage *stage = pipeline_begin(&ci->builder.pipeline, kind, name);
    pipeline_settle(&ci->builder.pipeline, stage, STATUS_NOT_RUN, KILLED);
    pipeline_emit(&ci->builder.pipeline, stage);
}

/* Nothing tells of the stage that a run was killed in, and it must not pass without it. */
static void mark_killed_stage(struct ci *ci) {
    const struct run *earlier = &ci->driver->continued.run;
    const struct project *project = &ci->builder.project;
    stage_list stages = earlier->stages;
    bool lacks_coverage = project->settings.coverage && !stages_find(stages, STAGE_COVERAGE);
    enum stage_kind kind = stages_find(stages, STAGE_TEST)
                               ? lacks_coverage ? STAGE_COVERAGE : STAGE_FOLLOW_UP
                           : stages_find(stages, STAGE_BUILD)     ? STAGE_TEST
                           : stages_find(stages, STAGE_CONFIGURE) ? STAGE_BUILD
                                                                  : STAGE_CONFIGURE;
    if (!earlier->incomplete || ci->builder.request.earlier.finishes || ci->builder.wanted[kind]) {
        return;
    }
    if (kind != STAGE_FOLLOW_UP) {
        mark_killed(ci, kind, NULL);
    }
    for (size_t i = 0;
         kind == STAGE_FOLLOW_UP && !run_failed_stage(earlier) && i < project->after.count; i++) {
        const struct project_step *step = &project->after.items[i];
        if (!step->optional && !builder_step_has_passed(&ci->builder, step)) {
            mark_killed(ci, kind, step->name);
        }
    }
}

/* A kill must not leave the earlier pass of a stage that was to be repeated. No report is told. */
static void withdraw_passes(struct ci *ci) {
    struct live_run *live = &ci->live;
    struct listener log = log_listener(&live->log);
    for (enum stage_kind kind = STAGE_CONFIGURE; kind <= STAGE_SUBMIT; kind++) {
        const struct stage *earlier = stages_find(live->stream.run.stages, kind);
        struct stage stage = {.kind = kind,
                              .name = stage_kind_name(kind),
                              .result = {.status = STATUS_NOT_RUN, .reason = KILLED}};
        struct event event = {.kind = EVENT_STAGE, .run = &live->stream.run, .stage = &stage};
        struct error err;
        if (ci->builder.wanted[kind] && earlier && !stage_fails_run(earlier) &&
            !live->stream.broken && !log.handle(log.state, &event, &err)) {
            live->stream.broken = true;
            stream_say(&live->stream, EVENT_PROBLEM, "%s", err.message);
        }
    }
}

void ci_start(struct ci *ci) {
    stage_list stages = ci->driver->continued.run.stages;
    live_run_start(&ci->live, ci->resumes_tests ? &ci->execution : NULL);
    for (size_t i = 0; !ci->live.resumes && i < stages.count; i++) {
        pipeline_emit(&ci->builder.pipeline, stages.items[i]);
    }
    withdraw_passes(ci);
    mark_killed_stage(ci);
}
