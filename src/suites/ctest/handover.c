/* Has ctest evaluate files that are more than what CMake generates.
 *
 * ctest runs in a temporary folder, on ctest_recorder.cmake, which reads the real tree. So it
 * neither runs the tree's pre-test commands nor overwrites its logs, and no command is lost. */
#include "base/text.h"
#include "os/file.h"
#include "os/path_lookup.h"
#include "suites/ctest/script.h"
#include "suites/ctest/settings.h"

#include <stdlib.h>

extern const char ctest_recorder_cmake[];

enum {
    TIME_LIMIT = 1500,
    LARGEST_RECORDING = 1 << 30,
};

struct handover {
    struct ctest_script *script;
    struct arena arena;
    const char *folder; /**< The temporary one. */
    string_list entered;
    bool ended;
    struct error *err;
};

static void add_setting(struct buffer *text, const char *name, const char *value) {
    buffer_format(text, "set(_tare_%s \"", name);
    buffer_add_escaped(text, value, "\\\"$");
    buffer_add(text, "\")\n");
}

static bool write_recorder(struct handover *handover) {
    struct arena *arena = &handover->arena;
    struct buffer text = {0};
    add_setting(&text, "out", handover->folder);
    add_setting(&text, "tree", handover->script->folder);
    add_setting(&text, "file", handover->script->file);
    add_setting(&text, "wanted", strings_join(arena, handover->script->wanted, ";"));
    buffer_add(&text, ctest_recorder_cmake);
    bool ok = file_write(path_join(arena, handover->folder, "CTestTestfile.cmake"),
                         buffer_slice(&text), handover->err);
    buffer_destroy(&text);
    return ok;
}

/* ctest enters each folder of the tree by itself. It cannot be made to for any other file, so cmake
 * runs that, as a script. */
static bool run_ctest(struct handover *handover, struct pool *pool) {
    struct ctest_script *script = handover->script;
    struct arena *arena = &handover->arena;
    /* That of the CMake that made the tree comes first. */
    const char *ctest = ctest_read_cache(arena, script->folder, "CMAKE_CTEST_COMMAND");
    ctest = ctest && path_is_file(ctest) ? ctest : path_find_program(arena, "ctest");
    if (!ctest) {
        return FAIL(handover->err, "ctest is not in PATH; install CMake");
    }
    struct step step = {.folder = script->folder, .environment = *script->environment};
    if (strcmp(script->file, "CTestTestfile.cmake") == 0) {
        STRINGS_ADD(arena, &step.command, ctest, "--show-only");
        if (script->configuration[0]) {
            STRINGS_ADD(arena, &step.command, "-C", script->configuration);
        }
        step.folder = handover->folder;
    } else {
        const char *beside = path_join(arena, path_folder(arena, ctest), "cmake");
        STRINGS_ADD(arena, &step.command, path_is_file(beside) ? beside : "cmake", "-P",
                    path_join(arena, handover->folder, "CTestTestfile.cmake"));
    }
    /* After some errors ctest goes on, and exits with 0. */
    LIST_PUSH(arena, &step.expect.patterns,
              (struct pattern){"CMake Error", REGEX_CMAKE, PATTERN_FAIL, NULL});
    struct result result = pool_run_step(pool, arena, &step, TIME_LIMIT);
    struct slice output = text_trim(result.output);
    const char *first = memmem(output.data, output.length, "CMake Error", strlen("CMake Error"));
    output = first ? slice_from(output, (size_t)(first - output.data)) : output;
    return !status_fails(result.status) ||
           FAIL(handover->err, "ctest failed too: %s\n%.*s", first ? "it says" : result.reason,
                (int)output.length, output.data);
}

static bool read_record(struct arena *arena, struct slice *rest, string_list *fields) {
    while (!slice_take(rest, "\n")) {
        char *colon = NULL;
        size_t length = strtoul(rest->data, &colon, 10);
        *rest = slice_from(*rest, (size_t)(colon - rest->data));
        if (!slice_take(rest, ":") || length > rest->length) {
            return false;
        }
        LIST_PUSH(arena, fields, arena_copy(arena, rest->data, length));
        *rest = slice_from(*rest, length);
    }
    return fields->count > 0;
}

