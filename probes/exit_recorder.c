/* Stands between a profiler and the program, and writes down how the program ended, which profilers
 * hide or change.
 *
 * Usage: tare-exit-recorder FOLDER [COMMAND...]
 *
 * With no COMMAND, it takes the words in FOLDER/command, each ended by a NUL: rocprof passes its
 * arguments through a shell's eval. It makes a file FOLDER/ending-XXXXXX, which stays empty until
 * it holds the status from wait(), or minus the errno of a program that could not be started. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void give_up(const char *what) {
    fprintf(stderr, "tare-exit-recorder: %s: %m\n", what);
    _exit(126);
}

static char **read_command(const char *folder) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/command", folder);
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
        if (getdelim(&words[count], &size, '\0', file) < 0 && count) {
            words[count] = NULL;
            fclose(file);
            return words;
        }
    }
    give_up(path);
}

static _Noreturn void become(char **command, int ending) {
    execvp(command[0], command);
    dprintf(ending, "%d\n", -errno);
    _exit(127);
}

int main(int count, char **arguments) {
    if (count < 2) {
        fputs("tare-exit-recorder is a part of tare, which starts it\n", stderr);
        return 2;
    }
    char **command = count > 2 ? arguments + 2 : read_command(arguments[1]);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/ending-XXXXXX", arguments[1]);
    int ending = mkostemp(path, O_CLOEXEC);
    if (ending < 0) {
        give_up(path);
    }
    pid_t program = fork();
    if (program == 0) {
        become(command, ending);
    }
    /* These reach the program too, which decides what comes of them. */
    signal(SIGINT, SIG_IGN);
    signal(SIGQUIT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    int status = 0;
    while (program < 0 || waitpid(program, &status, 0) < 0) {
        if (errno != EINTR) {
            give_up(command[0]);
        }
    }
    dprintf(ending, "%d\n", status);
    /* Without the exit handlers of a profiler's preloaded library, which has nothing to report. */
    _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}
