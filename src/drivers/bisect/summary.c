/* What `tare bisect` says, to people and in JSON. */
#include "drivers/bisect/job.h"
#include "report/terminal/view.h"
#include "store/record.h"

enum {
    MOST_LISTED = 20
};

const char *bisect_title(struct bisect_job *job, const char *commit) {
    const char *subject = checkout_ask(
        &job->checkout, STRINGS("log", "-1", "--no-show-signature", "--format=%s", commit, "--"),
        ERROR_IGNORED);
    return arena_format(&job->driver->arena, "%s %s", view_commit(commit, false).text,
                        screen_safe(&job->answer.screen, subject));
}

void bisect_print_step(struct bisect_job *job, const struct judged_step *judged) {
    static const enum ink inks[] = {[STEP_GOOD] = INK_GOOD,
                                    [STEP_BAD] = INK_BAD,
                                    [STEP_SKIPPED] = INK_WARNING,
                                    [STEP_INCONCLUSIVE] = INK_WARNING};
    struct screen *screen = &job->answer.screen;
    enum step_verdict verdict = judged->judgement.verdict;
    enum verbosity verbosity = job->request->reports.verbosity;
    if (verbosity == VERBOSITY_QUIET) {
        return;
    }
    screen_print(screen, inks[verdict], "%-12s ", step_verdict_name(verdict));
    screen_print(screen, INK_PLAIN, "%s", bisect_title(job, judged->step.new));
    if (judged->step.confirms) {
        screen_print(screen, INK_PLAIN, ", against its parent");
    }
    if (judged->judgement.reason) {
        screen_print(screen, INK_FAINT, "  (%s)", screen_safe(screen, judged->judgement.reason));
    }
    if (verbosity == VERBOSITY_VERBOSE && judged->step.run) {
        screen_print(screen, INK_FAINT, "  run %s", screen_safe(screen, judged->step.run));
    }
    screen_print(screen, INK_PLAIN, "\n");
}

/** None unless BAD is known to be worse, and no commit has been singled out. */
static string_list list_candidates(struct bisect_job *job) {
    struct arena *arena = &job->driver->arena;
    bool is_open =
        job->symptoms.count && job->outcome != BISECT_FOUND && job->outcome != BISECT_SPREAD;
    index_list suspects = is_open ? search_suspects(&job->range.search, arena) : (index_list){0};
    string_list ids = {0};
    for (size_t i = 0; i < suspects.count; i++) {
        LIST_PUSH(arena, &ids, job->range.ids.items[suspects.items[i]]);
    }
    return ids;
}

static string_list list_skipped(struct bisect_job *job) {
    string_list ids = {0};
    for (size_t i = 0; i < job->range.search.count; i++) {
        if (job->range.search.commits[i].mark == SEARCH_SKIPPED) {
            LIST_PUSH(&job->driver->arena, &ids, job->range.ids.items[i]);
        }
    }
    return ids;
}

static void print_commits(struct bisect_job *job, string_list ids) {
    struct screen *screen = &job->answer.screen;
    for (size_t i = 0; i < ids.count && i < MOST_LISTED; i++) {
        screen_print(screen, INK_PLAIN, "  %s\n", bisect_title(job, ids.items[i]));
    }
    if (ids.count > MOST_LISTED) {
        screen_print(screen, INK_PLAIN, "  and %zu more\n", ids.count - MOST_LISTED);
    }
}

static void print_labelled(struct screen *screen, const char *label, const char *text) {
    if (text) {
        screen_print(screen, INK_PLAIN, "  %s: %s\n", label, screen_safe(screen, text));
    }
}

static void print_suspect(struct bisect_job *job, const struct judged_step *last) {
    struct screen *screen = &job->answer.screen;
    struct arena *arena = &job->driver->arena;
    bool is_found = job->outcome == BISECT_FOUND;
    if (is_found) {
        screen_print(screen, INK_BAD, "The first bad commit is %s\n", job->suspect);
    } else {
        screen_print(screen, INK_WARNING,
                     "The loss is spread over several commits, so none is blamed.\n");
        screen_print(screen, INK_PLAIN, "It passes the threshold at\n");
    }
    print_commits(job, STRINGS(job->suspect));
    print_labelled(screen, "against its parent", last->judgement.reason);
    print_labelled(screen, "BAD against GOOD", finding_list_describe(arena, job->symptoms));
    print_labelled(screen, "it does not account for",
                   is_found ? finding_list_describe(arena, job->unexplained) : NULL);
    if (job->remark) {
        screen_print(screen, INK_PLAIN, "%s\n", job->remark);
    }
    if (job->unexplained.count && strcmp(job->suspect, job->range.bad) != 0) {
        screen_print(screen, INK_PLAIN, "To look for more, search from it as GOOD.\n");
    }
}

