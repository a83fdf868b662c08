#include "suites/ctest/support.h"

#include "base/suggest.h"
#include "base/text.h"

#include <fnmatch.h>
#include <unistd.h>

string_list ctest_row_names(struct arena *arena, const struct ctest_row *row) {
    return strings_split(arena, row->names, " ");
}

static bool has_word(const char *words, const char *name, const char *before) {
    size_t skipped = strlen(before);
    for (size_t length; (length = strcspn(words, " ")); words += length + (words[length] != 0)) {
        if (length == skipped + strlen(name) && strncmp(words, before, skipped) == 0 &&
            strncmp(words + skipped, name, length - skipped) == 0) {
            return true;
        }
    }
    return false;
}

static const struct ctest_row *find_row(enum ctest_kind kind, const char *name,
                                        const char *before) {
    const struct ctest_row *row = CTEST_SUPPORT[kind].rows;
    while (row->names && !has_word(row->names, name, before)) {
        row++;
    }
    return row->names ? row : NULL;
}

const struct ctest_row *ctest_support_find(enum ctest_kind kind, const char *name) {
    const struct ctest_row *row = find_row(kind, name, "");
    const char *field = kind == CTEST_PRESET ? strchr(name, '.') : NULL;
    return row || !field ? row : find_row(kind, field, "*");
}

static const char *explain_unknown(struct arena *arena, enum ctest_kind kind, const char *name) {
    struct suggestion suggestion = {.typed = name};
    for (const struct ctest_row *row = CTEST_SUPPORT[kind].rows; row->names; row++) {
        string_list names = ctest_row_names(arena, row);
        for (size_t i = 0; i < names.count; i++) {
            suggest_offer(&suggestion, names.items[i]);
        }
    }
    return arena_format(arena, "tare does not know it%s", suggest_hint(arena, &suggestion, ""));
}

void ctest_support_note(struct arena *arena, ignored_list *ignored, enum ctest_kind kind,
                        const char *name, const char *place) {
    const struct ctest_row *row = ctest_support_find(kind, name);
    if (row && row->support == CTEST_UNSUPPORTED) {
        ignored_add(arena, ignored, name, place, row->remark);
    } else if (!row && ignored_add(arena, ignored, name, place, "")) {
        ignored->items[ignored->count - 1].reason = explain_unknown(arena, kind, name);
    }
}

bool ctest_support_matters(enum ctest_kind kind, const char *name, const char *value,
                           unsigned work) {
    if (!value[0] || text_ends_with(value, "-NOTFOUND")) {
        return false;
    }
    const struct ctest_row *row = ctest_support_find(kind, name);
    return !row || ((!row->work || row->work & work) &&
                    (!row->usual || fnmatch(row->usual, value, FNM_EXTMATCH | FNM_CASEFOLD) != 0));
}

void ctest_support_note_environment(struct arena *arena, bool as_ctest, ignored_list *ignored) {
    for (char **entry = environ; *entry; entry++) {
        size_t length = strcspn(*entry, "=");
        /* A test that ctest or tare started has its resources in CTEST_RESOURCE_GROUP_*. */
        if (strncmp(*entry, "CTEST_", strlen("CTEST_")) != 0 || !(*entry)[length] ||
            strncmp(*entry, "CTEST_RESOURCE_GROUP_", strlen("CTEST_RESOURCE_GROUP_")) == 0) {
            continue;
        }
        const char *name = arena_copy(arena, *entry, length);
        if (as_ctest && strcmp(name, "CTEST_NO_TESTS_ACTION") == 0) {
            continue;
        }
        if (ctest_support_matters(CTEST_ENVIRONMENT, name, *entry + length + 1, CTEST_TESTING)) {
            ctest_support_note(arena, ignored, CTEST_ENVIRONMENT, name, "the environment");
        }
    }
}
