#include "cli/options/options.h"

#include "base/number.h"

#include "base/shell.h"
#include "base/suggest.h"
#include "drivers/bench/sequential.h"
#include "report/cdash/cdash.h"

#include <limits.h>
#include <strings.h>

enum {
    HELP_COLUMN = 27
};

struct parser {
    struct arena *arena;
    option_table table;
    string_list words;
    size_t next;
    struct error *err;
    bool only_splits;
    given_list given;
};

struct match {
    const struct option *option;
    struct slice name;
    const char *attached; /**< A value in the same word, or NULL. */
};

static bool next_name(const char **names, struct slice *name) {
    if (!*names || !**names) {
        return false;
    }
    *name = (struct slice){*names, strcspn(*names, " ")};
    *names += name->length + ((*names)[name->length] == ' ');
    return true;
}

/** The longest name that starts `word`. A short name's value may follow it directly. */
static struct match find_option(option_table table, const char *word) {
    struct match best = {0};
    for (size_t i = 0; i < table.count; i++) {
        const struct option *option = &table.items[i];
        const char *names = option->names;
        for (struct slice name; next_name(&names, &name);) {
            if (name.length <= best.name.length || strncmp(word, name.data, name.length) != 0) {
                continue;
            }
            const char *rest = word + name.length;
            if (!*rest || *rest == '=' || (name.data[1] != '-' && option->takes != VALUE_NONE)) {
                best = (struct match){option, name, *rest ? rest + (*rest == '=') : NULL};
            }
        }
    }
    return best;
}

static bool fail_unknown(const struct parser *parser, const char *word) {
    const char *typed = arena_copy(parser->arena, word, strcspn(word, "="));
    struct suggestion suggestion = {.typed = typed};
    if (strcmp(typed, "-N") == 0 || strcmp(typed, "--show-only") == 0) {
        return FAIL(parser->err, "unknown option %s; `tare list` shows what would run", typed);
    }
    suggest_offer(&suggestion, "--help");
    for (size_t i = 0; i < parser->table.count; i++) {
        const char *names = parser->table.items[i].names;
        for (struct slice name; next_name(&names, &name);) {
            suggest_offer(&suggestion, arena_copy(parser->arena, name.data, name.length));
        }
    }
    return FAIL(parser->err, "unknown option %s%s", typed,
                suggest_hint(parser->arena, &suggestion, "; --help lists the options"));
}

static bool find_value(struct parser *parser, const struct match *match, const char **value) {
    const struct option *option = match->option;
    const char *following =
        parser->next < parser->words.count ? parser->words.items[parser->next] : NULL;
    uint64_t number = 0;
    *value = match->attached;
    if (*value) {
        return option->takes != VALUE_NONE || FAIL(parser->err, "it takes no value");
    }
    if (option->takes == VALUE_REQUIRED && !following) {
        return FAIL(parser->err, "it needs a value: %s", option->value_name);
    }
    if (option->takes == VALUE_REQUIRED || (option->takes == VALUE_NUMBER && following &&
                                            number_parse_whole(following, UINT64_MAX, &number))) {
        *value = following;
        parser->next++;
    }
    return true;
}

/** The request that the two uses alone make; with `forgets`, that which the second one does. Either
 *  way the same is allocated, so equal requests have equal pointers. */
static void try_uses(struct arena *arena, const struct given uses[2], bool forgets,
                     struct request *request) {
    struct error none;
    arena_reset(arena);
    for (size_t i = 0; i < 2; i++) {
        const struct option *option = uses[i].option;
        if (i == 0 || forgets) {
            memset(request, 0, sizeof *request);
        }
        option->set(&(struct option_use){arena, request, (char *)request + option->offset,
                                         uses[i].value, &none});
    }
}

/* The setters are asked, so that no table has to say which of them collect their values. */
static bool overrides(struct given earlier, struct given later) {
    struct arena arena = {0};
    struct request both;
    struct request alone;
    arena_alloc(&arena, 1);
    try_uses(&arena, (struct given[]){earlier, later}, false, &both);
    try_uses(&arena, (struct given[]){earlier, later}, true, &alone);
    arena_destroy(&arena);
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): both began as zeros */
    return memcmp(&both, &alone, sizeof both) == 0;
}

