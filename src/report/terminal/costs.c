#include "report/terminal/costs.h"

#include "base/number.h"
#include "os/file.h"
#include "os/path_lookup.h"

#include <math.h>

enum {
    COLUMNS = 50,
    MOST_PROFILE_TEXT = 256 * 1024,
};

/** Returns the value of the highest bar. */
static double print_bars(struct screen *screen, const char *label, const double *values,
                         size_t count, double least_scale) {
    double most = 0;
    for (size_t i = 0; i < count; i++) {
        most = fmax(most, values[i]);
    }
    screen_print(screen, INK_FAINT, "    %-6s ", label);
    for (size_t i = 0; i < count; i++) {
        screen_print(screen, INK_PLAIN, "%s",
                     screen_bar(screen, values[i] / fmax(most, least_scale)));
    }
    return most;
}

void costs_print_timeline(struct screen *screen, sample_list timeline) {
    size_t count = timeline.count < COLUMNS ? timeline.count : COLUMNS;
    if (count < 2) {
        return;
    }
    double cores[COLUMNS] = {0};
    double memory[COLUMNS] = {0};
    struct sample before = {0};
    for (size_t column = 0, i = 0; column < count; column++) {
        for (; i < (column + 1) * timeline.count / count; i++) {
            memory[column] = fmax(memory[column], (double)timeline.items[i].memory);
        }
        struct sample last = timeline.items[i - 1];
        cores[column] = fmax(0, last.cpu_seconds - before.cpu_seconds) /
                        fmax(1e-3, last.seconds - before.seconds);
        before = last;
    }
    double most = print_bars(screen, "CPU", cores, count, 1);
    screen_print(screen, INK_PLAIN, "  up to %.1f cores\n", most);
    most = print_bars(screen, "memory", memory, count, 1);
    screen_print(screen, INK_PLAIN, "  up to %s\n", number_size((uint64_t)most).text);
}

void costs_print(struct screen *screen, const struct result *result) {
    const struct usage *usage = &result->usage;
    if (usage->cpu_seconds > 0 && usage->peak_memory) {
        screen_print(screen, INK_FAINT, "    cost: ");
        screen_print(screen, INK_PLAIN, "%s of CPU time, %s of memory at most\n",
                     number_duration(usage->cpu_seconds).text,
                     number_size(usage->peak_memory).text);
    }
    costs_print_timeline(screen, result->timeline);
}

void costs_print_profiles(struct screen *screen, const struct result *result) {
    for (size_t i = 0; i < result->attachments.count; i++) {
        const struct attachment *attachment = &result->attachments.items[i];
        struct buffer text = {0};
        if (attachment->role == ATTACHMENT_PROFILE && path_is_file(attachment->path) &&
            file_read_start(attachment->path, MOST_PROFILE_TEXT, &text, ERROR_IGNORED)) {
            screen_print(screen, INK_PLAIN, "\n");
            screen_quote_output(screen, buffer_slice(&text));
        }
        buffer_destroy(&text);
    }
}
