#include "cli/reports.h"

#include "base/job_log.h"
#include "base/memory.h"
#include "cli/command.h"
#include "os/interrupt.h"
#include "store/store.h"

#include <unistd.h>

static bool is_same_place(const struct destination *one, const struct destination *other) {
    return (one->is_standard_output && other->is_standard_output) ||
           (one->target && other->target && strcmp(one->target, other->target) == 0);
}

bool reports_open(struct reports *reports, const struct common_settings *settings,
                  struct error *err) {
    const struct {
        const char *flag;
        const char *path;
        struct document *document;
    } files[] = {
        {"--json", settings->json, &reports->json},
        {"--junit", settings->junit, &reports->junit},
        {"--html", settings->html, &reports->html.document},
        {"--markdown", settings->markdown, &reports->markdown.document},
    };
    bool output_is_taken = false;
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const struct destination *destination = &files[i].document->destination;
        if (files[i].path && !document_open(files[i].document, files[i].path, err)) {
            return false;
        }
        for (size_t j = 0; j < i; j++) {
            if (is_same_place(&files[j].document->destination, destination)) {
                return FAIL(err, "%s and %s both go to %s; give each a place of its own",
                            files[j].flag, files[i].flag, files[j].document->destination.name);
            }
        }
        output_is_taken = output_is_taken || destination->is_standard_output;
    }
    screen_init(&reports->terminal.screen, output_is_taken ? STDERR_FILENO : STDOUT_FILENO,
                settings->colour);
    reports->terminal.verbosity = settings->verbosity;
    reports->html.past.store = store_locate(&reports->html.past.arena, settings->state_dir);
    return true;
}

void reports_listen_for_browsers(struct reports *reports, struct stream *stream) {
    if (reports->html.document.destination.name) {
        stream_listen(stream, html_listener(&reports->html));
    }
    if (job_log_is_read()) {
        reports->github.fd = reports->terminal.screen.fd;
        stream_listen(stream, github_listener(&reports->github));
    }
}

void reports_listen(struct reports *reports, struct stream *stream) {
    stream_listen(stream, terminal_listener(&reports->terminal));
    if (reports->json.destination.name) {
        stream_listen(stream, json_listener(&reports->json));
    }
    if (reports->junit.destination.name) {
        stream_listen(stream, junit_listener(&reports->junit));
    }
    if (reports->markdown.document.destination.name) {
        stream_listen(stream, markdown_listener(&reports->markdown));
    }
    reports_listen_for_browsers(reports, stream);
}

int reports_conclude(const struct stream *stream) {
    const struct run *run = &stream->run;
    int code = run_has_passed(run) ? EXIT_ALL_WELL : EXIT_TEST_FAILED;
    if (code == EXIT_ALL_WELL && run->bench &&
        comparisons_count(run->comparisons, TREND_INCONCLUSIVE)) {
        code = (int)run->bench->inconclusive_exit;
    }
    /* Such as tests that cannot be read, or a submission that is not accepted. */
    for (size_t i = 0; i < run->stages.count; i++) {
        const struct stage *stage = run->stages.items[i];
        bool is_tares = stage->kind != STAGE_PREPARE && stage->kind != STAGE_FOLLOW_UP;
        if (is_tares && stage->result.status == STATUS_ERROR) {
            code = command_fail(stage->result.reason ? stage->result.reason : stage->name);
        }
    }
    for (size_t i = 0; i < run->problems.count; i++) {
        code = command_fail(run->problems.items[i]);
    }
    for (size_t i = 0; i < stream->unheard.count; i++) {
        code = command_fail(stream->unheard.items[i]);
    }
    /* A replay of an interrupted run was not itself interrupted. */
    return run->signal && interrupt_signal() ? EXIT_SIGNAL_BASE + run->signal : code;
}

void reports_close(struct reports *reports) {
    markdown_close(&reports->markdown);
    github_destroy(&reports->github);
    html_close(&reports->html);
    document_close(&reports->junit);
    document_close(&reports->json);
    terminal_destroy(&reports->terminal);
}
