#include "cli/options/overlay.h"

#include "base/memory.h"
#include "base/shell.h"
#include "base/text.h"
#include "os/path_lookup.h"
#include "report/secret.h"

enum {
    NEW_RUN = WAY_RERUN | WAY_CONTINUE,
    ALWAYS = WAY_RESUME | WAY_REPEAT | NEW_RUN,
};

/** An exception, for the options whose fields lie in one member of the request. */
struct rule {
    size_t offset;
    size_t size;
    unsigned dropped; /**< The ways that do not take it over. */
    bool may_change;
};

#define MEMBER(member) AT(member), sizeof(((struct request *)0)->member)

static const struct rule RULES[] = {
    /* They say what one call of tare is to do. */
    {MEMBER(earlier.resume), ALWAYS, true},
    {MEMBER(earlier.continued), ALWAYS, true},
    {MEMBER(state_dir), ALWAYS, true},
    {MEMBER(dry_run), ALWAYS, true},
    {MEMBER(build.generate), ALWAYS, true},
    {MEMBER(ci.pulls), ALWAYS, true},
    {MEMBER(ci.stages), NEW_RUN | WAY_REPEAT, true},
    {MEMBER(build.cdash), NEW_RUN | WAY_REPEAT, true},
    {MEMBER(reports), NEW_RUN, true},
    {MEMBER(policy.debugger), NEW_RUN, false},
    /* With the old run's name, the new one would silently become the baseline of later ones. */
    {MEMBER(name), NEW_RUN | WAY_REPEAT, false},
    /* The failures are of one shard already. */
    {MEMBER(shard), WAY_RERUN, false},

    /* The rest of a run may have another machine, and other limits. */
    {MEMBER(builds_first), 0, true},
    {MEMBER(policy.jobs), 0, true},
    {MEMBER(policy.timeout), 0, true},
    {MEMBER(policy.timeout_scale), 0, true},
    {MEMBER(policy.repeat), 0, true},
    {MEMBER(policy.stop_on_failure), 0, true},
    {MEMBER(policy.batching), 0, true},
    {MEMBER(policy.batch_check), 0, true},
    {MEMBER(policy.max_output), 0, true},
    {MEMBER(policy.slow_after), 0, true},
    {MEMBER(policy.profiler), 0, true},
    {MEMBER(gpus), 0, true},
    {MEMBER(resource_file), 0, true},
    {MEMBER(launcher), 0, true},
    {MEMBER(slurm), 0, true},
    {MEMBER(build.jobs), 0, true},
    {MEMBER(build.token_file), 0, true},
};

static struct rule rule_for(const struct option *option) {
    for (size_t i = 0; i < COUNT_OF(RULES); i++) {
        if (option->offset - RULES[i].offset < RULES[i].size) {
            return RULES[i];
        }
    }
    /* One without a setter is only accepted. */
    return (struct rule){.may_change = !option->set};
}

bool overlay_may_change(const struct option *option) {
    return rule_for(option).may_change;
}

static void drop_where(struct command_line *line, bool (*fits)(const struct option *, size_t),
                       size_t argument) {
    size_t kept = 0;
    for (size_t i = 0; i < line->options.count; i++) {
        if (!fits(line->options.items[i].option, argument)) {
            line->options.items[kept++] = line->options.items[i];
        }
    }
    line->options.count = kept;
}

static bool is_dropped(const struct option *option, size_t way) {
    return rule_for(option).dropped & way;
}

static bool has_field(const struct option *option, size_t offset) {
    return option->offset == offset;
}

static bool has_topic(const struct option *option, size_t topic) {
    return option->topic == topic;
}

void overlay_drop_own(struct command_line *stored, enum way way) {
    drop_where(stored, is_dropped, way);
}

void overlay_drop_field(struct command_line *line, size_t offset) {
    drop_where(line, has_field, offset);
}

void overlay_drop_topic(struct command_line *line, enum topic topic) {
    drop_where(line, has_topic, topic);
}

