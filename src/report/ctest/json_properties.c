#include "report/ctest/json_properties.h"

#include "base/table.h"
#include "base/text.h"
#include "suites/ctest/cmake_syntax.h"
#include "suites/ctest/resource_file.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

/** One property of one test. */
struct property {
    struct arena *arena;
    const struct test *test;
    string_list also_after;
    string_list values; /**< Each that it was given. */
    const char *last;   /**< Or NULL. */
};

json_t *ctest_json_text(struct arena *arena, const char *text) {
    return json_string(text_repair(arena, slice_of(text)).data);
}

json_t *ctest_json_texts(struct arena *arena, string_list texts) {
    json_t *array = json_array();
    for (size_t i = 0; i < texts.count; i++) {
        json_array_append_new(array, ctest_json_text(arena, texts.items[i]));
    }
    return array;
}

static string_list elements_of(const struct property *property) {
    string_list elements = {0};
    for (size_t i = 0; i < property->values.count; i++) {
        cmake_split_list(property->arena, property->values.items[i], &elements);
    }
    return elements;
}

static double number_of(const char *text) {
    double number = text ? strtod(text, NULL) : 0;
    return isfinite(number) ? number : 0;
}

/* Each of these gives NULL for a value that ctest leaves out. */

static json_t *as_list(const struct property *property) {
    string_list elements = elements_of(property);
    return elements.count ? ctest_json_texts(property->arena, elements) : NULL;
}

static json_t *as_set(const struct property *property) {
    string_list elements = elements_of(property);
    strings_sort_unique(&elements);
    return elements.count ? ctest_json_texts(property->arena, elements) : NULL;
}

static json_t *as_flag(const struct property *property) {
    return property->last && cmake_is_on(property->last) ? json_true() : NULL;
}

static json_t *as_text(const struct property *property) {
    return property->last && property->last[0] ? ctest_json_text(property->arena, property->last)
                                               : NULL;
}

static json_t *as_seconds(const struct property *property) {
    return property->last ? json_real(number_of(property->last)) : NULL;
}

static json_t *as_cost(const struct property *property) {
    double cost = (float)number_of(property->last);
    return cost != 0 ? json_real(cost) : NULL;
}

static json_t *as_processors(const struct property *property) {
    double count = number_of(property->last);
    return count >= 2 && count <= INT_MAX ? json_integer((int)count) : NULL;
}

static json_t *as_skip_code(const struct property *property) {
    const struct expectation *expect = &property->test->steps.items[0].expect;
    return expect->has_skip_code ? json_integer(expect->skip_code) : NULL;
}

static json_t *as_folder(const struct property *property) {
    return property->last ? as_text(property)
                          : ctest_json_text(property->arena, property->test->declaration->folder);
}

static json_t *as_dependencies(const struct property *property) {
    string_list names = elements_of(property);
    struct table seen = {0};
    for (size_t i = 0; i < names.count; i++) {
        table_put(&seen, names.items[i], &seen);
    }
    for (size_t i = 0; i < property->also_after.count; i++) {
        if (!table_put(&seen, property->also_after.items[i], &seen)) {
            LIST_PUSH(property->arena, &names, property->also_after.items[i]);
        }
    }
    table_destroy(&seen);
    return names.count ? ctest_json_texts(property->arena, names) : NULL;
}

static json_t *as_measurements(const struct property *property) {
    measurement_list all = property->test->measurements;
    string_list names = {0};
    for (size_t i = 0; i < all.count; i++) {
        LIST_PUSH(property->arena, &names, all.items[i].name);
    }
    strings_sort_unique(&names);
    json_t *array = names.count ? json_array() : NULL;
    for (size_t i = 0; i < names.count; i++) {
        size_t last = all.count - 1;
        while (strcmp(all.items[last].name, names.items[i]) != 0) {
            last--;
        }
        json_array_append_new(array, json_pack("{ssss}", "measurement", names.items[i], "value",
                                               all.items[last].value));
    }
    return array;
}

