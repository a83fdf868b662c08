/* What a step definition can do: add to the test that its scenario becomes. Nothing runs here. The
 * built-in steps call it, and Lua's through project/scenario.c. */
#pragma once

#include "model/test.h"

/** Start with `arena`, `test`, `home` and `folder` set. Every string given must live in `arena`. */
struct recipe {
    struct arena *arena;
    struct test *test;
    const char *home;   /**< The feature file's folder, where relative folders start. */
    const char *folder; /**< Where the next command starts. */
    const char *origin; /**< The Gherkin step that is being added. */
    string_list warnings;
    string_list environment;
    string_list frozen; /**< A copy of it for commands to share; empty if it is out of date. */
    size_t command;     /**< The number, from 1, of the last step that runs something; or 0. */
    bool profiles;      /**< Whether "it" is that step's GPU time. */
};

/** A NULL `value` removes the variable. */
bool recipe_set_variable(struct recipe *recipe, const char *name, const char *value,
                         struct error *err);

void recipe_set_folder(struct recipe *recipe, const char *folder);

enum {
    RECIPE_MOST_TIMES = 1000000
};

bool recipe_run(struct recipe *recipe, string_list command, unsigned times, bool profiles,
                struct error *err);

/** Writes a file in the scenario's private folder. Returns its path there, or NULL. */
const char *recipe_write(struct recipe *recipe, const char *name, struct slice content,
                         struct error *err);

/* Each of these is about the last command, and fails if there is none. */
bool recipe_expect_code(struct recipe *recipe, int code, struct error *err);
bool recipe_expect_output(struct recipe *recipe, const char *pattern, bool wanted,
                          struct error *err);
bool recipe_add_value(struct recipe *recipe, struct value_pattern value, struct error *err);
bool recipe_expect_budget(struct recipe *recipe, struct budget budget, struct error *err);

/** The time that "it" takes: wall time after a run, and GPU time after a profile. */
enum metric recipe_time_metric(const struct recipe *recipe);

/** Fails if the scenario would pass without having run anything. */
bool recipe_finish(struct recipe *recipe, struct error *err);
