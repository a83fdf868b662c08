#include "suites/project/setting_table.h"

#include "base/number.h"
#include "base/regex.h"
#include "os/path_lookup.h"

#include <limits.h>
#include <strings.h>

static const char *const GROUPS[] = {"Experimental", "Nightly", "Continuous", NULL};

#define AT(member) offsetof(struct build_settings, member)

static const struct setting table[] = {
    {"build_dir", AT(folder), SETTING_PATH, true, NULL},
    {"build_type", AT(type), SETTING_TEXT, false, NULL},
    {"generator", AT(generator), SETTING_TEXT, false, NULL},
    {"preset", AT(preset), SETTING_TEXT, false, NULL},
    {"jobs", AT(jobs), SETTING_COUNT, true, NULL},
    {"coverage", AT(coverage), SETTING_FLAG, false, NULL},
    {"coverage_exclude", AT(coverage_exclude), SETTING_PATTERNS, false, NULL},
    {"sanitizer", AT(instruments.sanitizer), SETTING_TEXT, false, NULL},
    {"memcheck", AT(instruments.memcheck), SETTING_TEXT, false, INSTRUMENT_MEMCHECKS},
    {"profile", AT(instruments.profile), SETTING_TEXT, false, INSTRUMENT_PROFILES},
    {"clang_tidy", AT(clang_tidy), SETTING_FLAG, false, NULL},
    {"lto", AT(lto), SETTING_FLAG, false, NULL},
    {"max_errors", AT(most_errors), SETTING_COUNT, false, NULL},
    {"max_warnings", AT(most_warnings), SETTING_COUNT, false, NULL},
    {"generate", AT(generate), SETTING_FLAG, true, NULL},
    {"build_name", AT(name), SETTING_TEXT, true, NULL},
    {"site", AT(site), SETTING_TEXT, true, NULL},
    {"group", AT(group), SETTING_TEXT, false, GROUPS},
    {"cdash", AT(cdash), SETTING_TEXT, true, NULL},
    {"nightly_start", AT(nightly_start), SETTING_TEXT, false, NULL},
    {"token_file", AT(token_file), SETTING_PATH, true, NULL},
    {"max_passed_output", AT(most_passed_output), SETTING_SIZE, false, NULL},
};

setting_list setting_table(void) {
    return (setting_list){table, COUNT_OF(table)};
}

const struct setting *setting_find(const char *name) {
    return ROW_NAMED(table, name);
}

static const char *text_of_number(struct arena *arena, uint64_t number) {
    return number ? arena_format(arena, "%ju", (uintmax_t)number) : NULL;
}

string_list setting_get(const struct setting *setting, const struct build_settings *settings,
                        struct arena *arena) {
    const void *field = (const char *)settings + setting->offset;
    string_list words = {0};
    const char *word = NULL;
    switch (setting->kind) {
    case SETTING_FLAG:
        word = *(const bool *)field ? "true" : NULL;
        break;
    case SETTING_COUNT:
        word = text_of_number(arena, *(const unsigned *)field);
        break;
    case SETTING_SIZE:
        word = text_of_number(arena, *(const uint64_t *)field);
        break;
    case SETTING_PATTERNS:
        strings_extend(arena, &words, *(const string_list *)field);
        break;
    default:
        word = *(const char *const *)field;
    }
    STRINGS_ADD(arena, &words, word);
    return words;
}

static bool choose(const char *const *choices, struct arena *arena, const char **word,
                   struct error *err) {
    string_list known = strings_until_null(choices);
    for (size_t i = 0; i < known.count; i++) {
        if (strcasecmp(*word, known.items[i]) == 0) {
            *word = known.items[i];
            return true;
        }
    }
    return FAIL(err, "\"%.80s\" is not one of %s", *word, strings_join(arena, known, ", "));
}

static bool set_patterns(string_list *field, string_list words, struct error *err) {
    for (size_t i = 0; i < words.count; i++) {
        if (!regex_check(words.items[i], REGEX_CMAKE, err)) {
            return false;
        }
    }
    *field = words;
    return true;
}

static bool set_count(unsigned *field, const char *word, struct error *err) {
    uint64_t count = 0;
    if (word && (!number_parse_whole(word, INT_MAX, &count) || !count)) {
        return FAIL(err, "\"%.80s\" is not a whole number from 1 up", word);
    }
    *field = (unsigned)count;
    return true;
}

bool setting_set(const struct setting *setting, struct build_settings *settings,
                 struct arena *arena, string_list words, const char *folder, struct error *err) {
    void *field = (char *)settings + setting->offset;
    const char *word = words.count && words.items[0][0] ? words.items[0] : NULL;
    if (word && setting->offset == AT(instruments.sanitizer)) {
        settings->instruments.sanitizer = NULL;
        return instruments_add_sanitizers(arena, field, strings_join(arena, words, ","), err);
    }
    if (word && setting->choices && !choose(setting->choices, arena, &word, err)) {
        return false;
    }
    switch (setting->kind) {
    case SETTING_FLAG:
        *(bool *)field = word != NULL;
        return true;
    case SETTING_COUNT:
        return set_count(field, word, err);
    case SETTING_SIZE:
        return number_parse_size(word ? word : "0", field) ||
               FAIL(err, "\"%.80s\" is not a size, such as 10240 or 1MB", word ? word : "");
    case SETTING_PATTERNS:
        return set_patterns(field, words, err);
    case SETTING_PATH:
        *(const char **)field = word ? path_absolute(arena, path_join(arena, folder, word)) : NULL;
        return true;
    default:
        *(const char **)field = word;
        return true;
    }
}
