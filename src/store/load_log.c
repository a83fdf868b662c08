#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "model/run_kind.h"
#include "os/path_lookup.h"
#include "os/text_file.h"
#include "store/load.h"
#include "store/log.h"
#include "store/record_reader.h"

#include <stdio.h>

enum {
    TAIL_BYTES = 4096,
    MOST_DAMAGED_LINES = 100,
    LONGEST_START = 256 << 20,
};

static bool is_event(const json_t *line, const char *name) {
    const char *event = json_string_value(json_object_get(line, "event"));
    return event && strcmp(event, name) == 0;
}

static bool read_start(struct arena *arena, struct slice line, struct run *run, struct error *err) {
    json_error_t syntax;
    json_t *object = record_parse(line, &syntax);
    struct record_reader reader = record_reader_for(arena, object, err);
    record_read_format(&reader);
    record_read_run_start(&reader, run);
    bool ok = object ? reader.ok && ((is_event(object, "start") && run->id) ||
                                     FAIL(err, "this is not the start of a run"))
                     : FAIL(err, "the log's first line is damaged: %s", syntax.text);
    json_decref(object);
    run->incomplete = true;
    return ok;
}

static bool read_plan(struct record_reader *reader, struct recording *recording) {
    const char *suite = NULL;
    string_list ids = {0};
    record_read_string(reader, "suite", &suite);
    record_read_strings(reader, "tests", &ids);
    for (size_t i = 0; reader->ok && i < ids.count; i++) {
        reader->ok = recording_plan(recording, ids.items[i], suite, reader->err);
    }
    return reader->ok;
}

static bool read_result(struct record_reader *reader, struct recording *recording,
                        enum event_kind kind) {
    struct run *run = &recording->run;
    struct result result;
    record_read_result(reader, recording->with_output, &result);
    if (!reader->ok) {
        return false;
    }
    /* For a run that was killed, this is all that is known of its length. */
    double end = result.start + result.usage.seconds;
    run->seconds = end > run->seconds ? end : run->seconds;
    return recording_add_result(recording, kind, result, reader->err);
}

/* A stage that is to be repeated is stored as not run, which is of no interest once it has ended.
 */
static void drop_placeholder(struct recording *recording, const struct stage *stage) {
    bool is_repeat = false;
    for (size_t i = 0; i < recording->events.count; i++) {
        struct event *event = &recording->events.items[i];
        if (event->stage && strcmp(event->stage->name, stage->name) == 0) {
            if (is_repeat && event->stage->result.status == STATUS_NOT_RUN) {
                *event = (struct event){.kind = EVENT_PROGRESS};
            }
            is_repeat = true;
        }
    }
}

/* A later request replaces the earlier one whole. */
static void read_request(struct record_reader *reader, struct run *run) {
    struct run later = {0};
    record_read_fields(reader, run_request_fields, &later);
    run->request = reader->ok && later.request.cwd ? later.request : run->request;
}

/* An event of an unknown kind is passed over, so that a later tare can add some to this format. */
static bool read_event(const json_t *line, struct recording *recording, struct error *err) {
    struct record_reader reader = record_reader_for(&recording->arena, line, err);
    reader.folder = recording->run.folder;
    if (is_event(line, "result") || is_event(line, "attempt")) {
        return read_result(&reader, recording,
                           is_event(line, "result") ? EVENT_RESULT : EVENT_ATTEMPT);
    }
    if (is_event(line, "plan")) {
        return read_plan(&reader, recording);
    }
    if (is_event(line, "stage")) {
        const struct stage *stage = record_read_stage(&reader);
        if (reader.ok) {
            drop_placeholder(recording, stage);
            recording_add_stage(recording, stage);
        }
    } else if (is_event(line, "comparison")) {
        const struct comparison *comparison = record_read_comparison(&reader);
        if (reader.ok) {
            recording_add_comparison(recording, comparison);
        }
    } else if (is_event(line, "note") || is_event(line, "problem")) {
        const char *text = "";
        record_read_string(&reader, "text", &text);
        recording_add_text(recording, is_event(line, "note") ? EVENT_NOTE : EVENT_PROBLEM, text);
    } else if (is_event(line, "resume")) {
        string_list ids = {0};
        record_read_seconds(&reader, "seconds", &recording->run.seconds);
        record_read_strings(&reader, "tests", &ids);
        bool dirty = false;
        record_read_flag(&reader, "dirty", &dirty);
        recording->run.dirty |= dirty;
        read_request(&reader, &recording->run);
        recording_resume(recording, ids);
        recording->run.incomplete = true;
    } else if (is_event(line, "planned")) {
        read_request(&reader, &recording->run);
        record_read_run_start(&reader, &recording->run);
    } else if (is_event(line, "ignored")) {
        record_read_fields(&reader, run_ignored_fields, &recording->run);
    } else if (is_event(line, "end")) {
        record_read_run_end(&reader, &recording->run);
    }
    return reader.ok;
}

static bool read_line(struct slice line, bool is_unended, struct recording *recording,
                      struct error *err) {
    json_error_t syntax;
    json_t *object = record_parse(line, &syntax);
    bool ok =
        object ? read_event(object, recording, err) : is_unended || FAIL(err, "%s", syntax.text);
    json_decref(object);
    return ok;
}

