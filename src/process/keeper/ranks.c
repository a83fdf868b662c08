#include "process/keeper/ranks.h"

#include "base/number.h"
#include "base/shell.h"
#include "base/text.h"
#include "os/file.h"
#include "os/host.h"
#include "os/path_lookup.h"
#include "process/keeper/reach.h"

#include <math.h>
#include <sys/utsname.h>
#include <unistd.h>

enum {
    LONGEST_REPORT = 200
};

/* Slurm sets these anew for each step. The others reach the ranks by themselves, and may be
 * secrets, which do not belong on a command line. */
static bool is_overwritten(struct arena *arena, const char *entry) {
    const char *name = arena_copy(arena, entry, strcspn(entry, "="));
    return text_ends_with(name, "_VISIBLE_DEVICES") || text_ends_with(name, "GPU_DEVICE_ORDINAL") ||
           text_ends_with(name, "ZE_AFFINITY_MASK");
}

static void remove_folder(void *folder) {
    file_remove_tree(folder, ERROR_IGNORED);
}

static void insert_rank_wrapper(struct arena *arena, const char *self, const char *folder,
                                string_list changes, string_list by_node, size_t place,
                                string_list *arguments) {
    string_list words = {0};
    strings_extend(arena, &words, (string_list){arguments->items, place});
    strings_extend(arena, &words, STRINGS(self, RANKS_COMMAND, folder));
    for (size_t i = 0; i < changes.count; i++) {
        if (is_overwritten(arena, changes.items[i])) {
            LIST_PUSH(arena, &words, changes.items[i]);
        }
    }
    strings_extend(arena, &words, by_node);
    struct utsname host = {0};
    uname(&host);
    strings_format(arena, &words, RANKS_KEEPER "=%s %d", host.nodename, (int)getpid());
    LIST_PUSH(arena, &words, "--");
    strings_extend(arena, &words,
                   (string_list){arguments->items + place, arguments->count - place});
    LIST_PUSH(arena, &words, NULL);
    *arguments = (string_list){words.items, words.count - 1};
}

static bool has_budget_on_cost(const struct step *step) {
    for (size_t i = 0; i < step->budgets.count; i++) {
        enum metric metric = step->budgets.items[i].metric;
        if (metric == METRIC_CPU_SECONDS || metric == METRIC_PEAK_MEMORY) {
            return true;
        }
    }
    return false;
}

static string_list past_env(const struct step *step, string_list words) {
    size_t count = words.count ? step->launcher_start : 0;
    return (string_list){words.items + count, words.count - count};
}

static bool hands_work_over(string_list command) {
    return command.count && reach_of(command) >= REACH_ANYWHERE;
}

/* Only a scheduler's nodes are sure to see tare, so other launchers get wrappers only if a budget
 * must be sure of the ranks' cost. */
bool ranks_prepare(struct wrappers *wrappers, struct arena *arena, const struct job *job,
                   const struct step *step, string_list changes, string_list *arguments,
                   struct error *err) {
    string_list launcher = past_env(step, (string_list){arguments->items, step->launcher.count});
    string_list command = launcher.count ? step->command : past_env(step, step->command);
    enum reach reach = launcher.count ? reach_of(launcher) : REACH_HERE;
    bool is_scheduled = launcher.count && (job->spans_nodes || reach == REACH_SCHEDULER);
    bool must_ask = launcher.count && !is_scheduled && has_budget_on_cost(step);
    bool is_hidden = hands_work_over(job->wrapper) || hands_work_over(command);
    *wrappers = (struct wrappers){.are_elsewhere =
                                      is_scheduled || must_ask || is_hidden || reach != REACH_HERE,
                                  .may_be_here = must_ask};
    if (!(is_scheduled || (must_ask && !is_hidden)) || !job->output_name) {
        return true;
    }
    const char *self = host_own_program(arena);
    if (!self) {
        return FAIL_ERRNO(err, "cannot find tare's own program, which goes in front of each rank");
    }
    const char *name = arena_format(arena, "ranks%td", step - job->steps.items);
    char *folder = arena_string(arena, job_file(arena, job, name));
    arena_defer(arena, remove_folder, folder);
    wrappers->folder = folder;
    insert_rank_wrapper(arena, self, folder, changes, job->node_environment, step->launcher.count,
                        arguments);
    /* A run that was killed and resumed may have left the same folder. */
    return file_remove_tree(folder, err) && file_make_folders(folder, err);
}

