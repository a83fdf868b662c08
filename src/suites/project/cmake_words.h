/* CMake's own arguments among the words after "--", for the loader. */
#pragma once

#include "suites/project/choices.h"

/** Moves them from `words` to the end of `taken`, with the paths made absolute. An option of the
 *  project's wins over one of CMake's with the same name. */
bool cmake_words_take(struct arena *arena, choice_list choices, string_list *words,
                      string_list *taken, struct error *err);
