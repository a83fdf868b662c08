#include "suites/project/choices.h"

#include "base/number.h"
#include "base/suggest.h"

#include <strings.h>

enum {
    HELP_COLUMN = 27
};

static bool check_number(const struct choice *choice, const char *word, struct error *err) {
    double number = 0;
    if (!number_parse_real(word, &number)) {
        return FAIL(err, "\"%.80s\" is not a number", word);
    }
    if (number < choice->least) {
        return FAIL(err, "%s is below the least, %g", word, choice->least);
    }
    return number <= choice->most || FAIL(err, "%s is above the most, %g", word, choice->most);
}

bool choice_check(const struct choice *choice, struct arena *arena, string_list value,
                  struct error *err) {
    if (value.count > 1 && choice->kind != CHOICE_LIST) {
        return FAIL(err, "it takes one value, not a list");
    }
    for (size_t i = 0; i < value.count; i++) {
        const char *word = value.items[i];
        if (choice->allowed.count && !strings_contain(choice->allowed, word)) {
            return FAIL(err, "\"%.80s\" is not one of %s", word,
                        strings_join(arena, choice->allowed, ", "));
        }
        if (choice->kind == CHOICE_NUMBER && !check_number(choice, word, err)) {
            return false;
        }
    }
    return true;
}

bool choice_differs(const struct choice *choice) {
    return !strings_equal(choice->value, choice->usual);
}

struct parser {
    struct arena *arena;
    choice_list choices;
    string_list words;
    size_t next;
    struct error *err;
};

static struct choice *find_flag(choice_list choices, const char *flag) {
    for (size_t i = 0; i < choices.count; i++) {
        if (strings_contain(choices.items[i]->flags, flag)) {
            return choices.items[i];
        }
    }
    return NULL;
}

static bool fail_unknown(const struct parser *parser, const char *flag) {
    struct suggestion suggestion = {.typed = flag};
    for (size_t i = 0; i < parser->choices.count; i++) {
        suggest_offer(&suggestion, parser->choices.items[i]->flags.items[0]);
    }
    const char *otherwise =
        parser->choices.count ? "; `-- --help` lists its options, and tare's own go before --"
                              : "; it takes only -DVAR=VALUE, and tare's own options go before --";
    return FAIL(parser->err, "the project has no option %s%s", flag,
                suggest_hint(parser->arena, &suggestion, otherwise));
}

static bool has_value_next(const struct parser *parser) {
    double number = 0;
    const char *word =
        parser->next < parser->words.count ? parser->words.items[parser->next] : NULL;
    return word && (word[0] != '-' || !word[1] || number_parse_real(word, &number));
}

static bool parse_switch(const struct parser *parser, const char *attached, string_list *value) {
    static const char *const words[] = {"off", "on", "false", "true", "no", "yes", "0", "1"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        if (strcasecmp(attached ? attached : "on", words[i]) == 0) {
            if (i % 2) {
                LIST_PUSH(parser->arena, value, "true");
            }
            return true;
        }
    }
    return FAIL(parser->err, "\"%.80s\" is neither on nor off", attached);
}

/* A comma parts the items only where none can hold one. */
static void add_item(const struct parser *parser, const struct choice *choice, const char *word,
                     string_list *value) {
    bool splits = choice->kind == CHOICE_LIST && choice->allowed.count &&
                  !strings_contain(choice->allowed, word);
    strings_extend(parser->arena, value, strings_split(parser->arena, word, splits ? "," : ""));
}

static bool parse_value(struct parser *parser, struct choice *choice, const char *attached) {
    /* A list that is given twice has the items of both. */
    string_list earlier =
        choice->kind == CHOICE_LIST && choice->is_typed ? choice->value : (string_list){0};
    choice->value = (string_list){0};
    strings_extend(parser->arena, &choice->value, earlier);
    choice->is_typed = true;
    if (choice->kind == CHOICE_SWITCH) {
        return parse_switch(parser, attached, &choice->value);
    }
    bool is_list = choice->kind == CHOICE_LIST;
    if (attached) {
        add_item(parser, choice, attached, &choice->value);
    }
    while (!attached && (is_list || !choice->value.count) && has_value_next(parser)) {
        add_item(parser, choice, parser->words.items[parser->next++], &choice->value);
    }
    if (!is_list &&
        (!choice->value.count || (choice->kind == CHOICE_PATH && !*choice->value.items[0]))) {
        return FAIL(parser->err, "it needs a value");
    }
    return choice_check(choice, parser->arena, choice->value, parser->err);
}

static bool parse_word(struct parser *parser) {
    struct arena *arena = parser->arena;
    const char *word = parser->words.items[parser->next++];
    if (word[0] != '-' || !word[1]) {
        return FAIL(parser->err,
                    "\"%.80s\" follows --, and belongs to none of the project's options", word);
    }
    size_t length = word[1] == '-' ? strcspn(word, "=") : 2;
    const char *flag = arena_copy(arena, word, length);
    const char *attached = word[length] ? word + length + (word[length] == '=') : NULL;
    struct choice *choice = find_flag(parser->choices, flag);
    if (!choice && !attached && strncmp(flag, "--no-", 5) == 0) {
        choice = find_flag(parser->choices, arena_format(arena, "--%s", flag + 5));
        choice = choice && choice->kind == CHOICE_SWITCH ? choice : NULL;
        attached = "off";
    }
    if (!choice) {
        return fail_unknown(parser, word[1] == '-' ? flag : word);
    }
    return parse_value(parser, choice, attached) || FAIL_AT(parser->err, "%s", flag);
}

bool choices_parse(choice_list choices, struct arena *arena, string_list words, struct error *err) {
    struct parser parser = {arena, choices, words, 0, err};
    while (parser.next < words.count) {
        if (!parse_word(&parser)) {
            return false;
        }
    }
    return true;
}

