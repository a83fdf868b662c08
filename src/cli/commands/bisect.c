/* `tare bisect` */
#include "cli/command.h"
#include "drivers/bisect/journal.h"
#include "os/path_lookup.h"

static const struct option options[] = {
    {.help = "Search"},
    {"--resume", VALUE_NONE, NULL, "go on with the bisection that was cut short", option_set_flag,
     AT(bisect.resumes), TOPIC_OTHER},
};

/* GOOD is always OLD, and tare chooses the folders. */
static const size_t NOT_OF_BENCH[] = {
    AT(bench.has_commands), AT(bench.against),         AT(bench.base_tool), AT(bench.base_folder),
    AT(suites.tool),        AT(suites.tool_arguments), AT(suites.match)};

/* The steps that are done stay true when these change. */
static const size_t MAY_CHANGE[] = {AT(bisect.resumes),
                                    AT(state_dir),
                                    AT(build.jobs),
                                    AT(bench.terms.max_pairs),
                                    AT(bench.terms.max_seconds),
                                    AT(bench.terms.inconclusive_exit)};

static bool sets_any(const struct option *option, const size_t *offsets, size_t count) {
    for (size_t i = 0; option->names && i < count; i++) {
        if (option->offset == offsets[i]) {
            return true;
        }
    }
    return false;
}

static option_table all_options(struct arena *arena, string_list words) {
    (void)words;
    option_table of_bench = command_options(&COMMAND_BENCH, arena, STRINGS("--against"));
    LIST(struct option) all = {0};
    LIST_EXTEND(arena, &all, ((option_table){options, COUNT_OF(options)}));
    /* The first heading is that of what OLD is. */
    for (size_t i = 1; i < of_bench.count; i++) {
        struct option option = of_bench.items[i];
        if (option.names && option.offset == AT(build.folder)) {
            option.help = "the same as --options-from; nothing is built there";
            option.offset = AT(bench.options_from);
        }
        if (!sets_any(&option, NOT_OF_BENCH, COUNT_OF(NOT_OF_BENCH))) {
            LIST_PUSH(arena, &all, option);
        }
    }
    return (option_table){all.items, all.count};
}

/** Puts the stored bisection's words in front of those that were typed. */
static bool take_over(struct driver *driver, struct request *request, struct error *err) {
    struct arena *arena = &driver->arena;
    struct journal journal;
    if (!journal_read(arena, driver->store, &journal, err)) {
        return FAIL_AT(err, "--resume");
    }
    if (!journal.cwd) {
        return FAIL(err, "--resume: %s has no unfinished bisection", driver->store);
    }
    if (!path_is_same(journal.cwd, ".")) {
        return FAIL(err, "--resume: the bisection was begun in %s; resume it there", journal.cwd);
    }
    /* The stored ones come last, since they may end with a project's own. */
    string_list words = {0};
    strings_extend(arena, &words, request->spelling.words);
    strings_extend(arena, &words, journal.words);
    return options_parse(arena, all_options(arena, words), words, request, err);
}

static bool keep_words(struct arena *arena, struct request *request, struct error *err) {
    struct command_line line;
    string_list *kept = &request->bisect.words;
    string_list words = request->spelling.words;
    if (!options_split(arena, all_options(arena, words), words, &line, err)) {
        return false;
    }
    for (size_t i = 0; i < line.options.count; i++) {
        const struct option *option = line.options.items[i].option;
        bool is_of_reports =
            option->offset >= AT(reports) && option->offset < AT(reports) + sizeof request->reports;
        if (!is_of_reports && !sets_any(option, MAY_CHANGE, COUNT_OF(MAY_CHANGE))) {
            strings_extend(arena, kept, line.options.items[i].words);
        }
    }
    STRINGS_ADD(arena, kept, line.project.count ? "--" : NULL);
    strings_extend(arena, kept, line.project);
    return true;
}

/** Leaves SOURCE as the only operand. */
static bool take_commits(struct arena *arena, struct request *request, struct error *err) {
    string_list words = request->operands;
    bool is_range = words.count && strstr(words.items[0], "..") &&
                    (words.count == 1 || (words.count == 2 && path_exists(words.items[1])));
    size_t commits = is_range ? 1 : 2;
    if (words.count < commits || words.count > commits + 1) {
        return FAIL(err, "give two commits, GOOD and BAD, or a range such as main...HEAD; and then "
                         "the source folder, if it is not this one");
    }
    request->bisect.good = words.items[0];
    request->bisect.bad = is_range ? NULL : words.items[1];
    request->bench.against = words.items[0];
    request->operands = STRINGS_NEW(arena, words.count > commits ? words.items[commits] : ".");
    return true;
}

static bool settle(struct driver *driver, struct request *request, struct error *err) {
    bool is_bare = request->bisect.resumes && !request->operands.count;
    if (!is_bare || take_over(driver, request, err)) {
        return take_commits(&driver->arena, request, err) &&
               (!strings_contain(request->project_words, "--help") ||
                FAIL(err, "`tare run -- --help` lists a project's options")) &&
               keep_words(&driver->arena, request, err) &&
               COMMAND_BENCH.settle(driver, request, err);
    }
    return false;
}

const struct command COMMAND_BISECT = {
    .name = "bisect",
    .help = "find the first commit where a test fails or is slower",
    .usage = "Usage: tare bisect [OPTIONS] GOOD BAD [SOURCE] [-- PROJECT-OPTIONS]\n"
             "       tare bisect [OPTIONS] main...HEAD [SOURCE] [-- PROJECT-OPTIONS]\n"
             "       tare bisect --resume\n"
             "Finds the first commit after GOOD where the chosen tests fail or are slower. It\n"
             "builds outside your checkout, and exits with 1 if BAD is worse than GOOD.\n",
    .all_options = all_options,
    .tells_reports = true,
    .settle = settle,
    .drive = drive_bisect,
};
