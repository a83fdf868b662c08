/* The driver of `tare runs`. */
#include "base/path.h"
#include "base/shell.h"
#include "drivers/answer.h"
#include "drivers/drivers.h"
#include "report/terminal/view.h"
#include "store/load.h"
#include "store/log.h"
#include "store/record.h"
#include "store/store.h"

static const char *state_of(struct arena *arena, const struct run *run) {
    if (run->incomplete && log_is_live(path_join(arena, run->folder, LOG_FILE))) {
        return "running";
    }
    if (!run_is_complete(run)) {
        return "incomplete";
    }
    return run->debugged ? "debugged" : run_has_passed(run) ? "passed" : "failed";
}

static void print_run(struct screen *screen, struct arena *arena, const struct run *run,
                      const char *state) {
    screen_print(screen, INK_PLAIN, "%-22s  ", path_name(run->folder));
    screen_print(screen,
                 run_has_passed(run)    ? INK_GOOD
                 : run_is_complete(run) ? INK_BAD
                                        : INK_WARNING,
                 "%-10s", state);
    screen_print(screen, INK_PLAIN, "  %11s  %-9s  ", number_duration(run->seconds).text,
                 view_commit(run->commit, run->dirty).text);
    view_counts(screen, run);
    const char *labels[] = {"name", "bench against", "branch", "shard", "selection"};
    const char *values[] = {run->name, run->bench.sides[SIDE_OLD], run->branch, run->shard,
                            run->selection.count ? shell_line(arena, run->selection) : NULL};
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        if (values[i]) {
            screen_print(screen, INK_FAINT, "  %s: ", labels[i]);
            screen_quote(screen, values[i]);
        }
    }
    screen_print(screen, INK_PLAIN, "\n");
}

static void write_run(struct buffer *json, const struct run *run, const char *state) {
    buffer_add(json, json->data[json->length - 1] == '[' ? "\n  {" : ",\n  {");
    record_run_start(json, run);
    record_bench(json, run->bench);
    record_run_end(json, run);
    record_string(json, "state", state);
    record_summary(json, run);
    buffer_put(json, '}');
}

static bool list_runs(struct driver *driver, struct answer *answer, struct error *err) {
    const char *store = driver->store;
    string_list folders = {0};
    if (!store_list_runs(&answer->arena, store, &folders, err)) {
        return false;
    }
    if (folders.count) {
        screen_print(&answer->screen, INK_FAINT, "%-22s  %-10s  %11s  %-9s  %s\n", "RUN (UTC)",
                     "STATE", "TIME", "COMMIT", "TESTS");
    } else {
        screen_print(&answer->screen, INK_PLAIN, "No run is stored in ");
        screen_quote_message(&answer->screen, store);
    }
    buffer_format(&answer->json, "{\"format\": %d,\n \"runs\": [", RECORD_FORMAT);
    for (size_t i = 0; i < folders.count; i++) {
        struct run run;
        if (load_log_outline(&answer->arena, folders.items[i], &run, err)) {
            const char *state = state_of(&answer->arena, &run);
            print_run(&answer->screen, &answer->arena, &run, state);
            write_run(&answer->json, &run, state);
        } else {
            driver->warn(err->message);
        }
    }
    buffer_add(&answer->json, "]}\n");
    return true;
}

static bool prune_runs(struct driver *driver, struct answer *answer, size_t newest,
                       struct error *err) {
    struct pruning pruning = {0};
    bool ok = store_prune(&answer->arena, driver->store, newest, &pruning, err);
    driver_warn_all(driver, pruning.warnings);
    screen_print(&answer->screen, INK_PLAIN, "Deleted %zu run%s, and kept %zu.\n", pruning.removed,
                 number_plural(pruning.removed), pruning.kept);
    return ok;
}

bool drive_runs(struct driver *driver, const struct request *request, struct error *err) {
    struct count prune = request->history.prune;
    bool lists = !prune.is_set || request->reports.files[REPORT_JSON];
    struct answer answer;
    bool ok = answer_open(&answer, &request->reports, err) &&
              (!prune.is_set || prune_runs(driver, &answer, (size_t)prune.value, err)) &&
              (!lists || list_runs(driver, &answer, err)) && answer_give(&answer, err);
    answer_close(&answer);
    return ok;
}
