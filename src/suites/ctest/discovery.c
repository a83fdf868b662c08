#include "suites/ctest/discovery.h"

#include "base/text.h"
#include "os/path_lookup.h"
#include "os/regex_search.h"
#include "process/pool/ask.h"
#include "suites/ctest/cmake_syntax.h"
#include "suites/ctest/tree.h"

#include <stdlib.h>

enum {
    USUAL_TIMEOUT = 5,
    LARGEST_LISTING = 256 << 20,
    LARGEST_EXPANSION = 1 << 30,
    COST_OF_WORD = 64,
};

enum keyword {
    COMMAND,
    DISCOVERY_ARGS,
    DISCOVERY_MATCH,
    TEST_NAME,
    TEST_ARGS,
    DISCOVERY_PROPERTIES,
    TEST_PROPERTIES,
    TEST_LIST,
    KEYWORDS,
};

static const struct {
    const char *name;
    bool is_needed;
    bool takes_one;
    bool takes_pairs;
} keywords[KEYWORDS] = {
    [COMMAND] = {"COMMAND", .is_needed = true},
    [DISCOVERY_ARGS] = {.name = "DISCOVERY_ARGS"},
    [DISCOVERY_MATCH] = {"DISCOVERY_MATCH", .is_needed = true, .takes_one = true},
    [TEST_NAME] = {"TEST_NAME", .is_needed = true, .takes_one = true},
    [TEST_ARGS] = {.name = "TEST_ARGS"},
    [DISCOVERY_PROPERTIES] = {"DISCOVERY_PROPERTIES", .takes_pairs = true},
    [TEST_PROPERTIES] = {"TEST_PROPERTIES", .takes_pairs = true},
    [TEST_LIST] = {"TEST_LIST", .takes_one = true},
};

struct discovery {
    const struct ctest_script *script;
    const struct ctest_call *call;
    struct arena *arena;
    string_list words[KEYWORDS];
    struct arena scratch; /**< Emptied after each line, with `groups`. */
    string_list groups;
    size_t spent;        /**< Bytes that the lines have become. */
    struct buffer names; /**< As a CMake list. */
    size_t found;
    struct error *err;
};

static enum keyword find_keyword(const char *word) {
    enum keyword keyword = 0;
    while (keyword < KEYWORDS && strcmp(word, keywords[keyword].name) != 0) {
        keyword++;
    }
    return keyword;
}

static bool parse(struct discovery *discovery) {
    string_list arguments = discovery->call->arguments;
    string_list *words = discovery->words;
    enum keyword open = KEYWORDS;
    for (size_t i = 0; i < arguments.count; i++) {
        enum keyword keyword = find_keyword(arguments.items[i]);
        if (keyword < KEYWORDS) {
            open = keyword;
        } else if (open == KEYWORDS || (keywords[open].takes_one && words[open].count)) {
            return FAIL(discovery->err, "the argument \"%.80s\" is not known", arguments.items[i]);
        } else {
            LIST_PUSH(discovery->arena, &words[open], arguments.items[i]);
        }
    }
    for (enum keyword keyword = 0; keyword < KEYWORDS; keyword++) {
        if (keywords[keyword].is_needed && !words[keyword].count) {
            return FAIL(discovery->err, "%s is missing", keywords[keyword].name);
        }
        if (keywords[keyword].takes_pairs && words[keyword].count % 2) {
            return FAIL(discovery->err, "%s must be pairs of a name and a value",
                        keywords[keyword].name);
        }
    }
    return true;
}

/* ctest knows four properties of the listing program, and passes over any other. */
static bool ask_for_listing(struct discovery *discovery, struct buffer *listing) {
    struct arena *arena = discovery->arena;
    struct question question = {.step.folder = discovery->call->folder,
                                .timeout = USUAL_TIMEOUT,
                                .most_output = LARGEST_LISTING,
                                .explains = true};
    struct step *step = &question.step;
    strings_extend(arena, &step->command, discovery->words[COMMAND]);
    strings_extend(arena, &step->command, discovery->words[DISCOVERY_ARGS]);
    strings_extend(arena, &step->environment, *discovery->script->environment);
    string_list pairs = discovery->words[DISCOVERY_PROPERTIES];
    string_list modifications = {0};
    for (size_t i = 0; i < pairs.count; i += 2) {
        const char *value = pairs.items[i + 1];
        if (strcmp(pairs.items[i], "ENVIRONMENT") == 0) {
            cmake_split_list(arena, value, &step->environment);
        } else if (strcmp(pairs.items[i], "ENVIRONMENT_MODIFICATION") == 0) {
            cmake_split_list(arena, value, &modifications);
        } else if (strcmp(pairs.items[i], "TIMEOUT") == 0) {
            double seconds = strtod(value, NULL);
            question.timeout = seconds > 0 && seconds < 1e9 ? seconds : 0;
        } else if (strcmp(pairs.items[i], "WORKING_DIRECTORY") == 0) {
            step->folder = path_join(arena, discovery->call->folder, value);
        }
    }
    const char *trouble =
        ctest_environment_resolve(arena, (string_list){0}, modifications, &step->environment);
    return (!trouble || FAIL(discovery->err, "%s", trouble)) &&
           ask_program(discovery->script->pool, question, listing, discovery->err);
}