static void warn_if_overridden(const struct parser *parser, struct given later,
                               string_list *warnings) {
    for (size_t i = parser->given.count; later.value && later.option->set && i-- > 0;) {
        struct given earlier = parser->given.items[i];
        if (earlier.option->offset != later.option->offset || !earlier.option->set) {
            continue;
        }
        bool is_same = earlier.option == later.option && string_equal(earlier.value, later.value);
        if (!is_same && earlier.value && earlier.value[0] && overrides(earlier, later)) {
            strings_format(parser->arena, warnings, "%s is ignored, since %s follows it",
                           strings_join(parser->arena, earlier.words, " "),
                           strings_join(parser->arena, later.words, " "));
        }
        return;
    }
}

static bool parse_option(struct parser *parser, struct request *request) {
    size_t first = parser->next++;
    const char *word = parser->words.items[first];
    struct match match = find_option(parser->table, word);
    /* "-json" is a slip for "--json", not "-j son". */
    bool lacks_a_dash =
        word[1] != '-' &&
        find_option(parser->table, arena_format(parser->arena, "-%s", word)).name.length > 3;
    if (!match.option || lacks_a_dash) {
        return fail_unknown(parser, word);
    }
    struct option_use use = {parser->arena, request, (char *)request + match.option->offset, NULL,
                             parser->err};
    if (!find_value(parser, &match, &use.value) ||
        (match.option->set && !parser->only_splits && !match.option->set(&use))) {
        return FAIL_AT(parser->err, "%.*s", (int)match.name.length, match.name.data);
    }
    struct given given = {.option = match.option,
                          .value = use.value,
                          .words = {parser->words.items + first, parser->next - first}};
    if (!parser->only_splits) {
        warn_if_overridden(parser, given, &request->spelling.warnings);
    }
    LIST_PUSH(parser->arena, &parser->given, given);
    strings_extend(parser->arena, &request->spelling.options[match.option->topic], given.words);
    return true;
}

void options_reset(struct request *request, string_list words) {
    const struct cdash_patience *patience = &CDASH_USUAL_PATIENCE;
    *request = (struct request){
        .spelling = {.program = request->spelling.program,
                     .command = request->spelling.command,
                     .words = words},
        .policy = {.timeout = -1,
                   .batch_check = -1,
                   .timeout_scale = 1,
                   .max_output = (uint64_t)2 << 30,
                   .slow_after = 10},
        .bench.terms = {.threshold = SEQUENTIAL_USUAL_THRESHOLD,
                        .max_pairs = SEQUENTIAL_USUAL_PAIRS},
        .submit = {.timeout = patience->timeout,
                   .retries.value = patience->retries,
                   .retry_delay = patience->delay},
    };
}

static bool parse_words(struct parser *parser, struct request *request) {
    string_list words = parser->words;
    options_reset(request, words);
    while (parser->next < words.count) {
        const char *word = words.items[parser->next];
        if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            request->spelling.wants_help = true;
            return true;
        }
        if (strcmp(word, "--") == 0) {
            strings_extend(
                parser->arena, &request->project_words,
                (string_list){words.items + parser->next + 1, words.count - parser->next - 1});
            request->spelling.has_dashes = true;
            return true;
        }
        if (word[0] != '-' || !word[1]) {
            LIST_PUSH(parser->arena, &request->operands, words.items[parser->next++]);
        } else if (!parse_option(parser, request)) {
            return false;
        }
    }
    return true;
}

bool options_parse(struct arena *arena, option_table table, string_list words,
                   struct request *request, struct error *err) {
    return parse_words(&(struct parser){.arena = arena, .table = table, .words = words, .err = err},
                       request);
}

