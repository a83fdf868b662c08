/* The files of presets: their syntax, their versions and what they include. */
#include "base/memory.h"
#include "base/text.h"
#include "os/path_lookup.h"
#include "os/text_file.h"
#include "suites/ctest/preset_graph.h"

enum {
    LARGEST_FILE = 16 << 20,
    MOST_FILES = 1000,
    MOST_PRESETS = 10000,
    NEWEST_VERSION = 12,
};

enum shape {
    TEXT = 1 << 0,
    FLAG = 1 << 1,
    NUMBER = 1 << 2,
    TEXTS = 1 << 3,
    NUMBERS = 1 << 4,
    GROUP = 1 << 5, /**< An object, whose members get paths of their own. */
    OBJECT = 1 << 6,
    NOTHING = 1 << 7,
};

/* The fields that tare reads; CMake checks the others itself. A name that ends with a dot stands
 * for all below it. */
static const struct field_rule {
    const char *names;
    unsigned shapes;
    const char *wanted;
    int since; /**< The version. */
    const char *choices;
} RULES[] = {
    {"name displayName description generator binaryDir configurePreset configuration "
     "output.outputLogFile filter.include.name filter.include.label filter.exclude.name "
     "filter.exclude.label filter.exclude.fixtures.any filter.exclude.fixtures.setup "
     "filter.exclude.fixtures.cleanup execution.resourceSpecFile",
     TEXT, "a string", 1, NULL},
    {"hidden inheritConfigureEnvironment cleanFirst verbose output.shortProgress output.debug "
     "output.outputOnFailure output.quiet output.labelSummary output.subprojectSummary "
     "filter.include.useUnion execution.stopOnFailure execution.enableFailover "
     "execution.interactiveDebugging execution.scheduleRandom",
     FLAG, "true or false", 1, NULL},
    {"jobs output.maxPassedTestOutputSize output.maxFailedTestOutputSize output.maxTestNameWidth "
     "filter.include.index.start filter.include.index.end filter.include.index.stride "
     "execution.testLoad execution.repeat.count execution.timeout",
     NUMBER, "a whole number", 1, NULL},
    {"environment cacheVariables output filter filter.include filter.exclude "
     "filter.exclude.fixtures execution execution.repeat",
     GROUP, "an object", 1, NULL},
    {"inherits targets", TEXT | TEXTS, "a string or an array of strings", 1, NULL},
    {"nativeToolOptions overwriteConfigurationFile", TEXTS, "an array of strings", 1, NULL},
    {"execution.testPassthroughArguments", TEXTS, "an array of strings", 12, NULL},
    {"filter.include.index", TEXT | GROUP, "a file's name or an object", 1, NULL},
    {"filter.include.index.specificTests", NUMBERS, "an array of whole numbers", 1, NULL},
    {"execution.jobs", NUMBER | TEXT, "a whole number or \"\"", 1, ""},
    {"condition", FLAG | OBJECT | NOTHING, "true, false, null or an object", 3, NULL},
    {"installDir toolchainFile", TEXT, "a string", 3, NULL},
    {"output.outputJUnitFile", TEXT, "a string", 6, NULL},
    {"output.verbosity", TEXT, "default, verbose or extra", 1, "default verbose extra"},
    {"output.testOutputTruncation", TEXT, "head, middle or tail", 5, "head middle tail"},
    {"execution.showOnly", TEXT, "human or json-v1", 1, "human json-v1"},
    {"execution.noTestsAction", TEXT, "default, error or ignore", 1, "default error ignore"},
    {"execution.repeat.mode", TEXT, "until-fail, until-pass or after-timeout", 1,
     "until-fail until-pass after-timeout"},
    {PRESET_ENVIRONMENT, TEXT | NOTHING, "a string or null", 1, NULL},
    {PRESET_VARIABLES, TEXT | FLAG | OBJECT | NOTHING, "a string, true, false, null or an object",
     1, NULL},
};

static bool has_word(const char *words, const char *word) {
    for (const char *at = words;; at++) {
        size_t length = strcspn(at, " ");
        bool is_prefix = length && at[length - 1] == '.';
        if (strncmp(at, word, length) == 0 && (is_prefix || !word[length])) {
            return true;
        }
        at += length;
        if (!*at) {
            return false;
        }
    }
}