struct report {
    struct usage usage; /**< Measured only if all the ranks have told theirs. */
    size_t started;
    size_t here; /**< Those that are below the keeper. */
    bool has_unstarted;
    bool is_uncounted; /**< The launcher did not tell the wrappers how many they are. */
};

/** Adds the figures in `text`, if it has those of one of `count` ranks. */
static bool add_rank(struct arena *arena, const char *text, size_t count, struct report *report) {
    struct usage *sum = &report->usage;
    string_list words = {0};
    struct usage rank = {0};
    uint64_t ranks = 0;
    if (!text_ends_with(text, "\n") || !shell_split(arena, text, &words, ERROR_IGNORED) ||
        words.count != 5 || !number_parse_whole(words.items[0], UINT32_MAX, &ranks) ||
        (ranks && ranks != count) || !number_parse_real(words.items[1], &rank.seconds) ||
        !number_parse_real(words.items[2], &rank.cpu_seconds) ||
        !number_parse_whole(words.items[3], INT64_MAX, &rank.peak_memory)) {
        return false;
    }
    report->here += words.items[4][0] == '1';
    report->is_uncounted |= !ranks;
    sum->seconds = fmax(sum->seconds, rank.seconds);
    sum->cpu_seconds += rank.cpu_seconds;
    sum->peak_memory += rank.peak_memory;
    return true;
}

/* A wrapper whose file is gone kills its rank. */
static struct report collect(const char *folder) {
    struct arena arena = {0};
    string_list paths = path_glob(&arena, folder, "rank-*");
    struct report report = {.usage.measured = paths.count > 0, .started = paths.count};
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        struct buffer text = {0};
        file_read_start(path, LONGEST_REPORT, &text, ERROR_IGNORED);
        report.has_unstarted |= strcmp(buffer_string(&text), RANKS_UNSTARTED) == 0;
        report.usage.measured &= add_rank(&arena, buffer_string(&text), paths.count, &report);
        buffer_destroy(&text);
        unlink(path);
    }
    arena_destroy(&arena);
    return report;
}

static void add_to_tally(struct ranks_tally *tally, const struct usage *usage) {
    struct usage *total = &tally->total;
    total->seconds += usage->seconds;
    total->cpu_seconds += usage->cpu_seconds;
    total->peak_memory =
        usage->peak_memory > total->peak_memory ? usage->peak_memory : total->peak_memory;
}

struct verdict ranks_conclude(struct ranks_tally *tally, const struct wrappers *wrappers,
                              const struct result *result, struct verdict verdict,
                              struct usage *usage) {
    struct report report = wrappers->folder ? collect(wrappers->folder) : (struct report){0};
    bool are_here = wrappers->may_be_here && report.usage.measured && report.here == report.started;
    /* A rank that did not see the run's folder has left no file. */
    report.usage.measured &= !report.is_uncounted;
    if (wrappers->are_elsewhere && !are_here) {
        *usage = report.usage.measured
                     ? report.usage
                     : (struct usage){.measured = true, .seconds = usage->seconds};
        tally->differs = true;
        tally->has_gaps |= !report.usage.measured;
    }
    add_to_tally(tally, usage);
    if (report.has_unstarted) {
        return (struct verdict){.status = STATUS_ERROR, .cause.kind = CAUSE_RANK_UNSTARTED};
    }
    if (wrappers->folder && !report.started && result->exited && result->exit_code) {
        return (struct verdict){.status = STATUS_ERROR, .cause.kind = CAUSE_LAUNCHER_FAILED};
    }
    return verdict;
}

void ranks_correct(const struct ranks_tally *tally, struct result *result) {
    if (tally->differs) {
        result->usage.seconds = tally->total.seconds;
        result->usage.cpu_seconds = tally->has_gaps ? 0 : tally->total.cpu_seconds;
        result->usage.peak_memory = tally->has_gaps ? 0 : tally->total.peak_memory;
        result->timeline.count = 0;
    }
}
