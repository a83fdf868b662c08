/* `tare ctest`, whose command line is read by ctest's rules. tare's own long flags may stand in it.
 */
#include "base/shell.h"
#include "base/suggest.h"
#include "base/text.h"
#include "cli/commands/ctest_flags.h"
#include "cli/commands/run.h"
#include "drivers/ctest/preset.h"

#include <stdlib.h>

/** One flag as it was typed. A word that is no flag has no `flag`. */
struct use {
    const struct option *flag;
    const char *name;
    const char *value;
    string_list words;
};

typedef LIST(struct use) use_list;

struct line {
    struct arena *arena;
    option_table own; /**< tare's flags. */
    use_list uses;    /**< Of ctest's. */
    use_list own_uses;
    string_list rest; /**< From "--" on, or from a flag that takes all that follows. */
    struct error *err;
};

/** Those long flags of `tare run` that make sense here, and whose names ctest has not taken. */
static option_table own_flags(struct arena *arena) {
    string_list taken = option_words(
        arena, "--resume --tool --tool-arg --match --steps --define --gherkin-languages --coverage "
               "--build-type --slow-after");
    for (size_t i = 0; i < ctest_flags().count; i++) {
        const char *names = ctest_flags().items[i].names;
        strings_extend(arena, &taken, option_words(arena, names ? names : ""));
    }
    option_table all = run_options(arena);
    LIST(struct option) own = {0};
    for (size_t i = 0; i < all.count; i++) {
        struct option flag = all.items[i];
        string_list names = option_words(arena, flag.names ? flag.names : "");
        string_list kept = {0};
        for (size_t j = 0; j < names.count; j++) {
            if (names.items[j][1] == '-' && !strings_contain(taken, names.items[j])) {
                LIST_PUSH(arena, &kept, names.items[j]);
            }
        }
        flag.names = strings_join(arena, kept, " ");
        if (kept.count) {
            LIST_PUSH(arena, &own, flag);
        }
    }
    return (option_table){own.items, own.count};
}

static option_table all_options(struct arena *arena, string_list words) {
    (void)words;
    LIST(struct option) all = {0};
    option_table tables[] = {ctest_flags(), own_flags(arena)};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        if (i) {
            LIST_PUSH(arena, &all, (struct option){.help = "tare's own, also in TARE_OPTIONS"});
        }
        LIST_EXTEND(arena, &all, tables[i]);
    }
    return (option_table){all.items, all.count};
}

static bool has_name(const struct option *flag, struct slice name) {
    for (const char *at = flag->names; at && *at; at += strspn(at, " ")) {
        size_t length = strcspn(at, " ");
        if (length == name.length && memcmp(at, name.data, length) == 0) {
            return true;
        }
        at += length;
    }
    return false;
}

/* A value follows "=" or a blank. Only -j and -D may have theirs with nothing between. */
static struct use find_flag(struct arena *arena, option_table table, const char *word) {
    size_t length = strcspn(word, "= ");
    bool is_joined = length > 2 && text_starts_with_any(word, STRINGS("-j", "-D"));
    struct slice name = {word, is_joined ? 2 : length};
    for (size_t i = 0; i < table.count; i++) {
        if (has_name(&table.items[i], name)) {
            const char *value = word[name.length] ? word + name.length + !is_joined : NULL;
            return (struct use){&table.items[i], arena_copy(arena, word, name.length), value, {0}};
        }
    }
    return (struct use){0};
}

static bool is_flag(const struct line *line, const char *word) {
    return strcmp(word, "--") == 0 || find_flag(line->arena, ctest_flags(), word).flag ||
           find_flag(line->arena, line->own, word).flag;
}

static bool fail_unknown(const struct line *line, const char *word) {
    struct arena *arena = line->arena;
    struct suggestion suggestion = {.typed = arena_copy(arena, word, strcspn(word, "="))};
    option_table all = all_options(arena, (string_list){0});
    for (size_t i = 0; i < all.count; i++) {
        string_list names = option_words(arena, all.items[i].names ? all.items[i].names : "");
        for (size_t j = 0; j < names.count; j++) {
            suggest_offer(&suggestion, names.items[j]);
        }
    }
    return FAIL(line->err, "Unknown argument: %s%s", word,
                strcmp(word, "--resume") == 0
                    ? "; ctest's flag for that is -F"
                    : suggest_hint(arena, &suggestion, "; --help lists the options"));
}

/* ctest 4.4 takes no value that starts with a dash, and 3.25 any. This takes one that is no flag.
 */
