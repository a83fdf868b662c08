#include "report/drift.h"

#include "report/bench_table.h"
#include "store/record.h"

static bool has_ratio(const struct drifted *drifted) {
    return drifted->before > 0 && drifted->now > 0;
}

static void print_range(struct screen *screen, const struct drifted *drifted) {
    const char *good = drifted->good.commit;
    const char *bad = drifted->bad.commit;
    if (!good || !bad) {
        screen_print(screen, INK_PLAIN, "after the run %s, by %s", drifted->good.id,
                     drifted->bad.id);
    } else if (strcmp(good, bad) == 0) {
        screen_print(screen, INK_PLAIN, "at the commit %.8s, with no new commit to explain it",
                     screen_safe(screen, bad));
    } else {
        screen_print(screen, INK_PLAIN, "in the commits %.8s..%.8s", screen_safe(screen, good),
                     screen_safe(screen, bad));
    }
    screen_print(screen, INK_PLAIN, "%s\n",
                 drifted->good.dirty || drifted->bad.dirty ? ", with uncommitted changes" : "");
}

static void print_drifted(struct screen *screen, struct arena *arena,
                          const struct drifted *drifted) {
    struct comparison named = {.metric = drifted->metric, .unit = drifted->unit};
    screen_print(screen, INK_BAD, "%-5s %7s", drifted->is_creep ? "creep" : "step",
                 has_ratio(drifted) ? comparison_change(drifted->now / drifted->before).text : "");
    screen_print(screen, INK_PLAIN, "  %s: %s, from %s to %s\n", screen_safe(screen, drifted->id),
                 screen_safe(screen, comparison_title(arena, &named)),
                 bench_amount(drifted->before, drifted->unit).text,
                 bench_amount(drifted->now, drifted->unit).text);
    screen_print(screen, INK_PLAIN, "    since the run %s; it began ", drifted->since.id);
    print_range(screen, drifted);
    screen_print(screen, INK_FAINT, "    over %zu runs of %s", drifted->runs,
                 screen_safe(screen, drifted->setup));
    screen_print(screen, INK_PLAIN, "\n");
}

void drift_print(const struct drift_search *search, struct screen *screen) {
    for (size_t i = 0; i < search->found.count; i++) {
        print_drifted(screen, search->arena, &search->found.items[i]);
    }
    size_t searched = search->series - search->short_series;
    if (searched) {
        screen_print(screen, INK_PLAIN,
                     "%s%zu of %zu series drifted. The chance of any false alarm is below %g%%.\n",
                     search->found.count ? "\n" : "", search->found.count, searched,
                     100 * DRIFT_FALSE_ALARMS);
    }
    if (search->short_series || !searched) {
        screen_print(screen, INK_WARNING,
                     "Too short to judge: %zu series. It takes %zu passes of a test in one suite "
                     "and build, on one machine.",
                     search->short_series, search->least_runs);
        screen_print(screen, INK_PLAIN, "\n");
    }
}

static void write_real(struct buffer *out, const char *key, double value) {
    record_key(out, key);
    buffer_format(out, "%.6g", value);
}

static void write_drifted(struct buffer *out, const struct drifted *drifted) {
    record_string(out, "id", drifted->id);
    record_string(out, "metric", drifted->metric);
    if (has_ratio(drifted)) {
        write_real(out, "ratio", drifted->now / drifted->before);
    }
    record_string(out, "since", drifted->since.id);
    record_string(out, "shape", drifted->is_creep ? "creep" : "step");
    write_real(out, "old", drifted->before);
    write_real(out, "new", drifted->now);
    record_string(out, "good_run", drifted->good.id);
    record_string(out, "bad_run", drifted->bad.id);
    record_string(out, "good_commit", drifted->good.commit);
    record_string(out, "bad_commit", drifted->bad.commit);
    record_whole(out, "runs", drifted->runs);
    record_string(out, "setup", drifted->setup);
}

void drift_write_json(const struct drift_search *search, struct buffer *out) {
    record_whole(out, "series", search->series);
    record_whole(out, "short_series", search->short_series);
    record_whole(out, "least_runs", search->least_runs);
    buffer_add(out, ",\n \"drift\": [");
    for (size_t i = 0; i < search->found.count; i++) {
        buffer_add(out, i ? ",\n  {" : "\n  {");
        write_drifted(out, &search->found.items[i]);
        buffer_put(out, '}');
    }
    buffer_put(out, ']');
}
