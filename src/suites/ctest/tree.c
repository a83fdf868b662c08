#include "suites/ctest/tree.h"

#include "os/path_lookup.h"
#include "suites/ctest/cmake_syntax.h"
#include "suites/ctest/support.h"

enum {
    /* A property is set on all of them, so their cost grows with the square of their number. */
    MOST_OF_ONE_NAME = 1000,
    MOST_COPIED = 256 << 20,
    COPY_COST = 64,
};

const char *ctest_tree_intern(struct ctest_tree *tree, const char *string) {
    char *known = table_get(&tree->strings, string);
    if (!known) {
        known = arena_string(tree->arena, string);
        table_put(&tree->strings, known, known);
    }
    return known;
}

static ctest_list *tests_in(struct ctest_tree *tree, const char *folder) {
    return table_ensure(&tree->by_folder, folder, tree->arena, sizeof(ctest_list));
}

static bool add_test(struct ctest_tree *tree, const struct ctest_call *call, struct error *err) {
    struct arena *arena = tree->arena;
    if (call->arguments.count < 2) {
        return FAIL(err, "add_test() needs a name and a command");
    }
    struct ctest_test *test = ARENA_NEW(arena, struct ctest_test, 1);
    test->test.name = arena_string(arena, call->arguments.items[0]);
    test->test.suite = tree->suite;
    test->test.steps = (step_list){&test->step, 1};
    test->folder = call->folder;
    test->step.folder = call->folder;
    string_list *command = &test->step.command;
    command->count = call->arguments.count - 1;
    command->items = ARENA_NEW(arena, const char *, command->count);
    command->items[0] = ctest_tree_intern(tree, call->arguments.items[1]);
    for (size_t i = 1; i < command->count; i++) {
        command->items[i] = arena_string(arena, call->arguments.items[i + 1]);
    }
    if (tree->keeps_declarations) {
        test->test.declaration = test->declaration = ARENA_NEW(arena, struct ctest_declaration, 1);
        test->declaration->folder = call->folder;
        strings_extend(arena, &test->declaration->command, *command);
    }
    test->namesake = table_put(&tree->by_name, test->test.name, test);
    test->namesakes = test->namesake ? test->namesake->namesakes + 1 : 0;
    if (test->namesakes == MOST_OF_ONE_NAME) {
        return FAIL(err, "more tests are called %s than the limit of %d", test->test.name,
                    MOST_OF_ONE_NAME);
    }
    LIST_PUSH(arena, &tree->tests, test);
    ctest_list *neighbours = tests_in(tree, call->folder);
    LIST_PUSH(arena, neighbours, test);
    return true;
}

/** Of "file;line;command;..." from add_test() outwards: the last call before the file's top, which
 *  has line 0. In a function that adds tests, the innermost line would be the same for all. */
static const char *outermost_call(struct arena *arena, const char *triples) {
    struct slice call = {0};
    for (const char *file = triples; file;) {
        const char *line = strchr(file, ';');
        const char *command = line ? strchr(line + 1, ';') : NULL;
        if (!command || line[1] < '1' || line[1] > '9') {
            break;
        }
        call = (struct slice){file, (size_t)(command - file)};
        file = strchr(command + 1, ';');
        file = file ? file + 1 : NULL;
    }
    char *place = call.length ? arena_copy(arena, call.data, call.length) : NULL;
    if (place) {
        place[strcspn(place, ";")] = ':';
    }
    return place;
}

/** `is_copy` says that another test has got the same value from the same words. */
static void apply(struct ctest_tree *tree, struct ctest_test *test, const char *property,
                  const char *value, bool is_copy) {
    if (tree->copied <= MOST_COPIED) {
        tree->copied += is_copy ? COPY_COST + cmake_list_cost(slice_of(value)) : 0;
        ctest_property_set(tree, test, property, value);
        if (test->declaration) {
            LIST_PUSH(tree->arena, &test->declaration->properties,
                      ctest_tree_intern(tree, property));
            LIST_PUSH(tree->arena, &test->declaration->properties, ctest_tree_intern(tree, value));
        }
    }
}

