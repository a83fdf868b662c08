/* Reads CTestConfig.cmake without running it. Only set() and simple conditions are followed; what
 * else a value depends on makes it unsure, and then CMake's own DartConfiguration.tcl is asked. */
#include "base/text.h"
#include "os/path_lookup.h"
#include "os/text_file.h"
#include "report/cdash/cdash.h"
#include "suites/ctest/cmake_syntax.h"
#include "suites/ctest/settings.h"

#include <stdlib.h>

enum {
    LARGEST_FILE = 1 << 20,
    LONGEST_VALUE = 8192,
};

/* Ordered so that AND is the least of two. */
enum truth {
    NO,
    UNSURE,
    YES,
};

struct branch {
    enum truth around; /**< Whether the if() itself is reached. */
    enum truth taken;  /**< Whether one of its branches so far was. */
    struct branch *outer;
};

struct variable {
    const char *value; /**< NULL if it is unsure. */
    size_t line;
};

struct script {
    struct arena *arena;
    struct table variables;
    struct branch *branch;
    enum truth reached;
    size_t unsure_line;
};

static enum truth both(enum truth one, enum truth other) {
    return one < other ? one : other;
}

static enum truth negate(enum truth truth) {
    return (enum truth)(YES - truth);
}

/** The value of "${name}" or "$ENV{name}", or NULL if it is unsure. */
static const char *look_up(const struct script *script, bool in_environment, const char *name) {
    const struct variable *variable = table_get(&script->variables, name);
    const char *value = in_environment ? getenv(name) : variable ? variable->value : NULL;
    return in_environment && !value ? "" : value;
}

/** The argument's value, or NULL if it is unsure. */
static const char *expand(const struct script *script, const struct cmake_argument *argument) {
    struct buffer out = {0};
    struct slice rest = argument->text;
    bool is_sure = true;
    bool is_raw = argument->quoting == CMAKE_BRACKETED;
    while (rest.length && is_sure) {
        bool in_environment = !is_raw && slice_take(&rest, "$ENV{");
        if (in_environment || (!is_raw && slice_take(&rest, "${"))) {
            const char *end = memchr(rest.data, '}', rest.length);
            size_t length = end ? (size_t)(end - rest.data) : 0;
            const char *name = arena_copy(script->arena, rest.data, length);
            const char *value = look_up(script, in_environment, name);
            is_sure = end && value && out.length + strnlen(value, LONGEST_VALUE) < LONGEST_VALUE;
            buffer_add(&out, is_sure ? value : "");
            rest = slice_from(rest, end ? length + 1 : 0);
        } else if (is_raw || !slice_take(&rest, "\\\n")) {
            rest = slice_from(rest, !is_raw && rest.length > 1 && rest.data[0] == '\\');
            buffer_put(&out, rest.data[0]);
            rest = slice_from(rest, 1);
        }
    }
    const char *value = arena_string(script->arena, is_sure ? buffer_string(&out) : "");
    buffer_destroy(&out);
    return is_sure ? value : NULL;
}

static enum truth compare(const struct script *script, const char **words) {
    const struct variable *variable = table_get(&script->variables, words[0]);
    /* The file that CDash offers for download asks whether CMake is 3.14 or newer. */
    if (strcmp(words[0], "CMAKE_VERSION") == 0 || strcmp(words[0], "CTEST_VERSION") == 0) {
        return strstr(words[1], "VERSION_GREATER") ? YES
               : strstr(words[1], "VERSION_LESS")  ? NO
                                                   : UNSURE;
    }
    if (strcmp(words[1], "STREQUAL") != 0 || !variable || !variable->value) {
        return UNSURE;
    }
    return strcmp(variable->value, words[2]) == 0 ? YES : NO;
}

static enum truth evaluate(const struct script *script, const struct cmake_command *command) {
    const char *all[4] = {0};
    size_t count = command->arguments.count;
    if (command->unusual || !count || count > 4) {
        return UNSURE;
    }
    for (size_t i = 0; i < count; i++) {
        if (!(all[i] = expand(script, &command->arguments.items[i]))) {
            return UNSURE;
        }
    }
    bool negated = strcmp(all[0], "NOT") == 0;
    enum truth truth = count - negated == 3 ? compare(script, all + negated) : UNSURE;
    return negated ? negate(truth) : truth;
}

static void enter_branch(struct script *script, enum truth condition) {
    struct branch *branch = script->branch;
    script->reached = both(branch->around, both(negate(branch->taken), condition));
    branch->taken = condition > branch->taken ? condition : branch->taken;
}

