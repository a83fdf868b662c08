#include "cli/options/inherit_state.h"

#include "os/path_lookup.h"

const char *inherit_quote(struct arena *arena, given_list uses) {
    return shell_line(arena, overlay_words(arena, &(struct command_line){.options = uses}));
}

const struct option *inherit_find_twin(option_table table, const struct option *option) {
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
        const struct option *twin = is_own ? use.option : inherit_find_twin(in->table, use.option);
        if (twin) {
            use = is_own ? use : overlay_spell(in->arena, twin, use.value);
            use.is_withheld = is_withheld;
            LIST_PUSH(in->arena, &kept, use);
        }
    }
    line->options = kept;
    strings_extend(in->arena, &in->withheld, withheld);
}

bool inherit_read(struct inheritance *in, const struct run *run, enum way way,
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
                      ? inherit_quote(in->arena, overlay_uses(in->arena, line, use->option))
                      : lacking;
    }
    for (size_t i = 0; i < line->project.count; i++) {
        bool is_typed = false;
        for (size_t j = 0; j < in->typed.project.count; j++) {
            is_typed |= in->typed.project.items[j] == line->project.items[i];
        }
        if (!is_typed && strings_contain(in->withheld, line->project.items[i])) {
            lacking = arena_format(in->arena, "-- %s", shell_line(in->arena, line->project));
        }
    }
    return !lacking || FAIL(in->err,
                            "the earlier run had %s, which is not stored whole, since an address "
                            "may hold a secret; give it again as it was typed then",
                            lacking);
}

bool inherit_adopt(struct inheritance *in, struct command_line line) {
    overlay_apply(in->arena, &line, &in->typed, true);
    struct request merged = *in->request;
    if (!check_withheld(in, &line) ||
        !options_parse(in->arena, in->table, overlay_words(in->arena, &line), &merged, in->err)) {
        return false;
    }
    *in->request = merged;
    return true;
}

bool inherit_has_typed(const struct inheritance *in, size_t offset) {
    bool has = false;
    for (size_t i = 0; i < in->typed.options.count; i++) {
        has |= in->typed.options.items[i].option->offset == offset;
    }
    return has;
}

/* "last" and a random order mean something else each time. */
void inherit_pin(struct inheritance *in, const struct run *run, bool also_typed) {
    struct request *request = in->request;
    const char *baseline = earlier_run_baseline(in->arena, run);
    if (request->baseline && baseline && (also_typed || !inherit_has_typed(in, AT(baseline)))) {
        request->baseline = baseline;
    }
    if (request->shuffle.on && run->shuffled &&
        (also_typed || !inherit_has_typed(in, AT(shuffle)))) {
        request->shuffle.seed = run->seed;
    }
}

/* Only the project's file knows which of its options are paths. */
bool inherit_check_project_paths(const struct inheritance *in, string_list words,
                                 const char *folder, const char *other) {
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
