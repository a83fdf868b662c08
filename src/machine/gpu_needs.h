/* Settles, before a run, what each test asks of the GPUs. A driver calls it once it knows the
 * GPUs. */
#pragma once

#include "machine/gpus.h"

enum gpu_supply {
    SUPPLY_NONE,  /**< No GPU was found. */
    SUPPLY_FOUND, /**< Some were, on any node. */
    SUPPLY_FILE,  /**< The run has a resource file, or a test that writes one. */
};

/** Takes the test's need from the last of its labels that is gpus=N, if there is one. Fails if N is
 *  not a number of GPUs. */
bool gpu_needs_read_labels(struct arena *arena, struct test *test, struct error *err);

/** Whether one of the tests would be given a GPU, so that it is worth looking for some. */
bool gpu_needs_any(test_list tests, const struct gpu_options *options);

/** Makes each test's `needs.resources` all that resources.h must know. A second call with the same
 *  arguments changes nothing. Returns how many tests lost groups of GPUs, since there are none. */
size_t gpu_needs_settle(struct arena *arena, test_list tests, const struct gpu_options *options,
                        enum gpu_supply supply);
