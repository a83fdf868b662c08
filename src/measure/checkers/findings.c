#include "measure/checkers/findings_dialects.h"

#include "base/text.h"

enum {
    LONGEST_LINE = 4096,
    MOST_KINDS = 64,
    NAMED_KINDS = 4,
};

void findings_count(struct findings *findings, const char *kind, size_t count) {
    defect_list *defects = &findings->defects;
    findings->count += count;
    bool has_name = kind[0] && text_is_utf8(slice_of(kind));
    kind = has_name && defects->count < MOST_KINDS ? kind : "Other";
    for (size_t i = 0; i < defects->count; i++) {
        if (strcmp(defects->items[i].kind, kind) == 0) {
            defects->items[i].count += count;
            return;
        }
    }
    LIST_PUSH(findings->arena, defects,
              (struct defect){arena_string(findings->arena, kind), count});
}

void findings_keep(struct buffer *text, const char *line) {
    if (text->length < FINDINGS_MOST_TEXT) {
        buffer_add(text, line);
        buffer_put(text, '\n');
    }
}

void findings_fail(struct findings *findings, const char *line) {
    if (!findings->failure) {
        findings->failure = arena_string(findings->arena, line);
    }
}

void findings_begin(struct findings *findings, enum findings_source source) {
    findings->source = source;
    findings->count_before = findings->count;
    findings->in_report = false;
    findings->has_ended = false;
    findings->is_system_program = false;
}

static void read_line(struct findings *findings) {
    const char *line = buffer_string(&findings->line);
    if (findings->source == FINDINGS_VALGRIND) {
        findings_read_valgrind(findings, line);
    } else if (findings->source == FINDINGS_COMPUTE_SANITIZER) {
        findings_read_compute_sanitizer(findings, line);
    } else {
        findings_read_sanitizer(findings, line);
    }
    findings->line.length = 0;
}

void findings_feed(struct findings *findings, struct slice bytes) {
    while (bytes.length) {
        const char *newline = memchr(bytes.data, '\n', bytes.length);
        size_t length = newline ? (size_t)(newline - bytes.data) : bytes.length;
        size_t room = LONGEST_LINE - findings->line.length;
        buffer_append(&findings->line, bytes.data, length < room ? length : room);
        if (newline) {
            read_line(findings);
        }
        bytes = slice_from(bytes, length + (newline != NULL));
    }
}

void findings_end(struct findings *findings) {
    if (findings->line.length) {
        read_line(findings);
    }
    /* A process that was killed in mid-report still had the defect. */
    if (findings->in_report && findings->source == FINDINGS_VALGRIND) {
        findings_read_valgrind(findings, FINDINGS_CLOSING);
    } else if (findings->in_report && findings->kind) {
        findings_count(findings, findings->kind, 1);
    }
}

const char *findings_describe(const struct findings *findings) {
    struct buffer text = {0};
    for (size_t i = 0; i < findings->defects.count && i < NAMED_KINDS; i++) {
        const struct defect *defect = &findings->defects.items[i];
        buffer_format(&text, "%s%s", i ? ", " : "", defect->kind);
        if (defect->count > 1) {
            buffer_format(&text, " (%zu times)", defect->count);
        }
    }
    buffer_add(&text, findings->defects.count > NAMED_KINDS ? ", and more" : "");
    return buffer_finish(&text, findings->arena);
}

void findings_destroy(struct findings *findings) {
    buffer_destroy(&findings->text);
    buffer_destroy(&findings->line);
    buffer_destroy(&findings->report);
}

bool findings_is_system_program(const char *text) {
    return text_starts_with_any(text, STRINGS("/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/",
                                              "/usr/lib/gcc/", "/usr/libexec/gcc/"));
}
