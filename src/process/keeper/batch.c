#include "process/keeper/batch.h"

#include "os/clock.h"
#include "os/file.h"
#include "os/path_lookup.h"

#include <math.h>

enum {
    PIECE_SIZE = 128 * 1024,
    /* Of a line that is longer than a piece, this much is kept for the mark that may end it. */
    LONGEST_MARK = 4096,
    LARGEST_RECORD = 256 << 20,
};

/* How often a record is read for progress, within one time limit. */
static const double LOOKS_PER_LIMIT = 8;

static void plan_look(struct batch_watch *batch, double now) {
    double limit = batch->job->limit.seconds;
    batch->due =
        limit > 0 && !batch->framework->read_line ? now + limit / LOOKS_PER_LIMIT : INFINITY;
}

/* Skip and pass patterns are for each case. A fail pattern may also match across cases and what
 * lies between them, so it is searched for in the whole as well. */
static struct step step_of_batch(const struct batch_watch *batch) {
    struct step step = batch->job->steps.items[0];
    pattern_list patterns = step.expect.patterns;
    step.expect = (struct expectation){.has_skip_code = batch->framework->skip_code != 0,
                                       .skip_code = batch->framework->skip_code};
    for (size_t i = 0; i < patterns.count; i++) {
        if (patterns.items[i].role == PATTERN_FAIL) {
            LIST_PUSH(batch->arena, &step.expect.patterns, patterns.items[i]);
        }
    }
    return step;
}

struct batch_watch *batch_begin(struct arena *arena, const struct job *job, struct error *err) {
    struct batch_watch *batch = ARENA_NEW(arena, struct batch_watch, 1);
    *batch = (struct batch_watch){
        .arena = arena,
        .job = job,
        .whole = *job,
        .framework = framework_named(job->batch.framework),
        .cases = ARENA_NEW(arena, struct batched_case, job->batch.names.count),
        .start = clock_now(),
    };
    plan_look(batch, batch->start);
    batch->whole.shows_progress = false;
    batch->whole.steps = (step_list){0};
    LIST_PUSH(arena, &batch->whole.steps, step_of_batch(batch));
    /* A run that was killed and resumed may have left the same folder. */
    if (!file_remove_tree(job->batch.records, err) || !file_make_folders(job->batch.records, err)) {
        return NULL;
    }
    for (size_t i = 0; i < job->batch.names.count; i++) {
        table_put(&batch->by_name, job->batch.names.items[i], &batch->cases[i]);
    }
    return batch;
}

static void add_span(struct arena *arena, span_list *spans, uint64_t offset, uint64_t length) {
    struct span *last = spans->count ? &spans->items[spans->count - 1] : NULL;
    if (last && last->offset + last->length == offset) {
        last->length += length;
    } else {
        LIST_PUSH(arena, spans, (struct span){offset, length});
    }
}

/* Ranks may be in different cases, and nothing tells which of them has printed a line. */
static void take_text(struct batch_watch *batch, size_t length, bool is_frame) {
    for (size_t i = 0; i < batch->open.count && length; i++) {
        struct batched_case *open = &batch->cases[batch->open.items[i]];
        add_span(batch->arena, &open->output, batch->offset, length);
        open->shares_output |= batch->open.count > 1 || batch->job->batch.has_ranks;
    }
    if (!batch->open.count && !is_frame && length) {
        add_span(batch->arena, &batch->shared, batch->offset, length);
    }
    batch->offset += length;
}

static void open_case(struct batch_watch *batch, struct batched_case *own, double age) {
    if (!own->starts) {
        batch->first_start = batch->marked ? batch->first_start : age;
        if (batch->marked++ && !batch->open.count) {
            batch->longest_gap = fmax(batch->longest_gap, age - batch->last_end);
        }
        own->started = age;
    }
    /* One of two starts may be another case's imitation. */
    own->shares_output |= own->starts > 0;
    if (own->starts++ == own->ends) {
        LIST_PUSH(batch->arena, &batch->open, (size_t)(own - batch->cases));
    }
}

static void close_case(struct batch_watch *batch, struct batched_case *own, double age) {
    own->ended = own->ends ? own->ended : age;
    batch->last_end = age;
    if (++own->ends < own->starts) {
        return;
    }
    size_t at = 0;
    while (&batch->cases[batch->open.items[at]] != own) {
        at++;
    }
    batch->open.items[at] = batch->open.items[--batch->open.count];
}