static const char *replace(struct discovery *discovery, const char *text, const char *old,
                           const char *new) {
    struct buffer out = {0};
    for (const char *at; discovery->spent <= LARGEST_EXPANSION && (at = strstr(text, old));
         text = at + strlen(old)) {
        buffer_append(&out, text, (size_t)(at - text));
        buffer_add(&out, new);
        discovery->spent += strlen(new);
    }
    buffer_add(&out, text);
    return buffer_finish(&out, &discovery->scratch);
}

/* As in ctest, one group after another: \0, then \1, and so on. */
static const char *fill(struct discovery *discovery, const char *text) {
    discovery->spent += COST_OF_WORD + strlen(text);
    for (size_t i = 0; i < discovery->groups.count && strchr(text, '\\'); i++) {
        const char *group = discovery->groups.items[i];
        text = replace(discovery, text, arena_format(&discovery->scratch, "\\%zu", i),
                       group ? group : "");
    }
    return text;
}

static bool deliver(struct discovery *discovery, const char *name, string_list arguments) {
    struct ctest_call call = *discovery->call;
    call.name = name;
    call.arguments = arguments;
    return (discovery->spent <= LARGEST_EXPANSION ||
            FAIL(discovery->err, "its tests come to more than the limit of 1 GiB")) &&
           discovery->script->on_call(discovery->script->context, &call, discovery->err);
}

static bool declare_test(struct discovery *discovery) {
    struct arena *arena = &discovery->scratch;
    const string_list *words = discovery->words;
    const char *name = fill(discovery, words[TEST_NAME].items[0]);
    string_list test = {0};
    LIST_PUSH(arena, &test, name);
    for (size_t i = 0; i < words[COMMAND].count; i++) {
        LIST_PUSH(arena, &test, words[COMMAND].items[i]);
        discovery->spent += COST_OF_WORD + strlen(words[COMMAND].items[i]);
    }
    for (size_t i = 0; i < words[TEST_ARGS].count; i++) {
        LIST_PUSH(arena, &test, fill(discovery, words[TEST_ARGS].items[i]));
    }
    string_list properties = {0};
    LIST_PUSH(arena, &properties, name);
    LIST_PUSH(arena, &properties, "PROPERTIES");
    for (size_t i = 0; i < words[TEST_PROPERTIES].count; i++) {
        const char *word = words[TEST_PROPERTIES].items[i];
        LIST_PUSH(arena, &properties, i % 2 ? fill(discovery, word) : word);
    }
    buffer_add(&discovery->names, discovery->found++ ? ";" : "");
    buffer_add(&discovery->names, replace(discovery, name, ";", "\\;"));
    return deliver(discovery, "add_test", test) &&
           deliver(discovery, "set_tests_properties", properties);
}

static bool declare_tests(struct discovery *discovery, struct regex *regex, struct slice listing) {
    bool ok = true;
    for (struct slice line; ok && text_next_line(&listing, &line);) {
        enum regex_answer answer = regex_search(regex, line);
        if (answer == REGEX_GAVE_UP) {
            return FAIL(discovery->err, "DISCOVERY_MATCH backtracks past the limit");
        }
        if (answer == REGEX_FOUND) {
            discovery->groups = regex_groups(regex, &discovery->scratch, line);
            ok = declare_test(discovery);
            arena_reset(&discovery->scratch);
        }
    }
    return ok && (discovery->found ||
                  deliver(discovery, discovery->call->name, discovery->words[COMMAND]));
}

static struct regex *compile_anchored(struct discovery *discovery) {
    const char *pattern = discovery->words[DISCOVERY_MATCH].items[0];
    pattern = arena_format(discovery->arena, "%s%s%s", pattern[0] == '^' ? "" : "^", pattern,
                           text_ends_with(pattern, "$") ? "" : "$");
    return regex_compile(pattern, REGEX_CMAKE_GROUPS, discovery->err);
}

bool ctest_discover(const struct ctest_script *script, struct arena *arena,
                    const struct ctest_call *call, struct ctest_variable *list, struct error *err) {
    struct discovery discovery = {.script = script, .call = call, .arena = arena, .err = err};
    struct buffer listing = {0};
    struct regex *regex = parse(&discovery) ? compile_anchored(&discovery) : NULL;
    bool ok = regex && ask_for_listing(&discovery, &listing) &&
              declare_tests(&discovery, regex, buffer_slice(&listing));
    string_list variable = discovery.words[TEST_LIST];
    *list = (struct ctest_variable){variable.count ? variable.items[0] : NULL,
                                    buffer_finish(&discovery.names, arena)};
    regex_free(regex);
    buffer_destroy(&listing);
    arena_destroy(&discovery.scratch);
    return ok || FAIL_AT(err, "discover_tests()");
}
