/* `tare ci` */
#include "base/suggest.h"
#include "cli/commands/run.h"
#include "os/path_lookup.h"

#include <limits.h>
#include <strings.h>

static bool add_stage(const struct option_use *use, const char *name) {
    static const enum stage_kind kinds[] = {STAGE_UPDATE, STAGE_CONFIGURE, STAGE_BUILD,
                                            STAGE_TEST,   STAGE_COVERAGE,  STAGE_SUBMIT};
    struct stage_choice *choice = use->field;
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (strcasecmp(name, stage_kind_name(kinds[i])) == 0) {
            choice->is_set = choice->has[kinds[i]] = true;
            return true;
        }
        suggest_offer(&suggestion, stage_kind_name(kinds[i]));
    }
    return FAIL(use->err, "\"%s\" is not a stage%s", name,
                suggest_hint(use->arena, &suggestion,
                             "; they are update, configure, build, test, coverage and submit"));
}

static bool add_stages(const struct option_use *use) {
    string_list names = strings_split(use->arena, use->value, ", ");
    bool ok = true;
    for (size_t i = 0; ok && i < names.count; i++) {
        ok = (i && !names.items[i][0]) || add_stage(use, names.items[i]);
    }
    return ok;
}

static bool set_submission(const struct option_use *use) {
    use->request->ci.submits = true;
    option_set_text(use);
    return !use->value || use->value[0] || FAIL(use->err, "the address is empty");
}

static bool set_positive(const struct option_use *use) {
    uint64_t count = 0;
    bool ok = number_parse_whole(use->value, INT_MAX, &count) && count > 0;
    *(unsigned *)use->field = (unsigned)count;
    return ok || FAIL(use->err, "\"%s\" is not a whole number from 1 up", use->value);
}

static bool set_percentage(const struct option_use *use) {
    double *percent = use->field;
    size_t length = strlen(use->value);
    const char *number =
        arena_copy(use->arena, use->value, length - (length && use->value[length - 1] == '%'));
    return (number_parse_real(number, percent) && *percent > 0 && *percent <= 100) ||
           FAIL(use->err, "\"%s\" is not a percentage above 0, up to 100", use->value);
}

static bool add_word(const struct option_use *use) {
    return (use->value[0] || FAIL(use->err, "it must not be empty")) && option_add_text(use);
}

static bool pass_on(const struct option_use *use, const char *flag, const char *value) {
    strings_format(use->arena, &use->request->build.cmake_words, "%s%s", flag, value);
    return !use->value || use->value[0] || FAIL(use->err, "it must not be empty");
}

/* To cmake, -C is an initial cache, and to ctest a configuration. No configuration has a dot or a
 * slash, so a mistyped file is not taken for one. */
static bool set_cache_or_configuration(const struct option_use *use) {
    return strpbrk(use->value, "./") || path_is_file(use->value)
               ? pass_on(use, "-C", path_absolute(use->arena, use->value))
               : option_set_text(use);
}

/* CMake also looks for it in the build and in the source. */
static bool add_toolchain(const struct option_use *use) {
    return pass_on(use, "--toolchain=",
                   path_exists(use->value) ? path_absolute(use->arena, use->value) : use->value);
}

static bool add_warning(const struct option_use *use) {
    return pass_on(use, "-W", use->value);
}

static bool add_log_level(const struct option_use *use) {
    return pass_on(use, "--log-level=", use->value);
}

static bool add_fresh(const struct option_use *use) {
    return pass_on(use, "--fresh", "");
}

