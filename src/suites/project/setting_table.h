/* The settings of a build by the names that a project file gives them. */
#pragma once

#include "base/error.h"
#include "model/build_settings.h"

enum setting_kind {
    SETTING_FLAG,
    SETTING_TEXT,
    SETTING_PATH,
    SETTING_COUNT,
    SETTING_SIZE,
    SETTING_PATTERNS,
};

struct setting {
    const char *name;
    size_t offset;
    enum setting_kind kind;
    bool typed_wins;            /**< The file cannot change what the command line has set. */
    const char *const *choices; /**< Ended by NULL; or NULL. */
};

typedef LIST(const struct setting) setting_list;

setting_list setting_table(void);

const struct setting *setting_find(const char *name);

/** No words if nobody has chosen. A flag that is on is "true". */
string_list setting_get(const struct setting *setting, const struct build_settings *settings,
                        struct arena *arena);

/** No words unset it. A relative path is taken below `folder`. */
bool setting_set(const struct setting *setting, struct build_settings *settings,
                 struct arena *arena, string_list words, const char *folder, struct error *err);