static const struct field_rule *find_rule(const char *path) {
    for (size_t i = 0; i < COUNT_OF(RULES); i++) {
        if (has_word(RULES[i].names, path)) {
            return &RULES[i];
        }
    }
    return NULL;
}

static bool is_number(const json_t *value) {
    double number = json_number_value(value);
    return json_is_number(value) && number >= INT32_MIN && number <= INT32_MAX &&
           number == (int32_t)number;
}

static unsigned shapes_of(const json_t *value) {
    unsigned shapes = json_is_array(value) ? TEXTS | NUMBERS : 0;
    for (size_t i = 0; i < json_array_size(value); i++) {
        const json_t *item = json_array_get(value, i);
        shapes &= json_is_string(item) ? TEXTS : is_number(item) ? NUMBERS : 0;
    }
    return json_is_string(value)    ? TEXT
           : json_is_boolean(value) ? FLAG
           : is_number(value)       ? NUMBER
           : json_is_object(value)  ? GROUP | OBJECT
           : json_is_null(value)    ? NOTHING
                                    : shapes;
}

static bool check_field(struct preset_graph *graph, const struct preset_file *file,
                        const struct field_rule *rule, const char *path, const json_t *value) {
    const char *text = json_string_value(value);
    if (!(shapes_of(value) & rule->shapes) ||
        (text && rule->choices && !has_word(rule->choices, text))) {
        return FAIL(graph->err, "%s must be %s", path, rule->wanted);
    }
    int since = text && strcmp(path, "execution.jobs") == 0 ? 11 : rule->since;
    return (!text_ends_with(path, ".") || FAIL(graph->err, "a variable has no name")) &&
           (file->version >= since || FAIL(graph->err, "%s needs \"version\": %d", path, since));
}

/* NOLINTNEXTLINE(misc-no-recursion): only as deep as the groups of the rules */
static bool add_fields(struct preset_graph *graph, struct preset_node *node, const char *prefix,
                       json_t *group) {
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (group, key, value) {
        const char *path = arena_format(graph->arena, "%s%s", prefix, key);
        const struct field_rule *rule = find_rule(path);
        if (strcmp(key, "$comment") == 0) {
            continue;
        }
        json_object_set(node->written, path, value);
        if ((rule && !check_field(graph, node->file, rule, path, value)) ||
            (rule && rule->shapes & shapes_of(value) & GROUP &&
             !add_fields(graph, node, arena_format(graph->arena, "%s.", path), value))) {
            return false;
        }
    }
    return true;
}

static void release(void *value) {
    json_decref(value);
}

json_t *preset_graph_keep(struct preset_graph *graph, json_t *value) {
    arena_defer(graph->arena, release, value);
    return value;
}

static bool declare(struct preset_graph *graph, const struct preset_file *file,
                    enum preset_kind kind, json_t *object) {
    const char *name = json_string_value(json_object_get(object, "name"));
    const char *word = preset_kind_name(kind);
    if (!name || !name[0]) {
        return FAIL(graph->err, "a %s preset has no name", word);
    }
    struct preset_node *node = ARENA_NEW(graph->arena, struct preset_node, 1);
    *node = (struct preset_node){.preset = {.kind = kind, .name = name, .file = file->path},
                                 .file = file,
                                 .written = preset_graph_keep(graph, json_object())};
    LIST_PUSH(graph->arena, &graph->presets->of[kind], &node->preset);
    bool ok = (!table_put(&graph->nodes[kind], name, node) ||
               FAIL(graph->err, "there is another of that name")) &&
              (graph->nodes[kind].count <= MOST_PRESETS ||
               FAIL(graph->err, "there are more than %d", MOST_PRESETS)) &&
              add_fields(graph, node, "", object) &&
              (!json_object_get(node->written, "execution.repeat") ||
               (json_object_get(node->written, "execution.repeat.mode") &&
                json_object_get(node->written, "execution.repeat.count")) ||
               FAIL(graph->err, "execution.repeat needs a mode and a count"));
    if (ok) {
        preset_macros_pin_folder(graph, node);
    }
    return ok || FAIL_AT(graph->err, "the %s preset \"%s\"", word, name);
}

