#include "drivers/ctest/filing.h"

#include "base/text.h"
#include "os/host.h"
#include "os/path_lookup.h"
#include "os/text_file.h"
#include "store/durations.h"
#include "suites/ctest/memcheck.h"

#include <sys/stat.h>
#include <sys/utsname.h>

enum {
    LARGEST_LIST = 256 << 20
};

bool filing_choose_checker(struct ctest_invocation *invocation, struct instrument_choice *choice,
                           struct error *err) {
    struct ctest_settings settings = {0};
    choice->settings.only_counts = true;
    return instruments_have_checker(choice) ||
           (ctest_invocation_read_keys(invocation, &settings, err) &&
            ctest_memcheck_choose(&settings, choice, err));
}

bool filing_describe(struct ctest_invocation *invocation, const struct instrument_choice *checker,
                     struct ctest_filing *filing, struct error *err) {
    struct arena *arena = &invocation->driver->arena;
    struct utsname *system = ARENA_NEW(arena, struct utsname, 1);
    struct ctest_settings settings = {0};
    if (!ctest_invocation_read_keys(invocation, &settings, err)) {
        return false;
    }
    uname(system);
    const char *name = ctest_settings_value(&settings, "BuildName");
    const char *costs = ctest_settings_value(&settings, "CostDataFile");
    *filing = (struct ctest_filing){
        .tag = invocation->tag,
        .index = invocation->index ? invocation->index : "",
        .checker = !checker            ? NULL
                   : checker->memcheck ? checker->memcheck
                                       : checker->sanitizer,
        .cost_file = ctest_invocation_path(invocation,
                                           costs ? costs : "Testing/Temporary/CTestCostData.txt"),
        .build = {.name = name ? name : "(empty)",
                  .site = ctest_settings_value(&settings, "Site"),
                  .stamp = invocation->tag
                               ? arena_format(arena, "%s-%s", invocation->tag, invocation->group)
                               : "",
                  .source = ctest_settings_value(&settings, "SourceDirectory"),
                  .folder = invocation->folder,
                  .compiler = ctest_settings_value(&settings, "Compiler"),
                  .compiler_version = ctest_settings_value(&settings, "CompilerVersion"),
                  .system = system->sysname,
                  .release = system->release,
                  .machine = system->machine,
                  .cpus = host_cpu_count(),
                  .memory = host_memory_total()},
        .settings = invocation->driver->dashboard,
    };
    filing->settings.change_id =
        invocation->tag ? ctest_settings_value(&settings, "ChangeId") : NULL;
    return true;
}

void filing_adopt_costs(struct ctest_invocation *invocation, const struct ctest_costs *costs,
                        test_list tests) {
    struct driver *driver = invocation->driver;
    double *seconds = durations_read(&driver->arena, driver->store, tests);
    bool has_news = false;
    for (size_t i = 0; i < tests.count; i++) {
        const struct ctest_cost *cost =
            seconds[i] < 0 ? table_get(&costs->by_name, tests.items[i]->name) : NULL;
        seconds[i] = cost && cost->runs ? cost->seconds : -1;
        has_news |= seconds[i] >= 0;
    }
    if (has_news) {
        durations_write(driver->store, tests, seconds);
    }
}

/** A dashboard step has its tag in the list's name. NULL if there is none. */
static const char *find_newest_list(struct ctest_invocation *invocation) {
    string_list paths =
        path_glob(&invocation->driver->arena,
                  ctest_invocation_path(invocation, "Testing/Temporary"), "LastTestsFailed*.log");
    const char *newest = NULL;
    double latest = 0;
    for (size_t i = 0; i < paths.count; i++) {
        struct stat facts = {0};
        stat(paths.items[i], &facts);
        double moment = (double)facts.st_mtim.tv_sec + (double)facts.st_mtim.tv_nsec * 1e-9;
        if (!newest || moment >= latest) {
            newest = paths.items[i];
            latest = moment;
        }
    }
    return newest;
}

/* ctest goes by the numbers alone, which shift with -E and with each new test. Here they only tell
 * tests of one name apart. */
static size_t mark_failed(struct ctest_invocation *invocation, struct slice text, test_list all,
                          const size_t *numbers, bool *failed) {
    struct arena *arena = &invocation->driver->arena;
    struct table lines = {0};
    struct table names = {0};
    for (size_t i = 0; i < all.count; i++) {
        table_put(&lines, arena_format(arena, "%zu:%s", numbers[i], all.items[i]->name),
                  &failed[i]);
        table_ensure(&names, all.items[i]->name, arena, sizeof(bool));
    }
    for (struct slice line; text_next_line(&text, &line);) {
        const char *entry = arena_copy(arena, line.data, line.length);
        const char *name = text_after(entry, ":");
        bool *mark = table_get(&lines, entry);
        mark = mark || !name ? mark : table_get(&names, name);
        if (mark) {
            *mark = true;
        } else if (name) {
            driver_warn(invocation->driver, "--rerun-failed: there is no longer a test %s", name);
        }
    }
    size_t count = 0;
    for (size_t i = 0; i < all.count; i++) {
        failed[i] = failed[i] || *(bool *)table_get(&names, all.items[i]->name);
        count += failed[i];
    }
    table_destroy(&lines);
    table_destroy(&names);
    return count;
}

bool filing_read_failed(struct ctest_invocation *invocation, test_list all, const size_t *numbers,
                        bool *failed, struct error *err) {
    const char *path = find_newest_list(invocation);
    struct buffer text = {0};
    bool ok = !path || text_read_file(path, LARGEST_LIST, &text, err);
    if (ok && !mark_failed(invocation, buffer_slice(&text), all, numbers, failed)) {
        driver_warn(invocation->driver,
                    "--rerun-failed: no test is listed as failed, so all are chosen");
        memset(failed, true, all.count);
    }
    buffer_destroy(&text);
    return ok;
}
