/* The macros and the conditions of presets. */
#include "base/memory.h"
#include "base/path.h"
#include "base/text.h"
#include "os/regex_search.h"
#include "suites/ctest/preset_graph.h"

#include <stdlib.h>
#include <sys/utsname.h>

enum {
    MOST_EXPANDED = 64 << 20
};

struct expansion {
    struct preset_graph *graph;
    const struct preset_file *file;
    struct preset_node *node; /**< NULL in an include. */
    bool only_pins;           /**< Every macro but ${fileDir} stays. */
    bool is_foreign;          /**< It has met a $vendor{}. */
    size_t depth;
};

static bool expand(struct expansion *expansion, const char *text, const char **out);

/* CMake goes by the name alone, whichever kind of preset asks. */
static const char *find_generator(const struct expansion *expansion) {
    const struct table *nodes = expansion->graph->nodes;
    const char *name = expansion->node->preset.name;
    const struct preset_node *user = table_get(&nodes[PRESET_BUILD], name);
    user = user ? user : table_get(&nodes[PRESET_TEST], name);
    name = user ? json_string_value(json_object_get(user->written, "configurePreset")) : name;
    const struct preset_node *owner = name ? table_get(&nodes[PRESET_CONFIGURE], name) : NULL;
    const char *generator =
        owner ? json_string_value(json_object_get(owner->written, "generator")) : NULL;
    return generator ? generator : "";
}

/** NULL if there is no such macro, here or in this version. */
static const char *read_plain(const struct expansion *expansion, const char *name) {
    struct arena *arena = expansion->graph->arena;
    const char *source = expansion->graph->presets->source;
    const struct preset_node *node = expansion->node;
    struct utsname system = {0};
    uname(&system);
    const struct {
        const char *name;
        int since;
        const char *value;
    } macros[] = {
        {"sourceDir", 1, source},
        {"sourceParentDir", 1, path_folder(arena, source)},
        {"sourceDirName", 1, path_name(source)},
        {"dollar", 1, "$"},
        {"presetName", 1, node ? node->preset.name : NULL},
        {"generator", 1, node ? find_generator(expansion) : NULL},
        {"hostSystemName", 3, system.sysname},
        {"fileDir", 4, path_folder(arena, expansion->file->path)},
        {"pathListSep", 5, ":"},
    };
    for (size_t i = 0; i < COUNT_OF(macros); i++) {
        if (strcmp(name, macros[i].name) == 0 && macros[i].value &&
            expansion->file->version >= (node ? macros[i].since : 9)) {
            return arena_string(arena, macros[i].value);
        }
    }
    return NULL;
}

