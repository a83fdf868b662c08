#include "cli/options/ci_settings.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/shell.h"
#include "base/suggest.h"
#include "report/cdash/cdash.h"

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
    const char *rest = use->value;
    do {
        size_t length = strcspn(rest, ", ");
        if (!add_stage(use, arena_copy(use->arena, rest, length))) {
            return false;
        }
        rest += length + strspn(rest + length, ", ");
    } while (*rest);
    return true;
}

static bool set_submission(const struct option_use *use) {
    *(struct submission *)use->field = (struct submission){true, use->value};
    return !use->value || use->value[0] || FAIL(use->err, "the address is empty");
}

static bool set_positive(const struct option_use *use) {
    uint64_t count = 0;
    bool ok = number_parse_whole(use->value, INT_MAX, &count) && count > 0;
    *(unsigned *)use->field = (unsigned)count;
    return ok || FAIL(use->err, "\"%s\" is not a whole number from 1 up", use->value);
}

static bool set_group(const struct option_use *use) {
    return option_choose(use, CDASH_GROUPS);
}

static bool set_word(const struct option_use *use) {
    return (use->value[0] || FAIL(use->err, "it must not be empty")) && option_set_text(use);
}

#define AT(member) offsetof(struct ci_settings, member)
#define BUILD(member) offsetof(struct ci_settings, run.build.member)

/* What is recorded as of the suite is what `--continue` takes over. */
static const struct option options[] = {
    {.help = "Stages"},
    {"--stages", VALUE_REQUIRED, "LIST", "of update,configure,build,test,coverage,submit",
     add_stages, AT(stages), RECORD_OTHER},
    {"--update", VALUE_NONE, NULL, "git pull first", option_set_flag, AT(pulls), RECORD_OTHER},
    {"--continue", VALUE_REQUIRED, "RUN", "add stages to RUN, with its options and stamp",
     option_set_path, AT(continued), RECORD_OTHER},
    {"--dry-run", VALUE_NONE, NULL, "print the build name and the commands", option_set_flag,
     AT(dry_run), RECORD_OTHER},
    {"--generate", VALUE_NONE, NULL, "only write tare.lua's tests for plain ctest", option_set_flag,
     BUILD(generate), RECORD_OTHER},

    {.help = "Build"},
    {"--build-dir -B", VALUE_REQUIRED, "DIR", "the preset's, or else SOURCE/build", option_set_path,
     BUILD(folder), RECORD_SUITE},
    {"--build-type", VALUE_REQUIRED, "TYPE", "Release, Debug, ...", set_word, BUILD(type),
     RECORD_SUITE},
    {"--preset", VALUE_REQUIRED, "NAME", "a configure preset", set_word, BUILD(preset),
     RECORD_SUITE},
    {"-G --generator", VALUE_REQUIRED, "NAME", "CMake's generator", set_word, BUILD(generator),
     RECORD_SUITE},
    {"-D", VALUE_REQUIRED, "VAR=VALUE", NULL, option_add_text, AT(defines), RECORD_SUITE},
    {"--build-jobs", VALUE_REQUIRED, "N", "compilers at a time (all CPUs)", set_positive,
     BUILD(jobs), RECORD_OTHER},
    {"--lto", VALUE_NONE, NULL, "optimise at link time", option_set_flag, BUILD(lto), RECORD_SUITE},
    {"--max-errors", VALUE_REQUIRED, "N", "how many errors to keep (100)", set_positive,
     BUILD(most_errors), RECORD_SUITE},
    {"--max-warnings", VALUE_REQUIRED, "N", "how many warnings to keep (100)", set_positive,
     BUILD(most_warnings), RECORD_SUITE},

    {.help = "Dashboard"},
    {"--submit", VALUE_ATTACHED, "URL", "send the run to CDash", set_submission, AT(submission),
     RECORD_OTHER},
    {"--group", VALUE_REQUIRED, "GROUP", "Experimental, Nightly or Continuous", set_group,
     BUILD(group), RECORD_SUITE},
    {"--build-name", VALUE_REQUIRED, "NAME", "instead of branch, system, compiler and options",
     set_word, BUILD(name), RECORD_SUITE},
    {"--site", VALUE_REQUIRED, "NAME", "instead of $CTEST_SITE or the host", set_word, BUILD(site),
     RECORD_SUITE},
    {"--token-file", VALUE_REQUIRED, "F", "holds the token; else $CDASH_TOKEN does",
     option_set_path, BUILD(token_file), RECORD_SUITE},
    {"--max-passed-output", VALUE_REQUIRED, "SIZE", "to send of a test that passed (10240)",
     option_set_size, BUILD(most_passed_output), RECORD_SUITE},

    {.help = "Check and profile"},
    {"--coverage", VALUE_NONE, NULL, "build for gcov, and count the lines that ran",
     option_set_flag, BUILD(coverage), RECORD_SUITE},
    {"--coverage-exclude", VALUE_REQUIRED, "REGEX", "leave out files whose path matches",
     option_add_text, BUILD(coverage_exclude), RECORD_SUITE},
    {"--lcov", VALUE_REQUIRED, "F", "where the counts go (coverage.info in the build)",
     option_set_path, AT(lcov), RECORD_SUITE},
    {"--clang-tidy", VALUE_NONE, NULL, "run it beside the compiler", option_set_flag,
     BUILD(clang_tidy), RECORD_SUITE},
};

