#include "base/regex.h"

#include "base/memory.h"
#include "base/regex_dialects.h"
#include "base/text.h"

#include <stdlib.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum {
    STEPS = 100 * 1000 * 1000,
    WHOLE_MATCH_STEPS = 1000 * 1000,
    STEPS_PER_BYTE = 4,
    BACKTRACK_BYTES = 24 << 20,
};

struct regex {
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *limits;
    pcre2_jit_stack *stack;
    void (*in_allocator)(bool inside);
    size_t start;
};

static pcre2_code *compile_translation(struct slice pattern, uint32_t options, struct error *err) {
    pcre2_compile_context *context = memory_require(pcre2_compile_context_create(NULL));
    pcre2_set_newline(context, PCRE2_NEWLINE_LF);
    int status = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)pattern.data, pattern.length, options, &status, &offset, context);
    pcre2_compile_context_free(context);
    if (!code) {
        pcre2_get_error_message(status, (PCRE2_UCHAR *)err->message, sizeof err->message);
    }
    return code;
}

static pcre2_code *compile(const char *source, enum regex_dialect dialect, struct error *err) {
    struct buffer pattern = {0};
    pcre2_code *code = NULL;
    bool ascii = false;
    if (dialect != REGEX_PYTHON && regex_translate_cmake(source, &pattern, err)) {
        uint32_t options = PCRE2_DOTALL | (dialect == REGEX_CMAKE ? PCRE2_NO_AUTO_CAPTURE : 0);
        code = compile_translation(buffer_slice(&pattern), options, err);
    } else if (dialect == REGEX_PYTHON && regex_translate_python(source, &pattern, &ascii, err)) {
        uint32_t options = PCRE2_MULTILINE | PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_ALT_BSUX |
                           PCRE2_ALT_CIRCUMFLEX | (ascii ? 0 : PCRE2_UCP);
        code = compile_translation(buffer_slice(&pattern), options, err);
    }
    if (!code) {
        error_set_place(err, "bad pattern \"%.200s\"", source);
    }
    buffer_destroy(&pattern);
    return code;
}

bool regex_check(const char *source, enum regex_dialect dialect, struct error *err) {
    pcre2_code *code = compile(source, dialect, err);
    bool ok = code != NULL;
    pcre2_code_free(code);
    return ok;
}

static void tell(const struct regex *regex, bool inside) {
    if (regex->in_allocator) {
        regex->in_allocator(inside);
    }
}

static void *allocate(size_t size, void *regex) {
    tell(regex, true);
    void *block = malloc(size);
    tell(regex, false);
    return block;
}

static void release(void *block, void *regex) {
    tell(regex, true);
    free(block);
    tell(regex, false);
}

struct regex *regex_compile(const char *source, enum regex_dialect dialect, struct error *err) {
    pcre2_code *code = compile(source, dialect, err);
    if (!code) {
        return NULL;
    }
    struct regex *regex = memory_alloc(1, sizeof *regex);
    pcre2_general_context *heap =
        memory_require(pcre2_general_context_create(allocate, release, regex));
    regex->code = code;
    regex->match = memory_require(pcre2_match_data_create_from_pattern(code, heap));
    regex->limits = memory_require(pcre2_match_context_create(heap));
    pcre2_general_context_free(heap);
    pcre2_set_heap_limit(regex->limits, BACKTRACK_BYTES >> 10);
    if (pcre2_jit_compile(code, PCRE2_JIT_COMPLETE) == 0) {
        regex->stack = pcre2_jit_stack_create(32 << 10, BACKTRACK_BYTES, NULL);
        pcre2_jit_stack_assign(regex->limits, NULL, regex->stack);
    }
    return regex;
}

static int match(struct regex *regex, struct slice text, uint64_t steps, uint32_t options) {
    steps += (uint64_t)STEPS_PER_BYTE * text.length;
    pcre2_set_match_limit(regex->limits, steps < UINT32_MAX ? (uint32_t)steps : UINT32_MAX);
    return pcre2_match(regex->code, (PCRE2_SPTR)text.data, text.length, regex->start, options,
                       regex->match, regex->limits);
}

static enum regex_answer answer_of(int status) {
    return status >= 0 ? REGEX_FOUND : status == PCRE2_ERROR_NOMATCH ? REGEX_ABSENT : REGEX_GAVE_UP;
}

enum regex_answer regex_search_untimed(struct regex *regex, struct slice text,
                                       void (*in_allocator)(bool inside)) {
    regex->in_allocator = in_allocator;
    return answer_of(match(regex, text, STEPS, 0));
}

string_list regex_groups(struct regex *regex, struct arena *arena, struct slice text) {
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(regex->match);
    string_list groups = {0};
    for (size_t i = 0; i < pcre2_get_ovector_count(regex->match); i++) {
        PCRE2_SIZE start = ends[2 * i];
        LIST_PUSH(arena, &groups,
                  start == PCRE2_UNSET
                      ? NULL
                      : arena_copy(arena, text.data + start, ends[2 * i + 1] - start));
    }
    return groups;
}

size_t regex_group_count(const struct regex *regex) {
    return pcre2_get_ovector_count(regex->match) - 1;
}

struct slice regex_group(struct regex *regex, struct slice text, size_t number) {
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(regex->match) + 2 * number;
    return ends[0] == PCRE2_UNSET ? slice_of("")
                                  : (struct slice){text.data + ends[0], ends[1] - ends[0]};
}

bool regex_pass_match(struct regex *regex, struct slice text) {
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(regex->match);
    regex->start = ends[1] + (ends[0] == ends[1]);
    return regex->start < text.length;
}

/* There is one starting point, so the limit on steps is enough. */
enum regex_answer regex_match_whole(struct regex *regex, struct arena *arena, struct slice text,
                                    string_list *groups) {
    if (!text_is_utf8(text)) {
        return REGEX_ABSENT;
    }
    int status = match(regex, text, WHOLE_MATCH_STEPS, PCRE2_ANCHORED | PCRE2_ENDANCHORED);
    if (status < 0) {
        return answer_of(status);
    }
    string_list all = regex_groups(regex, arena, text);
    strings_extend(arena, groups, (string_list){all.items + 1, all.count - 1});
    return REGEX_FOUND;
}

void regex_free(struct regex *regex) {
    if (regex) {
        pcre2_jit_stack_free(regex->stack);
        pcre2_match_context_free(regex->limits);
        pcre2_match_data_free(regex->match);
        pcre2_code_free(regex->code);
        free(regex);
    }
}
