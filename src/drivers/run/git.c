#include "drivers/run/git.h"

#include "base/text.h"
#include "os/path_lookup.h"

enum {
    TIME_LIMIT = 10
};

/* Looking first spares every run outside a checkout the start of a process. */
static bool is_in_checkout(struct arena *arena, const char *folder) {
    while (!path_exists(path_join(arena, folder, ".git"))) {
        if (folder[0] != '/' || !folder[1]) {
            return false;
        }
        folder = path_folder(arena, folder);
    }
    return true;
}

static struct result ask(struct pool *pool, struct arena *arena, const char *folder,
                         string_list command) {
    /* Without this, `git status` may lock the index, and make the user's own git command fail. */
    struct step step = {.command = command,
                        .folder = folder,
                        .environment = STRINGS("GIT_OPTIONAL_LOCKS=0"),
                        .output = OUTPUT_APART};
    return pool_run_step(pool, arena, &step, TIME_LIMIT);
}

static bool describe(struct pool *pool, struct arena *arena, const char *folder, struct run *run) {
    const char *git = is_in_checkout(arena, folder) ? path_find_program(arena, "git") : NULL;
    if (!git) {
        return false;
    }
    struct result head =
        ask(pool, arena, folder, STRINGS(git, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD"));
    struct slice commit;
    struct slice branch;
    if (head.status != STATUS_PASS || !text_next_line(&head.output, &commit)) {
        return false;
    }
    run->commit = arena_copy(arena, commit.data, commit.length);
    if (text_next_line(&head.output, &branch) && slice_take(&branch, "refs/heads/")) {
        run->branch =
            text_repair(arena, slice_of(arena_copy(arena, branch.data, branch.length))).data;
    }
    struct result status =
        ask(pool, arena, folder, STRINGS(git, "status", "--porcelain", "--untracked-files=no"));
    run->dirty = status.status != STATUS_PASS || status.errors_start > 0;
    return true;
}

void git_describe(struct pool *pool, struct arena *arena, const char *folder, struct run *run) {
    if (!describe(pool, arena, folder, run)) {
        describe(pool, arena, path_absolute(arena, "."), run);
    }
}
