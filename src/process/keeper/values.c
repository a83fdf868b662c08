#include "process/keeper/values.h"

#include "base/number.h"
#include "base/text.h"
#include "os/regex_search.h"

enum {
    PIECE_SIZE = 64 * 1024,
    LONGEST_FIGURE = 200,
};

/** Copies the step's output with LF for each CRLF and CR, so that `$` and `^` find every line. */
static void copy_lines(struct capture *capture, struct spool *lines) {
    struct buffer piece = {0};
    char previous = 0;
    for (uint64_t offset = capture->start; spool_read(&capture->all, offset, PIECE_SIZE, &piece);
         offset += PIECE_SIZE) {
        size_t kept = 0;
        for (size_t i = 0; i < piece.length; i++) {
            char byte = piece.data[i];
            if (byte != '\n' || previous != '\r') {
                piece.data[kept++] = (char)(byte == '\r' ? '\n' : byte);
            }
            previous = byte;
        }
        spool_append(lines, (struct slice){piece.data, kept});
        piece.length = 0;
    }
    buffer_destroy(&piece);
}

static void add(struct artifacts *artifacts, struct arena *arena, const struct value_pattern *value,
                struct slice figure) {
    figure = text_head(text_trim(figure), LONGEST_FIGURE);
    const char *text =
        text_repair(arena, slice_of(arena_copy(arena, figure.data, figure.length))).data;
    double number = 0;
    const char *type = number_parse_real(text, &number) ? "numeric/double" : "text/string";
    if (artifacts_has_room(artifacts, figure.length)) {
        LIST_PUSH(arena, &artifacts->measurements,
                  (struct measurement){value->name, type, text, value->unit, value->better, NULL});
    }
}

/** Returns whether it has added any. */
static bool read_value(struct artifacts *artifacts, struct arena *arena,
                       const struct value_pattern *value, struct spool *lines) {
    size_t before = artifacts->measurements.count;
    struct slice text = spool_view(lines);
    struct regex *regex =
        lines->error ? NULL : regex_compile(value->source, REGEX_PYTHON, ERROR_IGNORED);
    enum regex_answer answer = regex ? REGEX_FOUND : REGEX_GAVE_UP;
    for (bool has_more = text.length; has_more && answer == REGEX_FOUND && !artifacts->is_cut;) {
        answer = regex_search_mapped(regex, text, lines->mapping);
        if (answer == REGEX_FOUND) {
            struct slice figure = regex_group(regex, text, 1);
            if (figure.length) {
                add(artifacts, arena, value, figure);
            }
            has_more = regex_pass_match(regex, text);
        }
    }
    /* Being no number, this keeps a budget or a bench from judging by the earlier matches alone. */
    if (answer == REGEX_GAVE_UP) {
        add(artifacts, arena, value, slice_of("unknown, since the search for it gave up"));
    }
    regex_free(regex);
    return artifacts->measurements.count > before;
}

void values_read(struct artifacts *artifacts, struct arena *arena, struct capture *capture) {
    value_patterns own = capture->step->values;
    value_patterns all = {0};
    LIST_EXTEND(arena, &all, own);
    LIST_EXTEND(arena, &all, capture->job->values);
    if (!all.count) {
        return;
    }
    struct spool lines;
    spool_init(&lines, capture->job->output_folder, NULL);
    copy_lines(capture, &lines);
    for (size_t i = 0; i < all.count; i++) {
        const struct value_pattern *value = &all.items[i];
        if (values_find(all, value->name) == value &&
            !read_value(artifacts, arena, value, &lines) && values_find(own, value->name) &&
            !artifacts->is_cut) {
            strings_format(arena, &artifacts->notes,
                           "it has no measurement \"%s\": nothing matches \"%s\"", value->name,
                           value->source);
        }
    }
    spool_destroy(&lines);
}
