/* Tag expressions: Cucumber's `@gpu and not (@slow or @wip)`, and behave's older `gpu,cpu`,
 * `-slow` and `~@slow`. A tag is a label, with or without an @ in front. The selection matches
 * them, for --tags. */
#pragma once

#include "base/error.h"
#include "base/list.h"

enum tags_token_kind {
    TAGS_END,
    TAGS_TAG,
    TAGS_NOT,
    TAGS_AND,
    TAGS_OR,
    TAGS_COMMA,
    TAGS_OPEN,
    TAGS_CLOSE,
};

struct tags_token {
    enum tags_token_kind kind;
    const char *text;
};

typedef LIST(struct tags_token) tags_expression;

/** The expression lives in `arena`. An empty one holds for everything. */
bool tags_parse(struct arena *arena, const char *source, tags_expression *expression,
                struct error *err);

bool tags_match(tags_expression expression, string_list labels);
