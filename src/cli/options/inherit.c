#include "cli/options/inherit.h"

#include "base/shell.h"
#include "base/text.h"
#include "cli/options/overlay.h"
#include "drivers/run/earlier_run.h"
#include "drivers/run/standing_failures.h"
#include "drivers/run/test_set.h"
#include "os/path_lookup.h"
#include "report/cdash/cdash.h"
#include "report/secret.h"

struct inheritance {
    struct driver *driver;
    struct arena *arena;
    struct inherit_tables tables;
    option_table table; /**< That of the request's own command. */
    struct request *request;
    struct command_line typed;
    string_list withheld; /**< Of all the stored requests that were read. */
    struct error *err;
};

static const char *quote(struct arena *arena, string_list words) {
    struct buffer line = {0};
    shell_quote_all(&line, words);
    return buffer_finish(&line, arena);
}

static const char *quote_uses(struct arena *arena, given_list uses) {
    return quote(arena, overlay_words(arena, &(struct command_line){.options = uses}));
}

/** The row of `table` that has the name and the field of `option`, or NULL. */
static const struct option *find_twin(option_table table, const struct option *option) {
    size_t length = strcspn(option->names, " ");
    for (size_t i = 0; i < table.count; i++) {
        const struct option *row = &table.items[i];
        if (row->names && row->offset == option->offset && strcspn(row->names, " ") == length &&
            strncmp(row->names, option->names, length) == 0) {
            return row;
        }
    }
    return NULL;
}

/** Keeps the options that the request's command has too, and marks those that lack a secret. */
static void adapt(struct inheritance *in, struct command_line *line, string_list withheld,
                  bool is_own) {
    given_list kept = {0};
    for (size_t i = 0; i < line->options.count; i++) {
        struct given use = line->options.items[i];
        bool is_withheld = strings_contain(withheld, use.words.items[use.words.count - 1]);
        const struct option *twin = is_own ? use.option : find_twin(in->table, use.option);
        if (twin) {
            use = is_own ? use : overlay_spell(in->arena, twin, use.value);
            use.is_withheld = is_withheld;
            LIST_PUSH(in->arena, &kept, use);
        }
    }
    line->options = kept;
    strings_extend(in->arena, &in->withheld, withheld);
}

/** The run's request, without what was for that run alone, and good in the current folder. */
static bool read_stored(struct inheritance *in, const struct run *run, enum way way,
                        struct command_line *line) {
    struct stored_request stored = earlier_run_request(in->arena, run);
    bool is_build = run->build.folder != NULL;
    if (!options_split(in->arena, is_build ? in->tables.of_ci : in->tables.of_run, stored.words,
                       line, in->err)) {
        return FAIL_AT(in->err, "the command line of the run %s", run->id);
    }
    adapt(in, line, stored.withheld, earlier_run_is_of_command(in->request, run));
    overlay_drop_own(line, way);
    bool has_test_dir = false;
    for (size_t i = 0; i < line->options.count; i++) {
        has_test_dir |= line->options.items[i].option->offset == AT(suites.test_dirs);
    }
    if (!earlier_run_is_from_here(in->arena, run)) {
        STRINGS_ADD(in->arena, &line->operands, line->operands.count || has_test_dir ? NULL : ".");
        overlay_anchor(in->arena, line, stored.cwd);
    }
    return true;
}

/* A stored word is told from a typed one of the same spelling by its address. */
static bool check_withheld(const struct inheritance *in, const struct command_line *line) {
    const char *lacking = NULL;
    for (size_t i = 0; i < line->options.count; i++) {
        const struct given *use = &line->options.items[i];
        lacking = use->is_withheld
                      ? quote_uses(in->arena, overlay_uses(in->arena, line, use->option))
                      : lacking;
    }
    for (size_t i = 0; i < line->project.count; i++) {
        bool is_typed = false;
        for (size_t j = 0; j < in->typed.project.count; j++) {
            is_typed |= in->typed.project.items[j] == line->project.items[i];
        }
        if (!is_typed && strings_contain(in->withheld, line->project.items[i])) {
            lacking = arena_format(in->arena, "-- %s", quote(in->arena, line->project));
        }
    }
    return !lacking || FAIL(in->err,
                            "the earlier run had %s, which is not stored whole, since an address "
                            "may hold a secret; give it again as it was typed then",
                            lacking);
}

