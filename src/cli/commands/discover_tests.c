/* The hidden command that ctest calls while it evaluates a tree: see suites/ctest/discovery.h. */
#include "cli/command.h"
#include "suites/ctest/discovery.h"

int command_discover_tests(string_list words) {
    struct error err;
    bool ok = (words.count == 1 || FAIL(&err, "`tare " DISCOVERY_COMMAND "` is for tare itself")) &&
              ctest_discover_recorded(words.items[0], &err);
    return ok ? EXIT_ALL_WELL : command_fail(err.message);
}
