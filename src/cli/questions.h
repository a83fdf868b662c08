/* What `tare show` answers through the index. */
#pragma once

#include "cli/options/common.h"
#include "report/terminal/history.h"
#include "store/recording.h"

/** Sets `word` to the newest stored run that has the test, and leaves it if there is none. */
bool question_find_run(struct arena *arena, const char *store, const char *id, const char **word,
                       struct error *err);

/* These return the exit code. */

int question_test(const struct common_settings *settings, const char *store,
                  const struct recording *recording, const char *id);

/** `count` is for HISTORY_SLOWEST. */
int question_across_runs(const struct common_settings *settings, const char *store,
                         enum history_kind kind, int count);
