/* Every field table, with values that the table itself generates: no member lacks a row, and what
 * goes through bytes or JSON comes back. */
#include "base/memory.h"
#include "base/random.h"
#include "model/allowance.h"
#include "process/channel.h"
#include "store/record.h"
#include "store/record_reader.h"

#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>

#include <cmocka.h>

enum {
    ROUNDS = 300
};

struct source {
    struct arena arena;
    uint64_t state;
    bool is_in_case;    /**< A batch's result holds others, and they hold none. */
    bool has_any_bytes; /**< Strings need not be UTF-8, nor reals short. */
};

static uint64_t below(struct source *source, uint64_t limit) {
    return random_next(&source->state) % limit;
}

static struct slice make_text(struct source *source, bool may_hold_nul) {
    static const char *const pieces[] = {"a", " ", "\"", "\\", "\n", "\033", "é", "##[", "\u2028"};
    struct buffer text = {0};
    for (uint64_t count = below(source, 6); count; count--) {
        buffer_add(&text, pieces[below(source, COUNT_OF(pieces))]);
        buffer_append(&text, "", may_hold_nul && !below(source, 4));
        buffer_append(&text, "\xe9", source->has_any_bytes && !below(source, 4));
    }
    size_t length = text.length;
    return (struct slice){buffer_finish(&text, &source->arena), length};
}

static void make_fields(struct source *source, const struct field *fields, void *object);

static void make_value(struct source *source, const struct field *field, void *value) {
    uint64_t number = 1 + below(source, 100);
    if (field->members) {
        make_fields(source, field->members, value);
    } else if (field->kind == FIELD_SLICE) {
        *(struct slice *)value = make_text(source, true);
    } else if (field->kind >= FIELD_STRING) {
        *(const char **)value = make_text(source, false).data;
    } else if (field->kind >= FIELD_SECONDS) {
        bool is_long =
            field->kind == FIELD_AMOUNT || (field->kind == FIELD_REAL && source->has_any_bytes);
        *(double *)value = (double)number / (is_long ? 7 : 8);
    } else {
        field_store(value, field->size,
                    field->kind == FIELD_NAME     ? number % field->names
                    : field->kind == FIELD_FLAG   ? true
                    : field->kind == FIELD_SIGNAL ? 1 + number % SIGTERM
                    : field->kind == FIELD_COUNT  ? number
                                                  : number << below(source, 40));
    }
}

static void make_fields(struct source *source, const struct field *fields, void *object) {
    for (const struct field *field = fields; field->kind; field++) {
        void *place = (char *)object + field->offset;
        bool is_struct = field->members && field->shape == FIELD_ONE;
        if (!field->size || !(is_struct || field->flags & FIELD_NEEDED || below(source, 3))) {
            continue;
        }
        if (field->members == fields && source->is_in_case) {
            continue;
        }
        if (field->shape == FIELD_MANY) {
            source->is_in_case |= field->members == fields;
            for (uint64_t count = 1 + below(source, 3); count; count--) {
                make_value(source, field, field_push(&source->arena, field, place));
            }
            source->is_in_case &= field->members != fields;
        } else if (field->shape == FIELD_POINTER) {
            *(void **)place = arena_alloc(&source->arena, field->size);
            make_value(source, field, *(void **)place);
        } else {
            make_value(source, field, place);
        }
    }
}

static void *make(struct source *source, const struct field *fields, size_t size) {
    void *object = arena_alloc(&source->arena, size);
    make_fields(source, fields, object);
    return object;
}

static void assert_same(const struct field *fields, const char *one, const char *other,
                        bool in_json);

static void assert_same_value(const struct field *field, const void *one, const void *other,
                              bool in_json) {
    if (field->members) {
        assert_same(field->members, one, other, in_json);
    } else if (field->kind == FIELD_SLICE) {
        const struct slice *slices[] = {one, other};
        assert_int_equal(slices[0]->length, slices[1]->length);
        assert_memory_equal(slices[0]->data, slices[1]->data, slices[0]->length);
    } else if (field->kind >= FIELD_STRING) {
        assert_string_equal(*(const char *const *)one, *(const char *const *)other);
    } else {
        assert_memory_equal(one, other, field->size);
    }
}

static bool is_in_json(const struct field *field, const char *owner) {
    return (field->key || field->kind == FIELD_INLINE) && field_applies(field, owner);
}