static void set_variable(struct script *script, const struct cmake_command *command) {
    const struct cmake_argument *arguments = command->arguments.items;
    const char *name = command->arguments.count ? expand(script, arguments) : NULL;
    if (name && script->reached != NO) {
        struct variable *variable = ARENA_NEW(script->arena, struct variable, 1);
        const char *value = command->arguments.count > 1 ? expand(script, arguments + 1) : "";
        *variable = (struct variable){script->reached == YES ? value : NULL, command->line};
        table_put(&script->variables, name, variable);
    }
}

static void follow(struct script *script, const struct cmake_command *command) {
    struct arena *arena = script->arena;
    const char *name = command->name;
    if (strings_contain(STRINGS("if", "foreach", "while", "function", "macro"), name)) {
        struct branch *branch = ARENA_NEW(arena, struct branch, 1);
        *branch = (struct branch){script->reached, NO, script->branch};
        script->branch = branch;
        enter_branch(script, strcmp(name, "if") == 0 ? evaluate(script, command) : UNSURE);
    } else if (script->branch && strings_contain(STRINGS("elseif", "else"), name)) {
        enter_branch(script, strcmp(name, "else") == 0 ? YES : evaluate(script, command));
    } else if (script->branch &&
               strings_contain(
                   STRINGS("endif", "endforeach", "endwhile", "endfunction", "endmacro"), name)) {
        script->reached = script->branch->around;
        script->branch = script->branch->outer;
    } else if (strings_contain(STRINGS("set", "unset"), name)) {
        set_variable(script, command);
    }
}

/** The value of a variable; NULL if it has none, or, as `unsure_line` then says, no sure one. */
static const char *value_of(struct script *script, const char *name) {
    const struct variable *variable = table_get(&script->variables, name);
    if (variable && !variable->value) {
        script->unsure_line = variable->line;
    }
    return variable && variable->value && *variable->value ? variable->value : NULL;
}

static const char *find_url(struct script *script) {
    const char *url = value_of(script, "CTEST_SUBMIT_URL");
    if (url || script->unsure_line) {
        return url;
    }
    const char *method = value_of(script, "CTEST_DROP_METHOD");
    const char *site = value_of(script, "CTEST_DROP_SITE");
    const char *location = value_of(script, "CTEST_DROP_LOCATION");
    const char *user = value_of(script, "CTEST_DROP_SITE_USER");
    const char *password = value_of(script, "CTEST_DROP_SITE_PASSWORD");
    if (!site || script->unsure_line) {
        return NULL;
    }
    const char *login =
        user ? arena_format(script->arena, "%s:%s@", user, password ? password : "") : "";
    return arena_format(script->arena, "%s://%s%s%s", method ? method : "http", login, site,
                        location ? location : "");
}

static bool read_script(struct script *script, const char *path, struct error *err) {
    struct buffer saved = {0};
    struct buffer text = {0};
    bool ok = text_read_file(path, LARGEST_FILE, &saved, err);
    struct slice rest = buffer_slice(&saved);
    for (struct slice line; text_next_line(&rest, &line); buffer_put(&text, '\n')) {
        buffer_append(&text, line.data, line.length);
    }
    struct cmake_parser parser = {.rest = buffer_slice(&text), .line = 1};
    for (struct cmake_command command = {0}; ok; follow(script, &command)) {
        ok = cmake_next_command(&parser, script->arena, &command, err) ||
             FAIL_AT(err, "%s:%zu", path, command.line);
        if (!ok || !command.name) {
            break;
        }
    }
    buffer_destroy(&text);
    buffer_destroy(&saved);
    return ok;
}

static const char *find_file(struct arena *arena, const char *folder) {
    const char *path = folder ? path_join(arena, folder, "CTestConfig.cmake") : NULL;
    return path && path_exists(path) ? path : NULL;
}

static const char *ask_build(struct arena *arena, const char *folder, const char *key) {
    const char *value =
        folder ? ctest_read_setting(arena, folder, "DartConfiguration.tcl", key) : NULL;
    return value && *value && !text_ends_with(value, "://") ? value : NULL;
}

bool cdash_read_config(struct arena *arena, const char *source, const char *build_folder,
                       struct cdash_config *config, struct error *err) {
    *config = (struct cdash_config){0};
    const char *path = find_file(arena, source);
    path = path ? path : find_file(arena, build_folder);
    struct script script = {.arena = arena, .reached = YES};
    bool ok = !path || read_script(&script, path, err);
    if (ok && path) {
        config->url = find_url(&script);
        config->url = config->url ? config->url : ask_build(arena, build_folder, "SubmitURL:");
        if (!config->url && script.unsure_line) {
            config->unsure = arena_format(arena, "%s:%zu", path, script.unsure_line);
        }
        const char *start = value_of(&script, "CTEST_NIGHTLY_START_TIME");
        config->nightly_start = start ? start : ask_build(arena, build_folder, "NightlyStartTime:");
    }
    table_destroy(&script.variables);
    return ok;
}
