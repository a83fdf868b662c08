/* What every driver works with, and what it leaves for cli/ to print and to exit with. */
#pragma once

#include "base/buffer.h"
#include "model/request.h"
#include "process/pool/pool.h"
#include "store/recording.h"

/** Start with the first three fields set. */
struct driver {
    /* These hear of what cannot wait for the end, such as a wait for Slurm. */
    void (*warn)(const char *message);
    void (*tell)(const char *message);
    const char *store;

    struct arena arena;
    struct pool *pool;          /**< NULL until driver_start(). */
    struct recording continued; /**< The run that `tare ci` goes on with, or an empty one. */
    ignored_list ignored;
    struct dashboard_settings dashboard; /**< For the run; the first to choose a member wins. */

    /* How it ended. */
    struct buffer text; /**< For standard output. */
    string_list errors; /**< What tare could not do. */
    bool fails;         /**< A test failed, or something is worse. */
    int status;         /**< An exit code that is another program's, or that the user chose. */
    int signal;         /**< What ended the work, or 0. */
};

/** Starts the keepers, unless it has. Call it before anything large is read: see pool_open(). */
bool driver_start(struct driver *driver, struct error *err);

void driver_warn(struct driver *driver, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void driver_warn_all(struct driver *driver, string_list messages);

/** Takes note of settings that are not honoured, for the run to list. It warns of each that it has
 *  not met before, or, if the request is strict, fails for them. */
bool driver_ignore(struct driver *driver, const struct request *request, ignored_list ignored,
                   struct error *err);

/** Adds a copy of `message` to the errors. */
void driver_fail(struct driver *driver, const char *message);

/** Takes the ending from a stream that has finished. */
void driver_conclude(struct driver *driver, const struct stream *stream);

/** Ends every process that was started, and frees the rest. */
void driver_close(struct driver *driver);
