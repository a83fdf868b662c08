#include "report/cdash/excerpt.h"

#include "base/escape.h"
#include "base/text.h"
#include "measure/usage/printed.h"
#include "os/file.h"
#include "os/interrupt.h"
#include "report/quote.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    PIECE_SIZE = 64 * 1024,
    LARGEST_TAIL = 4 << 20,
    MARK_ROOM = 48,
    LONGEST_PLAIN_TEXT = 256,
};

void excerpt_start(struct excerpt *excerpt, uint64_t limit) {
    *excerpt = (struct excerpt){.limit = limit};
    spool_init(&excerpt->head, file_temporary_folder(), NULL);
}

/** How much of a text that is too long is kept. */
static uint64_t room_of(const struct excerpt *excerpt) {
    uint64_t mark = excerpt->is_as_ctest ? 0 : MARK_ROOM;
    return excerpt->limit > mark ? excerpt->limit - mark : 0;
}

static size_t tail_size(const struct excerpt *excerpt) {
    uint64_t room = room_of(excerpt);
    if (excerpt->truncation == TRUNCATION_HEAD || excerpt->truncation == TRUNCATION_TAIL) {
        return excerpt->truncation == TRUNCATION_HEAD ? (size_t)room : 0;
    }
    return room / 2 < LARGEST_TAIL ? (size_t)(room + excerpt->is_as_ctest) / 2 : LARGEST_TAIL;
}

static void keep_last(struct buffer *buffer, size_t count) {
    if (buffer->length > count) {
        memmove(buffer->data, buffer->data + buffer->length - count, count);
        buffer->length = count;
    }
}

void excerpt_add(struct excerpt *excerpt, struct slice text) {
    uint64_t room = excerpt->limit - excerpt->head.length;
    spool_append(&excerpt->head,
                 (struct slice){text.data, text.length < room ? text.length : (size_t)room});
    buffer_append(&excerpt->tail, text.data, text.length);
    if (excerpt->tail.length > 2 * tail_size(excerpt)) {
        keep_last(&excerpt->tail, tail_size(excerpt));
    }
    excerpt->length += text.length;
}

static bool visit_excerpt(void *excerpt, struct slice piece, struct error *err) {
    excerpt_add(excerpt, piece);
    return !interrupt_signal() || FAIL(err, "interrupted");
}

void excerpt_add_file(struct excerpt *excerpt, struct dashboard *dashboard,
                      const struct attachment *file) {
    content_visit(dashboard, file->path, UINT64_MAX, visit_excerpt, excerpt);
}

/** Output on its way into an excerpt. Its end waits, since a tag may start there. */
struct tag_filter {
    struct excerpt *excerpt;
    bool has_measurements; /**< If not, nothing else shows those tags, so they stay. */
    struct buffer waiting;
};

static void filter_tags(struct tag_filter *filter, size_t may_wait) {
    struct slice rest = buffer_slice(&filter->waiting);
    const char *plain = rest.data;
    for (struct printed_tag tag; printed_next(&rest, &tag); plain = rest.data) {
        bool stays = tag.kind == PRINTED_MEASUREMENT && !filter->has_measurements;
        const char *end = stays ? rest.data : tag.whole.data;
        excerpt_add(filter->excerpt, (struct slice){plain, (size_t)(end - plain)});
    }
    size_t waits = rest.length < may_wait ? rest.length : may_wait;
    excerpt_add(filter->excerpt, (struct slice){rest.data, rest.length - waits});
    keep_last(&filter->waiting, waits);
}

static bool visit_sieve(void *context, struct slice piece, struct error *err) {
    struct tag_filter *filter = context;
    buffer_append(&filter->waiting, piece.data, piece.length);
    if (filter->waiting.length > (size_t)3 * PRINTED_LONGEST_TAG) {
        filter_tags(filter, PRINTED_LONGEST_TAG);
    }
    return !interrupt_signal() || FAIL(err, "interrupted");
}

static bool has_whole_output(struct dashboard *dashboard, const struct result *result) {
    return result->output_file && content_is_in_run(dashboard->arena, result->output_file);
}

static bool visit_search(void *found, struct slice piece, struct error *err) {
    static const char word[] = "CTEST_FULL_OUTPUT";
    *(bool *)found |= piece.length && memmem(piece.data, piece.length, word, strlen(word));
    return !interrupt_signal() || FAIL(err, "interrupted");
}

bool excerpt_is_unwanted(struct dashboard *dashboard, const struct result *result) {
    bool found = false;
    if (has_whole_output(dashboard, result)) {
        content_visit(dashboard, result->output_file, UINT64_MAX, visit_search, &found);
    } else {
        visit_search(&found, result->output, ERROR_IGNORED);
    }
    return found;
}

