/* The wrapper's side of ranks.h. */
#include "measure/usage/usage.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/own_memory.h"
#include "os/path_lookup.h"
#include "os/process_tree.h"
#include "process/keeper/launch.h"
#include "process/keeper/ranks.h"
#include "process/keeper/sampler.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

/* Each is a question to a file server, from every rank. */
static const double CHECK_INTERVAL = 1;

struct wrapping {
    struct arena arena;
    const char *file; /**< NULL if this node does not see the run's folder. */
    struct sampler sampler;
    struct usage reaped;
    double started;
    pid_t rank; /**< 0 once it has ended. */
    int status;
    bool is_below_keeper;
};

static void set_variable(struct arena *arena, const char *entry) {
    size_t length = strcspn(entry, ":=");
    if (entry[length] == ':') {
        const char *node = getenv("SLURMD_NODENAME");
        if (!node || strcmp(node, arena_copy(arena, entry, length)) != 0) {
            return;
        }
        entry += length + 1;
        length = strcspn(entry, "=");
    }
    if (entry[length]) {
        setenv(arena_copy(arena, entry, length), entry + length + 1, 1);
    } else {
        unsetenv(entry);
    }
}

static bool read_words(struct arena *arena, string_list words, string_list *command,
                       struct error *err) {
    size_t at = 1;
    for (; at < words.count && strcmp(words.items[at], "--") != 0; at++) {
        set_variable(arena, words.items[at]);
    }
    if (at + 1 >= words.count) {
        return FAIL(err, RANKS_COMMAND " is for tare's own use, in front of an MPI rank");
    }
    const char *name = words.items[at + 1];
    const char *found = strchr(name, '/') ? NULL : path_find_program(arena, name);
    LIST_PUSH(arena, command, found ? found : name);
    strings_extend(arena, command, (string_list){words.items + at + 2, words.count - at - 2});
    LIST_PUSH(arena, command, NULL);
    command->count--;
    return true;
}

static bool is_below_keeper(struct arena *arena) {
    string_list keeper = strings_split(arena, getenv(RANKS_KEEPER), " ");
    struct utsname host = {0};
    uname(&host);
    unsetenv(RANKS_KEEPER);
    return keeper.count == 2 && strcmp(keeper.items[0], host.nodename) == 0 &&
           process_tree_is_below(arena, (pid_t)strtol(keeper.items[1], NULL, 10));
}

static bool create_file(struct wrapping *wrapping, const char *folder, struct error *err) {
    char *path = arena_format(&wrapping->arena, "%s/rank-XXXXXX", folder);
    int fd = mkstemp(path);
    if (fd >= 0) {
        close(fd);
        wrapping->file = path;
        return true;
    }
    return errno != ENOENT || !path_is_folder(path_folder(&wrapping->arena, folder)) ||
           FAIL(err, "this rank's test is over");
}

static void tell(const struct wrapping *wrapping, const char *text) {
    int fd = wrapping->file ? open(wrapping->file, O_WRONLY | O_CLOEXEC) : -1;
    if (fd >= 0) {
        file_write_all(fd, slice_of(text));
        close(fd);
    }
}

static bool is_stored(const struct wrapping *wrapping) {
    /* Opening makes NFS ask its server, where stat() would answer from its cache. */
    int fd = wrapping->file ? open(wrapping->file, O_RDONLY | O_CLOEXEC) : -1;
    if (fd >= 0) {
        close(fd);
    }
    return wrapping->file && fd < 0 && (errno == ENOENT || errno == ESTALE);
}

static void reap(struct wrapping *wrapping) {
    int status = 0;
    struct rusage usage;
    for (pid_t pid; (pid = wait4(-1, &status, WNOHANG, &usage)) > 0;) {
        usage_add(&wrapping->reaped, &usage);
        if (pid == wrapping->rank) {
            wrapping->rank = 0;
            wrapping->status = status;
        }
    }
}

static void await_rank(struct wrapping *wrapping, int child_events) {
    double next_check = wrapping->started + CHECK_INTERVAL;
    while (wrapping->rank) {
        poll(&(struct pollfd){.fd = child_events, .events = POLLIN}, 1,
             clock_poll_timeout(fmin(next_check, wrapping->sampler.due)));
        process_tree_clear_child_events(child_events);
        reap(wrapping);
        double now = clock_now();
        if (now >= wrapping->sampler.due) {
            sampler_look(&wrapping->sampler, &wrapping->arena, now - wrapping->started,
                         wrapping->reaped.cpu_seconds);
        }
        if (now >= next_check && is_stored(wrapping)) {
            process_tree_signal(SIGKILL, (pid_list){0});
        }
        next_check = now >= next_check ? now + CHECK_INTERVAL : next_check;
    }
}

static void tell_cost(struct wrapping *wrapping) {
    const struct sampler *sampler = &wrapping->sampler;
    const struct usage *reaped = &wrapping->reaped;
    /* Under mpirun, the tasks of Slurm's step are not the ranks. */
    const char *const sizes[] = {"JSM_NAMESPACE_SIZE", "OMPI_COMM_WORLD_SIZE", "PMI_SIZE",
                                 "FLUX_JOB_SIZE",      "SLURM_STEP_NUM_TASKS", NULL};
    const char *ranks = NULL;
    for (size_t i = 0; !ranks && sizes[i]; i++) {
        ranks = getenv(sizes[i]);
    }
    uint64_t peak = reaped->peak_memory > sampler->peak ? reaped->peak_memory : sampler->peak;
    tell(wrapping, arena_format(&wrapping->arena, "%s %.6f %.6f %ju %d\n", ranks ? ranks : "0",
                                clock_now() - wrapping->started,
                                fmax(reaped->cpu_seconds, sampler->cpu_seconds), (uintmax_t)peak,
                                wrapping->is_below_keeper));
}

/* The rank stays in this process's group, so it gets each signal itself, and once. */
static bool run_rank(struct wrapping *wrapping, string_list command, struct error *err) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    wrapping->is_below_keeper = is_below_keeper(&wrapping->arena);
    process_tree_adopt_orphans("rank-wrapper");
    int child_events = process_tree_child_events();
    struct launch launch = {
        .folder = ".", .arguments = command, .environment = environ, .stays_in_group = true};
    own_memory_shed();
    wrapping->started = clock_now();
    sampler_begin(&wrapping->sampler, wrapping->started);
    wrapping->rank = launch_start(&launch, STDOUT_FILENO, STDERR_FILENO, err);
    if (wrapping->rank < 0) {
        tell(wrapping, RANKS_UNSTARTED);
        return false;
    }
    await_rank(wrapping, child_events);
    tell_cost(wrapping);
    process_tree_signal(SIGKILL, (pid_list){0});
    return true;
}

int rank_wrapper_main(string_list words, struct error *err) {
    struct wrapping wrapping = {.sampler.slowness = 1};
    string_list command = {0};
    bool ok = read_words(&wrapping.arena, words, &command, err) &&
              create_file(&wrapping, words.items[0], err) && run_rank(&wrapping, command, err);
    sampler_destroy(&wrapping.sampler);
    arena_destroy(&wrapping.arena);
    return ok ? wrapping.status : -1;
}
