#include "suites/gherkin/scenario.h"

#include "base/escape.h"

enum {
    MOST_MEBIBYTES = 256,
    MOST_COLUMNS = 1000,
    COST_OF_PLACEHOLDER = 64,
    COST_OF_STEP = 256, /**< In bytes, with what it becomes in a test. */
};

struct compiler {
    struct arena *arena;
    const struct feature *feature;
    const struct feature_section *section;
    struct scenarios *scenarios;
    LIST(uint64_t) digests;
    /** Rows, steps and placeholders multiply, so all the work is counted, in bytes. */
    size_t spent;
    string_list columns;
    string_list values;
    struct buffer text;
};

static bool spend(struct compiler *compiler, size_t bytes) {
    compiler->spent += bytes;
    return compiler->spent <= (size_t)MOST_MEBIBYTES << 20;
}

/** The column, from `first` on, whose name and a ">" start `text`; or the number of columns. */
static size_t find_column(struct compiler *compiler, const char *text, size_t first) {
    for (size_t column = first; column < compiler->columns.count; column++) {
        const char *name = compiler->columns.items[column];
        size_t same = 0;
        while (name[same] && name[same] == text[same]) {
            same++;
        }
        compiler->spent += 1 + same / 8;
        if (!name[same] && text[same] == '>') {
            return column;
        }
    }
    return compiler->columns.count;
}

/* Cucumber replaces one column after another, so a value may hold placeholders of later columns. */
static void add_filled(struct compiler *compiler, const char *text, size_t first) {
    while (*text && spend(compiler, 1)) {
        size_t column =
            *text == '<' ? find_column(compiler, text + 1, first) : compiler->columns.count;
        if (column < compiler->columns.count) {
            compiler->spent += COST_OF_PLACEHOLDER;
            add_filled(compiler, compiler->values.items[column], column + 1);
            text += strlen(compiler->columns.items[column]) + 2;
        } else {
            buffer_put(&compiler->text, *text++);
        }
    }
}

static const char *fill(struct compiler *compiler, const char *text) {
    if (!text || !spend(compiler, sizeof text)) {
        return text;
    }
    compiler->text.length = 0;
    add_filled(compiler, text, 0);
    const char *filled = buffer_string(&compiler->text);
    return strcmp(filled, text) == 0 ? text : arena_string(compiler->arena, filled);
}

static feature_table fill_table(struct compiler *compiler, feature_table table) {
    feature_table filled = {0};
    for (size_t i = 0; i < table.count && spend(compiler, sizeof *table.items); i++) {
        struct feature_row row = {.line = table.items[i].line};
        for (size_t j = 0; j < table.items[i].cells.count; j++) {
            LIST_PUSH(compiler->arena, &row.cells, fill(compiler, table.items[i].cells.items[j]));
        }
        LIST_PUSH(compiler->arena, &filled, row);
    }
    return filled;
}

static void add_steps(struct compiler *compiler, struct scenario *scenario, feature_steps steps) {
    for (size_t i = 0; i < steps.count && spend(compiler, COST_OF_STEP); i++) {
        struct feature_step step = steps.items[i];
        step.text = fill(compiler, step.text);
        step.table = fill_table(compiler, step.table);
        step.doc_string = fill(compiler, step.doc_string);
        step.media_type = fill(compiler, step.media_type);
        LIST_PUSH(compiler->arena, &scenario->steps, step);
    }
}

/* As behave does, and Cucumber does not: "@<kind>" takes its row's value, with "_" for a blank. */
static const char *fill_tag(struct compiler *compiler, const char *tag) {
    if (!compiler->columns.count || !strchr(tag, '<')) {
        return tag;
    }
    char *filled = arena_string(compiler->arena, fill(compiler, tag));
    for (char *at = filled; (at = strpbrk(at, " \t\n"));) {
        *at = '_';
    }
    return filled;
}

static void add_tags(struct compiler *compiler, struct scenario *scenario, string_list tags) {
    for (size_t i = 0; i < tags.count && spend(compiler, 16 + strlen(tags.items[i])); i++) {
        LIST_PUSH(compiler->arena, &scenario->tags, fill_tag(compiler, tags.items[i]));
    }
}

static const char *name_and_row(struct compiler *compiler, const char *name) {
    struct buffer id = {0};
    escape_line(&id, slice_of(name));
    for (size_t i = 0; i < compiler->values.count; i++) {
        buffer_add(&id, i ? ", " : id.length ? " [" : "[");
        escape_line(&id, slice_of(compiler->values.items[i]));
    }
    buffer_add(&id, compiler->values.count ? "]" : "");
    compiler->spent += id.length;
    return buffer_finish(&id, compiler->arena);
}

static uint64_t mix(uint64_t digest, const char *text) {
    return (digest ^ table_hash(slice_of(text ? text : ""))) * 0x9e3779b97f4a7c15U + 1;
}

static uint64_t mix_step(uint64_t digest, const struct feature_step *step) {
    digest = mix(mix(digest, step->text), step->doc_string);
    for (size_t i = 0; i < step->table.count; i++) {
        for (size_t j = 0; j < step->table.items[i].cells.count; j++) {
            digest = mix(digest, step->table.items[i].cells.items[j]);
        }
    }
    return digest;
}