bool load_log_text(struct slice text, const char *path, struct recording *recording,
                   struct error *err) {
    struct arena *arena = &recording->arena;
    const char *end = text.data + text.length;
    size_t damaged = 0;
    struct slice line;
    recording->run.folder = path_folder(arena, path_absolute(arena, path));
    for (size_t number = 1; text_next_line(&text, &line); number++) {
        if (!text_trim(line).length) {
            continue;
        }
        if (!recording->run.id) {
            if (!read_start(arena, line, &recording->run, err)) {
                return FAIL_AT(err, "%s:%zu", path, number);
            }
        } else if (!read_line(line, line.data + line.length == end, recording, err)) {
            if (++damaged > MOST_DAMAGED_LINES) {
                return FAIL_AT(err, "%s:%zu: more than %d lines are damaged; this one", path,
                               number, MOST_DAMAGED_LINES);
            }
            recording_add_text(recording, EVENT_PROBLEM,
                               arena_format(arena, "%s:%zu: a damaged line was passed over: %s",
                                            path, number, err->message));
        }
    }
    recording_seal(recording);
    return recording->run.id || FAIL(err, "%s: the log is empty", path);
}

bool load_log(const char *folder, struct recording *recording, struct error *err) {
    const char *path = path_join(&recording->arena, folder, LOG_FILE);
    struct buffer text = {0};
    bool ok = text_read_with_nuls(path, LOG_LARGEST, &text, err) &&
              load_log_text(buffer_slice(&text), path, recording, err);
    buffer_destroy(&text);
    return ok;
}

/** Leaves `line` empty at the end of the file. */
static bool read_raw_line(FILE *file, const char *path, struct buffer *line, struct error *err) {
    line->length = 0;
    for (int byte = 0; byte != '\n' && (byte = getc_unlocked(file)) != EOF;) {
        if (line->length == LONGEST_START) {
            return FAIL(err, "the line is longer than the limit of %s",
                        number_size(LONGEST_START).text);
        }
        if (line->length + 2 > line->capacity) {
            memory_note_input(path, line->length);
        }
        buffer_put(line, (char)byte);
    }
    return true;
}

static bool read_first_line(struct arena *arena, FILE *file, const char *path, struct run *run,
                            struct error *err) {
    struct buffer line = {0};
    bool ok = true;
    while (ok && !text_trim(buffer_slice(&line)).length && !feof(file) && !ferror(file)) {
        ok = read_raw_line(file, path, &line, err) && text_from_bytes(&line, LOG_FILE, err);
    }
    ok = ok && read_start(arena, text_trim(buffer_slice(&line)), run, err);
    buffer_destroy(&line);
    return ok;
}

/** Returns false if the last line is not the whole of an end. */
static bool read_last_line(struct arena *arena, FILE *file, struct run *run) {
    char tail[TAIL_BYTES];
    if (fseeko(file, -(off_t)sizeof tail, SEEK_END) != 0 && fseeko(file, 0, SEEK_SET) != 0) {
        return false;
    }
    struct slice text = text_trim((struct slice){tail, fread(tail, 1, sizeof tail, file)});
    const char *newline = memrchr(text.data, '\n', text.length);
    json_error_t syntax;
    json_t *line =
        newline ? record_parse(slice_from(text, (size_t)(newline - text.data)), &syntax) : NULL;
    bool is_end = is_event(line, "end");
    if (is_end) {
        struct record_reader reader = record_reader_for(arena, line, ERROR_IGNORED);
        record_read_run_end(&reader, run);
        record_read_flag(&reader, "dirty", &run->dirty);
        record_read_count(&reader, "failures", &run->failures);
        struct record_reader summary =
            record_reader_for(arena, json_object_get(line, "summary"), ERROR_IGNORED);
        for (enum status status = 0; status < STATUS_COUNT; status++) {
            record_read_count(&summary, status_name(status), &run->counts[status]);
        }
        is_end = reader.ok && summary.ok;
    }
    json_decref(line);
    return is_end;
}

/** Sets `has_end`, unless that is NULL, to whether the last line told the rest. */
static bool read_ends(struct arena *arena, const char *folder, struct run *run, bool *has_end,
                      struct error *err) {
    const char *path = path_join(arena, folder, LOG_FILE);
    FILE *file = fopen(path, "re");
    if (!file) {
        return FAIL_ERRNO(err, "cannot read %s", path);
    }
    *run = (struct run){.folder = folder};
    bool ok = read_first_line(arena, file, path, run, err) || FAIL_AT(err, "%s:1", path);
    /* Stages are not in its last line. */
    if (ok && has_end && !run_kind(run)->has_stages) {
        *has_end = read_last_line(arena, file, run);
    }
    fclose(file);
    return ok;
}

bool load_log_start(struct arena *arena, const char *folder, struct run *run, struct error *err) {
    return read_ends(arena, folder, run, NULL, err);
}

bool load_log_outline(struct arena *arena, const char *folder, struct run *run, struct error *err) {
    bool has_end = false;
    if (!read_ends(arena, folder, run, &has_end, err) || has_end) {
        return has_end;
    }
    struct recording whole = {0};
    bool ok = load_log(folder, &whole, err);
    run_clear_tally(run);
    for (size_t i = 0; ok && i < whole.events.count; i++) {
        struct event event = whole.events.items[i];
        if (event.stage) {
            struct stage *copy = ARENA_NEW(arena, struct stage, 1);
            fields_copy(arena, stage_fields, event.stage, copy);
            event.stage = copy;
        }
        event.comparison = NULL;
        run_tally(run, arena, &event);
    }
    run->dirty = whole.run.dirty;
    run->seconds = whole.run.seconds;
    run->signal = whole.run.signal;
    run->incomplete = whole.run.incomplete;
    recording_destroy(&whole);
    return ok;
}
