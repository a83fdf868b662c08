/* A run as the XML files that CDash reads. submit.c has all of them written before it sends the
 * first. */
#pragma once

#include "report/cdash/cdash.h"
#include "report/cdash/columns.h"
#include "report/cdash/xml.h"

/** One file, as a range of the spool. */
struct part {
    const char *name;
    uint64_t start;
    uint64_t end;
};

struct period {
    uint64_t start; /**< Seconds since 1970. */
    double seconds;
};

typedef LIST(const struct result *) result_list;

struct dashboard {
    struct arena *arena;
    const struct recording *recording;
    const struct run *run;
    const struct cdash_request *request;
    struct build build; /**< The run's, with what the request overrides. */
    uint64_t most_failed_output;
    const char *change_id; /**< Or NULL. */
    uint64_t started;
    result_list tests; /**< The run's, and one for each failure that no other file would show. */
    struct xml xml;
    LIST(struct part) parts;
    const char *root;    /**< Of the part that is being written. */
    string_list remarks; /**< For the note that tare adds. */
};

/** Settles the site, the name and the stamp. Destroy the dashboard either way. */
bool dashboard_open(struct dashboard *dashboard, struct arena *arena,
                    const struct recording *recording, const struct cdash_request *request,
                    struct error *err);

/** Writes every part but Done.xml, in the order in which they are to be sent. */
bool dashboard_write(struct dashboard *dashboard, struct error *err);

/** Adds a part. With no `build_id` it finishes the build that its address names. */
void dashboard_write_done(struct dashboard *dashboard, const char *build_id);

void dashboard_destroy(struct dashboard *dashboard);

/* For the writers of the parts. */

/** column_fit() for a name, a label or a path. */
const char *dashboard_fit(const struct dashboard *dashboard, const char *text);

/** Tells the user, and the dashboard's notes, of something that is not sent. */
void dashboard_warn(struct dashboard *dashboard, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/** The stage of that kind if it was started, else NULL. */
const struct stage *dashboard_stage(const struct dashboard *dashboard, enum stage_kind kind);

/** When the stage ran; if it is NULL, the run. */
struct period dashboard_period(const struct dashboard *dashboard, const struct stage *stage);

/** The attachments with that role, of the stages and then of the tests. */
attachment_list dashboard_attachments(const struct dashboard *dashboard, enum attachment_role role);

void part_begin(struct dashboard *dashboard, const char *name);
void part_end(struct dashboard *dashboard);

/** The same for a part that is a <Site> with one `root` in it, which may name a checker. */
void part_begin_site(struct dashboard *dashboard, const char *name, const char *root,
                     const char *checker);
void part_end_site(struct dashboard *dashboard);

/** Writes a moment for people. */
void part_date(struct xml *xml, const char *name, uint64_t moment);

/** Writes a moment twice: for people as `date_name`, and in seconds as `time_name`. */
void part_moment(struct xml *xml, const char *date_name, const char *time_name, uint64_t moment);

/** Writes EndDateTime, `time_name` and ElapsedMinutes. */
void part_elapsed(struct xml *xml, const char *time_name, struct period period);

/** Fails if CDash could not count `tests`. */
bool part_check_tests(const struct dashboard *dashboard, struct error *err);

/** Fills `tests`. */
void failures_collect(struct dashboard *dashboard);

/* Each writes nothing if the run has nothing for it. */
void part_write_update(struct dashboard *dashboard);
void part_write_configure(struct dashboard *dashboard);
void part_write_build(struct dashboard *dashboard);
void part_write_tests(struct dashboard *dashboard);
void part_write_coverage(struct dashboard *dashboard);
void part_write_analysis(struct dashboard *dashboard);
void part_write_notes(struct dashboard *dashboard);
void part_write_upload(struct dashboard *dashboard);
