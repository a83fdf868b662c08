#include "suites/gherkin/recipe.h"

#include "base/text.h"
#include "os/path_lookup.h"

enum {
    MOST_STEPS = 10000,
    MOST_VARIABLES = 1000,
};

bool recipe_set_variable(struct recipe *recipe, const char *name, const char *value,
                         struct error *err) {
    if (!name[0] || strchr(name, '=')) {
        return FAIL(err, "\"%s\" is not the name of an environment variable", name);
    }
    if (recipe->environment.count == MOST_VARIABLES) {
        return FAIL(err, "a scenario may set variables %d times at most", MOST_VARIABLES);
    }
    LIST_PUSH(recipe->arena, &recipe->environment,
              value ? arena_format(recipe->arena, "%s=%s", name, value) : name);
    recipe->frozen = (string_list){0};
    return true;
}

void recipe_set_folder(struct recipe *recipe, const char *folder) {
    bool is_private = text_starts_with(folder, STEP_SCRATCH);
    recipe->folder =
        is_private ? folder
                   : path_absolute(recipe->arena, path_join(recipe->arena, recipe->home, folder));
}

static bool add_step(struct recipe *recipe, struct step step, struct error *err) {
    if (recipe->test->steps.count == MOST_STEPS) {
        return FAIL(err, "a scenario may have %d commands and files at most", MOST_STEPS);
    }
    step.origin = recipe->origin;
    LIST_PUSH(recipe->arena, &recipe->test->steps, step);
    return true;
}

static bool mentions_scratch(string_list texts) {
    for (size_t i = 0; i < texts.count; i++) {
        if (strstr(texts.items[i], STEP_SCRATCH)) {
            return true;
        }
    }
    return false;
}

bool recipe_run(struct recipe *recipe, string_list command, unsigned times, bool profiles,
                struct error *err) {
    if (!command.count || !command.items[0][0]) {
        return FAIL(err, "the command is empty");
    }
    if (!recipe->frozen.count) {
        strings_extend(recipe->arena, &recipe->frozen, recipe->environment);
    }
    recipe->test->has_scratch |= mentions_scratch(command) || mentions_scratch(recipe->frozen) ||
                                 strstr(recipe->folder, STEP_SCRATCH);
    struct step step = {.command = command,
                        .folder = recipe->folder,
                        .environment = recipe->frozen,
                        .uses_own_path = true,
                        .times = times,
                        .times_gpu = profiles};
    bool ok = add_step(recipe, step, err);
    recipe->command = ok ? recipe->test->steps.count : recipe->command;
    recipe->profiles = profiles;
    return ok;
}

const char *recipe_write(struct recipe *recipe, const char *name, struct slice content,
                         struct error *err) {
    const char *path = path_from(recipe->arena, STEP_SCRATCH, name);
    const char *below = path_below(STEP_SCRATCH, path);
    if (!below || !below[0]) {
        error_set(err, "\"%s\" is not a file's name within the scenario's private folder", name);
        return NULL;
    }
    recipe->test->has_scratch = true;
    struct step step = {.file = path, .content = content, .folder = recipe->home};
    return add_step(recipe, step, err) ? path : NULL;
}

static struct step *last_command(const struct recipe *recipe, struct error *err) {
    if (!recipe->command) {
        error_set(err, "nothing has run yet, so there is nothing to check; put a step such as "
                       "\"When I run `COMMAND`\" before it");
        return NULL;
    }
    return &recipe->test->steps.items[recipe->command - 1];
}

bool recipe_expect_code(struct recipe *recipe, int code, struct error *err) {
    struct step *step = last_command(recipe, err);
    if (!step) {
        return false;
    }
    if (step->expect.code_is_success && step->expect.exit_code != code) {
        return FAIL(err, "an earlier step expects the exit code %d of the same command",
                    step->expect.exit_code);
    }
    step->expect.exit_code = code;
    step->expect.code_is_success = true;
    step->expect.origin = recipe->origin;
    return true;
}

bool recipe_expect_output(struct recipe *recipe, const char *pattern, bool wanted,
                          struct error *err) {
    struct step *step = last_command(recipe, err);
    if (!step || !regex_check(pattern, REGEX_PYTHON, err)) {
        return false;
    }
    LIST_PUSH(recipe->arena, &step->expect.patterns,
              (struct pattern){pattern, REGEX_PYTHON, wanted ? PATTERN_REQUIRED : PATTERN_FAIL,
                               recipe->origin});
    return true;
}

bool recipe_add_value(struct recipe *recipe, struct value_pattern value, struct error *err) {
    struct step *step = last_command(recipe, err);
    if (!step || !value_check(&value, err)) {
        return false;
    }
    LIST_PUSH(recipe->arena, &step->values, value);
    return true;
}

bool recipe_expect_budget(struct recipe *recipe, struct budget budget, struct error *err) {
    struct step *step = last_command(recipe, err);
    bool is_kernel = budget.metric == METRIC_KERNEL_SECONDS;
    if (!step || (is_kernel && !regex_check(budget.subject, REGEX_PYTHON, err))) {
        return false;
    }
    step->times_gpu |= is_kernel || budget.metric == METRIC_GPU_SECONDS;
    budget.origin = recipe->origin;
    LIST_PUSH(recipe->arena, &step->budgets, budget);
    return true;
}

enum metric recipe_time_metric(const struct recipe *recipe) {
    return recipe->profiles ? METRIC_GPU_SECONDS : METRIC_SECONDS;
}

bool recipe_finish(struct recipe *recipe, struct error *err) {
    return recipe->command || recipe->test->skip_reason ||
           FAIL(err, "the scenario runs nothing; give it a step such as \"When I run `COMMAND`\"");
}
