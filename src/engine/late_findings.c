#include "engine/late_findings.h"

#include "os/file.h"
#include "os/path_lookup.h"
#include "process/keeper/checkers.h"

void late_findings_expect(late_tests *tests, struct stream *stream, const char *id,
                          const struct job *job, const struct result *result) {
    struct late_test test = {id, job_file(&stream->arena, job, JOB_LOGS), 0};
    for (size_t i = 0; i < result->defects.count; i++) {
        test.known += result->defects.items[i].count;
    }
    LIST_PUSH(&stream->arena, tests, test);
}

void late_findings_recall(late_tests *tests, struct stream *stream, const char *folder,
                          const struct result *result) {
    struct job job = {.output_folder = folder,
                      .output_name = arena_format(&stream->arena, "%zu-%u.out",
                                                  result->position + 1, result->attempts)};
    late_findings_expect(tests, stream, result->id, &job, result);
}

void late_findings_report(late_tests tests, struct stream *stream,
                          const struct instrument_choice *choice) {
    for (size_t i = 0; i < tests.count; i++) {
        const struct late_test *test = &tests.items[i];
        struct findings findings = {.arena = &stream->arena};
        struct error err;
        checkers_read(&findings, choice, test->logs);
        const char *path = arena_format(&stream->arena, "%s.txt", test->logs);
        bool is_kept = true;
        if (findings.count > test->known) {
            is_kept = file_write(path, buffer_slice(&findings.text), &err);
            stream_say(stream, EVENT_PROBLEM,
                       "a checker found defects in a process that %s left running: %s; %s%s",
                       test->id, findings_describe(&findings), is_kept ? "see " : "",
                       is_kept ? path : err.message);
        } else if (path_exists(path)) {
            stream_say(stream, EVENT_PROBLEM,
                       "a checker found defects in a process that %s left running; see %s",
                       test->id, path);
        }
        findings_destroy(&findings);
        if (is_kept) {
            file_remove_tree(test->logs, &err);
        }
    }
}
