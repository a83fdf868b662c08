#include "measure/gpu/layout.h"

#include "base/memory.h"
#include "base/text.h"
#include "measure/gpu/decimal.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    MOST_HEADING = 48
};

/* The first that fits wins. */
static const struct layout layouts[] = {
    {"nsys",
     {[COLUMN_NAME] = "name|operation",
      [COLUMN_TIME] = "totaltime",
      [COLUMN_CALLS] = "instances",
      [COLUMN_SHARE] = "?time%",
      [COLUMN_TYPE] = "?category"},
     .unless = "source|range|style"},
    {"nsys",
     {[COLUMN_NAME] = "operation",
      [COLUMN_TIME] = "totaltime",
      [COLUMN_CALLS] = "count|operations",
      [COLUMN_SHARE] = "?time%"},
     .unit = UNIT_IN_HEADER},
    {"nsys",
     {[COLUMN_NAME] = "name", [COLUMN_TIME] = "duration", [COLUMN_GRID] = "grdx"},
     .unit = UNIT_IN_HEADER},
    {"nvprof",
     {[COLUMN_NAME] = "name",
      [COLUMN_TIME] = "time",
      [COLUMN_CALLS] = "calls",
      [COLUMN_SHARE] = "?time%",
      [COLUMN_TYPE] = "?type"},
     .unit = UNIT_IN_NEXT_ROW},
    {"nvprof",
     {[COLUMN_NAME] = "name", [COLUMN_TIME] = "duration", [COLUMN_GRID] = "gridx"},
     .unit = UNIT_IN_NEXT_ROW},
    {"nvprof",
     {[COLUMN_NAME] = "name", [COLUMN_TIME] = "duration", [COLUMN_START] = "start"},
     .is_host = true},
    {"ncu",
     {[COLUMN_NAME] = "kernelname",
      [COLUMN_TIME] = "metricvalue",
      [COLUMN_LAUNCH] = "id",
      [COLUMN_PROCESS] = "?processid",
      [COLUMN_METRIC] = "metricname",
      [COLUMN_UNIT] = "metricunit",
      [COLUMN_VERSION] = "?cc"},
     .unit = UNIT_IN_COLUMN},
    {"ncu",
     {[COLUMN_NAME] = "kernelname",
      [COLUMN_TIME] = "average",
      [COLUMN_CALLS] = "invocations",
      [COLUMN_METRIC] = "metricname",
      [COLUMN_UNIT] = "metricunit",
      [COLUMN_VERSION] = "?cc"},
     .unit = UNIT_IN_COLUMN,
     .is_average = true},
    {"ncu",
     {[COLUMN_NAME] = "kernelname",
      [COLUMN_TIME] = "gputimedurationsum|gputimedurationavg",
      [COLUMN_VERSION] = "?cc"},
     .unit = UNIT_IN_NEXT_ROW},
    {"rocprof",
     {[COLUMN_NAME] = "name",
      [COLUMN_TIME] = "totaldurationns",
      [COLUMN_CALLS] = "calls",
      [COLUMN_SHARE] = "?percentage"},
     .unit = UNIT_NANOSECONDS},
    {"rocprof",
     {[COLUMN_NAME] = "kernelname",
      [COLUMN_TIME] = "endtimestamp",
      [COLUMN_START] = "starttimestamp",
      [COLUMN_LAUNCH] = "dispatchid",
      [COLUMN_PROCESS] = "?processid",
      [COLUMN_TYPE] = "countername"},
     .unit = UNIT_NANOSECONDS},
    {"rocprof",
     {[COLUMN_NAME] = "kernelname|direction",
      [COLUMN_TIME] = "endtimestamp|endns",
      [COLUMN_START] = "starttimestamp|beginns"},
     .unit = UNIT_NANOSECONDS},
};

struct slice layout_unit(const char *heading) {
    const char *open = strpbrk(heading, "([");
    return open ? text_trim((struct slice){open + 1, strcspn(open + 1, ")]")}) : slice_of("");
}

struct heading {
    char text[MOST_HEADING];
};

static struct heading simplify(const char *cell) {
    struct heading heading = {0};
    size_t length = 0;
    bool in_unit = false;
    for (const char *at = cell; *at && length + 1 < MOST_HEADING; at++) {
        in_unit |= *at == '(' || *at == '[';
        if (*at == '%' || (!in_unit && isalnum((unsigned char)*at))) {
            heading.text[length++] = (char)tolower((unsigned char)*at);
        }
    }
    return heading;
}

static size_t find_column(const struct heading *headings, size_t count, const char *spellings) {
    for (const char *at = spellings + (spellings[0] == '?'); *at; at += *at == '|') {
        size_t length = strcspn(at, "|");
        for (size_t i = 0; i < count; i++) {
            if (strncmp(headings[i].text, at, length) == 0 && !headings[i].text[length]) {
                return i;
            }
        }
        at += length;
    }
    return NO_COLUMN;
}

static bool fits(const struct layout *layout, const struct heading *headings,
                 struct header_row *header) {
    header->layout = layout;
    for (enum column column = 0; column < COLUMNS; column++) {
        const char *wanted = layout->columns[column];
        header->columns[column] = wanted ? find_column(headings, header->width, wanted) : NO_COLUMN;
        if (wanted && wanted[0] != '?' && header->columns[column] == NO_COLUMN) {
            return false;
        }
    }
    return !layout->unless || find_column(headings, header->width, layout->unless) == NO_COLUMN;
}

static struct heading *simplify_all(const struct csv_row *row) {
    struct heading *headings = memory_alloc(row->filled, sizeof *headings);
    for (size_t i = 0; i < row->filled; i++) {
        headings[i] = simplify(csv_cell(row, i));
    }
    return headings;
}

static bool may_be_header(const struct csv_row *row) {
    /* ncu's widest page has some thousands. */
    if (row->is_broken || row->filled < 2 || row->filled > 100000) {
        return false;
    }
    for (size_t i = 0; i < row->filled; i++) {
        if (decimal_marks(csv_cell(row, i))) {
            return false;
        }
    }
    return true;
}

bool layout_find(const struct csv_row *row, struct header_row *header) {
    if (!may_be_header(row)) {
        return false;
    }
    struct heading *headings = simplify_all(row);
    bool found = false;
    header->width = row->filled;
    for (size_t i = 0; i < COUNT_OF(layouts) && !found; i++) {
        found = fits(&layouts[i], headings, header);
    }
    free(headings);
    return found;
}

bool layout_is_header(const struct csv_row *row) {
    if (!may_be_header(row) || row->filled < 3) {
        return false;
    }
    struct heading *headings = simplify_all(row);
    bool found = find_column(headings, row->filled,
                             "name|kernelname|kernel|count|calls|instances|totaltime|total|start|"
                             "duration|avg|pid|range|operation|function|kind|device") != NO_COLUMN;
    free(headings);
    return found;
}
