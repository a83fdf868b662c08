/* The steps that need no definition. */
#include "base/memory.h"
#include "base/number.h"
#include "base/shell.h"
#include "suites/gherkin/glossary.h"

#include <strings.h>

/* A number is matched loosely, so that "1,5" gets its own error and is not an undefined step. */
#define NUMBER "([-+]?[0-9.][-+0-9.,eE]*)"
#define TIME NUMBER " ?((?i:(?:micro|milli)?seconds?|minutes?|hours?|us|ms|s|min|h))"
#define SIZE NUMBER " ?((?i:[KMG]i?B))"
#define TEXT "\"(.*)\""

struct use {
    struct recipe *recipe;
    const char *values[4];
    struct error *err;
};

static bool read_number(const char *text, double *number, struct error *err) {
    return number_parse_real(text, number) ||
           FAIL(err, "\"%s\" is not a number; write one such as 1500 or 1.5", text);
}

static bool read_limit(const char *text, double *number, struct error *err) {
    return read_number(text, number, err) &&
           (*number >= 0 || FAIL(err, "nothing takes less than %s; a limit is above 0", text));
}

static double seconds_in(const char *unit) {
    static const struct {
        const char *start;
        double seconds;
    } units[] = {{"mic", 1e-6}, {"us", 1e-6}, {"mil", 1e-3},
                 {"ms", 1e-3},  {"min", 60},  {"h", 3600}};
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (strncasecmp(unit, units[i].start, strlen(units[i].start)) == 0) {
            return units[i].seconds;
        }
    }
    return 1;
}

static bool set_variable(const struct use *use) {
    struct buffer value = {0};
    for (const char *at = use->values[1]; *at; at++) {
        at += at[0] == '\\' && at[1] == '"';
        buffer_put(&value, *at);
    }
    return recipe_set_variable(use->recipe, use->values[0],
                               buffer_finish(&value, use->recipe->arena), use->err);
}

static bool set_folder(const struct use *use) {
    recipe_set_folder(use->recipe, use->values[0]);
    return true;
}

static bool add_command(const struct use *use, bool profiles) {
    uint64_t times = 1;
    if (use->values[1] &&
        !(number_parse_whole(use->values[1], RECIPE_MOST_TIMES, &times) && times)) {
        return FAIL(use->err, "\"%s\" is not a whole number from 1 to %d", use->values[1],
                    RECIPE_MOST_TIMES);
    }
    struct recipe *recipe = use->recipe;
    struct slice sign = shell_find_operator(use->values[0]);
    if (sign.length) {
        strings_format(recipe->arena, &recipe->warnings,
                       "%s: no shell runs this, so `%.*s` is only an argument; write "
                       "sh -c 'COMMAND', or quote the word",
                       recipe->origin, (int)sign.length, sign.data);
    }
    string_list command = {0};
    return shell_split(recipe->arena, use->values[0], &command, use->err) &&
           recipe_run(recipe, command, (unsigned)times, profiles, use->err);
}

static bool run(const struct use *use) {
    return add_command(use, false);
}

static bool profile(const struct use *use) {
    return add_command(use, true);
}

static bool expect_code(const struct use *use) {
    uint64_t code = 0;
    if (!number_parse_whole(use->values[0], 255, &code)) {
        return FAIL(use->err, "\"%s\" is not an exit code from 0 to 255", use->values[0]);
    }
    return recipe_expect_code(use->recipe, (int)code, use->err);
}

static bool expect_match(const struct use *use) {
    return recipe_expect_output(use->recipe, use->values[0], true, use->err);
}

static bool expect_no_match(const struct use *use) {
    return recipe_expect_output(use->recipe, use->values[0], false, use->err);
}

/** The number and the unit come after the subject, if there is one. */
static bool expect_seconds(const struct use *use, struct budget budget) {
    const char *const *time = use->values + (budget.subject != NULL);
    if (!read_limit(time[0], &budget.limit, use->err)) {
        return false;
    }
    budget.limit *= seconds_in(time[1]);
    return recipe_expect_budget(use->recipe, budget, use->err);
}

static bool expect_time(const struct use *use) {
    return expect_seconds(use, (struct budget){.metric = recipe_time_metric(use->recipe)});
}

static bool expect_cpu_time(const struct use *use) {
    return expect_seconds(use, (struct budget){.metric = METRIC_CPU_SECONDS});
}

