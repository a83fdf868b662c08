#include "drivers/ci/gcov_text.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

/** Where the reader is in one source's text. */
struct cursor {
    struct coverage *coverage;
    struct coverage_file *file;
    size_t line; /**< The one just read, from 1. */
    size_t last; /**< The highest so far. */
    struct arena scratch;
    LIST(struct coverage_function) functions; /**< Those that start at the next line. */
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

/** Reads what follows "function ": "NAME called 3 returned 100% ...". */
static void read_function(struct cursor *cursor, struct slice rest) {
    char *name = arena_copy(&cursor->scratch, rest.data, rest.length);
    char *end = strstr(name, " called ");
    if (end) {
        *end = '\0';
        struct coverage_function function = {text_repair(&cursor->scratch, slice_of(name)).data, 0,
                                             strtoll(end + strlen(" called "), NULL, 10)};
        LIST_PUSH(&cursor->scratch, &cursor->functions, function);
    }
}

/** Reads what follows "branch ": "0 taken 3 (fallthrough)" or "1 never executed". */
static void read_branch(struct cursor *cursor, struct slice rest) {
    const char *text = arena_copy(&cursor->scratch, rest.data, rest.length);
    const char *taken = text_after(text, " taken ");
    int64_t count = taken ? strtoll(taken, NULL, 10) : 0;
    if (cursor->line && count >= 0) {
        coverage_add_branch(cursor->coverage, cursor->file, cursor->line - 1,
                            strtoul(text, NULL, 10),
                            strstr(text, "(throw)") ? COVERAGE_THROW : count);
    }
}

/* A template's lines come with their sums first, and then again for each instance, which alone has
 * functions and branches. */
static void read_line(struct cursor *cursor, size_t number, int64_t count) {
    for (size_t i = 0; i < cursor->functions.count; i++) {
        cursor->functions.items[i].line = number - 1;
        coverage_add_function(cursor->coverage, cursor->file, cursor->functions.items[i]);
    }
    memset(&cursor->functions, 0, sizeof cursor->functions);
    cursor->line = number;
    if (number > cursor->last && count >= 0) {
        coverage_add(cursor->coverage, cursor->file, number - 1, count);
    }
    cursor->last = number > cursor->last ? number : cursor->last;
}

void gcov_text_read(const struct gcov_reader *reader, struct slice text) {
    struct coverage *coverage = reader->coverage;
    struct cursor cursor = {0};
    for (struct slice line; text_next_line(&text, &line);) {
        int64_t count = 0;
        size_t number = 0;
        if (cursor.file && slice_take(&line, "function ")) {
            read_function(&cursor, line);
        } else if (cursor.file && slice_take(&line, "branch ")) {
            read_branch(&cursor, line);
        } else if (!split(line, &count, &number, &line)) {
            continue;
        } else if (number == 0 && slice_take(&line, "Source:")) {
            const char *path = reader->choose(reader->context,
                                              arena_copy(&coverage->arena, line.data, line.length));
            arena_destroy(&cursor.scratch);
            cursor = (struct cursor){.coverage = coverage,
                                     .file = path ? coverage_file(coverage, path) : NULL};
        } else if (cursor.file && number && number <= COVERAGE_MOST_LINES) {
            read_line(&cursor, number, count);
        }
    }
    arena_destroy(&cursor.scratch);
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

static bool has_code(const struct coverage_file *file, size_t line) {
    return line < file->counts.count && file->counts.items[line] >= 0;
}

/* A function that never ran may start with a lone brace, which is not code, and still counts. */
static void drop_details(struct coverage_file *file) {
    for (size_t i = 0; i < file->branches.count; i++) {
        if (!has_code(file, i)) {
            file->branches.items[i] = (count_list){0};
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < file->functions.count; i++) {
        size_t line = file->functions.items[i]->line;
        if (has_code(file, line) ||
            (line < file->source.count && is_punctuation(file->source.items[line]))) {
            file->functions.items[kept++] = file->functions.items[i];
        }
    }
    file->functions.count = kept;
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
    drop_details(file);
}
