#include "report/document.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>

enum {
    WRITE_SIZE = 256 * 1024
};

struct piece {
    size_t position;
    unsigned rank;
    uint64_t offset;
    size_t length;
    struct document_spare spare;
    size_t dropped; /**< Of the start of the spare part, for which SHORTENED stands. */
};

static const char SHORTENED[] = "[shortened to fit this file]\n";

bool document_open(struct document *document, const char *path, struct error *err) {
    *document = (struct document){0};
    return destination_prepare(&document->destination, &document->arena, path, err);
}

void document_begin(struct document *document, const struct run *run) {
    spool_init(&document->spool, run->folder, NULL);
}

static bool check_spool(const struct document *document, struct error *err) {
    return !document->spool.error ||
           FAIL(err, "cannot write the report %s, whose parts wait in %s: %s",
                document->destination.name, document->spool.folder,
                strerror(document->spool.error));
}

bool document_add(struct document *document, size_t position, unsigned rank, struct error *err) {
    /* Not in the arena, which would keep each smaller array too: 10 MB at 100,000 tests. */
    size_t count = document->pieces.count++;
    if ((count & (count - 1)) == 0) {
        document->pieces.items =
            memory_resize(document->pieces.items, (count ? 2 * count : 1) * sizeof(struct piece));
    }
    document->pieces.items[count] = (struct piece){
        position, rank, document->spool.length, document->text.length, document->spare, 0};
    document->spare = (struct document_spare){0};
    spool_append(&document->spool, buffer_slice(&document->text));
    document->text.length = 0;
    return check_spool(document, err);
}

void document_spare(struct document *document, size_t start, unsigned worth) {
    document->spare = (struct document_spare){start, document->text.length - start, worth};
}

/** Leaves `most` bytes of each spare part of that worth, and returns the size of all the pieces. */
static uint64_t limit_spares(struct document *document, unsigned worth, size_t most) {
    uint64_t size = 0;
    for (size_t i = 0; i < document->pieces.count; i++) {
        struct piece *piece = &document->pieces.items[i];
        if (piece->spare.worth == worth) {
            bool gains = piece->spare.length > most + sizeof SHORTENED;
            piece->dropped = gains ? piece->spare.length - most : 0;
        }
        size += piece->length - piece->dropped + (piece->dropped ? strlen(SHORTENED) : 0);
    }
    return size;
}

void document_fit(struct document *document, uint64_t most) {
    unsigned worthiest = 0;
    for (size_t i = 0; i < document->pieces.count; i++) {
        unsigned worth = document->pieces.items[i].spare.worth;
        worthiest = worth > worthiest ? worth : worthiest;
    }
    uint64_t size = document->spool.length;
    for (unsigned worth = 1; worth <= worthiest && size > most; worth++) {
        size_t low = 0;
        for (size_t high = (size_t)most; low < high;) {
            size_t middle = high - (high - low) / 2;
            if (limit_spares(document, worth, middle) <= most) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        size = limit_spares(document, worth, low);
    }
}

/** The end of `content` from `at` on, starting with a line, or else with a whole character. */
static struct slice end_of_content(struct slice content, size_t at) {
    struct slice end = slice_from(content, at);
    const char *newline = end.length ? memchr(end.data - 1, '\n', end.length) : NULL;
    const char *entity = memrchr(content.data, '&', at);
    const char *stop = newline ? newline
                       : entity
                           ? memchr(entity, ';', content.length - (size_t)(entity - content.data))
                           : NULL;
    return text_skip_fragment(
        stop && stop >= end.data ? slice_from(end, (size_t)(stop + 1 - end.data)) : end);
}

static void read_piece(struct document *document, const struct piece *piece) {
    struct buffer *text = &document->text;
    size_t start = text->length + piece->spare.start;
    spool_read(&document->spool, piece->offset, piece->length, text);
    if (piece->dropped && !document->spool.error) {
        struct slice spare = {text->data + start, piece->spare.length};
        const char *kept = end_of_content(spare, piece->dropped).data;
        size_t count = (size_t)(text->data + text->length - kept);
        memcpy(text->data + start, SHORTENED, strlen(SHORTENED));
        memmove(text->data + start + strlen(SHORTENED), kept, count);
        text->length = start + strlen(SHORTENED) + count;
    }
}

static int compare_pieces(const void *left_piece, const void *right_piece) {
    const struct piece *left = left_piece;
    const struct piece *right = right_piece;
    if (left->position != right->position) {
        return left->position > right->position ? 1 : -1;
    }
    if (left->rank != right->rank) {
        return left->rank > right->rank ? 1 : -1;
    }
    return (left->offset > right->offset) - (left->offset < right->offset);
}

static bool flush(struct document *document, struct error *err) {
    bool ok = check_spool(document, err) &&
              destination_write(&document->destination, buffer_slice(&document->text), err);
    document->text.length = 0;
    return ok;
}

bool document_finish(struct document *document, const char *ending, struct error *err) {
    if (document->pieces.count) {
        qsort(document->pieces.items, document->pieces.count, sizeof(struct piece), compare_pieces);
    }
    for (size_t i = 0; i < document->pieces.count; i++) {
        read_piece(document, &document->pieces.items[i]);
        if (document->text.length >= WRITE_SIZE && !flush(document, err)) {
            return false;
        }
    }
    buffer_add(&document->text, ending);
    return flush(document, err) && destination_commit(&document->destination, err);
}

void document_close(struct document *document) {
    if (document->spool.folder) {
        spool_destroy(&document->spool);
    }
    destination_close(&document->destination);
    buffer_destroy(&document->text);
    free(document->pieces.items);
    document->pieces.items = NULL;
    arena_destroy(&document->arena);
}
