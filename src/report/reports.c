#include "report/reports.h"

#include "model/run_kind.h"
#include "os/file.h"
#include "os/path_lookup.h"
#include "report/secret.h"

#include <unistd.h>

extern const struct report_kind TERMINAL_REPORT, JSON_REPORT, JUNIT_REPORT, HTML_REPORT,
    MARKDOWN_REPORT, GITHUB_REPORT;

static const struct report_kind *const TABLE[] = {
    &TERMINAL_REPORT, [REPORT_JSON] = &JSON_REPORT, &JUNIT_REPORT, &HTML_REPORT, &MARKDOWN_REPORT,
    &GITHUB_REPORT,
};

_Static_assert(COUNT_OF(TABLE) <= MOST_REPORTS, "a request has no room for so many reports");

enum {
    ENOUGH_TO_TELL = 1024
};

report_table reports_table(void) {
    return (report_table){TABLE, COUNT_OF(TABLE)};
}

static const char *flag_of(struct arena *arena, const struct report_kind *kind) {
    return arena_copy(arena, kind->flags, strcspn(kind->flags, " "));
}

string_list reports_flags(struct arena *arena, unsigned scopes,
                          const struct report_choice *chosen) {
    string_list flags = {0};
    for (size_t row = 0; row < COUNT_OF(TABLE); row++) {
        if (TABLE[row]->scope & scopes && (!chosen || chosen->files[row])) {
            LIST_PUSH(arena, &flags, flag_of(arena, TABLE[row]));
        }
    }
    return flags;
}

static bool is_chosen(const struct report_choice *choice, size_t row) {
    const struct report_kind *kind = TABLE[row];
    if (kind == &TERMINAL_REPORT && choice->has_own_lines) {
        return false;
    }
    return kind->flags ? choice->files[row] != NULL : !kind->is_wanted || kind->is_wanted();
}

static bool is_same_place(const struct destination *one, const struct destination *other) {
    return (one->is_standard_output && other->is_standard_output) ||
           (one->target && other->target && strcmp(one->target, other->target) == 0);
}

/** Adds the report to `reports` even if its file cannot be opened, and then returns NULL. */
static struct report *open_report(struct reports *reports, const struct report_kind *kind,
                                  const char *path, struct error *err) {
    struct report *report =
        (void *)ARENA_NEW(&reports->arena, max_align_t, kind->size / sizeof(max_align_t) + 1);
    *report = (struct report){.kind = kind, .context = &reports->context};
    LIST_PUSH(&reports->arena, &reports->open, report);
    return !path || document_open(&report->document, path, err) ? report : NULL;
}

bool reports_open(struct reports *reports, const struct report_choice *choice, const char *store,
                  struct error *err) {
    int fd = STDOUT_FILENO;
    for (size_t row = 0; row < COUNT_OF(TABLE); row++) {
        if (!is_chosen(choice, row)) {
            continue;
        }
        const struct report *report = open_report(reports, TABLE[row], choice->files[row], err);
        if (!report) {
            return false;
        }
        for (struct report **other = reports->open.items; *other != report; other++) {
            const struct destination *taken = &(*other)->document.destination;
            if (is_same_place(taken, &report->document.destination)) {
                return FAIL(err, "%s and %s both go to %s; give each a place of its own",
                            flag_of(&reports->arena, (*other)->kind),
                            flag_of(&reports->arena, report->kind), taken->name);
            }
        }
        fd = report->document.destination.is_standard_output ? STDERR_FILENO : fd;
    }
    screen_init(&reports->context.screen, fd, choice->colour);
    reports->context.verbosity = choice->verbosity;
    reports->context.store = store;
    return true;
}

bool reports_fit(const struct report_choice *choice, const struct run *run, struct error *err) {
    struct arena arena = {0};
    string_list unfit =
        reports_flags(&arena, run_kind(run)->has_comparisons ? 0 : REPORT_OF_BENCH, choice);
    bool ok = !unfit.count ||
              FAIL(err, "%s is for a run of `tare bench`, and %s is none", unfit.items[0], run->id);
    arena_destroy(&arena);
    return ok;
}

