/* The devices of a run on this machine: those of a resource file, or the GPUs that are found. */
#pragma once

#include "drivers/run/session.h"

/** Sets `path` to the run's resource file, or NULL, and `has_file` if there is one or a test will
 *  write one. */
bool devices_find_file(const struct session *session, const char **path, bool *has_file,
                       struct error *err);

/** Reads a resource file. */
bool devices_read(struct arena *arena, const char *path, device_list *devices, struct error *err);

/** Fills `resources`, and settles what the session's tests ask of them. It looks for GPUs only if
 *  one of these tests would get some. Their launchers must have been chosen. */
bool devices_prepare(struct session *session, struct resources *resources, struct error *err);

/** Gives the session's MPI tests their launcher. */
void devices_choose_launcher(struct session *session);

/** Warns of the options that a resource file overrides. */
void devices_warn_of_options(const struct gpu_options *options, bool has_file);

/** Warns that `count` tests lost their groups of GPUs, unless there is no sign of a GPU here. */
void devices_warn_of_ignored(struct arena *arena, size_t count, const char *why_none);
