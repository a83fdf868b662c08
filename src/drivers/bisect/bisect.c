/* The driver of `tare bisect`. */
#include "drivers/bisect/job.h"
#include "drivers/drivers.h"
#include "os/interrupt.h"
#include "os/path_lookup.h"
#include "report/reports.h"
#include "report/terminal/view.h"

static bool recall(const struct journal *journal, struct bisect_step *step) {
    for (size_t i = 0; i < journal->steps.count; i++) {
        const struct bisect_step *done = &journal->steps.items[i];
        if (strcmp(done->old, step->old) == 0 && strcmp(done->new, step->new) == 0 &&
            done->confirms == step->confirms) {
            *step = *done;
            return true;
        }
    }
    return false;
}

/* The first step asks whether anything at all is worse. */
static struct step_judgement find_symptoms(struct bisect_job *job, const struct bisect_step *step) {
    struct arena *arena = &job->driver->arena;
    finding_list unsure = finding_list_in_state(arena, step->findings, FINDING_UNSURE);
    job->symptoms = finding_list_in_state(arena, step->findings, FINDING_WORSE);
    if (!job->symptoms.count && step->obstacle) {
        return (struct step_judgement){STEP_SKIPPED, step->obstacle};
    }
    if (step->obstacle) {
        driver_warn(job->driver, "not searched for: %s", step->obstacle);
    }
    if (job->symptoms.count && unsure.count) {
        driver_warn(job->driver, "not searched for, being inconclusive in BAD: %s",
                    finding_list_describe(arena, unsure));
    }
    return step_judge(arena, step, job->symptoms.count ? job->symptoms : unsure);
}

/** Takes a step, or recalls it, and adds it to the job's. */
static bool judge(struct bisect_job *job, struct bisect_step step, enum step_verdict *verdict,
                  struct error *err) {
    struct arena *arena = &job->driver->arena;
    bool is_first = !job->steps.count;
    bool is_recalled = recall(&job->journal, &step);
    if (!is_recalled && !bisect_take_step(job, &step, err)) {
        return false;
    }
    struct judged_step judged = {step, is_first ? find_symptoms(job, &step)
                                                : step_judge(arena, &step, job->symptoms)};
    *verdict = judged.judgement.verdict;
    LIST_PUSH(arena, &job->steps, judged);
    /* What ends the search without an answer is tried anew by the next call. */
    bool is_settled =
        *verdict == STEP_BAD || (*verdict != STEP_INCONCLUSIVE && !is_first && !step.confirms);
    if (!is_recalled && is_settled) {
        LIST_PUSH(arena, &job->journal.steps, step);
    }
    if (!journal_write(arena, job->driver->store, &job->journal, err)) {
        return false;
    }
    bisect_print_step(job, &judged);
    return screen_flush(&job->answer.screen, err);
}

static bool confirm(struct bisect_job *job, size_t commit, struct error *err) {
    struct bisect_step step = {.old = job->range.parents.items[commit],
                               .new = job->range.ids.items[commit],
                               .confirms = true};
    enum step_verdict verdict;
    if (!judge(job, step, &verdict, err)) {
        return false;
    }
    step = job->steps.items[job->steps.count - 1].step;
    job->suspect = step.new;
    job->unexplained = step_unexplained(&job->driver->arena, &step, job->symptoms);
    bool measures = false;
    for (size_t i = 0; i < job->symptoms.count; i++) {
        measures |= job->symptoms.items[i].metric != NULL;
    }
    /* A failure cannot be spread: one that does not repeat is flaky. */
    job->outcome = job->unexplained.count < job->symptoms.count ? BISECT_FOUND
                   : measures && (verdict == STEP_GOOD || verdict == STEP_BAD)
                       ? BISECT_SPREAD
                       : BISECT_INCONCLUSIVE;
    return true;
}

/* The commits of a branch that forked before GOOD lack what GOOD gained since. If the search has
 * gone astray among them, the merge that brought them in is still known to be bad. */
