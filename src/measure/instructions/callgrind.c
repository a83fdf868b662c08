#include "measure/instructions/callgrind.h"

#include "base/path.h"
#include "base/text.h"

#include <limits.h>

struct line_count {
    unsigned line;
    uint64_t instructions;
};

struct callgrind_function {
    struct function_count count;
    LIST(struct line_count) lines;
};

struct reader {
    struct callgrind_tally *tally;
    struct slice object;
    struct slice file;     /**< Of the functions that follow. */
    struct slice position; /**< The file of the lines that follow, which inlining changes. */
    struct callgrind_function *function;
    bool is_call; /**< The next cost is that of a callee. */
    bool has_total;
};

static bool is_equal(struct slice one, struct slice other) {
    return one.length == other.length &&
           (!one.length || memcmp(one.data, other.data, one.length) == 0);
}

/** Of at most 18 digits, so that it fits. */
static bool take_number(struct slice *text, uint64_t *number) {
    size_t digits = 0;
    for (*number = 0; digits < text->length && digits <= 18; digits++) {
        if (text->data[digits] < '0' || text->data[digits] > '9') {
            break;
        }
        *number = 10 * *number + (uint64_t)(text->data[digits] - '0');
    }
    *text = text_trim(slice_from(*text, digits));
    return digits && digits <= 18;
}

static const char *text_of(struct arena *arena, struct slice bytes) {
    struct slice text = text_repair(arena, bytes);
    return arena_copy(arena, text.length ? text.data : "", text.length);
}

/* A compiler's copies of a function, and the addresses of code without symbols, differ from build
 * to build. */
static const char *stable_name(struct arena *arena, const struct reader *reader,
                               struct slice written) {
    static const char *const suffixes[] = {".constprop.", ".isra.", ".part.",
                                           ".lto_priv.",  ".cold",  "@@"};
    const char *name = text_of(arena, written);
    if (text_starts_with(name, "0x")) {
        return arena_format(arena, "unnamed code of %s", path_name(text_of(arena, reader->object)));
    }
    const char *clone = strstr(name, " [clone ");
    size_t length = clone ? (size_t)(clone - name) : strlen(name);
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        const char *found = strstr(name, suffixes[i]);
        length = found && (size_t)(found - name) < length ? (size_t)(found - name) : length;
    }
    return arena_copy(arena, name, length);
}

static void enter_function(struct reader *reader, struct slice written) {
    struct callgrind_tally *tally = reader->tally;
    struct arena scratch = {0};
    const char *name = stable_name(&scratch, reader, written);
    const char *file = text_of(&scratch, reader->file);
    const char *key = arena_format(&scratch, "%s\n%s", name, file);
    reader->position = reader->file;
    reader->function = table_get(&tally->by_key, key);
    if (!reader->function) {
        reader->function = ARENA_NEW(tally->arena, struct callgrind_function, 1);
        reader->function->count = (struct function_count){
            .name = arena_string(tally->arena, name),
            .file = !file[0] || string_equal(file, "???") ? NULL : path_tidy(tally->arena, file)};
        table_put(&tally->by_key, arena_string(tally->arena, key), reader->function);
        LIST_PUSH(tally->arena, &tally->functions, reader->function);
    }
    arena_destroy(&scratch);
}

/** "LINE COUNT"; a count of 0 is left out. */
static bool read_cost(struct reader *reader, struct slice text) {
    uint64_t line = 0;
    uint64_t count = 0;
    struct callgrind_function *function = reader->function;
    if (!function || !take_number(&text, &line) || (text.length && !take_number(&text, &count))) {
        return false;
    }
    if (!reader->is_call) {
        function->count.instructions += count;
        if (line && line <= INT_MAX && is_equal(reader->position, reader->file)) {
            LIST_PUSH(reader->tally->arena, &function->lines,
                      (struct line_count){(unsigned)line, count});
        }
    }
    reader->is_call = false;
    return true;
}

static bool read_line(struct reader *reader, struct slice line) {
    if (slice_take(&line, CALLGRIND_TOTALS)) {
        uint64_t total = 0;
        reader->has_total = take_number(&line, &total);
        reader->tally->total += total;
        return reader->has_total;
    }
    if (!reader->tally->names_functions || !line.length) {
        return true;
    }
    if (line.data[0] >= '0' && line.data[0] <= '9') {
        return read_cost(reader, line);
    }
    if (slice_take(&line, "ob=")) {
        reader->object = line;
    } else if (slice_take(&line, "fl=")) {
        reader->file = line;
    } else if (slice_take(&line, "fi=") || slice_take(&line, "fe=")) {
        reader->position = line;
    } else if (slice_take(&line, "fn=")) {
        enter_function(reader, line);
    } else if (slice_take(&line, "calls=")) {
        reader->is_call = true;
    }
    return true;
}

bool callgrind_add(struct callgrind_tally *tally, struct slice text, struct error *err) {
    struct reader reader = {.tally = tally};
    bool ends_line = text.length && text.data[text.length - 1] == '\n';
    struct slice line;
    for (size_t number = 1; text_next_line(&text, &line); number++) {
        if (!read_line(&reader, line)) {
            return FAIL(err, "line %zu is not a count", number);
        }
    }
    return (reader.has_total && ends_line) || FAIL(err, "it is cut short");
}

static int compare_lines(const void *left, const void *right) {
    unsigned one = ((const struct line_count *)left)->line;
    unsigned other = ((const struct line_count *)right)->line;
    return (one > other) - (one < other);
}

static unsigned costliest_line(struct callgrind_function *function) {
    struct line_count best = {0};
    struct line_count sum = {0};
    LIST_SORT(function->lines, compare_lines);
    for (size_t i = 0; i < function->lines.count; i++) {
        struct line_count part = function->lines.items[i];
        part.instructions += part.line == sum.line ? sum.instructions : 0;
        sum = part;
        best = sum.instructions > best.instructions ? sum : best;
    }
    return best.line;
}

struct instruction_count callgrind_finish(struct callgrind_tally *tally) {
    struct instruction_count count = {.total = tally->total};
    for (size_t i = 0; i < tally->functions.count; i++) {
        struct callgrind_function *function = tally->functions.items[i];
        if (function->count.instructions) {
            function->count.line = costliest_line(function);
            LIST_PUSH(tally->arena, &count.functions, function->count);
        }
    }
    table_destroy(&tally->by_key);
    return count;
}