static bool handle(void *state, const struct event *event, struct error *err) {
    struct report *report = state;
    if (event->kind == EVENT_RUN_STARTED && report->kind->flags) {
        document_begin(&report->document, event->run);
    }
    return report->kind->handle(report, event, err);
}

void reports_listen(struct reports *reports, struct stream *stream) {
    stream_listen(stream, digest_listener(&reports->context.digest));
    for (size_t i = 0; i < reports->open.count; i++) {
        stream_listen(stream, (struct listener){handle, reports->open.items[i]});
    }
}

bool reports_compare_needs_output(const struct reports *reports) {
    for (size_t i = 0; i < reports->open.count; i++) {
        if (!reports->open.items[i]->kind->compare) {
            return true;
        }
    }
    return false;
}

bool reports_compare(struct reports *reports, const struct run_diff *diff,
                     const struct recording *old, const struct recording *new, bool fail_on_missing,
                     struct error *err) {
    struct stream stream = {0};
    bool ok = true;
    stream_listen(&stream, digest_listener(&reports->context.digest));
    reports->context.diff = diff;
    reports->context.old = old;
    reports->context.fail_on_missing = fail_on_missing;
    for (size_t i = 0; ok && i < reports->open.count; i++) {
        struct report *report = reports->open.items[i];
        if (report->kind->compare) {
            ok = report->kind->compare(report, err);
        } else {
            stream_listen(&stream, (struct listener){handle, report});
        }
    }
    if (ok && reports_compare_needs_output(reports)) {
        compare_replay(diff, new, fail_on_missing, &stream);
        string_list troubles = stream.unheard.count ? stream.unheard : stream.run.problems;
        ok = !stream.broken || FAIL(err, "%s", troubles.items[troubles.count - 1]);
    }
    stream_destroy(&stream);
    return ok && screen_flush(&reports->context.screen, err);
}

void reports_close(struct reports *reports) {
    for (size_t i = 0; i < reports->open.count; i++) {
        struct report *report = reports->open.items[i];
        if (report->kind->close) {
            report->kind->close(report);
        }
        document_close(&report->document);
    }
    screen_destroy(&reports->context.screen);
    arena_destroy(&reports->context.digest.arena);
    arena_destroy(&reports->arena);
}

/** Whether the file is new, empty or an earlier report of this kind, and none of `kept`. */
static bool may_replace(const struct report_kind *kind, const char *path, string_list kept) {
    for (size_t i = 0; i < kept.count; i++) {
        if (path_is_same(path, kept.items[i])) {
            return false;
        }
    }
    struct buffer start = {0};
    bool is_ours =
        !path_exists(path) ||
        (path_is_file(path) && file_read_start(path, ENOUGH_TO_TELL, &start, ERROR_IGNORED) &&
         (!start.length ||
          (strncmp(buffer_string(&start), kind->opening, strlen(kind->opening)) == 0 &&
           strstr(start.data, kind->sign))));
    buffer_destroy(&start);
    return is_ours;
}

void reports_refuse(const struct report_choice *choice, string_list inputs, const char *message) {
    struct reports reports = {.context.screen.fd = STDERR_FILENO};
    struct stream stream = {
        .run = {.id = "", .folder = file_temporary_folder(), .incomplete = true}};
    string_list kept = {0};
    strings_extend(&reports.arena, &kept, inputs);
    if (choice->files[REPORT_JSON]) {
        LIST_PUSH(&reports.arena, &kept, choice->files[REPORT_JSON]);
    }
    for (size_t row = 0; row < COUNT_OF(TABLE); row++) {
        const char *path = choice->files[row];
        if (!TABLE[row]->tells_refusal || !is_chosen(choice, row) ||
            (path && !may_replace(TABLE[row], path, kept))) {
            continue;
        }
        struct report *report = open_report(&reports, TABLE[row], path, ERROR_IGNORED);
        if (report && (!path || report->document.destination.target)) {
            stream_listen(&stream, (struct listener){handle, report});
        }
    }
    stream_emit(&stream, (struct event){.kind = EVENT_RUN_STARTED});
    stream_say(&stream, EVENT_PROBLEM, "%s", cdash_hide_secrets(&stream.arena, message));
    stream_emit(&stream, (struct event){.kind = EVENT_RUN_FINISHED});
    stream_destroy(&stream);
    reports_close(&reports);
}
