/* Reads runs for the drivers and reports: from the store's logs, from JSON reports, and from
 * gvtester's pickles.
 *
 * Each function fills an empty recording and seals it. Destroy the recording either way. */
#pragma once

#include "base/buffer.h"
#include "store/recording.h"

/** Reads the RUN that a user gave: an id or its start, "last", "last~N", a name, or a file. */
bool load_run(const char *store, const char *word, struct recording *recording, struct error *err);

/** Fails, naming it by `word`, if the run was made under a debugger. */
bool load_check_verdicts(const struct run *run, const char *word, struct error *err);

/** As load_run(), for a run whose failures will excuse later ones. A bench is refused, since a test
 * fails there by being slower. */
bool load_reference(const char *store, const char *word, struct recording *recording,
                    struct error *err);

/** Reads a file of any of the three kinds, which it tells by the content. */
bool load_bytes(struct buffer *bytes, const char *path, struct recording *recording,
                struct error *err);

/** Reads the log in a run's folder. A damaged line is a problem of the run, not a failure. */
bool load_log(const char *folder, struct recording *recording, struct error *err);

bool load_log_text(struct slice text, const char *path, struct recording *recording,
                   struct error *err);
bool load_report_text(struct slice text, const char *path, struct recording *recording,
                      struct error *err);
bool load_pickle_bytes(struct slice bytes, const char *path, struct recording *recording,
                       struct error *err);

/** Reads only what the log's first line says of the run, into `arena`. */
bool load_log_start(struct arena *arena, const char *folder, struct run *run, struct error *err);

/** Also its end and its tally, but not its tests. Of a finished run it reads just two lines. */
bool load_log_outline(struct arena *arena, const char *folder, struct run *run, struct error *err);
