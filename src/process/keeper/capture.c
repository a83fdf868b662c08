#include "process/keeper/capture.h"

#include "base/regex_dialects.h"
#include "base/text.h"
#include "os/own_memory.h"
#include "os/regex_search.h"

enum {
    TAIL_BYTES = 16 * 1024,
    TAIL_LINES = 200,
    COPY_SIZE = 64 * 1024,
    CACHED_PATTERNS = 16,
};

/** Most tests of a suite share their patterns, so a keeper remembers the last few that it compiled.
 */
static struct regex *compiled(const struct pattern *pattern) {
    static struct {
        struct buffer source;
        enum regex_dialect dialect;
        struct regex *regex;
    } cache[CACHED_PATTERNS];
    size_t place = table_hash(slice_of(pattern->source)) % CACHED_PATTERNS;
    if (!cache[place].regex || cache[place].dialect != pattern->dialect ||
        strcmp(buffer_string(&cache[place].source), pattern->source) != 0) {
        regex_free(cache[place].regex);
        cache[place].regex = regex_compile(pattern->source, pattern->dialect, ERROR_IGNORED);
        cache[place].dialect = pattern->dialect;
        cache[place].source.length = 0;
        buffer_add(&cache[place].source, pattern->source);
    }
    return cache[place].regex;
}

void capture_init(struct capture *capture, const struct job *job) {
    *capture = (struct capture){.job = job};
    spool_init(&capture->all, job->output_folder, job->output_name);
    spool_init(&capture->side, job->output_folder, NULL);
}

void capture_begin_step(struct capture *capture, const struct step *step) {
    capture->step = step;
    capture->start = capture->all.length;
    capture->tidied = false;
    capture->returns = 0;
    capture->last_line = 0;
    capture->newline_added = false;
    capture->may_have_tags = false;
}

static void copy_spool(struct spool *from, uint64_t offset, struct spool *to) {
    struct buffer chunk = {0};
    for (; spool_read(from, offset, COPY_SIZE, &chunk); offset += COPY_SIZE) {
        spool_append(to, buffer_slice(&chunk));
        chunk.length = 0;
    }
    buffer_destroy(&chunk);
}

static void release_returns(struct capture *capture) {
    capture->last_line += capture->returns;
    for (; capture->returns; capture->returns--) {
        spool_append(&capture->side, slice_of("\r"));
    }
}

/* As in ctest, a NUL ends a line too, and CRs before the end of a line are dropped. */
static void add_tidied(struct capture *capture, struct slice bytes) {
    while (bytes.length) {
        size_t plain = 0;
        while (plain < bytes.length && bytes.data[plain] != '\n' && bytes.data[plain] != '\r' &&
               bytes.data[plain] != '\0') {
            plain++;
        }
        if (plain) {
            release_returns(capture);
            spool_append(&capture->side, (struct slice){bytes.data, plain});
            capture->last_line += plain;
        } else if (bytes.data[0] == '\r') {
            capture->returns++;
        } else {
            spool_append(&capture->side, slice_of("\n"));
            capture->returns = 0;
            capture->last_line = 0;
        }
        bytes = slice_from(bytes, plain ? plain : 1);
    }
}

static void track_lines(struct capture *capture, struct slice bytes) {
    if (!capture->tidied &&
        (memchr(bytes.data, '\r', bytes.length) || memchr(bytes.data, '\0', bytes.length))) {
        capture->tidied = true;
        copy_spool(&capture->all, capture->start, &capture->side);
    }
    if (capture->tidied) {
        add_tidied(capture, bytes);
        return;
    }
    const char *newline = memrchr(bytes.data, '\n', bytes.length);
    capture->last_line = newline ? (uint64_t)(bytes.data + bytes.length - newline - 1)
                                 : capture->last_line + bytes.length;
}

static void add(struct capture *capture, enum capture_stream stream, struct slice bytes) {
    capture->may_have_tags = capture->may_have_tags || memchr(bytes.data, '<', bytes.length);
    if (capture->step->output == OUTPUT_LINES && capture->step->expect.patterns.count) {
        track_lines(capture, bytes);
    }
    spool_append(stream == CAPTURE_ERR ? &capture->side : &capture->all, bytes);
    if (capture->job->shows_progress) {
        spool_keep(&capture->all);
    }
}

/* gperftools cannot be told not to write this line, in one piece, as each process exits. A pattern
 * must not see it. */
static struct slice drop_profiler_lines(struct capture *capture, enum capture_stream stream,
                                        struct slice bytes) {
    static const char START[] = "PROFILE: interrupts/evictions/bytes = ";
    for (const char *line; (line = memmem(bytes.data, bytes.length, START, strlen(START)));) {
        const char *end = memchr(line, '\n', (size_t)(bytes.data + bytes.length - line));
        if (!end) {
            break;
        }
        add(capture, stream, (struct slice){bytes.data, (size_t)(line - bytes.data)});
        bytes = slice_from(bytes, (size_t)(end + 1 - bytes.data));
    }
    return bytes;
}

