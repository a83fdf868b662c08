/* CMake's dialect: ^ $ . [] [^] * + ? () | are special, and a backslash quotes any byte. */
#include "base/regex_dialects.h"

#include <ctype.h>

enum {
    DEEPEST_GROUP = 100
};

struct translation {
    const unsigned char *at;
    struct buffer *out;
    struct error *err;
    int depth;
};

static bool alternatives(struct translation *state, bool *may_be_empty);

static void literal(struct buffer *out, unsigned char byte) {
    if (isalnum(byte)) {
        buffer_put(out, (char)byte);
    } else {
        buffer_format(out, "\\x%02x", byte);
    }
}

/* In a class a backslash is itself, and so is a ] or - that comes first. */
static bool character_class(struct translation *state) {
    buffer_add(state->out, *state->at == '^' ? "[^" : "[");
    state->at += *state->at == '^';
    for (const unsigned char *first = state->at; *state->at != ']' || state->at == first;) {
        const unsigned char *at = state->at++;
        if (!*at) {
            return FAIL(state->err, "a [ is not closed");
        }
        if (*at != '-' || at == first || !at[1] || at[1] == ']') {
            literal(state->out, *at);
            continue;
        }
        if (at[-1] > at[1]) {
            return FAIL(state->err, "the range %.3s runs backwards", at - 1);
        }
        literal(state->out, at[-1]);
        buffer_put(state->out, '-');
        literal(state->out, *state->at++);
    }
    state->at++;
    buffer_put(state->out, ']');
    return true;
}

static bool group(struct translation *state, bool *may_be_empty) {
    if (++state->depth > DEEPEST_GROUP) {
        return FAIL(state->err, "groups nest deeper than the limit of %d", DEEPEST_GROUP);
    }
    buffer_put(state->out, '(');
    if (!alternatives(state, may_be_empty)) {
        return false;
    }
    if (*state->at != ')') {
        return FAIL(state->err, "a ( is not closed");
    }
    state->at++;
    state->depth--;
    buffer_put(state->out, ')');
    return true;
}

static bool is_repeat(unsigned char byte) {
    return byte == '*' || byte == '+' || byte == '?';
}

static bool atom(struct translation *state, bool *may_be_empty) {
    unsigned char byte = *state->at++;
    *may_be_empty = byte == '^' || byte == '$';
    if (is_repeat(byte)) {
        return FAIL(state->err, "%c has nothing to repeat", byte);
    }
    switch (byte) {
    case '(':
        return group(state, may_be_empty);
    case '[':
        return character_class(state);
    case '^':
        buffer_add(state->out, is_repeat(*state->at) ? "(?:\\A)" : "\\A");
        return true;
    case '$':
        buffer_add(state->out, is_repeat(*state->at) ? "(?:\\z)" : "\\z");
        return true;
    case '.':
        buffer_put(state->out, '.');
        return true;
    case '\\':
        if (!*state->at) {
            return FAIL(state->err, "it ends in a backslash");
        }
        literal(state->out, *state->at++);
        return true;
    default:
        literal(state->out, byte);
        return true;
    }
}

static bool repeated_atom(struct translation *state, bool *may_be_empty) {
    if (!atom(state, may_be_empty)) {
        return false;
    }
    if (is_repeat(*state->at)) {
        unsigned char repeat = *state->at++;
        if (*may_be_empty && repeat != '?') {
            return FAIL(state->err, "%c repeats something that may be empty", repeat);
        }
        *may_be_empty = repeat != '+';
        buffer_put(state->out, (char)repeat);
    }
    return true;
}

static bool alternatives(struct translation *state, bool *may_be_empty) {
    bool branch_may_be_empty = true;
    *may_be_empty = false;
    while (*state->at && *state->at != ')') {
        bool empty = false;
        if (*state->at == '|') {
            buffer_put(state->out, (char)*state->at++);
            *may_be_empty = *may_be_empty || branch_may_be_empty;
            branch_may_be_empty = true;
        } else if (repeated_atom(state, &empty)) {
            branch_may_be_empty = branch_may_be_empty && empty;
        } else {
            return false;
        }
    }
    *may_be_empty = *may_be_empty || branch_may_be_empty;
    return true;
}

bool regex_translate_cmake(const char *source, struct buffer *out, struct error *err) {
    struct translation state = {(const unsigned char *)source, out, err, 0};
    bool may_be_empty = false;
    return alternatives(&state, &may_be_empty) && (!*state.at || FAIL(err, "a ) was not opened"));
}

bool regex_cmake_is_literal(const char *source, struct buffer *out) {
    for (const char *at = source; *at; at++) {
        if (strchr("^$.[*+?()|", *at) || (*at == '\\' && !*++at)) {
            return false;
        }
        buffer_put(out, *at);
    }
    return *source;
}

void regex_quote(struct buffer *out, const char *text) {
    buffer_add_escaped(out, text, "^$.[]*+?(){}|\\");
}
