#include "drivers/bench/checkout.h"

#include "base/shell.h"
#include "base/text.h"
#include "os/file.h"
#include "os/interrupt.h"
#include "os/path_lookup.h"
#include "process/pool/ask.h"
#include "store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

/* The list of a large repository's files is long. */
static const uint64_t MOST_OUTPUT = (uint64_t)16 << 30;

/** Runs git in `folder`, and returns its standard output, trimmed; or NULL. */
static const char *git(struct checkout *checkout, const char *folder, string_list words,
                       struct error *err) {
    /* In a hook these name the user's own index and files, whatever folder git starts in. */
    string_list environment =
        STRINGS("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR",
                "GIT_OBJECT_DIRECTORY", "GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0");
    struct question question = {.step = {.command = STRINGS_NEW(checkout->arena, "git"),
                                         .folder = folder,
                                         .environment = environment},
                                .most_output = MOST_OUTPUT,
                                .explains = true};
    strings_extend(checkout->arena, &question.step.command, words);
    bool may_start = !interrupt_signal() || FAIL(err, "interrupted");
    return may_start ? ask_for_text(checkout->pool, checkout->arena, question, err) : NULL;
}

static bool has_commit(struct checkout *checkout, const char *folder, const char *commit) {
    return path_exists(path_join(checkout->arena, folder, ".git")) &&
           git(checkout, folder, STRINGS("cat-file", "-e", commit), ERROR_IGNORED);
}

/* The tags are for a build that asks `git describe`. A shallow repository lends no objects, so the
 * commit is fetched too. --git-dir keeps git from ever taking the user's repository for this one.
 */
static bool update_tree(struct checkout *checkout, const char *from, const char *commit,
                        const char *to, struct error *err) {
    const char *own = "--git-dir=.git";
    return git(checkout, to,
               STRINGS(own, "fetch", "-q", "--force", "--tags", "--update-shallow",
                       "--no-recurse-submodules", from, commit),
               err) &&
           git(checkout, to,
               STRINGS(own, "checkout", "-q", "--force", "--detach", "--no-recurse-submodules",
                       commit),
               err) &&
           (checkout->build_command.count ||
            git(checkout, to, STRINGS(own, "clean", "-q", "-ffdx"), err));
}

/* A tree that a kill or a `git gc` has spoilt is made anew. */
static bool copy_tree(struct checkout *checkout, const char *from, const char *commit,
                      const char *to, struct error *err) {
    if (path_is_folder(path_join(checkout->arena, to, ".git")) &&
        update_tree(checkout, from, commit, to, err)) {
        return true;
    }
    return !interrupt_signal() && file_remove_tree(to, err) &&
           git(checkout, checkout->home,
               STRINGS("clone", "-q", "--shared", "--no-checkout", "--template=", from, to), err) &&
           update_tree(checkout, from, commit, to, err);
}

/** Fetches a submodule from where the commit says, as seen from the user's own remote. */
static bool fetch_submodule(struct checkout *checkout, const char *from, const char *to,
                            const char *path, struct error *err) {
    const char *remote = git(checkout, from, STRINGS("remote", "get-url", "origin"), ERROR_IGNORED);
    const char *own = "--git-dir=.git";
    return (git(checkout, to, STRINGS(own, "config", "remote.origin.url", remote ? remote : from),
                err) &&
            git(checkout, to,
                STRINGS("submodule", "update", "-q", "--init", "--force", "--recursive", "--",
                        path),
                err)) ||
           FAIL_AT(err, "the submodule %s", path);
}

static bool copy_commit(struct checkout *checkout, const char *from, const char *commit,
                        const char *to, struct error *err);

/* One that the user has checked out needs no network. One that they have left out is left out. */
static bool copy_submodule(struct checkout *checkout, const char *from, const char *to,
                           const char *path, struct error *err) {
    struct arena *arena = checkout->arena;
    const char *users = path_join(arena, from, path);
    const char *commit =
        git(checkout, to, STRINGS("rev-parse", arena_format(arena, "HEAD:%s", path)), err);
    if (commit && has_commit(checkout, users, commit)) {
        return copy_commit(checkout, users, commit, path_join(arena, to, path), err);
    }
    bool is_left_out = path_is_folder(users) && !path_glob(arena, users, "*").count;
    return commit && (is_left_out || fetch_submodule(checkout, from, to, path, err));
}

