/* A run in memory, from a log or another file, ready to be replayed or compared.
 * load.h and merge.h fill one; drivers and reports read it. */
#pragma once

#include "base/table.h"
#include "model/change.h"
#include "model/event.h"

struct recorded_test {
    const struct result *result; /**< NULL only while the recording is being made or resumed. */
    size_t event;                /**< Where that result is among the events. */
    struct test_past past;       /**< What a resumed run must know of it. */
};

/** Start with it zeroed, and `with_output` set if outputs and commands are wanted. */
struct recording {
    struct arena arena;
    bool with_output;
    struct run run;                     /**< With its tally, once the recording is sealed. */
    LIST(struct event) events;          /**< All but the start and the finish. */
    LIST(struct recorded_test *) tests; /**< By position. */
    struct table positions;
    size_t resumed_at; /**< How many events came before the run was last resumed. */
};

/* Strings that are passed in must live as long as the recording. */

/** Adds a test to the plan. Fails if it has one with that id. */
bool recording_plan(struct recording *recording, const char *id, const char *suite,
                    struct error *err);

/** Sets `position` and returns true if the plan has the test. */
bool recording_find(const struct recording *recording, const char *id, size_t *position);

/** Adds an attempt or a result. Fails if its test is not planned, or already has its result. */
bool recording_add_result(struct recording *recording, enum event_kind kind, struct result result,
                          struct error *err);

void recording_add_stage(struct recording *recording, const struct stage *stage);

void recording_add_comparison(struct recording *recording, const struct comparison *comparison);

void recording_add_text(struct recording *recording, enum event_kind kind, const char *text);

/** The run goes on, with these tests: their results so far become attempts, and its problems notes.
 */
void recording_resume(struct recording *recording, string_list ids);

/** Gives each test that has no result one of not_run, and makes the tally. */
void recording_seal(struct recording *recording);

/** Emits the start and the events, but not the finish. */
void recording_replay(const struct recording *recording, struct stream *stream);

void recording_destroy(struct recording *recording);
