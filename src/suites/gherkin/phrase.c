#include "suites/gherkin/phrase.h"

#include "base/regex_dialects.h"
#include "base/text.h"

static const struct {
    const char *name;
    enum phrase_kind kind;
    const char *regex;
} PARAMETERS[] = {
    {"{int}", PHRASE_INT, "([-+]?[0-9]+)"},
    {"{float}", PHRASE_FLOAT, "([-+]?(?:[0-9]+(?:\\.[0-9]*)?|\\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"},
    {"{word}", PHRASE_TEXT, "(\\S+)"},
    {"{string}", PHRASE_QUOTED,
     "(\"[^\"\\\\]*(?:\\\\.[^\"\\\\]*)*\"|'[^'\\\\]*(?:\\\\.[^'\\\\]*)*')"},
    {"{}", PHRASE_TEXT, "(.*)"},
};

struct translation {
    struct arena *arena;
    struct phrase *phrase;
    struct slice rest;
    struct buffer regex;
    struct buffer word; /**< Since the last blank or parameter: what a slash makes choices of. */
    size_t choice;      /**< Where the word's last choice starts. */
    struct error *err;
};

static void add_literal(struct translation *state) {
    bool escaped = state->rest.data[0] == '\\' && state->rest.length > 1;
    regex_quote(&state->word, (char[]){state->rest.data[escaped], '\0'});
    state->rest = slice_from(state->rest, 1 + escaped);
}

static bool check_choice(struct translation *state) {
    return state->word.length > state->choice ||
           FAIL(state->err, "a / needs text on both sides; for a slash itself, write \\/");
}

static bool end_word(struct translation *state) {
    bool ok = !state->choice || check_choice(state);
    buffer_format(&state->regex, state->choice ? "(?:%s)" : "%s", buffer_string(&state->word));
    state->word.length = state->choice = 0;
    return ok;
}

static bool add_parameter(struct translation *state) {
    for (size_t i = 0; i < COUNT_OF(PARAMETERS); i++) {
        if (slice_take(&state->rest, PARAMETERS[i].name)) {
            buffer_add(&state->regex, PARAMETERS[i].regex);
            LIST_PUSH(state->arena, &state->phrase->kinds, PARAMETERS[i].kind);
            return true;
        }
    }
    return FAIL(state->err, "%.*s is none of {int}, {float}, {word}, {string} and {}",
                (int)strcspn(state->rest.data, "} ") + 1, state->rest.data);
}

static bool add_optional(struct translation *state) {
    buffer_add(&state->word, "(?:");
    while (state->rest.length && !strchr("(){", state->rest.data[0])) {
        add_literal(state);
    }
    buffer_add(&state->word, ")?");
    return slice_take(&state->rest, ")") ||
           FAIL(state->err, "a ( starts optional text, which holds no ( or { and ends with ); "
                            "a regular expression starts with ^");
}

static bool translate_next(struct translation *state) {
    if (slice_take(&state->rest, " ")) {
        bool ok = end_word(state);
        buffer_put(&state->regex, ' ');
        return ok;
    }
    if (state->rest.data[0] == '{') {
        return end_word(state) && add_parameter(state);
    }
    if (slice_take(&state->rest, "(")) {
        return add_optional(state);
    }
    if (slice_take(&state->rest, "/")) {
        bool ok = check_choice(state);
        buffer_put(&state->word, '|');
        state->choice = state->word.length;
        return ok;
    }
    add_literal(state);
    return true;
}

bool phrase_compile(struct arena *arena, const char *source, struct phrase *phrase,
                    struct error *err) {
    *phrase = (struct phrase){0};
    if (source[0] == '^' || text_ends_with(source, "$")) {
        phrase->regex = regex_compile(source, REGEX_PYTHON, err);
        return phrase->regex != NULL;
    }
    struct translation state = {arena, phrase, slice_of(source), .err = err};
    bool ok = true;
    while (ok && state.rest.length) {
        ok = translate_next(&state);
    }
    if ((ok && end_word(&state)) || FAIL_AT(err, "bad expression \"%.200s\"", source)) {
        phrase->regex = regex_compile(buffer_string(&state.regex), REGEX_PYTHON, err);
    }
    buffer_destroy(&state.regex);
    buffer_destroy(&state.word);
    return phrase->regex != NULL;
}

/* As in Cucumber, a backslash stays unless it is before a quote, so patterns need no doubling. */
static const char *unquote(struct arena *arena, const char *quoted) {
    struct buffer text = {0};
    for (const char *at = quoted + 1; at[1]; at++) {
        at += at[0] == '\\' && at[1] == quoted[0] && at[2];
        buffer_put(&text, *at);
    }
    return buffer_finish(&text, arena);
}

enum regex_answer phrase_match(const struct phrase *phrase, struct arena *arena, const char *text,
                               phrase_values *values) {
    string_list groups = {0};
    enum regex_answer answer = regex_match_whole(phrase->regex, arena, slice_of(text), &groups);
    *values = (phrase_values){0};
    for (size_t i = 0; i < groups.count; i++) {
        enum phrase_kind kind = i < phrase->kinds.count ? phrase->kinds.items[i] : PHRASE_TEXT;
        const char *group = groups.items[i];
        LIST_PUSH(
            arena, values,
            (struct phrase_value){kind, kind == PHRASE_QUOTED ? unquote(arena, group) : group});
    }
    return answer;
}

void phrase_destroy(struct phrase *phrase) {
    regex_free(phrase->regex);
    phrase->regex = NULL;
}

/** The length of the quoted string that starts `text`, or 0. */
static size_t quoted_length(const char *text) {
    for (size_t i = 1; text[i]; i += text[i] == '\\' && text[i + 1] ? 2 : 1) {
        if (text[i] == '"') {
            return i + 1;
        }
    }
    return 0;
}

/** The length of the number that starts `text` and is a word of its own, or 0. */
static size_t number_length(const char *text, const char **type) {
    static const char digits[] = "0123456789";
    size_t sign = text[0] == '-';
    size_t whole = strspn(text + sign, digits);
    size_t length = sign + whole;
    size_t fraction = whole && text[length] == '.' ? strspn(text + length + 1, digits) : 0;
    length += fraction ? fraction + 1 : 0;
    *type = fraction ? "float" : "int";
    return whole && (!text[length] || strchr(" ,%", text[length])) ? length : 0;
}

string_list phrase_propose(struct arena *arena, const char *text, struct buffer *expression) {
    string_list types = {0};
    bool quotes_close = true;
    for (const char *at = text; *at;) {
        const char *type = "string";
        size_t length = 0;
        if (*at == '"' && quotes_close) {
            length = quoted_length(at);
            quotes_close = length > 0;
        } else if (at == text || at[-1] == ' ') {
            length = number_length(at, &type);
        }
        if (length) {
            buffer_format(expression, "{%s}", type);
            LIST_PUSH(arena, &types, type);
            at += length;
        } else {
            /* A $ at the end would make it a regular expression; nothing, optionally, prevents it.
             */
            buffer_format(expression, "%s%c%s",
                          strchr("\\({/", *at) || (at == text && *at == '^') ? "\\" : "", *at,
                          *at == '$' && !at[1] ? "()" : "");
            at++;
        }
    }
    return types;
}
