#include "process/keeper/launch.h"

#include "base/shell.h"
#include "os/file.h"
#include "os/path_lookup.h"
#include "os/process_tree.h"
#include "process/keeper/instruments.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

/** At `name`, from the step's folder, or in one of the step's subfolders beside that. */
static const char *find_near(struct arena *arena, const struct step *step, const char *name) {
    const char *path = name[0] == '/' ? name : path_join(arena, step->folder, name);
    if (path_is_file(path)) {
        return path;
    }
    for (size_t i = 0; i < step->program_folders.count; i++) {
        const char *folder = step->program_folders.items[i];
        const char *beside =
            arena_format(arena, "%s/%s/%s", path_folder(arena, path), folder, path_name(path));
        if (path_is_file(beside)) {
            return beside;
        }
        const char *below = arena_format(arena, "%s/%s/%s", step->folder, folder, name);
        if (strchr(name, '/') && path_is_file(below)) {
            return below;
        }
    }
    return NULL;
}

const char *launch_find_program(struct arena *arena, const struct step *step, string_list changes,
                                const char *name) {
    const char *path = find_near(arena, step, name);
    /* An installed CTest tree writes "${CMAKE_CURRENT_BINARY_DIR}/unit", and ctest leaves that
     * variable empty. */
    if (!path && name[0] == '/' && step->program_folders.count) {
        path = find_near(arena, step, name + strspn(name, "/"));
    }
    if (path) {
        return path;
    }
    if (strchr(name, '/')) {
        return NULL;
    }
    const char *own = path_find_program_in(arena, step_own_path(step, changes), step->folder, name);
    return own ? own : path_find_program(arena, name);
}

/** Applies `changes` to the variables of `base`, and returns the array that execve() takes. */
static char **change_environment(struct arena *arena, char **base, string_list changes) {
    size_t count = 0;
    while (base[count]) {
        count++;
    }
    char **changed = ARENA_NEW(arena, char *, count + changes.count + 1);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (!environment_find(changes, base[i])) {
            changed[kept++] = base[i];
        }
    }
    changes = environment_settle(arena, changes);
    for (size_t i = 0; i < changes.count; i++) {
        const char *entry = changes.items[i];
        if (strchr(entry, '=')) {
            changed[kept++] = (char *)entry;
        }
    }
    return changed;
}

static string_list all_changes(struct arena *arena, string_list beneath, const struct job *job,
                               const struct step *step) {
    string_list changes = {0};
    strings_extend(arena, &changes, beneath);
    strings_extend(arena, &changes, step->environment);
    strings_extend(arena, &changes, job->run_environment);
    return changes;
}

static bool check_program(struct launch *launch, struct arena *arena, const struct step *step,
                          const char *program, struct error *err) {
    for (size_t i = 0; i < step->required_files.count; i++) {
        const char *path = path_join(arena, step->folder, step->required_files.items[i]);
        if (!path_exists(path)) {
            return FAIL(err, "the required file %s is missing", path);
        }
    }
    const char *name = step->command.items[0];
    if (!program && !path_is_folder(step->folder)) {
        return FAIL(err, "the working directory %s does not exist", step->folder);
    }
    launch->lacks_program = !program;
    if (!program && name[0] == '/') {
        return FAIL(err, "cannot find the program %s; is it built?", name);
    }
    return program || FAIL(err, "cannot find the program %s in %s%s; is it built?", name,
                           step->folder, strchr(name, '/') ? "" : " or in PATH");
}

/** Ends with a NULL that it does not count. `launcher` and `program` are NULL if not found. */
static string_list join_words(struct arena *arena, const struct job *job, const struct step *step,
                              const char *launcher, string_list instruments, const char *program) {
    string_list words = {0};
    for (size_t i = 0; i < step->launcher.count; i++) {
        LIST_PUSH(arena, &words, i == 0 && launcher ? launcher : step->launcher.items[i]);
    }
    strings_extend(arena, &words, job->wrapper);
    strings_extend(arena, &words, instruments);
    for (size_t i = 0; i < step->command.count; i++) {
        LIST_PUSH(arena, &words, i == 0 && program ? program : step->command.items[i]);
    }
    LIST_PUSH(arena, &words, NULL);
    words.count--;
    return words;
}

