#include "drivers/ci/gcov_text.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    /* Only a #line directive gets further, and each line costs memory. */
    MOST_LINES = 10 * 1000 * 1000
};

/** Splits "COUNT:NUMBER:TEXT". The count is "-" for no code, and "#####" or "=====" for 0. */
static bool split(struct slice line, int64_t *count, size_t *number, struct slice *text) {
    const char *first = memchr(line.data, ':', line.length);
    const char *end = line.data + line.length;
    const char *second = first ? memchr(first + 1, ':', (size_t)(end - first - 1)) : NULL;
    struct slice field =
        text_trim((struct slice){line.data, first ? (size_t)(first - line.data) : 0});
    if (!second || !field.length || !isdigit((unsigned char)second[-1]) ||
        !(isdigit((unsigned char)field.data[0]) || strchr("-#=", field.data[0]))) {
        return false;
    }
    *count = field.data[0] == '-' ? COVERAGE_NO_CODE : strtoll(field.data, NULL, 10);
    *number = strtoul(first + 1, NULL, 10);
    *text = (struct slice){second + 1, (size_t)(end - second - 1)};
    return true;
}

void gcov_text_read(const struct gcov_reader *reader, struct slice text) {
    struct coverage *coverage = reader->coverage;
    struct coverage_file *file = NULL;
    size_t last = 0;
    for (struct slice line; text_next_line(&text, &line);) {
        int64_t count = 0;
        size_t number = 0;
        if (!split(line, &count, &number, &line)) {
            continue;
        }
        if (number == 0 && slice_take(&line, "Source:")) {
            const char *path = reader->choose(reader->context,
                                              arena_copy(&coverage->arena, line.data, line.length));
            file = path ? coverage_file(coverage, path) : NULL;
            last = 0;
        } else if (file && number > last && number <= MOST_LINES) {
            /* A template's lines come with their sums first, and then again for each instance. */
            last = number;
            if (count >= 0) {
                coverage_add(coverage, file, number - 1, count);
            }
        }
    }
}

/** Whether the line holds no more than comments and a brace or `else`. */
static bool is_punctuation(const char *line) {
    char code[8] = "";
    size_t length = 0;
    while (*line && strncmp(line, "//", 2) != 0 && length < sizeof code - 1) {
        const char *end = strncmp(line, "/*", 2) == 0 ? strstr(line + 2, "*/") : NULL;
        if (!end && !text_is_blank(*line)) {
            code[length++] = *line;
        }
        line = end ? end + 2 : line + 1;
    }
    return !length || strcmp(code, "{") == 0 || strcmp(code, "}") == 0 || strcmp(code, "else") == 0;
}

static bool has_marker(const char *line, const char *kind) {
    for (const char *at = line; (at = strstr(at, "_EXCL_")); at++) {
        bool is_known = (at - line >= 4 && strncmp(at - 4, "LCOV", 4) == 0) ||
                        (at - line >= 5 && strncmp(at - 5, "GCOVR", 5) == 0);
        if (is_known && strncmp(at + strlen("_EXCL_"), kind, strlen(kind)) == 0) {
            return true;
        }
    }
    return false;
}

void gcov_text_exclude(struct coverage_file *file) {
    size_t start = SIZE_MAX;
    for (size_t i = 0; i < file->source.count; i++) {
        const char *line = file->source.items[i];
        start = start == SIZE_MAX && has_marker(line, "START") ? i : start;
        if (has_marker(line, "STOP")) {
            for (; start < i && start < file->counts.count; start++) {
                file->counts.items[start] = COVERAGE_NO_CODE;
            }
            start = SIZE_MAX;
        }
        if (i < file->counts.count &&
            (has_marker(line, "LINE") || (file->counts.items[i] == 0 && is_punctuation(line)))) {
            file->counts.items[i] = COVERAGE_NO_CODE;
        }
    }
}
