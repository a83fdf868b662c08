#include "base/shell.h"

#include "base/escape.h"
#include "base/text.h"

#include <ctype.h>

/** Reads one word into `word`, and returns where it ends, or NULL if a quote stays open. */
static const char *read_word(const char *at, struct buffer *word) {
    char quote = 0;
    for (; *at && (quote || !text_is_blank(*at)); at++) {
        if (*at == quote) {
            quote = 0;
        } else if (!quote && (*at == '\'' || *at == '"')) {
            quote = *at;
        } else if (*at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\$`", at[1])))) {
            buffer_put(word, *++at);
        } else {
            buffer_put(word, *at);
        }
    }
    return quote ? NULL : at;
}

bool shell_split(struct arena *arena, const char *line, string_list *words, struct error *err) {
    for (const char *at = line; *at;) {
        if (text_is_blank(*at)) {
            at++;
            continue;
        }
        struct buffer word = {0};
        at = read_word(at, &word);
        LIST_PUSH(arena, words, buffer_finish(&word, arena));
        if (!at) {
            return FAIL(err, "a quote is not closed in: %s", line);
        }
    }
    return true;
}

struct slice shell_find_operator(const char *line) {
    struct buffer unused = {0};
    struct slice found = slice_of("");
    for (const char *at = line; at && *at && !found.length;) {
        const char *start = at;
        at = text_is_blank(*at) ? at + 1 : read_word(at, &unused);
        if (at && (strchr("|&;<>", *start) || (isdigit((unsigned char)*start) && start[1] == '>') ||
                   (at[-1] == ';' && at[-2] != '\\'))) {
            found = (struct slice){start, (size_t)(at - start)};
        }
    }
    buffer_destroy(&unused);
    return found;
}

bool shell_split_command(struct arena *arena, const char *line, string_list *words,
                         struct error *err) {
    struct slice sign = shell_find_operator(line);
    return shell_split(arena, line, words, err) &&
           (words->count || FAIL(err, "the command is empty")) &&
           (!sign.length ||
            FAIL(err,
                 "the command has `%.*s`, but no shell runs it; write sh -c \"COMMAND\", or quote "
                 "the word",
                 (int)sign.length, sign.data));
}

/** The length of the printable character that starts `text`, or 0. */
static size_t printable_length(struct slice text) {
    uint32_t character = 0;
    size_t length = text_decode(text, &character);
    return escape_is_unsafe(character) ? 0 : length;
}

static void quote_with_escapes(struct buffer *out, struct slice word) {
    buffer_add(out, "$'");
    while (word.length) {
        size_t length = printable_length(word);
        if (word.data[0] == '\n') {
            buffer_add(out, "\\n");
        } else if (!length) {
            buffer_format(out, "\\%03o", (unsigned char)word.data[0]);
        } else {
            buffer_add(out, word.data[0] == '\'' || word.data[0] == '\\' ? "\\" : "");
            buffer_append(out, word.data, length);
        }
        word = slice_from(word, length ? length : 1);
    }
    buffer_put(out, '\'');
}

void shell_quote(struct buffer *out, const char *word) {
    bool plain = word[0] != '\0';
    for (struct slice rest = slice_of(word); rest.length;) {
        size_t length = printable_length(rest);
        if (!length) {
            quote_with_escapes(out, slice_of(word));
            return;
        }
        plain = plain && (isalnum((unsigned char)rest.data[0]) || strchr("_-+=/.,:@%", *rest.data));
        rest = slice_from(rest, length);
    }
    buffer_add(out, plain ? "" : "'");
    for (; *word; word++) {
        buffer_append(out, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    }
    buffer_add(out, plain ? "" : "'");
}

void shell_quote_all(struct buffer *out, string_list words) {
    for (size_t i = 0; i < words.count; i++) {
        buffer_add(out, out->length ? " " : "");
        shell_quote(out, words.items[i]);
    }
}

const char *shell_line(struct arena *arena, string_list words) {
    struct buffer line = {0};
    shell_quote_all(&line, words);
    return buffer_finish(&line, arena);
}