static const struct option options[] = {
    {.help = "Stages"},
    {"--stages", VALUE_REQUIRED, "LIST", "of update,configure,build,test,coverage,submit",
     add_stages, AT(ci.stages), TOPIC_OTHER},
    {"--update", VALUE_NONE, NULL, "git pull first", option_set_flag, AT(ci.pulls), TOPIC_OTHER},
    {"--continue", VALUE_REQUIRED, "RUN", "add stages to RUN, with its options and stamp",
     option_set_path, AT(earlier.continued), TOPIC_OTHER},
    {"--dry-run", VALUE_NONE, NULL, "print the build name and the commands", option_set_flag,
     AT(dry_run), TOPIC_OTHER},
    {"--generate", VALUE_NONE, NULL, "only write tare.lua's tests for plain ctest", option_set_flag,
     AT(build.generate), TOPIC_OTHER},

    {.help = "Build"},
    {"--build-dir -B", VALUE_REQUIRED, "DIR", "the preset's, or else SOURCE/build", option_set_path,
     AT(build.folder), TOPIC_SUITE},
    {"--build-type", VALUE_REQUIRED, "TYPE", "Release, Debug, ...", common_set_word, AT(build.type),
     TOPIC_SUITE},
    {"--preset", VALUE_REQUIRED, "NAME", "the configure, build and test presets of that name",
     common_set_word, AT(build.preset), TOPIC_SUITE},
    {"--build-preset", VALUE_REQUIRED, "NAME", "another build preset", common_set_word,
     AT(build.build_preset), TOPIC_SUITE},
    {"--test-preset", VALUE_REQUIRED, "NAME", "another test preset", common_set_word,
     AT(build.test_preset), TOPIC_SUITE},
    {"--presets-file", VALUE_REQUIRED, "F", "in place of CMakePresets.json", option_set_path,
     AT(build.presets_file), TOPIC_SUITE},
    {"--target", VALUE_REQUIRED, "NAME", "build this, not all; may be repeated", add_word,
     AT(build.targets), TOPIC_SUITE},
    {"-C", VALUE_REQUIRED, "F|CONFIG", "an initial cache, or else a build type",
     set_cache_or_configuration, AT(suites.configuration), TOPIC_SUITE},
    {"--toolchain", VALUE_REQUIRED, "TOOLCHAIN", "CMake's toolchain file", add_toolchain,
     AT(build.cmake_words), TOPIC_SUITE},
    {"-W", VALUE_REQUIRED, "WARNING", NULL, add_warning, AT(build.cmake_words), TOPIC_SUITE},
    {"--log-level", VALUE_REQUIRED, "LEVEL", NULL, add_log_level, AT(build.cmake_words),
     TOPIC_SUITE},
    {"--fresh", VALUE_NONE, NULL, "also discard a cache that was made by hand", add_fresh,
     AT(build.cmake_words), TOPIC_SUITE},
    {"-G --generator", VALUE_REQUIRED, "NAME", "CMake's generator", common_set_word,
     AT(build.generator), TOPIC_SUITE},
    {"-D", VALUE_REQUIRED, "VAR=VALUE", NULL, option_add_text, AT(ci.defines), TOPIC_SUITE},
    {"--build-jobs", VALUE_REQUIRED, "N", "compilers at a time (all CPUs)", set_positive,
     AT(build.jobs), TOPIC_OTHER},
    {"--lto", VALUE_NONE, NULL, "optimise at link time", option_set_flag, AT(build.lto),
     TOPIC_SUITE},
    {"--fail-on-warning", VALUE_NONE, NULL, "build everything anew, and allow no warning",
     option_set_flag, AT(build.fails_on_warning), TOPIC_SUITE},
    {"--max-errors", VALUE_REQUIRED, "N", "how many errors to keep (100)", set_positive,
     AT(build.most_errors), TOPIC_SUITE},
    {"--max-warnings", VALUE_REQUIRED, "N", "how many warnings to keep (100)", set_positive,
     AT(build.most_warnings), TOPIC_SUITE},

    {.help = "Dashboard"},
    {"--submit", VALUE_ATTACHED, "URL", "send the run to CDash", set_submission, AT(build.cdash),
     TOPIC_OTHER},
    {"--group", VALUE_REQUIRED, "GROUP", "Experimental, Nightly, or the project's own",
     common_set_word, AT(build.group), TOPIC_SUITE},
    {"--change-id", VALUE_REQUIRED, "ID", "the pull request; else the one that CI names",
     common_set_word, AT(submit.change_id), TOPIC_SUITE},
    {"--build-name", VALUE_REQUIRED, "NAME", "instead of branch, system, compiler and options",
     common_set_word, AT(build.name), TOPIC_SUITE},
    {"--site", VALUE_REQUIRED, "NAME", "instead of $CTEST_SITE or the host", common_set_word,
     AT(build.site), TOPIC_SUITE},
    {"--token-file", VALUE_REQUIRED, "F", "holds the token; else $CDASH_TOKEN does",
     option_set_path, AT(build.token_file), TOPIC_SUITE},
    {"--max-passed-output", VALUE_REQUIRED, "SIZE", "to send of a test that passed (10240)",
     option_set_size, AT(build.most_passed_output), TOPIC_SUITE},

    {.help = "Check and profile"},
    {"--coverage", VALUE_NONE, NULL, "build for gcov, and count the lines that ran",
     option_set_flag, AT(build.coverage), TOPIC_SUITE},
    {"--min-coverage", VALUE_REQUIRED, "PERCENT", "fail if fewer of the lines ran", set_percentage,
     AT(build.least_coverage), TOPIC_SUITE},
    {"--coverage-exclude", VALUE_REQUIRED, "REGEX", "leave out files whose path matches",
     option_add_text, AT(build.coverage_exclude), TOPIC_SUITE},
    {"--lcov", VALUE_REQUIRED, "F", "where the counts go (coverage.info in the build)",
     option_set_path, AT(ci.lcov), TOPIC_SUITE},
    {"--clang-tidy", VALUE_NONE, NULL, "run it beside the compiler", option_set_flag,
     AT(build.clang_tidy), TOPIC_SUITE},
};

