/* tare: a test runner for GPU and HPC software.
 *
 * One engine, with readers in front of it and reports behind it:
 *
 *   command line -> request -> suites -> tests -> plan -> engine -> events -> run log -> reports
 *
 * A folder uses only those above it:
 *
 *   base/      arenas, strings, lists, errors, patterns
 *   os/        files, clocks, signals, and all that is particular to Linux
 *   model/     requests, tests, results, causes and events; the judge; no I/O
 *   measure/   what a test cost, and what a checker found
 *   plan/      selection, shards, order, resources and the scheduler; no I/O and no clock
 *   store/     the run log and its index; other files that hold runs; comparing two runs
 *   process/   starting, watching and ending processes
 *   machine/   the CPUs, GPUs and launchers that there are
 *   suites/    each format of suite, read into tests
 *   engine/    a plan into events, through an executor: this machine's, or Slurm's
 *   report/    each output, fed by events
 *   drivers/   one request, from suites to reports: run, ci, bench, bisect, ctest, gvtester
 *   cli/       words into a request; errors into messages and exit codes
 *
 * docs/architecture.md gives the reasons. */
#include "base/memory.h"
#include "base/path.h"
#include "base/suggest.h"
#include "cli/command.h"
#include "os/stack.h"
#include "report/cdash/cdash.h"

#include <fcntl.h>
#include <jansson.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static int print_help(void) {
    struct buffer text = {0};
    buffer_add(&text, "tare runs the test suites of GPU and HPC software.\n\n"
                      "Usage: tare COMMAND [OPTIONS] [PATH...]\n\n");
    for (size_t i = 0; i < command_all().count; i++) {
        buffer_format(&text, "  %-12s %s\n", command_all().items[i]->name,
                      command_all().items[i]->help);
    }
    buffer_add(&text,
               "\n"
               "  tare run build -j                    a CTest build tree, on every CPU\n"
               "  tare run testsuite --tool ./verify   files whose header says how to test them\n"
               "\n"
               "`tare COMMAND --help` lists the options, and `tare --version` gives the version.\n"
               "The exit code is 0 if all is well, 1 if a test failed, 2 if tare could not do\n"
               "what was asked, and 128+N after signal N.\n");
    return command_print(&text);
}

static int print_version(void) {
    struct buffer text = {0};
    buffer_add(&text, "tare " TARE_VERSION "\n");
    return command_print(&text);
}

static int fail_unknown(const char *word) {
    struct arena arena = {0};
    struct suggestion suggestion = {.typed = word};
    suggest_offer(&suggestion, "--help");
    suggest_offer(&suggestion, "--version");
    for (size_t i = 0; i < command_all().count; i++) {
        suggest_offer(&suggestion, command_all().items[i]->name);
    }
    const char *hint =
        suggest_hint(&arena, &suggestion, "; a command comes first, as in `tare run`: see --help");
    int code = command_fail(arena_format(&arena, "unknown command %s%s", word, hint));
    arena_destroy(&arena);
    return code;
}

/* Without memory, jansson would call a good file damaged. */
static void *allocate_for_json(size_t size) {
    return memory_resize(NULL, size);
}

/* A closed standard stream would be taken by the next file opened, and a report printed into it. */
static void prepare_process(void) {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) != fd) {
            _exit(EXIT_CANNOT);
        }
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    json_set_alloc_funcs(allocate_for_json, free);
}

static int dispatch(int count, char **arguments) {
    cdash_take_token();
    /* Through a hard link of that name, tare also starts itself as ctest. */
    const struct hidden_command *hidden = count > 1 ? command_find_hidden(arguments[1]) : NULL;
    if (count > 0 && !hidden && strcmp(path_name(arguments[0]), "ctest") == 0) {
        return command_main(&COMMAND_CTEST, "tare",
                            (string_list){(const char **)arguments + 1, (size_t)count - 1});
    }
    if (count < 2) {
        print_help();
        return EXIT_CANNOT;
    }
    const char *name = arguments[1];
    string_list words = {(const char **)arguments + 2, (size_t)count - 2};
    if (hidden) {
        return hidden->main(words);
    }
    const char *help = "--help";
    if (strcmp(name, "help") == 0 && words.count) {
        name = words.items[0];
        words = (string_list){&help, 1};
    }
    for (size_t i = 0; i < command_all().count; i++) {
        if (strcmp(name, command_all().items[i]->name) == 0) {
            return command_main(command_all().items[i], arguments[0], words);
        }
    }
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        return print_help();
    }
    return strcmp(name, "--version") == 0 ? print_version() : fail_unknown(name);
}

int main(int count, char **arguments) {
    prepare_process();
    return stack_call_with_room(dispatch, count, arguments);
}
