/* The verdict on each case of a batch, and on the whole. Whatever is in doubt is left to a run of
 * the case alone. */
#include "base/path.h"
#include "model/judge.h"
#include "os/file.h"
#include "process/keeper/artifacts.h"
#include "process/keeper/batch.h"

#include <math.h>

enum {
    PIECE_SIZE = 64 * 1024
};

/* GoogleTest records whole milliseconds. Less than one is told by when the marks came. */
static const double RECORD_RESOLUTION = 1e-3;
static const double LEAST_SECONDS = 1e-6;

/** A case's output, held as if it had been all that a job printed. */
struct excerpt {
    struct job job;
    struct capture capture;
    struct artifacts artifacts;
};

static void excerpt_init(struct excerpt *excerpt, const struct batch_watch *batch,
                         struct capture *whole, const char *output_name, span_list spans,
                         struct slice more) {
    *excerpt = (struct excerpt){.job = *batch->job};
    excerpt->job.output_name = output_name[0] ? output_name : NULL;
    capture_init(&excerpt->capture, &excerpt->job);
    capture_begin_step(&excerpt->capture, batch->job->steps.items);
    struct buffer piece = {0};
    for (size_t i = 0; i < spans.count; i++) {
        const struct span *span = &spans.items[i];
        for (uint64_t done = 0; done < span->length; done += PIECE_SIZE) {
            uint64_t left = span->length - done;
            piece.length = 0;
            spool_read(&whole->all, span->offset + done, left < PIECE_SIZE ? left : PIECE_SIZE,
                       &piece);
            capture_add(&excerpt->capture, CAPTURE_OUT, buffer_slice(&piece));
        }
    }
    if (more.length) {
        capture_add(&excerpt->capture, CAPTURE_OUT, more);
    }
    buffer_destroy(&piece);
    capture_seal(&excerpt->capture);
    if (batch->job->reads_tags) {
        artifacts_read_tags(&excerpt->artifacts, batch->arena, &excerpt->capture);
    }
}

static bool has_role(const struct expectation *expect, enum pattern_role role) {
    for (size_t i = 0; i < expect->patterns.count; i++) {
        if (expect->patterns.items[i].role == role) {
            return true;
        }
    }
    return false;
}

static enum regex_answer search(void *capture, const struct pattern *pattern) {
    return capture_search(capture, pattern);
}

/** Whether text that is in no case's output would have borne on a result, had it been there. */
static bool bears_on_results(const struct batch_watch *batch, struct excerpt *text) {
    pattern_list patterns = batch->job->steps.items[0].expect.patterns;
    bool matters = text->artifacts.tags || capture_error(&text->capture);
    for (size_t i = 0; i < patterns.count && !matters; i++) {
        enum pattern_role role = patterns.items[i].role;
        matters = (role == PATTERN_SKIP || role == PATTERN_FAIL) &&
                  capture_search(&text->capture, &patterns.items[i]) != REGEX_ABSENT;
    }
    return matters;
}

/** Whether a pattern may be about what the framework prints only around a case that runs alone. */
static bool unprinted_lines_matter(const struct batch_watch *batch, size_t index) {
    const char *closing = batch->framework->closing_lines;
    if (!closing || !batch->job->steps.items[0].expect.patterns.count) {
        return false;
    }
    const char *name = batch->job->batch.names.items[index];
    struct excerpt lines;
    excerpt_init(&lines, batch, NULL, "", (span_list){0},
                 slice_of(arena_format(batch->arena, "%s\n%s", name, closing)));
    bool matters = bears_on_results(batch, &lines);
    capture_destroy(&lines.capture);
    return matters;
}

static double seconds_of(const struct batched_case *own) {
    double seen = fmax(own->ended - own->started, LEAST_SECONDS);
    return own->recorded.seconds > 0 ? own->recorded.seconds
           : own->records            ? fmin(seen, RECORD_RESOLUTION)
                                     : seen;
}

/** What a case would have taken alone beside its own time, or more. */
static double overhead_of(const struct batch_watch *batch, double seconds) {
    if (batch->framework->read_line && batch->marked) {
        return batch->first_start + batch->longest_gap + fmax(0, seconds - batch->last_end);
    }
    for (size_t i = 0; i < batch->job->batch.names.count; i++) {
        seconds -= batch->cases[i].recorded.seconds;
    }
    return fmax(0, seconds);
}

/** Whether the case's `result` is what it would have got alone, by all that the batch shows. */
static bool is_beyond_doubt(const struct batch_watch *batch, const struct batched_case *own,
                            const struct excerpt *excerpt, const struct result *result,
                            double overhead) {
    const struct expectation *expect = &batch->job->steps.items[0].expect;
    double limit = batch->job->limit.seconds;
    bool must_match = has_role(expect, PATTERN_PASS) || has_role(expect, PATTERN_REQUIRED);
    bool has_skipped = own->recorded.ending == CASE_SKIPPED;
    bool agrees = result->status == STATUS_SKIP ? has_skipped
                                                : !has_skipped || !has_role(expect, PATTERN_SKIP);
    return agrees && own->records == batch->records && own->recorded.ending <= CASE_SKIPPED &&
           !(must_match && own->shares_output && !has_skipped) &&
           !(own->recorded.is_reworded && expect->patterns.count && !has_skipped) &&
           !excerpt->artifacts.files.count && !(excerpt->artifacts.tags && own->shares_output) &&
           !capture_error(&excerpt->capture) &&
           (limit <= 0 || overhead + result->usage.seconds < limit);
}

