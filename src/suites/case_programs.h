/* Finds the program in the command of a case, behind any launcher or emulator, and tells whether
 * it is of a framework. The drivers call it to plan batches, and project files to open a test. */
#pragma once

#include "base/table.h"
#include "measure/frameworks/framework.h"
#include "model/test.h"

/** Remembers what it has found, in `arena`. Start with only that set. */
struct case_programs {
    struct arena *arena;
    struct table answers;
};

/** What framework_recognise() makes of a test; with no framework unless it is one command. */
struct case_command case_programs_command(struct arena *arena, const struct test *test);

/** The absolute path of the program; NULL if it is not there, or not of the command's framework. */
const char *case_programs_find(struct case_programs *programs, const struct step *step,
                               const struct case_command *command);

/** The same program's place among the words of a step that has no selector yet; else 0. */
size_t case_programs_place(struct arena *arena, const struct step *step);

/** Whether one of `signs` is among the bytes of that program. */
bool case_programs_has_sign(struct arena *arena, const struct step *step, string_list signs);

/** What a test of one step would find in a variable, or NULL. */
const char *case_programs_variable(const struct test *test, const char *name);

void case_programs_destroy(struct case_programs *programs);
