#include "fuzz.h"

#include "base/list.h"
#include "base/memory.h"

#include <stdio.h>

int LLVMFuzzerInitialize(const int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* seeds.py has inputs to start from for each. */
static const struct {
    const char *name;
    fuzz_target *target;
} parsers[] = {
    {"callgrind", fuzz_callgrind},
    {"benchmarks", fuzz_benchmarks},
    {"bisect-journal", fuzz_bisect_journal},
    {"cdash-answer", fuzz_cdash_answer},
    {"cdash-config", fuzz_cdash_config},
    {"cmake-regex", fuzz_cmake_regex},
    {"cmake-syntax", fuzz_cmake_syntax},
    {"costs", fuzz_costs},
    {"ctest", fuzz_ctest},
    {"diagnostics", fuzz_diagnostics},
    {"findings", fuzz_findings},
    {"frameworks", fuzz_frameworks},
    {"gcov", fuzz_gcov},
    {"gherkin", fuzz_gherkin},
    {"git", fuzz_git},
    {"gpu-listings", fuzz_gpu_listings},
    {"header", fuzz_header},
    {"journal", fuzz_journal},
    {"launcher", fuzz_launcher},
    {"log", fuzz_runs},
    {"options", fuzz_options},
    {"pickle", fuzz_runs},
    {"printed", fuzz_printed},
    {"profiles", fuzz_profiles},
    {"python-regex", fuzz_python_regex},
    {"presets", fuzz_presets},
    {"cache", fuzz_cache},
    {"resource-file", fuzz_resource_file},
    {"resource-groups", fuzz_resource_groups},
    {"shell", fuzz_shell},
    {"slurm-greetings", fuzz_slurm_greetings},
    {"slurm-lines", fuzz_slurm_lines},
    {"stored-coverage", fuzz_stored_coverage},
    {"tags", fuzz_tags},
    {"test-list", fuzz_test_list},
    {"text", fuzz_text},
    {"values", fuzz_values},
};

static fuzz_target *chosen;

/* Without a parser that it knows, it lists them. */
int LLVMFuzzerInitialize(const int *count, char ***words) {
    (void)count, (void)words;
    const char *name = getenv("TARE_PARSER");
    for (size_t i = 0; name && i < COUNT_OF(parsers); i++) {
        if (strcmp(name, parsers[i].name) == 0) {
            chosen = parsers[i].target;
            return 0;
        }
    }
    for (size_t i = 0; i < COUNT_OF(parsers); i++) {
        puts(parsers[i].name);
    }
    exit(2);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct arena arena = {0};
    struct error err = {""};
    struct slice bytes = {(const char *)data, size};
    struct input input = {bytes, arena_copy(&arena, bytes.data, size), &arena, &err};
    outside_set(&input);
    chosen(&input);
    arena_destroy(&arena);
    return 0;
}
