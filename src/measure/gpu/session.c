#include "measure/gpu/session.h"

#include "base/signal_name.h"
#include "base/text.h"
#include "measure/gpu/probes.h"
#include "measure/gpu/profile.h"
#include "model/test.h"
#include "os/file.h"
#include "os/path_lookup.h"
#include "probes/format.h"

#include <stdlib.h>
#include <sys/wait.h>

static bool add_probes(struct gpu_session *session, char *const *environment, struct error *err) {
    struct arena *arena = session->arena;
    const char *layer = session->choice.opencl_probe;
    const char *entry =
        environment_find(strings_until_null((const char *const *)environment), "OPENCL_LAYERS");
    const char *others = entry ? text_after(entry, "=") : "";
    if (layer && strchr(layer, ':')) {
        return FAIL(err, "OpenCL cannot load %s, because of the colon; move tare", layer);
    }
    if (layer) {
        bool is_there = strstr(others, layer);
        strings_format(arena, &session->environment, "OPENCL_LAYERS=%s%s%s", others,
                       others[0] && !is_there ? ":" : "", is_there ? "" : layer);
    }
    if (session->choice.cuda_probe) {
        strings_format(arena, &session->environment, "CUDA_INJECTION64_PATH=%s",
                       session->choice.cuda_probe);
    }
    if (session->environment.count) {
        LIST_PUSH(arena, &session->environment, probes_variable(arena, session->folder));
    }
    if (session->choice.profiler) {
        STRINGS_ADD(arena, &session->environment, session->choice.profiler->quieting);
    }
    /* A launcher need not pass its environment to other machines. */
    if (session->environment.count && session->has_ranks) {
        LIST_PUSH(arena, &session->command, "/usr/bin/env");
        strings_extend(arena, &session->command, session->environment);
        session->environment = (string_list){0};
    }
    return true;
}

static bool add_profiler(struct gpu_session *session, struct error *err) {
    struct arena *arena = session->arena;
    const struct profiler *profiler = session->choice.profiler;
    if (session->has_ranks && profiler->has_one_file) {
        return FAIL(err, "%s cannot profile ranks; use rocprofv3", profiler->name);
    }
    const char *folder =
        profiler->doubles_percent ? probes_quote_percent(arena, session->folder) : session->folder;
    return probes_enclose(arena, session->folder,
                          profiler_command(arena, &session->choice, profiler->words, folder),
                          &session->command, err);
}

bool gpu_session_open(struct gpu_session *session, struct arena *arena,
                      const struct gpu_request *request, struct error *err) {
    *session = (struct gpu_session){.arena = arena, .has_ranks = request->has_ranks};
    if (!profiler_choose(arena, request->profiler, &session->choice, err)) {
        return false;
    }
    session->folder = mkdtemp(arena_format(arena, "%s/tare-gpu-XXXXXX", request->parent));
    if (!session->folder) {
        return FAIL_ERRNO(err, "cannot make a folder for GPU times in %s", request->parent);
    }
    const struct profiler *profiler = session->choice.profiler;
    if (!add_probes(session, request->environment, err) ||
        (profiler && !add_profiler(session, err))) {
        return false;
    }
    strings_extend(arena, &session->command, request->command);
    return true;
}

/** Those whose names match the glob "*ENDING". Some profilers make folders of their own. */
static string_list list_files(const struct gpu_session *session, string_list endings) {
    string_list files = {0};
    for (size_t i = 0; i < endings.count; i++) {
        for (int depth = 0; depth < 3; depth++) {
            const char *glob =
                arena_format(session->arena, "%.*s*%s", 2 * depth, "*/*/", endings.items[i]);
            strings_extend(session->arena, &files,
                           path_glob(session->arena, session->folder, glob));
        }
    }
    strings_sort_unique(&files);
    return files;
}

static const char *describe_status(struct arena *arena, int status) {
    return WIFSIGNALED(status)
               ? arena_format(arena, "was killed by %s", signal_name_of(WTERMSIG(status)).text)
               : arena_format(arena, "exited with code %d", WEXITSTATUS(status));
}

/** What probes/exit_recorder.c wrote. */
struct endings {
    size_t started;
    size_t ended;
    int status; /**< The first that is not 0; negative for an errno. */
};

static struct endings read_endings(const struct gpu_session *session) {
    string_list files = path_glob(session->arena, session->folder, RECORDER_ENDING "*");
    struct endings endings = {.started = files.count};
    for (size_t i = 0; i < files.count; i++) {
        struct buffer text = {0};
        if (file_read_start(files.items[i], 16, &text, ERROR_IGNORED) && text.length) {
            endings.ended++;
            endings.status =
                endings.status ? endings.status : (int)strtol(buffer_string(&text), NULL, 10);
        }
        buffer_destroy(&text);
    }
    return endings;
}

