#include "process/pool/ask.h"

#include "base/path.h"
#include "base/shell.h"
#include "base/text.h"
#include "os/file.h"

enum {
    USUAL_MOST_OUTPUT = 4 << 20,
    SHOWN_WORDS = 6,
    SHOWN_BYTES = 1200,
};

static bool fail(const struct question *question, const struct job *job,
                 const struct result *result, struct error *err) {
    const char *reason = result->reason ? result->reason : status_name(result->status);
    if (result->output_bytes > job->max_output) {
        reason = "it printed more than tare reads of an answer";
    }
    if (!question->explains) {
        return FAIL(err, "%s", reason);
    }
    string_list command = question->step.command;
    struct buffer line = {0};
    shell_quote_all(&line, (string_list){command.items, command.count < SHOWN_WORDS ? command.count
                                                                                    : SHOWN_WORDS});
    uint64_t errors = result->output_bytes - result->errors_start;
    size_t shown = errors < SHOWN_BYTES ? (size_t)errors : SHOWN_BYTES;
    struct slice tail = text_trim(slice_from(
        result->output, result->output.length > shown ? result->output.length - shown : 0));
    error_set(err, "%s%s: %s%s%.*s", buffer_string(&line),
              command.count > SHOWN_WORDS ? " ..." : "", reason, tail.length ? "\n" : "",
              (int)tail.length, tail.data);
    buffer_destroy(&line);
    return false;
}

/* A result holds only the end of a long output, and names a file with all of it. */
static bool read_answer(struct arena *arena, const struct job *job, const struct result *result,
                        struct buffer *answer, struct error *err) {
    struct buffer all = {0};
    bool ok = !result->output_cut ||
              (result->output_file
                   ? file_read(path_join(arena, job->output_folder, result->output_file),
                               (size_t)job->max_output, &all, err)
                   : FAIL(err, "its output could not be kept in %s", file_temporary_folder()));
    struct slice text = result->output_cut ? buffer_slice(&all) : result->output;
    if (ok) {
        buffer_append(answer, text.data,
                      result->errors_start < text.length ? (size_t)result->errors_start
                                                         : text.length);
    }
    buffer_destroy(&all);
    return ok;
}

bool ask_program(struct pool *pool, struct question question, struct buffer *answer,
                 struct error *err) {
    struct arena arena = {0};
    /* A short answer needs no folder. */
    const char *scratch = file_make_scratch(&arena, err);
    struct step *step = &question.step;
    step->output = OUTPUT_APART;
    step->folder = step->folder ? step->folder : scratch;
    struct job job = {
        .steps = {step, 1},
        .limit = {.seconds = question.timeout},
        .max_output = question.most_output ? question.most_output : USUAL_MOST_OUTPUT,
        .output_folder = scratch ? scratch : file_temporary_folder(),
        .output_name = scratch ? "output" : NULL,
    };
    bool ok = step->folder != NULL;
    if (ok) {
        struct result result = pool_run_job(pool, &arena, &job, (struct ticker){0});
        ok = result.status == STATUS_PASS ? read_answer(&arena, &job, &result, answer, err)
                                          : fail(&question, &job, &result, err);
    }
    if (scratch) {
        file_remove_tree(scratch, ERROR_IGNORED);
    }
    arena_destroy(&arena);
    return ok;
}

const char *ask_for_text(struct pool *pool, struct arena *arena, struct question question,
                         struct error *err) {
    struct buffer answer = {0};
    bool ok = ask_program(pool, question, &answer, err);
    while (answer.length && text_is_blank(answer.data[answer.length - 1])) {
        answer.length--;
    }
    const char *text = buffer_finish(&answer, arena);
    return ok ? text : NULL;
}