given_list overlay_uses(struct arena *arena, const struct command_line *line,
                        const struct option *option) {
    given_list uses = {0};
    for (size_t i = 0; i < line->options.count; i++) {
        if (line->options.items[i].option == option) {
            LIST_PUSH(arena, &uses, line->options.items[i]);
        }
    }
    return uses;
}

static bool takes_name(const struct option *option) {
    return option->value_name && strchr(option->value_name, '=');
}

static bool takes_path(const struct option *option) {
    const char *kind = option->value_name;
    return kind && strcmp(kind, "RUN") != 0 &&
           (option->set == option_set_path || option->set == option_add_path ||
            strings_contain(STRINGS("F", "FILE", "DIR", "F|CONFIG", "TOOLCHAIN"), kind));
}

static bool is_same_word(struct arena *arena, const char *one, const char *other) {
    return string_equal(cdash_hide_secrets(arena, one), cdash_hide_secrets(arena, other));
}

static bool is_same_use(struct arena *arena, const struct given *one, const struct given *other) {
    return is_same_word(arena, one->value, other->value) ||
           (one->value && other->value && takes_path(one->option) &&
            path_is_same(one->value, other->value));
}

static bool has_same_name(const char *one, const char *other) {
    size_t length = strcspn(one, ":=");
    return length == strcspn(other, ":=") && strncmp(one, other, length) == 0;
}

/** The last of the uses that has the NAME of `named`, or NULL. */
static const struct given *find_name(given_list uses, const struct given *named) {
    for (size_t i = uses.count; i-- > 0;) {
        if (has_same_name(uses.items[i].value, named->value)) {
            return &uses.items[i];
        }
    }
    return NULL;
}

static bool uses_start_with(struct arena *arena, given_list uses, given_list start) {
    bool fits = uses.count >= start.count;
    for (size_t i = 0; fits && i < start.count; i++) {
        fits = is_same_use(arena, &uses.items[i], &start.items[i]);
    }
    return fits;
}

static bool words_start_with(struct arena *arena, string_list words, string_list start) {
    bool fits = words.count >= start.count;
    for (size_t i = 0; fits && i < start.count; i++) {
        fits = is_same_word(arena, words.items[i], start.items[i]);
    }
    return fits;
}

bool overlay_differs(struct arena *arena, const struct command_line *under,
                     const struct command_line *over, const struct option *option) {
    given_list old = overlay_uses(arena, under, option);
    given_list new = overlay_uses(arena, over, option);
    if (!takes_name(option)) {
        return new.count && (new.count != old.count || !uses_start_with(arena, new, old));
    }
    for (size_t i = 0; i < new.count; i++) {
        const struct given *had = find_name(old, &new.items[i]);
        if (!had || !is_same_use(arena, had, find_name(new, had))) {
            return true;
        }
    }
    return false;
}

bool overlay_project_differs(struct arena *arena, const struct command_line *under,
                             const struct command_line *over) {
    return over->project.count && (over->project.count != under->project.count ||
                                   !words_start_with(arena, over->project, under->project));
}

static bool is_replaced(struct arena *arena, const struct command_line *under,
                        const struct command_line *over, const struct given *use, bool adds) {
    const struct option *option = use->option;
    given_list new = overlay_uses(arena, over, option);
    bool is_list = option->set == option_add_text || option->set == option_add_path;
    if (takes_name(option)) {
        return find_name(new, use) != NULL;
    }
    return new.count &&
           (!adds || !is_list || uses_start_with(arena, new, overlay_uses(arena, under, option)));
}

static bool is_defined_anew(const char *word, string_list words) {
    bool is_anew = false;
    for (size_t i = 0; text_starts_with(word, "-D") && strchr(word, '=') && i < words.count; i++) {
        is_anew = is_anew || has_same_name(word, words.items[i]);
    }
    return is_anew;
}

