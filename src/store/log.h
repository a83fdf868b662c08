/* The run log: a line of JSON for each event, appended as it comes. docs/store.md has the format.
 *
 * The run driver writes it, as the first listener of its stream. Each line is written at once, and
 * synced within a second and at the end. Whoever writes a log holds a lock on it, which is how a
 * live run is told from a killed one. */
#pragma once

#include "base/buffer.h"
#include "model/event.h"
#include "os/syncer.h"

#define LOG_FILE "log.jsonl"

/** Do not move one that is open. */
/** A larger one is refused. */
#define LOG_LARGEST ((size_t)16 << 30)

struct log {
    const char *folder;
    const char *path;
    const char *draft; /**< Where a new log is until its first lines are whole. */
    int fd;
    bool muted;           /**< While events are replayed that it already has. */
    size_t ignored_count; /**< How many of the run's ignored settings it has. */
    bool has_end;
    struct buffer line;
    struct syncer syncer;
};

/** Prepares the log in the folder of a new run. */
bool log_create(struct log *log, struct arena *arena, const char *folder, struct error *err);

/** Opens an existing log, and fails if its run is still going. */
bool log_reopen(struct log *log, struct arena *arena, const char *folder, struct error *err);

/** Records that the run goes on after `seconds`, with the tests of `now`. Drops a torn last line.
 */
bool log_resume(struct log *log, const struct run *now, double seconds, struct error *err);

/** Add it to the stream first, so that nothing is reported that is not yet stored. */
struct listener log_listener(struct log *log);

/** Writes the line for the end of the run, and syncs. That comes last of all, so that a run which
 * is killed while it writes its reports can still be resumed. */
bool log_finish(struct log *log, struct error *err);

/** Does nothing to a zeroed log. A run that never got its first lines leaves no folder. */
void log_close(struct log *log);

/** Whether some process is writing the log at `path`. */
bool log_is_live(const char *path);
