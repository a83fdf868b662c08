#include "model/coverage.h"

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

void coverage_add(struct coverage *coverage, struct coverage_file *file, size_t line,
                  int64_t count) {
    while (file->counts.count <= line) {
        LIST_PUSH(&coverage->arena, &file->counts, COVERAGE_NO_CODE);
    }
    int64_t before = file->counts.items[line] > 0 ? file->counts.items[line] : 0;
    file->counts.items[line] = count > INT64_MAX - before ? INT64_MAX : before + count;
}

size_t coverage_lines(const struct coverage_file *file, int64_t times) {
    size_t lines = 0;
    for (size_t i = 0; i < file->counts.count; i++) {
        lines += file->counts.items[i] >= times;
    }
    return lines;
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
    arena_destroy(&coverage->arena);
    *coverage = (struct coverage){0};
}