static bool copy_commit(struct checkout *checkout, const char *from, const char *commit,
                        const char *to, struct error *err) {
    if (!copy_tree(checkout, from, commit, to, err)) {
        return false;
    }
    if (!path_exists(path_join(checkout->arena, to, ".gitmodules"))) {
        return true;
    }
    const char *listing =
        git(checkout, to, STRINGS("-c", "core.quotePath=false", "ls-files", "--stage"), err);
    struct slice rest = slice_of(listing ? listing : "");
    for (struct slice line; text_next_line(&rest, &line);) {
        const char *path = slice_take(&line, "160000 ")
                               ? strchr(arena_copy(checkout->arena, line.data, line.length), '\t')
                               : NULL;
        if (path && !copy_submodule(checkout, from, to, path + 1, err)) {
            return false;
        }
    }
    return listing != NULL;
}

/* Another command must not find what this one has built, and take it for current. */
bool checkout_take_home(struct checkout *checkout, const char *store, const char *kind,
                        struct error *err) {
    const char *key = arena_format(checkout->arena, "%s%s", checkout->users_source,
                                   shell_line(checkout->arena, checkout->build_command));
    checkout->home = arena_format(checkout->arena, "%s/cache/%s/%08" PRIx64, store, kind,
                                  table_hash(slice_of(key)) >> 32);
    const char *path = path_join(checkout->arena, checkout->home, "lock");
    if (!store_create(checkout->arena, store, err) || !file_make_folders(checkout->home, err)) {
        return false;
    }
    checkout->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    checkout->is_locked = checkout->lock >= 0;
    if (!checkout->is_locked) {
        return FAIL_ERRNO(err, "cannot create %s", path);
    }
    return flock(checkout->lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
           FAIL(err, "another bench of this source is using %s; wait for it to end",
                checkout->home);
}

const char *checkout_ask(struct checkout *checkout, string_list words, struct error *err) {
    return git(checkout, checkout->users_source, words, err);
}

bool checkout_open(struct checkout *checkout, struct driver *driver, const struct request *request,
                   const char *path, struct error *err) {
    struct arena *arena = &driver->arena;
    if (!path_exists(path)) {
        return FAIL_ERRNO(err, "cannot read the project %s", path);
    }
    bool is_folder = path_is_folder(path);
    *checkout = (struct checkout){
        .arena = arena,
        .pool = driver->pool,
        .build_command = request->bench.build_command,
        .users_source = path_absolute(arena, is_folder ? path : path_folder(arena, path)),
        .file = is_folder ? NULL : path_name(path)};
    return ((checkout->top =
                 checkout_ask(checkout, STRINGS("rev-parse", "--show-toplevel"), err)) &&
            (checkout->below =
                 checkout_ask(checkout, STRINGS("rev-parse", "--show-prefix"), err))) ||
           FAIL_AT(err, "%s must be in a git checkout", checkout->users_source);
}

static const char *resolve_name(struct checkout *checkout, const char *name, struct error *err) {
    const char *wanted = arena_format(checkout->arena, "%s^{commit}", name[0] ? name : "HEAD");
    const char *commit =
        checkout_ask(checkout, STRINGS("rev-parse", "--verify", "-q", wanted), err);
    /* git also answers for A..B and ^A. */
    if (!commit || strchr(commit, '^')) {
        error_set(err, "%s has no commit \"%s\"; in a shallow clone, fetch it first", checkout->top,
                  name);
        return NULL;
    }
    return commit;
}

const char *checkout_resolve(struct checkout *checkout, const char *ref, struct error *err) {
    const char *dots = strstr(ref, "...");
    if (!dots) {
        return resolve_name(checkout, ref, err);
    }
    const char *one =
        resolve_name(checkout, arena_copy(checkout->arena, ref, (size_t)(dots - ref)), err);
    const char *other = one ? resolve_name(checkout, dots + 3, err) : NULL;
    const char *base =
        other ? checkout_ask(checkout, STRINGS("merge-base", one, other), err) : NULL;
    if (other && !base) {
        error_set(err, "%s: they have no commit in common; in a shallow clone, fetch more", ref);
    }
    return base;
}

/* Without CMake only the project file names the tests, and it may be newer than the commit. */
const char *checkout_copy(struct checkout *checkout, const char *commit, const char *tree,
                          struct error *err) {
    struct arena *arena = checkout->arena;
    const char *source = path_from(arena, tree, checkout->below);
    const char *name = checkout->file ? checkout->file : "tare.lua";
    const char *file = path_join(arena, source, name);
    const char *users = path_join(arena, checkout->users_source, name);
    bool lends = checkout->build_command.count && path_is_file(users);
    bool ok =
        (!lends || !path_exists(file) || file_remove_tree(file, err)) &&
        copy_commit(checkout, checkout->top, commit, tree, err) &&
        (!lends || path_exists(file) || !path_is_folder(source) || file_copy(users, file, err));
    return !ok ? NULL : checkout->file ? file : source;
}

void checkout_close(struct checkout *checkout) {
    if (checkout->is_locked) {
        close(checkout->lock);
    }
}
