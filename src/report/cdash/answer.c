#include "report/cdash/answer.h"

#include "base/memory.h"
#include "base/text.h"

#include <jansson.h>
#include <stdlib.h>

/** Takes the character that starts `text`, which may be spelled as an entity. */
static char take_character(struct slice *text) {
    static const char *const entities[] = {"&lt;<", "&gt;>", "&amp;&", "&quot;\"", "&apos;'"};
    for (size_t i = 0; i < COUNT_OF(entities); i++) {
        size_t length = strlen(entities[i]) - 1;
        if (text->length >= length && memcmp(text->data, entities[i], length) == 0) {
            *text = slice_from(*text, length);
            return entities[i][length];
        }
    }
    struct slice rest = *text;
    if (slice_take(&rest, "&#")) {
        char *end = NULL;
        int base = slice_take(&rest, "x") ? 16 : 10;
        long code = strtol(rest.data, &end, base);
        if (code > 0 && code < 128 && end < rest.data + rest.length && *end == ';') {
            *text = slice_from(rest, (size_t)(end + 1 - rest.data));
            return (char)code;
        }
    }
    char character = text->data[0];
    *text = slice_from(*text, 1);
    return character;
}

/** `text`, which lies in a C string, on one line and without entities; NULL if it is blank. */
static const char *plain(struct arena *arena, struct slice text) {
    struct buffer out = {0};
    for (text = text_trim(text); text.length;) {
        char character = take_character(&text);
        if (!text_is_blank(character)) {
            buffer_put(&out, character);
        } else if (out.length && out.data[out.length - 1] != ' ') {
            buffer_put(&out, ' ');
        }
    }
    const char *line = buffer_finish(&out, arena);
    return *line ? line : NULL;
}

static const char *element(struct arena *arena, const char *body, const char *name) {
    const char *open = arena_format(arena, "<%s>", name);
    const char *start = strcasestr(body, open);
    const char *end = start ? strcasestr(start, arena_format(arena, "</%s", name)) : NULL;
    if (!end) {
        return NULL;
    }
    start += strlen(open);
    return plain(arena, (struct slice){start, (size_t)(end - start)});
}

static const char *description(struct arena *arena, const char *body) {
    json_t *root = json_loads(body, 0, NULL);
    const char *text = json_string_value(json_object_get(root, "description"));
    text = text ? text : json_string_value(json_object_get(root, "message"));
    text = text ? plain(arena, slice_of(text)) : NULL;
    json_decref(root);
    return text;
}

struct cdash_answer cdash_read_answer(struct arena *arena, const char *body) {
    struct cdash_answer answer = {0};
    /* PHP's warnings may come before CDash's reply, but not a page's markup. */
    const char *root = strstr(body, "<cdash");
    answer.is_page = strcasestr(body, "<html") || strcasestr(body, "<!doctype html") ||
                     strcasestr(body, "<body") || strcasestr(body, "<form");
    answer.is_cdash = root && !answer.is_page && strstr(root, "</cdash>");
    if (answer.is_cdash) {
        answer.status = element(arena, root, "status");
        answer.message = element(arena, root, "message");
        const char *id = element(arena, root, "buildId");
        answer.build_id = id && strlen(id) < 20 && !id[strspn(id, "0123456789")] ? id : NULL;
    } else if (answer.is_page) {
        answer.message = element(arena, body, "title");
    } else {
        answer.message = description(arena, body);
        answer.message = answer.message ? answer.message : plain(arena, slice_of(body));
    }
    return answer;
}
