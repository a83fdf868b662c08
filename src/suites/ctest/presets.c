#include "suites/ctest/presets.h"

#include "base/memory.h"
#include "base/text.h"
#include "os/path_lookup.h"
#include "suites/ctest/preset_graph.h"

#include <inttypes.h>

enum {
    MOST_FIELDS = 1000000 /**< Of all presets together, with what they inherit. */
};

const char *preset_kind_name(enum preset_kind kind) {
    return kind == PRESET_CONFIGURE ? "configure" : kind == PRESET_BUILD ? "build" : "test";
}

static bool is_variable(const char *path) {
    return text_starts_with_any(path, STRINGS(PRESET_ENVIRONMENT, PRESET_VARIABLES));
}

static bool is_empty(const json_t *value) {
    return (json_is_string(value) && !json_string_length(value)) ||
           (json_is_array(value) && !json_array_size(value));
}

static bool takes_over(const json_t *child, const char *path) {
    /* A child that has the second takes nothing that starts with the first. */
    static const char *const wholes[][2] = {
        {"filter.include.index.", "filter.include.index"},
        {"filter.include.useUnion", "filter.include"},
        {"filter.exclude.fixtures.", "filter.exclude.fixtures"},
        {"execution.repeat.", "execution.repeat"},
    };
    for (size_t i = 0; i < COUNT_OF(wholes); i++) {
        if (text_starts_with(path, wholes[i][0]) && json_object_get(child, wholes[i][1])) {
            return false;
        }
    }
    const json_t *own = json_object_get(child, path);
    bool may_be_empty = is_variable(path) ||
                        strings_contain(STRINGS("execution.jobs", "filter.include.index"), path);
    return !strings_contain(STRINGS("name", "hidden", "inherits", "displayName", "description"),
                            path) &&
           (!own || (is_empty(own) && !may_be_empty));
}

/** Gives `child` those fields of `parent` that start with `prefix`, unless it has its own. */
static bool take_over(struct preset_graph *graph, json_t *child, json_t *parent,
                      const char *prefix) {
    json_t *taken = json_object();
    const char *path = NULL;
    json_t *value = NULL;
    json_object_foreach (parent, path, value) {
        if (text_starts_with(path, prefix) && takes_over(child, path)) {
            json_object_set(taken, path, value);
        }
    }
    json_object_update(child, taken);
    json_decref(taken);
    graph->inherited_fields += json_object_size(parent);
    return graph->inherited_fields <= MOST_FIELDS ||
           FAIL(graph->err, "the presets inherit more than %d fields", MOST_FIELDS);
}

