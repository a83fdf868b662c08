#include "process/keeper/checkers.h"

#include "os/file.h"
#include "os/path_lookup.h"
#include "process/keeper/instruments.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    PIECE_SIZE = 64 * 1024,
    /* The first report matters most, and must fit into the end of the output that is shown. */
    SHOWN_BYTES = 10 * 1024,
    SHOWN_LINES = 120,
};

static void read_log(struct findings *findings, enum findings_source source, const char *path) {
    struct buffer piece = {0};
    char *bytes = buffer_reserve(&piece, PIECE_SIZE);
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    ssize_t count = -1;
    findings_begin(findings, source);
    while (fd >= 0 && (count = read(fd, bytes, PIECE_SIZE)) > 0) {
        findings_feed(findings, (struct slice){bytes, (size_t)count});
    }
    findings_end(findings);
    if (count < 0 && !findings->failure) {
        findings->failure = arena_format(findings->arena, "cannot read its log %s", path);
    }
    if (fd >= 0) {
        close(fd);
    }
    buffer_destroy(&piece);
}

static void read_logs(struct findings *findings, enum findings_source source, const char *logs,
                      const char *pattern) {
    string_list paths = path_glob(findings->arena, logs, pattern);
    for (size_t i = 0; i < paths.count; i++) {
        read_log(findings, source, paths.items[i]);
    }
}

void checkers_read(struct findings *findings, const struct instrument_choice *choice,
                   const char *logs) {
    read_logs(findings, FINDINGS_SANITIZER, logs, INSTRUMENTS_SANITIZER_LOG "*");
    if (choice->memcheck) {
        bool is_valgrind = strcmp(choice->memcheck, "valgrind") == 0;
        read_logs(findings, is_valgrind ? FINDINGS_VALGRIND : FINDINGS_COMPUTE_SANITIZER, logs,
                  INSTRUMENTS_MEMCHECK_LOG "*");
    }
}

/* A process that has replaced or dropped tare's options reports on its standard error. */
static void read_output(struct findings *findings, struct spool *output) {
    struct buffer piece = {0};
    findings->text.length = 0;
    findings_begin(findings, FINDINGS_OUTPUT);
    for (uint64_t offset = 0; spool_read(output, offset, PIECE_SIZE, &piece);
         offset += PIECE_SIZE) {
        findings_feed(findings, buffer_slice(&piece));
        piece.length = 0;
    }
    findings_end(findings);
    buffer_destroy(&piece);
}

static void show_with_output(struct capture *capture, struct slice text) {
    size_t length = 0;
    for (size_t i = 0, lines = 0; i < text.length && i < SHOWN_BYTES && lines < SHOWN_LINES; i++) {
        lines += text.data[i] == '\n';
        length = text.data[i] == '\n' ? i + 1 : length;
    }
    capture_add_remark(capture, (struct slice){text.data, length});
    if (length < text.length) {
        capture_add_remark(capture, slice_of("[the rest is in the attached findings]\n"));
    }
}

static void attach(const struct findings *findings, const char *path, struct result *result) {
    struct arena *arena = findings->arena;
    struct error err;
    if (file_write(path, buffer_slice(&findings->text), &err)) {
        LIST_PUSH(
            arena, &result->attachments,
            (struct attachment){.role = ATTACHMENT_FINDINGS, .name = "findings.txt", .path = path});
    } else {
        LIST_PUSH(arena, &result->notes, arena_string(arena, err.message));
    }
}

static const char *name_of_checker(const struct instrument_choice *choice) {
    return !choice->memcheck ? "the sanitizer" : choice->sanitizer ? "a checker" : choice->memcheck;
}

/* Sorted and without counts, since order and counts may differ from run to run. */
static const char *kinds_of_defects(const struct findings *findings) {
    string_list kinds = {0};
    for (size_t i = 0; i < findings->defects.count; i++) {
        LIST_PUSH(findings->arena, &kinds, findings->defects.items[i].kind);
    }
    strings_sort_unique(&kinds);
    return strings_join(findings->arena, kinds, ", ");
}

/* A time-out or an interrupt stays what it is, and is why a checker did not finish. */
static void overrule(const struct findings *findings, const struct instrument_choice *choice,
                     size_t programs, struct result *result) {
    struct arena *arena = findings->arena;
    const char *name = name_of_checker(choice);
    bool ran_to_end = !status_fails(result->status) || result->status == STATUS_FAIL;
    if (findings->count && !choice->settings.only_counts) {
        const char *ending = result->reason;
        result_settle(arena, result,
                      result->status == STATUS_TIMEOUT ? STATUS_TIMEOUT : STATUS_FAIL,
                      (struct cause){.kind = CAUSE_FINDING,
                                     .subject = kinds_of_defects(findings),
                                     .tool = name,
                                     .actual = findings_describe(findings)});
        if (!ran_to_end) {
            result->reason = arena_format(arena, "%s; %s", ending, result->reason);
        }
        result->is_final = true;
    } else if (ran_to_end && findings->failure) {
        result_settle(arena, result, STATUS_ERROR,
                      (struct cause){.kind = CAUSE_CHECKER_FAILED,
                                     .subject = findings->failure,
                                     .tool = name});
    } else if (ran_to_end && choice->memcheck && findings->finished < programs &&
               (result->exited || result->status != STATUS_FAIL)) {
        result_settle(arena, result, STATUS_ERROR,
                      (struct cause){.kind = CAUSE_CHECKER_UNFINISHED, .tool = choice->memcheck});
    }
}

void checkers_judge(struct arena *arena, struct capture *capture, const char *logs, size_t programs,
                    struct result *result) {
    const struct job *job = capture->job;
    struct findings findings = {.arena = arena};
    checkers_read(&findings, &job->instruments, logs);
    if (findings.count || findings.failure) {
        show_with_output(capture, buffer_slice(&findings.text));
    } else if (job->instruments.sanitizer) {
        read_output(&findings, &capture->all);
    }
    if (findings.count) {
        attach(&findings, job_file(arena, job, "findings.txt"), result);
    }
    result->defects = findings.defects;
    overrule(&findings, &job->instruments, programs, result);
    findings_destroy(&findings);
}
