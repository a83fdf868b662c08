#include "model/value.h"

#include "base/regex.h"
#include "base/text.h"

#include <strings.h>

bool value_check(const struct value_pattern *value, struct error *err) {
    if (!value->name[0]) {
        return FAIL(err, "the measurement has no name");
    }
    if (!text_is_utf8(slice_of(value->name)) ||
        (value->unit && !text_is_utf8(slice_of(value->unit)))) {
        return FAIL(err, "the name and the unit of a measurement must be UTF-8");
    }
    if (value->better && !strings_contain(STRINGS(BETTER_HIGHER, BETTER_LOWER), value->better)) {
        return FAIL(err, "the better direction is \"higher\" or \"lower\", not \"%.80s\"",
                    value->better);
    }
    struct regex *regex = regex_compile(value->source, REGEX_PYTHON, err);
    bool ok = regex && (regex_group_count(regex) ||
                        FAIL(err,
                             "the pattern \"%.200s\" has no group; put parentheses around the "
                             "figure, as in rate: ([0-9.]+)",
                             value->source));
    regex_free(regex);
    return ok;
}

const char *value_cut_direction(char *name) {
    char *colon = strrchr(name, ':');
    const char *better = !colon                                      ? NULL
                         : strcasecmp(colon + 1, BETTER_HIGHER) == 0 ? BETTER_HIGHER
                         : strcasecmp(colon + 1, BETTER_LOWER) == 0  ? BETTER_LOWER
                                                                     : NULL;
    if (better) {
        *colon = '\0';
    }
    return better;
}

bool value_parse(struct arena *arena, const char *text, struct value_pattern *value,
                 struct error *err) {
    size_t length = strcspn(text, "=");
    if (!text[length]) {
        return FAIL(err, "\"%.200s\" is not NAME=REGEX, nor NAME[UNIT]:higher=REGEX", text);
    }
    char *name = arena_copy(arena, text, length);
    *value = (struct value_pattern){.source = text + length + 1};
    value->better = value_cut_direction(name);
    char *bracket = strrchr(name, '[');
    if (bracket && text_ends_with(name, "]")) {
        value->unit = bracket[2] ? arena_copy(arena, bracket + 1, strlen(bracket) - 2) : NULL;
        *bracket = '\0';
    }
    struct slice trimmed = text_trim(slice_of(name));
    value->name = arena_copy(arena, trimmed.data, trimmed.length);
    return value_check(value, err);
}

const struct value_pattern *values_find(value_patterns values, const char *name) {
    for (size_t i = values.count; i-- > 0;) {
        if (strcmp(values.items[i].name, name) == 0) {
            return &values.items[i];
        }
    }
    return NULL;
}
