#include "report/ctest/costs.h"

#include "base/number.h"
#include "base/text.h"

#include <limits.h>

struct ctest_cost *ctest_costs_find(struct ctest_costs *costs, const char *name) {
    struct ctest_cost *cost = table_get(&costs->by_name, name);
    if (!cost) {
        cost = ARENA_NEW(&costs->arena, struct ctest_cost, 1);
        cost->name = arena_string(&costs->arena, name);
        table_put(&costs->by_name, cost->name, cost);
        LIST_PUSH(&costs->arena, &costs->all, cost);
    }
    return cost;
}

/** Cuts the last word off `line`, and returns it; or "". */
static const char *take_last_word(char *line) {
    char *space = strrchr(line, ' ');
    if (space) {
        *space = '\0';
    }
    return space ? space + 1 : "";
}

void ctest_costs_parse(struct ctest_costs *costs, struct slice text) {
    for (struct slice line; text_next_line(&text, &line);) {
        char *name = arena_copy(&costs->arena, line.data, line.length);
        double seconds = 0;
        uint64_t runs = 0;
        if (line.length && !(number_parse_real(take_last_word(name), &seconds) &&
                             number_parse_whole(take_last_word(name), INT_MAX, &runs))) {
            return;
        }
        if (line.length) {
            struct ctest_cost *cost = ctest_costs_find(costs, name);
            *cost = (struct ctest_cost){cost->name, (unsigned)runs, seconds};
        }
    }
}

void ctest_costs_format(const struct ctest_costs *costs, string_list failed, struct buffer *out) {
    for (size_t i = 0; i < costs->all.count; i++) {
        const struct ctest_cost *cost = costs->all.items[i];
        /* A name of two lines would end the list for whoever reads it next. */
        if (!strpbrk(cost->name, "\r\n")) {
            buffer_format(out, "%s %u %g\n", cost->name, cost->runs, cost->seconds);
        }
    }
    buffer_add(out, "---\n");
    for (size_t i = 0; i < failed.count; i++) {
        buffer_format(out, "%s\n", failed.items[i]);
    }
}

void ctest_costs_destroy(struct ctest_costs *costs) {
    table_destroy(&costs->by_name);
    arena_destroy(&costs->arena);
}