static void take_line(struct batch_watch *batch, struct slice line, struct buffer *name,
                      double age) {
    struct mark mark = batch->framework->read_line(line);
    name->length = 0;
    buffer_append(name, mark.name.data, mark.name.length);
    struct batched_case *own =
        name->length ? table_get(&batch->by_name, buffer_string(name)) : NULL;
    /* The summary names cases again, with the marks of their ends. */
    if (!own || (mark.kind != MARK_START && own->starts == own->ends)) {
        take_text(batch, line.length, mark.kind == MARK_FRAME || (own && !mark.offset));
        return;
    }
    take_text(batch, mark.offset, false);
    add_span(batch->arena, &own->output, batch->offset, line.length - mark.offset);
    batch->offset += line.length - mark.offset;
    own->has_failed |= mark.kind == MARK_FAILURE;
    if (mark.kind == MARK_START) {
        open_case(batch, own, age);
    } else {
        close_case(batch, own, age);
    }
}

static void read_output(struct batch_watch *batch, struct capture *capture, double now) {
    struct buffer piece = {0};
    struct buffer name = {0};
    for (bool is_full = true; is_full; is_full = piece.length == PIECE_SIZE) {
        piece.length = 0;
        spool_read(&capture->all, batch->offset, PIECE_SIZE, &piece);
        struct slice rest = buffer_slice(&piece);
        for (const char *end; rest.length && (end = memchr(rest.data, '\n', rest.length));) {
            size_t length = (size_t)(end + 1 - rest.data);
            take_line(batch, (struct slice){rest.data, length}, &name, now - batch->start);
            rest = slice_from(rest, length);
        }
        take_text(batch, rest.length == PIECE_SIZE ? PIECE_SIZE - LONGEST_MARK : 0, false);
    }
    buffer_destroy(&piece);
    buffer_destroy(&name);
}

static struct record read_record(const struct batch_watch *batch, struct arena *arena,
                                 const char *path) {
    struct buffer text = {0};
    struct record record = file_read(path, LARGEST_RECORD, &text, ERROR_IGNORED)
                               ? record_read(arena, batch->framework, buffer_slice(&text))
                               : (struct record){0};
    buffer_destroy(&text);
    return record;
}

static size_t count_recorded(const struct batch_watch *batch) {
    struct arena arena = {0};
    string_list paths = path_glob(&arena, batch->job->batch.records, "*");
    size_t count = paths.count ? read_record(batch, &arena, paths.items[0]).cases.count : 0;
    arena_destroy(&arena);
    return count;
}

bool batch_look(struct batch_watch *batch, struct capture *capture, double now) {
    size_t before = batch->marked;
    if (batch->framework->read_line) {
        read_output(batch, capture, now);
    } else if (now >= batch->due) {
        batch->marked = count_recorded(batch);
        plan_look(batch, now);
    }
    return batch->marked > before;
}

static struct slice join(struct arena *arena, struct slice one, struct slice other) {
    struct buffer both = {0};
    buffer_append(&both, one.data, one.length);
    buffer_append(&both, other.data, other.length);
    return (struct slice){buffer_finish(&both, arena), one.length + other.length};
}

/* A name comes once from each rank, and again if two cases have it. */
static void merge(struct batch_watch *batch, struct batched_case *own,
                  const struct recorded_case *more) {
    struct recorded_case *sum = &own->recorded;
    bool is_twin = own->last_record == batch->records;
    sum->ending = more->ending > sum->ending ? more->ending : sum->ending;
    sum->seconds = is_twin ? sum->seconds + more->seconds : fmax(sum->seconds, more->seconds);
    sum->output = more->output.length ? join(batch->arena, sum->output, more->output) : sum->output;
    /* Alone, one twin that skips would not make a skip of the two. */
    sum->ending = is_twin && sum->ending == CASE_SKIPPED ? CASE_UNTRIED : sum->ending;
    sum->is_reworded |= more->is_reworded;
    own->records += !is_twin;
    own->last_record = batch->records;
}

static void take_record(struct batch_watch *batch, struct record record) {
    double elapsed = 0;
    batch->records++;
    batch->has_cut_record |= !record.is_whole;
    for (size_t i = 0; i < record.cases.count; i++) {
        struct batched_case *own = table_get(&batch->by_name, record.cases.items[i].name);
        batch->has_stranger |= !own;
        if (own) {
            own->started = own->starts || own->records ? own->started : elapsed;
            merge(batch, own, &record.cases.items[i]);
        }
        elapsed += record.cases.items[i].seconds;
    }
}

void batch_read_all(struct batch_watch *batch, struct capture *capture) {
    if (batch->framework->read_line) {
        read_output(batch, capture, clock_now());
    }
    take_text(batch, (size_t)(capture->all.length - batch->offset), false);
    string_list paths = path_glob(batch->arena, batch->job->batch.records, "*");
    for (size_t i = 0; i < paths.count; i++) {
        take_record(batch, read_record(batch, batch->arena, paths.items[i]));
    }
    file_remove_tree(batch->job->batch.records, ERROR_IGNORED);
    table_destroy(&batch->by_name);
}
