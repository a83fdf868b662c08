#include "base/signal_name.h"
#include "base/list.h"

#include "base/number.h"

#include <signal.h>
#include <stdio.h>
#include <strings.h>

#define NAMED(signal) [signal] = #signal

static const char *const names[] = {
    NAMED(SIGHUP),  NAMED(SIGINT),  NAMED(SIGQUIT), NAMED(SIGILL),    NAMED(SIGTRAP),
    NAMED(SIGABRT), NAMED(SIGBUS),  NAMED(SIGFPE),  NAMED(SIGKILL),   NAMED(SIGUSR1),
    NAMED(SIGSEGV), NAMED(SIGUSR2), NAMED(SIGPIPE), NAMED(SIGALRM),   NAMED(SIGTERM),
    NAMED(SIGXCPU), NAMED(SIGXFSZ), NAMED(SIGPROF), NAMED(SIGVTALRM), NAMED(SIGSYS),
};

struct signal_name signal_name_of(int number) {
    struct signal_name name;
    if (number > 0 && (size_t)number < COUNT_OF(names) && names[number]) {
        snprintf(name.text, sizeof name.text, "%s", names[number]);
    } else {
        snprintf(name.text, sizeof name.text, "signal %d", number);
    }
    return name;
}

int signal_name_parse(const char *name) {
    for (size_t number = 1; number < COUNT_OF(names); number++) {
        if (names[number] && strcasecmp(names[number], name) == 0) {
            return (int)number;
        }
    }
    struct slice rest = slice_of(name);
    uint64_t number = 0;
    return slice_take(&rest, "signal ") && number_parse_whole(rest.data, 127, &number) ? (int)number
                                                                                       : 0;
}