static bool conclude(struct bisect_job *job, size_t merge, struct error *err) {
    const struct search *search = &job->range.search;
    if (search_suspects(search, &job->driver->arena).count > 1) {
        job->outcome = BISECT_AMBIGUOUS;
        return true;
    }
    if (job->range.parents.items[search->bad] && !confirm(job, search->bad, err)) {
        return false;
    }
    if (job->outcome == BISECT_FOUND || search->bad == merge) {
        return true;
    }
    job->outcome = BISECT_UNFINISHED;
    job->remark =
        "It merges a branch that forked before GOOD, in which no one commit was confirmed.";
    return confirm(job, merge, err);
}

static bool search_commits(struct bisect_job *job, struct error *err) {
    static const enum search_mark marks[] = {
        [STEP_GOOD] = SEARCH_GOOD, [STEP_BAD] = SEARCH_BAD, [STEP_SKIPPED] = SEARCH_SKIPPED};
    struct commit_range *range = &job->range;
    struct search *search = &range->search;
    size_t descendant = search->bad;
    for (size_t next; (next = search_next(search)) != SEARCH_NONE;) {
        struct bisect_step step = {.old = range->good, .new = range->ids.items[next]};
        enum step_verdict verdict;
        if (!judge(job, step, &verdict, err)) {
            return false;
        }
        if (verdict == STEP_INCONCLUSIVE) {
            job->outcome = BISECT_INCONCLUSIVE;
            return true;
        }
        search_mark(search, next, marks[verdict]);
        descendant = search->commits[search->bad].is_deferred ? descendant : search->bad;
    }
    return conclude(job, descendant, err);
}

static bool bisect(struct bisect_job *job, struct error *err) {
    struct bisect_step ends = {.old = job->range.good, .new = job->range.bad};
    enum step_verdict verdict;
    if (!judge(job, ends, &verdict, err)) {
        return false;
    }
    if (verdict == STEP_SKIPPED) {
        const struct bisect_step *step = &job->steps.items[0].step;
        return FAIL(err, "BAD (%s) cannot be compared with GOOD (%s): %s%s%s",
                    view_commit(ends.new, false).text, view_commit(ends.old, false).text,
                    step->obstacle, step->run ? "; for more: tare show " : "",
                    step->run ? step->run : "");
    }
    if (verdict != STEP_BAD) {
        job->outcome = verdict == STEP_GOOD ? BISECT_NOT_WORSE : BISECT_INCONCLUSIVE;
        return true;
    }
    return search_commits(job, err);
}

/** Goes on from the store's journal if that is of the same bisection, and else begins one. */
static bool open_journal(struct bisect_job *job, struct error *err) {
    struct driver *driver = job->driver;
    struct arena *arena = &driver->arena;
    const struct bisect_options *options = &job->request->bisect;
    struct journal own = {.cwd = path_absolute(arena, "."),
                          .words = STRINGS_NEW(arena, job->range.good, job->range.bad, job->source),
                          .build = STRINGS_NEW(arena, job->user_tree.type)};
    strings_extend(arena, &own.words, options->words);
    strings_extend(arena, &own.build, job->user_tree.defines);
    struct journal *stored = &job->journal;
    bool is_read = journal_read(arena, driver->store, stored, err);
    bool is_same = is_read && string_equal(stored->cwd, own.cwd) &&
                   strings_equal(stored->words, own.words) &&
                   strings_equal(stored->build, own.build);
    if (!is_same && options->resumes) {
        return is_read && FAIL(err, "--resume: no bisection with these commits, options and build "
                                    "settings is unfinished; leave out --resume to start anew");
    }
    if (!is_read) {
        driver_warn(driver, "%s; starting anew", err->message);
    }
    job->journal = is_same ? *stored : own;
    return journal_write(arena, driver->store, &job->journal, err);
}

