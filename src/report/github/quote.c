#include "report/github/quote.h"

#include "base/text.h"

#include <ctype.h>

enum {
    LONGEST_END = 2048
};

static bool continues_character(char byte) {
    return (byte & 0xc0) == 0x80;
}

struct slice github_start_of(const char *text, size_t most) {
    size_t length = strnlen(text, most);
    while (length && continues_character(text[length])) {
        length--;
    }
    return (struct slice){text, length};
}

struct slice github_end_of(struct slice output, size_t lines) {
    while (output.length && isspace((unsigned char)output.data[output.length - 1])) {
        output.length--;
    }
    size_t start = output.length;
    while (start && output.length - start < LONGEST_END &&
           (output.data[start - 1] != '\n' || --lines)) {
        start--;
    }
    while (start < output.length && continues_character(output.data[start])) {
        start++;
    }
    return slice_from(output, start);
}

struct slice github_excerpt(const struct diagnostic *diagnostic) {
    struct slice rest = slice_of(diagnostic->after);
    struct slice excerpt = {rest.data, 0};
    for (struct slice line;
         text_next_line(&rest, &line) && (!line.length || text_is_blank(line.data[0]));) {
        excerpt.length = (size_t)(line.data + line.length - excerpt.data);
    }
    return excerpt;
}

const char *github_reason(struct arena *arena, const struct result *result) {
    const char *reason = result->reason ? result->reason : status_name(result->status);
    bool is_newly_skipped = result->status == STATUS_SKIP && result->change == CHANGE_BROKE;
    return is_newly_skipped ? arena_format(arena, "%s; it passed in the baseline", reason) : reason;
}
