/* Holds what a test prints, at any length, and searches it. watch.c feeds it, and the supervisor
 * searches it for the judge. */
#pragma once

#include "os/spool.h"
#include "process/job.h"

enum capture_stream {
    CAPTURE_OUT,
    CAPTURE_ERR, /**< Only for OUTPUT_APART. */
    CAPTURE_STREAMS,
};

struct capture {
    const struct job *job;
    struct spool all; /**< Of every step so far, as printed. */
    int error;        /**< The errno of a spool that is gone. */

    uint64_t errors_start; /**< Where the last step's standard error was added. */

    /* The current step. */
    const struct step *step;
    uint64_t start;     /**< Where its output starts in `all`. */
    struct spool side;  /**< Its standard error, or its output with tidied line ends. */
    bool tidied;        /**< `side` holds the latter, because some line end needed it. */
    uint64_t returns;   /**< CRs that are held back until it is known whether they end a line. */
    uint64_t last_line; /**< The length of the unfinished last line of the text for patterns. */
    bool newline_added; /**< `all` ends in one that the test did not print. */
    bool may_have_tags;
};

void capture_init(struct capture *capture, const struct job *job);

void capture_begin_step(struct capture *capture, const struct step *step);
void capture_add(struct capture *capture, enum capture_stream stream, struct slice bytes);

/** Says that the step prints no more, so that searches also see an unfinished last line. */
void capture_seal(struct capture *capture);

enum regex_answer capture_search(struct capture *capture, const struct pattern *pattern);
void capture_end_step(struct capture *capture);

/** Adds lines that are not the test's own to its output, once its steps are over. */
void capture_add_remark(struct capture *capture, struct slice lines);

/** How many bytes the test has printed. */
uint64_t capture_length(const struct capture *capture);

/** The errno of the first failure to hold the output, or 0. */
int capture_error(const struct capture *capture);

/** Gives `result`, whose status is set, the end of the output, and the whole as a file if that
 *  end is not all of it, byte for byte. Of a test that did not fail, only a few megabytes are kept.
 */
void capture_report(struct capture *capture, struct arena *arena, struct result *result);

void capture_destroy(struct capture *capture);
