#include "machine/launcher.h"

#include "base/number.h"
#include "base/path.h"
#include "base/text.h"
#include "machine/launcher_syntax.h"

enum {
    MOST_RANKS = 1 << 24
};

/** What the options of one program say of its ranks. 0 is not said. */
struct rank_count {
    uint64_t ranks;
    uint64_t groups;
    uint64_t per_group;
    bool is_open; /**< Groups alone do not give the number. */
};

struct parser {
    struct arena *arena;
    string_list words;
    size_t next;
    const struct launcher_syntax *syntax;
    const struct launcher_hints *hints; /**< NULL unless they are about this launcher. */
    struct rank_count count;
    const char *mover; /**< A word that changes where the program is looked for. */
    const char *hider;
    const char *unknown;
    bool is_inert;
};

static bool is_listed(const char *names, struct slice name) {
    for (const char *blank = names; blank && blank[1]; blank = strchr(blank + 1, ' ')) {
        if (strcspn(blank + 1, " ") == name.length && !memcmp(blank + 1, name.data, name.length)) {
            return true;
        }
    }
    return false;
}

static const char *peek(const struct parser *parser) {
    return parser->next < parser->words.count ? parser->words.items[parser->next] : "";
}

/** Moves past `words`, if there are any and they come next. */
static bool take(struct parser *parser, string_list words) {
    bool are_next =
        words.count && parser->words.count - parser->next >= words.count &&
        strings_equal(words, (string_list){parser->words.items + parser->next, words.count});
    parser->next += are_next ? words.count : 0;
    return are_next;
}

static const char *take_value(struct parser *parser) {
    const char *value = peek(parser);
    parser->next += parser->next < parser->words.count;
    return value;
}

static void count(struct parser *parser, const char *value, uint64_t *number) {
    if (!number_parse_whole(value, MOST_RANKS, number) || !*number) {
        *number = 0;
        parser->count.is_open = true;
    }
}

static void note_meaning(struct parser *parser, const char *word, struct slice name,
                         const char *value) {
    const struct launcher_syntax *syntax = parser->syntax;
    if (is_listed(syntax->ranks, name)) {
        count(parser, value, &parser->count.ranks);
    } else if (is_listed(syntax->groups, name)) {
        count(parser, value, &parser->count.groups);
    } else if (is_listed(syntax->per_group, name)) {
        count(parser, value, &parser->count.per_group);
    }
    parser->count.is_open |= is_listed(syntax->uncounted, name);
    parser->mover = is_listed(syntax->moves, name) ? word : parser->mover;
    parser->hider = is_listed(syntax->hides, name) ? word : parser->hider;
}

/** Takes the values of the option `name` in `word`, of which `attached` is the first, or NULL.
 *  Returns false if there is no such option. */
static bool read_values(struct parser *parser, const char *word, struct slice name,
                        const char *attached) {
    const struct launcher_syntax *syntax = parser->syntax;
    bool is_pair = is_listed(syntax->pairs, name);
    const char *value = attached;
    if (is_pair || is_listed(syntax->single, name)) {
        value = attached ? attached : take_value(parser);
    } else if (!is_listed(syntax->flags, name) && !is_listed(syntax->attached, name)) {
        parser->is_inert |= is_listed(syntax->inert, name);
        return false;
    }
    /* Hydra also takes a variable and its value in one word. */
    if (is_pair && !strchr(value, '=')) {
        take_value(parser);
    }
    note_meaning(parser, word, name, value ? value : "");
    return true;
}

static bool read_option(struct parser *parser) {
    const char *word = take_value(parser);
    if (word[1] == '-' || !parser->syntax->has_letters) {
        size_t dashes = strspn(word, "-");
        const char *name = word + (dashes < 2 ? dashes : 2);
        return read_values(parser, word, (struct slice){name, strcspn(name, "=")},
                           text_after(name, "="));
    }
    struct slice letter = {word + 1, 1};
    while (letter.data[0] && letter.data[1] && is_listed(parser->syntax->flags, letter)) {
        letter.data++;
    }
    return letter.data[0] &&
           read_values(parser, word, letter, letter.data[1] ? letter.data + 1 : NULL);
}

static bool read_hinted_option(struct parser *parser) {
    const struct launcher_hints *hints = parser->hints;
    if (hints && take(parser, hints->count_flag)) {
        count(parser, take_value(parser), &parser->count.ranks);
        return true;
    }
    return hints && take(parser, hints->preflags);
}

/** Returns false, and stays there, at an option that is not known. */
static bool read_options(struct parser *parser) {
    while (peek(parser)[0] == '-' && !take(parser, STRINGS("--"))) {
        size_t place = parser->next;
        if (!read_option(parser)) {
            parser->next = place;
            if (!read_hinted_option(parser)) {
                return false;
            }
        }
    }
    return true;
}