/* As in ctest, a name means every test so far that has it, in whatever folder. */
static void set_test_property(struct ctest_tree *tree, const char *name, const char *property,
                              const char *value, bool is_copy) {
    struct ctest_test *last = table_get(&tree->by_name, name);
    if (!last && !tree->has_strays) {
        tree->has_strays = true;
        ignored_add(tree->arena, &tree->ignored, property, ctest_tree_place(tree),
                    arena_format(tree->arena, "there is no test called %.200s before it", name));
    }
    if (!last) {
        return;
    }
    /* CMake gives every test this one, so it says nothing of the test's namesakes. */
    if (strcmp(property, "_BACKTRACE_TRIPLES") == 0) {
        last->test.place = outermost_call(tree->arena, value);
        if (last->declaration) {
            last->declaration->backtrace = ctest_tree_intern(tree, value);
        }
        return;
    }
    for (struct ctest_test *test = last; test; test = test->namesake) {
        apply(tree, test, property, value, is_copy || test != last);
    }
    if (last->namesake && !tree->warned_of_namesakes) {
        tree->warned_of_namesakes = true;
        strings_format(tree->arena, &tree->warnings,
                       "%s: several tests are called %s, and as in ctest the %s of the last "
                       "is also set on the others; give each a name of its own",
                       tree->suite->path, name, property);
    }
}

static void set_folder_properties(struct ctest_tree *tree, const char *folder, string_list pairs) {
    const ctest_list *tests = tests_in(tree, folder);
    for (size_t j = 0; j + 1 < pairs.count; j += 2) {
        for (size_t i = 0; strcmp(pairs.items[j], "LABELS") == 0 && i < tests->count; i++) {
            /* ctest goes by where a test runs, so one that works elsewhere gets no label. */
            if (path_is_same(tests->items[i]->step.folder, folder)) {
                apply(tree, tests->items[i], pairs.items[j], pairs.items[j + 1], i > 0);
            }
        }
    }
}

const char *ctest_tree_place(const struct ctest_tree *tree) {
    const struct ctest_call *call = tree->call;
    return call->file ? arena_format(tree->arena, "%s:%zu", call->file, call->line)
                      : path_join(tree->arena, call->folder, CTEST_TESTFILE);
}

bool ctest_tree_call(void *context, const struct ctest_call *call, struct error *err) {
    struct ctest_tree *tree = context;
    tree->call = call;
    if (strcmp(call->name, "discover_tests") == 0) {
        strings_format(tree->arena, &tree->warnings,
                       "%s: discover_tests() finds no test in what `%s` lists",
                       ctest_tree_place(tree), strings_join(tree->arena, call->arguments, " "));
        return true;
    }
    if (strcmp(call->name, "add_test") == 0) {
        return add_test(tree, call, err);
    }
    string_list names = {call->arguments.items, 0};
    while (names.count < call->arguments.count &&
           strcmp(names.items[names.count], "PROPERTIES") != 0) {
        names.count++;
    }
    if (names.count == call->arguments.count) {
        return FAIL(err, "%s() lacks the word PROPERTIES", call->name);
    }
    string_list pairs = {names.items + names.count + 1, call->arguments.count - names.count - 1};
    /* gtest_discover_tests(... PROPERTIES LABELS "a;b") writes LABELS a b. That loses a label,
     * unlike the bare LABELS with which doctest_discover_tests() ends every call. */
    if (pairs.count % 2 && !tree->has_odd_pairs &&
        strcmp(pairs.items[pairs.count - 1], "LABELS") != 0) {
        tree->has_odd_pairs = true;
        ignored_add(tree->arena, &tree->ignored, pairs.items[pairs.count - 1],
                    ctest_tree_place(tree),
                    "it stands as the name of a property, and has no value");
    }
    bool is_of_tests = strcmp(call->name, "set_tests_properties") == 0;
    if (!is_of_tests) {
        set_folder_properties(tree, call->folder, pairs);
    }
    for (size_t i = 0; is_of_tests && i < names.count && tree->copied <= MOST_COPIED; i++) {
        for (size_t j = 0; j + 1 < pairs.count; j += 2) {
            set_test_property(tree, names.items[i], pairs.items[j], pairs.items[j + 1], i > 0);
        }
    }
    return tree->copied <= MOST_COPIED || FAIL(err, "properties that are set on several tests at "
                                                    "once come to more than the limit of 256 MiB");
}

/** A name that is used in two folders gains its folder; one used twice in a folder, a number. */
static const char *choose_id(struct ctest_tree *tree, const struct ctest_test *test,
                             struct table *taken) {
    struct arena *arena = tree->arena;
    const char *name = test->test.name;
    if (!test->namesake && table_get(&tree->by_name, name) == test) {
        return name;
    }
    const char *below = path_below(tree->suite->folder, test->folder);
    below = below ? below : path_name(test->folder);
    const char *plain = below[0] ? arena_format(arena, "%s/%s", below, name) : name;
    const char *id = plain;
    for (unsigned number = 2; table_get(taken, id) || (id != name && table_get(&tree->by_name, id));
         number++) {
        id = arena_format(arena, "%s (%u)", plain, number);
    }
    table_put(taken, id, tree);
    return id;
}