void capture_add(struct capture *capture, enum capture_stream stream, struct slice bytes) {
    add(capture, stream,
        capture->job->instruments.profile ? drop_profiler_lines(capture, stream, bytes) : bytes);
}

void capture_add_remark(struct capture *capture, struct slice lines) {
    struct buffer last = {0};
    if (capture->all.length && spool_read(&capture->all, capture->all.length - 1, 1, &last) &&
        last.data[0] != '\n') {
        spool_append(&capture->all, slice_of("\n"));
    }
    spool_append(&capture->all, lines);
    buffer_destroy(&last);
}

void capture_seal(struct capture *capture) {
    release_returns(capture);
    if (capture->last_line) {
        spool_append(capture->tidied ? &capture->side : &capture->all, slice_of("\n"));
        capture->newline_added = !capture->tidied;
        capture->last_line = 0;
    }
}

/* PCRE2's code is large, and the keeper would have to shed it before each test. So a plain
 * text, such as the one for GoogleTest's skips, is looked for without it. */
static enum regex_answer search_spool(const struct pattern *pattern, struct spool *spool,
                                      uint64_t start, uint64_t left_off) {
    struct slice all = spool_view(spool);
    if (spool->error) {
        return REGEX_GAVE_UP;
    }
    struct slice text = {all.data + start, (size_t)(all.length - start - left_off)};
    struct buffer literal = {0};
    bool is_literal = pattern->dialect != REGEX_PYTHON && !spool_is_file(spool) &&
                      regex_cmake_is_literal(pattern->source, &literal);
    bool has_literal = is_literal && text_has_any(text, STRINGS(buffer_string(&literal)));
    buffer_destroy(&literal);
    if (is_literal) {
        return has_literal ? REGEX_FOUND : REGEX_ABSENT;
    }
    own_memory_note_growth();
    struct regex *regex = compiled(pattern);
    return regex ? regex_search_mapped(regex, text, spool->mapping) : REGEX_GAVE_UP;
}

enum regex_answer capture_search(struct capture *capture, const struct pattern *pattern) {
    if (capture->tidied) {
        return search_spool(pattern, &capture->side, 0, capture->last_line);
    }
    enum regex_answer answer =
        search_spool(pattern, &capture->all, capture->start, capture->last_line);
    if (answer != REGEX_FOUND && capture->step->output == OUTPUT_APART) {
        enum regex_answer other = search_spool(pattern, &capture->side, 0, 0);
        answer = other == REGEX_ABSENT ? answer : other;
    }
    return answer;
}

void capture_end_step(struct capture *capture) {
    if (capture->newline_added && !capture->all.error) {
        spool_truncate(&capture->all, capture->all.length - 1);
    }
    capture->errors_start = capture->all.length;
    if (capture->step->output == OUTPUT_APART) {
        copy_spool(&capture->side, 0, &capture->all);
    }
    capture->error = capture_error(capture);
    spool_destroy(&capture->side);
    spool_init(&capture->side, capture->job->output_folder, NULL);
}

uint64_t capture_length(const struct capture *capture) {
    return capture->all.length + (capture->tidied ? 0 : capture->side.length);
}

int capture_error(const struct capture *capture) {
    if (capture->error) {
        return capture->error;
    }
    return capture->all.error ? capture->all.error : capture->side.error;
}

/** Trims the last bytes of some output to its last lines, and to the start of a character. */
static struct slice last_lines(struct slice tail, bool is_whole) {
    size_t lines = 0;
    size_t first_line_start = 0;
    for (size_t i = tail.length; i > 1 && lines < TAIL_LINES; i--) {
        if (tail.data[i - 2] == '\n') {
            lines++;
            first_line_start = i - 1;
        }
    }
    if (lines == TAIL_LINES || (!is_whole && lines && first_line_start < tail.length / 2)) {
        return slice_from(tail, first_line_start);
    }
    return is_whole ? tail : text_skip_fragment(tail);
}

void capture_report(struct capture *capture, struct arena *arena, struct result *result) {
    uint64_t length = capture->all.length;
    uint64_t offset = length > TAIL_BYTES ? length - TAIL_BYTES : 0;
    struct buffer bytes = {0};
    spool_read(&capture->all, offset, TAIL_BYTES, &bytes);
    struct slice tail = last_lines(buffer_slice(&bytes), offset == 0);
    result->output = (struct slice){arena_copy(arena, tail.data, tail.length), tail.length};
    result->output_bytes = length;
    result->output_cut = tail.length < length;
    result->errors_start = capture->errors_start;
    bool wanted = capture->job->keep_output || status_fails(result->status) ||
                  length <= JOB_MOST_KEPT_OF_A_PASS;
    if (wanted && capture->job->output_name && (tail.length < length || !text_is_utf8(tail))) {
        spool_keep(&capture->all);
        result->output_file = capture->all.keep ? capture->job->output_name : NULL;
    }
    buffer_destroy(&bytes);
}

void capture_destroy(struct capture *capture) {
    spool_destroy(&capture->all);
    spool_destroy(&capture->side);
}
