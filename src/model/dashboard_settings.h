/* What a CTest tree or a preset asks of a dashboard. A run stores it, so that it can be submitted
 * later and from another machine. */
#pragma once

#include "base/list.h"

#include <stdint.h>

/** Which part of too long an output is left out. */
enum truncation {
    TRUNCATION_UNSET,
    TRUNCATION_HEAD,
    TRUNCATION_MIDDLE,
    TRUNCATION_TAIL,
    TRUNCATIONS,
};

/** For ctest's size 0, which is no limit. */
#define DASHBOARD_ALL_OUTPUT INT32_MAX

/** NULL and 0 mean that nobody has chosen. */
struct dashboard_settings {
    uint64_t most_passed_output;
    uint64_t most_failed_output;
    enum truncation truncation;
    string_list subprojects; /**< The labels by which CDash splits the build. */
    const char *site;
    const char *build_name;
    const char *change_id; /**< The pull request that is tested. */
};

/** "head", "middle" or "tail"; NULL for any other value. */
const char *truncation_name(unsigned truncation);

/** TRUNCATION_UNSET if `name` is none of them. */
enum truncation truncation_parse(const char *name);

/** Copies from `more` what `settings` has not chosen. The subprojects of both count. */
void dashboard_settings_complete(struct arena *arena, struct dashboard_settings *settings,
                                 const struct dashboard_settings *more);
