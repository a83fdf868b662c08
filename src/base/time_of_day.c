#include "base/time_of_day.h"

#include "base/list.h"
#include "base/text.h"

#include <ctype.h>

enum {
    MINUTE = 60,
    HOUR = 60 * MINUTE,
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

bool time_of_day_parse(struct arena *arena, const char *text, int usual_offset, int *start) {
    struct slice rest = text_trim(slice_of(text));
    int hours = 0;
    int minutes = 0;
    int seconds = 0;
    int offset = usual_offset;
    bool ok = take_number(&rest, 24, &hours) && slice_take(&rest, ":") &&
              take_number(&rest, 60, &minutes) &&
              (!slice_take(&rest, ":") || take_number(&rest, 60, &seconds)) &&
              parse_zone(arena, text_trim(rest), &offset);
    *start = hours * HOUR + minutes * MINUTE + seconds - offset;
    return ok;
}
