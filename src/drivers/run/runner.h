/* Takes the tests of an open session through the engine and into the store. */
#pragma once

#include "drivers/run/session.h"
#include "engine/engine.h"
#include "engine/local/local.h"
#include "engine/slurm/cluster.h"

/** Start with it zeroed, and `session` set. */
struct runner {
    struct session *session;
    const char *command; /**< tare's own: "run". */
    struct stream stream;
    /** A driver may set `attempts`, `debugged`, `may_lack_gpu` and `rerun` before the tests run. */
    struct work work;
    struct local_executor local; /**< Only without --slurm. */
    struct cluster cluster;      /**< Only with --slurm. */
    struct recording baseline;
    struct test_past *pasts;
};

/** Describes the run but for its tests. `source` is the folder whose commit it is of. */
void runner_describe(struct runner *runner, const char *source);

/** Fails, naming `flag`, if the two runs are of different commits. */
bool runner_check_same_code(const char *flag, const struct run *earlier, const struct run *now,
                            struct error *err);

/** Settles the jobs, the resources and the baseline, and describes the run. It stores nothing. */
bool runner_prepare(struct runner *runner, struct error *err);

/** Creates the run in the store, or goes on with it. The log is the stream's first listener. */
bool runner_begin(struct runner *runner, struct error *err);

/** Emits the whole run to the listeners, its earlier part included. */
void runner_execute(struct runner *runner);

/* Its first two parts, for a run that has more to do between and after them. */
void runner_start(struct runner *runner);
void runner_run_tests(struct runner *runner);

void runner_destroy(struct runner *runner);
