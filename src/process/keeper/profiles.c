#include "process/keeper/profiles.h"

#include "base/text.h"
#include "measure/checkers/findings.h"
#include "os/file.h"
#include "os/path_lookup.h"
#include "process/keeper/attempt.h"
#include "process/keeper/instruments.h"

#include <signal.h>
#include <unistd.h>

enum {
    MOST_PROFILES = 4,
    LARGEST_PROFILE = 256 << 20,
    PPROF_SECONDS = 300,
    MOST_PPROF_OUTPUT = 64 << 20,
};

/* Writes a heading, and then the output of a command, to the end of a file. */
static const char APPEND[] = "exec >>\"$0\"; printf '%s\\n' \"$1\"; shift; \"$@\" && echo";

struct profile {
    const char *path;
    const char *program;
    size_t weight; /**< The size of its stacks. */
};

typedef LIST(struct profile) profile_list;

/* pprof finds no names in a program whose path has a blank, but does in a library. So the profile
 * gets the program's mapping once more, as that of a link with a library's name. */
static void pose_as_library(struct arena *arena, const struct profile *profile,
                            struct buffer *content, const char *path_in_mapping) {
    const char *line = memrchr(content->data, '\n', (size_t)(path_in_mapping - content->data));
    const char *link = arena_format(arena, "%s.so", profile->path);
    if (line && symlink(profile->program, link) == 0) {
        buffer_add(content,
                   arena_format(arena, "%.*s%s\n", (int)(path_in_mapping - line), line, link));
        file_write(profile->path, buffer_slice(content), ERROR_IGNORED);
    }
}

/* The stacks are followed by the process's mappings, and the first with code is the program's. */
static struct profile read_profile(struct arena *arena, const char *path) {
    struct profile profile = {.path = path};
    struct buffer content = {0};
    const char *code = file_read(path, LARGEST_PROFILE, &content, ERROR_IGNORED)
                           ? memmem(buffer_string(&content), content.length, " r-xp ", 6)
                           : NULL;
    const char *start = code ? code + strcspn(code, "/\n") : "";
    if (start[0] == '/') {
        profile.program = arena_copy(arena, start, strcspn(start, "\n"));
        profile.weight = (size_t)(code - content.data);
        if (strpbrk(profile.program, " \t")) {
            pose_as_library(arena, &profile, &content, start);
        }
    }
    buffer_destroy(&content);
    return profile;
}

static int compare_weights(const void *left, const void *right) {
    size_t one = ((const struct profile *)left)->weight;
    size_t other = ((const struct profile *)right)->weight;
    return (one < other) - (one > other);
}

/** The heaviest first. The shell and the tools of a script count only if there is nothing else. */
static profile_list find_profiles(struct arena *arena, const char *logs) {
    string_list paths = path_glob(arena, logs, INSTRUMENTS_PROFILE_LOG "*");
    profile_list own = {0};
    profile_list system = {0};
    for (size_t i = 0; i < paths.count; i++) {
        struct profile profile = read_profile(arena, paths.items[i]);
        if (profile.program) {
            profile_list *list = findings_is_system_program(profile.program) ? &system : &own;
            LIST_PUSH(arena, list, profile);
        }
    }
    profile_list found = own.count ? own : system;
    LIST_SORT(found, compare_weights);
    return found;
}

/** Returns why it failed, or NULL. */
static const char *run_pprof(struct watch *watch, struct arena *arena, const struct job *job,
                             const struct profile *profile, const char *text_path) {
    bool is_heap = strcmp(job->instruments.profile, "heap") == 0;
    const char *pprof = instruments_find_pprof(arena);
    const char *heading = arena_format(
        arena, "%s of %s", is_heap ? "Memory allocated by the functions" : "CPU samples",
        profile->program);
    const char *words[] = {
        "/bin/sh",        "-c",
        APPEND,           text_path,
        heading,          pprof ? pprof : "pprof",
        "--text",         is_heap ? "--alloc_space" : "--functions",
        profile->program, profile->path,
    };
    struct step step = {.command = {words, COUNT_OF(words)}, .folder = "/"};
    struct result result = attempt_run_beside(watch, arena,
                                              &(struct job){.steps = {&step, 1},
                                                            .limit = {.seconds = PPROF_SECONDS},
                                                            .max_output = MOST_PPROF_OUTPUT,
                                                            .output_folder = job->output_folder});
    struct slice said = text_trim(result.output);
    return status_fails(result.status)
               ? arena_format(arena, "pprof failed (%s): %.*s", result.reason,
                              said.length < 500 ? (int)said.length : 500, said.data)
               : NULL;
}

void profiles_attach(struct watch *watch, struct arena *arena, const struct job *job,
                     const char *logs, struct result *result) {
    profile_list profiles = find_profiles(arena, logs);
    const char *name = arena_format(arena, "%s-profile.txt", job->instruments.profile);
    const char *path = job_file(arena, job, name);
    const char *trouble = profiles.count ? NULL
                                         : "gperftools wrote no profile; a program must be linked "
                                           "dynamically, and end by exit()";
    for (size_t i = 0; i < profiles.count && i < MOST_PROFILES && !trouble; i++) {
        trouble = watch->order == ORDER_NONE
                      ? run_pprof(watch, arena, job, &profiles.items[i], path)
                      : "interrupted before its profile was read";
    }
    if (trouble) {
        unlink(path);
        LIST_PUSH(arena, &result->notes, trouble);
        return;
    }
    LIST_PUSH(arena, &result->attachments,
              (struct attachment){.role = ATTACHMENT_PROFILE, .name = name, .path = path});
    if (profiles.count > MOST_PROFILES) {
        strings_format(arena, &result->notes, "its profile shows %d of %zu processes",
                       MOST_PROFILES, profiles.count);
    }
}

bool profiles_killed_it(const struct job *job, const struct result *result) {
    const char *profile = job->instruments.profile;
    return profile && strcmp(profile, "cpu") == 0 &&
           (result->signal == SIGPROF || (result->exited && result->exit_code == 128 + SIGPROF));
}
