/* `tare list` */
#include "base/escape.h"
#include "base/shell.h"
#include "cli/command.h"
#include "drivers/run/session.h"
#include "os/interrupt.h"
#include "report/destination.h"
#include "store/record.h"

static const char USAGE[] =
    "Usage: tare list [OPTIONS] [PATH...] [-- PROJECT-OPTIONS]\n"
    "Prints the ids of the tests that `tare run` would run with the same options.\n"
    "With -v it adds their commands; with --json F it writes all it knows to F.\n";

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
        strings_extend(arena, &words, step->launcher);
        strings_extend(arena, &words, test_is_fixture(test) ? (string_list){0} : policy->wrapper);
        strings_extend(arena, &words, step->command);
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

static void add_test(const struct session *session, size_t position, struct arena *arena,
                     struct buffer *text) {
    const struct policy *policy = &session->settings.policy;
    const struct test *test = session->graph.tests.items[position];
    const struct step *step = first_command(test);
    buffer_add(text, position ? ",\n  {" : "\n  {");
    record_string(text, "id", test->id);
    record_strings(text, "command", command_of(arena, policy, test, step));
    record_string(text, "cwd", step->folder);
    add_environment(text, arena, step->environment);
    record_seconds(text, "timeout", test_timeout(test, policy->timeout, policy->timeout_scale));
    record_strings(text, "labels", test->labels);
    record_strings(text, "depends", graph_setups_of(&session->graph, arena, position));
    record_strings(text, "after", test_ids(arena, test->after));
    const struct wording *wording = table_get(&session->catalog.wordings, test->id);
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

static int write_json(struct session *session) {
    struct buffer text = {0};
    struct arena scratch = {0};
    buffer_format(&text, "{\"format\": %d,\n", RECORD_FORMAT);
    if (session->project) {
        add_project(&text, session->project);
    }
    buffer_add(&text, " \"tests\": [");
    for (size_t i = 0; i < session->graph.tests.count; i++) {
        add_test(session, i, &scratch, &text);
        arena_reset(&scratch);
    }
    buffer_add(&text, "]}\n");
    struct destination destination;
    struct error err;
    bool ok = destination_prepare(&destination, &scratch,
                                  session->settings.common.reports.files[REPORT_JSON], &err) &&
              destination_write(&destination, buffer_slice(&text), &err) &&
              destination_commit(&destination, &err);
    destination_close(&destination);
    arena_destroy(&scratch);
    buffer_destroy(&text);
    return ok ? EXIT_ALL_WELL : command_fail(err.message);
}

static int print_ids(struct session *session) {
    bool is_verbose = session->settings.common.reports.verbosity == VERBOSITY_VERBOSE;
    struct buffer text = {0};
    for (size_t i = 0; i < session->graph.tests.count; i++) {
        const struct test *test = session->graph.tests.items[i];
        escape_line(&text, slice_of(test->id));
        for (size_t j = 0; is_verbose && j < test->steps.count; j++) {
            const struct step *step = &test->steps.items[j];
            buffer_add(&text, step->file ? "" : "\n   ");
            shell_quote_all(&text,
                            command_of(&session->arena, &session->settings.policy, test, step));
        }
        buffer_put(&text, '\n');
        if (test->error_reason) {
            command_warn(
                arena_format(&session->arena, "%s cannot run: %s", test->id, test->error_reason));
        }
    }
    return command_print(&text);
}

static int list_session(struct session *session) {
    struct error err;
    if (!session_open(session, &err)) {
        return session_fail(session, NULL, &err);
    }
    if (interrupt_signal()) {
        return command_fail("interrupted");
    }
    return session->settings.common.reports.files[REPORT_JSON] ? write_json(session)
                                                               : print_ids(session);
}

int command_list(const char *program, string_list words) {
    return session_main((struct session){.program = program, .words = words, .is_listing = true},
                        USAGE, list_session);
}
