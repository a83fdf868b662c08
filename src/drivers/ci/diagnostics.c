#include "drivers/ci/diagnostics.h"

#include "base/escape.h"
#include "base/path.h"
#include "base/text.h"
#include "drivers/ci/diagnostic_line.h"
#include "drivers/ci/source_path.h"
#include "os/regex_search.h"

enum {
    LONGEST_LINE = 4096
};

static void close_context(struct diagnostics *diagnostics) {
    struct stage *stage = diagnostics->stage;
    if (diagnostics->after.length) {
        stage->diagnostics.items[stage->diagnostics.count - 1].after =
            buffer_finish(&diagnostics->after, diagnostics->arena);
        diagnostics->after = (struct buffer){0};
    }
    diagnostics->after_left = 0;
}

/** Those of the recent lines, counted since the last diagnostic, that the ring still has. */
static void add_recent(const struct diagnostics *diagnostics, size_t first, size_t end,
                       struct buffer *out) {
    size_t count = diagnostics->recent_count;
    size_t oldest = count > DIAGNOSTICS_CONTEXT ? count - DIAGNOSTICS_CONTEXT : 0;
    for (size_t i = first > oldest ? first : oldest; i < end; i++) {
        const struct buffer *line = &diagnostics->recent[i % DIAGNOSTICS_CONTEXT];
        buffer_append(out, line->data, line->length);
        buffer_put(out, '\n');
    }
}

static const char *locate(const struct diagnostics *diagnostics, struct diagnostic_line line) {
    struct arena *arena = diagnostics->arena;
    if (!line.file.length) {
        return NULL;
    }
    const char *name = arena_copy(arena, line.file.data, line.file.length);
    /* The linker knows a file only by its name, unless it has debugging information. */
    if (!line.line) {
        return name;
    }
    const char *start = line.is_from_source ? diagnostics->source : diagnostics->folder;
    const char *path = path_from(arena, start, name);
    const char *below = source_path_below(arena, diagnostics->source, path);
    return below ? below : path;
}

/* A header's warning comes once for each file that includes it. CMake's say more further down. */
static bool is_repeat(const struct stage *stage, const char *text, struct diagnostic_line line) {
    for (size_t i = 0; !line.is_from_source && i < stage->diagnostics.count; i++) {
        if (strcmp(stage->diagnostics.items[i].text, text) == 0) {
            return true;
        }
    }
    return false;
}

/** `excerpt` is how many of the recent lines came after its place, and ahead of its message. */
static void add(struct diagnostics *diagnostics, const char *text, struct diagnostic_line line,
                size_t excerpt) {
    struct stage *stage = diagnostics->stage;
    bool is_error = line.kind != LINE_WARNING;
    size_t *count = is_error ? &stage->errors : &stage->warnings;
    size_t most = is_error ? diagnostics->most_errors : diagnostics->most_warnings;
    size_t own = excerpt ? diagnostics->recent_count - excerpt : diagnostics->recent_count;
    close_context(diagnostics);
    if (!is_repeat(stage, text, line) && ++*count <= most) {
        struct buffer before = {0};
        add_recent(diagnostics, 0, own, &before);
        add_recent(diagnostics, own + 1, diagnostics->recent_count, &diagnostics->after);
        LIST_PUSH(diagnostics->arena, &stage->diagnostics,
                  (struct diagnostic){.is_error = is_error,
                                      .log_line = diagnostics->log_line,
                                      .text = arena_string(diagnostics->arena, text),
                                      .file = locate(diagnostics, line),
                                      .line = line.line,
                                      .before = buffer_finish(&before, diagnostics->arena),
                                      .after = ""});
        diagnostics->after_left = DIAGNOSTICS_CONTEXT;
    }
    diagnostics->recent_count = 0;
    diagnostics->place.length = 0;
}

