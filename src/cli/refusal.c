#include "cli/refusal.h"

#include "base/job_log.h"
#include "cli/command.h"
#include "cli/reports.h"
#include "os/file.h"
#include "os/path_lookup.h"
#include "report/cdash/cdash.h"

#include <unistd.h>

enum {
    ENOUGH_TO_TELL = 1024
};

/* The mistake may be just that the report's name was left out, and the flag took an input for it.
 * So only a new file, or a report that starts with `sign` as ours do, is written. */
static bool open_if_ours(struct document *document, const struct common_settings *settings,
                         const char *path, const char *sign) {
    if (!path || (settings->json && path_is_same(path, settings->json))) {
        return false;
    }
    for (size_t i = 0; i < settings->arguments.operands.count; i++) {
        if (path_is_same(path, settings->arguments.operands.items[i])) {
            return false;
        }
    }
    struct buffer start = {0};
    struct error ignored;
    bool is_ours =
        !path_exists(path) ||
        (path_is_file(path) && file_read_start(path, ENOUGH_TO_TELL, &start, &ignored) &&
         (!start.length || (start.data[0] == '<' && strstr(buffer_string(&start), sign))));
    buffer_destroy(&start);
    return is_ours && document_open(document, path, &ignored) && document->destination.target;
}

void refusal_tell(const struct common_settings *settings, const char *message) {
    struct reports reports = {0};
    struct stream stream = {
        .run = {.id = "", .folder = file_temporary_folder(), .incomplete = true}};
    if (open_if_ours(&reports.junit, settings, settings->junit, "<testsuites name=\"tare\"")) {
        stream_listen(&stream, junit_listener(&reports.junit));
    }
    if (open_if_ours(&reports.html.document, settings, settings->html,
                     "require-trusted-types-for")) {
        stream_listen(&stream, html_listener(&reports.html));
    }
    if (job_log_is_read()) {
        reports.github.fd = STDERR_FILENO;
        stream_listen(&stream, github_listener(&reports.github));
    }
    stream_emit(&stream, (struct event){.kind = EVENT_RUN_STARTED});
    stream_say(&stream, EVENT_PROBLEM, "%s", cdash_hide_secrets(&stream.arena, message));
    stream_emit(&stream, (struct event){.kind = EVENT_RUN_FINISHED});
    stream_destroy(&stream);
    reports_close(&reports);
}

int refusal_fail(const struct common_settings *settings, const char *message) {
    refusal_tell(settings, message);
    return command_fail(message);
}
