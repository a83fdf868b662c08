#include "drivers/ci/kept_sources.h"

#include "base/line_diff.h"
#include "base/path.h"
#include "base/text.h"
#include "store/coverage.h"
#include "store/own_source.h"

void kept_sources_attach(struct pipeline *pipeline, struct stage *stage) {
    const struct project *project = pipeline->project;
    struct coverage texts = {0};
    struct arena *arena = &texts.arena;
    for (size_t i = 0; i < stage->diagnostics.count; i++) {
        const char *path = stage->diagnostics.items[i].file;
        if (path && stage->diagnostics.items[i].line && !table_get(&texts.by_path, path) &&
            !own_source_objection(arena, project->source, project->settings.folder, path)) {
            coverage_file(&texts, path)->source = own_source_read(
                arena, path_join(arena, project->source, path), COVERAGE_LARGEST_SOURCE);
        }
    }
    struct attachment kept = {.role = ATTACHMENT_SOURCES, .name = "sources.jsonl"};
    struct error err;
    kept.path = texts.files.count ? pipeline_new_file(pipeline, kept.name) : NULL;
    if (kept.path && coverage_write(&texts, kept.path, &err)) {
        LIST_PUSH(pipeline->arena, &stage->result.attachments, kept);
    } else if (kept.path) {
        stream_say(pipeline->stream, EVENT_NOTE, "the sources are not kept: %s", err.message);
    }
    coverage_destroy(&texts);
}

/* A file that the commit lacks has no text there, so all of it is new. */
static void mark_file(struct pipeline *pipeline, const char *commit, struct arena *arena,
                      struct coverage_file *file) {
    struct buffer text = {0};
    const char *name = arena_format(arena, "%s:./%s", commit, file->path);
    bool existed = pipeline_ask(pipeline, pipeline->project->source,
                                STRINGS("git", "cat-file", "blob", name), &text, ERROR_IGNORED) &&
                   text_from_bytes(&text, name, ERROR_IGNORED);
    file->changed = line_diff(arena, own_source_lines(arena, text.data, existed ? text.length : 0),
                              file->source);
    buffer_destroy(&text);
}

/** `command` prints names, each with a NUL after it. */
static bool mark_listed(struct pipeline *pipeline, const char *commit, string_list command,
                        struct coverage *coverage) {
    struct buffer names = {0};
    bool ok = pipeline_ask(pipeline, pipeline->project->source, command, &names, ERROR_IGNORED);
    const char *all = buffer_string(&names);
    for (size_t at = 0; ok && at < names.length; at += strlen(all + at) + 1) {
        struct coverage_file *file = table_get(&coverage->by_path, all + at);
        if (file) {
            mark_file(pipeline, commit, &coverage->arena, file);
        }
    }
    buffer_destroy(&names);
    return ok;
}

void kept_sources_mark_changes(struct pipeline *pipeline, const char *commit,
                               struct coverage *coverage) {
    bool is_known =
        commit && commit[0] && !commit[strspn(commit, "0123456789abcdef")] &&
        mark_listed(pipeline, commit,
                    STRINGS("git", "diff", "--name-only", "--relative", "-z", commit, "--"),
                    coverage) &&
        mark_listed(pipeline, commit,
                    STRINGS("git", "ls-files", "--others", "--exclude-standard", "-z"), coverage);
    for (size_t i = 0; is_known && i < coverage->files.count; i++) {
        coverage->files.items[i]->changed_since = commit;
    }
}