/* Those that the table above has too, with the meaning that they have for a build. */
static bool is_own(size_t offset) {
    return offset == AT(build.folder) || offset == AT(build.type) || offset == AT(build.coverage);
}

/* The help shows only those of `run` that also change the build. */
static option_table all_options(struct arena *arena, string_list words) {
    (void)words;
    option_table of_run = run_options(arena);
    LIST(struct option) all = {0};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        LIST_PUSH(arena, &all, options[i]);
    }
    for (size_t i = 0; i < of_run.count; i++) {
        struct option row = of_run.items[i];
        bool is_shown = row.offset - AT(build.instruments) < sizeof(struct instrument_choice);
        row.help = is_shown ? row.help : NULL;
        row.names =
            row.names && row.offset == AT(suites.configuration) ? "--build-config" : row.names;
        if (row.names && !is_own(row.offset) && row.offset != AT(builds_first)) {
            LIST_PUSH(arena, &all, row);
        }
    }
    return (option_table){all.items, all.count};
}

static bool check(const struct request *request, struct error *err) {
    const struct ci_options *settings = &request->ci;
    if (request->operands.count > 1) {
        return FAIL(err,
                    "`tare ci` takes one source folder, and \"%s\" is a second; a project's own "
                    "options go after --",
                    request->operands.items[1]);
    }
    if (request->suites.tool || request->suites.test_dirs.count || request->policy.debugger.count) {
        return FAIL(err, "--tool, --test-dir and --debugger are for `tare run`; a tare.lua can add "
                         "other suites to `tare ci`");
    }
    bool has_work =
        !settings->stages.is_set || request->earlier.continued || request->earlier.resume;
    for (enum stage_kind kind = 0; kind < STAGE_SUBMIT; kind++) {
        has_work |= settings->stages.has[kind];
    }
    if (!has_work) {
        return FAIL(err,
                    "--stages submit alone has nothing to send; `tare submit` sends the last run");
    }
    if (settings->pulls && request->earlier.continued) {
        return FAIL(err, "--update would change the commit that the continued run is of");
    }
    if (settings->pulls && settings->stages.is_set && !settings->stages.has[STAGE_UPDATE]) {
        return FAIL(err, "--update needs the stage update, which --stages leaves out");
    }
    return true;
}

static bool settle(struct driver *driver, struct request *request, struct error *err) {
    struct arena *arena = &driver->arena;
    if (!check(request, err) || !run_settle(driver, request, err)) {
        return false;
    }
    if (!request->operands.count) {
        LIST_PUSH(arena, &request->operands, ".");
    }
    return true;
}

const struct command COMMAND_CI = {
    .name = "ci",
    .help = "configure, build and test a CMake project",
    .usage = "Usage: tare ci [OPTIONS] [SOURCE] [-- CMAKE-AND-PROJECT-OPTIONS]\n"
             "Configures, builds and tests a CMake project, and stores it all as one run.\n"
             "The options of `tare run` apply too; `tare ci -- --help` lists the project's.\n",
    .options = {options, COUNT_OF(options)},
    .all_options = all_options,
    .tells_reports = true,
    .settle = settle,
    .drive = drive_ci,
};
