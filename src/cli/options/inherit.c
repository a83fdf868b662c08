#include "cli/options/inherit.h"

#include "base/text.h"
#include "drivers/run/earlier_run.h"
#include "os/path_lookup.h"

/** Whose options of one topic count. Where both do, the typed ones come last, and so win. */
enum source {
    STORED,
    TYPED,
    BOTH,
    TYPED_ELSE_STORED,
};

enum way {
    WAY_RESUME,
    WAY_RERUN,
    WAY_CONTINUE,
    WAYS,
};

static const enum source SOURCES[TOPICS][WAYS] = {
    [TOPIC_OTHER] = {BOTH, TYPED, TYPED},
    [TOPIC_SUITE] = {STORED, BOTH, BOTH},
    [TOPIC_SELECTION] = {STORED, TYPED, TYPED_ELSE_STORED},
    [TOPIC_HOW_TO_RUN] = {BOTH, BOTH, BOTH},
};

/** The request that the run had, which its log keeps as a command line. */
static bool read_stored(struct arena *arena, option_table table, const struct run *run,
                        struct request *stored, struct error *err) {
    string_list words = {run->command.items + 2, run->command.count - 2};
    *stored = (struct request){0};
    return options_parse(arena, table, words, stored, err) ||
           FAIL_AT(err, "the command line of the run %s", run->id);
}

/** Makes `request`, which was typed, one with the stored operands and the options of both. */
static bool merge(struct arena *arena, option_table table, enum way way,
                  const struct request *stored, struct request *request, struct error *err) {
    const struct spelling *typed = &request->spelling;
    string_list words = {0};
    strings_extend(arena, &words, stored->operands);
    for (enum topic topic = 0; topic < TOPICS; topic++) {
        enum source source = SOURCES[topic][way];
        if (source != TYPED && (source != TYPED_ELSE_STORED || !typed->options[topic].count)) {
            strings_extend(arena, &words, stored->spelling.options[topic]);
        }
    }
    for (enum topic topic = 0; topic < TOPICS; topic++) {
        if (SOURCES[topic][way] != STORED) {
            strings_extend(arena, &words, typed->options[topic]);
        }
    }
    string_list project = (request->project_words.count ? request : stored)->project_words;
    if (project.count || typed->has_dashes) {
        LIST_PUSH(arena, &words, "--");
        strings_extend(arena, &words, project);
    }
    struct request merged = *request;
    if (!options_parse(arena, table, words, &merged, err)) {
        return false;
    }
    *request = merged;
    return true;
}

/* The paths in its request are only good there. */
static bool check_folder(const struct run *run, struct error *err) {
    return (run->cwd && path_is_same(run->cwd, ".")) ||
           FAIL(err, "the run %s was started in %s; go there first", run->id,
                run->cwd ? run->cwd : "another folder");
}

/* Without the options that it had, a project would declare other tests than those that failed. The
 * run may be of any command, so only its "--" is looked for. */
static void restore_project_words(struct arena *arena, const struct run *run,
                                  struct request *request) {
    struct spelling *spelling = &request->spelling;
    string_list rest = run->command;
    while (rest.count && strcmp(rest.items[0], "--") != 0) {
        rest = (string_list){rest.items + 1, rest.count - 1};
    }
    if (spelling->has_dashes || request->suites.tool || !rest.count) {
        return;
    }
    string_list words = {0};
    strings_extend(arena, &words, spelling->words);
    strings_extend(arena, &words, rest);
    spelling->words = words;
    spelling->has_dashes = true;
    request->project_words = (string_list){rest.items + 1, rest.count - 1};
}

static bool rerun(struct driver *driver, option_table table, struct request *request,
                  struct error *err) {
    struct arena *arena = &driver->arena;
    struct run run;
    if (!earlier_run_to_rerun(driver, request, &run, err)) {
        return false;
    }
    if (!earlier_run_is_named(request)) {
        struct request stored;
        if (!check_folder(&run, err) || !read_stored(arena, table, &run, &stored, err)) {
            return false;
        }
        stored.project_words.count = request->spelling.has_dashes ? 0 : stored.project_words.count;
        if (!merge(arena, table, WAY_RERUN, &stored, request, err)) {
            return false;
        }
    }
    restore_project_words(arena, &run, request);
    /* The run's tests are one shard already. */
    request->shard = (struct shard){0};
    request->earlier.resume = false;
    request->earlier.folder = run.folder;
    return true;
}

static bool is_same_path(const char *typed, const char *stored) {
    return !typed || (stored && path_is_same(typed, stored));
}

static bool is_same_text(const char *typed, const char *stored) {
    return !typed || string_equal(typed, stored);
}

/** What was typed again and differs, though the results so far were made without it; or NULL. */
static const char *find_difference(const struct request *typed, const struct request *stored,
                                   const struct run *run) {
    const struct suite_options *now = &typed->suites;
    const struct suite_options *then = &stored->suites;
    if (!is_same_path(now->tool, then->tool) ||
        (now->tool_arguments.count && !strings_equal(now->tool_arguments, then->tool_arguments)) ||
        !is_same_text(now->match, then->match) ||
        !is_same_text(now->configuration, then->configuration)) {
        return "--tool, --tool-arg, --match or -C";
    }
    bool has_same_baseline = is_same_text(typed->baseline, stored->baseline) ||
                             is_same_text(typed->baseline, run->baseline);
    if (!run_is_complete(run) && (!has_same_baseline || !is_same_text(typed->name, stored->name) ||
                                  (typed->fail_on_missing && !stored->fail_on_missing))) {
        return "--baseline, --fail-on-missing or --name";
    }
    return is_same_path(typed->build.folder, stored->build.folder) &&
                   (!typed->project_words.count ||
                    strings_equal(typed->project_words, stored->project_words))
               ? NULL
               : "--build-dir, or other words after --";
}

