#include "measure/frameworks/framework.h"

#include "base/text.h"

/* Catch2 comes last, since nothing in its commands tells of it. */
const struct framework *const FRAMEWORKS[] = {&GOOGLETEST, &DOCTEST, &CATCH2, NULL};

const struct framework *framework_named(const char *name) {
    const struct framework *const *framework = FRAMEWORKS;
    while (*framework && !string_equal((*framework)->name, name)) {
        framework++;
    }
    return *framework;
}

struct case_command framework_recognise(struct arena *arena, string_list words,
                                        const char *test_name) {
    for (const struct framework *const *framework = FRAMEWORKS; *framework; framework++) {
        struct case_command command = {.framework = *framework, .words = words};
        if ((*framework)->recognise(arena, words, test_name, &command)) {
            return command;
        }
    }
    return (struct case_command){0};
}

double framework_read_seconds(struct slice output) {
    double seconds = -1;
    for (const struct framework *const *it = FRAMEWORKS; *it && seconds < 0; it++) {
        seconds = (*it)->read_seconds ? (*it)->read_seconds(output) : -1;
    }
    return seconds;
}

string_list framework_join(struct arena *arena, const struct case_command *const *commands,
                           size_t count, bool stops_early) {
    const struct framework *framework = commands[0]->framework;
    struct buffer selector = {0};
    for (size_t i = 0; i < count; i++) {
        const char *own = commands[i]->words.items[commands[i]->selector];
        buffer_add(&selector, i ? framework->separator : "");
        buffer_add(&selector, i ? own + strlen(framework->selector_prefix) : own);
    }
    string_list words = {0};
    strings_extend(arena, &words, commands[0]->words);
    words.items[commands[0]->selector] = buffer_finish(&selector, arena);
    strings_extend(arena, &words, strings_until_null(framework->batch_options));
    STRINGS_ADD(arena, &words, stops_early ? framework->stop_option : NULL);
    return words;
}

bool framework_find_selector(string_list words, const char *prefix, size_t *selector) {
    size_t found = 0;
    for (size_t i = 1; i < words.count; i++) {
        if (text_starts_with(words.items[i], prefix)) {
            *selector = i;
            found++;
        }
    }
    return found == 1;
}

bool framework_is_option(const char *word, string_list options) {
    size_t length = strcspn(word, "=");
    for (size_t i = 0; i < options.count; i++) {
        if (strlen(options.items[i]) == length && memcmp(options.items[i], word, length) == 0) {
            return true;
        }
    }
    return false;
}

const char *framework_unescape(struct arena *arena, const char *text, const char *escaped) {
    char *plain = arena_string(arena, text);
    char *end = plain;
    for (; *text; text++) {
        text += text[0] == '\\' && text[1] && (!escaped || strchr(escaped, text[1]));
        *end++ = *text;
    }
    *end = '\0';
    return plain;
}
