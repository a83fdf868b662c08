/* The file of a report, which lists the tests in their own order, whatever order they finished in.
 * reports.c opens and closes it, and the report fills it.
 *
 * Its pieces wait in a spool, so the report of a large run takes little memory. */
#pragma once

#include "model/event.h"
#include "os/spool.h"
#include "report/destination.h"

struct document {
    struct arena arena;
    struct destination destination;
    struct buffer text; /**< The piece that is being written. */
    struct document_spare {
        size_t start;
        size_t length;
        unsigned worth;
    } spare; /**< Of that piece. */
    struct spool spool;
    LIST(struct piece) pieces;
};

bool document_open(struct document *document, const char *path, struct error *err);

/** Must come before any piece: says where the pieces may wait. */
void document_begin(struct document *document, const struct run *run);

/** Moves `text` into the report. Pieces go by position, then by rank, then as they came. */
bool document_add(struct document *document, size_t position, unsigned rank, struct error *err);

/** Says that `text` from `start` on is content of XML that may lose its beginning. A piece has one
 *  such part at most. `worth` counts from 1, and what is worth least is shortened first. */
void document_spare(struct document *document, size_t start, unsigned worth);

/** Once all pieces are there: shortens the longest spare parts, if that is needed for the pieces to
 *  have `most` bytes in all. They may still have more. */
void document_fit(struct document *document, uint64_t most);

/** Writes the report: `text`, then the pieces, then `ending`. */
bool document_finish(struct document *document, const char *ending, struct error *err);

/** Does nothing to a zeroed document. */
void document_close(struct document *document);