static bool adopt(struct arena *arena, option_table table, const struct run *run,
                  struct request *request, struct error *err) {
    struct request stored;
    if (!check_folder(run, err) || !read_stored(arena, table, run, &stored, err)) {
        return false;
    }
    const char *difference = find_difference(request, &stored, run);
    return difference ? FAIL(err,
                             "--resume: the run %s had another %s; leave them out to resume it, or "
                             "--resume to start anew",
                             run->id, difference)
                      : merge(arena, table, WAY_RESUME, &stored, request, err);
}

static bool resume(struct driver *driver, option_table table, struct request *request,
                   struct error *err) {
    const char *typed_name = request->name;
    struct run run;
    if (!earlier_run_to_resume(driver, request, &run, err)) {
        return false;
    }
    bool goes_on = run.id && !run_is_complete(&run);
    if ((goes_on || (run.id && !earlier_run_is_named(request))) &&
        !adopt(&driver->arena, table, &run, request, err)) {
        return false;
    }
    if (goes_on) {
        request->earlier = (struct earlier_choice){.resume = true, .folder = run.folder};
        request->baseline = run.baseline;
        request->shuffle = (struct shuffle){run.shuffled, run.seed};
    } else {
        request->earlier.resume = false;
        /* With the old run's name, this one would silently become the baseline of later ones. */
        request->name = typed_name;
    }
    return true;
}

bool inherit_run(struct driver *driver, option_table table, struct request *request,
                 struct error *err) {
    return driver_start(driver, err) &&
           (!request->earlier.resume || resume(driver, table, request, err)) &&
           (!request->earlier.rerun_failed || rerun(driver, table, request, err));
}

static bool check_same(const char *what, const char *typed, const char *stored, struct error *err) {
    return !typed || path_is_same(typed, stored) ||
           FAIL(err, "the run's %s is %s, not %s", what, stored, typed);
}

static bool check_identity(const struct build_settings *typed, const struct build *build,
                           struct error *err) {
    bool has_group = !typed->group || (build->stamp && text_ends_with(build->stamp, typed->group));
    const char *flag = !is_same_text(typed->site, build->site)   ? "--site"
                       : !is_same_text(typed->name, build->name) ? "--build-name"
                       : has_group                               ? NULL
                                                                 : "--group";
    return !flag || FAIL(err,
                         "%s: a run keeps its site, name and group; `tare submit %s` can send it "
                         "under others",
                         flag, flag);
}

/* Paths are given in full, so that a build can be continued from anywhere. */
static bool continue_build(struct arena *arena, option_table table, const struct run *run,
                           struct request *request, struct error *err) {
    const struct build *build = &run->build;
    struct request stored;
    if (!build->source || !build->folder || !run->cwd || run->command.count < 2) {
        return FAIL(err, "%s is not a run of `tare ci`", run->id);
    }
    if (!read_stored(arena, table, run, &stored, err)) {
        return false;
    }
    const char *source =
        path_join(arena, run->cwd, stored.operands.count ? stored.operands.items[0] : ".");
    if (!check_same("source", request->operands.count ? request->operands.items[0] : NULL, source,
                    err) ||
        !check_same("build folder", request->build.folder, build->folder, err) ||
        !check_identity(&request->build, build, err)) {
        return false;
    }
    string_list *then = stored.spelling.options;
    string_list *now = request->spelling.options;
    const char *here = path_absolute(arena, ".");
    for (enum topic topic = 0; topic < TOPICS; topic++) {
        then[topic] = options_anchor(arena, table, then[topic], run->cwd);
        if (SOURCES[topic][WAY_CONTINUE] == BOTH) {
            now[topic] = options_anchor(arena, table, now[topic], here);
        }
    }
    STRINGS_ADD(arena, &then[TOPIC_SUITE], "--build-dir", build->folder);
    source = path_tidy(arena, source);
    stored.operands = (string_list){&source, 1};
    bool has_project_words = request->project_words.count > 0;
    bool has_new_options =
        now[TOPIC_SUITE].count || has_project_words || request->build.instruments.sanitizer;
    request->spelling.has_dashes = true;
    bool ok = merge(arena, table, WAY_CONTINUE, &stored, request, err);
    request->earlier.typed_in = has_project_words ? NULL : run->cwd;
    request->earlier.has_new_options = has_new_options;
    return ok;
}

bool inherit_build(struct driver *driver, option_table table, struct request *request,
                   struct error *err) {
    const struct run *run = &driver->continued.run;
    bool continues = request->earlier.continued != NULL;
    if (!continues && !request->earlier.resume) {
        return true;
    }
    bool ok =
        driver_start(driver, err) && earlier_run_to_continue(driver, request, err) &&
        ((!continues && !run->id) || continue_build(&driver->arena, table, run, request, err) ||
         FAIL_AT(err, "%s", continues ? "--continue" : "--resume"));
    request->earlier.resume = false;
    return ok;
}
