/* The driver of `tare list`. */
#include "base/escape.h"
#include "base/shell.h"
#include "drivers/answer.h"
#include "drivers/drivers.h"
#include "drivers/run/test_set.h"
#include "os/interrupt.h"
#include "store/load.h"
#include "store/record.h"

/** The first step that runs something; an empty one if none does. */
static const struct step *first_command(const struct test *test) {
    static const struct step none;
    for (size_t i = 0; i < test->steps.count; i++) {
        if (!test->steps.items[i].file) {
            return &test->steps.items[i];
        }
    }
    return &none;
}

static string_list command_of(struct arena *arena, const struct policy *policy,
                              const struct test *test, const struct step *step) {
    string_list words = {0};
    if (step->command.count) {
        struct step split = step_split(*step);
        strings_extend(arena, &words, split.launcher);
        strings_extend(arena, &words, test_is_fixture(test) ? (string_list){0} : policy->wrapper);
        strings_extend(arena, &words, split.command);
    }
    return words;
}

static void add_environment(struct buffer *text, struct arena *arena, string_list changes) {
    string_list environment = environment_settle(arena, changes);
    record_key(text, "env");
    buffer_put(text, '{');
    const char *separator = "";
    for (size_t i = 0; i < environment.count; i++) {
        const char *entry = environment.items[i];
        size_t length = strcspn(entry, "=");
        buffer_add(text, separator);
        escape_json(text, (struct slice){entry, length});
        buffer_add(text, entry[length] ? ": " : ": null");
        if (entry[length]) {
            escape_json(text, slice_of(entry + length + 1));
        }
        separator = ", ";
    }
    buffer_put(text, '}');
}

/** A scenario may run several commands; "command" is only the first. */
static void add_scenario(struct buffer *text, const struct test *test,
                         const struct wording *wording) {
    record_string(text, "name", wording->name);
    record_strings(text, "steps", wording->steps);
    record_key(text, "commands");
    buffer_put(text, '[');
    const char *separator = "";
    for (size_t i = 0; i < test->steps.count; i++) {
        string_list words = test->steps.items[i].command;
        for (size_t j = 0; j < words.count; j++) {
            buffer_format(text, "%s%s", j ? ", " : separator, j ? "" : "[");
            escape_json(text, slice_of(words.items[j]));
            separator = ", ";
        }
        buffer_add(text, words.count ? "]" : "");
    }
    buffer_put(text, ']');
}

static void add_test(const struct test_set *tests, const struct policy *policy, size_t position,
                     struct arena *arena, struct buffer *text) {
    const struct test *test = tests->graph.tests.items[position];
    const struct step *step = first_command(test);
    buffer_add(text, position ? ",\n  {" : "\n  {");
    record_string(text, "id", test->id);
    record_strings(text, "command", command_of(arena, policy, test, step));
    record_string(text, "cwd", step->folder);
    add_environment(text, arena, step->environment);
    record_seconds(text, "timeout", test_timeout(test, policy->timeout, policy->timeout_scale));
    record_strings(text, "labels", test->labels);
    record_strings(text, "depends", graph_setups_of(&tests->graph, arena, position));
    record_strings(text, "after", test_ids(arena, test->after));
    const struct wording *wording = table_get(&tests->catalog.wordings, test->id);
    if (wording) {
        add_scenario(text, test, wording);
    }
    record_string(text, "skip", test->skip_reason);
    record_string(text, "error", test->error_reason);
    buffer_put(text, '}');
}

static void add_project(struct buffer *text, const struct project *project) {
    buffer_add(text, " \"build_name\": ");
    escape_json(text, slice_of(project->settings.name));
    buffer_add(text, ",\n \"defines\": {");
    for (size_t i = 0; i < project->defines.count; i++) {
        const char *define = project->defines.items[i];
        buffer_add(text, i ? ",\n  " : "\n  ");
        escape_json(text, (struct slice){define, strcspn(define, ":=")});
        buffer_add(text, ": ");
        escape_json(text, slice_of(strchr(define, '=') + 1));
    }
    buffer_add(text, "},\n");
}

static bool write_json(const struct test_set *tests, const struct request *request,
                       struct error *err) {
    struct answer answer;
    struct arena scratch = {0};
    bool ok = answer_open(&answer, &request->reports, err);
    buffer_format(&answer.json, "{\"format\": %d,\n", RECORD_FORMAT);
    if (tests->project) {
        add_project(&answer.json, tests->project);
    }
    buffer_add(&answer.json, " \"tests\": [");
    for (size_t i = 0; i < tests->graph.tests.count; i++) {
        add_test(tests, &request->policy, i, &scratch, &answer.json);
        arena_reset(&scratch);
    }
    buffer_add(&answer.json, "]}\n");
    ok = ok && answer_give(&answer, err);
    answer_close(&answer);
    arena_destroy(&scratch);
    return ok;
}

static void write_ids(const struct test_set *tests, const struct request *request,
                      struct driver *driver) {
    bool is_verbose = request->reports.verbosity == VERBOSITY_VERBOSE;
    struct buffer *text = &driver->text;
    for (size_t i = 0; i < tests->graph.tests.count; i++) {
        const struct test *test = tests->graph.tests.items[i];
        escape_line(text, slice_of(test->id));
        for (size_t j = 0; is_verbose && j < test->steps.count; j++) {
            const struct step *step = &test->steps.items[j];
            buffer_add(text, step->file ? "" : "\n   ");
            shell_quote_all(text, command_of(&driver->arena, &request->policy, test, step));
        }
        buffer_put(text, '\n');
        if (test->error_reason) {
            driver_warn(driver, "%s cannot run: %s", test->id, test->error_reason);
        }
    }
}

bool drive_list(struct driver *driver, const struct request *request, struct error *err) {
    struct test_set tests = {.is_only_listed = true};
    struct recording resumed = {0};
    bool resumes = request->earlier.resume;
    bool ok = (!resumes || load_log(request->earlier.folder, &resumed, err)) &&
              test_set_choose(&tests, driver, request, resumes ? &resumed : NULL, err) &&
              (!interrupt_signal() || FAIL(err, "interrupted"));
    if (ok && request->reports.files[REPORT_JSON]) {
        ok = write_json(&tests, request, err);
    } else if (ok) {
        write_ids(&tests, request, driver);
    }
    ok = ok || test_set_give_help(driver, tests.project);
    test_set_destroy(&tests);
    recording_destroy(&resumed);
    return ok;
}
