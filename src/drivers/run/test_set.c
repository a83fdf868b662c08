#include "drivers/run/test_set.h"

#include "base/text.h"
#include "drivers/run/ctest_filter.h"
#include "drivers/run/earlier_run.h"
#include "machine/mpi.h"
#include "os/path_lookup.h"
#include "plan/select.h"
#include "plan/shard.h"

#include "drivers/run/build_first.h"
#include "drivers/run/launchers.h"
#include "suites/test_list.h"

operand_list test_set_operands(struct arena *arena, const struct request *request) {
    string_list words = {0};
    strings_extend(arena, &words, request->operands);
    strings_extend(arena, &words, request->suites.test_dirs);
    STRINGS_ADD(arena, &words, words.count ? NULL : ".");
    operand_list operands = {0};
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        size_t length = strcspn(word, "=/");
        /* A path that exists is never taken apart. */
        bool named = length > 0 && word[length] == '=' && !path_exists(word);
        LIST_PUSH(arena, &operands,
                  (struct operand){named ? arena_copy(arena, word, length) : NULL,
                                   named ? word + length + 1 : word});
    }
    return operands;
}

string_list test_set_suites(struct arena *arena, const struct request *request) {
    const char *configuration = request->suites.configuration;
    operand_list operands = test_set_operands(arena, request);
    string_list suites = {0};
    for (size_t i = 0; i < operands.count; i++) {
        const char *prefix = operands.items[i].prefix;
        const char *text =
            arena_format(arena, "%s%s%s%s%s", prefix ? prefix : "", prefix ? "=" : "",
                         path_absolute(arena, operands.items[i].path), configuration ? " -C " : "",
                         configuration ? configuration : "");
        LIST_PUSH(arena, &suites, text_repair(arena, slice_of(text)).data);
    }
    return suites;
}

struct reader_options test_set_reader(const struct driver *driver, const struct request *request) {
    const struct suite_options *suites = &request->suites;
    return (struct reader_options){
        .pool = driver->pool,
        .tool = suites->tool,
        .tool_arguments = suites->tool_arguments,
        .match = suites->match,
        .configuration = suites->configuration,
        .step_files = suites->step_files,
        .languages = suites->languages,
        .userdata = request->build.userdata,
        .build = &request->build,
        .project_words = request->project_words,
    };
}

/** `listed` are files that are tests whatever their names. */
static bool read_suites(struct test_set *set, struct driver *driver, const struct request *request,
                        string_list listed, struct error *err) {
    struct reader_options *options = ARENA_NEW(&driver->arena, struct reader_options, 1);
    *options = test_set_reader(driver, request);
    options->named_files = listed;
    options->project = &set->project;
    options->as_ctest = set->select ? &request->ctest : NULL;
    options->may_be_empty = set->select != NULL;
    options->keeps_declarations = set->keeps_declarations;
    options->names_build = set->is_only_listed && request->reports.files[REPORT_JSON];
    const struct project *project = set->project;
    bool ok = !project || project_add_tests(project, &set->catalog,
                                            project->file ? project->file : project->source, NULL,
                                            options, err);
    operand_list operands = test_set_operands(&driver->arena, request);
    for (size_t i = 0; ok && !project && i < operands.count; i++) {
        ok = reader_read_suite(&set->catalog, operands.items[i].path, operands.items[i].prefix,
                               options, err);
    }
    dashboard_settings_complete(&driver->arena, &driver->dashboard, &set->catalog.dashboard);
    return ok && reader_check_flags(&set->catalog, options, err) &&
           driver_ignore(driver, request, set->catalog.ignored, err);
}

static bool choose_by_filter(struct test_set *set, struct driver *driver,
                             const struct request *request, struct error *err) {
    struct arena *arena = &driver->arena;
    const struct shard *shard = &request->shard;
    struct named_tests named = {0};
    if (!test_list_read(arena, request->filter.only_files, &named.only, err) ||
        !test_list_read(arena, request->filter.ignore_files, &named.ignored, err)) {
        return false;
    }
    string_list listed = {0};
    strings_extend(arena, &listed, request->earlier.listed);
    for (size_t i = 0; i < named.only.count; i++) {
        LIST_PUSH(arena, &listed, named.only.items[i].id);
    }
    test_list tests;
    if (!read_suites(set, driver, request, listed, err) ||
        (request->earlier.rerun_failed &&
         !earlier_run_failures(&request->earlier, &set->catalog, &named.failed, err)) ||
        !(set->select ? set->select(set->select_context, &set->catalog, &named, &tests, err)
          : ctest_filter_is_set(&request->ctest.filter)
              ? ctest_filter_select(request, &set->catalog, &named, &tests, err)
              : select_tests(&set->catalog, &request->filter, &named, &tests, err)) ||
        !test_set_replace(set, tests, err)) {
        return false;
    }
    set->shard_of = shard->text ? shard_digest(arena, tests) : NULL;
    return !shard->text ||
           test_set_replace(set, shard_select(arena, &set->graph, shard->number, shard->total),
                            err);
}

static bool choose(struct test_set *set, struct driver *driver, const struct request *request,
                   const struct recording *resumed, struct error *err) {
    if (!resumed) {
        return choose_by_filter(set, driver, request, err);
    }
    string_list listed =
        earlier_run_had_list(&resumed->run) ? resumed->run.tests : (string_list){0};
    /* A preset's filter is not among the run's flags. */
    const struct filter *filter = &request->filter;
    bool is_filtered = filter->include.count || filter->exclude.count || filter->labels.count ||
                       filter->exclude_labels.count || ctest_filter_is_set(&request->ctest.filter);
    test_list tests;
    return read_suites(set, driver, request, listed, err) &&
           earlier_run_remainder(resumed, is_filtered, &set->catalog, &tests, &set->places, err) &&
           test_set_replace(set, tests, err);
}

bool test_set_choose(struct test_set *set, struct driver *driver, const struct request *request,
                     const struct recording *resumed, struct error *err) {
    /* A project that the caller has loaded has been through the stages that it wanted. */
    bool builds = request->builds_first && !set->project;
    bool ok = driver_start(driver, err) && (!builds || build_first(driver, request, err)) &&
              choose(set, driver, request, resumed, err);
    driver_warn_all(driver, set->catalog.warnings);
    for (size_t i = 0; i < set->catalog.errors.count; i++) {
        driver->tell(set->catalog.errors.items[i]);
    }
    if (ok) {
        launchers_find(set, &driver->arena, request);
    }
    /* A run with --slurm chooses its own launcher. */
    if (ok && (set->is_only_listed || !request->slurm.on) && mpi_is_wanted(set->graph.tests)) {
        struct mpi_launcher launcher =
            mpi_find(driver->pool, &driver->arena, request->launcher, request->slurm.on);
        mpi_settle(&driver->arena, set->graph.tests, &launcher, request->gpus.skips_unavailable);
    }
    return ok;
}

bool test_set_replace(struct test_set *set, test_list tests, struct error *err) {
    graph_destroy(&set->graph);
    return graph_init(&set->graph, tests, err);
}

bool test_set_give_help(struct driver *driver, const struct project *project) {
    bool has_help = project && project->help;
    buffer_add(&driver->text, has_help ? project->help : "");
    return has_help;
}

void test_set_destroy(struct test_set *set) {
    graph_destroy(&set->graph);
    catalog_destroy(&set->catalog);
}
