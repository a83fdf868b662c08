#include "os/regex_search.h"

#include "os/watchdog.h"

enum {
    CPU_SECONDS = 10,
    BYTES_PER_EXTRA_SECOND = 16 << 20,
};

struct search {
    struct regex *regex;
    struct slice text;
    enum regex_answer answer;
};

static void run_search(void *context) {
    struct search *search = context;
    search->answer = regex_search_untimed(search->regex, search->text, watchdog_pause);
}

enum regex_answer regex_search_mapped(struct regex *regex, struct slice text,
                                      struct slice mapping) {
    double seconds = CPU_SECONDS + (double)text.length / BYTES_PER_EXTRA_SECOND;
    struct search search = {.regex = regex, .text = text};
    return watchdog_run(run_search, &search, seconds, mapping) ? search.answer : REGEX_GAVE_UP;
}

enum regex_answer regex_search(struct regex *regex, struct slice text) {
    return regex_search_mapped(regex, text, (struct slice){0});
}
