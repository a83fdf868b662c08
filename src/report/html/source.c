#include "report/html/source.h"

#include "base/line_diff.h"
#include "os/path_lookup.h"
#include "store/coverage.h"
#include "store/own_source.h"
#include "store/record.h"

#include <sys/stat.h>

/* In bytes of the page, with the counts. */
enum {
    SOURCE_OF_ALL = 16 << 20,
    SOURCE_OF_A_FILE = 2 << 20,
    MOST_FINDINGS = 1000,
};

struct source_writer {
    const char *source;
    const char *build;
    struct coverage files;
    struct table marked;   /**< The paths with a diagnostic or a finding. */
    struct table left_out; /**< Why a path has no text, where that is known early. */
    size_t size;
    struct buffer *json;
};

/** Whether the run has files of that role, and all could be read. */
static bool read_kept(const struct run *run, enum attachment_role role, struct coverage *files) {
    size_t count = 0;
    bool ok = true;
    for (size_t i = 0; i < run->stages.count; i++) {
        attachment_list kept = run->stages.items[i]->result.attachments;
        for (size_t j = 0; j < kept.count; j++) {
            if (kept.items[j].role == role) {
                count++;
                ok &= path_is_file(kept.items[j].path) &&
                      coverage_read(files, kept.items[j].path, ERROR_IGNORED);
            }
        }
    }
    return ok && count;
}

static struct coverage_file *mark(struct source_writer *writer, const char *path) {
    struct coverage_file *file = coverage_file(&writer->files, path);
    table_put(&writer->marked, file->path, file);
    return file;
}

static void add_named_files(struct source_writer *writer, const struct run *run) {
    for (size_t i = 0; i < run->stages.count; i++) {
        const struct stage *stage = run->stages.items[i];
        for (size_t j = 0; j < stage->diagnostics.count; j++) {
            if (stage->diagnostics.items[j].file && stage->diagnostics.items[j].line) {
                mark(writer, stage->diagnostics.items[j].file);
            }
        }
        for (size_t j = 0; j < stage->covered_files.count; j++) {
            coverage_file(&writer->files, stage->covered_files.items[j].path);
        }
    }
}

static bool is_later(const char *path, const char *other) {
    struct stat one;
    struct stat two;
    return stat(path, &one) != 0 || stat(other, &two) != 0 ||
           (one.st_mtim.tv_sec == two.st_mtim.tv_sec ? one.st_mtim.tv_nsec > two.st_mtim.tv_nsec
                                                     : one.st_mtim.tv_sec > two.st_mtim.tv_sec);
}

/* The run has not kept a file that only a checker names, so it must still be as it was. A report
 * may come from anywhere, and does not get to name the files of this machine. */
static void add_found_file(struct source_writer *writer, const struct run *run,
                           const struct html_finding *finding) {
    struct arena *arena = &writer->files.arena;
    struct coverage_file *file = mark(writer, finding->place.file);
    const char *path = path_join(arena, writer->source, file->path);
    if (file->source.count || !run->folder || table_get(&writer->left_out, file->path)) {
        return;
    }
    if (is_later(path, finding->report)) {
        table_put(&writer->left_out, file->path, "it has changed since the run");
    } else {
        file->source = own_source_read(arena, path, COVERAGE_LARGEST_SOURCE);
    }
}

static void add_findings(struct source_writer *writer, const struct run *run,
                         struct html_findings *findings) {
    struct buffer *json = writer->json;
    html_findings_sort(findings);
    record_whole(json, "found", findings->all.count);
    buffer_add(json, ", \"findings\": [");
    for (size_t i = 0; i < findings->all.count && i < MOST_FINDINGS; i++) {
        const struct html_finding *finding = findings->all.items[i];
        add_found_file(writer, run, finding);
        buffer_add(json, i ? ",\n{" : "\n{");
        record_string(json, "file", finding->place.file);
        record_whole(json, "line", finding->place.line);
        record_string(json, "text", finding->place.text);
        record_string(json, "stack", finding->place.stack);
        record_string(json, "test", finding->test);
        record_whole(json, "tests", finding->tests);
        buffer_put(json, '}');
    }
    buffer_put(json, ']');
}

/** By the old run's own texts if they are here, and else by what git said of its commit. */
static bool find_changes(struct coverage *files, const struct run *old) {
    struct coverage before = {0};
    bool has_texts = old && read_kept(old, ATTACHMENT_COVERAGE, &before);
    bool is_known = has_texts;
    for (size_t i = 0; i < files->files.count; i++) {
        struct coverage_file *file = files->files.items[i];
        const struct coverage_file *old_file = table_get(&before.by_path, file->path);
        bool git_knows = old && old->commit && string_equal(file->changed_since, old->commit);
        if (has_texts && file->counts.count && (old_file || !git_knows)) {
            file->changed = line_diff(&files->arena, old_file ? old_file->source : (string_list){0},
                                      file->source);
        } else if (!git_knows) {
            file->changed = (index_list){0};
        }
        is_known |= git_knows;
    }
    coverage_destroy(&before);
    return is_known;
}

