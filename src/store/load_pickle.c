/* Makes a run of gvtester's kernels, with the ids and reasons that `tare run` would have given. */
#include "base/escape.h"
#include "base/path.h"
#include "base/text.h"
#include "model/judge.h"
#include "store/kernel.h"
#include "store/load.h"

/* GPUVerify keeps its tests in "testsuite". For others the folder that holds them all must do. */
static string_list choose_ids(struct arena *arena, kernel_list kernels) {
    string_list ids = {0};
    for (size_t i = 0; i < kernels.count; i++) {
        struct buffer valid = {0};
        escape_invalid(&valid, slice_of(kernel_canonical_path(arena, kernels.items[i].path, "")));
        LIST_PUSH(arena, &ids, buffer_finish(&valid, arena));
    }
    size_t shared = path_common_length(ids);
    for (size_t i = 0; i < ids.count; i++) {
        const char *suite = strstr(ids.items[i], "/testsuite/");
        ids.items[i] = suite ? suite + strlen("/testsuite/") : ids.items[i] + shared;
    }
    return ids;
}

static enum regex_answer never_found(void *unused, const struct pattern *pattern) {
    (void)unused, (void)pattern;
    return REGEX_ABSENT;
}

static const char *explain(struct arena *arena, const struct kernel *kernel,
                           const struct result *result) {
    struct expectation expect = {
        .exit_code = kernel->expected > 0 ? kernel->expected : 0,
        .signal = kernel->expected < 0 ? -kernel->expected : 0,
    };
    for (size_t i = 0; i < kernel->patterns.count; i++) {
        if (kernel->patterns.items[i].matched == MAYBE_FALSE) {
            LIST_PUSH(arena, &expect.patterns,
                      (struct pattern){kernel->patterns.items[i].source, REGEX_PYTHON,
                                       PATTERN_REQUIRED, NULL});
        }
    }
    struct observation seen = {
        .ending = result->exited ? ENDING_EXITED : ENDING_SIGNALLED,
        .code = result->exited ? result->exit_code : result->signal,
        .search = never_found,
    };
    struct cause cause = judge_step(arena, &expect, &seen).cause;
    const char *reason = cause_sentence(arena, &cause);
    return reason ? text_repair(arena, slice_of(reason)).data : NULL;
}

static struct result result_of(struct arena *arena, const struct kernel *kernel, const char *id) {
    if (kernel->passed == MAYBE_NONE) {
        return (struct result){
            .id = id, .status = STATUS_SKIP, .reason = "gvtester did not run it"};
    }
    struct result result = {
        .id = id,
        .status = kernel->passed == MAYBE_FALSE ? STATUS_FAIL
                  : kernel->returned            ? STATUS_XFAIL
                                                : STATUS_PASS,
        .exited = kernel->tool_returned >= 0,
        .exit_code = kernel->tool_returned >= 0 ? kernel->tool_returned : 0,
        .signal = kernel->tool_returned < 0 ? -kernel->tool_returned : 0,
        .attempts = 1,
    };
    result.reason = explain(arena, kernel, &result);
    return result;
}

bool load_pickle_bytes(struct slice bytes, const char *path, struct recording *recording,
                       struct error *err) {
    struct arena *arena = &recording->arena;
    kernel_list kernels;
    if (!kernels_read(arena, bytes, &kernels, err)) {
        return FAIL_AT(err, "%s: not a pickle of gvtester's", path);
    }
    recording->run.id = arena_string(arena, path_name(path));
    string_list ids = choose_ids(arena, kernels);
    /* gvtester runs a test that is listed twice twice, and compares only the last. */
    struct table last = {0};
    for (size_t i = 0; i < kernels.count; i++) {
        table_put(&last, ids.items[i], &kernels.items[i]);
    }
    bool ok = true;
    for (size_t i = 0; ok && i < kernels.count; i++) {
        ok = table_get(&last, ids.items[i]) != &kernels.items[i] ||
             (recording_plan(recording, ids.items[i], "testsuite", err) &&
              recording_add_result(recording, EVENT_RESULT,
                                   result_of(arena, &kernels.items[i], ids.items[i]), err));
    }
    table_destroy(&last);
    recording_seal(recording);
    return ok;
}
