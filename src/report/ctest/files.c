#include "report/ctest/files.h"

#include "os/file.h"
#include "os/interrupt.h"
#include "os/path_lookup.h"
#include "os/text_file.h"
#include "process/keeper/launch.h"
#include "report/ctest/test_xml.h"
#include "store/store.h"

enum {
    LARGEST_COST_FILE = 256 << 20
};

static double time_of_day(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static const char *log_path(struct ctest_files *files, const char *name) {
    const char *tag = files->filing.tag;
    return arena_format(&files->arena, "%s/Testing/Temporary/Last%s%s%s%s.log", files->plan->folder,
                        name, files->filing.index, tag ? "_" : "", tag ? tag : "");
}

static void say(void *console, const char *text) {
    ctest_console_complain(console, "tare: %s", text);
}

static void stop_keeping(struct ctest_files *files, const struct error *err) {
    say(files->console, err->message);
    files->is_keeping = false;
}

static bool open_sheet(struct ctest_files *files, struct ctest_sheet *sheet, const char *name,
                       struct error *err) {
    const struct ctest_plan *plan = files->plan;
    /* As in ctest, JUnit turns compression off. */
    sheet->packs = !plan->options->client.keeps_plain && !plan->options->junit_file;
    return ctest_sheet_open(sheet, &files->dashboard, plan->tests.count,
                            arena_format(&files->arena, "%s/Testing/%s/%s%s.xml", plan->folder,
                                         files->filing.tag, name, files->filing.index),
                            err);
}

static bool open_xml(struct ctest_files *files, struct error *err) {
    const struct ctest_filing *filing = &files->filing;
    const struct ctest_plan *plan = files->plan;
    const char *junit = plan->options->junit_file;
    files->recording.run = (struct run){
        .host = store_host(&files->arena), .build = filing->build, .dashboard = filing->settings};
    files->request =
        (struct cdash_request){.site = filing->build.site ? filing->build.site : "(empty)",
                               .build_name = filing->build.name,
                               .note = say,
                               .context = files->console};
    files->analysis = (struct ctest_analysis){.plan = plan, .checker = filing->checker};
    return dashboard_open(&files->dashboard, &files->arena, &files->recording, &files->request,
                          err) &&
           (!filing->tag || open_sheet(files, &files->tests,
                                       plan->is_memcheck ? "DynamicAnalysis-Test" : "Test", err)) &&
           (!plan->is_memcheck ||
            open_sheet(files, &files->analysis.sheet, "DynamicAnalysis", err)) &&
           (!junit || !junit[0] ||
            ctest_sheet_open(&files->junit.sheet, &files->dashboard, plan->tests.count,
                             path_join(&files->arena, plan->folder, junit), err));
}

bool ctest_files_open(struct ctest_files *files, const struct ctest_plan *plan,
                      const struct ctest_filing *filing, struct ctest_console *console,
                      struct error *err) {
    *files = (struct ctest_files){.plan = plan,
                                  .console = console,
                                  .filing = *filing,
                                  .start = time_of_day(),
                                  .is_keeping = true};
    files->outcomes = ARENA_NEW(&files->arena, enum ctest_outcome, plan->tests.count);
    struct buffer costs = {0};
    if (text_read_file(filing->cost_file, LARGEST_COST_FILE, &costs, ERROR_IGNORED)) {
        ctest_costs_parse(&files->costs, buffer_slice(&costs));
    }
    buffer_destroy(&costs);
    const char *log = log_path(files, plan->is_memcheck ? "DynamicAnalysis" : "Test");
    if (!file_make_folders(path_folder(&files->arena, log), err) ||
        !last_test_open(&files->log, &files->arena, plan, log, err)) {
        stop_keeping(files, err);
    }
    return open_xml(files, err);
}

/* Thousands of tests in a row may have one program. */
static const char *find_program(struct ctest_files *files, const struct step *step) {
    const struct step *last = files->looked_up;
    const char *name = step->command.items[0];
    if (!last || strcmp(last->command.items[0], name) != 0 ||
        strcmp(last->folder, step->folder) != 0 ||
        !strings_equal(last->environment, step->environment)) {
        const char *path = launch_find_program(&files->scratch, step, step->environment, name);
        files->program = arena_string(&files->arena, path ? path : name);
        files->looked_up = step;
    }
    return files->program;
}

/* Under a checker a test takes many times as long as it does in the runs that the costs are for. */
static void add_cost(struct ctest_files *files, const struct ctest_entry *entry) {
    struct ctest_cost *cost = ctest_costs_find(&files->costs, entry->test->name);
    if (entry->verdict.outcome == CTEST_PASSED && !files->plan->is_memcheck) {
        cost->runs++;
        cost->seconds += (entry->result->usage.seconds - cost->seconds) / cost->runs;
    }
}

static bool add_final(struct ctest_files *files, const struct ctest_entry *entry,
                      struct error *err) {
    files->outcomes[entry->result->position] = entry->verdict.outcome;
    if (entry->verdict.outcome > CTEST_DISABLED) {
        LIST_PUSH(&files->arena, &files->failed, entry->test->name);
    }
    if (files->tests.dashboard) {
        test_xml_add(&files->tests, entry);
    }
    if (files->junit.sheet.dashboard) {
        ctest_junit_add(&files->junit, entry);
    }
    return !files->plan->is_memcheck || ctest_analysis_add(&files->analysis, entry, err);
}

/* ctest leaves out what it never came to. After an interrupt it writes nothing at all, and the
 * tests that had passed until then must not look like the whole run. */
static bool is_left_out(const struct ctest_files *files, const struct result *result) {
    bool has_stopped = files->plan->stops_on_failure && files->failed.count;
    return !interrupt_signal() &&
           (result->status == STATUS_NOT_RUN || (has_stopped && !result->had_slot));
}

static bool handle(void *state, const struct event *event, struct error *err) {
    struct ctest_files *files = state;
    if (event->kind == EVENT_RUN_STARTED) {
        files->start = time_of_day();
    }
    if ((event->kind != EVENT_ATTEMPT && event->kind != EVENT_RESULT) ||
        is_left_out(files, event->result)) {
        return true;
    }
    arena_reset(&files->scratch);
    struct ctest_entry entry =
        ctest_entry_of(&files->scratch, files->plan, event->result, files->start);
    if (entry.was_started || event->result->cause.kind == CAUSE_CANNOT_START) {
        entry.program = find_program(files, &entry.test->steps.items[0]);
    }
    if (files->is_keeping && !last_test_add(&files->log, &entry, err)) {
        stop_keeping(files, err);
    }
    add_cost(files, &entry);
    return event->kind == EVENT_ATTEMPT || add_final(files, &entry, err);
}

struct listener ctest_files_listen(struct ctest_files *files) {
    return (struct listener){handle, files};
}

/** Destroys `text`. As in ctest, with nothing to say the earlier file stays. */
static bool replace(struct ctest_files *files, const char *path, struct buffer *text,
                    struct error *err) {
    struct destination file = {0};
    bool ok = !text->length ||
              (destination_prepare(&file, &files->arena, path, err) &&
               destination_write(&file, buffer_slice(text), err) && destination_commit(&file, err));
    destination_close(&file);
    buffer_destroy(text);
    return ok;
}

/** "NUMBER:NAME" for each test with an outcome from `first` to `last`. */
static bool write_list(struct ctest_files *files, const char *name, enum ctest_outcome first,
                       enum ctest_outcome last, struct error *err) {
    const struct ctest_plan *plan = files->plan;
    struct buffer text = {0};
    for (size_t i = 0; i < plan->tests.count; i++) {
        if (files->outcomes[i] >= first && files->outcomes[i] <= last) {
            buffer_format(&text, "%zu:%s\n", ctest_plan_number(plan, i),
                          plan->tests.items[i]->name);
        }
    }
    return replace(files, log_path(files, name), &text, err);
}

static bool write_costs(struct ctest_files *files, struct error *err) {
    struct buffer text = {0};
    ctest_costs_format(&files->costs, files->failed, &text);
    return replace(files, files->filing.cost_file, &text, err);
}

bool ctest_files_finish(struct ctest_files *files, struct error *err) {
    struct period period = {(uint64_t)files->start, time_of_day() - files->start};
    period.seconds = period.seconds > 0 ? period.seconds : 0;
    if (files->is_keeping &&
        !(last_test_finish(&files->log, err) &&
          write_list(files, "TestsFailed", CTEST_FAILED, CTEST_NOT_RUN, err) &&
          write_list(files, "TestsDisabled", CTEST_SKIPPED, CTEST_DISABLED, err) &&
          write_costs(files, err))) {
        stop_keeping(files, err);
    }
    if (files->plan->is_memcheck) {
        ctest_analysis_print(&files->analysis, files->console);
    }
    return (!files->tests.dashboard || test_xml_finish(&files->tests, period, err)) &&
           (!files->plan->is_memcheck || ctest_analysis_finish(&files->analysis, period, err)) &&
           (!files->junit.sheet.dashboard || ctest_junit_finish(&files->junit, period, err));
}

void ctest_files_close(struct ctest_files *files) {
    last_test_close(&files->log);
    destination_close(&files->tests.file);
    destination_close(&files->analysis.sheet.file);
    destination_close(&files->junit.sheet.file);
    if (files->dashboard.arena) {
        dashboard_destroy(&files->dashboard);
    }
    ctest_costs_destroy(&files->costs);
    arena_destroy(&files->scratch);
    arena_destroy(&files->arena);
}
