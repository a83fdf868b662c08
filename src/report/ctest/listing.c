#include "report/ctest/listing.h"

#include "process/keeper/launch.h"

int ctest_listing_digits(size_t number) {
    int digits = 1;
    for (; number >= 10; number /= 10) {
        digits++;
    }
    return digits;
}

int ctest_listing_number_width(const struct ctest_plan *plan) {
    size_t count = plan->tests.count;
    return ctest_listing_digits(count ? ctest_plan_number(plan, count - 1) : 0);
}

void ctest_listing_print_command(struct ctest_console *console, const struct ctest_plan *plan,
                                 size_t position) {
    struct arena arena = {0};
    const struct step *step = &plan->tests.items[position]->steps.items[0];
    size_t number = ctest_plan_number(plan, position);
    string_list words = {0};
    strings_extend(&arena, &words, step->launcher);
    strings_extend(&arena, &words, step->command);
    const char *program = launch_find_program(&arena, step, step->environment, words.items[0]);
    ctest_console_print(console, INK_PLAIN, "\n%zu: %s command: %s", number,
                        plan->is_memcheck ? "MemCheck" : "Test", program ? program : "");
    for (size_t i = 1; i < words.count; i++) {
        ctest_console_print(console, INK_PLAIN, " \"%s\"", words.items[i]);
    }
    ctest_console_print(console, INK_PLAIN, "\n%zu: Working Directory: %s\n", number, step->folder);
    if (step->environment.count) {
        ctest_console_print(console, INK_PLAIN, "%zu: Environment variables: \n", number);
    }
    for (size_t i = 0; i < step->environment.count; i++) {
        ctest_console_print(console, INK_PLAIN, "%zu:  %s\n", number, step->environment.items[i]);
    }
    arena_destroy(&arena);
}

void ctest_listing_print(struct ctest_console *console, const struct ctest_plan *plan) {
    struct arena arena = {0};
    int width = ctest_listing_number_width(plan);
    bool is_verbose = plan->options->display.is_verbose;
    for (size_t i = 0; i < plan->tests.count; i++) {
        const struct test *test = plan->tests.items[i];
        size_t number = ctest_plan_number(plan, i);
        if (is_verbose) {
            ctest_listing_print_command(console, plan, i);
        }
        if (is_verbose && test->labels.count) {
            ctest_console_print(console, INK_PLAIN, "Labels: %s\n",
                                strings_join(&arena, test->labels, " "));
        }
        ctest_console_print(console, INK_PLAIN, "  %s %*s#%zu: %s%s\n",
                            plan->is_memcheck ? "Memory Check" : "Test",
                            width - ctest_listing_digits(number), "", number, test->name,
                            test->skip_reason ? " (Disabled)" : "");
    }
    ctest_console_print(console, INK_PLAIN, "\nTotal Tests: %zu\n", plan->tests.count);
    arena_destroy(&arena);
}

void ctest_listing_print_labels(struct ctest_console *console, const struct ctest_plan *plan) {
    struct arena arena = {0};
    string_list labels = {0};
    for (size_t i = 0; i < plan->tests.count; i++) {
        strings_extend(&arena, &labels, plan->tests.items[i]->labels);
    }
    strings_sort_unique(&labels);
    ctest_console_print(console, INK_PLAIN, labels.count ? "All Labels:\n" : "No Labels Exist\n");
    for (size_t i = 0; i < labels.count; i++) {
        ctest_console_print(console, INK_PLAIN, "  %s\n", labels.items[i]);
    }
    arena_destroy(&arena);
}

size_t ctest_listing_name_width(const struct ctest_plan *plan) {
    size_t width = plan->options->display.name_width;
    for (size_t i = 0; i < plan->tests.count; i++) {
        size_t length = strlen(plan->tests.items[i]->name);
        width = length > width ? length : width;
    }
    return width;
}