static struct report_choice reports_of_bench(const struct request *request) {
    struct report_choice choice = request->reports;
    choice.files[REPORT_JSON] = NULL;
    choice.has_own_lines = true;
    return choice;
}

/* A report that cannot be written must not wait for the end of the search to say so. */
static bool open_answer(struct bisect_job *job, struct error *err) {
    struct reports reports = {0};
    bool ok = answer_open(&job->answer, &job->request->reports, err) &&
              reports_open(&reports, &job->request->reports, job->driver->store, err);
    job->answer.screen.fd = ok ? reports.context.screen.fd : job->answer.screen.fd;
    reports_close(&reports);
    return ok;
}

static bool prepare(struct bisect_job *job, struct error *err) {
    struct driver *driver = job->driver;
    const struct request *request = job->request;
    struct checkout *checkout = &job->checkout;
    if (!driver_start(driver, err) || !open_answer(job, err) ||
        !checkout_open(checkout, driver, request, job->source, err) ||
        !range_read(&job->range, checkout, request->bisect.good, request->bisect.bad, err) ||
        !checkout_take_home(checkout, driver->store, "bisect", err) ||
        !bisect_check_out(job, SIDE_NEW, job->range.bad, err)) {
        return false;
    }
    const char *path = job->trees[SIDE_NEW].path;
    return user_tree_read(&job->user_tree, driver, request, checkout,
                          checkout->file ? path_folder(&driver->arena, path) : path, err) &&
           open_journal(job, err);
}

static void print_start(struct bisect_job *job) {
    struct screen *screen = &job->answer.screen;
    size_t count = job->range.search.count;
    size_t done = job->journal.steps.count;
    if (job->request->reports.verbosity == VERBOSITY_QUIET) {
        return;
    }
    screen_print(screen, INK_PLAIN, "Searching %zu commit%s after %s\n", count,
                 number_plural(count), bisect_title(job, job->range.good));
    if (done) {
        screen_print(screen, INK_PLAIN, "Resuming, with %zu step%s done.\n", done,
                     number_plural(done));
    }
}

/** The last bench goes to the reports other than JSON. */
static void report_last_step(struct bisect_job *job) {
    struct driver *driver = job->driver;
    const char *run = job->steps.items[job->steps.count - 1].step.run;
    struct request request = {.operands = STRINGS_NEW(&driver->arena, run),
                              .reports = reports_of_bench(job->request)};
    struct error err;
    if (run && !drive_show(driver, &request, &err)) {
        driver_fail(driver, err.message);
    }
}

static void set_ending(struct bisect_job *job) {
    struct driver *driver = job->driver;
    driver->fails = job->symptoms.count > 0;
    driver->status = 0;
    if (job->outcome == BISECT_INCONCLUSIVE && !driver->fails) {
        driver->status = (int)job->request->bench.terms.inconclusive_exit;
        if (!driver->status) {
            driver_fail(driver, "it is not known whether BAD is worse than GOOD");
        }
    }
}

static void execute(struct bisect_job *job) {
    struct driver *driver = job->driver;
    struct error err;
    print_start(job);
    if (!screen_flush(&job->answer.screen, &err) || !bisect(job, &err)) {
        driver_fail(driver, err.message);
    } else {
        report_last_step(job);
    }
    bool is_over = job->outcome != BISECT_UNFINISHED && job->outcome != BISECT_INCONCLUSIVE;
    bisect_sum_up(job);
    set_ending(job);
    if (!answer_give(&job->answer, &err) ||
        (is_over && !journal_remove(&driver->arena, driver->store, &err))) {
        driver_fail(driver, err.message);
    }
    driver->signal = interrupt_signal();
}

bool drive_bisect(struct driver *driver, const struct request *request, struct error *err) {
    struct bisect_job job = {
        .driver = driver, .request = request, .source = request->operands.items[0]};
    bool ok = prepare(&job, err);
    if (ok) {
        execute(&job);
    }
    answer_close(&job.answer);
    checkout_close(&job.checkout);
    return ok;
}
