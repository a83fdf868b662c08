/* Any bytes as callgrind's file: the reader must refuse them, or give functions that can be shown.
 */
#include "base/text.h"
#include "fuzz.h"
#include "measure/instructions/callgrind.h"

void fuzz_callgrind(const struct input *input) {
    struct callgrind_tally tally = {.arena = input->arena, .names_functions = true};
    callgrind_add(&tally, input->bytes, input->err);
    function_counts functions = callgrind_finish(&tally).functions;
    for (size_t i = 0; i < functions.count; i++) {
        if (!functions.items[i].instructions || !text_is_utf8(slice_of(functions.items[i].name))) {
            abort();
        }
    }
}
