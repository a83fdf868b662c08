/* The devices of a run: those of a resource file, or the GPUs that are found. execution.c asks for
 * this machine's, and slurm.c for each node's. */
#pragma once

#include "drivers/run/execution.h"

/** Fills `resources`, and settles what the tests ask of them. It looks for GPUs only if one of
 * these tests would get some. Their launchers must have been chosen. */
bool devices_prepare(const struct execution *execution, struct resources *resources,
                     struct error *err);

/** Reads a resource file. */
bool devices_read(struct arena *arena, const char *path, device_list *devices, struct error *err);

/** What is known before any machine is asked. */
struct device_plan {
    struct gpu_options options;
    bool has_file;    /**< There is a resource file, or a test will write one. */
    const char *path; /**< Of the one that there is, or NULL. */
    device_list of_file;
    bool wants_gpus; /**< Whether to look for some. */
};

bool devices_plan(const struct execution *execution, struct device_plan *plan, struct error *err);

/** Fills the `resources` of a machine on which these GPUs were `found`. */
void devices_give(const struct device_plan *plan, device_list found, const char *why_none,
                  struct resources *resources);

/** Settles what the tests ask for, once it is known whether any machine has a GPU. Only --strict
 *  makes it fail. */
bool devices_settle(const struct execution *execution, const struct device_plan *plan,
                    bool found_any, const char *why_none, struct error *err);
