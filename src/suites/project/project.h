/* A project: what its tare.lua and the words after "--" say of its build and its tests.
 * formats.c reads one as a suite; `tare ci` loads one first, to build it, and adds its tests later.
 *
 * Lua runs while the project is loaded, and for step definitions while its suites are read. The
 * tests are plain data. */
#pragma once

#include "model/build_settings.h"
#include "suites/reader.h"

struct project_request {
    struct pool *pool;  /**< For probes. */
    const char *source; /**< The project's folder; absolute. */
    const char *file;   /**< As errors are to call it; NULL for a CMake project without one. */
    string_list words;  /**< The project's own options, and -DVAR=VALUE. */
    struct build_settings settings; /**< From the command line. */
    string_list preset; /**< NAME=VALUE for the variables and the environment of CMake's preset. */
    bool builds;        /**< For `tare ci`: there is a build folder even if nobody names one. */
    bool nameless;      /**< Spares the probes for a build name and a compiler, which stay NULL. */
};

/** A command of the project's own, before configuring or after success. */
struct project_step {
    const char *name; /**< Unique among the project's steps, and no stage's name. */
    struct step step;
    double timeout; /**< 0 is no limit. */
    bool optional;
};

typedef LIST(struct project_step) project_step_list;

struct project {
    const char *source;
    const char *help; /**< If set, the words asked for this text, and nothing else is filled in. */
    /** With the file's changes. `name` is set, `folder` is absolute if there is one, and coverage
     *  has made the type Debug. */
    struct build_settings settings;
    /** VAR=VALUE or VAR:TYPE=VALUE, each variable once, with CMAKE_BUILD_TYPE if there is a type.
     */
    string_list defines;
    string_list environment; /**< For all stages and tests, as in `struct step`. */
    project_step_list before;
    project_step_list after;
    attachment_list attachments; /**< Notes and uploads of the whole run. */
    const char *compiler;
    const char *compiler_version;
    string_list notes; /**< For the user: "coverage needs a Debug build". */

    const char *file;                        /**< As in the request. */
    const char *name;                        /**< From tare.project, or NULL. */
    string_list words;                       /**< As in the request. */
    const struct declarations *declarations; /**< Its tests and suites. */
    /** Commands start beside the file: nobody named the build folder, and it is not CMake's. */
    bool starts_in_source;
    struct steps *steps; /**< Its step definitions. */
};

/** The project file that a PATH means: itself if it ends in .lua, else the tare.lua in it; or NULL.
 */
const char *project_file_of(struct arena *arena, const char *path);

/** Everything lives in `arena`, and `project` must stay where it is. It runs the file's probes, but
 * none of its steps. */
bool project_load(struct project *project, struct arena *arena,
                  const struct project_request *request, struct error *err);

/** An interpreter for the steps of a Gherkin suite that no project names. It lives in `arena`. */
struct step_source *project_open_steps(struct arena *arena, const char *folder,
                                       const struct reader_options *options);

/** Adds the tests and the suites that the file declares, and the CTest tree in the build folder if
 *  there is one. `path` and `prefix` are as for reader_read_suite(). No test at all is an error. */
bool project_add_tests(const struct project *project, struct catalog *catalog, const char *path,
                       const char *prefix, const struct reader_options *options, struct error *err);

/* Its row in formats.c. */
bool project_suite_fits(struct arena *arena, const char *path,
                        const struct reader_options *options);
bool project_suite_read(struct catalog *catalog, struct suite *suite,
                        const struct reader_options *options, struct error *err);
bool project_check_flags(const struct catalog *catalog, const struct reader_options *options,
                         struct error *err);

/** Writes the file's tests into the build folder, for plain ctest. Sets `report` to a few lines on
 *  what it wrote and how to run it. */
bool project_generate(const struct project *project, struct arena *arena,
                      const struct reader_options *options, const char **report, struct error *err);
