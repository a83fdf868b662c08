#include "store/kernel.h"
#include "store/pickle.h"

enum {
    /* A pickle can use one value many times. Its tests may come to this many times its size. */
    MOST_GROWTH = 100,
};

static const char KERNEL_CLASS[] = "__main__.GPUVerifyTestKernel";

struct reading {
    struct arena *arena;
    const struct pickle_value *state; /**< Of the current kernel. */
    uint64_t allowance;
    struct error *err;
};

static bool spend(struct reading *reading, size_t amount) {
    if (amount > reading->allowance) {
        return FAIL(reading->err, "it repeats its values to more than %d times its size",
                    MOST_GROWTH);
    }
    reading->allowance -= amount;
    return true;
}

/** As in Python, the last entry for a name counts. */
static const struct pickle_value *attribute(const struct reading *reading, const char *name) {
    for (size_t i = reading->state->items.count; i >= 2; i -= 2) {
        const struct pickle_value *key = reading->state->items.items[i - 2];
        if (key->kind == PICKLE_TEXT && strcmp(key->text, name) == 0) {
            return reading->state->items.items[i - 1];
        }
    }
    return NULL;
}

static bool require(const struct reading *reading, const struct pickle_value *value,
                    enum pickle_kind kind, const char *name) {
    return (value && value->kind == kind) ||
           FAIL(reading->err, "its %s is missing, or of the wrong type", name);
}

static bool read_text(struct reading *reading, const struct pickle_value *value, const char *name,
                      const char **text) {
    if (!require(reading, value, PICKLE_TEXT, name) ||
        !spend(reading, sizeof *text + strlen(value->text))) {
        return false;
    }
    *text = value->text;
    return true;
}

static bool read_code(const struct reading *reading, const char *name, int *code) {
    const struct pickle_value *value = attribute(reading, name);
    if (!require(reading, value, PICKLE_NUMBER, name)) {
        return false;
    }
    *code = value->number;
    return (*code > -128 && *code < 1 << 30) || FAIL(reading->err, "its %s is out of range", name);
}

static bool read_maybe(const struct reading *reading, const struct pickle_value *value,
                       const char *name, enum maybe *maybe) {
    *maybe = value && value->kind == PICKLE_FLAG ? (value->number ? MAYBE_TRUE : MAYBE_FALSE)
                                                 : MAYBE_NONE;
    return *maybe != MAYBE_NONE || require(reading, value, PICKLE_NONE, name);
}

static bool read_lists(struct reading *reading, struct kernel *kernel) {
    const struct pickle_value *arguments = attribute(reading, "gpuverifyCmdArgs");
    const struct pickle_value *patterns = attribute(reading, "regex");
    bool ok = require(reading, arguments, PICKLE_LIST, "gpuverifyCmdArgs") &&
              require(reading, patterns, PICKLE_DICTIONARY, "regex");
    for (size_t i = 0; ok && i < arguments->items.count; i++) {
        const char *argument = NULL;
        ok = read_text(reading, arguments->items.items[i], "gpuverifyCmdArgs", &argument);
        LIST_PUSH(reading->arena, &kernel->arguments, argument);
    }
    for (size_t i = 0; ok && i < patterns->items.count; i += 2) {
        struct kernel_pattern pattern = {0};
        ok = read_text(reading, patterns->items.items[i], "regex", &pattern.source) &&
             read_maybe(reading, patterns->items.items[i + 1], "regex", &pattern.matched);
        LIST_PUSH(reading->arena, &kernel->patterns, pattern);
    }
    return ok;
}

static bool read_kernel(struct reading *reading, const struct pickle_value *object,
                        struct kernel *kernel) {
    if (object->kind != PICKLE_OBJECT || strcmp(object->text, KERNEL_CLASS) != 0 ||
        object->items.count != 1 || object->items.items[0]->kind != PICKLE_DICTIONARY) {
        return FAIL(reading->err, "it is not a GPUVerifyTestKernel");
    }
    reading->state = object->items.items[0];
    if (!spend(reading, sizeof *kernel + reading->state->items.count)) {
        return false;
    }
    const struct pickle_value *time_as_csv = attribute(reading, "timeAsCSV");
    kernel->time_as_csv = time_as_csv && time_as_csv->number;
    return read_text(reading, attribute(reading, "path"), "path", &kernel->path) &&
           read_code(reading, "expectedReturnCode", &kernel->expected) &&
           read_lists(reading, kernel) &&
           read_maybe(reading, attribute(reading, "testPassed"), "testPassed", &kernel->passed) &&
           (kernel->passed == MAYBE_NONE ||
            (read_code(reading, "returnedCode", &kernel->returned) &&
             read_code(reading, "gpuverifyReturnCode", &kernel->tool_returned)));
}

bool kernels_read(struct arena *arena, struct slice bytes, kernel_list *kernels,
                  struct error *err) {
    /* Some old files also hold the open file that the CSV went to. */
    const struct pickle_value *list =
        pickle_read(arena, bytes, STRINGS(KERNEL_CLASS, "__builtin__.file"), err);
    if (!list || !(list->kind == PICKLE_LIST || FAIL(err, "it is not a list of tests"))) {
        return false;
    }
    struct reading reading = {
        .arena = arena, .allowance = (uint64_t)MOST_GROWTH * bytes.length, .err = err};
    *kernels = (kernel_list){0};
    for (size_t i = 0; i < list->items.count; i++) {
        struct kernel kernel = {0};
        if (!read_kernel(&reading, list->items.items[i], &kernel)) {
            return FAIL_AT(err, "item %zu", i + 1);
        }
        LIST_PUSH(arena, kernels, kernel);
    }
    return true;
}

const char *kernel_canonical_path(struct arena *arena, const char *path, const char *prefix) {
    const char *start = strstr(path, prefix);
    char *canonical = start ? arena_string(arena, start) : NULL;
    for (char *slash = canonical; slash && (slash = strchr(slash, '\\'));) {
        *slash = '/';
    }
    return canonical;
}
