/* The records of programs of benchmarks, and the declarations of printed values. */
#include "base/table.h"
#include "base/text.h"
#include "fuzz.h"
#include "measure/benchmarks/benchmarks.h"
#include "model/value.h"

#include <math.h>

static void check(benchmark_list benchmarks) {
    struct table ids = {0};
    for (size_t i = 0; i < benchmarks.count; i++) {
        const struct benchmark *benchmark = &benchmarks.items[i];
        REQUIRE(!table_put(&ids, benchmark->id, &ids) && text_is_utf8(slice_of(benchmark->id)));
        REQUIRE(benchmark->error || (isfinite(benchmark->seconds) && benchmark->seconds >= 0));
        for (size_t j = 0; j < benchmark->counters.count; j++) {
            double value = benchmark->counters.items[j].value;
            REQUIRE(isfinite(value) && value >= 0);
        }
    }
    table_destroy(&ids);
}

void fuzz_benchmarks(const struct input *input) {
    for (const struct benchmark_framework *const *it = BENCHMARK_FRAMEWORKS; *it; it++) {
        benchmark_list benchmarks;
        if (benchmarks_read(input->arena, *it, input->bytes, &benchmarks, input->err)) {
            check(benchmarks);
        }
    }
    struct value_pattern value;
    REQUIRE(!value_parse(input->arena, input->text, &value, input->err) ||
            (value.name[0] && strchr(value.source, '(')));
}