static void take_note(struct handover *handover, const char *what, const char *value) {
    struct ctest_script *script = handover->script;
    string_list *entered = &handover->entered;
    if (strcmp(what, "enter") == 0) {
        const char *folder = path_join(&handover->arena, entered->items[entered->count - 1], value);
        LIST_PUSH(&handover->arena, entered, path_tidy(script->arena, folder));
    } else if (strcmp(what, "leave") == 0 && entered->count > 1) {
        entered->count--;
    } else if (strcmp(what, "value") == 0) {
        LIST_PUSH(script->arena, &script->values, arena_string(script->arena, value));
    }
    handover->ended = strcmp(what, "end") == 0;
}

static bool replay_calls(struct handover *handover) {
    struct ctest_script *script = handover->script;
    struct buffer text = {0};
    struct arena scratch = {0};
    const char *path = path_join(&handover->arena, handover->folder, "calls");
    bool ok = file_read(path, LARGEST_RECORDING, &text, handover->err);
    LIST_PUSH(&handover->arena, &handover->entered, script->folder);
    struct slice rest = {buffer_string(&text), text.length};
    for (string_list fields = {0}; ok && read_record(&scratch, &rest, &fields); fields.count = 0) {
        struct ctest_call call = {fields.items[0],
                                  {fields.items + 1, fields.count - 1},
                                  handover->entered.items[handover->entered.count - 1]};
        if (strcmp(call.name, "note") == 0 && call.arguments.count == 2) {
            take_note(handover, call.arguments.items[0], call.arguments.items[1]);
        } else {
            ok = script->on_call(script->context, &call, handover->err) ||
                 FAIL_AT(handover->err, "%s", call.folder);
        }
        arena_reset(&scratch);
    }
    arena_destroy(&scratch);
    buffer_destroy(&text);
    return ok && ((handover->ended && script->values.count == script->wanted.count) ||
                  FAIL(handover->err, "ctest stopped before the end of the files"));
}

static bool read_environment(struct handover *handover, const char *name, string_list *entries) {
    struct arena *arena = &handover->arena;
    struct buffer text = {0};
    bool ok = file_read(path_join(arena, handover->folder, name), LARGEST_RECORDING, &text,
                        handover->err);
    for (const char *entry = buffer_string(&text); entry < text.data + text.length;
         entry += strlen(entry) + 1) {
        LIST_PUSH(arena, entries, arena_string(arena, entry));
    }
    buffer_destroy(&text);
    return ok;
}

static bool take_environment(struct handover *handover) {
    struct arena *arena = handover->script->arena;
    string_list before = {0};
    string_list after = {0};
    if (!read_environment(handover, "before", &before) ||
        !read_environment(handover, "after", &after)) {
        return false;
    }
    for (size_t i = 0; i < after.count; i++) {
        if (!strings_contain(before, after.items[i])) {
            LIST_PUSH(arena, handover->script->environment, arena_string(arena, after.items[i]));
        }
    }
    for (size_t i = 0; i < before.count; i++) {
        const char *entry = before.items[i];
        if (!environment_find(after, entry)) {
            LIST_PUSH(arena, handover->script->environment,
                      arena_copy(arena, entry, strcspn(entry, "=")));
        }
    }
    return true;
}

bool ctest_script_hand_over(struct ctest_script *script, struct pool *pool, struct error *err) {
    struct handover handover = {.script = script, .err = err};
    handover.folder = file_make_scratch(&handover.arena, err);
    bool ok = handover.folder != NULL;
    if (ok) {
        ok = write_recorder(&handover) && run_ctest(&handover, pool) && replay_calls(&handover) &&
             take_environment(&handover);
        file_remove_tree(handover.folder, ERROR_IGNORED);
    }
    arena_destroy(&handover.arena);
    return ok;
}