/** Expands a variable of the preset's environment once. `value` is NULL if it sets none. */
/* NOLINTNEXTLINE(misc-no-recursion): the depth is limited */
static bool read_own_variable(struct expansion *expansion, const char *path, const char **value) {
    json_t *fields = expansion->node->preset.fields;
    const char *written = json_string_value(json_object_get(expansion->node->written, path));
    *value = json_string_value(json_object_get(fields, path));
    if (*value || !written) {
        return true;
    }
    if (++expansion->depth > PRESET_DEEPEST) {
        return FAIL(expansion->graph->err,
                    "%s depends on itself, or on more than %d others in a row; $penv{} is the "
                    "value from outside",
                    path, PRESET_DEEPEST);
    }
    bool ok = expand(expansion, written, value);
    expansion->depth--;
    return ok && json_object_set_new(fields, path, json_string_nocheck(*value)) == 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is limited */
static bool read_macro(struct expansion *expansion, const char *space, const char *name,
                       const char **value) {
    struct arena *arena = expansion->graph->arena;
    bool is_own = expansion->node && strcmp(space, "env") == 0;
    *value = NULL;
    if (expansion->only_pins && (space[0] || strcmp(name, "fileDir") != 0)) {
        *value = arena_format(arena, "$%s{%s}", space, name);
    } else if (!space[0]) {
        *value = read_plain(expansion, name);
    } else if (expansion->node && strcmp(space, "vendor") == 0) {
        expansion->is_foreign = true;
        *value = "";
    } else if (name[0] && (is_own || strcmp(space, "penv") == 0)) {
        if (is_own && !read_own_variable(
                          expansion, arena_format(arena, PRESET_ENVIRONMENT "%s", name), value)) {
            return false;
        }
        const char *outside = getenv(name);
        *value = *value ? *value : outside ? outside : "";
    }
    return *value || FAIL(expansion->graph->err, "$%s{%s} is no macro here, with \"version\": %d",
                          space, name, (int)expansion->file->version);
}

/** How much of `text`, which follows a "$", starts a namespace. It sets `space` if that is whole,
 *  and a "{" comes next. */
static size_t read_namespace(const char *text, const char **space) {
    static const char *const spaces[] = {"", "env", "penv", "vendor"};
    size_t longest = 0;
    for (size_t i = 0; i < COUNT_OF(spaces); i++) {
        size_t length = 0;
        while (spaces[i][length] && spaces[i][length] == text[length]) {
            length++;
        }
        *space = !spaces[i][length] && text[length] == '{' ? spaces[i] : *space;
        longest = length > longest ? length : longest;
    }
    return longest;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is limited */
static bool expand(struct expansion *expansion, const char *text, const char **out) {
    struct preset_graph *graph = expansion->graph;
    struct buffer result = {0};
    bool ok = true;
    while (ok && *text) {
        const char *space = NULL;
        const char *value = "";
        /* As in CMake, the byte that ends a false start is text, even if it is a "$". */
        size_t length = *text == '$' ? 1 + read_namespace(text + 1, &space) : strcspn(text, "$");
        length += *text == '$' && text[length];
        const char *end = space ? strchr(text, '}') : NULL;
        if (space) {
            ok = (end || FAIL(graph->err, "a macro lacks its \"}\"")) &&
                 read_macro(expansion, space,
                            arena_copy(graph->arena, text + length, (size_t)(end - text) - length),
                            &value);
        }
        struct slice piece = !space ? (struct slice){text, length} : slice_of(ok ? value : "");
        graph->expanded_bytes += piece.length;
        ok =
            ok && (graph->expanded_bytes <= MOST_EXPANDED ||
                   FAIL(graph->err, "the presets expand to more than %d MiB", MOST_EXPANDED >> 20));
        buffer_append(&result, piece.data, ok ? piece.length : 0);
        text = end ? end + 1 : text + length;
    }
    *out = buffer_finish(&result, graph->arena);
    return ok;
}

bool preset_macros_include(struct preset_graph *graph, const struct preset_file *file,
                           const char **path) {
    return file->version < 7 ||
           expand(&(struct expansion){.graph = graph, .file = file}, *path, path);
}

static bool expand_member(struct expansion *expansion, const json_t *object, const char *key,
                          const char **out) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? expand(expansion, text, out)
                : FAIL(expansion->graph->err, "the string \"%s\" is missing", key);
}

static bool test_list(struct expansion *expansion, const json_t *condition, bool *holds) {
    const json_t *list = json_object_get(condition, "list");
    const char *text = NULL;
    bool ok = expand_member(expansion, condition, "string", &text) &&
              (json_is_array(list) || FAIL(expansion->graph->err, "the array \"list\" is missing"));
    for (size_t i = 0; ok && !*holds && i < json_array_size(list); i++) {
        const char *item = json_string_value(json_array_get(list, i));
        ok = (item || FAIL(expansion->graph->err, "\"list\" must hold strings")) &&
             expand(expansion, item, &item);
        *holds = ok && strcmp(item, text) == 0;
    }
    return ok;
}

static bool test_pattern(struct expansion *expansion, const json_t *condition, bool *holds) {
    const char *text = NULL;
    const char *source = NULL;
    if (!expand_member(expansion, condition, "string", &text) ||
        !expand_member(expansion, condition, "regex", &source)) {
        return false;
    }
    struct regex *regex = regex_compile(source, REGEX_CMAKE, expansion->graph->err);
    enum regex_answer answer = regex ? regex_search(regex, slice_of(text)) : REGEX_ABSENT;
    bool ok = regex && (answer != REGEX_GAVE_UP ||
                        FAIL(expansion->graph->err, "\"%s\" backtracks past the limit", source));
    regex_free(regex);
    *holds = answer == REGEX_FOUND;
    return ok;
}

static bool test_comparison(struct expansion *expansion, const json_t *condition, const char *type,
                            bool *holds) {
    const char *left = NULL;
    const char *right = NULL;
    bool ok = false;
    if (strings_contain(STRINGS("equals", "notEquals"), type)) {
        ok = expand_member(expansion, condition, "lhs", &left) &&
             expand_member(expansion, condition, "rhs", &right);
        *holds = string_equal(left, right);
    } else if (strings_contain(STRINGS("inList", "notInList"), type)) {
        ok = test_list(expansion, condition, holds);
    } else if (strings_contain(STRINGS("matches", "notMatches"), type)) {
        ok = test_pattern(expansion, condition, holds);
    } else {
        error_set(expansion->graph->err, "it is of no known type, or lacks a member");
    }
    *holds ^= text_starts_with(type, "not");
    return ok;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is limited */
static bool test(struct expansion *expansion, const json_t *condition, size_t depth, bool *holds) {
    const char *type = json_string_value(json_object_get(condition, "type"));
    const json_t *value =
        string_equal(type, "const") ? json_object_get(condition, "value") : condition;
    const json_t *parts = json_object_get(condition, "conditions");
    bool is_any = string_equal(type, "anyOf");
    *holds = json_is_true(value);
    if (json_is_boolean(value)) {
        return true;
    }
    if (depth > PRESET_DEEPEST) {
        return FAIL(expansion->graph->err, "it is more than %d deep", PRESET_DEEPEST);
    }
    bool ok = true;
    if (string_equal(type, "not")) {
        ok = test(expansion, json_object_get(condition, "condition"), depth + 1, holds);
        *holds = !*holds;
    } else if (json_is_array(parts) && (is_any || string_equal(type, "allOf"))) {
        *holds = !is_any;
        for (size_t i = 0; ok && *holds != is_any && i < json_array_size(parts); i++) {
            ok = test(expansion, json_array_get(parts, i), depth + 1, holds);
        }
    } else {
        ok = test_comparison(expansion, condition, type ? type : "", holds);
    }
    return ok;
}

static bool takes_macros(const char *path) {
    return text_starts_with_any(path, STRINGS(PRESET_VARIABLES, "filter.")) ||
           strings_contain(STRINGS("binaryDir", "installDir", "toolchainFile", "graphviz",
                                   "targets", "nativeToolOptions", "overwriteConfigurationFile",
                                   "output.outputLogFile", "output.outputJUnitFile",
                                   "execution.resourceSpecFile"),
                           path);
}

/** A new value with the strings expanded, which is the value alone of a cache variable; or NULL. */
static json_t *expand_field(struct expansion *expansion, const char *path, json_t *field) {
    if (text_starts_with(path, PRESET_VARIABLES) && json_object_get(field, "value")) {
        field = json_object_get(field, "value");
    }
    const char *text = json_string_value(field);
    if (text) {
        return expand(expansion, text, &text) ? json_string_nocheck(text) : NULL;
    }
    json_t *copy = json_copy(field);
    for (size_t i = 0; i < json_array_size(copy); i++) {
        text = json_string_value(json_array_get(copy, i));
        if (text && (!expand(expansion, text, &text) ||
                     json_array_set_new(copy, i, json_string_nocheck(text)) != 0)) {
            json_decref(copy);
            return NULL;
        }
    }
    return copy;
}

/* A fault is left for the expansion proper to find. */
void preset_macros_pin_folder(struct preset_graph *graph, struct preset_node *node) {
    struct expansion expansion = {
        .graph = graph, .file = node->file, .node = node, .only_pins = true};
    const char *path = NULL;
    json_t *field = NULL;
    json_object_foreach (node->written, path, field) {
        json_t *pinned = node->file->version >= 12 && takes_macros(path)
                             ? expand_field(&expansion, path, field)
                             : NULL;
        if (pinned) {
            json_object_set_new(node->written, path, pinned);
        }
    }
}

static bool add_field(struct expansion *expansion, const char *path, json_t *written) {
    struct arena *arena = expansion->graph->arena;
    struct preset *preset = &expansion->node->preset;
    const char *value = NULL;
    if (text_starts_with(path, PRESET_ENVIRONMENT)) {
        bool ok = read_own_variable(expansion, path, &value);
        if (value) {
            strings_format(arena, &preset->environment, "%s=%s", path + strlen(PRESET_ENVIRONMENT),
                           value);
        }
        return ok;
    }
    json_t *field =
        takes_macros(path) ? expand_field(expansion, path, written) : json_incref(written);
    value = json_is_true(field)    ? "TRUE"
            : json_is_false(field) ? "FALSE"
                                   : json_string_value(field);
    if (value && text_starts_with(path, PRESET_VARIABLES)) {
        strings_format(arena, &preset->variables, "%s=%s", path + strlen(PRESET_VARIABLES), value);
    }
    return field && json_object_set_new(preset->fields, path, field) == 0;
}

bool preset_macros_expand(struct preset_graph *graph, struct preset_node *node) {
    struct expansion expansion = {.graph = graph, .file = node->file, .node = node};
    struct preset *preset = &node->preset;
    preset->fields = preset_graph_keep(graph, json_object());
    const char *path = NULL;
    json_t *field = NULL;
    json_object_foreach (node->written, path, field) {
        /* Another program's preset may mean anything by the rest. */
        if (!add_field(&expansion, path, field) && !expansion.is_foreign) {
            return false;
        }
    }
    const json_t *condition = json_object_get(node->written, "condition");
    bool holds = true;
    if (condition && !test(&expansion, condition, 0, &holds) && !expansion.is_foreign) {
        return FAIL_AT(graph->err, "condition");
    }
    preset->refusal = preset_flag(preset, "hidden") ? "is hidden"
                      : expansion.is_foreign        ? "has a $vendor{} macro"
                      : !holds                      ? "is disabled by its condition"
                                                    : NULL;
    return true;
}
