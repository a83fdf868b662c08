/* The reports of gcc's and clang's sanitizers. Each has a heading and, if its process lives long
 * enough and the user has not turned that off, a summary that names its kind. */
#include "base/text.h"
#include "measure/checkers/findings_dialects.h"

#include <ctype.h>

static const char LEAK[] = "Memory Leak";

/** What follows "LABEL SomeSanitizer: " in `line`, or NULL. */
static const char *after_label(const char *line, const char *label) {
    const char *name = text_after(line, label);
    const char *suffix = name ? strstr(name, "Sanitizer: ") : NULL;
    bool is_one_word = suffix && !memchr(name, ' ', (size_t)(suffix - name));
    return is_one_word ? suffix + strlen("Sanitizer: ") : NULL;
}

/* The place in front tells it from the same words of other languages' run-time systems. */
static bool is_undefined_behaviour(const char *line) {
    const char *words = strstr(line, ": runtime error: ");
    return words && words > line && (isdigit((unsigned char)words[-1]) || words[-1] == '>');
}

/** The words of a heading or a summary before those that give a place. */
static const char *kind_in(struct arena *arena, const char *text) {
    if (strstr(text, " leaked in ") || text_starts_with(text, "detected memory leaks")) {
        return LEAK;
    }
    size_t length = strcspn(text, " :");
    while (text[length] == ' ') {
        const char *word = text + length + 1;
        size_t letters = strspn(word, "abcdefghijklmnopqrstuvwxyz-");
        if (!letters || (word[letters] && word[letters] != ' ') || text_starts_with(word, "in ") ||
            text_starts_with(word, "on ")) {
            break;
        }
        length += 1 + letters;
    }
    return arena_copy(arena, text, length);
}

static bool is_failure(const char *line) {
    static const char *const signs[] = {
        "Sanitizer has encountered a fatal error",
        "Sanitizer: CHECK failed",
        "Sanitizer CHECK failed",
        "FATAL: ThreadSanitizer",
        "FATAL: MemorySanitizer",
        "ERROR: AddressSanitizer failed to ",
        "ASan runtime does not come first",
        "ASan cannot proceed correctly",
        "Sanitizer: failed to read suppressions",
        "Sanitizer: failed to parse suppressions",
        NULL,
    };
    return text_has_any(slice_of(line), strings_until_null(signs));
}

static void open_report(struct findings *findings, const char *kind) {
    if (findings->in_report && findings->kind) {
        findings_count(findings, findings->kind, 1);
    }
    findings->in_report = true;
    findings->report.length = 0;
    buffer_add(&findings->report, kind);
    findings->kind = buffer_string(&findings->report);
}

static void read_sign(struct findings *findings, const char *line) {
    struct arena arena = {0};
    const char *summary = after_label(line, "SUMMARY: ");
    const char *heading = after_label(line, "ERROR: ");
    heading = heading ? heading : after_label(line, "WARNING: ");
    if (is_failure(line)) {
        findings_fail(findings, line);
    } else if (heading) {
        open_report(findings, kind_in(&arena, heading));
    } else if (summary) {
        if (!findings->in_report || findings->kind) {
            findings_count(findings, kind_in(&arena, summary), 1);
        }
        findings->in_report = false;
    }
    arena_destroy(&arena);
}

void findings_read_sanitizer(struct findings *findings, const char *line) {
    size_t count = findings->count;
    if (strstr(line, "Sanitizer") || strstr(line, "ASan ")) {
        read_sign(findings, line);
    } else if (is_undefined_behaviour(line)) {
        open_report(findings, "undefined-behavior");
    } else if (findings->in_report && text_starts_with(line, "Direct leak of ")) {
        findings_count(findings, LEAK, 1);
        findings->kind = NULL;
    }
    if (findings->source == FINDINGS_SANITIZER || findings->in_report || findings->count > count) {
        findings_keep(&findings->text, line);
    }
}
