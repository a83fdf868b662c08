/* The stamp that, with a site and a name, tells one build from another. */
#include "base/time_of_day.h"
#include "report/cdash/cdash.h"

#include <strings.h>

const char *const CDASH_GROUPS[] = {"Experimental", "Nightly", "Continuous", NULL};

const char *cdash_stamp(struct arena *arena, time_t now, const char *group,
                        const char *nightly_start, struct error *err) {
    group = group ? group : CDASH_GROUPS[0];
    if (strcasecmp(group, "Nightly") == 0) {
        int start = 0;
        if (!nightly_start) {
            error_set(err, "a Nightly build needs the time at which the project's night starts; "
                           "set CTEST_NIGHTLY_START_TIME in CTestConfig.cmake");
            return NULL;
        }
        if (!time_of_day_parse(arena, nightly_start, 0, &start)) {
            error_set(err,
                      "the nightly start \"%s\" is not a time and a zone, such as "
                      "\"01:00:00 UTC\", \"21:00:00 EDT\" or \"03:00:00 +0530\"",
                      nightly_start);
            return NULL;
        }
        now -= ((now - start) % SECONDS_A_DAY + SECONDS_A_DAY) % SECONDS_A_DAY;
    }
    struct tm fields = {0};
    char text[32];
    gmtime_r(&now, &fields);
    strftime(text, sizeof text, "%Y%m%d-%H%M", &fields);
    return arena_format(arena, "%s-%s", text, group);
}
