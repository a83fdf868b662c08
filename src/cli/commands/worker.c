/* `tare worker`, which only tare itself starts, through srun and salloc. */
#include "engine/slurm/worker.h"
#include "cli/command.h"
#include "engine/slurm/greeting.h"

int command_worker(string_list words) {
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