/** Moves past one `env` or `cmake -E env`, with its options and variables. */
static bool skip_env(struct parser *parser) {
    size_t start = parser->next;
    const char *name = path_name(take_value(parser));
    bool is_cmake = text_starts_with(name, "cmake") && take(parser, STRINGS("-E", "env"));
    if (!is_cmake && strcmp(name, "env") != 0) {
        parser->next = start;
        return false;
    }
    parser->syntax = is_cmake ? &LAUNCHER_CMAKE_ENV : &LAUNCHER_ENV;
    while (read_options(parser) && strchr(peek(parser), '=')) {
        take_value(parser);
    }
    for (size_t i = start; i < parser->next; i++) {
        const char *word = parser->words.items[i];
        parser->mover = text_starts_with(word, "PATH=") ? "PATH" : parser->mover;
    }
    return true;
}

static bool take_launcher(struct parser *parser, const struct launcher_hints *hints) {
    size_t start = parser->next;
    parser->hints = hints && take(parser, hints->executable) ? hints : NULL;
    size_t hinted_end = parser->next;
    parser->next = start;
    const char *program = path_name(take_value(parser));
    /* A script such as mpirun.sh or srun-tests need not have the launcher's options. */
    const char *const suffixes[] = {"", ".hydra", ".mpich", ".openmpi", "-mpich", "-openmpi"};
    struct slice name = {program, strcspn(program, ".-")};
    bool is_plain = false;
    for (size_t i = 0; i < COUNT_OF(suffixes) && !is_plain; i++) {
        is_plain = strcmp(program + name.length, suffixes[i]) == 0;
    }
    for (parser->syntax = LAUNCHER_SYNTAXES; parser->syntax->programs; parser->syntax++) {
        const char *subcommand = parser->syntax->subcommand;
        if (is_plain && is_listed(parser->syntax->programs, name) &&
            (!subcommand || take(parser, STRINGS(subcommand)))) {
            return true;
        }
    }
    parser->next = hinted_end;
    return parser->hints != NULL;
}

static uint64_t ranks_of(struct rank_count count) {
    if (count.ranks || count.is_open) {
        return count.ranks;
    }
    return count.groups * (count.per_group ? count.per_group : 1);
}

/** Moves past the next ":", if the launcher has such words and one is left. */
static bool find_next_program(struct parser *parser) {
    bool has_colons = parser->syntax->has_colons || !parser->syntax->programs;
    while (has_colons && parser->next < parser->words.count) {
        if (strcmp(take_value(parser), ":") == 0) {
            return true;
        }
    }
    return false;
}

static const char *find_trouble(const struct parser *parser, const char *program, size_t programs) {
    struct arena *arena = parser->arena;
    if (parser->unknown) {
        return arena_format(arena, "tare does not know the launcher's option %s", parser->unknown);
    }
    if (parser->hider) {
        return arena_format(arena, "the launcher has the option %s", parser->hider);
    }
    if (programs > 1) {
        return "the launcher starts several programs";
    }
    if (!program[0]) {
        return "the launcher is given no program";
    }
    return parser->mover && program[0] != '/'
               ? arena_format(arena, "with %s, only the launcher can find %s", parser->mover,
                              program)
               : NULL;
}

bool launcher_read(struct arena *arena, string_list command, const struct launcher_hints *hints,
                   struct launcher_reading *reading) {
    struct parser parser = {.arena = arena, .words = command};
    while (skip_env(&parser)) {
    }
    size_t start = parser.next;
    if (!take_launcher(&parser, hints)) {
        return false;
    }
    const char *program = "";
    size_t length = 0;
    size_t programs = 0;
    uint64_t ranks = 0;
    bool is_counted = true;
    do {
        parser.count = (struct rank_count){0};
        parser.unknown = read_options(&parser) ? NULL : peek(&parser);
        program = peek(&parser);
        length = parser.next;
        programs++;
        /* Past an option that is not known, only a number that was given outright is sure. */
        uint64_t own = parser.unknown ? parser.count.ranks : ranks_of(parser.count);
        ranks += own;
        is_counted = is_counted && own && ranks <= MOST_RANKS;
    } while (!parser.unknown && find_next_program(&parser));
    is_counted = is_counted && !find_next_program(&parser);
    const char *trouble = find_trouble(&parser, program, programs);
    *reading =
        (struct launcher_reading){start, trouble ? 0 : length, is_counted ? (unsigned)ranks : 0,
                                  parser.syntax->runs_elsewhere, trouble};
    return !parser.is_inert;
}