static struct result judge_case(const struct batch_watch *batch, struct capture *whole,
                                size_t index, double overhead) {
    const struct batched_case *own = &batch->cases[index];
    struct result result = {.status = STATUS_NOT_RUN, .start = own->started};
    if (own->has_failed || own->starts > own->ends || own->recorded.ending >= CASE_UNFINISHED) {
        result.status = STATUS_FAIL;
        return result;
    }
    if (!own->records && !own->ends) {
        return result;
    }
    struct excerpt excerpt;
    excerpt_init(&excerpt, batch, whole, batch->job->batch.output_names.items[index], own->output,
                 own->recorded.output);
    result.exited = true;
    result.exit_code = own->recorded.ending == CASE_SKIPPED ? batch->framework->skip_code : 0;
    result.usage = (struct usage){.measured = true, .seconds = seconds_of(own)};
    result.start += own->starts ? 0 : overhead;
    struct observation seen = {.ending = ENDING_EXITED,
                               .code = result.exit_code,
                               .search = search,
                               .context = &excerpt.capture};
    struct verdict verdict = judge_step(batch->arena, &batch->job->steps.items[0].expect, &seen);
    result_settle(batch->arena, &result, verdict.status, verdict.cause);
    capture_end_step(&excerpt.capture);
    if (status_fails(result.status)) {
        /* A pattern that must match may only be missing since it is about the whole program. */
        result.status = verdict.cause.kind == CAUSE_FAIL_PATTERN ? STATUS_FAIL : STATUS_ERROR;
    } else if (batch->records && is_beyond_doubt(batch, own, &excerpt, &result, overhead) &&
               !unprinted_lines_matter(batch, index)) {
        result.is_batched = true;
        artifacts_deliver(&excerpt.artifacts, batch->arena, &excerpt.job, (attachment_list){0},
                          &result);
        capture_report(&excerpt.capture, batch->arena, &result);
    }
    capture_destroy(&excerpt.capture);
    return result;
}

/** Returns whether it can be set aside. It is then kept as a file of `first`, if there is one. */
static bool take_shared_output(const struct batch_watch *batch, struct capture *whole,
                               struct result *first) {
    const char *path = job_file(batch->arena, batch->job, "output.txt");
    struct excerpt shared;
    excerpt_init(&shared, batch, whole, path_name(path), batch->shared, (struct slice){0});
    bool matters = bears_on_results(batch, &shared);
    if (first && !matters) {
        spool_keep(&shared.capture.all);
        LIST_PUSH(batch->arena, &first->attachments,
                  (struct attachment){.name = "batch-output.txt", .path = path});
    }
    capture_destroy(&shared.capture);
    return !matters;
}

/* A process that was left behind may yet print, or be caught by a checker, and whose is it?
 * Defects need not have failed the batch: the memcheck step of `tare ctest` only counts them. */
static bool has_ended_cleanly(const struct batch_watch *batch, const struct result *result) {
    bool is_watched = instruments_have_checker(&batch->job->instruments) ||
                      has_role(&batch->job->steps.items[0].expect, PATTERN_FAIL);
    bool is_clean = batch->records && !batch->has_cut_record && !batch->has_stranger &&
                    !status_fails(result->status) && !result->defects.count &&
                    !(result->leftovers.count && is_watched);
    for (size_t i = 0; i < result->cases.count && is_clean; i++) {
        is_clean =
            result->cases.items[i].status != STATUS_FAIL &&
            (result->status == STATUS_PASS || batch->cases[i].recorded.ending == CASE_SKIPPED);
    }
    return is_clean;
}

void batch_conclude(struct batch_watch *batch, struct capture *capture, struct result *result) {
    batch_read_all(batch, capture);
    /* A checker's findings are kept only from the run of the culprit alone. */
    for (size_t i = 0; i < result->attachments.count; i++) {
        file_remove_tree(result->attachments.items[i].path, ERROR_IGNORED);
    }
    if (result->status == STATUS_NOT_RUN) {
        return;
    }
    double overhead = overhead_of(batch, result->usage.seconds);
    result->cases.count = batch->job->batch.names.count;
    result->cases.items = ARENA_NEW(batch->arena, struct result, result->cases.count);
    struct result *first = NULL;
    for (size_t i = 0; i < result->cases.count; i++) {
        result->cases.items[i] = judge_case(batch, capture, i, overhead);
        first = !first && result->cases.items[i].is_batched ? &result->cases.items[i] : first;
    }
    bool is_clean = has_ended_cleanly(batch, result) &&
                    (!batch->shared.count || take_shared_output(batch, capture, first));
    if (is_clean && first && result->leftovers.count) {
        first->leftovers = result->leftovers;
        LIST_PUSH(batch->arena, &first->notes,
                  "any case of its batch may have left those processes");
    }
    result->status = is_clean ? STATUS_PASS : STATUS_FAIL;
}
