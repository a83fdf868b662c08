#include "plan/tags.h"

#include "base/text.h"

#include <strings.h>

enum {
    MOST_DEPTH = 100
};

/** One walk over the tokens both checks the grammar and gives the value. */
struct walk {
    const struct tags_token *next;
    string_list labels;
    unsigned depth;
    const char *expected; /**< Set at the first token that does not fit, where `next` then stays. */
};

static struct tags_token read_word(struct arena *arena, const char **at) {
    static const char *const operators[] = {
        [TAGS_NOT] = "not", [TAGS_AND] = "and", [TAGS_OR] = "or"};
    struct buffer word = {0};
    for (; **at && !text_is_blank(**at) && !strchr("(),", **at); ++*at) {
        *at += **at == '\\' && (*at)[1];
        buffer_put(&word, **at);
    }
    struct tags_token token = {TAGS_TAG, buffer_finish(&word, arena)};
    for (enum tags_token_kind kind = TAGS_NOT; kind < COUNT_OF(operators); kind++) {
        token.kind = strcasecmp(token.text, operators[kind]) == 0 ? kind : token.kind;
    }
    return token;
}

static tags_expression read_tokens(struct arena *arena, const char *at) {
    static const char marks[] = "-~,()";
    static const enum tags_token_kind kinds[] = {TAGS_NOT, TAGS_NOT, TAGS_COMMA, TAGS_OPEN,
                                                 TAGS_CLOSE};
    tags_expression tokens = {0};
    while (*at) {
        const char *mark = strchr(marks, *at);
        if (text_is_blank(*at)) {
            at++;
        } else if (mark) {
            LIST_PUSH(arena, &tokens,
                      (struct tags_token){kinds[mark - marks], arena_copy(arena, at++, 1)});
        } else {
            LIST_PUSH(arena, &tokens, read_word(arena, &at));
        }
    }
    LIST_PUSH(arena, &tokens, (struct tags_token){TAGS_END, NULL});
    return tokens;
}

static bool take(struct walk *walk, enum tags_token_kind kind) {
    bool fits = !walk->expected && walk->next->kind == kind;
    walk->next += fits;
    return fits;
}

static void expect(struct walk *walk, const char *what) {
    walk->expected = walk->expected ? walk->expected : what;
}

static const char *without_at(const char *tag) {
    return tag + (tag[0] == '@');
}

static bool has_tag(string_list labels, const char *tag) {
    for (size_t i = 0; i < labels.count; i++) {
        if (strcmp(without_at(labels.items[i]), without_at(tag)) == 0) {
            return true;
        }
    }
    return false;
}

static bool walk_or(struct walk *walk);

static bool walk_operand(struct walk *walk) {
    bool negated = false;
    while (take(walk, TAGS_NOT)) {
        negated = !negated;
    }
    const char *text = walk->next->text;
    if (text && without_at(text)[0] && take(walk, TAGS_TAG)) {
        return has_tag(walk->labels, text) != negated;
    }
    if (walk->depth == MOST_DEPTH || !take(walk, TAGS_OPEN)) {
        expect(walk, walk->depth == MOST_DEPTH ? "a tag within 100 parentheses" : "a tag");
        return false;
    }
    walk->depth++;
    bool value = walk_or(walk);
    walk->depth--;
    if (!take(walk, TAGS_CLOSE)) {
        expect(walk, "\"and\", \"or\" or \")\"");
    }
    return value != negated;
}

static bool walk_commas(struct walk *walk) {
    bool value = walk_operand(walk);
    while (take(walk, TAGS_COMMA)) {
        value = walk_operand(walk) || value;
    }
    return value;
}

static bool walk_and(struct walk *walk) {
    bool value = walk_commas(walk);
    while (take(walk, TAGS_AND)) {
        value = walk_commas(walk) && value;
    }
    return value;
}

static bool walk_or(struct walk *walk) {
    bool value = walk_and(walk);
    while (take(walk, TAGS_OR)) {
        value = walk_and(walk) || value;
    }
    return value;
}

static bool walk_all(struct walk *walk) {
    bool value = walk->next->kind == TAGS_END || walk_or(walk);
    if (walk->next->kind != TAGS_END) {
        expect(walk, "\"and\" or \"or\"");
    }
    return value;
}

bool tags_parse(struct arena *arena, const char *source, tags_expression *expression,
                struct error *err) {
    *expression = read_tokens(arena, source);
    struct walk walk = {.next = expression->items};
    walk_all(&walk);
    const char *found = walk.next->text;
    return !walk.expected ||
           FAIL(err,
                "the tag expression '%.200s' needs %s %s%.80s%s; write one such as "
                "'@gpu and not (@slow or @wip)'",
                source, walk.expected, found ? "before \"" : "at its end", found ? found : "",
                found ? "\"" : "");
}

bool tags_match(tags_expression expression, string_list labels) {
    return walk_all(&(struct walk){.next = expression.items, .labels = labels});
}
