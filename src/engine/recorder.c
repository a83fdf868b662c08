#include "engine/recorder.h"

#include "base/path.h"
#include "base/regex_dialects.h"
#include "base/shell.h"
#include "base/text.h"
#include "model/allowance.h"
#include "plan/precedence.h"

const char *recorder_output_name(const struct recorder *recorder, size_t position,
                                 unsigned attempt) {
    const struct work *work = recorder->work;
    return result_output_name(recorder->arena, work->places[position],
                              work->pasts[position].attempts + attempt);
}

static const char *rerun_command(const struct recorder *recorder, const struct test *test) {
    struct buffer pattern = {0};
    buffer_put(&pattern, '^');
    regex_quote(&pattern, test->id);
    buffer_put(&pattern, '$');
    struct buffer line = {0};
    buffer_add(&line, "(cd ");
    shell_quote(&line, recorder->work->rerun_folder);
    buffer_format(&line, " && %s -R ", recorder->work->rerun);
    shell_quote(&line, buffer_string(&pattern));
    buffer_destroy(&pattern);
    buffer_add(&line, recorder->work->rerun_project.count ? " --" : "");
    shell_quote_all(&line, recorder->work->rerun_project);
    buffer_put(&line, ')');
    return buffer_finish(&line, recorder->arena);
}

/** Whether the command of its last step would not by itself show the failure again. */
static bool needs_tare(const struct recorder *recorder, const struct test *test) {
    return test->fixtures.required.count || test->depends.count || test->steps.count > 1 ||
           test->has_scratch || steps_have_budgets(test->steps) ||
           instruments_have_checker(&recorder->work->instruments);
}

/** Puts what the suite says of the test in front of what the test printed. */
static void add_declared(struct arena *arena, const struct test *test, struct result *result) {
    string_list printed_labels = result->labels;
    result->labels = printed_labels.count ? (string_list){0} : test->labels;
    if (printed_labels.count) {
        strings_extend(arena, &result->labels, test->labels);
        strings_extend(arena, &result->labels, printed_labels);
        strings_sort_unique(&result->labels);
    }
    measurement_list all = {0};
    LIST_EXTEND(arena, &all, test->measurements);
    LIST_EXTEND(arena, &all, result->measurements);
    result->measurements = all;
    for (size_t i = test->steps.count; i-- > 0 && !result->command.count;) {
        result->command = test->steps.items[i].command;
        result->cwd = test->steps.items[i].folder;
    }
}

static void weigh_past(const struct recorder *recorder, const struct test_past *past,
                       struct result *result) {
    const struct result *failure = past->failure;
    bool succeeded = result->status == STATUS_PASS || result->status == STATUS_XFAIL;
    if (failure && (!status_fails(result->status) || result->status == STATUS_NOT_RUN)) {
        result->status = failure->status;
        result->cause = failure->cause;
        result->reason =
            arena_format(recorder->arena, "before the run was resumed: %s",
                         failure->reason ? failure->reason : status_name(failure->status));
        result->exited = failure->exited;
        result->exit_code = failure->exit_code;
        result->signal = failure->signal;
    } else if (result->status == STATUS_FLAKY || (succeeded && past->failed_an_attempt)) {
        const char *attempt = arena_format(recorder->arena, "%u", result->attempts);
        result_settle(recorder->arena, result, STATUS_FLAKY,
                      (struct cause){.kind = CAUSE_RETRIED, .actual = attempt});
        result->fails_as_flaky = recorder->work->fails_flaky;
        if (result->fails_as_flaky) {
            cause_add_remark(recorder->arena, &result->cause,
                             ", which --fail-on-flaky does not allow");
            result_settle(recorder->arena, result, STATUS_FLAKY, result->cause);
        }
    }
    if (recorder->stream->run.baseline) {
        result->change = change_between(past->baseline, result);
        result->measurements = change_mark_moved(recorder->arena, past->baseline, result);
    }
}

static void add_setting(const struct recorder *recorder, enum event_kind kind, size_t position,
                        struct result *result) {
    const struct test *test = recorder->work->graph->tests.items[position];
    struct precedence *precedence = recorder->work->precedence;
    bool needs_a_look =
        result_fails_run(result) || status_fails(result->status) || result->status == STATUS_FLAKY;
    if (test->place && needs_a_look && result->status != STATUS_NOT_RUN) {
        result->place = text_repair(recorder->arena, slice_of(test->place)).data;
    }
    result->budget = allowance_of(recorder->arena, test->steps);
    if (precedence && result->had_slot) {
        result->waited_for = precedence_last_before(precedence, position);
    }
    if (precedence && kind == EVENT_RESULT) {
        precedence_finish(precedence, position);
    }
}

static void repair_all(struct arena *arena, string_list texts) {
    for (size_t i = 0; i < texts.count; i++) {
        texts.items[i] = text_repair(arena, slice_of(texts.items[i])).data;
    }
}

/* What the log cannot hold is taken out now, so that a replay shows just what the live run did. */
static void fit_to_log(struct arena *arena, struct result *result) {
    result->usage.seconds = number_round_seconds(result->usage.seconds);
    result->reason = result->reason ? text_repair(arena, slice_of(result->reason)).data : NULL;
    result->output = text_repair(arena, result->output);
    repair_all(arena, result->leftovers);
    repair_all(arena, result->notes);
    for (size_t i = 0; i < result->attachments.count; i++) {
        struct attachment *attachment = &result->attachments.items[i];
        attachment->name = text_repair(arena, slice_of(attachment->name)).data;
    }
}

/* A command that lacks a secret would not repeat the test. */
static void hide_secrets(const struct recorder *recorder, struct result *result) {
    const char *(*hide)(struct arena *, const char *) = recorder->work->hide_secrets;
    string_list command = {0};
    for (size_t i = 0; i < result->command.count; i++) {
        LIST_PUSH(recorder->arena, &command, hide(recorder->arena, result->command.items[i]));
    }
    result->command = command;
    bool is_whole = string_equal(hide(recorder->arena, result->rerun), result->rerun);
    result->rerun = is_whole ? result->rerun : NULL;
}

void recorder_record(const struct recorder *recorder, enum event_kind kind, size_t position,
                     struct result *result) {
    const struct test *test = recorder->work->graph->tests.items[position];
    const struct test_past *past = &recorder->work->pasts[position];
    result->id = test->id;
    result->suite = test->suite->name;
    add_declared(recorder->arena, test, result);
    result->position = recorder->work->places[position];
    result->attempts += past->attempts;
    if (result->output_file) {
        result->output_file =
            path_join(recorder->arena, recorder->stream->run.folder, result->output_file);
    }
    /* The baseline's causes have been through the log, which holds only valid UTF-8. */
    result->cause = cause_copy(recorder->arena, result->cause);
    if (kind == EVENT_RESULT) {
        weigh_past(recorder, past, result);
    }
    if (result->status == STATUS_NOT_RUN) {
        result->rerun = NULL;
    } else if (status_fails(result->status) && recorder->work->rerun &&
               (!result->rerun || needs_tare(recorder, test))) {
        result->rerun = rerun_command(recorder, test);
    }
    if (recorder->work->hide_secrets) {
        hide_secrets(recorder, result);
    }
    add_setting(recorder, kind, position, result);
    fit_to_log(recorder->arena, result);
    stream_emit(recorder->stream, (struct event){.kind = kind, .result = result});
}
