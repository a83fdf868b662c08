/* Reads CMakePresets.json, CMakeUserPresets.json and the files that they include, as CMake does.
 * For the drivers of `tare ci` and `tare ctest`. */
#pragma once

#include "base/error.h"
#include "base/list.h"

#include <stdint.h>

enum preset_kind {
    PRESET_CONFIGURE,
    PRESET_BUILD,
    PRESET_TEST,
    PRESET_KINDS,
};

/** With what it inherits, and with its macros expanded. */
struct preset {
    enum preset_kind kind;
    const char *name;
    const char *file;    /**< That declares it. */
    const char *refusal; /**< Why it cannot be used: "is hidden". NULL if it can. */
    /** The configure preset that it is for, which may be itself. NULL only with a refusal. */
    const struct preset *configure;
    const char *folder;      /**< That one's binaryDir, made absolute; or NULL. */
    string_list environment; /**< NAME=VALUE, with what it takes from that one. */
    string_list variables;   /**< NAME=VALUE, of its cacheVariables. */
    struct json_t *fields;   /**< By path. Read them with the functions below. */
};

typedef LIST(struct preset *) preset_list;

struct presets {
    const char *source;
    preset_list of[PRESET_KINDS]; /**< In the order in which CMake lists them. */
};

/** Reads the presets of the folder `source`; or, if `file` is not NULL, that file in their place.
 *  They live in `arena`. It fails if there is no file, or one that CMake would refuse; but a field
 *  that is not known is kept, for the caller to name. */
bool presets_read(struct arena *arena, const char *source, const char *file,
                  struct presets *presets, struct error *err);

/** NULL if there is none of that name. */
const struct preset *presets_find(const struct presets *presets, enum preset_kind kind,
                                  const char *name);

/** The same, but it also fails, and says which there are, if the preset cannot be used. */
const struct preset *presets_choose(struct arena *arena, const struct presets *presets,
                                    enum preset_kind kind, const char *name, struct error *err);

/** "configure", "build" or "test". */
const char *preset_kind_name(enum preset_kind kind);

/* A field is named by its path, "filter.include.name". `preset` may be NULL, and then has none. */

bool preset_has(const struct preset *preset, const char *path);

/** NULL if it is absent, empty or not a string. */
const char *preset_text(const struct preset *preset, const char *path);

/** Whether it is there and true. */
bool preset_flag(const struct preset *preset, const char *path);

/** `otherwise` if it is absent or not a number. */
int64_t preset_number(const struct preset *preset, const char *path, int64_t otherwise);

/** The strings of an array, or a lone string. */
string_list preset_list_of(struct arena *arena, const struct preset *preset, const char *path);

/** A test preset's filter.include.index as the value of ctest's -I, or NULL. */
const char *preset_index(struct arena *arena, const struct preset *preset);

/** The paths of the fields that ask for something: none is false or empty. The names within
 *  environment and cacheVariables are left out. */
string_list preset_paths(struct arena *arena, const struct preset *preset);
