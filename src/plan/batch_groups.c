#include "plan/batch_groups.h"

#include "base/buffer.h"
#include "base/table.h"
#include "model/catalog.h"
#include "model/fields.h"

#include <math.h>

enum {
    LEAST_SAMPLE = 3
};

static bool expects_plain_success(const struct expectation *expect) {
    for (size_t i = 0; i < expect->patterns.count; i++) {
        if (expect->patterns.items[i].role == PATTERN_RESTART) {
            return false;
        }
    }
    return !expect->inverted && !expect->exit_code && !expect->signal &&
           !(expect->has_skip_code && !expect->skip_code);
}

/* The next case might write the same file. */
static bool has_files_to_keep(const struct test *test) {
    for (size_t i = 0; i < test->attachments.count; i++) {
        if (!test->attachments.items[i].only_on_failure) {
            return true;
        }
    }
    return false;
}

static bool may_share(const struct test *test) {
    const struct step *step = test->steps.items;
    return test->steps.count == 1 && step->times <= 1 && !step->times_gpu && !step->budgets.count &&
           step->output == OUTPUT_LINES && expects_plain_success(&step->expect) &&
           !test->needs.exclusive && !test_is_fixture(test) && !test->has_scratch &&
           !test->keeps_timeline && !test->skip_reason && !test->error_reason &&
           !test->resource_file && !has_files_to_keep(test);
}

static bool has_a_case(const struct graph *graph, const struct batch_plan *plan, index_list nodes) {
    for (size_t i = 0; i < nodes.count; i++) {
        if (nodes.items[i] < graph->tests.count && plan->cases[nodes.items[i]].program) {
            return true;
        }
    }
    return false;
}

static void add_text(struct buffer *key, const char *text) {
    buffer_append(key, text, strlen(text) + 1);
}

static void add_texts(struct buffer *key, string_list texts) {
    for (size_t i = 0; i < texts.count; i++) {
        add_text(key, texts.items[i]);
    }
    add_text(key, "");
}

static void add_names(struct buffer *key, const struct graph *graph, index_list nodes) {
    for (size_t i = 0; i < nodes.count; i++) {
        add_text(key, graph->nodes[nodes.items[i]].name);
    }
    add_text(key, "");
}

/* All that the members of a family have in common. */
static void describe_family(struct buffer *key, const struct graph *graph,
                            const struct batch_case *own, size_t position) {
    const struct test *test = graph->tests.items[position];
    add_text(key, own->program->path);
    add_names(key, graph, graph->nodes[position].previous);
    add_names(key, graph, graph->nodes[position].depends);
    buffer_add_unsigned(key,
                        graph->nodes[position].previous.count ? test->suite->fixture_scope : 0);
}

/* The step goes in by its field table, so whatever steps may come to hold keeps tests apart. */
static void describe_group(struct buffer *key, const struct test *test,
                           const struct case_command *command) {
    struct step step = test->steps.items[0];
    const struct needs *needs = &test->needs;
    step.origin = step.expect.origin = NULL;
    step.command = (string_list){0};
    fields_encode(key, step_fields, &step);
    fields_encode(key, time_limit_fields, &test->limit);
    for (size_t i = 0; i < command->words.count; i++) {
        add_text(key, i == command->selector ? command->framework->name : command->words.items[i]);
    }
    buffer_format(key, "%zu %zu %u %u %d %d %d %u %u", command->selector, test->suite->index,
                  needs->slots, needs->ranks, needs->has_own_launcher, needs->counts_gpus,
                  needs->wants_affinity, needs->cores, needs->binding);
    add_texts(key, needs->locks);
    add_texts(key, test->fixtures.required);
    for (size_t i = 0; i < needs->resources.count; i++) {
        const struct resource_request *request = &needs->resources.items[i];
        buffer_format(key, " %s %u %u %d %d %d", request->type, request->slots, request->group,
                      request->is_apart, request->is_whole, request->is_renumbered);
    }
}

/** A key as a C string, for a table. Valid until `text` changes. */
static const char *spell(struct buffer *text, struct slice key) {
    text->length = 0;
    for (size_t i = 0; i < key.length; i++) {
        buffer_put(text, (char)(key.data[i] ? key.data[i] : 1));
        buffer_append(text, key.data[i] ? "\3" : "\2", (unsigned char)key.data[i] <= 1);
    }
    return buffer_string(text);
}

struct forming {
    struct arena *arena;
    struct table families;
    struct table groups;
    struct table names; /**< Of the cases that each group has. */
    LIST(struct batch_group *) all;
    struct buffer key;
    struct buffer text;
};

static void *find_or_add(struct forming *forming, struct table *table, size_t size) {
    const char *key = spell(&forming->text, buffer_slice(&forming->key));
    void *known = table_get(table, key);
    return known ? known
                 : table_ensure(table, arena_string(forming->arena, key), forming->arena, size);
}

static void join_group(struct forming *forming, const struct graph *graph,
                       const struct batch_case *own, size_t position) {
    forming->key.length = 0;
    describe_family(&forming->key, graph, own, position);
    size_t *family = find_or_add(forming, &forming->families, sizeof *family);
    *family = *family ? *family : forming->families.count;
    describe_group(&forming->key, graph->tests.items[position], &own->command);
    struct batch_group *group = find_or_add(forming, &forming->groups, sizeof *group);
    if (!group->program) {
        *group = (struct batch_group){.program = own->program,
                                      .key = table_hash(buffer_slice(&forming->key)),
                                      .family = *family - 1,
                                      .slots = 1,
                                      .startup = -1};
        LIST_PUSH(forming->arena, &forming->all, group);
    }
    /* A case that is registered twice is to run twice. */
    const char *name = arena_format(forming->arena, "%p %s", (void *)group, own->command.name);
    if (!table_put(&forming->names, name, group)) {
        LIST_PUSH(forming->arena, &group->members, position);
    }
}

void batch_groups_form(struct arena *arena, const struct graph *graph, const size_t *order,
                       struct batch_plan *plan) {
    struct forming forming = {.arena = arena};
    for (size_t rank = 0; rank < graph->tests.count; rank++) {
        size_t position = order ? order[rank] : rank;
        const struct batch_case *own = &plan->cases[position];
        const struct node *node = &graph->nodes[position];
        if (own->program && !own->program->is_distrusted && !own->is_barred &&
            own->command.is_understood && may_share(graph->tests.items[position]) &&
            !has_a_case(graph, plan, node->previous) && !has_a_case(graph, plan, node->next)) {
            join_group(&forming, graph, own, position);
        }
    }
    for (size_t i = 0; i < forming.all.count; i++) {
        struct batch_group *group = forming.all.items[i];
        for (size_t j = 0; group->members.count > 1 && j < group->members.count; j++) {
            plan->cases[group->members.items[j]].group = group;
        }
        if (group->members.count > 1) {
            group->index = plan->groups.count;
            LIST_PUSH(arena, &plan->groups, group);
        }
    }
    plan->families = forming.families.count;
    table_destroy(&forming.families);
    table_destroy(&forming.groups);
    table_destroy(&forming.names);
    buffer_destroy(&forming.key);
    buffer_destroy(&forming.text);
}

size_t batch_sample_size(size_t size, double check) {
    size_t share = (size_t)ceil((double)size * check - 1e-9);
    share = check > 0 && share < LEAST_SAMPLE ? LEAST_SAMPLE : share;
    return share < size ? share : size;
}