void excerpt_add_output(struct excerpt *excerpt, struct dashboard *dashboard,
                        const struct result *result) {
    struct tag_filter filter = {.excerpt = excerpt,
                                .has_measurements = result->measurements.count > 0};
    if (has_whole_output(dashboard, result)) {
        content_visit(dashboard, result->output_file, UINT64_MAX, visit_sieve, &filter);
    } else {
        if (result->output_cut) {
            dashboard_warn(dashboard, "only the last %s of the output of %s is sent: %s is gone",
                           number_size(result->output.length).text, result->id,
                           result->output_file ? result->output_file : "the rest");
            buffer_add(&filter.waiting, "[the start of the output is gone]\n");
        }
        buffer_append(&filter.waiting, result->output.data, result->output.length);
    }
    filter_tags(&filter, 0);
    buffer_destroy(&filter.waiting);
}

/** The nearest offset at or before `offset` that splits no character. */
static uint64_t back_to_character(struct spool *spool, uint64_t offset) {
    struct buffer bytes = {0};
    uint64_t first = offset > 3 ? offset - 3 : 0;
    spool_read(spool, first, 4, &bytes);
    if (offset - first < bytes.length) {
        offset = first + text_head(buffer_slice(&bytes), offset - first).length;
    }
    buffer_destroy(&bytes);
    return offset;
}

static void cut(struct excerpt *excerpt) {
    if (excerpt->is_as_ctest) {
        keep_last(&excerpt->tail, tail_size(excerpt));
    }
    struct slice tail = buffer_slice(&excerpt->tail);
    tail = excerpt->is_as_ctest ? text_skip_fragment(tail) : quote_end(tail, tail_size(excerpt));
    uint64_t room = room_of(excerpt);
    uint64_t head = excerpt->truncation == TRUNCATION_HEAD
                        ? 0
                        : back_to_character(&excerpt->head, room - tail.length);
    char mark[4 * MARK_ROOM];
    if (excerpt->is_as_ctest) {
        snprintf(mark, sizeof mark,
                 "%s\n[This part of the test output was removed since it exceeds the threshold of "
                 "%" PRIu64 " bytes.]\n%s",
                 excerpt->truncation == TRUNCATION_HEAD ? "" : "...", excerpt->limit,
                 excerpt->truncation == TRUNCATION_TAIL ? "" : "...");
    } else {
        snprintf(mark, sizeof mark, "\n[%" PRIu64 " bytes left out]\n",
                 excerpt->length - head - tail.length);
    }
    spool_truncate(&excerpt->head, head);
    spool_append(&excerpt->head, slice_of(mark));
    spool_append(&excerpt->head, tail);
}

/** Reads the next piece, which ends with a line where it can. */
static bool next_piece(struct spool *spool, uint64_t *offset, struct buffer *piece) {
    piece->length = 0;
    if (spool->error || !spool_read(spool, *offset, PIECE_SIZE, piece)) {
        return false;
    }
    if (*offset + piece->length < spool->length) {
        const char *newline = memrchr(piece->data, '\n', piece->length);
        piece->length = newline ? (size_t)(newline + 1 - piece->data)
                                : back_to_character(spool, *offset + piece->length) - *offset;
    }
    *offset += piece->length;
    return true;
}

static void write_packed(struct spool *text, struct xml *xml) {
    struct encoder encoder;
    struct buffer piece = {0};
    struct buffer clean = {0};
    encoder_start(&encoder, xml, PACKING_ZLIB);
    for (uint64_t offset = 0; next_piece(text, &offset, &piece); clean.length = 0) {
        escape_output(&clean, buffer_slice(&piece));
        encoder_add(&encoder, buffer_slice(&clean));
    }
    encoder_finish(&encoder);
    buffer_destroy(&clean);
    buffer_destroy(&piece);
}

void excerpt_finish(struct excerpt *excerpt, struct xml *xml, const char *name, bool may_pack) {
    if (excerpt->length > excerpt->limit && !excerpt->head.error) {
        cut(excerpt);
    }
    if (may_pack && excerpt->head.length > LONGEST_PLAIN_TEXT) {
        xml_print(xml, "<%s encoding=\"base64\" compression=\"gzip\">", name);
        write_packed(&excerpt->head, xml);
    } else {
        xml_print(xml, "<%s>", name);
        for (uint64_t offset = 0; next_piece(&excerpt->head, &offset, &excerpt->tail);) {
            xml_text(xml, buffer_slice(&excerpt->tail));
        }
    }
    xml_print(xml, "</%s>\n", name);
    xml->spool.error = xml->spool.error ? xml->spool.error : excerpt->head.error;
    spool_destroy(&excerpt->head);
    buffer_destroy(&excerpt->tail);
}