static bool take_value(const struct line *line, struct use *use, const char *next) {
    enum option_value takes = use->flag->takes;
    if (use->value) {
        return takes != VALUE_NONE || FAIL(line->err, "%s: it takes no value", use->name);
    }
    if (next && (takes == VALUE_REQUIRED ? !is_flag(line, next)
                                         : takes == VALUE_NUMBER && next[0] != '-')) {
        use->value = next;
        use->words.count++;
    }
    return use->value || takes != VALUE_REQUIRED ||
           FAIL(line->err, "%s: it needs a value: %s", use->name, use->flag->value_name);
}

/** Whether it asks for a page of CMake's manual, or is a call that CMake's build files make. */
static bool is_for_real_ctest(string_list words) {
    const char *first = words.items[0];
    return text_starts_with_any(first, STRINGS("--help-", "--version=", "-version=")) ||
           (words.count > 1 && words.items[1][0] != '-' &&
            strings_contain(STRINGS("--help", "--version"), first)) ||
           strings_contain(STRINGS("/V", "/version", "/?", "--launch", "--instrument",
                                   "--start-instrumentation", "--collect-instrumentation",
                                   "--wait-and-collect-instrumentation"),
                           first);
}

static bool split(struct line *line, string_list words) {
    while (words.count) {
        const char *word = words.items[0];
        if (is_for_real_ctest(words) ||
            strings_contain(STRINGS("--", "--build-options", "--test-command"), word)) {
            line->rest = words;
            break;
        }
        struct use use = find_flag(line->arena, ctest_flags(), word);
        bool is_own = !use.flag && word[0] == '-';
        use = is_own ? find_flag(line->arena, line->own, word) : use;
        use.words = (string_list){words.items, 1};
        if (use.flag ? !take_value(line, &use, words.count > 1 ? words.items[1] : NULL)
                     : is_own && !fail_unknown(line, word)) {
            return false;
        }
        LIST_PUSH(line->arena, is_own ? &line->own_uses : &line->uses, use);
        words = (string_list){words.items + use.words.count, words.count - use.words.count};
    }
    return true;
}

static string_list words_of(struct arena *arena, use_list uses) {
    string_list words = {0};
    for (size_t i = 0; i < uses.count; i++) {
        strings_extend(arena, &words, uses.items[i].words);
    }
    return words;
}

/** tare's flags: those of TARE_OPTIONS that the command line does not have, and then its own. */
static bool gather_own(const struct line *line, string_list *own) {
    const char *text = getenv("TARE_OPTIONS");
    struct line outer = {.arena = line->arena, .own = line->own, .err = line->err};
    string_list words = {0};
    if (text && !(shell_split(line->arena, text, &words, line->err) && split(&outer, words))) {
        return FAIL_AT(line->err, "TARE_OPTIONS");
    }
    if (outer.uses.count || outer.rest.count) {
        return FAIL(line->err, "TARE_OPTIONS: it takes only tare's own long flags, and not %s",
                    outer.uses.count ? outer.uses.items[0].words.items[0] : outer.rest.items[0]);
    }
    for (size_t i = 0; i < outer.own_uses.count; i++) {
        bool is_replaced = false;
        for (size_t j = 0; j < line->own_uses.count; j++) {
            is_replaced |= line->own_uses.items[j].flag == outer.own_uses.items[i].flag;
        }
        strings_extend(line->arena, own,
                       is_replaced ? (string_list){0} : outer.own_uses.items[i].words);
    }
    strings_extend(line->arena, own, words_of(line->arena, line->own_uses));
    return true;
}

static bool apply(const struct line *line, struct request *request) {
    struct arena *arena = line->arena;
    struct ctest_options *options = &request->ctest;
    for (size_t i = 0; i < line->uses.count; i++) {
        const struct use *use = &line->uses.items[i];
        const struct option *flag = use->flag;
        if (!flag || ctest_flag_is_for_building(flag)) {
            strings_extend(arena, &options->unused, use->words);
            continue;
        }
        struct option_use typed = {.arena = arena,
                                   .request = request,
                                   .field = (char *)request + flag->offset,
                                   .value = use->value,
                                   .err = line->err};
        if (flag->set && !flag->set(&typed)) {
            return FAIL_AT(line->err, "%s", use->name);
        }
        if (ctest_flag_is_for_client(flag)) {
            strings_extend(arena, &options->client.words, use->words);
        }
        strings_extend(arena, &request->spelling.options[flag->topic], use->words);
    }
    return true;
}

