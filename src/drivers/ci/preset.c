#include "drivers/ci/preset.h"

#include "base/text.h"
#include "os/file.h"
#include "os/path_lookup.h"

/* With -N, CMake lists the preset and reads the -C script, and then stops. */
static const char SCRIPT[] = "message(STATUS \"tare-folder=${CMAKE_BINARY_DIR}\")\n";

static void read_answer(struct arena *arena, struct slice text, const char *scratch,
                        struct preset *preset) {
    string_list *section = NULL;
    for (struct slice line; text_next_line(&text, &line);) {
        const char *value = memmem(line.data, line.length, "=\"", 2);
        if (slice_take(&line, "-- tare-folder=")) {
            const char *folder = arena_copy(arena, line.data, line.length);
            preset->folder = path_is_same(folder, scratch) ? NULL : folder;
        } else if (slice_take(&line, "Preset ")) {
            section = slice_take(&line, "environment") ? &preset->environment
                      : slice_take(&line, "CMake")     ? &preset->variables
                                                       : NULL;
        } else if (section && value && slice_take(&line, "  ")) {
            int name_length = (int)(value - line.data);
            int value_length = (int)line.length - name_length - 3;
            const char *type = memchr(line.data, ':', (size_t)name_length);
            name_length = type ? (int)(type - line.data) : name_length;
            strings_format(arena, section, "%.*s=%.*s", name_length, line.data,
                           value_length > 0 ? value_length : 0, value + 2);
        }
    }
}

bool preset_read(struct pipeline *pipeline, struct preset *preset, struct error *err) {
    struct arena *arena = pipeline->arena;
    const struct project *project = pipeline->project;
    const char *scratch = file_make_scratch(arena, err);
    if (!scratch) {
        return false;
    }
    const char *script = path_join(arena, scratch, "preset.cmake");
    string_list command = STRINGS_NEW(arena, "cmake", "-S", project->source,
                                      arena_format(arena, "--preset=%s", project->settings.preset),
                                      "-N", "-C", script);
    struct buffer answer = {0};
    bool ok = file_write(script, slice_of(SCRIPT), err) &&
              pipeline_ask(pipeline, scratch, command, &answer, err);
    *preset = (struct preset){0};
    read_answer(arena, buffer_slice(&answer), scratch, preset);
    buffer_destroy(&answer);
    file_remove_tree(scratch, ERROR_IGNORED);
    return ok;
}