static void print_inconclusive(struct bisect_job *job, const struct judged_step *last,
                               string_list candidates) {
    struct screen *screen = &job->answer.screen;
    struct view_commit commit = view_commit(last->step.new, false);
    if (last->judgement.verdict != STEP_INCONCLUSIVE) {
        screen_print(screen, INK_WARNING,
                     "Inconclusive: %s could not be confirmed against its parent, so no commit is "
                     "blamed. The test may be flaky.\n",
                     commit.text);
        return;
    }
    screen_print(screen, INK_WARNING, "The step at %s is inconclusive, so no commit is blamed.\n",
                 commit.text);
    if (candidates.count > 1) {
        screen_print(screen, INK_PLAIN, "%zu commits are left, up to %s.\n", candidates.count,
                     view_commit(candidates.items[candidates.count - 1], false).text);
    }
    screen_print(screen, INK_PLAIN,
                 "Go on with `tare bisect --resume --max-pairs N`, or start anew with --metric "
                 "instructions or another --threshold.\n");
}

static void print_outcome(struct bisect_job *job, string_list candidates, size_t skipped) {
    struct screen *screen = &job->answer.screen;
    const struct judged_step *last = &job->steps.items[job->steps.count - 1];
    screen_print(screen, INK_PLAIN, "\n");
    if (job->outcome == BISECT_NOT_WORSE) {
        screen_print(screen, INK_GOOD, "BAD is not worse than GOOD, so no commit is blamed.\n");
        screen_print(screen, INK_PLAIN, "No chosen test fails, or is slower by more than %g%%.\n",
                     100 * job->request->bench.terms.threshold);
    } else if (job->outcome == BISECT_AMBIGUOUS) {
        screen_print(screen, INK_WARNING,
                     "The answer is ambiguous, because of commits that were skipped. The first bad "
                     "commit is one of these:\n");
        print_commits(job, candidates);
    } else if (job->outcome == BISECT_INCONCLUSIVE) {
        print_inconclusive(job, last, candidates);
    } else {
        print_suspect(job, last);
    }
    screen_print(screen, INK_FAINT, "%zu build%s, %zu commit%s skipped", job->builds,
                 number_plural(job->builds), skipped, number_plural(skipped));
    if (last->step.run) {
        screen_print(screen, INK_FAINT, "; the last bench: tare show %s",
                     screen_safe(screen, last->step.run));
    }
    screen_print(screen, INK_PLAIN, "\n");
}

static void write_steps(struct bisect_job *job, struct buffer *json) {
    buffer_add(json, ",\n \"steps\": [");
    for (size_t i = 0; i < job->steps.count; i++) {
        const struct judged_step *judged = &job->steps.items[i];
        buffer_add(json, i ? ",\n  {" : "\n  {");
        record_string(json, "commit", judged->step.new);
        record_string(json, "against", judged->step.old);
        record_string(json, "verdict", step_verdict_name(judged->judgement.verdict));
        record_string(json, "reason", judged->judgement.reason);
        record_string(json, "run", judged->step.run);
        buffer_put(json, '}');
    }
    buffer_put(json, ']');
}

void bisect_sum_up(struct bisect_job *job) {
    static const char *const names[] = {
        [BISECT_UNFINISHED] = "unfinished", [BISECT_FOUND] = "found",
        [BISECT_NOT_WORSE] = "not_worse",   [BISECT_SPREAD] = "spread",
        [BISECT_AMBIGUOUS] = "ambiguous",   [BISECT_INCONCLUSIVE] = "inconclusive"};
    struct buffer *json = &job->answer.json;
    string_list candidates = list_candidates(job);
    string_list skipped = list_skipped(job);
    if (job->outcome != BISECT_UNFINISHED) {
        print_outcome(job, candidates, skipped.count);
    } else if (job->journal.steps.count) {
        screen_print(&job->answer.screen, INK_PLAIN, "`tare bisect --resume` goes on from here.\n");
    }
    buffer_format(json, "{\"format\": %d", RECORD_FORMAT);
    record_string(json, "outcome", names[job->outcome]);
    record_string(json, "good", job->range.good);
    record_string(json, "bad", job->range.bad);
    record_string(json, "first_bad", job->outcome == BISECT_FOUND ? job->suspect : NULL);
    record_strings(json, "skipped", skipped);
    record_strings(json, "candidates", candidates);
    record_whole(json, "builds", job->builds);
    write_steps(job, json);
    buffer_add(json, "}\n");
}
