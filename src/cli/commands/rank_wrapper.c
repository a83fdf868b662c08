/* The hidden commands that go in front of a test's program: see ranks.h and counts.h in
 * process/keeper/. */
#include "cli/command.h"
#include "process/keeper/counts.h"
#include "process/keeper/ranks.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

/* The launcher is to name the signal that the rank died of. The rank's core file stays. */
static int die_of(int number) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    return EXIT_SIGNAL_BASE + number;
}

static int end_alike(int status, const struct error *err) {
    if (status < 0) {
        return command_fail(err->message);
    }
    return WIFSIGNALED(status) ? die_of(WTERMSIG(status)) : WEXITSTATUS(status);
}

int command_rank_wrapper(string_list words) {
    struct error err;
    return end_alike(rank_wrapper_main(words, &err), &err);
}

int command_counter_wrapper(string_list words) {
    struct error err;
    return end_alike(counts_wrapper_main(words, &err), &err);
}
