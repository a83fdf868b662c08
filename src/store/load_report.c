#include "base/path.h"
#include "store/load.h"
#include "store/record_reader.h"

static bool read_test(const json_t *object, struct recording *recording, struct error *err) {
    struct record_reader reader = record_reader_for(&recording->arena, object, err);
    struct result result;
    record_read_result(&reader, recording->with_output, &result);
    if (!reader.ok || !recording_plan(recording, result.id, result.suite, err)) {
        return false;
    }
    const json_t *attempts = json_object_get(object, "earlier_attempts");
    for (size_t i = 0; i < json_array_size(attempts); i++) {
        struct result attempt;
        reader = record_reader_for(&recording->arena, json_array_get(attempts, i), err);
        record_read_result(&reader, recording->with_output, &attempt);
        attempt.id = result.id;
        if (!reader.ok || !recording_add_result(recording, EVENT_ATTEMPT, attempt, err)) {
            return FAIL_AT(err, "earlier_attempts[%zu]", i);
        }
    }
    return recording_add_result(recording, EVENT_RESULT, result, err);
}

/** Reads those that come before the tests, or the others. */
static bool read_stages(const json_t *stages, bool early, struct recording *recording,
                        struct error *err) {
    for (size_t i = 0; i < json_array_size(stages); i++) {
        struct record_reader reader =
            record_reader_for(&recording->arena, json_array_get(stages, i), err);
        const struct stage *stage = record_read_stage(&reader);
        if (!reader.ok) {
            return FAIL_AT(err, "stages[%zu]", i);
        }
        if ((stage->kind < STAGE_TEST) == early) {
            recording_add_stage(recording, stage);
        }
    }
    return true;
}

static bool read_comparisons(const json_t *comparisons, struct recording *recording,
                             struct error *err) {
    for (size_t i = 0; i < json_array_size(comparisons); i++) {
        struct record_reader reader =
            record_reader_for(&recording->arena, json_array_get(comparisons, i), err);
        const struct comparison *comparison = record_read_comparison(&reader);
        if (!reader.ok) {
            return FAIL_AT(err, "comparisons[%zu]", i);
        }
        recording_add_comparison(recording, comparison);
    }
    return true;
}

static bool read_report(const json_t *root, struct recording *recording, struct error *err) {
    struct record_reader reader = record_reader_for(&recording->arena, root, err);
    record_read_format(&reader);
    const json_t *run = json_object_get(root, "run");
    const json_t *tests = json_object_get(root, "tests");
    if (reader.ok && run) {
        reader = record_reader_for(&recording->arena, run, err);
        record_read_run_start(&reader, &recording->run);
        record_read_run_end(&reader, &recording->run);
    }
    if (!reader.ok ||
        !(json_is_array(tests) ||
          FAIL(err, "it has no array \"tests\"; is it what `tare run --json` wrote?"))) {
        return false;
    }
    if (!run && json_object_get(json_array_get(tests, 0), "depends")) {
        return FAIL(err, "it is what `tare list --json` wrote, which holds no results");
    }
    const json_t *stages = json_object_get(root, "stages");
    if (!read_stages(stages, true, recording, err) ||
        !read_comparisons(json_object_get(root, "comparisons"), recording, err)) {
        return false;
    }
    for (size_t i = 0; i < json_array_size(tests); i++) {
        if (!read_test(json_array_get(tests, i), recording, err)) {
            return FAIL_AT(err, "tests[%zu]", i);
        }
    }
    for (size_t i = 0; i < recording->run.problems.count; i++) {
        recording_add_text(recording, EVENT_PROBLEM, recording->run.problems.items[i]);
    }
    bool ok = read_stages(stages, false, recording, err);
    recording_seal(recording);
    return ok;
}

bool load_report_text(struct slice text, const char *path, struct recording *recording,
                      struct error *err) {
    json_error_t syntax;
    json_t *root = record_parse(text, &syntax);
    if (!root) {
        return FAIL(err, "%s:%d: not a JSON report, a log or a pickle: %s", path,
                    syntax.line > 0 ? syntax.line : 1, syntax.text);
    }
    recording->run.id = arena_string(&recording->arena, path_name(path));
    bool ok = read_report(root, recording, err) || FAIL_AT(err, "%s", path);
    json_decref(root);
    return ok;
}
