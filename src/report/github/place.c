#include "report/github/place.h"

#include "base/text.h"
#include "os/path_lookup.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    LONGEST_LINE = 1024
};

/* Links are followed, since a build may know the checkout by another path. */
static struct github_place in_checkout(struct arena *arena, const char *folder, const char *file,
                                       size_t line) {
    const char *workspace = getenv("GITHUB_WORKSPACE");
    workspace = path_resolve(arena, workspace && workspace[0] ? workspace : ".");
    const char *path = path_resolve(arena, path_join(arena, folder ? folder : ".", file));
    const char *below =
        workspace && path && path_is_file(path) ? path_below(workspace, path) : NULL;
    return (struct github_place){below, line};
}

/** Reads the "file:line" that `text` starts with, if that file is there. */
static struct github_place read_place(struct arena *arena, const char *folder, const char *text) {
    const char *colon = strchr(text, ':');
    while (colon && !isdigit((unsigned char)colon[1])) {
        colon = strchr(colon + 1, ':');
    }
    if (!colon) {
        return (struct github_place){0};
    }
    return in_checkout(arena, folder, arena_copy(arena, text, (size_t)(colon - text)),
                       strtoul(colon + 1, NULL, 10));
}

static bool tells_of_failure(const char *line) {
    static const char *const words[] = {"failure", "failed", "error", "assertion"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasestr(line, words[i])) {
            return true;
        }
    }
    return false;
}

/* GoogleTest, compilers and UBSan start the line with the place; assert() puts a name before it. */
static struct github_place search_output(struct arena *arena, const struct result *result) {
    struct github_place place = {0};
    struct slice rest = result->output;
    for (struct slice line; !place.file && text_next_line(&rest, &line);) {
        line = text_trim(line);
        const char *text =
            arena_copy(arena, line.data, line.length < LONGEST_LINE ? line.length : LONGEST_LINE);
        const char *after_name = strstr(text, ": ");
        if (after_name && tells_of_failure(after_name)) {
            place = read_place(arena, result->cwd, text);
            place = place.file ? place : read_place(arena, result->cwd, after_name + 2);
        }
    }
    return place;
}

struct github_place github_place_of_result(struct arena *arena, const struct run *run,
                                           const struct result *result) {
    struct github_place place = read_place(arena, run->cwd, result_origin(result));
    place = place.file ? place : search_output(arena, result);
    if (place.file || !result->place) {
        return place;
    }
    place = read_place(arena, run->cwd, result->place);
    return place.file ? place : in_checkout(arena, run->cwd, result->place, 0);
}

struct github_place github_place_of_diagnostic(struct arena *arena, const struct run *run,
                                               const struct diagnostic *diagnostic) {
    const char *source = run->build.source ? run->build.source : run->cwd;
    return diagnostic->file ? in_checkout(arena, source, diagnostic->file, diagnostic->line)
                            : (struct github_place){0};
}