bool launch_prepare(struct launch *launch, struct arena *arena, const struct job *job,
                    const struct step *step, const char *logs, struct error *err) {
    *launch = (struct launch){.folder = step->folder,
                              .on_terminal = job->on_terminal,
                              .takes_foreground = job->on_terminal && !job->group,
                              .group = job->group,
                              .affinity = affinity_of(arena, job->cpus)};
    string_list changes = {0};
    strings_extend(arena, &changes, job->sharing_environment);
    strings_extend(arena, &changes, all_changes(arena, job->suite_environment, job, step));
    const char *program = launch_find_program(arena, step, changes, step->command.items[0]);
    const char *launcher = step->launcher.count
                               ? launch_find_program(arena, step, changes, step->launcher.items[0])
                               : NULL;
    launch->described = join_words(arena, job, step, launcher, (string_list){0}, program);
    launch->arguments = launch->described;
    if (logs) {
        struct instruments instruments = instruments_prepare(
            arena, &job->instruments, changes, logs, (size_t)(step - job->steps.items),
            step->launcher.count || job->wrapper.count);
        strings_extend(arena, &changes, instruments.environment);
        launch->arguments = join_words(arena, job, step, launcher, instruments.words, program);
    }
    launch->environment = change_environment(arena, environ, changes);

    if (!check_program(launch, arena, step, program, err)) {
        return false;
    }
    if (step->launcher.count && !launcher) {
        return FAIL(err, "cannot find the launcher %s; is MPI installed, and in PATH?",
                    step->launcher.items[0]);
    }
    if (!ranks_prepare(&launch->wrappers, arena, job, step, changes, &launch->arguments, err)) {
        return false;
    }
    /* A wrapper would turn this into a mere exit code, which the test may even expect. */
    return launch->arguments.count == step->command.count || access(program, X_OK) == 0 ||
           FAIL_ERRNO(err, "cannot start %s", program);
}

struct cause launch_cause(const struct launch *launch, struct arena *arena, const struct step *step,
                          const struct error *err) {
    return launch->lacks_program ? (struct cause){.kind = CAUSE_NO_PROGRAM,
                                                  .subject = step->command.items[0],
                                                  .actual = arena_string(arena, err->message)}
                                 : cause_of_message(arena, CAUSE_CANNOT_START, err->message);
}

string_list launch_command(const struct launch *launch, const struct step *step) {
    size_t count = step->command.count;
    return (string_list){launch->arguments.items + launch->arguments.count - count, count};
}

struct launch launch_replace(const struct launch *launch, struct arena *arena,
                             const struct step *step, string_list command,
                             string_list environment) {
    struct launch copy = *launch;
    copy.arguments = (string_list){0};
    strings_extend(
        arena, &copy.arguments,
        (string_list){launch->arguments.items, launch->arguments.count - step->command.count});
    strings_extend(arena, &copy.arguments, command);
    LIST_PUSH(arena, &copy.arguments, NULL);
    copy.arguments.count--;
    copy.environment = change_environment(arena, launch->environment, environment);
    return copy;
}

struct failure {
    int cause;
    bool in_chdir;
};

/* Runs after vfork(), in the keeper's memory, so it makes only system calls. */
static _Noreturn void become_program(const struct launch *launch, int out_fd, int err_fd,
                                     volatile struct failure *failure) {
    if (!launch->stays_in_group) {
        setpgid(0, launch->group);
    }
    process_tree_die_with_parent();
    if (launch->takes_foreground) {
        tcsetpgrp(STDIN_FILENO, getpgrp());
    } else if (!launch->on_terminal) {
        dup2(out_fd, STDOUT_FILENO);
        dup2(err_fd, STDERR_FILENO);
    }
    failure->in_chdir = chdir(launch->folder) != 0;
    if (!failure->in_chdir && affinity_apply(launch->affinity)) {
        sigset_t none;
        sigemptyset(&none);
        sigprocmask(SIG_SETMASK, &none, NULL);
        char *const *arguments = (char *const *)launch->arguments.items;
        execve(arguments[0], arguments, launch->environment);
    }
    failure->cause = errno;
    _exit(127);
}

