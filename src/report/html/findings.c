#include "report/html/findings.h"

#include "base/text.h"
#include "model/suite_path.h"
#include "os/file.h"
#include "os/path_lookup.h"
#include "store/own_source.h"
#include "suites/ctest/settings.h"

enum {
    MOST_TEXT = 1 << 20
};

/** Outside `tare ci`, the source is that of the first CMake tree, or else the folder of the run. */
static void find_source(struct html_findings *findings, const struct run *run) {
    struct arena *arena = &findings->arena;
    findings->source = run->build.source;
    findings->build = run->build.folder;
    for (size_t i = 0; !findings->source && i < run->suites.count; i++) {
        const char *tree = ctest_find_cache(arena, suite_path(arena, run->suites.items[i]));
        findings->source = tree ? ctest_read_cache(arena, tree, "CMAKE_HOME_DIRECTORY") : NULL;
        findings->build = tree;
    }
    findings->source = findings->source ? findings->source : run->cwd;
}

static bool is_hidden(const char *name, bool is_folder) {
    (void)is_folder;
    return name[0] == '.';
}

static void list_files(struct html_findings *findings) {
    struct arena *arena = &findings->arena;
    string_list files = {0};
    string_list links = {0};
    path_walk(arena, findings->source, is_hidden, "sources", &files, &links, ERROR_IGNORED);
    for (size_t i = 0; i < files.count; i++) {
        string_list *alike =
            table_ensure(&findings->by_name, path_name(files.items[i]), arena, sizeof *alike);
        LIST_PUSH(arena, alike, files.items[i]);
    }
    findings->is_listed = true;
}

static bool is_own(struct html_findings *findings, const char *path) {
    return !own_source_objection(&findings->arena, findings->source, findings->build, path);
}

/* Valgrind gives only a file's base name. One that two files have places nothing. */
static const char *only_file_ending(struct html_findings *findings, const char *name) {
    struct arena *arena = &findings->arena;
    if (!findings->is_listed) {
        list_files(findings);
    }
    while (text_starts_with(name, "../") || text_starts_with(name, "./")) {
        name = strchr(name, '/') + 1;
    }
    const string_list *alike = table_get(&findings->by_name, path_name(name));
    const char *found = NULL;
    size_t count = 0;
    for (size_t i = 0; alike && i < alike->count; i++) {
        const char *path = alike->items[i];
        if (text_ends_with(arena_format(arena, "/%s", path), arena_format(arena, "/%s", name)) &&
            is_own(findings, path)) {
            found = path;
            count++;
        }
    }
    return count == 1 ? found : NULL;
}

static const char *choose_file(void *context, const char *name) {
    struct html_findings *findings = context;
    struct arena *arena = &findings->arena;
    if (name[0] != '/') {
        return strchr(name, ' ') ? NULL : only_file_ending(findings, name);
    }
    const char *real = path_resolve(arena, name);
    const char *source = path_resolve(arena, findings->source);
    return real && source && is_own(findings, real) ? path_below(source, real) : NULL;
}

static void add_place(struct html_findings *findings, const struct result *result,
                      const char *report, struct finding_place place) {
    struct arena *arena = &findings->arena;
    struct html_finding *finding =
        table_ensure(&findings->by_place, arena_format(arena, "%zu %s", place.line, place.file),
                     arena, sizeof *finding);
    if (!finding->tests) {
        LIST_PUSH(arena, &findings->all, finding);
    }
    if (!finding->tests || result->position < finding->position) {
        finding->place =
            (struct finding_place){place.file, place.line, arena_string(arena, place.text),
                                   arena_string(arena, place.stack)};
        finding->position = result->position;
        finding->test = arena_string(arena, result->id);
        finding->report = arena_string(arena, report);
    }
    finding->tests += !finding->tests || finding->last_position != result->position;
    finding->last_position = result->position;
}

void html_findings_add(struct html_findings *findings, const struct run *run,
                       const struct result *result) {
    for (size_t i = 0; i < result->attachments.count; i++) {
        const struct attachment *file = &result->attachments.items[i];
        if (file->role != ATTACHMENT_FINDINGS || !path_is_file(file->path)) {
            continue;
        }
        if (!findings->source) {
            find_source(findings, run);
        }
        struct arena scratch = {0};
        struct buffer text = {0};
        finding_place_list places = {0};
        if (findings->source && file_read_start(file->path, MOST_TEXT, &text, ERROR_IGNORED)) {
            places = finding_places(&(struct finding_place_reader){&scratch, choose_file, findings},
                                    buffer_slice(&text));
        }
        for (size_t j = 0; j < places.count; j++) {
            add_place(findings, result, file->path, places.items[j]);
        }
        buffer_destroy(&text);
        arena_destroy(&scratch);
    }
}

static int by_place(const void *left, const void *right) {
    const struct finding_place *one = &(*(struct html_finding *const *)left)->place;
    const struct finding_place *other = &(*(struct html_finding *const *)right)->place;
    int order = strcmp(one->file, other->file);
    return order ? order : (one->line > other->line) - (one->line < other->line);
}

void html_findings_sort(struct html_findings *findings) {
    LIST_SORT(findings->all, by_place);
}

void html_findings_destroy(struct html_findings *findings) {
    table_destroy(&findings->by_place);
    table_destroy(&findings->by_name);
    arena_destroy(&findings->arena);
}
