/* --resume and --continue: going on with one stored run, under the options that it had. */
#include "cli/options/inherit_state.h"
#include "os/path_lookup.h"
#include "report/cdash/cdash.h"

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
                                had.count ? inherit_quote(arena, had)
                                          : option_words(arena, option->names).items[0],
                                inherit_quote(arena, overlay_uses(arena, &in->typed, option)));
        }
    }
    return overlay_project_differs(arena, stored, &in->typed)
               ? arena_format(arena, "other words after --: %s",
                              stored->project.count ? shell_line(arena, stored->project) : "none")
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
    if (!inherit_read(in, run, way, stored)) {
        return false;
    }
    const struct option folder = {.names = "--build-dir", .offset = AT(build.folder)};
    overlay_drop_field(stored, folder.offset);
    LIST_PUSH(in->arena, &stored->options,
              overlay_spell(in->arena, inherit_find_twin(in->table, &folder), run->build.folder));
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
                           inherit_has_typed(in, AT(build.instruments.sanitizer));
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
        (there && !inherit_check_project_paths(in, in->typed.project, here, there)) ||
        !inherit_adopt(in, stored)) {
        return false;
    }
    inherit_pin(in, run, way == WAY_RESUME || !difference);
    struct earlier_choice *earlier = &in->request->earlier;
    earlier->resume = false;
    earlier->finishes = way == WAY_RESUME;
    earlier->differs = difference != NULL;
    earlier->build_option = build_option;
    earlier->typed_in = there;
    earlier->has_new_options = has_new_options && difference;
    return !earlier->rerun_failed || inherit_rerun(in, true);
}

/* --resume */

static bool check_folder(const struct inheritance *in, const struct run *run) {
    return earlier_run_is_from_here(in->arena, run) ||
           FAIL(in->err, "the run %s was started in %s; go there first", run->id,
                run->cwd ? run->cwd : "another folder");
}

static bool go_on_with_run(struct inheritance *in, const struct run *run) {
    struct command_line stored;
    if (!check_folder(in, run) || !inherit_read(in, run, WAY_RESUME, &stored) ||
        !refuse_difference(in, run, find_difference(in, run, &stored))) {
        return false;
    }
    overlay_drop_field(&in->typed, AT(suites.test_dirs));
    in->typed.has_dashes = in->typed.project.count > 0;
    if (!inherit_adopt(in, stored)) {
        return false;
    }
    inherit_pin(in, run, true);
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
    if (repeats && !(check_folder(in, run) && inherit_read(in, run, WAY_REPEAT, &stored))) {
        return false;
    }
    /* A job that says no more than `tare ci` means all the tests. */
    if (repeats && run->build.folder) {
        overlay_drop_topic(&stored, TOPIC_SELECTION);
        overlay_drop_field(&stored, AT(shard));
    }
    if (repeats && !inherit_adopt(in, stored)) {
        return false;
    }
    in->request->earlier.resume = false;
    return !in->request->earlier.rerun_failed || inherit_rerun(in, repeats);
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
    return request->earlier.resume ? resume(&in) : inherit_rerun(&in, false);
}
