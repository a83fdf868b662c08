/* Stands in for files and programs, by the linker's --wrap, so that no input reaches a real one.
 *
 * FUZZ_FILE holds the whole input. A byte 0x1c in it starts a part, whose first line is its name:
 * the path of a file, or the program that prints it. */
#include "base/buffer.h"
#include "drivers/ci/pipeline.h"
#include "fuzz.h"
#include "os/path_lookup.h"
#include "process/pool/ask.h"

#define STANDS_IN(type, function, ...)                                                             \
    type fake_##function(__VA_ARGS__) __asm__("__wrap_" #function);                                \
    type fake_##function(__VA_ARGS__)

static struct slice whole;

void outside_set(const struct input *input) {
    whole = input ? input->bytes : (struct slice){0};
}

static bool find_part(const char *name, struct slice *part) {
    *part = whole.data ? whole : slice_of("");
    if (strcmp(name, FUZZ_FILE) == 0) {
        return whole.data != NULL;
    }
    for (const char *start; (start = memchr(part->data, 0x1c, part->length));) {
        *part = slice_from(*part, (size_t)(start + 1 - part->data));
        if (slice_take(part, name) && slice_take(part, "\n")) {
            const char *end = memchr(part->data, 0x1c, part->length);
            part->length = end ? (size_t)(end - part->data) : part->length;
            return true;
        }
    }
    *part = slice_of("");
    return false;
}

static bool has_part(const char *name) {
    struct slice part;
    return find_part(name, &part);
}

STANDS_IN(bool, file_read_start, const char *path, size_t limit, struct buffer *content,
          struct error *err) {
    struct slice part;
    bool found = find_part(path, &part);
    buffer_append(content, part.data, part.length < limit ? part.length : limit);
    return found || FAIL(err, "cannot read %s", path);
}

STANDS_IN(bool, file_read, const char *path, size_t limit, struct buffer *content,
          struct error *err) {
    return fake_file_read_start(path, limit, content, err);
}

STANDS_IN(bool, file_write, const char *path, struct slice bytes, struct error *err) {
    (void)path, (void)bytes, (void)err;
    return true;
}

STANDS_IN(const char *, file_make_scratch, struct arena *arena, struct error *err) {
    (void)arena, (void)err;
    return "/scratch";
}

STANDS_IN(bool, file_remove_tree, const char *path, struct error *err) {
    (void)path, (void)err;
    return true;
}

STANDS_IN(bool, path_exists, const char *path) {
    return has_part(path);
}

STANDS_IN(bool, path_probe, const char *path, bool *exists, struct error *err) {
    (void)err;
    *exists = has_part(path);
    return true;
}

STANDS_IN(bool, ask_program, struct pool *pool, struct question question, struct buffer *answer,
          struct error *err) {
    (void)pool;
    return fake_file_read(question.step.command.items[0], SIZE_MAX, answer, err);
}

STANDS_IN(bool, path_is_file, const char *path) {
    return has_part(path);
}

STANDS_IN(bool, path_is_folder, const char *path) {
    return strcmp(path, "/") == 0;
}

STANDS_IN(bool, path_is_same, const char *one, const char *other) {
    return strcmp(one, other) == 0;
}

STANDS_IN(const char *, path_absolute, struct arena *arena, const char *path) {
    return path_tidy(arena, path_join(arena, "/", path));
}

STANDS_IN(const char *, source_path_below, struct arena *arena, const char *source,
          const char *path) {
    (void)arena;
    return path_below(source, path);
}

STANDS_IN(const char *, path_find_program, struct arena *arena, const char *name) {
    (void)arena;
    return has_part(name) ? name : NULL;
}

STANDS_IN(struct result, pool_run_step, struct pool *pool, struct arena *arena,
          const struct step *step, double timeout) {
    (void)pool, (void)arena, (void)timeout;
    struct result result = {.status = STATUS_PASS};
    find_part(step->command.items[0], &result.output);
    return result;
}

/* The part is named by the command's first two words. */
STANDS_IN(bool, pipeline_ask, struct pipeline *pipeline, const char *folder, string_list command,
          struct buffer *answer, struct error *err) {
    (void)folder;
    const char *name = strings_join(pipeline->arena, (string_list){command.items, 2}, " ");
    return fake_file_read(name, SIZE_MAX, answer, err);
}

STANDS_IN(struct stage *, pipeline_begin, struct pipeline *pipeline, enum stage_kind kind,
          const char *name) {
    (void)kind, (void)name;
    return ARENA_NEW(pipeline->arena, struct stage, 1);
}

STANDS_IN(void, pipeline_end, struct pipeline *pipeline, struct stage *stage) {
    (void)pipeline, (void)stage;
}
