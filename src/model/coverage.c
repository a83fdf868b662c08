#include "model/coverage.h"

#include "base/buffer.h"

struct coverage_file *coverage_file(struct coverage *coverage, const char *path) {
    struct coverage_file *file = table_get(&coverage->by_path, path);
    if (!file) {
        file = ARENA_NEW(&coverage->arena, struct coverage_file, 1);
        file->path = arena_string(&coverage->arena, path);
        table_put(&coverage->by_path, file->path, file);
        LIST_PUSH(&coverage->arena, &coverage->files, file);
    }
    return file;
}

static int64_t sum_of(int64_t before, int64_t count) {
    before = before > 0 ? before : 0;
    return count > INT64_MAX - before ? INT64_MAX : before + count;
}

static int64_t *count_at(struct arena *arena, count_list *counts, size_t index) {
    while (counts->count <= index) {
        LIST_PUSH(arena, counts, COVERAGE_NO_CODE);
    }
    return &counts->items[index];
}

void coverage_add(struct coverage *coverage, struct coverage_file *file, size_t line,
                  int64_t count) {
    int64_t *kept = count_at(&coverage->arena, &file->counts, line);
    *kept = sum_of(*kept, count);
}

void coverage_add_branch(struct coverage *coverage, struct coverage_file *file, size_t line,
                         size_t number, int64_t count) {
    if (line >= COVERAGE_MOST_LINES || number >= COVERAGE_MOST_BRANCHES) {
        return;
    }
    while (file->branches.count <= line) {
        LIST_PUSH(&coverage->arena, &file->branches, (count_list){0});
    }
    int64_t *kept = count_at(&coverage->arena, &file->branches.items[line], number);
    *kept =
        count == COVERAGE_THROW || *kept == COVERAGE_THROW ? COVERAGE_THROW : sum_of(*kept, count);
}

void coverage_add_function(struct coverage *coverage, struct coverage_file *file,
                           struct coverage_function function) {
    struct arena *arena = &coverage->arena;
    struct buffer key = {0};
    buffer_format(&key, "%s\n%s", file->path, function.name);
    struct coverage_function *kept = table_get(&coverage->functions, buffer_string(&key));
    if (!kept) {
        kept = ARENA_NEW(arena, struct coverage_function, 1);
        *kept = (struct coverage_function){arena_string(arena, function.name), function.line, 0};
        table_put(&coverage->functions, arena_string(arena, key.data), kept);
        LIST_PUSH(arena, &file->functions, kept);
    }
    kept->calls = sum_of(kept->calls, function.calls > 0 ? function.calls : 0);
    buffer_destroy(&key);
}

static size_t count_at_least(count_list counts, int64_t times) {
    size_t found = 0;
    for (size_t i = 0; i < counts.count; i++) {
        found += counts.items[i] >= times;
    }
    return found;
}

size_t coverage_branches(const struct coverage_file *file, int64_t times) {
    size_t found = 0;
    for (size_t i = 0; i < file->branches.count; i++) {
        found += count_at_least(file->branches.items[i], times);
    }
    return found;
}

size_t coverage_lines(const struct coverage_file *file, int64_t times) {
    return count_at_least(file->counts, times);
}

struct covered_file coverage_row(struct arena *arena, const struct coverage_file *file) {
    return (struct covered_file){arena_string(arena, file->path), coverage_lines(file, 0),
                                 coverage_lines(file, 1)};
}

static int compare_paths(const void *left, const void *right) {
    return strcmp((*(struct coverage_file *const *)left)->path,
                  (*(struct coverage_file *const *)right)->path);
}

void coverage_sort(struct coverage *coverage) {
    LIST_SORT(coverage->files, compare_paths);
}

void coverage_destroy(struct coverage *coverage) {
    table_destroy(&coverage->by_path);
    table_destroy(&coverage->functions);
    arena_destroy(&coverage->arena);
    *coverage = (struct coverage){0};
}
