/* Runs OLD and NEW in turns, as the attempts of one test, shares out the time, and reports each
 * test as it is settled. The bench's driver hands it to the engine.
 *
 * The engine goes through the plan once. If a limit on time has cut tests short and some is left,
 * it goes through again for those, with their fixtures. Its own events are of single runs, so they
 * come here, and this emits those of the bench. */
#pragma once

#include "drivers/bench/trial.h"
#include "engine/attempts.h"
#include "model/event.h"

struct rounds {
    struct arena arena;
    struct trial_context trials;
    struct stream *stream;
    struct attempts attempts; /**< For the engine. */
    struct pairing *pairing;
    struct bench_test *bench_tests; /**< By position. */
    struct bench_test *current;     /**< The last to have been given a turn. */
    unsigned jobs;                  /**< How many tests run at a time. */
    size_t reported;
    size_t waiting; /**< Tests that still want pairs, and have yet to begin in this round. */
    double start;
    double overtime; /**< Spent on tests that looked slower. The others do not pay for it. */
};

/** The arguments must outlive `rounds`, which must not be moved. */
void rounds_init(struct rounds *rounds, struct stream *stream, struct pairing *pairing,
                 metric_list metrics, uint64_t seed);

/** For the stream that the engine emits to. */
struct listener rounds_listener(struct rounds *rounds);

/** Prepares the plan for a round of the engine, and returns false if none is called for. */
bool rounds_next(struct rounds *rounds);

/** Reports the tests that are left: as not run, for that reason, if they never had their turn. It
 * is a problem if nothing was compared. */
void rounds_finish(struct rounds *rounds, const char *why_not_run);

/** Of the planned test at that position. */
const struct trial *rounds_trial(const struct rounds *rounds, size_t position);

/** Does nothing to zeroed rounds. */
void rounds_destroy(struct rounds *rounds);