/* Those that the table above has too, with the meaning that they have for a build. */
static bool is_own(const struct option *of_run) {
    return of_run->offset == BUILD(folder) || of_run->offset == BUILD(type) ||
           of_run->offset == BUILD(coverage);
}

/* The help shows only those of `run` that also change the build. */
option_table ci_settings_options(struct arena *arena) {
    option_table of_run = settings_options();
    struct option *all = ARENA_NEW(arena, struct option, COUNT_OF(options) + of_run.count);
    size_t count = COUNT_OF(options);
    memcpy(all, options, sizeof options);
    for (size_t i = 0; i < of_run.count; i++) {
        size_t offset = of_run.items[i].offset;
        bool is_shown = offset >= BUILD(instruments) &&
                        offset < BUILD(instruments) + sizeof(struct instrument_choice);
        if (of_run.items[i].names && !is_own(&of_run.items[i])) {
            all[count] = of_run.items[i];
            all[count++].help = is_shown ? of_run.items[i].help : NULL;
        }
    }
    return (option_table){all, count};
}

bool ci_settings_parse(struct ci_settings *settings, struct arena *arena, string_list words,
                       struct error *err) {
    *settings = (struct ci_settings){.run = settings_defaults()};
    return options_parse(arena, ci_settings_options(arena), words, settings,
                         &settings->run.common.arguments, err);
}

bool ci_settings_check(const struct ci_settings *settings, struct error *err) {
    const struct settings *run = &settings->run;
    if (run->common.arguments.operands.count > 1) {
        return FAIL(err,
                    "`tare ci` takes one source folder, and \"%s\" is a second; a project's own "
                    "options go after --",
                    run->common.arguments.operands.items[1]);
    }
    if (run->reader.tool || run->test_dirs.count || run->policy.debugger.count) {
        return FAIL(err, "--tool, --test-dir and --debugger are for `tare run`; a tare.lua can add "
                         "other suites to `tare ci`");
    }
    bool has_work = !settings->stages.is_set || settings->continued || run->resume;
    for (enum stage_kind kind = 0; kind < STAGE_SUBMIT; kind++) {
        has_work |= settings->stages.has[kind];
    }
    if (!has_work) {
        return FAIL(err,
                    "--stages submit alone has nothing to send; `tare submit` sends the last run");
    }
    if (settings->pulls && settings->continued) {
        return FAIL(err, "--update would change the commit that the continued run is of");
    }
    if (settings->pulls && settings->stages.is_set && !settings->stages.has[STAGE_UPDATE]) {
        return FAIL(err, "--update needs the stage update, which --stages leaves out");
    }
    return true;
}