/** Makes the request that of `line` with the typed options over it. */
static bool adopt(struct inheritance *in, struct command_line line) {
    overlay_apply(in->arena, &line, &in->typed, true);
    struct request merged = *in->request;
    if (!check_withheld(in, &line) ||
        !options_parse(in->arena, in->table, overlay_words(in->arena, &line), &merged, in->err)) {
        return false;
    }
    *in->request = merged;
    return true;
}

static bool has_typed(const struct inheritance *in, size_t offset) {
    bool has = false;
    for (size_t i = 0; i < in->typed.options.count; i++) {
        has |= in->typed.options.items[i].option->offset == offset;
    }
    return has;
}

/* "last" and a random order mean something else each time. */
static void pin(struct inheritance *in, const struct run *run, bool also_typed) {
    struct request *request = in->request;
    const char *baseline = earlier_run_baseline(in->arena, run);
    if (request->baseline && baseline && (also_typed || !has_typed(in, AT(baseline)))) {
        request->baseline = baseline;
    }
    if (request->shuffle.on && run->shuffled && (also_typed || !has_typed(in, AT(shuffle)))) {
        request->shuffle.seed = run->seed;
    }
}

/** What was typed, and is not what the run's results so far were made with; or NULL. */
static const char *find_difference(const struct inheritance *in, const struct run *run,
                                   const struct command_line *stored) {
    struct arena *arena = in->arena;
    for (size_t i = 0; i < in->typed.options.count; i++) {
        const struct given *use = &in->typed.options.items[i];
        const struct option *option = use->option;
        bool names_baseline =
            option->offset == AT(baseline) && string_equal(use->value, run->baseline);
        if (!overlay_may_change(option) && option->offset != AT(suites.test_dirs) &&
            !names_baseline && overlay_differs(arena, stored, &in->typed, option)) {
            given_list had = overlay_uses(arena, stored, option);
            return arena_format(arena, "%s%s, and this one has %s", had.count ? "" : "no ",
                                had.count ? quote_uses(arena, had)
                                          : option_words(arena, option->names).items[0],
                                quote_uses(arena, overlay_uses(arena, &in->typed, option)));
        }
    }
    return overlay_project_differs(arena, stored, &in->typed)
               ? arena_format(arena, "other words after --: %s",
                              stored->project.count ? quote(arena, stored->project) : "none")
               : NULL;
}

/** The name of a typed option that the run's build was not made with, or NULL. */
static const char *find_build_option(const struct inheritance *in,
                                     const struct command_line *stored) {
    static const size_t fields[] = {AT(build.targets),     AT(build.build_preset),
                                    AT(build.type),        AT(suites.configuration),
                                    AT(build.most_errors), AT(build.most_warnings)};
    for (size_t i = 0; i < in->typed.options.count; i++) {
        const struct option *option = in->typed.options.items[i].option;
        for (size_t j = 0; j < COUNT_OF(fields); j++) {
            if (option->offset == fields[j] &&
                overlay_differs(in->arena, stored, &in->typed, option)) {
                return option_words(in->arena, option->names).items[0];
            }
        }
    }
    return NULL;
}

static bool refuse_difference(const struct inheritance *in, const struct run *run,
                              const char *difference) {
    return !difference || FAIL(in->err,
                               "--resume: the run %s had %s; leave that out to resume it, or "
                               "--resume to start anew",
                               run->id, difference);
}

/* Only the project's file knows which of its options are paths. */
static bool check_project_paths(const struct inheritance *in, string_list words, const char *folder,
                                const char *other) {
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        const char *value = word[0] == '-' ? text_after(word, "=") : word;
        if (value && value[0] && value[0] != '/' &&
            path_exists(path_join(in->arena, folder, value))) {
            return FAIL(in->err,
                        "\"%s\", after --, may be a path from %s, and other options were typed in "
                        "%s; go there first, or give all that follows -- again, with whole paths",
                        word, folder, other);
        }
    }
    return true;
}

/* --rerun-failed */

