#include "drivers/bench/difference.h"

#include "base/path.h"
#include "base/shell.h"
#include "base/text.h"

enum {
    LONGEST_QUOTE = 120,
    WORDS_OF_CONTEXT = 2,
};

static const char PATH_ENDS[] = " \t\n:;,='\"";

static size_t root_length(const char *text, const char *root) {
    size_t length = root && root[1] && text_starts_with(text, root) ? strlen(root) : 0;
    return length && (text[length] == '/' || strchr(PATH_ENDS, text[length])) ? length : 0;
}

/** The suite's own folders become ".", and any other absolute path its last name. */
static const char *without_places(struct arena *arena, const struct suite *suite,
                                  const char *word) {
    struct buffer plain = {0};
    for (const char *at = word; *at;) {
        size_t folder = root_length(at, suite->folder);
        size_t source = root_length(at, suite->source);
        if (folder || source) {
            buffer_put(&plain, '.');
            at += folder > source ? folder : source;
        } else if (*at == '/' && (at == word || strchr(PATH_ENDS, at[-1]))) {
            size_t length = strcspn(at, PATH_ENDS);
            buffer_add(&plain, path_name(arena_copy(arena, at, length)));
            at += length;
        } else {
            buffer_put(&plain, *at++);
        }
    }
    return buffer_finish(&plain, arena);
}

static string_list words_of(struct arena *arena, const struct test *test, bool has_programs) {
    string_list words = {0};
    for (size_t i = 0; i < test->steps.count; i++) {
        const struct step *step = &test->steps.items[i];
        strings_extend(arena, &words, step->launcher);
        for (size_t j = !has_programs; j < step->command.count; j++) {
            LIST_PUSH(arena, &words, step->command.items[j]);
        }
        if (step->file) {
            STRINGS_ADD(arena, &words, step->file,
                        arena_copy(arena, step->content.data, step->content.length));
        }
        if (step->times > 1) {
            strings_format(arena, &words, "%u times", step->times);
        }
    }
    for (size_t i = 0; i < words.count; i++) {
        words.items[i] = without_places(arena, test->suite, words.items[i]);
    }
    return words;
}

static const char *quote_from(struct arena *arena, string_list words, size_t first) {
    string_list rest = {words.count ? words.items + first : NULL, words.count - first};
    struct slice line = text_repair(arena, slice_of(shell_line(arena, rest)));
    struct slice head = text_head(line, LONGEST_QUOTE);
    return arena_format(arena, "%s%.*s%s", first ? "... " : "", (int)head.length, head.data,
                        head.length < line.length ? " ..." : "");
}

static string_list variables_of(struct arena *arena, const struct test *test) {
    string_list entries = {0};
    for (size_t i = 0; i < test->steps.count; i++) {
        string_list own = environment_settle(arena, test->steps.items[i].environment);
        for (size_t j = 0; j < own.count; j++) {
            LIST_PUSH(arena, &entries, without_places(arena, test->suite, own.items[j]));
        }
    }
    return entries;
}

/* Only their names are told, since a value may be a secret. */
static string_list changed_variables(struct arena *arena, const struct test *const tests[SIDES]) {
    string_list entries[SIDES] = {variables_of(arena, tests[SIDE_OLD]),
                                  variables_of(arena, tests[SIDE_NEW])};
    string_list names = {0};
    for (enum side side = 0; side < SIDES; side++) {
        for (size_t i = 0; i < entries[side].count; i++) {
            const char *entry = entries[side].items[i];
            if (!strings_contain(entries[!side], entry)) {
                struct slice name = slice_of(arena_copy(arena, entry, strcspn(entry, "=")));
                LIST_PUSH(arena, &names, text_repair(arena, name).data);
            }
        }
    }
    strings_sort_unique(&names);
    return names;
}

const char *difference_describe(struct arena *arena, const struct test *const tests[SIDES],
                                bool programs_differ) {
    string_list old = words_of(arena, tests[SIDE_OLD], !programs_differ);
    string_list new = words_of(arena, tests[SIDE_NEW], !programs_differ);
    if (!strings_equal(old, new)) {
        size_t same = 0;
        while (same < old.count &&
               same < new.count &&string_equal(old.items[same], new.items[same])) {
            same++;
        }
        size_t first = same > WORDS_OF_CONTEXT ? same - WORDS_OF_CONTEXT : 0;
        return arena_format(arena, "its command has changed: OLD has `%s`, and NEW `%s`",
                            quote_from(arena, old, first), quote_from(arena, new, first));
    }
    string_list names = changed_variables(arena, tests);
    return names.count ? arena_format(arena, "its command's environment has changed: %s",
                                      strings_join(arena, names, ", "))
                       : NULL;
}
