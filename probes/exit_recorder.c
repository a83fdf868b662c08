/* Stands on both sides of a profiler or a checker, so that the program under it is seen as it is.
 * Such tools hide or change how a program ended, print among its output, and name their files by
 * process ids, which repeat from node to node.
 *
 * Usage: tare-exit-recorder FOLDER COUNT TOOL... PROGRAM...
 *
 * The COUNT words of TOOL are run with a second recorder as their program, which runs PROGRAM with
 * the first one's streams. The first then ends as the program did or, if that succeeded, as the
 * tool did. It takes a tag that no other process has in FOLDER, puts it for RECORDER_TAG in the
 * tool's words, and leaves these files:
 *
 *   said-TAG     what the tool printed, which is shown only if the tool failed by itself
 *   command-TAG  the first recorder's id and streams, and then PROGRAM, each word ended by a NUL;
 *                rocprof would pass arguments through a shell's eval
 *   ending-TAG   empty while the program runs; then its status from wait(), or minus the errno of
 *                a program that could not be started */
#include "format.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    FIRST_KEPT_STREAM = 100, /* Above what a tool opens for itself. */
    TAG_LENGTH = 6,
    COMMAND_HEAD = 3,
};

static _Noreturn void give_up(const char *what) {
    fprintf(stderr, "tare-exit-recorder: %s: %m\n", what);
    _exit(126);
}

static const char *file_of(const char *folder, const char *kind, const char *tag) {
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s%s", folder, kind, tag);
    return path;
}

static volatile sig_atomic_t was_signalled;

static void note_signal(int number) {
    (void)number;
    was_signalled = true;
}

static int await(pid_t child) {
    /* These reach the child too, which decides what comes of them. */
    static const int signals[] = {SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        signal(signals[i], note_signal);
    }
    int status = 0;
    while (child < 0 || waitpid(child, &status, 0) < 0) {
        if (errno != EINTR) {
            give_up("cannot start a process");
        }
    }
    return status;
}

static char **read_command(const char *path) {
    FILE *file = fopen(path, "re");
    char **words = NULL;
    for (size_t count = 0; file; count++) {
        size_t size = 0;
        char **more = realloc(words, (count + 1) * sizeof *words);
        if (!more) {
            break;
        }
        words = more;
        words[count] = NULL;
        if (getdelim(&words[count], &size, '\0', file) < 0) {
            words[count] = NULL;
            fclose(file);
            if (count <= COMMAND_HEAD) {
                break;
            }
            return words;
        }
    }
    give_up(path);
}

/* A tool that closes what it inherits leaves the stream only in the first recorder. */
static void restore_stream(const char *owner, const char *number, int stream) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%s/fd/%s", owner, number);
    int fd = (int)strtol(number, NULL, 10);
    fd = fcntl(fd, F_GETFD) >= 0 ? fd : open(path, O_WRONLY | O_APPEND | O_NOCTTY);
    if (fd < 0 || dup2(fd, stream) < 0) {
        give_up(path);
    }
    close(fd);
}

static _Noreturn void run_program(const char *folder, const char *tag) {
    char **words = read_command(file_of(folder, "command-", tag));
    restore_stream(words[0], words[1], STDOUT_FILENO);
    restore_stream(words[0], words[2], STDERR_FILENO);
    const char *path = file_of(folder, RECORDER_ENDING, tag);
    int ending = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (ending < 0) {
        give_up(path);
    }
    pid_t program = fork();
    if (program == 0) {
        execvp(words[COMMAND_HEAD], words + COMMAND_HEAD);
        dprintf(ending, "%d\n", -errno);
        _exit(127);
    }
    int status = await(program);
    dprintf(ending, "%d\n", status);
    /* Without the exit handlers of a profiler's preloaded library, which has nothing to report. */
    _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

static void write_command(const char *path, char **program) {
    int out = fcntl(STDOUT_FILENO, F_DUPFD, FIRST_KEPT_STREAM);
    int err = fcntl(STDERR_FILENO, F_DUPFD, FIRST_KEPT_STREAM);
    FILE *file = out >= 0 && err >= 0 ? fopen(path, "we") : NULL;
    if (!file) {
        give_up(path);
    }
    fprintf(file, "%d%c%d%c%d%c", (int)getpid(), 0, out, 0, err, 0);
    for (; *program; program++) {
        fprintf(file, "%s%c", *program, 0);
    }
    if (fclose(file) != 0) {
        give_up(path);
    }
}

static _Noreturn void become_tool(char **arguments, size_t count, char *tag, int said) {
    _Static_assert(sizeof RECORDER_TAG - 1 == TAG_LENGTH, "it is replaced where it stands");
    char **words = calloc(count + 4, sizeof *words);
    dup2(said, STDOUT_FILENO);
    dup2(said, STDERR_FILENO);
    if (words) {
        for (size_t i = 0; i < count; i++) {
            words[i] = arguments[3 + i];
            char *mark = strstr(words[i], RECORDER_TAG);
            if (mark) {
                memcpy(mark, tag, TAG_LENGTH);
            }
        }
        memcpy(words + count, (char *[]){arguments[0], arguments[1], tag}, 3 * sizeof *words);
        execvp(words[0], words);
    }
    give_up(arguments[3]);
}

/** False if the program has not ended. */
static bool read_ending(const char *path, int *status) {
    char text[16] = "";
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool has_ended = fd >= 0 && read(fd, text, sizeof text - 1) > 0;
    *status = (int)strtol(text, NULL, 10);
    return has_ended;
}

static void show(int said) {
    char piece[4096];
    lseek(said, 0, SEEK_SET);
    for (ssize_t count; (count = read(said, piece, sizeof piece)) > 0;) {
        fwrite(piece, 1, (size_t)count, stderr);
    }
}

static int end_as(int status) {
    if (status > 0 && WIFSIGNALED(status)) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        signal(WTERMSIG(status), SIG_DFL);
        raise(WTERMSIG(status));
        return 128 + WTERMSIG(status);
    }
    return status < 0 ? 127 : WEXITSTATUS(status);
}

static int run_tool(char **arguments, size_t count) {
    const char *folder = arguments[1];
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" RECORDER_SAID "XXXXXX", folder);
    int said = mkostemp(path, O_CLOEXEC | O_APPEND);
    if (said < 0) {
        give_up(path);
    }
    char *tag = path + strlen(path) - TAG_LENGTH;
    write_command(file_of(folder, "command-", tag), arguments + 3 + count);
    pid_t tool = fork();
    if (tool == 0) {
        become_tool(arguments, count, tag, said);
    }
    int of_tool = await(tool);
    int of_program = 0;
    bool has_ended = read_ending(file_of(folder, RECORDER_ENDING, tag), &of_program);
    if (!was_signalled && (!has_ended || (of_tool && !of_program))) {
        show(said);
    }
    return end_as(of_program ? of_program : of_tool);
}

int main(int count, char **arguments) {
    if (count == 3) {
        run_program(arguments[1], arguments[2]);
    }
    long words = count > 3 ? strtol(arguments[2], NULL, 10) : 0;
    if (words < 1 || words >= count - 3) {
        fputs("tare-exit-recorder is a part of tare, which starts it\n", stderr);
        return 2;
    }
    return run_tool(arguments, (size_t)words);
}
