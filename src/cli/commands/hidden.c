/* The commands that only tare itself starts, and one for those who keep the manual. */
#include "cli/command.h"
#include "engine/slurm/greeting.h"
#include "engine/slurm/worker.h"
#include "os/interrupt.h"
#include "process/keeper/counts.h"
#include "process/keeper/ranks.h"
#include "suites/ctest/discovery.h"
#include "suites/ctest/support.h"

#include <sys/wait.h>

/* The launcher is to name the signal that a rank died of. */
static int end_alike(int status, const struct error *err) {
    if (status >= 0 && WIFSIGNALED(status)) {
        interrupt_die_of(WTERMSIG(status));
        return EXIT_SIGNAL_BASE + WTERMSIG(status);
    }
    return status < 0 ? command_fail(err->message) : WEXITSTATUS(status);
}

static int wrap_rank(string_list words) {
    struct error err;
    return end_alike(rank_wrapper_main(words, &err), &err);
}

static int wrap_counter(string_list words) {
    struct error err;
    return end_alike(counts_wrapper_main(words, &err), &err);
}

static int discover_tests(string_list words) {
    struct error err;
    bool ok = (words.count == 1 || FAIL(&err, "`tare " DISCOVERY_COMMAND "` is for tare itself")) &&
              ctest_discover_recorded(words.items[0], &err);
    return ok ? EXIT_ALL_WELL : command_fail(err.message);
}

static int serve_as_worker(string_list words) {
    struct arena arena = {0};
    struct error err;
    bool ok = words.count == 1 || FAIL(&err, "`tare worker` is for `tare run --slurm` to start");
    if (ok && strcmp(words.items[0], "--hold") == 0) {
        ok = worker_hold(&err);
    } else if (ok) {
        const char *build = greeting_build(&arena, &err);
        ok = build &&
             (strcmp(build, words.items[0]) == 0 ||
              FAIL(&err, "this node has another build of tare at that path")) &&
             worker_serve(&err);
    }
    arena_destroy(&arena);
    return ok ? EXIT_ALL_WELL : command_fail(err.message);
}

static int print_ctest_settings(string_list words) {
    (void)words;
    struct buffer page = {0};
    ctest_support_write_page(&page);
    return command_print(&page);
}

const struct hidden_command *command_find_hidden(const char *name) {
    static const struct hidden_command commands[] = {
        {RANKS_COMMAND, wrap_rank},
        {COUNTS_COMMAND, wrap_counter},
        {DISCOVERY_COMMAND, discover_tests},
        {"worker", serve_as_worker},
        {"ctest-settings", print_ctest_settings},
    };
    return ROW_NAMED(commands, name);
}
