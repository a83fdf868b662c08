#include "drivers/ci/pipeline.h"

#include "base/escape.h"
#include "base/text.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/path_lookup.h"
#include "process/pool/ask.h"
#include "report/secret.h"

#include <fcntl.h>
#include <time.h>
#include <unistd.h>

enum {
    ACTIVITY_BYTES = 4096,
};

static const uint64_t MOST_OUTPUT = (uint64_t)16 << 30;

struct stage *pipeline_begin(struct pipeline *pipeline, enum stage_kind kind, const char *name) {
    struct stage *stage = ARENA_NEW(pipeline->arena, struct stage, 1);
    stage->kind = kind;
    stage->name = name ? name : stage_kind_name(kind);
    stage->started = (uint64_t)time(NULL);
    pipeline->stage_start = clock_now();
    machine_memory_start(&pipeline->sampler);
    return stage;
}

void pipeline_end(struct pipeline *pipeline, struct stage *stage) {
    stage->result.attempts = 1;
    stage->result.usage.measured = true;
    stage->result.usage.seconds = number_round_seconds(clock_now() - pipeline->stage_start);
    machine_memory_read(&pipeline->sampler, stage);
}

void pipeline_emit(struct pipeline *pipeline, const struct stage *stage) {
    stream_emit(pipeline->stream, (struct event){.kind = EVENT_STAGE, .stage = stage});
}

static const char *keep_text(struct arena *arena, const char *text) {
    return text ? text_repair(arena, slice_of(arena_string(arena, text))).data : NULL;
}

bool pipeline_settle(struct pipeline *pipeline, struct stage *stage, enum status status,
                     const char *reason) {
    stage->result.status = status;
    stage->result.reason = keep_text(pipeline->arena, reason);
    return false;
}

void pipeline_show(struct pipeline *pipeline, const struct stage *stage, struct slice activity) {
    double seconds = clock_now() - pipeline->stage_start;
    struct buffer line = {0};
    buffer_format(&line, "%s, %s%s", stage->name, number_whole_duration(seconds).text,
                  activity.length ? ": " : "");
    escape_output(&line, activity);
    struct progress progress = {
        .seconds = seconds, .seconds_left = -1, .activity = buffer_string(&line)};
    stream_emit(pipeline->stream, (struct event){.kind = EVENT_PROGRESS, .progress = &progress});
    buffer_destroy(&line);
}

struct follower {
    struct pipeline *pipeline;
    const struct stage *stage;
    const char *path;
};

/* CMake's own lines, such as "[ 45%] Building ...", say more than a compiler's. */
static struct slice choose_activity(struct slice text) {
    struct slice last = slice_of("");
    struct slice marked = last;
    for (struct slice line; text_next_line(&text, &line);) {
        last = line.length ? line : last;
        marked = line.length && (line.data[0] == '[' || line.data[0] == '-') ? line : marked;
    }
    return marked.length ? marked : last;
}

static void follow_output(void *context) {
    const struct follower *follower = context;
    char tail[ACTIVITY_BYTES];
    int fd = open(follower->path, O_RDONLY | O_CLOEXEC);
    off_t size = fd >= 0 ? lseek(fd, 0, SEEK_END) : 0;
    ssize_t count =
        size > 0 ? pread(fd, tail, sizeof tail, size > ACTIVITY_BYTES ? size - ACTIVITY_BYTES : 0)
                 : 0;
    if (fd >= 0) {
        close(fd);
    }
    pipeline_show(follower->pipeline, follower->stage,
                  choose_activity((struct slice){tail, count > 0 ? (size_t)count : 0}));
}

const char *pipeline_new_file(struct pipeline *pipeline, const char *name) {
    const char *path = NULL;
    do {
        path = arena_format(pipeline->arena, "%s/stage%u-%s", pipeline->stream->run.folder,
                            ++pipeline->files, name);
    } while (path_exists(path));
    return path;
}

bool pipeline_run(struct pipeline *pipeline, struct stage *stage, struct step step,
                  double timeout) {
    struct arena *arena = pipeline->arena;
    struct follower follower = {
        pipeline, stage,
        pipeline_new_file(pipeline, arena_format(arena, "%s.out", stage_kind_name(stage->kind)))};
    struct job job = {
        .steps = {&step, 1},
        .suite_environment = pipeline->project->environment,
        .limit = {.seconds = timeout},
        .max_output = MOST_OUTPUT,
        .output_folder = pipeline->stream->run.folder,
        .output_name = path_name(follower.path),
        .keep_output = true,
        .shows_progress = true,
    };
    struct result *result = &stage->result;
    *result = pool_run_job(pipeline->pool, arena, &job, (struct ticker){follow_output, &follower});
    result->output = text_repair(arena, result->output);
    result->reason = keep_text(arena, result->reason);
    result->output_file = path_exists(follower.path) ? follower.path : NULL;
    result->command = secret_hide_in_words(arena, step.command);
    result->cwd = step.folder;
    result->attachments = (attachment_list){0};
    if (result->cause.kind == CAUSE_NO_ROOM) {
        pipeline->stream->run.incomplete = true;
        stream_say(pipeline->stream, EVENT_PROBLEM, "%s; make room, and --resume finishes the run",
                   result->reason);
    }
    return result->status == STATUS_PASS;
}

bool pipeline_ask(struct pipeline *pipeline, const char *folder, string_list command,
                  struct buffer *answer, struct error *err) {
    struct step step = {.command = command, .folder = folder};
    strings_extend(pipeline->arena, &step.environment, pipeline->project->environment);
    STRINGS_ADD(pipeline->arena, &step.environment, "GIT_TERMINAL_PROMPT=0",
                "GIT_OPTIONAL_LOCKS=0");
    struct question question = {.step = step, .most_output = MOST_OUTPUT, .explains = true};
    return ask_program(pipeline->pool, question, answer, err);
}

bool pipeline_attach(struct pipeline *pipeline, struct stage *stage, struct attachment attachment,
                     struct error *err) {
    const char *copy = pipeline_new_file(pipeline, path_name(attachment.path));
    if (!file_copy(attachment.path, copy, err)) {
        return false;
    }
    attachment.path = copy;
    LIST_PUSH(pipeline->arena, &stage->result.attachments, attachment);
    return true;
}
