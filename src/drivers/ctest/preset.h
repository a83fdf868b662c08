/* A test preset as the flags of ctest's that it stands for. cli/commands/ctest.c calls it. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "model/ctest_options.h"

/** Reads the preset that `options` names. Gives them its folder, environment and arguments, and
 *  pushes its other settings as `words`, which go before those that were typed. */
bool ctest_preset_read(struct arena *arena, struct ctest_options *options, string_list *words,
                       struct error *err);

/** For --list-presets. */
bool ctest_preset_list(struct arena *arena, const struct ctest_options *options,
                       struct buffer *text, struct error *err);