bool options_split(struct arena *arena, option_table table, string_list words,
                   struct command_line *line, struct error *err) {
    struct parser parser = {
        .arena = arena, .table = table, .words = words, .err = err, .only_splits = true};
    struct request request = {0};
    bool ok = parse_words(&parser, &request);
    *line = (struct command_line){request.operands, parser.given, request.spelling.has_dashes,
                                  request.project_words};
    return ok;
}

string_list option_words(struct arena *arena, const char *text) {
    string_list words = {0};
    for (size_t length; text += strspn(text, " \n"), (length = strcspn(text, " \n"));) {
        LIST_PUSH(arena, &words, arena_copy(arena, text, length));
        text += length;
    }
    return words;
}

void options_describe(option_table table, struct buffer *help) {
    static const char *const before_value[] = {
        [VALUE_REQUIRED] = " ", [VALUE_ATTACHED] = "[=", [VALUE_NUMBER] = " ["};
    for (size_t i = 0; i < table.count; i++) {
        const struct option *option = &table.items[i];
        if (!option->names) {
            buffer_format(help, "\n%s:\n", option->help);
        } else if (option->help) {
            size_t start = help->length;
            buffer_format(help, "  %.*s", (int)strcspn(option->names, " "), option->names);
            if (option->takes != VALUE_NONE) {
                buffer_format(help, "%s%s%s", before_value[option->takes], option->value_name,
                              option->takes == VALUE_REQUIRED ? "" : "]");
            }
            buffer_format(help, "%*s%s\n", HELP_COLUMN - (int)(help->length - start), "",
                          option->help);
        }
    }
}

bool option_set_flag(const struct option_use *use) {
    *(bool *)use->field = true;
    return true;
}

bool option_set_text(const struct option_use *use) {
    *(const char **)use->field = use->value;
    return true;
}

bool option_add_text(const struct option_use *use) {
    LIST_PUSH(use->arena, (string_list *)use->field, use->value);
    return true;
}

static bool check_path(const struct option_use *use) {
    return (use->value[0] && (use->value[0] != '-' || !use->value[1])) ||
           FAIL(use->err, "it needs a path, not \"%s\"", use->value);
}

bool option_set_path(const struct option_use *use) {
    return check_path(use) && option_set_text(use);
}

bool option_add_path(const struct option_use *use) {
    return check_path(use) && option_add_text(use);
}

bool option_set_count(const struct option_use *use) {
    uint64_t value = 0;
    bool ok = number_parse_whole(use->value, INT_MAX, &value);
    *(struct count *)use->field = (struct count){true, (int)value};
    return ok || FAIL(use->err, "\"%s\" is not a whole number", use->value);
}

bool option_set_seconds(const struct option_use *use) {
    double *seconds = use->field;
    return (number_parse_real(use->value, seconds) && *seconds >= 0) ||
           FAIL(use->err, "\"%s\" is not a number of seconds, such as 30 or 0.5", use->value);
}

bool option_set_size(const struct option_use *use) {
    uint64_t *bytes = use->field;
    return (number_parse_size(use->value, bytes) && *bytes > 0) ||
           FAIL(use->err, "\"%s\" is not a size above 0, such as 20000, 100MB or 4GiB", use->value);
}

bool option_set_command(const struct option_use *use) {
    string_list *words = use->field;
    *words = (string_list){0};
    return shell_split_command(use->arena, use->value, words, use->err);
}

bool option_read_whole(const struct option_use *use, size_t least, size_t most, size_t *value) {
    uint64_t whole = 0;
    bool ok = number_parse_whole(use->value, most, &whole) && whole >= least;
    *value = (size_t)whole;
    return ok ||
           FAIL(use->err, "\"%s\" is not a whole number from %zu to %zu", use->value, least, most);
}

bool option_choose(const struct option_use *use, const char *const *choices) {
    string_list known = {0};
    for (; *choices; choices++) {
        if (strcasecmp(use->value, *choices) == 0) {
            *(const char **)use->field = *choices;
            return true;
        }
        LIST_PUSH(use->arena, &known, *choices);
    }
    return FAIL(use->err, "\"%s\" is not one of %s", use->value,
                strings_join(use->arena, known, ", "));
}
