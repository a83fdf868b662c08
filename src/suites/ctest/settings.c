#include "suites/ctest/settings.h"

#include "base/number.h"
#include "base/text.h"
#include "os/path_lookup.h"
#include "os/text_file.h"
#include "suites/ctest/cmake_syntax.h"
#include "suites/ctest/script.h"

enum {
    LARGEST_FILE = 256 << 20,
    MOST_SETTINGS = 10000,
};

const char *ctest_read_setting(struct arena *arena, const char *tree, const char *file,
                               const char *key) {
    struct buffer text = {0};
    const char *value = NULL;
    if (text_read_with_nuls(path_join(arena, tree, file), LARGEST_FILE, &text, ERROR_IGNORED)) {
        struct slice rest = buffer_slice(&text);
        for (struct slice line; !value && text_next_line(&rest, &line);) {
            if (slice_take(&line, key)) {
                line = text_trim(line);
                value = arena_copy(arena, line.data, line.length);
            }
        }
    }
    buffer_destroy(&text);
    return value;
}

const char *ctest_find_cache(struct arena *arena, const char *folder) {
    while (!path_is_file(path_join(arena, folder, "CMakeCache.txt"))) {
        if (!folder[1] || !path_is_file(path_join(arena, folder, CTEST_TESTFILE))) {
            return NULL;
        }
        folder = path_folder(arena, folder);
    }
    return folder;
}

const char *ctest_read_cache(struct arena *arena, const char *tree, const char *name) {
    const char *typed =
        ctest_read_setting(arena, tree, "CMakeCache.txt", arena_format(arena, "%s:", name));
    return typed ? text_after(typed, "=") : NULL;
}

/** Sets `path` to the first of the two files that is there, or to NULL, and reads it. */
static bool read_either(const struct ctest_settings *settings, const char *one, const char *other,
                        const char **path, struct buffer *text, struct error *err) {
    *path = path_join(settings->arena, settings->folder, one);
    *path = path_exists(*path) ? *path : path_join(settings->arena, settings->folder, other);
    *path = path_exists(*path) ? *path : NULL;
    return !*path || text_read_with_nuls(*path, LARGEST_FILE, text, err);
}

static bool check_count(size_t count, const char *path, struct error *err) {
    return count <= MOST_SETTINGS ||
           FAIL(err, "%s has more settings than the limit of %d", path, MOST_SETTINGS);
}

static void add_key(struct ctest_settings *settings, const char *line, const char *path,
                    size_t number) {
    struct arena *arena = settings->arena;
    const char *colon = strchr(line, ':');
    struct slice value = text_trim(slice_of(colon ? colon + 1 : ""));
    if (colon && line[0] != '#' && value.length) {
        LIST_PUSH(arena, &settings->all,
                  (struct ctest_setting){CTEST_KEY, arena_copy(arena, line, (size_t)(colon - line)),
                                         arena_copy(arena, value.data, value.length),
                                         arena_format(arena, "%s:%zu", path, number)});
    }
}

/* Lines of "Key: value". One that ends with a backslash goes on in the next. */
bool ctest_settings_read_keys(struct arena *arena, const char *folder,
                              struct ctest_settings *settings, struct error *err) {
    settings->arena = arena;
    settings->folder = folder;
    struct buffer text = {0};
    struct buffer joined = {0};
    const char *path = NULL;
    bool ok =
        read_either(settings, "CTestConfiguration.ini", "DartConfiguration.tcl", &path, &text, err);
    struct slice rest = buffer_slice(&text);
    size_t first = 0;
    struct slice line;
    for (size_t number = 1; ok && text_next_line(&rest, &line); number++) {
        first = joined.length ? first : number;
        line = text_trim(line);
        bool goes_on = line.length && line.data[line.length - 1] == '\\';
        buffer_append(&joined, line.data, line.length - goes_on);
        if (!goes_on || !rest.length) {
            add_key(settings, buffer_string(&joined), path, first);
            joined.length = 0;
        }
        ok = check_count(settings->all.count, path, err);
    }
    buffer_destroy(&joined);
    buffer_destroy(&text);
    return ok;
}

/** The first line that names the variable outside a comment; else the file, which includes it. */
static const char *place_of(struct arena *arena, const char *path, struct slice text,
                            const char *name) {
    struct slice line;
    for (size_t number = 1; text_next_line(&text, &line); number++) {
        const char *found = memmem(line.data, line.length, name, strlen(name));
        if (found && !memchr(line.data, '#', (size_t)(found - line.data))) {
            return arena_format(arena, "%s:%zu", path, number);
        }
    }
    return path;
}

static bool read_custom(struct ctest_settings *settings, struct pool *pool, struct error *err) {
    struct arena *arena = settings->arena;
    struct buffer text = {0};
    const char *path = NULL;
    string_list changes = {0};
    bool ok = read_either(settings, "CTestCustom.cmake", "CTestCustom.ctest", &path, &text, err);
    struct ctest_script script = {
        .arena = arena,
        .pool = pool,
        .folder = settings->folder,
        .file = path ? path_name(path) : NULL,
        .configuration = settings->configuration ? settings->configuration : "",
        .environment = settings->environment ? settings->environment : &changes,
    };
    ok = ok && (!path || (ctest_script_evaluate(&script, err) &&
                          check_count(script.variables.count, path, err)));
    for (size_t i = 0; ok && i < script.variables.count; i++) {
        struct ctest_variable variable = script.variables.items[i];
        LIST_PUSH(
            arena, &settings->all,
            (struct ctest_setting){CTEST_CUSTOM, variable.name, variable.value,
                                   place_of(arena, path, buffer_slice(&text), variable.name)});
    }
    buffer_destroy(&text);
    return ok;
}

