#include "report/cdash/answer.h"

#include "base/memory.h"
#include "base/text.h"
#include "measure/usage/printed.h"

#include <expat.h>
#include <jansson.h>
#include <strings.h>

/** CDash's XML while expat reads it. */
struct document {
    struct arena *arena;
    struct cdash_answer answer;
    size_t depth;
    struct buffer text; /**< Of the root's child that is open. */
};

/** `text` on one line; NULL if it is blank. */
static const char *one_line(struct arena *arena, struct slice text) {
    struct buffer out = {0};
    for (text = text_trim(text); text.length; text = slice_from(text, 1)) {
        if (!text_is_blank(text.data[0])) {
            buffer_put(&out, text.data[0]);
        } else if (out.length && out.data[out.length - 1] != ' ') {
            buffer_put(&out, ' ');
        }
    }
    return out.length ? buffer_finish(&out, arena) : NULL;
}

static void start_element(void *context, const char *name, const char **attributes) {
    (void)name;
    (void)attributes;
    struct document *document = context;
    if (++document->depth == 2) {
        document->text.length = 0;
    }
}

static void add_text(void *context, const char *text, int length) {
    buffer_append(&((struct document *)context)->text, text, (size_t)length);
}

static void end_element(void *context, const char *name) {
    struct document *document = context;
    struct cdash_answer *answer = &document->answer;
    const char **member = strcasecmp(name, "status") == 0    ? &answer->status
                          : strcasecmp(name, "message") == 0 ? &answer->message
                          : strcasecmp(name, "buildId") == 0 ? &answer->build_id
                                                             : NULL;
    if (--document->depth == 0) {
        answer->is_cdash = strcmp(name, "cdash") == 0;
    } else if (document->depth == 1 && member && !*member) {
        *member = one_line(document->arena, buffer_slice(&document->text));
    }
}

/** Reads the element that starts `root`. Whatever follows it does not matter. */
static struct cdash_answer read_xml(struct arena *arena, const char *root) {
    struct document document = {.arena = arena};
    struct slice text = text_repair(arena, slice_of(root));
    XML_Parser parser = memory_require(XML_ParserCreate("UTF-8"));
    XML_SetUserData(parser, &document);
    XML_SetElementHandler(parser, start_element, end_element);
    XML_SetCharacterDataHandler(parser, add_text);
    XML_Parse(parser, text.data, (int)text.length, true);
    XML_ParserFree(parser);
    buffer_destroy(&document.text);
    const char *id = document.answer.build_id;
    document.answer.build_id = id && strlen(id) < 20 && !id[strspn(id, "0123456789")] ? id : NULL;
    return document.answer;
}

/* For what is not XML. Its references are resolved, so that a secret spelled with them is found. */
static const char *plain(struct arena *arena, struct slice text) {
    return one_line(arena, slice_of(printed_text(arena, text)));
}

static const char *page_title(struct arena *arena, const char *page) {
    const char *start = strcasestr(page, "<title>");
    const char *end = start ? strcasestr(start += strlen("<title>"), "</title") : NULL;
    return end ? plain(arena, (struct slice){start, (size_t)(end - start)}) : NULL;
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
    if (strcasestr(body, "<html") || strcasestr(body, "<!doctype html") ||
        strcasestr(body, "<body") || strcasestr(body, "<form")) {
        return (struct cdash_answer){.is_page = true, .message = page_title(arena, body)};
    }
    /* PHP's warnings may come before CDash's reply. */
    const char *root = strstr(body, "<cdash");
    struct cdash_answer answer = read_xml(arena, root ? root : "");
    if (answer.is_cdash) {
        return answer;
    }
    const char *message = description(arena, body);
    return (struct cdash_answer){.message = message ? message : plain(arena, slice_of(body))};
}