static bool matches_any(regex_list patterns, const char *text) {
    for (size_t i = 0; i < patterns.count; i++) {
        if (regex_search(patterns.items[i], slice_of(text)) == REGEX_FOUND) {
            return true;
        }
    }
    return false;
}

/** What a line of that `kind` is by the project's patterns. `whole` also has its place. */
static enum line_kind apply_patterns(const struct diagnostics *diagnostics, enum line_kind kind,
                                     const char *text, const char *whole) {
    const struct diagnostic_patterns *both[] = {&diagnostics->of_errors, &diagnostics->of_warnings};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        enum line_kind own = i ? LINE_WARNING : LINE_ERROR;
        bool is_known = kind == own || (kind == LINE_SUMMARY && !i);
        if ((is_known || matches_any(both[i]->matches, text)) &&
            !matches_any(both[i]->exceptions, text) && !matches_any(both[i]->exceptions, whole)) {
            return is_known ? kind : own;
        }
    }
    return kind == LINE_PLACE ? kind : LINE_PLAIN;
}

static void remember(struct diagnostics *diagnostics, const char *text) {
    if (diagnostics->after_left) {
        buffer_format(&diagnostics->after, "%s\n", text);
        diagnostics->after_left--;
    }
    struct buffer *slot = &diagnostics->recent[diagnostics->recent_count++ % DIAGNOSTICS_CONTEXT];
    slot->length = 0;
    buffer_add(slot, text);
}

static void take_line(struct diagnostics *diagnostics, const char *text) {
    struct diagnostic_line line = diagnostic_line_read(text);
    bool has_place = diagnostics->place.length &&
                     diagnostics->log_line - diagnostics->place_line < DIAGNOSTICS_CONTEXT;
    bool is_placed = line.lacks_place && has_place;
    struct buffer joined = {0};
    const char *whole = text;
    enum line_kind kind = line.kind;
    if (is_placed) {
        buffer_format(&joined, "%s %s", buffer_string(&diagnostics->place), text);
        whole = buffer_string(&joined);
        line = diagnostic_line_read(whole);
        diagnostics->place.length = 0;
    }
    line.kind = apply_patterns(diagnostics, kind, text, whole);
    if (line.kind == LINE_ERROR || line.kind == LINE_WARNING ||
        (line.kind == LINE_SUMMARY && !diagnostics->stage->errors)) {
        add(diagnostics, whole, line,
            is_placed ? diagnostics->log_line - diagnostics->place_line : 0);
    } else {
        if (line.kind == LINE_PLACE) {
            close_context(diagnostics);
            diagnostics->place.length = 0;
            buffer_add(&diagnostics->place, text);
            diagnostics->place_line = diagnostics->log_line;
        }
        remember(diagnostics, text);
    }
    buffer_destroy(&joined);
}

void diagnostics_feed(struct diagnostics *diagnostics, struct slice text) {
    struct buffer clean = {0};
    for (struct slice line; text_next_line(&text, &line);) {
        line.length = line.length < LONGEST_LINE ? line.length : LONGEST_LINE;
        clean.length = 0;
        escape_output(&clean, line);
        diagnostics->log_line++;
        take_line(diagnostics, buffer_string(&clean));
    }
    buffer_destroy(&clean);
}

void diagnostics_finish(struct diagnostics *diagnostics, bool failed) {
    if (failed && !diagnostics->stage->errors) {
        size_t count = diagnostics->recent_count;
        const char *last =
            count ? buffer_string(&diagnostics->recent[(count - 1) % DIAGNOSTICS_CONTEXT]) : "";
        add(diagnostics, last[0] ? last : "the command failed",
            (struct diagnostic_line){.kind = LINE_ERROR}, count ? 1 : 0);
    }
    close_context(diagnostics);
    for (size_t i = 0; i < DIAGNOSTICS_CONTEXT; i++) {
        buffer_destroy(&diagnostics->recent[i]);
    }
    buffer_destroy(&diagnostics->after);
    buffer_destroy(&diagnostics->place);
}
