/* Has ctest evaluate files that are more than what CMake generates.
 *
 * ctest runs in a temporary folder, on ctest_recorder.cmake, which reads the real tree. So it
 * neither runs the tree's pre-test commands nor overwrites its logs, and no command is lost. */
#include "base/text.h"
#include "os/file.h"
#include "os/host.h"
#include "os/path_lookup.h"
#include "suites/ctest/discovery.h"
#include "suites/ctest/real.h"
#include "suites/ctest/settings.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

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

/** Appends a set() command, with `rest` after its value. */
static void add_set(struct buffer *text, const char *name, const char *value, const char *rest) {
    buffer_add(text, "set(\"");
    buffer_add_escaped(text, name, "\\\"$@");
    buffer_add(text, "\" \"");
    buffer_add_escaped(text, value, "\\\"$@");
    buffer_format(text, "\"%s)\n", rest);
}

static bool write_recorder(struct handover *handover) {
    struct arena *arena = &handover->arena;
    const char *program = host_own_program(arena);
    struct buffer text = {0};
    add_set(&text, "_tare_out", handover->folder, "");
    add_set(&text, "_tare_tree", handover->script->folder, "");
    add_set(&text, "_tare_file", handover->script->file, "");
    add_set(&text, "_tare_program", program ? program : "tare", "");
    add_set(&text, "_tare_discover", DISCOVERY_COMMAND, "");
    buffer_add(&text, ctest_recorder_cmake);
    bool ok = file_write(path_join(arena, handover->folder, "CTestTestfile.cmake"),
                         buffer_slice(&text), handover->err);
    buffer_destroy(&text);
    return ok;
}

/* The recorder keeps from ctest every test that it sees, so one that ctest lists has escaped it: as
 * those of a command that a later CMake brings would. */
static bool check_none_escaped(struct slice output, struct error *err) {
    static const char total[] = "\nTotal Tests: ";
    const char *last = NULL;
    for (const char *at; (at = memmem(output.data, output.length, total, strlen(total)));) {
        output = slice_from(output, (size_t)(at - output.data) + strlen(total));
        last = output.data;
    }
    return !last || !output.length || *last == '0' ||
           FAIL(err,
                "a command that tare does not know declares %.*s of its tests; run them with ctest",
                (int)strspn(last, "0123456789"), last);
}

/* ctest enters each folder of the tree by itself. It cannot be made to for any other file, so cmake
 * runs that, as a script. */
static bool run_ctest(struct handover *handover) {
    struct ctest_script *script = handover->script;
    struct arena *arena = &handover->arena;
    const char *ctest = ctest_real_find(arena, script->folder);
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
    struct result result = pool_run_step(script->pool, arena, &step, TIME_LIMIT);
    struct slice output = text_trim(result.output);
    const char *first = memmem(output.data, output.length, "CMake Error", strlen("CMake Error"));
    output = first ? slice_from(output, (size_t)(first - output.data)) : output;
    return status_fails(result.status)
               ? FAIL(handover->err, "ctest failed too: %s\n%.*s",
                      first ? "it says" : result.reason, (int)output.length, output.data)
               : check_none_escaped(output, handover->err);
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

static bool take_note(struct handover *handover, string_list words) {
    struct ctest_script *script = handover->script;
    struct arena *arena = &handover->arena;
    string_list *entered = &handover->entered;
    const char *what = words.items[0];
    handover->ended = strcmp(what, "end") == 0;
    if (strcmp(what, "enter") == 0) {
        const char *outer = entered->items[entered->count - 1];
        const char *folder = path_from(script->arena, outer, words.items[1]);
        const char *path = NULL;
        LIST_PUSH(arena, entered, folder);
        return ctest_script_enter(script, folder, path_join(arena, outer, CTEST_TESTFILE), &path,
                                  handover->err);
    }
    if (strcmp(what, "leave") == 0 && entered->count > 1) {
        entered->count--;
    } else if (strcmp(what, "variable") == 0 && words.count == 3) {
        ctest_script_report(script, words.items[1], words.items[2]);
    }
    return true;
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
        struct ctest_call call = {.name = fields.items[0],
                                  .arguments = {fields.items + 1, fields.count - 1},
                                  .folder = handover->entered.items[handover->entered.count - 1]};
        if (strcmp(call.name, "note") == 0 && call.arguments.count >= 2) {
            ok = take_note(handover, call.arguments);
        } else if (script->on_call) {
            ok = script->on_call(script->context, &call, handover->err) ||
                 FAIL_AT(handover->err, "%s", call.folder);
        }
        arena_reset(&scratch);
    }
    arena_destroy(&scratch);
    buffer_destroy(&text);
    return ok &&
           (handover->ended || FAIL(handover->err, "ctest stopped before the end of the files"));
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

bool ctest_script_hand_over(struct ctest_script *script, struct error *err) {
    struct handover handover = {.script = script, .err = err};
    handover.folder = file_make_scratch(&handover.arena, err);
    bool ok = handover.folder != NULL;
    if (ok) {
        ok = write_recorder(&handover) && run_ctest(&handover) && replay_calls(&handover) &&
             take_environment(&handover);
        file_remove_tree(handover.folder, ERROR_IGNORED);
    }
    arena_destroy(&handover.arena);
    return ok;
}

static bool write_record(void *calls, const struct ctest_call *call, struct error *err) {
    (void)err;
    buffer_format(calls, "%zu:%s", strlen(call->name), call->name);
    for (size_t i = 0; i < call->arguments.count; i++) {
        buffer_format(calls, "%zu:%s", strlen(call->arguments.items[i]), call->arguments.items[i]);
    }
    buffer_put(calls, '\n');
    return true;
}

static bool leave_discovered(struct arena *arena, const char *folder, struct slice calls,
                             struct ctest_variable list, struct error *err) {
    const char *path = path_join(arena, folder, "calls");
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    bool ok = (fd >= 0 && file_write_all(fd, calls)) || FAIL_ERRNO(err, "cannot write %s", path);
    if (fd >= 0) {
        close(fd);
    }
    struct buffer text = {0};
    if (list.name) {
        add_set(&text, list.name, list.value, " PARENT_SCOPE");
    }
    struct slice script = slice_of(buffer_finish(&text, arena));
    return ok && file_write(path_join(arena, folder, "list.cmake"), script, err);
}

bool ctest_discover_recorded(const char *folder, struct error *err) {
    struct arena arena = {0};
    struct buffer text = {0};
    struct buffer calls = {0};
    string_list changes = {0};
    string_list fields = {0};
    struct ctest_script script = {.pool = pool_open(err),
                                  .on_call = write_record,
                                  .context = &calls,
                                  .environment = &changes};
    bool ok = script.pool &&
              file_read(path_join(&arena, folder, "discovery"), LARGEST_RECORDING, &text, err);
    struct slice rest = {buffer_string(&text), text.length};
    ok = ok && (read_record(&arena, &rest, &fields) || FAIL(err, "%s has no call", folder));
    if (ok) {
        struct ctest_call call = {.name = fields.items[0],
                                  .arguments = {fields.items + 1, fields.count - 1},
                                  .folder = path_absolute(&arena, ".")};
        struct ctest_variable list;
        ok = ctest_discover(&script, &arena, &call, &list, err) &&
             leave_discovered(&arena, folder, buffer_slice(&calls), list, err);
    }
    if (script.pool) {
        pool_close(script.pool);
    }
    buffer_destroy(&calls);
    buffer_destroy(&text);
    arena_destroy(&arena);
    return ok;
}
