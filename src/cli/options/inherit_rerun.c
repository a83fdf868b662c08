/* --rerun-failed: the options of all the runs that the standing failures are in. */
#include "cli/options/inherit_state.h"
#include "drivers/run/standing_failures.h"
#include "drivers/run/test_set.h"
#include "os/path_lookup.h"

/** What a run of the tree has to say on how its failures are to be run. */
static bool read_layer(struct inheritance *in, const struct run *run, string_list suites,
                       struct command_line *line) {
    *line = (struct command_line){0};
    if (!earlier_run_has_request(run)) {
        return true;
    }
    if (!inherit_read(in, run, WAY_RERUN, line)) {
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
        inherit_check_project_paths(in, line->project, earlier_run_request(in->arena, run).cwd,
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
                        inherit_quote(arena, had),
                        inherit_quote(arena, overlay_uses(arena, newer, option)));
        }
    }
    return in->typed.has_dashes || !older->project.count ||
           !overlay_project_differs(arena, older, newer) ||
           FAIL(
               in->err,
               "--rerun-failed: some tests failed with -- %s and others with -- %s; give the words "
               "to use",
               shell_line(arena, older->project), shell_line(arena, newer->project));
}

/** The suites of `run`, as a line that has nothing else. */
static bool read_suites(struct inheritance *in, const struct run *run, struct command_line *line) {
    struct command_line stored;
    if (!inherit_read(in, run, WAY_RERUN, &stored)) {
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
                                      shell_line(in->arena, words)));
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
    if (!ok || (takes_suites && !read_suites(in, newest, &line)) || !inherit_adopt(in, line)) {
        return false;
    }
    tell_of_options(in, &line);
    for (size_t i = failures->runs.count; i-- > 0;) {
        inherit_pin(in, &failures->runs.items[i], false);
    }
    return true;
}

bool inherit_rerun(struct inheritance *in, bool is_settled) {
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