static json_t *as_resource_groups(const struct property *property) {
    request_list requests = {0};
    if (!property->last ||
        !resource_groups_parse(property->arena, property->last, &requests, ERROR_IGNORED) ||
        !requests.count) {
        return NULL;
    }
    json_t *groups = json_array();
    json_t *needs = NULL;
    for (size_t i = 0; i < requests.count; i++) {
        const struct resource_request *request = &requests.items[i];
        if (!i || request->group != requests.items[i - 1].group) {
            needs = json_array();
            json_array_append_new(groups, json_pack("{so}", "requirements", needs));
        }
        json_array_append_new(needs, json_pack("{sssI}", ".type", request->type, "slots",
                                               (json_int_t)request->slots));
    }
    return groups;
}

static json_t *as_timeout_after_match(const struct property *property) {
    pattern_list patterns = property->test->steps.items[0].expect.patterns;
    string_list sources = {0};
    for (size_t i = 0; i < patterns.count; i++) {
        if (patterns.items[i].role == PATTERN_RESTART) {
            LIST_PUSH(property->arena, &sources, patterns.items[i].source);
        }
    }
    return sources.count ? json_pack("{sosf}", "regex", ctest_json_texts(property->arena, sources),
                                     "timeout", property->test->limit.after_match)
                         : NULL;
}

/* In ctest's order. Any other property follows as text, by its name. */
static const struct known_property {
    const char *name;
    json_t *(*value)(const struct property *property);
} known[] = {
    {"ATTACHED_FILES_ON_FAIL", as_list},
    {"ATTACHED_FILES", as_list},
    {"COST", as_cost},
    {"DEPENDS", as_dependencies},
    {"DISABLED", as_flag},
    {"ENVIRONMENT", as_list},
    {"ENVIRONMENT_MODIFICATION", as_list},
    {"FAIL_REGULAR_EXPRESSION", as_list},
    {"SKIP_REGULAR_EXPRESSION", as_list},
    {"FIXTURES_CLEANUP", as_set},
    {"FIXTURES_REQUIRED", as_set},
    {"FIXTURES_SETUP", as_set},
    {"GENERATED_RESOURCE_SPEC_FILE", as_text},
    {"LABELS", as_set},
    {"MEASUREMENT", as_measurements},
    {"PASS_REGULAR_EXPRESSION", as_list},
    {"RESOURCE_GROUPS", as_resource_groups},
    {"PROCESSOR_AFFINITY", as_flag},
    {"PROCESSORS", as_processors},
    {"REQUIRED_FILES", as_list},
    {"RESOURCE_LOCK", as_set},
    {"RUN_SERIAL", as_flag},
    {"SKIP_RETURN_CODE", as_skip_code},
    {"TIMEOUT", as_seconds},
    {"TIMEOUT_SIGNAL_NAME", as_text},
    {"TIMEOUT_SIGNAL_GRACE_PERIOD", as_seconds},
    {"TIMEOUT_AFTER_MATCH", as_timeout_after_match},
    {"WILL_FAIL", as_flag},
    {"WORKING_DIRECTORY", as_folder},
};

static struct property find(struct arena *arena, const struct test *test, const char *name) {
    string_list pairs = test->declaration->properties;
    struct property property = {.arena = arena, .test = test};
    for (size_t i = 0; i + 1 < pairs.count; i += 2) {
        if (strcmp(pairs.items[i], name) == 0) {
            property.last = pairs.items[i + 1];
            LIST_PUSH(arena, &property.values, property.last);
        }
    }
    return property;
}

static void add(struct arena *arena, json_t *array, const char *name, json_t *value) {
    if (value) {
        json_array_append_new(
            array, json_pack("{soso}", "name", ctest_json_text(arena, name), "value", value));
    }
}

json_t *ctest_json_properties(struct arena *arena, const struct test *test,
                              string_list also_after) {
    json_t *array = json_array();
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        struct property property = find(arena, test, known[i].name);
        property.also_after = also_after;
        add(arena, array, known[i].name, known[i].value(&property));
    }
    string_list pairs = test->declaration->properties;
    string_list others = {0};
    for (size_t i = 0; i < pairs.count; i += 2) {
        STRINGS_ADD(arena, &others, ROW_NAMED(known, pairs.items[i]) ? NULL : pairs.items[i]);
    }
    strings_sort_unique(&others);
    for (size_t i = 0; i < others.count; i++) {
        const char *name = others.items[i];
        add(arena, array, name, ctest_json_text(arena, find(arena, test, name).last));
    }
    return array;
}