/** What a run of the tree has to say on how its failures are to be run. */
static bool read_layer(struct inheritance *in, const struct run *run, string_list suites,
                       struct command_line *line) {
    *line = (struct command_line){0};
    if (!earlier_run_has_request(run)) {
        return true;
    }
    if (!read_stored(in, run, WAY_RERUN, line)) {
        return false;
    }
    overlay_drop_topic(line, TOPIC_SELECTION);
    overlay_drop_field(line, AT(suites.test_dirs));
    if (!earlier_run_is_of_command(in->request, run) && !strings_equal(suites, run->suites)) {
        overlay_drop_topic(line, TOPIC_SUITE);
        line->project.count = 0;
    }
    line->has_dashes = line->project.count > 0;
    if (earlier_run_is_from_here(in->arena, run) ||
        check_project_paths(in, line->project, earlier_run_request(in->arena, run).cwd,
                            path_absolute(in->arena, "."))) {
        return true;
    }
    line->project.count = 0;
    return in->typed.has_dashes;
}

/* One run cannot give each test the value that it failed with. */
static bool check_agreement(const struct inheritance *in, const struct command_line *older,
                            const struct command_line *newer) {
    struct arena *arena = in->arena;
    for (size_t i = 0; i < older->options.count; i++) {
        const struct option *option = older->options.items[i].option;
        given_list had = overlay_uses(arena, older, option);
        if (option->topic != TOPIC_OTHER && !overlay_may_change(option) &&
            !overlay_uses(arena, &in->typed, option).count &&
            overlay_differs(arena, older, newer, option) &&
            overlay_differs(arena, newer, older, option)) {
            return FAIL(in->err,
                        "--rerun-failed: some tests failed with %s and others with %s; give the "
                        "one to use",
                        quote_uses(arena, had),
                        quote_uses(arena, overlay_uses(arena, newer, option)));
        }
    }
    return in->typed.has_dashes || !older->project.count ||
           !overlay_project_differs(arena, older, newer) ||
           FAIL(
               in->err,
               "--rerun-failed: some tests failed with -- %s and others with -- %s; give the words "
               "to use",
               quote(arena, older->project), quote(arena, newer->project));
}

/** The suites of `run`, as a line that has nothing else. */
static bool read_suites(struct inheritance *in, const struct run *run, struct command_line *line) {
    struct command_line stored;
    if (!read_stored(in, run, WAY_RERUN, &stored)) {
        return false;
    }
    line->operands = stored.operands;
    for (size_t i = 0; i < stored.options.count; i++) {
        const struct given *use = &stored.options.items[i];
        STRINGS_ADD(in->arena, &line->operands,
                    use->option->offset == AT(suites.test_dirs) ? use->value : NULL);
    }
    return true;
}

static void tell_of_options(const struct inheritance *in, const struct command_line *line) {
    struct command_line taken = {.project =
                                     in->typed.has_dashes ? (string_list){0} : line->project};
    for (size_t i = 0; i < line->options.count; i++) {
        const struct option *option = line->options.items[i].option;
        if (!overlay_uses(in->arena, &in->typed, option).count) {
            LIST_PUSH(in->arena, &taken.options, line->options.items[i]);
        }
    }
    string_list words = overlay_words(in->arena, &taken);
    if (words.count) {
        in->driver->tell(arena_format(in->arena, "--rerun-failed: as when they failed, with %s",
                                      quote(in->arena, words)));
    }
}

static bool adopt_failed(struct inheritance *in, const struct standing_failures *failures) {
    const struct run *newest = &failures->newest;
    bool is_own = earlier_run_is_of_command(in->request, newest);
    bool takes_suites = is_own && !earlier_run_is_named(in->request);
    string_list suites = takes_suites ? newest->suites : test_set_suites(in->arena, in->request);
    bool has_own = false;
    for (size_t i = 0; i < failures->runs.count; i++) {
        has_own |= earlier_run_is_of_command(in->request, &failures->runs.items[i]);
    }
    struct command_line line = {0};
    bool ok = has_own || !is_own || read_layer(in, newest, suites, &line);
    for (size_t i = failures->runs.count; ok && i-- > 0;) {
        struct command_line layer;
        ok = read_layer(in, &failures->runs.items[i], suites, &layer) &&
             check_agreement(in, &line, &layer);
        overlay_apply(in->arena, &line, &layer, false);
    }
    line.operands = in->typed.operands;
    overlay_drop_field(&in->typed, AT(shard));
    if (!ok || (takes_suites && !read_suites(in, newest, &line)) || !adopt(in, line)) {
        return false;
    }
    tell_of_options(in, &line);
    for (size_t i = failures->runs.count; i-- > 0;) {
        pin(in, &failures->runs.items[i], false);
    }
    return true;
}

