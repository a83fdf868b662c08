#include "store/store.h"

#include "base/text.h"
#include "os/file.h"
#include "os/path_lookup.h"
#include "store/load.h"
#include "store/log.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>

enum {
    ABANDONED_SECONDS = 3600
};

static const char *choice_of(const char *chosen) {
    chosen = chosen ? chosen : getenv("TARE_STATE_DIR");
    return chosen && chosen[0] ? chosen : NULL;
}

bool store_is_chosen(const char *chosen) {
    return choice_of(chosen) != NULL;
}

const char *store_locate(struct arena *arena, const char *chosen) {
    return path_absolute(arena, store_is_chosen(chosen) ? choice_of(chosen) : STORE_USUAL_NAME);
}

static const char *format_time(struct arena *arena, time_t time, bool compact) {
    struct tm parts;
    char text[32];
    gmtime_r(&time, &parts);
    size_t length = compact ? strftime(text, sizeof text, "%Y%m%d-%H%M%S", &parts)
                            : strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &parts);
    return arena_copy(arena, text, length);
}

/* In a folder that the user had before, only what is tare's is ignored. */
bool store_create(struct arena *arena, const char *store, struct error *err) {
    const char *ignore = path_join(arena, store, ".gitignore");
    const char *rules = path_exists(store) ? "/.gitignore\n/runs/\n/cache/\n" : "*\n";
    /* On a full disk, or after a kill, the file may have been left empty. */
    struct stat status;
    return file_make_folders(path_join(arena, store, "runs"), err) &&
           ((stat(ignore, &status) == 0 && status.st_size > 0) ||
            file_write(ignore, slice_of(rules), err));
}

static bool create_run_folder(struct arena *arena, const char *store, struct run *run,
                              struct error *err) {
    for (;;) {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        run->started = format_time(arena, now.tv_sec, false);
        run->id = arena_format(arena, "%s-%06ld", format_time(arena, now.tv_sec, true),
                               now.tv_nsec / 1000);
        run->folder = arena_format(arena, "%s/runs/%s", store, run->id);
        if (mkdir(run->folder, 0777) == 0) {
            return true;
        }
        if (errno != EEXIST) {
            return FAIL_ERRNO(err, "cannot create the folder %s", run->folder);
        }
    }
}

const char *store_host(struct arena *arena) {
    struct utsname system;
    return uname(&system) == 0 ? arena_string(arena, system.nodename) : NULL;
}

bool store_create_run(struct arena *arena, const char *store, struct run *run, struct error *err) {
    run->host = store_host(arena);
    return (store_create(arena, store, err) && create_run_folder(arena, store, run, err)) ||
           FAIL(err, "%s; --state-dir DIR stores the run elsewhere", err->message);
}

static const char ID_FORM[] = "00000000-000000-000000";

bool store_looks_like_id(const char *word) {
    size_t length = 0;
    while (ID_FORM[length] &&
           (isdigit((unsigned char)word[length]) ? '0' : word[length]) == ID_FORM[length]) {
        length++;
    }
    return !word[length] && length >= strcspn(ID_FORM, "-");
}

bool store_check_name(const char *name, struct error *err) {
    bool is_last = strcmp(name, "last") == 0 || strncmp(name, "last~", strlen("last~")) == 0;
    if (!name[0] || name[0] == '-' || is_last || strchr(name, '/') || store_looks_like_id(name) ||
        !text_is_utf8(slice_of(name))) {
        return FAIL(
            err,
            "\"%s\" could be taken for an option, a file, an id or \"last\"; choose another name",
            name);
    }
    return true;
}

/** The folders that are named like a run, the newest first, whether or not they hold a log. */
static bool list_folders(struct arena *arena, const char *store, string_list *folders,
                         struct error *err) {
    const char *runs = path_join(arena, store, "runs");
    DIR *folder = opendir(runs);
    if (!folder) {
        return errno == ENOENT || FAIL_ERRNO(err, "cannot read the store %s", runs);
    }
    string_list names = {0};
    for (struct dirent *entry; (entry = readdir(folder));) {
        if (strlen(entry->d_name) == strlen(ID_FORM) && store_looks_like_id(entry->d_name)) {
            LIST_PUSH(arena, &names, arena_string(arena, entry->d_name));
        }
    }
    closedir(folder);
    strings_sort_unique(&names);
    for (size_t i = names.count; i-- > 0;) {
        LIST_PUSH(arena, folders, path_join(arena, runs, names.items[i]));
    }
    return true;
}

/* A log that cannot be reached is still a run, whose reader will say what is wrong. */
static bool lacks_log(struct arena *arena, const char *folder) {
    return !path_exists(path_join(arena, folder, LOG_FILE)) && errno == ENOENT;
}

bool store_list_runs(struct arena *arena, const char *store, string_list *folders,
                     struct error *err) {
    string_list all = {0};
    bool ok = list_folders(arena, store, &all, err);
    for (size_t i = 0; i < all.count; i++) {
        if (!lacks_log(arena, all.items[i])) {
            LIST_PUSH(arena, folders, all.items[i]);
        }
    }
    return ok;
}

/** A run that was killed before its first lines, or while it was being removed, leaves a folder
 * with no log. */
static bool is_abandoned(const char *folder) {
    struct stat status;
    return stat(folder, &status) == 0 && status.st_mtime < time(NULL) - ABANDONED_SECONDS;
}

static bool must_stay(struct arena *arena, const char *folder, struct pruning *pruning) {
    struct run run;
    struct error err;
    if (!load_log_start(arena, folder, &run, &err)) {
        strings_format(arena, &pruning->warnings, "kept, since it cannot be read: %s", err.message);
        return true;
    }
    return run.name || log_is_live(path_join(arena, folder, LOG_FILE));
}

/** Notes the baseline of a run that stays, if resuming the run would need it. */
static void keep_baseline(struct arena *arena, const char *folder, string_list *needed) {
    struct run run;
    if (load_log_start(arena, folder, &run, ERROR_IGNORED) && run.baseline &&
        load_log_outline(arena, folder, &run, ERROR_IGNORED) && !run_is_complete(&run)) {
        LIST_PUSH(arena, needed, run.baseline);
    }
}

bool store_prune(struct arena *arena, const char *store, size_t newest, struct pruning *pruning,
                 struct error *err) {
    string_list folders = {0};
    string_list needed = {0};
    bool ok = list_folders(arena, store, &folders, err);
    for (size_t i = 0; ok && i < folders.count; i++) {
        const char *folder = folders.items[i];
        if (lacks_log(arena, folder)) {
            ok = !is_abandoned(folder) || file_remove_tree(folder, err);
        } else if (pruning->kept + pruning->removed < newest ||
                   strings_contain(needed, path_name(folder)) ||
                   must_stay(arena, folder, pruning)) {
            keep_baseline(arena, folder, &needed);
            pruning->kept++;
        } else {
            /* The log goes first, so that no run is ever there without its output. */
            ok = file_remove_tree(path_join(arena, folder, LOG_FILE), err) &&
                 file_remove_tree(folder, err);
            pruning->removed++;
        }
    }
    return ok;
}
