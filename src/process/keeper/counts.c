#include "process/keeper/counts.h"

#include "base/text.h"
#include "measure/gpu/probes.h"
#include "measure/instructions/callgrind.h"
#include "os/file.h"
#include "os/host.h"
#include "os/instruction_counter.h"
#include "os/path_lookup.h"
#include "process/keeper/launch.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define COUNT_FILE "count"
#define REFUSAL "refused: "

enum {
    LARGEST_FILE = 1 << 30
};

/* A child starts with its parent's counts, and exec() drops them. Writing them out before either
 * has each instruction counted once. */
static const char *const CALLGRIND_OPTIONS[] = {
    "--tool=callgrind",
    "--command-line-only=yes",
    "--quiet",
    "--vgdb=no",
    "--trace-children=yes",
    "--fair-sched=try",
    "--separate-recs=1",
    "--compress-strings=no",
    "--compress-pos=no",
    "--dump-before=fork",
    "--dump-before=vfork",
    "--dump-before=posix_spawn",
    "--dump-before=posix_spawnp",
    "--dump-before=posix_spawn@*",
    "--dump-before=posix_spawnp@*",
    "--dump-before=execve",
    NULL,
};

void counts_add_words(struct arena *arena, const char *counter, const char *logs, const char *tag,
                      string_list *words) {
    if (string_equal(counter, COUNTER_HARDWARE)) {
        const char *self = host_own_program(arena);
        STRINGS_ADD(arena, words, self ? self : "tare", COUNTS_COMMAND,
                    arena_format(arena, "%s/" COUNT_FILE "%s", logs, tag));
        return;
    }
    const char *valgrind = path_find_program(arena, "valgrind");
    const char *folder = probes_quote_percent(arena, logs);
    LIST_PUSH(arena, words, valgrind ? valgrind : "valgrind");
    strings_extend(arena, words, strings_until_null(CALLGRIND_OPTIONS));
    strings_format(arena, words, "--log-file=%s/valgrind%s.%%p", folder, tag);
    strings_format(arena, words, "--callgrind-out-file=%s/" COUNT_FILE "%s.%%p", folder, tag);
}

/* A process makes its file when it starts, and fills it when it ends. */
static bool add_file(struct callgrind_tally *tally, const char *path, uint64_t *missed,
                     struct error *err) {
    struct buffer text = {0};
    bool ok = file_read(path, LARGEST_FILE, &text, err);
    if (ok && !text.length) {
        ++*missed;
    } else if (ok && text_starts_with(buffer_string(&text), REFUSAL)) {
        ok = FAIL(err, "%s", text_after(buffer_string(&text), REFUSAL));
    } else if (ok) {
        ok = callgrind_add(tally, buffer_slice(&text), err) || FAIL_AT(err, "%s", path_name(path));
    }
    buffer_destroy(&text);
    return ok;
}

void counts_collect(struct arena *arena, const struct job *job, const char *logs,
                    struct result *result) {
    if (result->status != STATUS_PASS && result->status != STATUS_XFAIL) {
        return;
    }
    struct callgrind_tally tally = {arena, job->instruments.names_functions, .total = 0};
    string_list paths = path_glob(arena, logs, COUNT_FILE "*");
    struct error err = {"no process left a count"};
    uint64_t missed = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < paths.count; i++) {
        ok = add_file(&tally, paths.items[i], &missed, &err);
    }
    result->instructions = callgrind_finish(&tally);
    result->instructions.missed_processes = missed;
    if (!ok || !result->instructions.total) {
        const char *message =
            arena_format(arena, "its instructions were not counted: %s", err.message);
        result_settle(arena, result, STATUS_ERROR, cause_of_message(arena, CAUSE_SYSTEM, message));
    }
}

/* The program stays in this process's group, so it gets each signal itself, and once. */
static int run_program(struct arena *arena, string_list words, struct error *err) {
    struct launch launch = {.folder = ".", .environment = environ, .stays_in_group = true};
    strings_extend(arena, &launch.arguments, words);
    LIST_PUSH(arena, &launch.arguments, NULL);
    launch.arguments.count--;
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    int status = -1;
    pid_t pid = launch_start(&launch, STDOUT_FILENO, STDERR_FILENO, err);
    if (pid > 0 && waitpid(pid, &status, 0) < 0) {
        error_set_errno(err, "cannot wait for %s", words.items[0]);
    }
    return status;
}

static int count_program(struct arena *arena, int fd, string_list words, struct error *err) {
    struct instruction_counter *counter = NULL;
    struct error refusal;
    uint64_t count = 0;
    bool ok = instruction_counter_open(&counter, arena, &refusal);
    int status = run_program(arena, words, err);
    const char *text = ok && instruction_counter_read(counter, &count, &refusal)
                           ? arena_format(arena, CALLGRIND_TOTALS "%ju\n", (uintmax_t)count)
                           : arena_format(arena, REFUSAL "%s", refusal.message);
    if (!file_write_all(fd, slice_of(text))) {
        error_set_errno(err, "cannot write the count");
        return -1;
    }
    return status;
}

int counts_wrapper_main(string_list words, struct error *err) {
    if (words.count < 2) {
        error_set(err, COUNTS_COMMAND " is for tare's own use, in front of a test's program");
        return -1;
    }
    struct arena arena = {0};
    int status = -1;
    int fd = mkostemp(arena_format(&arena, "%s.XXXXXX", words.items[0]), O_CLOEXEC);
    if (fd >= 0) {
        status = count_program(&arena, fd, (string_list){words.items + 1, words.count - 1}, err);
        close(fd);
    } else {
        error_set_errno(err, "cannot create a file for the count at %s", words.items[0]);
    }
    arena_destroy(&arena);
    return status;
}
