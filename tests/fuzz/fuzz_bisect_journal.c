/* Feeds any bytes to the reader of a bisection's journal, and judges the steps that it accepts. */
#include "drivers/bisect/journal.h"
#include "fuzz.h"

void fuzz_bisect_journal(const struct input *input) {
    struct journal journal = {0};
    bool ok = journal_parse(input->arena, input->bytes, &journal, input->err);
    for (size_t i = 0; ok && i < journal.steps.count; i++) {
        finding_list symptoms = journal.steps.items[0].findings;
        step_judge(input->arena, &journal.steps.items[i], symptoms);
        REQUIRE(step_unexplained(input->arena, &journal.steps.items[i], symptoms).count <=
                symptoms.count);
    }
}
