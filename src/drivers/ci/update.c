#include "drivers/ci/update.h"

#include "base/text.h"

enum {
    MOST_CHANGED_FILES = 10000
};

struct update {
    struct pipeline *pipeline;
    struct stage *stage;
    const char *source;
    struct table listed;
    struct error err;
};

string_list update_command(struct arena *arena) {
    return STRINGS_NEW(arena, "git", "pull", "--ff-only", "--recurse-submodules");
}

static bool ask(struct update *update, string_list command, struct slice *answer) {
    struct buffer text = {0};
    bool ok = pipeline_ask(update->pipeline, update->source, command, &text, &update->err);
    answer->length = text.length;
    answer->data = buffer_finish(&text, update->pipeline->arena);
    *answer = text_repair(update->pipeline->arena, *answer);
    return ok;
}

static const char *read_revision(struct update *update) {
    struct arena *arena = update->pipeline->arena;
    struct slice answer;
    if (!ask(update, STRINGS("git", "rev-parse", "HEAD"), &answer)) {
        return NULL;
    }
    answer = text_trim(answer);
    return arena_copy(arena, answer.data, answer.length);
}

/** The next of the fields that git's -z ends with a NUL; "" past the last. */
static const char *next_field(struct slice *rest) {
    const char *field = rest->data;
    size_t length = strnlen(field, rest->length);
    *rest = slice_from(*rest, length + (length < rest->length));
    return length ? field : "";
}

static void list_file(struct update *update, struct changed_file file) {
    struct stage *stage = update->stage;
    if (file.path[0] && stage->changed_files.count < MOST_CHANGED_FILES &&
        !table_put(&update->listed, file.path, update)) {
        LIST_PUSH(update->pipeline->arena, &stage->changed_files, file);
    }
}

static bool list_uncommitted(struct update *update) {
    struct slice rest;
    bool ok = ask(
        update,
        STRINGS("git", "diff", "--name-only", "-z", "--no-renames", "--no-relative", "HEAD", "--"),
        &rest);
    while (ok && rest.length) {
        list_file(update, (struct changed_file){.path = next_field(&rest)});
    }
    return ok;
}

/* The newest commit comes first. Each starts with a slash, as no path does. */
static bool list_pulled(struct update *update) {
    struct arena *arena = update->pipeline->arena;
    const struct stage *stage = update->stage;
    struct slice rest;
    bool ok =
        ask(update,
            STRINGS("git", "log", "--name-only", "-z", "--no-renames", "--no-show-signature",
                    "--format=/%H%x00%an%x00%ae%x00%ai%x00%s",
                    arena_format(arena, "%s..%s", stage->prior_revision, stage->revision), "--"),
            &rest);
    struct changed_file file = {0};
    while (ok && rest.length) {
        slice_take(&rest, "\n");
        if (slice_take(&rest, "/")) {
            file.revision = next_field(&rest);
            file.author = next_field(&rest);
            file.email = next_field(&rest);
            file.date = next_field(&rest);
            file.subject = next_field(&rest);
        } else {
            file.path = next_field(&rest);
            list_file(update, file);
        }
    }
    return ok;
}

static bool pull(struct update *update) {
    struct stage *stage = update->stage;
    stage->result.command = update_command(update->pipeline->arena);
    stage->result.cwd = update->source;
    stage->prior_revision = stage->revision;
    if (!ask(update, stage->result.command, &stage->result.output)) {
        return false;
    }
    stage->result.output_bytes = stage->result.output.length;
    stage->revision = read_revision(update);
    return stage->revision && list_pulled(update);
}

struct stage *update_run(struct pipeline *pipeline, const char *source, bool pulls) {
    struct stage *stage = pipeline_begin(pipeline, STAGE_UPDATE, NULL);
    struct update update = {.pipeline = pipeline, .stage = stage, .source = source};
    stage->revision = read_revision(&update);
    if (!stage->revision && !pulls) {
        pipeline_settle(pipeline, stage, STATUS_SKIP, "git knows no commit of the source");
    } else if (!stage->revision || (pulls && !pull(&update)) || !list_uncommitted(&update)) {
        pipeline_settle(pipeline, stage, STATUS_FAIL, update.err.message);
    }
    table_destroy(&update.listed);
    pipeline_end(pipeline, stage);
    return stage;
}
