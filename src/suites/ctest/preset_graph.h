/* What the files of the presets' reader share: preset_files.c declares the presets, presets.c has
 * them inherit, and preset_macros.c expands them. */
#pragma once

#include "base/table.h"
#include "suites/ctest/presets.h"

#include <jansson.h>

enum {
    PRESET_DEEPEST = 50, /**< Of includes, of inheritance, of conditions and of $env{}. */
};

#define PRESET_ENVIRONMENT "environment."
#define PRESET_VARIABLES "cacheVariables."

struct preset_file {
    const char *path;
    int64_t version;
    bool is_open;                        /**< What it includes is being read. */
    LIST(struct preset_file *) included; /**< Also by way of others. */
};

enum preset_progress {
    PRESET_DECLARED,
    PRESET_INHERITING,
    PRESET_INHERITED,
};

struct preset_node {
    struct preset preset;
    const struct preset_file *file;
    json_t *written; /**< Its fields by path, with their macros. */
    enum preset_progress progress;
};

struct preset_graph {
    struct arena *arena;
    struct presets *presets;
    LIST(struct preset_file *) files;
    struct table nodes[PRESET_KINDS]; /**< By name. */
    size_t expanded_bytes;
    size_t inherited_fields;
    struct error *err;
};

/** Declares the presets of a file, and of those that it includes. With `then`, it includes that
 *  file last. */
bool preset_files_read(struct preset_graph *graph, const char *path, const char *then);

bool preset_file_reaches(const struct preset_file *file, const struct preset_file *other);

/** Has the graph's arena release `value`. */
json_t *preset_graph_keep(struct preset_graph *graph, json_t *value);

/** Expands an entry of the file's "include". */
bool preset_macros_include(struct preset_graph *graph, const struct preset_file *file,
                           const char **path);

/** From version 12, ${fileDir} is the folder of the file that has it, whoever inherits it. */
void preset_macros_pin_folder(struct preset_graph *graph, struct preset_node *node);

/** Sets the preset's fields, environment and variables, and the refusal that its condition or a
 *  vendor's macro leads to. */
bool preset_macros_expand(struct preset_graph *graph, struct preset_node *node);
