/* What `tare init` writes for files that have headers. */
#include "base/number.h"
#include "base/text.h"
#include "os/path_lookup.h"
#include "suites/header/suite.h"

#include <ctype.h>

static const char *common_folder(struct arena *arena, string_list files) {
    size_t length = path_common_length(files);
    return length ? arena_copy(arena, files.items[0], length - 1) : ".";
}

/** A pattern for their endings. Beside a kernel.cl lie files that it includes, so it is named. */
static const char *pattern_of(struct arena *arena, string_list files) {
    string_list patterns = {0};
    for (size_t i = 0; i < files.count; i++) {
        const char *name = path_name(files.items[i]);
        const char *ending = strrchr(name, '.');
        bool is_whole = !ending || text_starts_with(name, "kernel.");
        struct buffer pattern = {0};
        buffer_add(&pattern, is_whole ? "^" : "");
        for (const char *at = is_whole ? name : ending; *at; at++) {
            buffer_format(&pattern, "%s%c", ispunct((unsigned char)*at) ? "\\" : "", *at);
        }
        buffer_put(&pattern, '$');
        LIST_PUSH(arena, &patterns, buffer_finish(&pattern, arena));
    }
    strings_sort_unique(&patterns);
    return strings_join(arena, patterns, "|");
}

/* One suite of several top folders would take the sources beside them for tests too. */
static void write_header_suites(struct draft *draft, string_list files) {
    struct arena *arena = draft->arena;
    struct table by_top = {0};
    LIST(string_list *) groups = {0};
    bool is_flat = !strchr(files.items[0], '/');
    for (size_t i = 0; i < files.count; i++) {
        const char *top =
            is_flat ? "." : arena_copy(arena, files.items[i], strcspn(files.items[i], "/"));
        string_list *group = table_ensure(&by_top, top, arena, sizeof *group);
        if (!group->count) {
            LIST_PUSH(arena, &groups, group);
        }
        LIST_PUSH(arena, group, files.items[i]);
    }
    for (size_t i = 0; i < groups.count; i++) {
        const char *folder = draft_quote(arena, common_folder(arena, *groups.items[i]));
        buffer_format(&draft->text, "%stare.suite { %s%s%s, tool = %s, match = %s }\n",
                      draft->tool ? "" : "-- ", folder, groups.count > 1 ? ", name = " : "",
                      groups.count > 1 ? folder : "",
                      draft_quote(arena, draft->tool ? draft->tool : "./PROGRAM"),
                      draft_quote(arena, pattern_of(arena, *groups.items[i])));
    }
    table_destroy(&by_top);
}

bool header_draft(struct draft *draft, string_list files, struct error *err) {
    struct arena *arena = draft->arena;
    if (!files.count) {
        return !draft->tool ||
               FAIL(err, "--tool: no file below %s starts with a header such as //pass",
                    draft->folder);
    }
    if (!draft->tool && path_is_file(path_join(arena, draft->folder, "GPUVerify.py"))) {
        draft->tool = "./GPUVerify.py";
    }
    write_header_suites(draft, files);
    const char *what =
        arena_format(arena, "%zu header test%s", files.count, number_plural(files.count));
    if (draft->tool) {
        LIST_PUSH(arena, &draft->found, what);
    } else {
        strings_format(arena, &draft->warnings,
                       "what looks like %s, such as %s, is only a comment in the file: "
                       "name the program that runs them there, or with --tool",
                       what, files.items[0]);
    }
    return true;
}