/** `is_settled` if the request is that of a stored run already. */
static bool rerun(struct inheritance *in, bool is_settled) {
    struct standing_failures failures;
    if (!standing_failures_find(in->driver, in->request, &failures, in->err) ||
        (!is_settled && !earlier_run_check_failed(failures.ids, failures.newest.id, in->err)) ||
        (!is_settled && !adopt_failed(in, &failures))) {
        return false;
    }
    struct earlier_choice *earlier = &in->request->earlier;
    earlier->resume = false;
    earlier->newest = failures.newest.id;
    earlier->failed = failures.ids;
    earlier->listed = failures.listed;
    return true;
}

/* `tare ci --continue` and `tare ci --resume` */

static bool check_same(const char *what, const char *typed, const char *stored, struct error *err) {
    return !typed || path_is_same(typed, stored) ||
           FAIL(err, "the run's %s is %s, not %s", what, stored, typed);
}

static bool is_same_text(const char *typed, const char *stored) {
    return !typed || string_equal(typed, stored);
}

static bool check_identity(const struct build_settings *typed, const struct build *build,
                           struct error *err) {
    bool has_group =
        !typed->group || (build->stamp && cdash_stamp_has_group(build->stamp, typed->group));
    const char *flag = !is_same_text(typed->site, build->site)   ? "--site"
                       : !is_same_text(typed->name, build->name) ? "--build-name"
                       : has_group                               ? NULL
                                                                 : "--group";
    return !flag || FAIL(err,
                         "%s: a run keeps its site, name and group; `tare submit %s` can send it "
                         "under others",
                         flag, flag);
}

static bool read_build(struct inheritance *in, const struct run *run, enum way way,
                       struct command_line *stored) {
    const struct request *request = in->request;
    if (!run->build.source || !run->build.folder || !earlier_run_has_request(run)) {
        return FAIL(in->err, "%s is not a run of `tare ci`", run->id);
    }
    if (!read_stored(in, run, way, stored)) {
        return false;
    }
    const struct option folder = {.names = "--build-dir", .offset = AT(build.folder)};
    overlay_drop_field(stored, folder.offset);
    LIST_PUSH(in->arena, &stored->options,
              overlay_spell(in->arena, find_twin(in->table, &folder), run->build.folder));
    return check_same("source", request->operands.count ? request->operands.items[0] : NULL,
                      stored->operands.count ? stored->operands.items[0] : ".", in->err) &&
           check_same("build folder", request->build.folder, run->build.folder, in->err) &&
           check_identity(&request->build, &run->build, in->err);
}

/* From another folder, the project's words are read where they were typed, so all else must be
 * good there too. */
static bool go_on_with_build(struct inheritance *in, const struct run *run, enum way way) {
    struct arena *arena = in->arena;
    struct command_line stored;
    if (!read_build(in, run, way, &stored)) {
        return FAIL_AT(in->err, "%s", way == WAY_RESUME ? "--resume" : "--continue");
    }
    const struct spelling *typed = &in->request->spelling;
    const char *difference = find_difference(in, run, &stored);
    const char *build_option = find_build_option(in, &stored);
    bool has_new_options = typed->options[TOPIC_SUITE].count || in->typed.project.count ||
                           has_typed(in, AT(build.instruments.sanitizer));
    if (way == WAY_CONTINUE && typed->options[TOPIC_SELECTION].count) {
        overlay_drop_topic(&stored, TOPIC_SELECTION);
    }
    const char *here = path_absolute(arena, ".");
    const char *there = stored.project.count && !earlier_run_is_from_here(arena, run)
                            ? earlier_run_request(arena, run).cwd
                            : NULL;
    if (there) {
        overlay_anchor(arena, &in->typed, here);
    }
    in->typed.has_dashes = in->typed.project.count > 0;
    if ((way == WAY_RESUME && !refuse_difference(in, run, difference)) ||
        (there && !check_project_paths(in, in->typed.project, here, there)) || !adopt(in, stored)) {
        return false;
    }
    pin(in, run, way == WAY_RESUME || !difference);
    struct earlier_choice *earlier = &in->request->earlier;
    earlier->resume = false;
    earlier->finishes = way == WAY_RESUME;
    earlier->differs = difference != NULL;
    earlier->build_option = build_option;
    earlier->typed_in = there;
    earlier->has_new_options = has_new_options && difference;
    return !earlier->rerun_failed || rerun(in, true);
}