static void resolve_depends(struct ctest_tree *tree, struct ctest_test *test) {
    for (size_t i = 0; i < test->depends.count; i++) {
        struct ctest_test *last = table_get(&tree->by_name, test->depends.items[i]);
        /* Where several tests have the name, ctest takes the first. */
        while (last && last->namesake) {
            last = last->namesake;
        }
        if (last && !last->is_ignored) {
            LIST_PUSH(tree->arena, &test->test.after, &last->test);
        }
    }
}

/** A later value for a name replaces the earlier. */
static void fold_measurements(measurement_list *all) {
    struct table by_name = {0};
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++) {
        struct measurement *place = table_get(&by_name, all->items[i].name);
        place = place ? place : &all->items[count++];
        *place = all->items[i];
        table_put(&by_name, place->name, place);
    }
    all->count = count;
    table_destroy(&by_name);
}

static void complete_test(struct ctest_tree *tree, struct ctest_test *test,
                          string_list program_folders, const char *configuration) {
    test->step.program_folders = program_folders;
    if (strcmp(test->step.command.items[0], "NOT_AVAILABLE") == 0) {
        test->test.error_reason =
            configuration[0]
                ? arena_format(tree->arena, "it is not available in the configuration %s",
                               configuration)
                : "it is only available in some configurations; choose one with -C";
    }
    strings_sort_unique(&test->test.labels);
    resolve_depends(tree, test);
    fold_measurements(&test->test.measurements);
    const char *trouble = ctest_environment_resolve(tree->arena, tree->suite->environment,
                                                    test->modifications, &test->step.environment);
    test->test.error_reason = trouble ? trouble : test->test.error_reason;
}

void ctest_tree_skip(struct ctest_tree *tree, string_list names, const char *reason) {
    for (size_t i = 0; i < names.count; i++) {
        for (struct ctest_test *test = table_get(&tree->by_name, names.items[i]); test;
             test = test->namesake) {
            test->test.skip_reason = test->test.skip_reason ? test->test.skip_reason : reason;
        }
    }
}

static void note_unheeded(const struct ctest_tree *tree, ignored_list *ignored) {
    for (size_t i = 0; i < tree->unheeded.count; i++) {
        struct ctest_unheeded property = tree->unheeded.items[i];
        const char *place = property.test->test.place ? property.test->test.place : property.place;
        if (property.reason) {
            ignored_add(tree->arena, ignored, property.name, place, property.reason);
        } else {
            ctest_support_note(tree->arena, ignored, CTEST_PROPERTY, property.name, place);
        }
    }
}

bool ctest_tree_finish(struct ctest_tree *tree, struct catalog *catalog, string_list ignored,
                       const char *configuration, struct error *err) {
    static const char *usual_folders[] = {"Release", "Debug", "MinSizeRel", "RelWithDebInfo"};
    string_list program_folders = {usual_folders, COUNT_OF(usual_folders)};
    if (configuration[0]) {
        program_folders = (string_list){0};
        LIST_PUSH(tree->arena, &program_folders, configuration);
    }
    for (size_t i = 0; i < ignored.count; i++) {
        for (struct ctest_test *test = table_get(&tree->by_name, ignored.items[i]); test;
             test = test->namesake) {
            test->is_ignored = true;
        }
    }
    struct table taken = {0};
    bool ok = true;
    for (size_t i = 0, number = 0; ok && i < tree->tests.count; i++) {
        struct ctest_test *test = tree->tests.items[i];
        if (!test->is_ignored && test->declaration) {
            test->declaration->number = ++number;
        }
        if (!test->is_ignored) {
            complete_test(tree, test, program_folders, configuration);
            ok = catalog_add_test(catalog, &test->test, choose_id(tree, test, &taken), err);
        }
    }
    table_destroy(&taken);
    strings_extend(tree->arena, &catalog->warnings, tree->warnings);
    note_unheeded(tree, &catalog->ignored);
    ignored_extend(tree->arena, &catalog->ignored, tree->ignored);
    return ok;
}

void ctest_tree_destroy(struct ctest_tree *tree) {
    table_destroy(&tree->by_name);
    table_destroy(&tree->by_folder);
    table_destroy(&tree->strings);
    table_destroy(&tree->patterns);
    table_destroy(&tree->warned);
}

void ctest_tree_restart(void *context) {
    struct ctest_tree *tree = context;
    ctest_tree_destroy(tree);
    *tree = (struct ctest_tree){
        .arena = tree->arena, .suite = tree->suite, .keeps_declarations = tree->keeps_declarations};
}
