/* --build: has CMake build the trees of a request before their tests are read. For test_set.c. */
#pragma once

#include "drivers/driver.h"

/** Fails if a build does, or if no suite has a folder that CMake has configured. */
bool build_first(struct driver *driver, const struct request *request, struct error *err);