static void assert_same(const struct field *fields, const char *one, const char *other,
                        bool in_json) {
    for (const struct field *field = fields; field->kind; field++) {
        if (!field->size || (in_json && !is_in_json(field, one))) {
            continue;
        }
        const char *places[] = {one + field->offset, other + field->offset};
        assert_int_equal(field_is_zero(field, places[0]), field_is_zero(field, places[1]));
        if (field_is_zero(field, places[0])) {
            continue;
        }
        field_list lists[] = {{(char *)places[0], 1}, {(char *)places[1], 1}};
        for (size_t i = 0; i < 2 && field->shape != FIELD_ONE; i++) {
            memcpy(&lists[i], places[i],
                   field->shape == FIELD_MANY ? sizeof(field_list) : sizeof(void *));
        }
        assert_int_equal(lists[0].count, lists[1].count);
        for (size_t at = 0; at < lists[0].count * field->size; at += field->size) {
            assert_same_value(field, lists[0].items + at, lists[1].items + at, in_json);
        }
    }
}

static void messages_arrive_whole(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        struct source source = {.state = seed, .has_any_bytes = true};
        enum message_kind kind = seed % 2 ? MESSAGE_JOB : MESSAGE_RESULT;
        struct message *sent = make(&source, message_fields(kind), sizeof *sent);
        sent->kind = kind;
        struct buffer bytes = {0};
        channel_encode(&bytes, sent);
        struct message received;
        channel_decode(buffer_slice(&bytes), &source.arena, &received);
        buffer_destroy(&bytes);
        assert_int_equal(received.kind, kind);
        assert_same(message_fields(kind), (char *)sent, (char *)&received, false);
        arena_destroy(&source.arena);
    }
}

static void a_copy_outlives_its_original(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        struct source source = {.state = seed, .has_any_bytes = true};
        struct source twin = source;
        struct stage copy = {0};
        struct stage *original = make(&source, stage_fields, sizeof copy);
        fields_copy(&twin.arena, stage_fields, original, &copy);
        arena_destroy(&source.arena);
        assert_same(stage_fields, make(&twin, stage_fields, sizeof copy), (char *)&copy, false);
        arena_destroy(&twin.arena);
    }
}

static void assert_reads_back(struct arena *arena, const struct field *fields, const void *object,
                              size_t size) {
    struct buffer text = {0};
    buffer_put(&text, '{');
    record_fields(&text, fields, object, RECORD_WHOLE_PATHS);
    buffer_put(&text, '}');
    json_error_t syntax;
    struct error err;
    json_t *json = record_parse(buffer_slice(&text), &syntax);
    struct record_reader reader = record_reader_for(arena, json, &err);
    void *read = arena_alloc(arena, size);
    record_read_fields(&reader, fields, read);
    if (!reader.ok) {
        fail_msg("%s in %s", err.message, buffer_string(&text));
    }
    assert_same(fields, object, read, true);
    json_decref(json);
    buffer_destroy(&text);
}

static void json_reads_back(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        struct source source = {.state = seed};
        struct arena *arena = &source.arena;
        struct stage *stage = make(&source, stage_fields, sizeof *stage);
        /* GPU time that was measured is never 0. */
        stage->result.gpu.nanoseconds[GPU_KERNEL]++;
        assert_reads_back(arena, result_fields, &stage->result, sizeof stage->result);
        assert_reads_back(arena, stage_fields, stage, sizeof *stage);
        struct comparison *comparison = make(&source, comparison_fields, sizeof *comparison);
        assert_reads_back(arena, comparison_fields, comparison, sizeof *comparison);
        const struct field *run_tables[] = {run_start_fields, run_bench_fields, run_end_fields};
        for (size_t i = 0; i < COUNT_OF(run_tables); i++) {
            struct run *run = make(&source, run_tables[i], sizeof *run);
            run->incomplete = !run_is_complete(run);
            assert_reads_back(arena, run_tables[i], run, sizeof *run);
        }
        arena_destroy(arena);
    }
}

static void exact_json_keeps_any_bytes_and_several_results(void **state) {
    (void)state;
    struct batch {
        LIST(struct result) results;
    };
#define FIELD_OWNER struct batch
    static const struct field fields[] = {
        {FIELD_LIST(STRUCT, "results", results), .members = result_fields, .flags = FIELD_EXACT},
        {0},
    };
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        struct source source = {.state = seed, .has_any_bytes = true};
        struct batch *batch = make(&source, fields, sizeof *batch);
        for (size_t i = 0; i < batch->results.count; i++) {
            batch->results.items[i].gpu.nanoseconds[GPU_KERNEL]++;
        }
        assert_reads_back(&source.arena, fields, batch, sizeof *batch);
        arena_destroy(&source.arena);
    }
}