/** A switch that is on, or another option that has been given a value of its own. */
static bool is_in_use(const struct choice *choice) {
    return choice->value.count && (choice->kind == CHOICE_SWITCH || choice_differs(choice));
}

static bool holds(const struct choice_link *link) {
    bool all = link->value.count || is_in_use(link->target);
    for (size_t i = 0; i < link->value.count; i++) {
        all = all && strings_contain(link->target->value, link->value.items[i]);
    }
    return all;
}

/** The option as one would type it to give it `value`. */
static const char *spell(struct arena *arena, const struct choice *choice, string_list value) {
    const char *flag = choice->flags.items[0];
    if (choice->kind == CHOICE_SWITCH) {
        return value.count ? flag : arena_format(arena, "--no-%s", flag + 2);
    }
    return arena_format(arena, "%s %s", flag, strings_join(arena, value, " "));
}

static const char *spell_with_cause(struct arena *arena, const struct choice *choice) {
    const char *text = spell(arena, choice, choice->value);
    const struct choice *cause = choice->implied_by;
    return cause ? arena_format(arena, "%s (which %s implies)", text, cause->flags.items[0]) : text;
}

static bool imply(const struct choice *choice, const struct choice_link *link, struct arena *arena,
                  struct error *err) {
    struct choice *target = link->target;
    if (target->kind != CHOICE_LIST && (target->is_typed || target->implied_by)) {
        return FAIL(err, "%s implies %s, which %s contradicts", spell_with_cause(arena, choice),
                    spell(arena, target, link->value), spell_with_cause(arena, target));
    }
    string_list value = {0};
    strings_extend(arena, &value, target->kind == CHOICE_LIST ? target->value : value);
    for (size_t i = 0; i < link->value.count; i++) {
        if (!strings_contain(value, link->value.items[i])) {
            LIST_PUSH(arena, &value, link->value.items[i]);
        }
    }
    target->value = value;
    target->implied_by = choice;
    return true;
}

static bool check_conflicts(const struct choice *choice, struct arena *arena, struct error *err) {
    for (size_t i = 0; i < choice->conflicts.count && is_in_use(choice); i++) {
        const struct choice_link *link = &choice->conflicts.items[i];
        if (holds(link)) {
            return FAIL(err, "%s conflicts with %s; give only one", spell_with_cause(arena, choice),
                        spell_with_cause(arena, link->target));
        }
    }
    return true;
}

/* A list only grows, and any other option is implied once at most, so this ends. */
bool choices_settle(choice_list choices, struct arena *arena, struct error *err) {
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < choices.count; i++) {
            const struct choice *choice = choices.items[i];
            for (size_t j = 0; j < choice->implies.count && is_in_use(choice); j++) {
                bool held = holds(&choice->implies.items[j]);
                if (!held && !imply(choice, &choice->implies.items[j], arena, err)) {
                    return false;
                }
                changed = changed || !held;
            }
        }
    }
    for (size_t i = 0; i < choices.count; i++) {
        if (!check_conflicts(choices.items[i], arena, err)) {
            return false;
        }
    }
    return true;
}

static void add_links(struct buffer *notes, struct arena *arena, const char *verb,
                      choice_links links) {
    for (size_t i = 0; i < links.count; i++) {
        const struct choice_link *link = &links.items[i];
        buffer_format(notes, "%s%s", i ? ", " : verb,
                      link->value.count ? spell(arena, link->target, link->value)
                                        : link->target->flags.items[0]);
    }
}

static const char *notes_on(const struct choice *choice, struct arena *arena) {
    struct buffer notes = {0};
    if (choice->allowed.count) {
        buffer_format(&notes, "; %s", strings_join(arena, choice->allowed, ", "));
    }
    if (choice->usual.count) {
        buffer_format(&notes, "; default: %s",
                      choice->kind == CHOICE_SWITCH ? "on"
                                                    : strings_join(arena, choice->usual, " "));
    }
    add_links(&notes, arena, "; implies ", choice->implies);
    add_links(&notes, arena, "; not with ", choice->conflicts);
    return buffer_finish(&notes, arena);
}

static void describe(const struct choice *choice, struct arena *arena, struct buffer *help) {
    static const char *const values[] = {
        [CHOICE_SWITCH] = "",    [CHOICE_ONE_OF] = " CHOICE", [CHOICE_NUMBER] = " N",
        [CHOICE_PATH] = " PATH", [CHOICE_LIST] = " ITEM...",  [CHOICE_TEXT] = " TEXT"};
    const char *flags = strings_join(arena, choice->flags, ", ");
    if (choice->kind == CHOICE_SWITCH && choice->usual.count) {
        flags = arena_format(arena, "--[no-]%s", flags + 2);
    }
    const char *notes = notes_on(choice, arena);
    const char *line = arena_format(arena, "  %s%s", flags, values[choice->kind]);
    const char *text = choice->help ? choice->help : "";
    if (notes[0]) {
        text = arena_format(arena, "%s%s(%s)", text, text[0] ? " " : "", notes + 2);
    }
    buffer_format(help, "%-*s%s%s\n", text[0] ? HELP_COLUMN - 1 : 0, line, text[0] ? " " : "",
                  text);
}

const char *choices_describe(choice_list choices, struct arena *arena, const char *title) {
    struct buffer help = {0};
    buffer_format(&help, "The options of %s, which follow --:\n", title);
    for (size_t i = 0; i < choices.count; i++) {
        describe(choices.items[i], arena, &help);
    }
    buffer_format(&help, "%-*s%s\n", HELP_COLUMN, "  -DVAR=VALUE", "set a variable of CMake's");
    return buffer_finish(&help, arena);
}