/* posix_spawn() cannot tie the child's life to its parent's, nor tell which call failed. */
static pid_t spawn(const struct launch *launch, int out_fd, int err_fd,
                   volatile struct failure *failure) {
    failure->cause = 0;
    pid_t pid = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork)
    if (pid == 0) {
        become_program(launch, out_fd, err_fd, failure); // NOLINT(clang-analyzer-unix.Vfork)
    }
    if (pid < 0) {
        failure->cause = errno;
    } else if (failure->cause) {
        waitpid(pid, NULL, 0);
    }
    return failure->cause ? -1 : pid;
}

static bool is_text_file(const char *path) {
    struct buffer start = {0};
    bool is_text = file_read_start(path, 256, &start, ERROR_IGNORED) &&
                   strlen(buffer_string(&start)) == start.length;
    buffer_destroy(&start);
    return is_text;
}

/* A text file with no #! line is a shell script, as it is to execvp(). */
static pid_t spawn_script(const struct launch *launch, int out_fd, int err_fd,
                          volatile struct failure *failure) {
    struct arena arena = {0};
    struct launch script = *launch;
    script.arguments = (string_list){0};
    LIST_PUSH(&arena, &script.arguments, "/bin/sh");
    strings_extend(&arena, &script.arguments, launch->arguments);
    LIST_PUSH(&arena, &script.arguments, NULL);
    pid_t pid = spawn(&script, out_fd, err_fd, failure);
    arena_destroy(&arena);
    return pid;
}

pid_t launch_start(const struct launch *launch, int out_fd, int err_fd, struct error *err) {
    const char *program = launch->arguments.items[0];
    volatile struct failure failure = {0};
    pid_t pid = spawn(launch, out_fd, err_fd, &failure);
    if (failure.cause == ENOEXEC && is_text_file(program)) {
        pid = spawn_script(launch, out_fd, err_fd, &failure);
    }
    errno = failure.cause;
    if (failure.in_chdir) {
        error_set_errno(err, "cannot enter the working directory %s", launch->folder);
    } else if (failure.cause == ENOENT) {
        error_set(err,
                  "cannot start %s: its interpreter is missing; see its #! line, which must "
                  "not end in CRLF",
                  program);
    } else if (failure.cause) {
        error_set_errno(err, "cannot start %s", program);
    }
    return pid;
}

const char *launch_describe(const struct launch *launch, struct arena *arena, const struct job *job,
                            const struct step *step) {
    /* The CTEST_ variables that a whole tree has change nothing that a test does. */
    string_list beneath = {0};
    for (size_t i = 0; i < job->suite_environment.count; i++) {
        if (strncmp(job->suite_environment.items[i], "CTEST_", strlen("CTEST_")) != 0) {
            LIST_PUSH(arena, &beneath, job->suite_environment.items[i]);
        }
    }
    string_list changes = environment_settle(arena, all_changes(arena, beneath, job, step));
    string_list removed = {0};
    string_list set = {0};
    for (size_t i = 0; i < changes.count; i++) {
        const char *entry = changes.items[i];
        if (strchr(entry, '=')) {
            LIST_PUSH(arena, &set, entry);
        } else {
            LIST_PUSH(arena, &removed, "-u");
            LIST_PUSH(arena, &removed, entry);
        }
    }
    struct buffer line = {0};
    buffer_add(&line, "(cd ");
    shell_quote(&line, launch->folder);
    buffer_add(&line, changes.count ? " && env" : " &&");
    shell_quote_all(&line, removed);
    shell_quote_all(&line, set);
    shell_quote_all(&line, launch->described);
    buffer_put(&line, ')');
    return buffer_finish(&line, arena);
}