/** What tells a scenario from its namesakes: its rule, the name of its examples, its own steps. */
static uint64_t digest_of(struct compiler *compiler, const struct scenario *scenario,
                          size_t own_steps, const char *examples) {
    const char *rule =
        compiler->section == compiler->feature->sections.items ? "" : compiler->section->name;
    if (!spend(compiler, strlen(rule) + strlen(examples))) {
        return 0;
    }
    uint64_t digest = mix(mix(0, rule), examples);
    for (size_t i = scenario->steps.count - own_steps; i < scenario->steps.count; i++) {
        digest = mix_step(digest, &scenario->steps.items[i]);
    }
    return digest;
}

static bool add_scenario(struct compiler *compiler, const struct feature_scenario *written,
                         const struct feature_examples *examples, size_t row) {
    const struct feature_section *top = compiler->feature->sections.items;
    struct scenario scenario = {.line = row ? examples->table.items[row].line : written->line};
    compiler->columns = compiler->values = (string_list){0};
    for (const struct feature_section *section = top; section;
         section = section == compiler->section ? NULL : compiler->section) {
        add_tags(compiler, &scenario, section->tags);
        /* As in Cucumber, a scenario with no steps of its own gets no background. */
        add_steps(compiler, &scenario,
                  written->steps.count ? section->background : (feature_steps){0});
    }
    if (row) {
        compiler->columns = examples->table.items[0].cells;
        compiler->values = examples->table.items[row].cells;
    }
    add_tags(compiler, &scenario, written->tags);
    add_tags(compiler, &scenario, row ? examples->tags : (string_list){0});
    add_steps(compiler, &scenario, written->steps);
    scenario.name = fill(compiler, written->name);
    scenario.id = name_and_row(compiler, scenario.name);
    LIST_PUSH(compiler->arena, &compiler->digests,
              digest_of(compiler, &scenario, written->steps.count, row ? examples->name : ""));
    LIST_PUSH(compiler->arena, &compiler->scenarios->list, scenario);
    return spend(compiler, sizeof scenario);
}

static bool add_written(struct compiler *compiler, const struct feature_scenario *written,
                        struct feature_error *error) {
    size_t before = compiler->scenarios->list.count;
    bool ok = written->examples.count || add_scenario(compiler, written, NULL, 0);
    for (size_t i = 0; ok && i < written->examples.count; i++) {
        const struct feature_examples *examples = &written->examples.items[i];
        if (examples->table.count && examples->table.items[0].cells.count > MOST_COLUMNS) {
            *error = (struct feature_error){examples->table.items[0].line,
                                            arena_format(compiler->arena,
                                                         "examples may have %d columns at most",
                                                         MOST_COLUMNS)};
            return false;
        }
        for (size_t row = 1; ok && row < examples->table.count; row++) {
            ok = add_scenario(compiler, written, examples, row);
        }
    }
    if (!ok) {
        *error = (struct feature_error){
            written->line,
            arena_format(compiler->arena,
                         "with this one, the file's scenarios come to more than %d MiB; split it",
                         MOST_MEBIBYTES)};
    } else if (compiler->scenarios->list.count == before) {
        LIST_PUSH(compiler->arena, &compiler->scenarios->rowless, written->line);
    }
    return ok;
}

/** Counts one more use of `id`, and returns how many there have been. */
static size_t count_use(struct arena *arena, struct table *uses, const char *id) {
    size_t *count = table_ensure(uses, id, arena, sizeof *count);
    return ++*count;
}

/* Every namesake gets a digest, the first too: else moving one would give it another's history.
 * Only those that are alike in every step are numbered. */
static void part_namesakes(struct compiler *compiler) {
    struct arena *arena = compiler->arena;
    struct scenario *scenarios = compiler->scenarios->list.items;
    struct table uses = {0};
    for (size_t i = 0; i < compiler->digests.count; i++) {
        count_use(arena, &uses, scenarios[i].id);
    }
    for (size_t i = 0; i < compiler->digests.count; i++) {
        if (*(size_t *)table_get(&uses, scenarios[i].id) == 1) {
            continue;
        }
        const char *marked = arena_format(arena, "%s #%06x", scenarios[i].id,
                                          (unsigned)(compiler->digests.items[i] >> 40));
        const char *id = marked;
        while (table_get(&uses, id)) {
            size_t taken = count_use(arena, &uses, arena_format(arena, "%s\n", marked));
            id = arena_format(arena, "%s-%zu", marked, taken + 1);
        }
        count_use(arena, &uses, id);
        scenarios[i].id = id;
    }
    table_destroy(&uses);
}

bool scenarios_compile(struct arena *arena, const struct feature *feature,
                       struct scenarios *scenarios, struct feature_error *error) {
    struct compiler compiler = {.arena = arena, .feature = feature, .scenarios = scenarios};
    *scenarios = (struct scenarios){0};
    bool ok = true;
    for (size_t i = 0; ok && i < feature->sections.count; i++) {
        compiler.section = &feature->sections.items[i];
        for (size_t j = 0; ok && j < compiler.section->scenarios.count; j++) {
            ok = add_written(&compiler, &compiler.section->scenarios.items[j], error);
        }
    }
    if (ok) {
        part_namesakes(&compiler);
    }
    buffer_destroy(&compiler.text);
    return ok;
}
