/* The stamp that, with a site and a name, tells one build from another. */
#include "base/text.h"
#include "report/cdash/cdash.h"

#include <ctype.h>
#include <strings.h>

const char *const CDASH_GROUPS[] = {"Experimental", "Nightly", "Continuous", NULL};

enum {
    MINUTE = 60,
    HOUR = 60 * MINUTE,
    DAY = 24 * HOUR,
};

/* Hours east of UTC, as ctest takes them. */
static const struct {
    const char *names;
    int hours;
} zones[] = {
    {" UTC UT GMT WET Z ", 0},
    {" BST CET MET MEWT FWT ", 1},
    {" CEST MEST MESZ FST EET ", 2},
    {" EEST ", 3},
    {" WAST ", 7},
    {" CCT WADT ", 8},
    {" JST ", 9},
    {" EAST GST ", 10},
    {" EADT ", 11},
    {" NZT NZST IDLE ", 12},
    {" NZDT ", 13},
    {" WAT ", -1},
    {" ADT ", -3},
    {" AST EDT ", -4},
    {" EST CDT ", -5},
    {" CST MDT ", -6},
    {" MST PDT ", -7},
    {" PST YDT ", -8},
    {" YST HDT ", -9},
    {" HST CAT AHST ", -10},
    {" NT ", -11},
    {" IDLW ", -12},
};

/** Takes one or two digits that make a number below `limit`. */
static bool take_number(struct slice *rest, int limit, int *number) {
    size_t digits = 0;
    *number = 0;
    for (; digits < 2 && digits < rest->length && isdigit((unsigned char)rest->data[digits]);
         digits++) {
        *number = *number * 10 + rest->data[digits] - '0';
    }
    *rest = slice_from(*rest, digits);
    return digits && *number < limit;
}

static bool parse_zone(struct arena *arena, struct slice zone, int *offset) {
    int sign = slice_take(&zone, "+") ? 1 : slice_take(&zone, "-") ? -1 : 0;
    int hours = 0;
    int minutes = 0;
    if (sign) {
        bool ok = take_number(&zone, 15, &hours);
        slice_take(&zone, ":");
        ok = ok && take_number(&zone, 60, &minutes) && !zone.length;
        *offset = sign * (hours * HOUR + minutes * MINUTE);
        return ok;
    }
    const char *name = arena_format(arena, " %.*s ", (int)zone.length, zone.data);
    for (size_t i = 0; i < COUNT_OF(zones); i++) {
        if (strcasestr(zones[i].names, name)) {
            *offset = zones[i].hours * HOUR;
            return true;
        }
    }
    return !zone.length;
}

/** Sets `start` to the seconds after midnight in UTC, give or take a day. */
static bool parse_start(struct arena *arena, const char *text, int *start) {
    struct slice rest = text_trim(slice_of(text));
    int hours = 0;
    int minutes = 0;
    int seconds = 0;
    int offset = 0;
    bool ok = take_number(&rest, 24, &hours) && slice_take(&rest, ":") &&
              take_number(&rest, 60, &minutes) &&
              (!slice_take(&rest, ":") || take_number(&rest, 60, &seconds)) &&
              parse_zone(arena, text_trim(rest), &offset);
    *start = hours * HOUR + minutes * MINUTE + seconds - offset;
    return ok;
}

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
        if (!parse_start(arena, nightly_start, &start)) {
            error_set(err,
                      "the nightly start \"%s\" is not a time and a zone, such as "
                      "\"01:00:00 UTC\", \"21:00:00 EDT\" or \"03:00:00 +0530\"",
                      nightly_start);
            return NULL;
        }
        now -= ((now - start) % DAY + DAY) % DAY;
    }
    struct tm fields = {0};
    char text[32];
    gmtime_r(&now, &fields);
    strftime(text, sizeof text, "%Y%m%d-%H%M", &fields);
    return arena_format(arena, "%s-%s", text, group);
}