/* --resume */

static bool check_folder(const struct inheritance *in, const struct run *run) {
    return earlier_run_is_from_here(in->arena, run) ||
           FAIL(in->err, "the run %s was started in %s; go there first", run->id,
                run->cwd ? run->cwd : "another folder");
}

static bool go_on_with_run(struct inheritance *in, const struct run *run) {
    struct command_line stored;
    if (!check_folder(in, run) || !read_stored(in, run, WAY_RESUME, &stored) ||
        !refuse_difference(in, run, find_difference(in, run, &stored))) {
        return false;
    }
    overlay_drop_field(&in->typed, AT(suites.test_dirs));
    in->typed.has_dashes = in->typed.project.count > 0;
    if (!adopt(in, stored)) {
        return false;
    }
    pin(in, run, true);
    in->request->earlier = (struct earlier_choice){.resume = true, .folder = run->folder};
    return true;
}

/* A job that says what to build means that, whatever was built before. */
static bool says_what_to_run(const struct inheritance *in) {
    bool says = in->typed.project.count > 0;
    for (size_t i = 0; i < in->typed.options.count; i++) {
        says |= !overlay_may_change(in->typed.options.items[i].option);
    }
    return earlier_run_is_named(in->request) || (says && earlier_run_wants_build(in->request));
}

static bool start_anew(struct inheritance *in, const struct run *run) {
    struct command_line stored;
    bool repeats = run->id && !says_what_to_run(in);
    if (repeats && !(check_folder(in, run) && read_stored(in, run, WAY_REPEAT, &stored))) {
        return false;
    }
    /* A job that says no more than `tare ci` means all the tests. */
    if (repeats && run->build.folder) {
        overlay_drop_topic(&stored, TOPIC_SELECTION);
        overlay_drop_field(&stored, AT(shard));
    }
    if (repeats && !adopt(in, stored)) {
        return false;
    }
    in->request->earlier.resume = false;
    return !in->request->earlier.rerun_failed || rerun(in, repeats);
}

static bool resume(struct inheritance *in) {
    struct run run;
    if (!earlier_run_to_resume(in->driver, in->request, &run, in->err)) {
        return false;
    }
    if (!run.id || run_is_complete(&run)) {
        return start_anew(in, &run);
    }
    return earlier_run_wants_build(in->request)
               ? earlier_run_to_continue(in->driver, run.folder, in->err) &&
                     go_on_with_build(in, &in->driver->continued.run, WAY_RESUME)
               : go_on_with_run(in, &run);
}

bool inherit_is_asked(const struct request *request) {
    const struct earlier_choice *earlier = &request->earlier;
    return earlier->continued || earlier->resume || earlier->rerun_failed;
}

bool inherit_request(struct driver *driver, struct inherit_tables tables, struct request *request,
                     struct error *err) {
    struct inheritance in = {
        .driver = driver,
        .arena = &driver->arena,
        .tables = tables,
        .table = earlier_run_wants_build(request) ? tables.of_ci : tables.of_run,
        .request = request,
        .err = err,
    };
    if (!driver_start(driver, err) ||
        !options_split(in.arena, in.table, request->spelling.words, &in.typed, err)) {
        return false;
    }
    if (request->earlier.continued) {
        return (earlier_run_to_continue(driver, request->earlier.continued, err) ||
                FAIL_AT(err, "--continue")) &&
               go_on_with_build(&in, &driver->continued.run, WAY_CONTINUE);
    }
    return request->earlier.resume ? resume(&in) : rerun(&in, false);
}
