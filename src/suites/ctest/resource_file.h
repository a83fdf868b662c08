/* CTest's resources: the file that describes a machine's, and the property that asks for them. The
 * run driver reads the file; CTest trees and project files have the property. */
#pragma once

#include "model/catalog.h"

/** Reads a resource specification file into `arena`. */
bool resource_file_read(struct arena *arena, const char *path, device_list *devices,
                        struct error *err);

/** Parses a value of RESOURCE_GROUPS, such as "2,gpus:1;gpus:4,boards:1". */
bool resource_groups_parse(struct arena *arena, const char *text, request_list *requests,
                           struct error *err);