static bool declare_all(struct preset_graph *graph, struct preset_file *file, json_t *root) {
    json_t *version = json_object_get(root, "version");
    file->version = is_number(version) ? (int64_t)json_number_value(version) : 0;
    if (file->version < 1 || file->version > NEWEST_VERSION) {
        return FAIL(graph->err, "its \"version\" must be from 1 to %d", NEWEST_VERSION);
    }
    for (enum preset_kind kind = 0; kind < PRESET_KINDS; kind++) {
        const char *key = arena_format(graph->arena, "%sPresets", preset_kind_name(kind));
        json_t *list = json_object_get(root, key);
        if (list && (!json_is_array(list) || (kind != PRESET_CONFIGURE && file->version < 2))) {
            return FAIL(graph->err, "%s %s", key,
                        json_is_array(list) ? "needs \"version\": 2" : "must be an array");
        }
        for (size_t i = 0; i < json_array_size(list); i++) {
            if (!declare(graph, file, kind, json_array_get(list, i))) {
                return false;
            }
        }
    }
    json_t *includes = json_object_get(root, "include");
    return !includes || ((shapes_of(includes) & TEXTS ||
                          FAIL(graph->err, "include must be an array of strings")) &&
                         (file->version >= 4 || FAIL(graph->err, "include needs \"version\": 4")));
}

/* A misspelled "testPresets" would take all its settings with it. */
static bool check_root(struct preset_graph *graph, json_t *root) {
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (root, key, value) {
        if (!has_word("version cmakeMinimumRequired include vendor $schema $comment "
                      "configurePresets buildPresets testPresets packagePresets workflowPresets",
                      key)) {
            return FAIL(graph->err, "CMake knows no field \"%s\"", key);
        }
    }
    return true;
}

static json_t *parse(struct preset_graph *graph, const char *path) {
    struct buffer text = {0};
    json_error_t syntax;
    json_t *root = NULL;
    if (text_read_file(path, LARGEST_FILE, &text, graph->err)) {
        root = json_loadb(buffer_string(&text), text.length, JSON_REJECT_DUPLICATES, &syntax);
        if (!root) {
            error_set(graph->err, "%s:%d: not valid JSON: %s", path, syntax.line, syntax.text);
        }
    }
    buffer_destroy(&text);
    return preset_graph_keep(graph, root);
}

bool preset_file_reaches(const struct preset_file *file, const struct preset_file *other) {
    for (size_t i = 0; i < file->included.count; i++) {
        if (file->included.items[i] == other) {
            return true;
        }
    }
    return file == other;
}

static void add_included(struct arena *arena, struct preset_file *file, struct preset_file *more) {
    for (size_t i = 0; i <= more->included.count; i++) {
        struct preset_file *other = i ? more->included.items[i - 1] : more;
        if (!preset_file_reaches(file, other)) {
            LIST_PUSH(arena, &file->included, other);
        }
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is limited */
static struct preset_file *read_file(struct preset_graph *graph, const char *path, const char *then,
                                     size_t depth) {
    struct arena *arena = graph->arena;
    for (size_t i = 0; i < graph->files.count; i++) {
        struct preset_file *known = graph->files.items[i];
        if (path_is_same(known->path, path)) {
            return !known->is_open || FAIL(graph->err, "%s includes itself", path) ? known : NULL;
        }
    }
    if (depth > PRESET_DEEPEST || graph->files.count >= MOST_FILES) {
        error_set(graph->err, "%s: presets may include %d files, %d deep", path, MOST_FILES,
                  PRESET_DEEPEST);
        return NULL;
    }
    struct preset_file *file = ARENA_NEW(arena, struct preset_file, 1);
    *file = (struct preset_file){.path = path, .is_open = true};
    LIST_PUSH(arena, &graph->files, file);
    json_t *root = parse(graph, path);
    bool ok = root && ((declare_all(graph, file, root) && check_root(graph, root)) ||
                       FAIL_AT(graph->err, "%s", path));
    json_t *includes = json_object_get(root, "include");
    for (size_t i = 0; ok && i < json_array_size(includes) + (then != NULL); i++) {
        const char *name = json_string_value(json_array_get(includes, i));
        ok = !name || preset_macros_include(graph, file, &name) ||
             FAIL_AT(graph->err, "%s: include", path);
        const char *next = name ? path_join(arena, path_folder(arena, path), name) : then;
        struct preset_file *more = ok ? read_file(graph, next, NULL, depth + 1) : NULL;
        ok = more != NULL;
        if (more) {
            add_included(arena, file, more);
        }
    }
    file->is_open = false;
    return ok ? file : NULL;
}

bool preset_files_read(struct preset_graph *graph, const char *path, const char *then) {
    return read_file(graph, path, then, 0) != NULL;
}
