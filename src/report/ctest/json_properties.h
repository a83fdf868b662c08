/* A test's properties as json-v1 has them, for json.c. */
#pragma once

#include "model/test.h"

#include <jansson.h>

/** A new string, or array of them, whatever bytes the text has. */
json_t *ctest_json_text(struct arena *arena, const char *text);
json_t *ctest_json_texts(struct arena *arena, string_list texts);

/** A new array. `also_after` names the tests that its fixtures make it wait for. */
json_t *ctest_json_properties(struct arena *arena, const struct test *test, string_list also_after);
