/* The stamp that, with a site and a name, tells one build from another. */
#include "base/time_of_day.h"
#include "report/cdash/cdash.h"
#include "report/cdash/columns.h"

#include <strings.h>

enum {
    GROUP_START = sizeof "20260131-1000-" - 1
};

/** ctest's own three may be written in any case. */
static const char *spell(const char *group) {
    static const char *const usual[] = {"Experimental", "Nightly", "Continuous"};
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        if (!group || strcasecmp(group, usual[i]) == 0) {
            return usual[i];
        }
    }
    return group;
}

const char *cdash_stamp(struct arena *arena, time_t now, const char *group,
                        const char *nightly_start, struct error *err) {
    group = spell(group);
    if (!group[0] || column_fit(arena, group, COLUMN_NAME - GROUP_START) != group) {
        error_set(err, "the name of a group must have 1 to %d bytes", COLUMN_NAME - GROUP_START);
        return NULL;
    }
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

bool cdash_stamp_has_group(const char *stamp, const char *group) {
    return strlen(stamp) >= GROUP_START && strcmp(stamp + GROUP_START, spell(group)) == 0;
}