int gpu_session_status(struct gpu_session *session, int status) {
    if (!session->choice.profiler) {
        return status;
    }
    struct arena *arena = session->arena;
    const char *name = session->choice.profiler->name;
    struct endings endings = read_endings(session);
    if (endings.status < 0) {
        session->cannot_start = true;
        session->failure = arena_format(arena, "cannot start the program under %s: %s", name,
                                        strerror(-endings.status));
    } else if (endings.status) {
        /* A launcher knows which rank failed first, and took the others with it. */
        return session->has_ranks && status ? status : endings.status;
    } else if (status) {
        session->failure = arena_format(
            arena, "the profiler failed: %s %s%s",
            session->has_ranks ? arena_format(arena, "%s or its launcher", name) : name,
            describe_status(arena, status),
            endings.started ? "" : " before it started the program");
    } else if (endings.started < path_glob(arena, session->folder, RECORDER_SAID "*").count) {
        session->failure =
            arena_format(arena, "the profiler failed: %s did not start the program", name);
    } else if (endings.ended < endings.started) {
        session->failure =
            arena_format(arena, "the profiler failed: %s ended before the program", name);
    }
    return endings.ended && endings.ended == endings.started && !session->cannot_start ? 0 : status;
}

gpu_commands gpu_session_conversions(const struct gpu_session *session) {
    const struct profiler *profiler = session->choice.profiler;
    string_list files = profiler && profiler->report
                            ? list_files(session, STRINGS(profiler->report))
                            : (string_list){0};
    gpu_commands commands = {0};
    for (size_t i = 0; i < files.count; i++) {
        string_list command = profiler_command(session->arena, &session->choice,
                                               profiler->conversion, session->folder);
        LIST_PUSH(session->arena, &command, files.items[i]);
        LIST_PUSH(session->arena, &commands, command);
    }
    return commands;
}

string_list gpu_session_tables(const struct gpu_session *session) {
    const struct profiler *profiler = session->choice.profiler;
    return profiler ? list_files(session, strings_until_null(profiler->tables)) : (string_list){0};
}

static bool read_tables(const struct gpu_session *session, struct gpu_tally *tally,
                        struct error *err) {
    string_list tables = gpu_session_tables(session);
    string_list warnings = {0};
    for (size_t i = 0; i < tables.count; i++) {
        if (!profile_read(tables.items[i], path_name(tables.items[i]), tally, &warnings, err)) {
            return false;
        }
    }
    tally->profilers = (string_list){0};
    if (gpu_tally_nanoseconds(tally)) {
        gpu_tally_credit(tally, session->choice.profiler->name);
    }
    return true;
}

static bool read_journals(const struct gpu_session *session, struct gpu_tally *tally,
                          struct error *err) {
    const struct profiler *profiler = session->choice.profiler;
    if (profiler && profiler->sees_opencl && gpu_tally_nanoseconds(tally)) {
        return true;
    }
    string_list files = list_files(session, STRINGS(""));
    for (size_t i = 0; i < files.count; i++) {
        if (probes_is_journal(files.items[i]) && !probes_read(files.items[i], tally, err)) {
            return false;
        }
    }
    return true;
}

bool gpu_session_read(const struct gpu_session *session, struct gpu_usage *usage,
                      struct error *err) {
    struct gpu_tally tally = {.arena = session->arena};
    /* The profiler's own words, if it left any, say more than its exit code. */
    bool ok = read_tables(session, &tally, err) &&
              (!session->failure || FAIL(err, "%s", session->failure)) &&
              read_journals(session, &tally, err);
    *usage = ok ? gpu_tally_usage(&tally) : (struct gpu_usage){0};
    gpu_tally_destroy(&tally);
    return ok;
}

const char *gpu_session_saw_nothing(const struct gpu_session *session) {
    const struct profiler_choice *choice = &session->choice;
    const char *hint = "";
    if (choice->profiler && !gpu_session_tables(session).count) {
        hint = "; the profiler wrote no CSV file";
    } else if (!choice->profiler && !(choice->opencl_probe && choice->cuda_probe)) {
        hint = choice->opencl_probe ? "; this tare was built without its CUDA probe"
                                    : "; this tare was built without its OpenCL probe";
    }
    return arena_format(session->arena, "no GPU activity was seen by %s%s",
                        profiler_describe(session->arena, choice), hint);
}

void gpu_session_close(struct gpu_session *session) {
    if (session->folder) {
        file_remove_tree(session->folder, ERROR_IGNORED);
    }
}