static const struct field *find(const struct field *fields, size_t offset) {
    for (; fields->kind; fields++) {
        if (fields->offset == offset && fields->members) {
            return fields->members;
        }
    }
    return NULL;
}

static void clear_rows(const struct field *fields, char *object) {
    for (; fields->kind; fields++) {
        if (fields->shape == FIELD_ONE && fields->members) {
            clear_rows(fields->members, object + fields->offset);
        } else {
            memset(object + fields->offset, 0,
                   fields->shape == FIELD_ONE    ? fields->size
                   : fields->shape == FIELD_MANY ? sizeof(field_list)
                                                 : sizeof(void *));
        }
    }
}

/* `object` has ones in all of its members, and zeros in its padding. */
static void assert_covered(const char *name, const struct field *fields, char *object,
                           size_t size) {
    assert_non_null(fields);
    clear_rows(fields, object);
    for (size_t i = 0; i < size; i++) {
        if (object[i]) {
            fail_msg("the member at byte %zu of struct %s has no row in its table", i, name);
        }
    }
}

#define ASSERT_COVERED(type, fields)                                                               \
    do {                                                                                           \
        struct type object;                                                                        \
        memset(&object, 0xff, sizeof object);                                                      \
        CLEAR_PADDING(&object);                                                                    \
        assert_covered(#type, (fields), (char *)&object, sizeof object);                           \
    } while (0)
#define WITHIN(fields, type, member) find((fields), offsetof(struct type, member))

/* Only gcc tells padding from members. */
#if __has_builtin(__builtin_clear_padding)
#define CLEAR_PADDING(object) __builtin_clear_padding(object)
#else
#define CLEAR_PADDING(object) skip()
#endif

static void every_member_of_a_job_has_a_row(void **state) {
    (void)state;
    const struct field *expectation_fields = WITHIN(step_fields, step, expect);
    ASSERT_COVERED(job, WITHIN(message_fields(MESSAGE_JOB), message, job));
    ASSERT_COVERED(step, step_fields);
    ASSERT_COVERED(pattern, WITHIN(expectation_fields, expectation, patterns));
    ASSERT_COVERED(budget, WITHIN(step_fields, step, budgets));
    ASSERT_COVERED(attachment, attachment_fields);
}

static void every_member_of_a_result_has_a_row(void **state) {
    (void)state;
    const struct field *gpu_fields = WITHIN(result_extra_fields, result, gpu);
    ASSERT_COVERED(result, result_fields);
    ASSERT_COVERED(gpu_kernel, WITHIN(gpu_fields, gpu_usage, kernels));
    ASSERT_COVERED(allowance, WITHIN(result_extra_fields, result, budget));
    ASSERT_COVERED(measurement, WITHIN(result_extra_fields, result, measurements));
    ASSERT_COVERED(defect, WITHIN(result_extra_fields, result, defects));
    ASSERT_COVERED(sample, WITHIN(result_extra_fields, result, timeline));
}

static void every_member_of_a_build_or_a_bench_has_a_row(void **state) {
    (void)state;
    ASSERT_COVERED(build, WITHIN(run_start_fields, run, build));
    ASSERT_COVERED(stage, stage_fields);
    ASSERT_COVERED(changed_file, WITHIN(stage_fields, stage, changed_files));
    ASSERT_COVERED(diagnostic, WITHIN(stage_fields, stage, diagnostics));
    ASSERT_COVERED(covered_file, WITHIN(stage_fields, stage, covered_files));
    ASSERT_COVERED(bench, WITHIN(run_bench_fields, run, bench));
    ASSERT_COVERED(comparison, comparison_fields);
    ASSERT_COVERED(kernel_change, WITHIN(comparison_fields, comparison, kernels));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(messages_arrive_whole),
        cmocka_unit_test(a_copy_outlives_its_original),
        cmocka_unit_test(json_reads_back),
        cmocka_unit_test(exact_json_keeps_any_bytes_and_several_results),
        cmocka_unit_test(every_member_of_a_job_has_a_row),
        cmocka_unit_test(every_member_of_a_result_has_a_row),
        cmocka_unit_test(every_member_of_a_build_or_a_bench_has_a_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