/** Notes the flags that have no effect without another, or without a run. */
static void find_unused(const struct line *line, struct request *request) {
    struct arena *arena = line->arena;
    struct ctest_options *options = &request->ctest;
    if (!options->client.is_on) {
        strings_extend(arena, &options->unused, options->client.words);
        strings_extend(arena, &options->unused, options->client.defines);
    }
    for (size_t i = 0; i < line->uses.count && !request->shuffle.on; i++) {
        if (string_equal(line->uses.items[i].name, "--schedule-random-seed")) {
            strings_extend(arena, &options->unused, line->uses.items[i].words);
        }
    }
    for (size_t i = 0; i < line->own_uses.count && options->action != CTEST_RUN_TESTS; i++) {
        size_t offset = line->own_uses.items[i].flag->offset;
        if (offset >= AT(reports.files) && offset < AT(reports.files[MOST_REPORTS])) {
            strings_extend(arena, &options->unused, line->own_uses.items[i].words);
        }
    }
}

static bool apply_rest(const struct line *line, struct ctest_options *options) {
    struct arena *arena = line->arena;
    string_list rest = line->rest;
    if (!rest.count) {
        return true;
    }
    if (strcmp(rest.items[0], "--") != 0) {
        options->is_for_real_ctest |= is_for_real_ctest(rest);
        return options->is_for_real_ctest ||
               FAIL(line->err, "%s is for --build-and-test", rest.items[0]);
    }
    strings_extend(arena, &options->arguments, (string_list){rest.items + 1, rest.count - 1});
    return !options->client.is_on ||
           FAIL(line->err, "The -- option cannot be used with -D, -T, or -M dashboard mode.");
}

/* A preset's environment counts as if it had been there from the start. */
static bool apply_preset(const struct line *typed, struct request *request) {
    struct ctest_options *options = &request->ctest;
    struct line line = {.arena = typed->arena, .own = typed->own, .err = typed->err};
    string_list words = {0};
    for (size_t i = 0; i < typed->uses.count; i++) {
        const struct use *use = &typed->uses.items[i];
        options->preset = string_equal(use->name, "--preset") ? use->value : options->preset;
        options->presets_file =
            string_equal(use->name, "--presets-file") ? use->value : options->presets_file;
    }
    if (!options->preset) {
        return true;
    }
    if (!ctest_preset_read(line.arena, options, &words, line.err)) {
        return false;
    }
    for (size_t i = 0; i < options->environment.count; i++) {
        const char *entry = options->environment.items[i];
        setenv(arena_copy(line.arena, entry, strcspn(entry, "=")), text_after(entry, "="), true);
    }
    return (split(&line, words) && apply(&line, request)) ||
           FAIL_AT(line.err, "the test preset %s", options->preset);
}

static bool parse(struct arena *arena, string_list words, struct request *request,
                  struct error *err) {
    struct line line = {.arena = arena, .own = own_flags(arena), .err = err};
    struct ctest_options *options = &request->ctest;
    string_list own = {0};
    if (!split(&line, words) || !gather_own(&line, &own) ||
        !options_parse(arena, line.own, own, request, err)) {
        return false;
    }
    request->spelling.words = words;
    request->policy.slow_after = 0;
    options->own_words = own;
    options->words = words_of(arena, line.uses);
    strings_extend(arena, &options->words, line.rest);
    ctest_flags_begin(arena, request);
    bool ok = apply_preset(&line, request) && apply(&line, request) && apply_rest(&line, options);
    find_unused(&line, request);
    return ok && ctest_flags_end(arena, request, err);
}

static bool drive(struct driver *driver, const struct request *request, struct error *err) {
    if (request->ctest.wants_version) {
        buffer_add(&driver->text, "ctest version " CTEST_VERSION "\n\nThis is tare " TARE_VERSION
                                  ", which stands in for it.\n");
        return true;
    }
    if (request->ctest.lists_presets) {
        return ctest_preset_list(&driver->arena, &request->ctest, &driver->text, err);
    }
    return (!request->fail_on_missing || request->baseline ||
            FAIL(err, "--fail-on-missing needs a --baseline to miss tests from")) &&
           drive_ctest(driver, request, err);
}

const struct command COMMAND_CTEST = {
    .name = "ctest",
    .help = "stand in for CMake's ctest",
    .usage = "Usage: tare ctest [OPTIONS] [-- TEST-ARGUMENTS]\n"
             "Stands in for ctest 4.4, with its flags, lines, files and exit codes, and stores\n"
             "the run in the build folder. So does tare through a link named ctest.\n",
    .all_options = all_options,
    .parse = parse,
    .drive = drive,
    .cannot_code = 1,
};
