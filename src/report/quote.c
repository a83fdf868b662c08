#include "report/quote.h"

#include "base/text.h"

#include <ctype.h>

enum {
    LONGEST_END = 2048
};

struct slice quote_start(const char *text, size_t most) {
    return text_head(slice_of(text), most);
}

struct slice quote_end(struct slice text, size_t most) {
    return text_skip_fragment(slice_from(text, text.length > most ? text.length - most : 0));
}

struct slice quote_last_lines(struct slice output, size_t lines) {
    while (output.length && isspace((unsigned char)output.data[output.length - 1])) {
        output.length--;
    }
    size_t start = output.length;
    while (start && output.length - start < LONGEST_END &&
           (output.data[start - 1] != '\n' || --lines)) {
        start--;
    }
    return quote_end(output, output.length - start);
}

struct slice quote_excerpt(const struct diagnostic *diagnostic) {
    struct slice rest = slice_of(diagnostic->after);
    struct slice excerpt = {rest.data, 0};
    for (struct slice line;
         text_next_line(&rest, &line) && (!line.length || text_is_blank(line.data[0]));) {
        excerpt.length = (size_t)(rest.data - excerpt.data);
    }
    return excerpt;
}

const char *quote_reason(const struct result *result) {
    return result->reason ? result->reason : status_name(result->status);
}

const char *quote_change(enum status status, enum change change) {
    return status == STATUS_SKIP && change == CHANGE_BROKE ? "; it passed in the baseline" : "";
}