static bool expect_kernel_time(const struct use *use) {
    return expect_seconds(
        use, (struct budget){.metric = METRIC_KERNEL_SECONDS, .subject = use->values[0]});
}

static bool expect_memory(const struct use *use) {
    double number = 0;
    uint64_t bytes = 0;
    const char *size = arena_format(use->recipe->arena, "%s %s", use->values[0], use->values[1]);
    return read_limit(use->values[0], &number, use->err) &&
           (number_parse_size(size, &bytes) || FAIL(use->err, "%s is too large a size", size)) &&
           recipe_expect_budget(
               use->recipe, (struct budget){.metric = METRIC_PEAK_MEMORY, .limit = (double)bytes},
               use->err);
}

static bool expect_printed(const struct use *use, bool is_floor) {
    struct budget budget = {
        .metric = METRIC_PRINTED, .subject = use->values[0], .is_floor = is_floor};
    return read_number(use->values[1], &budget.limit, use->err) &&
           recipe_expect_budget(use->recipe, budget, use->err);
}

static bool expect_more(const struct use *use) {
    return expect_printed(use, true);
}

static bool expect_less(const struct use *use) {
    return expect_printed(use, false);
}

static bool measure(const struct use *use) {
    struct value_pattern value = {.name = use->values[0],
                                  .unit = use->values[1],
                                  .source = use->values[2],
                                  .better = use->values[3]};
    return recipe_add_value(use->recipe, value, use->err);
}

static const struct builtin {
    const char *form;
    const char *pattern;
    bool (*add)(const struct use *use);
} BUILTINS[] = {
    {"the environment variable NAME is \"VALUE\"",
     "^the environment variable \"?([^\\s\"]+)\"? is " TEXT, set_variable},
    {"the working directory is \"DIR\"", "^the working directory is " TEXT, set_folder},
    {"I run `COMMAND`", "^I run `(.*)`(?: " NUMBER " times?)?", run},
    {"I profile `COMMAND`", "^I profile `(.*)`(?: " NUMBER " times?)?", profile},
    {"the exit code is N", "^the exit code is " NUMBER, expect_code},
    {"the output matches \"REGEX\"", "^the output matches " TEXT, expect_match},
    {"the output does not match \"REGEX\"", "^the output does not match " TEXT, expect_no_match},
    {"I measure \"NAME\" with \"REGEX\"",
     "^I measure \"([^\"]*)\"(?: in \"([^\"]+)\")? with " TEXT "(?:,? where (\\w+) is better)?",
     measure},
    {"I expect it to take less than N seconds", "^I expect it to take less than " TIME,
     expect_time},
    {"I expect it to use less than N MB of memory",
     "^I expect it to use less than " SIZE " of memory", expect_memory},
    {"I expect it to use less than N seconds of CPU time",
     "^I expect it to use less than " TIME " of CPU time", expect_cpu_time},
    {"I expect kernel \"REGEX\" to take less than N seconds",
     "^I expect kernel " TEXT " to take less than " TIME, expect_kernel_time},
    {"I expect \"NAME\" to be more than N", "^I expect " TEXT " to be more than " NUMBER,
     expect_more},
    {"I expect \"NAME\" to be less than N", "^I expect " TEXT " to be less than " NUMBER,
     expect_less},
};

static bool apply(const struct definition *definition, const struct step_call *call,
                  struct error *err) {
    if (call->step->table.count || call->step->doc_string) {
        return FAIL(err, "a built-in step takes no table and no doc string");
    }
    struct use use = {.recipe = &call->binding->recipe, .err = err};
    for (size_t i = 0; i < call->values.count && i < COUNT_OF(use.values); i++) {
        const char *text = call->values.items[i].text;
        use.values[i] = text ? arena_string(use.recipe->arena, text) : NULL;
    }
    return ((const struct builtin *)definition->context)->add(&use);
}

void glossary_add_builtins(struct arena *arena, glossary *definitions) {
    for (size_t i = 0; i < COUNT_OF(BUILTINS); i++) {
        struct definition *definition = ARENA_NEW(arena, struct definition, 1);
        *definition = (struct definition){
            .place = arena_format(arena, "the built-in step '%s'", BUILTINS[i].form),
            .form = BUILTINS[i].form,
            .apply = apply,
            .context = &BUILTINS[i],
        };
        phrase_compile(arena, BUILTINS[i].pattern, &definition->phrase, ERROR_IGNORED);
        memory_require(definition->phrase.regex);
        LIST_PUSH(arena, definitions, definition);
    }
}