static struct preset_node *find_reachable(struct preset_graph *graph,
                                          const struct preset_node *from, enum preset_kind kind,
                                          const char *name) {
    struct preset_node *node = table_get(&graph->nodes[kind], name);
    if (!node || !preset_file_reaches(from->file, node->file)) {
        error_set(graph->err,
                  "the %s preset \"%s\" is not in this file, nor in one that it includes",
                  preset_kind_name(kind), name);
        return NULL;
    }
    return node;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is limited */
static bool inherit(struct preset_graph *graph, struct preset_node *node, size_t depth) {
    if (node->progress == PRESET_INHERITED) {
        return true;
    }
    if (node->progress == PRESET_INHERITING || depth > PRESET_DEEPEST) {
        return FAIL(graph->err, "\"%s\" inherits from itself, or through more than %d others",
                    node->preset.name, PRESET_DEEPEST);
    }
    node->progress = PRESET_INHERITING;
    string_list parents =
        preset_list_of(graph->arena, &(struct preset){.fields = node->written}, "inherits");
    for (size_t i = 0; i < parents.count; i++) {
        struct preset_node *parent =
            find_reachable(graph, node, node->preset.kind, parents.items[i]);
        if (!parent || !inherit(graph, parent, depth + 1) ||
            !take_over(graph, node->written, parent->written, "")) {
            return false;
        }
    }
    /* It keeps out the parents' conditions, and is not handed on. */
    if (json_is_null(json_object_get(node->written, "condition"))) {
        json_object_del(node->written, "condition");
    }
    node->progress = PRESET_INHERITED;
    return true;
}

/** Ties a build or test preset to its configure preset, which has been expanded. */
static bool tie(struct preset_graph *graph, struct preset_node *node) {
    const char *name = json_string_value(json_object_get(node->written, "configurePreset"));
    if (!name) {
        return FAIL(graph->err, "it needs a configurePreset, since it is not hidden");
    }
    struct preset_node *configure = find_reachable(graph, node, PRESET_CONFIGURE, name);
    if (!configure) {
        return false;
    }
    node->preset.configure = &configure->preset;
    node->preset.folder = configure->preset.folder;
    return json_is_false(json_object_get(node->written, "inheritConfigureEnvironment")) ||
           take_over(graph, node->written, configure->written, PRESET_ENVIRONMENT);
}

static bool resolve(struct preset_graph *graph, struct preset_node *node) {
    struct preset *preset = &node->preset;
    bool is_hidden = json_is_true(json_object_get(node->written, "hidden"));
    if ((preset->kind != PRESET_CONFIGURE && !is_hidden && !tie(graph, node)) ||
        !preset_macros_expand(graph, node)) {
        return false;
    }
    if (preset->kind == PRESET_CONFIGURE) {
        const char *folder = preset_text(preset, "binaryDir");
        preset->configure = preset;
        preset->folder = folder ? path_from(graph->arena, graph->presets->source, folder) : NULL;
    }
    return true;
}

static bool settle_all(struct preset_graph *graph) {
    for (int resolves = 0; resolves <= 1; resolves++) {
        for (enum preset_kind kind = 0; kind < PRESET_KINDS; kind++) {
            preset_list list = graph->presets->of[kind];
            for (size_t i = 0; i < list.count; i++) {
                const struct preset *preset = list.items[i];
                struct preset_node *node = table_get(&graph->nodes[kind], preset->name);
                if (!(resolves ? resolve(graph, node) : inherit(graph, node, 0))) {
                    return FAIL_AT(graph->err, "%s: the %s preset \"%s\"", preset->file,
                                   preset_kind_name(kind), preset->name);
                }
            }
        }
    }
    return true;
}

static bool read_files(struct preset_graph *graph, const char *file) {
    const char *source = graph->presets->source;
    const char *shared = path_join(graph->arena, source, "CMakePresets.json");
    const char *own = path_join(graph->arena, source, "CMakeUserPresets.json");
    if (file) {
        return preset_files_read(graph, path_absolute(graph->arena, file), NULL);
    }
    return path_exists(own) ? preset_files_read(graph, own, path_exists(shared) ? shared : NULL)
                            : preset_files_read(graph, shared, NULL);
}

bool presets_read(struct arena *arena, const char *source, const char *file,
                  struct presets *presets, struct error *err) {
    *presets = (struct presets){.source = path_absolute(arena, source)};
    struct preset_graph graph = {.arena = arena, .presets = presets, .err = err};
    bool ok = read_files(&graph, file) && settle_all(&graph);
    for (enum preset_kind kind = 0; kind < PRESET_KINDS; kind++) {
        table_destroy(&graph.nodes[kind]);
    }
    return ok;
}

const struct preset *presets_find(const struct presets *presets, enum preset_kind kind,
                                  const char *name) {
    for (size_t i = 0; i < presets->of[kind].count; i++) {
        if (strcmp(presets->of[kind].items[i]->name, name) == 0) {
            return presets->of[kind].items[i];
        }
    }
    return NULL;
}

const struct preset *presets_choose(struct arena *arena, const struct presets *presets,
                                    enum preset_kind kind, const char *name, struct error *err) {
    const struct preset *preset = presets_find(presets, kind, name);
    /* As in CMake, the condition of a configure preset does not bind those that use it. */
    const struct preset *refused = !preset || preset->refusal                 ? preset
                                   : preset_flag(preset->configure, "hidden") ? preset->configure
                                                                              : NULL;
    if (refused) {
        error_set(err, "%s: the %s preset \"%s\" %s", refused->file,
                  preset_kind_name(refused->kind), refused->name, refused->refusal);
        return NULL;
    }
    string_list names = {0};
    for (size_t i = 0; !preset && i < presets->of[kind].count; i++) {
        const struct preset *other = presets->of[kind].items[i];
        STRINGS_ADD(arena, &names, other->refusal ? NULL : other->name);
    }
    if (!preset) {
        error_set(err, "%s has no %s preset \"%s\"; it has %s", presets->source,
                  preset_kind_name(kind), name,
                  names.count ? strings_join(arena, names, ", ") : "none");
    }
    return preset;
}

static const json_t *get(const struct preset *preset, const char *path) {
    return preset ? json_object_get(preset->fields, path) : NULL;
}

bool preset_has(const struct preset *preset, const char *path) {
    return get(preset, path) != NULL;
}

const char *preset_text(const struct preset *preset, const char *path) {
    const char *text = json_string_value(get(preset, path));
    return text && text[0] ? text : NULL;
}

bool preset_flag(const struct preset *preset, const char *path) {
    return json_is_true(get(preset, path));
}

int64_t preset_number(const struct preset *preset, const char *path, int64_t otherwise) {
    const json_t *value = get(preset, path);
    return json_is_number(value) ? (int64_t)json_number_value(value) : otherwise;
}

string_list preset_list_of(struct arena *arena, const struct preset *preset, const char *path) {
    const json_t *value = get(preset, path);
    string_list list = {0};
    STRINGS_ADD(arena, &list, json_string_value(value));
    for (size_t i = 0; i < json_array_size(value); i++) {
        STRINGS_ADD(arena, &list, json_string_value(json_array_get(value, i)));
    }
    return list;
}

const char *preset_index(struct arena *arena, const struct preset *preset) {
    static const char *const bounds[] = {"filter.include.index.start", "filter.include.index.end",
                                         "filter.include.index.stride"};
    if (!json_is_object(get(preset, "filter.include.index"))) {
        return preset_text(preset, "filter.include.index");
    }
    struct buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(bounds); i++) {
        if (preset_has(preset, bounds[i])) {
            buffer_format(&text, "%" PRId64, preset_number(preset, bounds[i], 0));
        }
        buffer_put(&text, ',');
    }
    const json_t *numbers = get(preset, "filter.include.index.specificTests");
    for (size_t i = 0; i < json_array_size(numbers); i++) {
        buffer_format(&text, "%s%d", i ? "," : "",
                      (int)json_number_value(json_array_get(numbers, i)));
    }
    return buffer_finish(&text, arena);
}

string_list preset_paths(struct arena *arena, const struct preset *preset) {
    string_list paths = {0};
    const char *path = NULL;
    json_t *value = NULL;
    json_object_foreach (preset ? preset->fields : NULL, path, value) {
        if (!is_variable(path) && !is_empty(value) && !json_is_false(value)) {
            LIST_PUSH(arena, &paths, path);
        }
    }
    return paths;
}