bool ctest_settings_read(struct arena *arena, struct pool *pool, const char *folder,
                         struct ctest_settings *settings, struct error *err) {
    return ctest_settings_read_keys(arena, folder, settings, err) &&
           read_custom(settings, pool, err);
}

void ctest_settings_overwrite(struct ctest_settings *settings, string_list entries) {
    for (size_t i = 0; i < entries.count; i++) {
        const char *entry = entries.items[i];
        LIST_PUSH(settings->arena, &settings->all,
                  (struct ctest_setting){CTEST_KEY,
                                         arena_copy(settings->arena, entry, strcspn(entry, "=")),
                                         text_after(entry, "="), "--overwrite"});
    }
}

const struct ctest_setting *ctest_settings_find(const struct ctest_settings *settings,
                                                const char *name) {
    for (size_t i = settings->all.count; i-- > 0;) {
        const struct ctest_setting *setting = &settings->all.items[i];
        if (strcmp(setting->name, name) == 0) {
            return setting->value[0] && !text_ends_with(setting->value, "-NOTFOUND") ? setting
                                                                                     : NULL;
        }
    }
    return NULL;
}

const char *ctest_settings_value(const struct ctest_settings *settings, const char *name) {
    const struct ctest_setting *setting = ctest_settings_find(settings, name);
    return setting ? setting->value : NULL;
}

string_list ctest_settings_list(const struct ctest_settings *settings, const char *name) {
    const char *value = ctest_settings_value(settings, name);
    string_list elements = {0};
    if (value) {
        cmake_split_list(settings->arena, value, &elements);
    }
    return elements;
}

void ctest_settings_note(const struct ctest_settings *settings, unsigned work,
                         ignored_list *ignored) {
    for (size_t i = 0; i < settings->all.count; i++) {
        const struct ctest_setting *setting = &settings->all.items[i];
        if (ctest_support_matters(setting->kind, setting->name, setting->value, work)) {
            ctest_support_note(settings->arena, ignored, setting->kind, setting->name,
                               setting->place);
        }
    }
}

void ctest_settings_ignore(const struct ctest_settings *settings, const char *name,
                           const char *reason, ignored_list *ignored) {
    const struct ctest_setting *setting = ctest_settings_find(settings, name);
    if (setting) {
        ignored_add(settings->arena, ignored, name, setting->place, reason);
    }
}

static uint64_t output_size(const struct ctest_settings *settings, const char *name,
                            ignored_list *ignored) {
    const char *value = ctest_settings_value(settings, name);
    uint64_t size = 0;
    if (!value || !number_parse_whole(value, UINT64_MAX, &size)) {
        ctest_settings_ignore(settings, name, "it must be a number of bytes", ignored);
        return 0;
    }
    return size && size < DASHBOARD_ALL_OUTPUT ? size : DASHBOARD_ALL_OUTPUT;
}

/* Where nobody has chosen one, CMake joins the names of the system and of a compiler. */
static const char *chosen_build_name(const struct ctest_settings *settings) {
    const char *name = ctest_settings_value(settings, "BuildName");
    const char *compiler = name ? strchr(name, '-') : NULL;
    if (!compiler) {
        return name;
    }
    const char *usual = ctest_settings_value(settings, "Compiler");
    usual = usual ? usual : ctest_read_cache(settings->arena, settings->folder, "CMAKE_C_COMPILER");
    return strcmp(compiler + 1, usual ? path_name(usual) : "unknown") == 0 ? NULL : name;
}

static const char *repair(struct arena *arena, const char *text) {
    return text ? text_repair(arena, slice_of(text)).data : NULL;
}

struct dashboard_settings ctest_settings_dashboard(const struct ctest_settings *settings,
                                                   ignored_list *ignored) {
    static const char mode[] = "CTEST_CUSTOM_TEST_OUTPUT_TRUNCATION";
    const char *truncation = ctest_settings_value(settings, mode);
    struct dashboard_settings dashboard = {
        .truncation = truncation_parse(truncation ? truncation : ""),
        .subprojects = ctest_settings_list(settings, "LabelsForSubprojects"),
        .site = repair(settings->arena, ctest_settings_value(settings, "Site")),
        .build_name = repair(settings->arena, chosen_build_name(settings)),
        .change_id = repair(settings->arena, ctest_settings_value(settings, "ChangeId")),
    };
    dashboard.most_passed_output =
        output_size(settings, "CTEST_CUSTOM_MAXIMUM_PASSED_TEST_OUTPUT_SIZE", ignored);
    dashboard.most_failed_output =
        output_size(settings, "CTEST_CUSTOM_MAXIMUM_FAILED_TEST_OUTPUT_SIZE", ignored);
    if (!dashboard.truncation) {
        ctest_settings_ignore(settings, mode, "it must be head, middle or tail", ignored);
    }
    return dashboard;
}
