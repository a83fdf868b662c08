/* The logs of valgrind and compute-sanitizer. The kinds have the names that CDash shows. */
#include "base/text.h"
#include "measure/checkers/findings_dialects.h"

#include <stdlib.h>

static const char LEAK[] = "Memory Leak";
static const char POTENTIAL_LEAK[] = "Potential Memory Leak";
static const char OTHER[] = "Other";

/** A table ends with a zeroed row. */
struct sign {
    const char *words;
    const char *kind;
};

static const struct sign valgrind_signs[] = {
    {" possibly lost in loss record ", POTENTIAL_LEAK},
    {" still reachable in loss record ", POTENTIAL_LEAK},
    {" in loss record ", LEAK},
    {"Invalid read", "Invalid Pointer Read"},
    {"Invalid write", "Invalid Pointer Write"},
    {"Invalid free", "Freeing Invalid Memory"},
    {"Mismatched ", "Mismatched deallocation"},
    {"Conditional jump", "Uninitialized Memory Conditional"},
    {"Use of uninitialised", "Uninitialized Memory Read"},
    {"Syscall param", "Invalid syscall param"},
    {"Source and destination overlap", "Overlapping Copy"},
    {0},
};

static const struct sign compute_sanitizer_signs[] = {
    {"Leaked ", LEAK},
    {"Program hit ", "CUDA API Error"},
    {"Uninitialized ", "Uninitialized Memory Read"},
    {" read of size ", "Invalid Pointer Read"},
    {" write of size ", "Invalid Pointer Write"},
    {" atomic of size ", "Invalid Pointer Write"},
    {"Race reported between ", "Data Race"},
    {" hazard detected ", "Data Race"},
    {"Malloc/Free error", "Freeing Invalid Memory"},
    {0},
};

static const char *kind_of(const struct sign *signs, const char *line) {
    while (signs->words && !strstr(line, signs->words)) {
        signs++;
    }
    return signs->kind;
}

/** Without the "==123== " in front. */
static const char *valgrind_message(const char *line) {
    const char *end = text_starts_with(line, "==") ? strstr(line + 2, "== ") : NULL;
    return end ? end + strlen("== ") : line;
}

/* The command of a script is the script's own path, so its interpreter shows only in the stack. */
static bool is_of_system_program(struct findings *findings) {
    const char *frame = buffer_string(&findings->report);
    while ((frame = text_after(frame, " (in "))) {
        if (findings_is_system_program(frame)) {
            return true;
        }
    }
    return findings->is_system_program;
}

static void close_valgrind_report(struct findings *findings) {
    findings->in_report = false;
    if ((findings->kind != LEAK && findings->kind != POTENTIAL_LEAK) ||
        !is_of_system_program(findings)) {
        findings_count(findings, findings->kind ? findings->kind : OTHER, 1);
        if (findings->text.length < FINDINGS_MOST_TEXT) {
            buffer_add(&findings->text, buffer_string(&findings->report));
        }
    }
}

static bool is_valgrind_failure(const char *message) {
    return text_starts_with_any(message, STRINGS("valgrind: ", "Valgrind: ", "FATAL: ")) ||
           strstr(message, "Valgrind's memory management: out of memory");
}

void findings_read_valgrind(struct findings *findings, const char *line) {
    const char *message = valgrind_message(line);
    if (findings->has_ended) {
        return; /* What follows the summary is the same errors once more. */
    }
    if (strcmp(message, FINDINGS_OPENING) == 0) {
        findings->in_report = true;
        findings->kind = NULL;
        findings->report.length = 0;
    } else if (findings->in_report && strcmp(message, FINDINGS_CLOSING) == 0) {
        close_valgrind_report(findings);
    } else if (findings->in_report) {
        findings->kind = findings->kind ? findings->kind : kind_of(valgrind_signs, message);
        findings_keep(&findings->report, line);
    } else if (text_starts_with(message, "Command: ")) {
        findings->is_system_program = findings_is_system_program(message + strlen("Command: "));
    } else if (text_starts_with(message, "ERROR SUMMARY: ")) {
        findings->has_ended = true;
        findings->finished++;
    } else if (is_valgrind_failure(message)) {
        findings_fail(findings, message);
        findings_keep(&findings->text, line);
    }
}

/* The summary's count decides, so an error of a kind that is not known here still counts. */
static void read_compute_summary(struct findings *findings, const char *count) {
    size_t total = findings->count_before + strtoul(count, NULL, 10);
    if (total > findings->count) {
        findings_count(findings, OTHER, total - findings->count);
    }
    findings->has_ended = true;
    findings->finished++;
}

void findings_read_compute_sanitizer(struct findings *findings, const char *line) {
    const char *message = line + strspn(line, "=");
    message += message[0] == ' ';
    const char *kind = message[0] != ' ' ? kind_of(compute_sanitizer_signs, message) : NULL;
    findings_keep(&findings->text, line);
    if (text_starts_with_any(message, STRINGS("ERROR SUMMARY: ", "RACECHECK SUMMARY: ")) &&
        !findings->has_ended) {
        read_compute_summary(findings, text_after(message, "SUMMARY: "));
    } else if (text_starts_with(message, "Target application terminated before first")) {
        /* The program never used CUDA, and gets no summary. */
        findings->finished++;
    } else if (kind) {
        findings_count(findings, kind, 1);
    } else if (text_starts_with_any(message, STRINGS("Error: ", "Internal "))) {
        findings_fail(findings, message);
    }
}