/* A "--" with nothing after it is the way to say that there are to be none. */
static string_list project_of(struct arena *arena, string_list old, const struct command_line *over,
                              bool adds) {
    string_list new = over->project;
    if (!over->has_dashes || !new.count || !adds || words_start_with(arena, new, old)) {
        return over->has_dashes ? new : old;
    }
    string_list both = {0};
    for (size_t i = 0; i < old.count; i++) {
        STRINGS_ADD(arena, &both, is_defined_anew(old.items[i], new) ? NULL : old.items[i]);
    }
    strings_extend(arena, &both, new);
    return both;
}

void overlay_apply(struct arena *arena, struct command_line *under, const struct command_line *over,
                   bool adds) {
    given_list both = {0};
    for (size_t i = 0; i < under->options.count; i++) {
        if (!is_replaced(arena, under, over, &under->options.items[i], adds)) {
            LIST_PUSH(arena, &both, under->options.items[i]);
        }
    }
    for (size_t i = 0; i < over->options.count; i++) {
        LIST_PUSH(arena, &both, over->options.items[i]);
    }
    under->options = both;
    under->project = project_of(arena, under->project, over, adds);
    under->has_dashes |= over->has_dashes;
}

struct given overlay_spell(struct arena *arena, const struct option *option, const char *value) {
    struct given use = {.option = option, .value = value};
    const char *name = option_words(arena, option->names).items[0];
    if (value && option->takes != VALUE_REQUIRED) {
        strings_format(arena, &use.words, "%s=%s", name, value);
    } else {
        STRINGS_ADD(arena, &use.words, name, value);
    }
    return use;
}

/** NULL if the command's program is no relative path. */
static const char *anchor_command(struct arena *arena, const char *command, const char *folder) {
    string_list words = {0};
    struct error told_later;
    if (!shell_split(arena, command, &words, &told_later) || !words.count ||
        words.items[0][0] == '/' || !strchr(words.items[0], '/')) {
        return NULL;
    }
    struct buffer line = {0};
    shell_quote(&line, arena_format(arena, "%s/", folder));
    buffer_add(&line, command + strspn(command, " \t"));
    return buffer_finish(&line, arena);
}

/** NULL if the value means the same in every folder. */
static const char *anchor_value(struct arena *arena, const struct given *use, const char *folder) {
    const char *value = use->value;
    const char *kind = use->option->value_name;
    if (value && string_equal(kind, "'COMMAND'")) {
        return anchor_command(arena, value, folder);
    }
    if (!value || !takes_path(use->option) || value[0] == '/' || strcmp(value, "-") == 0) {
        return NULL;
    }
    const char *path = path_join(arena, folder, value);
    return !strings_contain(STRINGS("PROGRAM", "F|CONFIG", "TOOLCHAIN"), kind) || path_is_file(path)
               ? path
               : NULL;
}

void overlay_anchor(struct arena *arena, struct command_line *line, const char *folder) {
    for (size_t i = 0; i < line->options.count; i++) {
        struct given *use = &line->options.items[i];
        const char *value = use->is_withheld ? NULL : anchor_value(arena, use, folder);
        *use = value ? overlay_spell(arena, use->option, value) : *use;
    }
    for (size_t i = 0; i < line->operands.count; i++) {
        const char *word = line->operands.items[i];
        size_t length = strcspn(word, "=/");
        bool is_named =
            length && word[length] == '=' && !path_exists(path_join(arena, folder, word));
        length = is_named ? length + 1 : 0;
        line->operands.items[i] = arena_format(arena, "%.*s%s", (int)length, word,
                                               path_from(arena, folder, word + length));
    }
}

string_list overlay_words(struct arena *arena, const struct command_line *line) {
    string_list words = {0};
    strings_extend(arena, &words, line->operands);
    for (size_t i = 0; i < line->options.count; i++) {
        strings_extend(arena, &words, line->options.items[i].words);
    }
    STRINGS_ADD(arena, &words, line->project.count ? "--" : NULL);
    strings_extend(arena, &words, line->project);
    return words;
}