static void add_old_diagnostics(const struct run *old, struct buffer *json) {
    const struct stage *build = old ? stages_find(old->stages, STAGE_BUILD) : NULL;
    if (!build || build->result.status == STATUS_NOT_RUN) {
        return;
    }
    size_t listed = 0;
    size_t counted = 0;
    buffer_add(json, ", \"old_warnings\": [");
    for (size_t i = 0; i < old->stages.count; i++) {
        const struct stage *stage = old->stages.items[i];
        counted += stage->warnings;
        for (size_t j = 0; j < stage->diagnostics.count; j++) {
            const struct diagnostic *diagnostic = &stage->diagnostics.items[j];
            if (!diagnostic->is_error) {
                buffer_add(json, listed++ ? ",\n{" : "\n{");
                record_string(json, "file", diagnostic->file);
                record_string(json, "text", diagnostic->text);
                record_string(json, "after", diagnostic->after);
                buffer_put(json, '}');
            }
        }
    }
    buffer_put(json, ']');
    record_whole(json, "old_warning_count", counted);
}

static void add_totals(struct buffer *json, const struct coverage_file *file) {
    size_t called = 0;
    for (size_t i = 0; i < file->functions.count; i++) {
        called += file->functions.items[i]->calls > 0;
    }
    buffer_format(json, ", \"totals\": {\"functions\": [%zu,%zu], \"branches\": [%zu,%zu]}", called,
                  file->functions.count, coverage_branches(file, 1), coverage_branches(file, 0));
    size_t with_code = 0;
    size_t missed = 0;
    for (size_t i = 0; i < file->changed.count; i++) {
        size_t line = file->changed.items[i];
        int64_t count = line < file->counts.count ? file->counts.items[line] : COVERAGE_NO_CODE;
        with_code += count >= 0;
        missed += count == 0;
    }
    record_whole(json, "changed_code", with_code);
    record_whole(json, "changed_missed", missed);
}

/** Each "<" becomes six bytes. */
static size_t size_in_page(const struct buffer *json) {
    size_t size = json->length;
    for (size_t i = 0; i < json->length; i++) {
        size += json->data[i] == '<' ? 5 : 0;
    }
    return size;
}

/** Fills `members`, or returns why the file's text is left out. */
static const char *embed(struct source_writer *writer, const struct coverage_file *file,
                         struct buffer *members) {
    const char *reason = table_get(&writer->left_out, file->path);
    if (!reason && writer->source) {
        reason =
            own_source_objection(&writer->files.arena, writer->source, writer->build, file->path);
    }
    if (reason || !file->source.count) {
        return reason ? reason : "its text is not stored here";
    }
    buffer_put(members, ' ');
    coverage_record(members, file);
    size_t size = size_in_page(members);
    if (size > SOURCE_OF_A_FILE) {
        return "it would take more than 2 MiB";
    }
    if (writer->size + size > SOURCE_OF_ALL) {
        return "the page's 16 MiB for source are used up";
    }
    writer->size += size;
    return NULL;
}

static void add_file(struct source_writer *writer, const struct coverage_file *file) {
    struct buffer *json = writer->json;
    struct buffer members = {0};
    const char *reason = embed(writer, file, &members);
    buffer_add(json, json->data[json->length - 1] == '[' ? "\n{" : ",\n{");
    if (reason) {
        record_string(json, "path", file->path);
        record_string(json, "left_out", reason);
    } else {
        buffer_append(json, members.data, members.length);
    }
    add_totals(json, file);
    buffer_put(json, '}');
    buffer_destroy(&members);
}

/** The lower it is, the sooner a file gets its room. */
static int rank_of(const struct source_writer *writer, const struct coverage_file *file) {
    return table_get(&writer->marked, file->path)              ? 0
           : file->changed.count                               ? 1
           : coverage_lines(file, 1) < coverage_lines(file, 0) ? 2
                                                               : 3;
}

void html_source_write(struct html_findings *findings, const struct run *run, const struct run *old,
                       struct buffer *json) {
    struct source_writer writer = {.source =
                                       findings->source ? findings->source : run->build.source,
                                   .build = findings->source ? findings->build : run->build.folder,
                                   .json = json};
    read_kept(run, ATTACHMENT_SOURCES, &writer.files);
    bool has_counts = read_kept(run, ATTACHMENT_COVERAGE, &writer.files);
    add_named_files(&writer, run);
    buffer_add(json, ",\n\"source\": {");
    record_flag(json, "knows_changes", find_changes(&writer.files, has_counts ? old : NULL));
    add_old_diagnostics(old, json);
    add_findings(&writer, run, findings);
    coverage_sort(&writer.files);
    buffer_add(json, ", \"files\": [");
    for (int rank = 0; rank <= 3; rank++) {
        for (size_t i = 0; i < writer.files.files.count; i++) {
            if (rank_of(&writer, writer.files.files.items[i]) == rank) {
                add_file(&writer, writer.files.files.items[i]);
            }
        }
    }
    buffer_add(json, "]}");
    table_destroy(&writer.marked);
    table_destroy(&writer.left_out);
    coverage_destroy(&writer.files);
}
